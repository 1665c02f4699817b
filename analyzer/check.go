package analyzer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/internal/memo"
	"rules_elfcheck/internal/parallel"
	"rules_elfcheck/internal/runtimes"
)

// batchSize keeps the files that are mapped at once well below Linux's limit of 65,530.
const batchSize = 16384

// A checker holds what the files of one batch share.
type checker struct {
	*Request
	files        loader.Files
	systems      memo.Map[filetree.Tree, *loader.System]
	interpreters memo.Map[*loader.Process, *python.Interpreter]
	catalogs     memo.Map[*loader.Libc, *runtimes.Catalog]
	packages     memo.Map[packageKey, *python.Package]
	bundled      memo.Map[filetree.Path, map[string][]filetree.Path]
	cSources     memo.Map[filetree.Path, map[string]bool]
}

// An outcome is the verdict on one input.
type outcome struct {
	report.File
	// subject is nil for an input that was passed over or refused.
	subject *subject
	listed  bool
	// importers are where to look for code that would hide a broken module.
	importers []sourceSet
}

// Check judges each input. One that cannot be judged is listed as refused, and hides no other.
func Check(request Request) *report.Report {
	inputs := expand(request.Inputs)
	defer inputs.close()
	result := &report.Report{Version: report.Version}
	var done atomic.Int64
	for batch := range slices.Chunk(inputs.files, batchSize) {
		c := &checker{Request: &request}
		outcomes := make([]outcome, len(batch))
		parallel.For(len(batch), func(i int) {
			outcomes[i] = c.check(batch[i])
			if request.Progress != nil {
				request.Progress(int(done.Add(1)), len(inputs.files))
			}
		})
		clearHelpers(outcomes)
		addFallbacks(outcomes)
		for _, o := range outcomes {
			if o.listed {
				result.Files = append(result.Files, o.File)
			}
		}
		// Unmapping is slow, and a command is about to exit, so the last batch is left to that.
		if len(batch) == batchSize {
			c.files.Close()
		}
	}
	return result
}

func (c *checker) system(root filetree.Tree) *loader.System {
	return c.systems.Get(root, func(root filetree.Tree) *loader.System {
		return &loader.System{
			Files: &c.files, Root: root, WorkingFolder: c.WorkingFolder,
			LibraryPath: c.LibraryPath, Preloads: c.Preloads, Toolchain: c.Toolchain,
		}
	})
}

func (c *checker) check(input Input) outcome {
	o := outcome{File: report.File{Path: input.Path.String()}, listed: true}
	err := filetree.Guard(func() error {
		s, err := c.load(input)
		if err != nil {
			return err
		}
		o.Findings = c.judge(s)
		if s.isExtension() {
			if o.Module = s.site().ModuleName(s.Path); o.Fails() {
				o.importers = s.sourceSets(o.Module)
			}
		}
		if s.hasHost() {
			o.Host = s.process.Program.Path.String()
		}
		o.subject = s
		return nil
	})
	switch {
	case errors.Is(err, errPassedOver), errors.Is(err, elffile.ErrNotELF) && input.Origin != Named:
		o.listed = false
	case err != nil:
		o.Findings = []report.Finding{c.describeRefusal(err)}
		// Python packages carry test data and plugins for other systems, which nothing here will load.
		o.Refused = !input.isOptional() || errors.As(err, new(*filetree.DamagedMemberError))
	}
	return o
}

// isOptional tells, by its place and name alone, a file in a Python package that no import would load.
func (input Input) isOptional() bool {
	if input.Origin == Named || input.refusal != nil {
		return false
	}
	name, importable := python.ParseFileName(input.Path)
	return input.isForPython() && (!importable || !name.IsTagged() && strings.HasPrefix(name.Module, "lib"))
}

func (input Input) isForPython() bool {
	_, installed := python.InstalledSite(input.Path)
	return input.ForPython || installed
}

func (c *checker) describeRefusal(err error) report.Finding {
	finding := report.Finding{Kind: report.Unverified, Severity: report.Warning, Message: describeError(err)}
	switch {
	case errors.Is(err, filetree.ErrUndeclared):
		finding.Advice = c.Hints.Undeclared
	case errors.As(err, new(*loader.NoLibcError)):
		finding.Advice = c.Hints.Sysroot
	}
	return finding
}

// describeError leaves out the system call and the path, which the message has already.
func describeError(err error) string {
	var pathError *fs.PathError
	if errors.As(err, &pathError) {
		return strings.Replace(err.Error(), pathError.Error(), pathError.Err.Error(), 1)
	}
	return err.Error()
}

func (c *checker) judge(s *subject) []report.Finding {
	j := &judgement{checker: c, subject: s, unexplained: map[int]loader.Problem{}, versionsNamed: map[[2]string]bool{}}
	j.judgeLoading()
	j.judgeLuck()
	j.judgeGlibcFloor()
	j.judgeImport()
	j.explainSymbols()
	return sorted(j.findings)
}

// A judgement gathers the findings of one subject.
type judgement struct {
	*checker
	*subject
	findings []report.Finding
	// unexplained ties findings about symbols, by index, to their problems.
	unexplained map[int]loader.Problem
	// versionsNamed holds the library and version of each finding about one.
	versionsNamed map[[2]string]bool
	// globalLoad is the answer of whoMayExport, once it has been asked.
	globalLoad *string
}

func (j *judgement) add(finding report.Finding) {
	finding.Severity = cmp.Or(finding.Severity, report.Error)
	j.findings = append(j.findings, finding)
}

func (j *judgement) doubt(symbols []string, advice, format string, arguments ...any) {
	slices.Sort(symbols)
	j.add(report.Finding{
		Kind: report.Unverified, Severity: report.Warning, Symbols: slices.Compact(symbols),
		Message: fmt.Sprintf(format, arguments...), Advice: advice,
	})
}

// sorted orders indexes, since a finding is too large to move at each step.
func sorted(findings []report.Finding) []report.Finding {
	order := make([]int, len(findings))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		a, b := &findings[i], &findings[j]
		return cmp.Or(strings.Compare(string(a.Severity), string(b.Severity)), strings.Compare(string(a.Kind), string(b.Kind)),
			strings.Compare(a.Subject(), b.Subject()), strings.Compare(a.Object, b.Object), i-j)
	})
	result := make([]report.Finding, len(findings))
	for place, i := range order {
		result[place] = findings[i]
	}
	return result
}
