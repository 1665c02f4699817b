package python

import (
	"bytes"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
)

// Fallbacks returns, for each of the modules, the imports of it whose ImportError is caught.
func (s Site) Fallbacks(sources []filetree.Path, modules []string) map[string][]report.Place {
	// For a few modules, looking for their names is far cheaper than splitting each source into lines.
	const few = 16
	clues, wanted := []string{"except", "suppress("}, map[string]bool{}
	if len(modules) <= few {
		clues = nil
	}
	for _, module := range modules {
		if wanted[module] = true; len(modules) <= few {
			clues = append(clues, module[strings.LastIndexByte(module, '.')+1:])
		}
	}
	found := scan(sources, func(source filetree.Path, content []byte) []guardedImport {
		if !slices.ContainsFunc(clues, func(clue string) bool { return bytes.Contains(content, []byte(clue)) }) {
			return nil
		}
		return guardedImports(content, s.packageOf(source))
	})
	places := map[string][]report.Place{}
	for i, guarded := range found {
		for _, g := range guarded {
			file := strings.TrimPrefix(strings.TrimPrefix(sources[i].Name, s.Root.Name), "/")
			if earlier := places[g.module]; wanted[g.module] && (earlier == nil || earlier[len(earlier)-1].File != file) {
				places[g.module] = append(earlier, report.Place{File: file, Line: g.line})
			}
		}
	}
	return places
}

type guardedImport struct {
	module string
	line   int
}

// A block is a try statement, a with statement that does as one, or a function, whose body runs
// outside the try statements around it.
type block struct {
	indent     int
	isFunction bool
	imports    []guardedImport
	// inBody ends at the first clause after "try".
	inBody, caught, reraised bool
	// handlerIndent is that of the statements of the clause that catches ImportError, while in it.
	inHandler     bool
	handlerIndent int
}

type tryScanner struct {
	packageName string
	open        []*block
	guarded     []guardedImport
}

func guardedImports(source []byte, packageName string) []guardedImport {
	scanner := tryScanner{packageName: packageName}
	for s := range statements(source) {
		scanner.read(s)
	}
	for len(scanner.open) > 0 {
		scanner.closeBlock()
	}
	slices.SortStableFunc(scanner.guarded, func(a, b guardedImport) int { return a.line - b.line })
	return scanner.guarded
}

func (t *tryScanner) top() *block {
	if len(t.open) == 0 {
		return &block{indent: -1}
	}
	return t.open[len(t.open)-1]
}

func (t *tryScanner) read(s statement) {
	keyword := s.keyword()
	isClause := keyword == "except" || keyword == "else" || keyword == "finally"
	for top := t.top(); top.indent > s.indent || top.indent == s.indent && (!isClause || top.isFunction); top = t.top() {
		t.closeBlock()
	}
	top := t.top()
	if top.inHandler && top.handlerIndent == 0 && s.indent > top.indent {
		top.handlerIndent = s.indent
	}
	header, sameLine, _ := strings.Cut(s.text, ":")
	switch {
	case isClause && top.indent == s.indent:
		top.inBody, top.inHandler = false, keyword == "except" && !top.caught && catchesImportError(header)
		top.caught = top.caught || top.inHandler
	case keyword == "try":
		t.open = append(t.open, &block{indent: s.indent, inBody: true})
	case keyword == "with" && suppressesImportError(header):
		t.open = append(t.open, &block{indent: s.indent, inBody: true, caught: true})
	case keyword == "def" || strings.HasPrefix(s.text, "async def "):
		t.open = append(t.open, &block{indent: s.indent, isFunction: true})
		return
	case keyword == "import" || keyword == "from":
		for _, module := range imports(s.text, t.packageName) {
			t.offer(guardedImport{module, s.line})
		}
		return
	default:
		gaveUp := keyword == "raise" || strings.HasPrefix(s.text, "sys.exit(")
		top.reraised = top.reraised || gaveUp && top.inHandler && s.indent == top.handlerIndent
		return
	}
	if sameLine = strings.TrimSpace(sameLine); sameLine != "" && !strings.HasPrefix(sameLine, "try") {
		t.read(statement{sameLine, s.line, s.indent + 1})
	}
}

// offer gives imports to the innermost try statement whose body they are in.
func (t *tryScanner) offer(found ...guardedImport) {
	for _, b := range slices.Backward(t.open) {
		if b.inBody {
			b.imports = append(b.imports, found...)
		}
		if b.inBody || b.isFunction {
			return
		}
	}
}

func (t *tryScanner) closeBlock() {
	closed := t.top()
	t.open = t.open[:len(t.open)-1]
	if closed.caught && !closed.reraised {
		t.guarded = append(t.guarded, closed.imports...)
	} else {
		t.offer(closed.imports...)
	}
}

// catchesImportError is false for ModuleNotFoundError, which a module that fails to load does not raise.
func catchesImportError(clause string) bool {
	names := strings.FieldsFunc(clause, func(r rune) bool { return strings.ContainsRune(" \t\r(),*", r) })[1:]
	return len(names) == 0 || slices.ContainsFunc(names, func(name string) bool {
		return name == "ImportError" || name == "Exception" || name == "BaseException"
	})
}

// suppressesImportError knows contextlib.suppress.
func suppressesImportError(header string) bool {
	_, rest, _ := strings.Cut(header, "suppress(")
	exceptions, _, _ := strings.Cut(rest, ")")
	return strings.TrimSpace(exceptions) != "" && catchesImportError("except "+exceptions)
}
