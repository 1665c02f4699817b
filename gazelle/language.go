// Package gazelle is a Gazelle language that inserts the deps which binaries need in order to
// load. It generates no rule and claims no kind: it builds the aspect's reports, and edits calls.
package gazelle

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_elfcheck/gazelle/internal/bazel"
	"rules_elfcheck/gazelle/internal/directives"
)

const name = "elfcheck"

type elfcheckLanguage struct {
	language.BaseLang
	language.BaseLifecycleManager

	root   string
	strict bool
	// mode is Gazelle's -mode: fix, diff or print.
	mode   string
	visits []*visit
	// unfinished says that something is left to the user, and unsure that Bazel could not be asked.
	unfinished, unsure bool
	// outside holds the changed files that Gazelle does not write, with their diffs.
	outside []outsideFile
	edited  bool
}

type outsideFile struct {
	*rule.File
	diff string
}

// NewLanguage is what gazelle_binary calls.
func NewLanguage() language.Language { return &elfcheckLanguage{} }

func (*elfcheckLanguage) Name() string              { return name }
func (*elfcheckLanguage) KnownDirectives() []string { return directives.Names() }

func (l *elfcheckLanguage) CheckFlags(flags *flag.FlagSet, _ *config.Config) error {
	if mode := flags.Lookup("mode"); mode != nil {
		l.mode = mode.Value.String()
	}
	return nil
}

func hintsOf(c *config.Config) directives.Hints {
	hints, _ := c.Exts[name].(directives.Hints)
	return hints
}

func (l *elfcheckLanguage) Configure(c *config.Config, _ string, file *rule.File) {
	l.root, l.strict = c.RepoRoot, c.Strict
	hints, err := hintsOf(c).Inherit(file)
	if c.Exts[name] = hints; err != nil {
		l.leave(err.Error())
	}
}

func (l *elfcheckLanguage) GenerateRules(args language.GenerateArgs) language.GenerateResult {
	if hints := hintsOf(args.Config); !hints.Off {
		l.visits = append(l.visits, newVisit(args, hints))
	}
	return language.GenerateResult{}
}

func say(format string, arguments ...any) { log.Printf(name+": "+format, arguments...) }

func (l *elfcheckLanguage) leave(message string) {
	say("%s", message)
	l.unfinished = true
}

// DoneGeneratingRules is the last hook whose edits every version of Gazelle writes.
func (l *elfcheckLanguage) DoneGeneratingRules() {
	err := l.fix()
	if errors.Is(err, bazel.ErrInterrupted) {
		log.Fatal(name + ": interrupted; no file was changed")
	}
	// Gazelle writes what it read before the build, which may have taken an hour.
	if saved := l.savedMeanwhile(); saved != "" {
		log.Fatalf("%s: %s changed while Bazel was building, so no file was written; run Gazelle again", name, saved)
	}
	if l.unsure = err != nil; l.unsure {
		l.leave(fmt.Sprintf("nothing was checked: %v", err))
	}
	if l.strict && l.unfinished {
		log.Fatal(name + ": stopping, because of -strict; no file was changed")
	}
	if l.edited && l.mode == "fix" {
		// Gazelle writes each file in place before any later hook, and an interruption would leave one cut short.
		signal.Ignore(os.Interrupt, syscall.SIGTERM)
	}
}

func (l *elfcheckLanguage) AfterResolvingDeps(context.Context) {
	l.noteOtherLanguages()
	if err := l.emitOutside(); err != nil {
		log.Fatalf("%s: %v", name, err)
	}
	// Gazelle fails on a diff only if it is in a file of its own, and a language cannot tell it otherwise.
	if l.mode == "diff" && (l.unsure || len(l.outside) > 0) && !l.gazelleHasDiff() {
		os.Exit(1)
	}
}
