package analyzer

import (
	"rules_elfcheck/analyzer/internal/hosts"
	"rules_elfcheck/analyzer/internal/link"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/linker"
)

// A LinkReading holds the symbols of a link's inputs, or of a library.
type LinkReading = link.Reading

// ReadLink fills a table from the only input's LinkInputs, and from the libraries that the driver
// and the linker flags add. Objects for another machine are left out. The reading is valid until use returns.
func ReadLink(request Request, table *linker.Table, machine elffile.Header, libraries []LinkInput, use func(*LinkReading)) {
	s := newStages(&request, hosts.NewSurvey(nil))
	defer s.hosts.Files.Close()
	use(link.Read(s.hosts, s.explainer, table, machine, libraries))
}

// IsPluginAPI reports whether a symbol belongs to a well-known host, such as Python.
func IsPluginAPI(symbol string) bool { return hosts.IsPluginAPI(symbol) }
