// Package bazel runs the user's Bazel from inside `bazel run`, and reads its structured output.
package bazel

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"rules_elfcheck/internal/flags"
)

// repository is this module's canonical name. The BUILD file sets compiledIn, and a prebuilt program
// learns the name from the rule that runs it.
var (
	compiledIn = "@rules_elfcheck"
	repository = cmp.Or(os.Getenv("ELFCHECK_REPOSITORY"), compiledIn)
)

// ErrInterrupted says that the user stopped Bazel.
var ErrInterrupted = errors.New("interrupted")

const exitInterrupted = 8

// A Client runs Bazel in one folder of a workspace.
type Client struct {
	Folder string
}

func program() ([]string, error) {
	if words := flags.SplitWords(os.Getenv("ELFCHECK_BAZEL")); len(words) > 0 {
		return words, nil
	}
	for _, name := range []string{"bazel", "bazelisk"} {
		if _, err := exec.LookPath(name); err == nil {
			return []string{name}, nil
		}
	}
	return nil, errors.New("neither bazel nor bazelisk is on PATH; name the command in ELFCHECK_BAZEL")
}

// userEnvironment undoes what `bazel run` and Gazelle's launcher export. A build that saw those
// would fetch repositories again, and drop the user's analysis cache.
func userEnvironment() []string {
	isGOROOT := func(entry string) bool { return strings.HasPrefix(entry, "GOROOT=") }
	launched := os.Getenv("JAVA_RUNFILES") != ""
	environment := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "RUNFILES_") || launched && isGOROOT(entry) ||
			slices.Contains([]string{"JAVA_RUNFILES", "BUILD_WORKSPACE_DIRECTORY", "BUILD_WORKING_DIRECTORY", "PWD"}, name)
	})
	if launched {
		// The launcher overwrote the user's own GOROOT, but was itself started with it.
		initial, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", os.Getppid()))
		entries := strings.Split(string(initial), "\x00")
		if i := slices.IndexFunc(entries, isGOROOT); i >= 0 {
			environment = append(environment, entries[i])
		}
	}
	return environment
}

// run returns what Bazel prints. Its log goes to the user unless there is a buffer for it, and then also into any error.
func (c Client) run(log *bytes.Buffer, tolerated []int, arguments ...string) ([]byte, error) {
	words, err := program()
	if err != nil {
		return nil, err
	}
	interrupt, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	command := exec.CommandContext(interrupt, words[0], append(words[1:], arguments...)...)
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.Dir, command.Env = c.Folder, append(userEnvironment(), "PWD="+c.Folder)
	if command.Stderr = log; log == nil {
		command.Stderr, log = os.Stderr, &bytes.Buffer{}
	}
	output, err := command.Output()
	switch code := command.ProcessState.ExitCode(); {
	case interrupt.Err() != nil || code == exitInterrupted:
		return nil, ErrInterrupted
	case err == nil || slices.Contains(tolerated, code):
		return output, nil
	default:
		return nil, fmt.Errorf("bazel %s: %s", arguments[0], strings.TrimSpace(err.Error()+"\n"+log.String()))
	}
}

// withFile runs use with the path of a temporary file that holds content.
func withFile(content string, use func(path string) error) error {
	file, err := os.CreateTemp("", "elfcheck-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return use(file.Name())
}
