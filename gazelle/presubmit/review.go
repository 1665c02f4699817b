package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/bazeltext"
)

// A review is where findings go for code review, beside the printed text.
type review struct {
	sarif  string
	github bool
}

func (r review) needsPlaces() bool { return r.sarif != "" || r.github }

// write takes the text that is printed, which GitHub shows as the job's summary.
func (r review) write(all *report.Report, locate report.Locator, out io.Writer, text string) error {
	if r.sarif != "" {
		file, err := os.Create(r.sarif)
		if err != nil {
			return err
		}
		locate := withWidths(os.Getenv("BUILD_WORKSPACE_DIRECTORY"), locate)
		if err := errors.Join(all.WriteSARIF(file, bazeltext.Hints(), locate), file.Close()); err != nil {
			return err
		}
	}
	if !r.github {
		return nil
	}
	return errors.Join(all.WriteAnnotations(out, bazeltext.Hints(), locate), appendSummary(os.Getenv("GITHUB_STEP_SUMMARY"), text))
}

// withWidths makes a result's region span its line. SARIF counts columns in UTF-16.
func withWidths(root string, locate report.Locator) report.Locator {
	files := map[string][]string{}
	return func(file *report.File, f *report.Finding) report.Source {
		source := locate(file, f)
		if files[source.File] == nil {
			content, _ := os.ReadFile(filepath.Join(root, source.File)) // Without it, the region is the line's start.
			files[source.File] = strings.Split(string(content), "\n")
		}
		if lines := files[source.File]; source.Line > 0 && source.Line <= len(lines) {
			source.Width = len(utf16.Encode([]rune(strings.TrimSuffix(lines[source.Line-1], "\r"))))
		}
		return source
	}
}

// appendSummary indents the text as a Markdown code block, which no name in it can end.
func appendSummary(path, text string) error {
	if path == "" {
		return nil
	}
	block := "    " + strings.NewReplacer("\r\n", "\n    ", "\n", "\n    ", "\r", "\n    ").Replace(strings.TrimSpace(text))
	// GitHub drops a summary of more than 1 MiB.
	if most := 900 << 10; len(block) > most {
		block = block[:strings.LastIndexByte(block[:most], '\n')+1] + "\nThe job's log has the rest."
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString("### elfcheck\n\n" + block + "\n")
	return errors.Join(err, file.Close())
}
