package report

import (
	"fmt"
	"slices"
)

// A Severity says whether a finding fails the check. It is a byte, since a report may have half a million findings.
type Severity uint8

// The severities, the graver first.
const (
	Error Severity = iota + 1
	Warning
)

var severityNames = []string{Error: "error", Warning: "warning"}

func (s Severity) String() string { return severityNames[s] }

// MarshalText gives the stored form.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (s *Severity) UnmarshalText(text []byte) error {
	index := slices.Index(severityNames, string(text))
	if index < 0 {
		return fmt.Errorf("%q is not a severity", text)
	}
	*s = Severity(index)
	return nil
}
