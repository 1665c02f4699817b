package main

import (
	"os"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/terminal"
)

func why(o *options, request analyzer.Request) (int, error) {
	trace, err := analyzer.Why(request, o.why)
	if err != nil {
		return cannotTell, err
	}
	return answer(o, trace, &trace.File, func(text report.Text) { text.Trace(trace) })
}

func tree(o *options, request analyzer.Request) (int, error) {
	tree, err := analyzer.Tree(request)
	if err != nil {
		return cannotTell, err
	}
	return answer(o, tree, &tree.File, func(text report.Text) { text.Tree(tree) })
}

// answer writes what was asked about one file, and takes the exit code from that file's findings.
func answer(o *options, value any, file *report.File, write func(report.Text)) (code int, err error) {
	if file.Fails() {
		code = fails
	}
	if o.format == "json" {
		return code, report.WriteIndented(os.Stdout, value)
	}
	text := report.NewText(os.Stdout, terminal.WantsColor(os.Stdout), hints())
	write(text)
	return code, text.Flush()
}
