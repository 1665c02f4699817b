package report

import (
	"cmp"
	"encoding/hex"
	"hash/fnv"
	"io"
	"net/url"
	"path"
	"strings"
)

// A Source ties a finding to a line of a source file, for code review.
type Source struct {
	Place
	// Width is the length of that line.
	Width   int
	Changes []Change
}

// A Change replaces the lines from Start up to, not including, End.
type Change struct {
	File       string
	Start, End int
	Text       string
}

// A Locator finds a finding's Source. Where it is nil or gives no file, the finding is at the checked file.
type Locator func(*File, *Finding) Source

func (locate Locator) source(file *File, f *Finding) Source {
	var source Source
	if locate != nil {
		source = locate(file, f)
	}
	if source.File == "" {
		source.Place = Place{File: file.Path, Line: 1}
	}
	return source
}

// The parts of SARIF 2.1.0 that a result has.
type (
	sarifResult struct {
		RuleID       Kind              `json:"ruleId"`
		Level        Severity          `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    [1]sarifLocation  `json:"locations"`
		Fingerprints sarifFingerprints `json:"partialFingerprints"`
		Fixes        []sarifFix        `json:"fixes,omitempty"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact sarifArtifact `json:"artifactLocation"`
			Region   sarifRegion   `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifArtifact struct {
		URI string `json:"uri"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
	sarifFingerprints struct {
		Own string `json:"elfcheck/v1"`
		// GitHub reads only this one. Left to itself, it hashes the line, and merges two findings there.
		GitHub string `json:"primaryLocationLineHash"`
	}
	sarifFix struct {
		Description sarifText     `json:"description"`
		Changes     []sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		Artifact     sarifArtifact      `json:"artifactLocation"`
		Replacements []sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		Deleted  sarifRegion `json:"deletedRegion"`
		Inserted sarifText   `json:"insertedContent"`
	}
)

type object = map[string]any

// WriteSARIF writes SARIF 2.1.0, one result at a time. It leaves out what the baseline covers, since
// GitHub opens an alert for a suppressed result too.
func (r *Report) WriteSARIF(w io.Writer, hints Hints, locate Locator) error {
	log := object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs":    []object{{"tool": object{"driver": object{"name": "elfcheck", "rules": sarifRules()}}, "results": []object{}}},
	}
	s, describer := newStream(w), newDescriber(hints)
	s.object(log, 0, "results", func(results *list) {
		var result sarifResult
		r.eachNew(func(file *File, f *Finding) {
			result = newSARIFResult(file, f, describer.describe(file, f), locate.source(file, f))
			s.value(&result, results.next())
		})
	})
	return s.finish()
}

// eachNew visits the findings that the baseline does not cover.
func (r *Report) eachNew(visit func(*File, *Finding)) {
	for i := range r.Files {
		for j := range r.Files[i].Findings {
			if f := &r.Files[i].Findings[j]; !f.Baselined {
				visit(&r.Files[i], f)
			}
		}
	}
}

func sarifRules() []object {
	var rules []object
	for _, info := range kinds {
		rules = append(rules, object{
			"id": info.kind, "shortDescription": sarifText{info.title}, "fullDescription": sarifText{info.description},
			"help": sarifText{info.description + " " + info.help},
		})
	}
	return rules
}

// Viewers read [text](target) in a message as a link, and {0} as a placeholder.
var sarifEscapes = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func newSARIFResult(file *File, f *Finding, message string, source Source) sarifResult {
	result := sarifResult{RuleID: f.Kind, Level: f.Severity, Message: sarifText{sarifEscapes.Replace(message)}}
	result.Locations[0].Physical.Artifact = artifact(source.File)
	result.Locations[0].Physical.Region = sarifRegion{source.Line, 1, source.Line, source.Width + 1}
	result.Fingerprints.Own = fingerprint(file.Name(), string(f.Kind), f.Subject())
	// Findings of one kind and subject still differ in where they are, or in what they say.
	c := causeOf(file, f)
	result.Fingerprints.GitHub = fingerprint(cmp.Or(file.PathInRoot, file.Name()), string(c.kind), c.symbol, c.version, c.library,
		c.sentence, path.Base(f.Object))[:16] + ":1"
	if len(source.Changes) > 0 {
		result.Fixes = []sarifFix{{sarifText{"Add the missing dep"}, sarifChanges(source.Changes)}}
	}
	return result
}

func fingerprint(parts ...string) string {
	hash := fnv.New128a()
	hash.Write([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(hash.Sum(nil))
}

func sarifChanges(changes []Change) []sarifChange {
	var files []sarifChange
	for i, change := range changes {
		if i == 0 || change.File != changes[i-1].File {
			files = append(files, sarifChange{Artifact: artifact(change.File)})
		}
		last := &files[len(files)-1]
		last.Replacements = append(last.Replacements, sarifReplacement{sarifRegion{change.Start, 1, change.End, 1}, sarifText{change.Text}})
	}
	return files
}

func artifact(file string) sarifArtifact {
	location := url.URL{Path: file}
	if path.IsAbs(file) {
		location.Scheme = "file"
	}
	return sarifArtifact{location.String()}
}
