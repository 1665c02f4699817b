// Command elfcheck tells whether ELF files will load, without running them.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/debug"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/analyzer/baseline"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/heap"
	"rules_elfcheck/internal/terminal"
	"rules_elfcheck/internal/words"
)

// The exit codes.
const (
	loads = iota
	fails
	cannotTell
)

// version is set by the release script.
var version string

func main() {
	heap.Pace()
	code, err := run(os.Args[1:])
	if err != nil {
		complain(words.Printable(err.Error()))
		code = cannotTell
	}
	os.Exit(code)
}

func complain(line string) { fmt.Fprintln(os.Stderr, "elfcheck:", line) }

func run(arguments []string) (int, error) {
	o, err := parseOptions(arguments)
	switch {
	case errors.Is(err, flag.ErrHelp):
		_, err = os.Stdout.WriteString(usage)
		return loads, err
	case err != nil:
		return cannotTell, fmt.Errorf("%w; see elfcheck --help", err)
	case o.version:
		_, err = fmt.Println("elfcheck", describeVersion())
		return loads, err
	}
	request, err := o.request()
	if err != nil {
		return cannotTell, err
	}
	if o.tree {
		return tree(o, request)
	}
	if o.why != "" {
		return why(o, request)
	}
	return check(o, request)
}

func describeVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func check(o *options, request analyzer.Request) (int, error) {
	meter := newProgress(os.Stderr)
	request.Progress = meter.update
	result := analyzer.Check(request)
	meter.finish()
	// It is read only now, so that an update keeps what was written to it during a long scan.
	if err := o.baseline.Run(result, baseline.RelativeTo(o.baseline.Path), os.Stderr); err != nil {
		return cannotTell, err
	}
	counts := result.Count()
	if err := write(o.format, result); err != nil {
		return cannotTell, err
	}
	switch {
	case counts.Refused > 0:
		return cannotTell, nil
	case counts.Errors > 0:
		return fails, checkHosts(&request)
	}
	return loads, checkHosts(&request)
}

func write(format string, result *report.Report) error {
	if format == "text" {
		return report.NewText(os.Stdout, terminal.WantsColor(os.Stdout), hints()).Overview(result, complain)
	}
	for _, line := range result.Refusals() {
		complain(line)
	}
	if format == "sarif" {
		return result.WriteSARIF(os.Stdout, hints(), nil)
	}
	return result.WriteJSON(os.Stdout)
}
