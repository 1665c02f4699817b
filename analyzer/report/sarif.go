package report

import (
	"fmt"
	"hash/fnv"
	"io"
	"net/url"
	"path"
	"strings"
)

// A Source ties a finding to a source file, for code review.
type Source struct {
	Place
	Changes []Change
}

// A Change replaces the lines from Start up to, not including, End.
type Change struct {
	File       string
	Start, End int
	Text       string
}

type object = map[string]any

// WriteSARIF writes SARIF 2.1.0. Where locate is nil or gives no file, a result is at the checked file.
func (r *Report) WriteSARIF(w io.Writer, hints Hints, locate func(*File, *Finding) Source) error {
	rules, results := []object{}, []object{}
	for _, kind := range Kinds() {
		rules = append(rules, object{"id": kind, "shortDescription": object{"text": strings.ReplaceAll(string(kind), "-", " ")}})
	}
	for i := range r.Files {
		file := &r.Files[i]
		for j := range file.Findings {
			var source Source
			if locate != nil {
				source = locate(file, &file.Findings[j])
			}
			results = append(results, sarifResult(file, &file.Findings[j], hints, source))
		}
	}
	return WriteIndented(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs":    []object{{"tool": object{"driver": object{"name": "elfcheck", "rules": rules}}, "results": results}},
	})
}

func sarifResult(file *File, f *Finding, hints Hints, source Source) object {
	var message strings.Builder
	text := NewText(&message, false, hints)
	text.Finding(file, f, file.Fallbacks)
	_ = text.Flush() // A Builder does not fail.

	fingerprint := fnv.New128a()
	fmt.Fprintf(fingerprint, "%s\x00%s\x00%s", file.Name(), f.Kind, f.Subject())
	location := object{"artifactLocation": artifact(file.Path)}
	if source.File != "" {
		location = object{"artifactLocation": artifact(source.File), "region": object{"startLine": source.Line}}
	}
	// Viewers read [text](target) in a message as a link, and {0} as a placeholder.
	plain := strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	result := object{
		"ruleId":              f.Kind,
		"level":               f.Severity,
		"message":             object{"text": plain.Replace(strings.TrimSpace(strings.TrimPrefix(message.String(), string(f.Severity)+":")))},
		"locations":           []object{{"physicalLocation": location}},
		"partialFingerprints": object{"elfcheck/v1": fmt.Sprintf("%x", fingerprint.Sum(nil))},
	}
	if f.Baselined {
		result["suppressions"] = []object{{"kind": "external", "justification": "in the baseline"}}
	}
	if len(source.Changes) > 0 {
		result["fixes"] = []object{{"description": object{"text": "Add the missing dep"}, "artifactChanges": artifactChanges(source.Changes)}}
	}
	return result
}

func artifactChanges(changes []Change) []object {
	var files []object
	for i, change := range changes {
		if i == 0 || change.File != changes[i-1].File {
			files = append(files, object{"artifactLocation": artifact(change.File), "replacements": []object{}})
		}
		last := files[len(files)-1]
		last["replacements"] = append(last["replacements"].([]object), object{
			"deletedRegion":   object{"startLine": change.Start, "startColumn": 1, "endLine": change.End, "endColumn": 1},
			"insertedContent": object{"text": change.Text},
		})
	}
	return files
}

func artifact(file string) object {
	location := url.URL{Path: file}
	if path.IsAbs(file) {
		location.Scheme = "file"
	}
	return object{"uri": location.String()}
}
