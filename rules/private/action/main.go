// Command action is what the rules run. It turns Bazel's terms into a request for the
// analyzer, and the findings back into labels.
package main

import (
	"errors"
	"fmt"
	"os"

	"rules_elfcheck/internal/heap"
	"rules_elfcheck/internal/words"
	"rules_elfcheck/rules/private/action/check"
	"rules_elfcheck/rules/private/action/contents"
	"rules_elfcheck/rules/private/action/environment"
	"rules_elfcheck/rules/private/action/packed"
	"rules_elfcheck/rules/private/action/params"
	"rules_elfcheck/rules/private/action/symbols"
	"rules_elfcheck/rules/private/action/toolchain"
	"rules_elfcheck/rules/private/action/verdict"
)

func main() {
	heap.Pace()
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		if !errors.Is(err, verdict.ErrFindings) {
			fmt.Fprintln(os.Stderr, "elfcheck:", words.Printable(err.Error()))
		}
		os.Exit(1)
	}
}

func run(command string, arguments []string) error {
	switch command {
	case "validate":
		return verdict.Validate(os.Stdout, arguments[0])
	case "test":
		return verdict.Test(os.Stdout, arguments[0])
	}
	flags, err := params.Read(arguments)
	if err != nil {
		return err
	}
	switch command {
	case "probe":
		return toolchain.Probe(flags)
	case "check":
		return check.Run(flags)
	case "contents":
		return contents.Write(flags)
	case "check-packed":
		return packed.Run(flags)
	case "extract-sysroot":
		return environment.ExtractSysroot(flags)
	case "link":
		return symbols.Link(flags)
	case "library":
		return symbols.Library(flags)
	}
	return fmt.Errorf("unknown command %q", command)
}
