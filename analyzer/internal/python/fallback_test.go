package python

import (
	"slices"
	"strings"
	"testing"
)

func TestGuardedImports(t *testing.T) {
	for name, c := range map[string]struct {
		source string
		// line is that of the import of pkg._fast, or 0 if its failure would be seen.
		line int
	}{
		"absolute":           {"try:\n  import pkg._fast as f\nexcept ImportError:\n  f = None\n", 2},
		"relative":           {"try:\n\tfrom . import (\n\t\tother,  # why\n\t\t_fast,\n\t)\nexcept (OSError, ImportError) as e:\n\tpass\n", 2},
		"on one line":        {"\n# try:\ntry: from ._fast import *\nexcept: pass\n", 3},
		"in a later clause":  {"try:\n  import pkg._fast\nexcept KeyError:\n  raise\nexcept Exception:\n  pass\n", 2},
		"in an outer try":    {"try:\n  try:\n    import pkg._fast\n  finally:\n    pass\nexcept ImportError:\n  pass\n", 3},
		"raised sometimes":   {"try:\n  import pkg._fast\nexcept ImportError:\n  if strict:\n    raise\n", 2},
		"suppressed":         {"with contextlib.suppress(OSError, ImportError):\n  import pkg._fast\n", 2},
		"after a suppress":   {"with suppress(ImportError): import other\nimport pkg._fast\n", 0},
		"another suppressed": {"with suppress(KeyError):\n  import pkg._fast\nwith open(name):\n  import pkg._fast\n", 0},
		"raised again":       {"try:\n  import pkg._fast\nexcept ImportError as e:\n  raise RuntimeError from e\n", 0},
		"only not found":     {"try:\n  import pkg._fast\nexcept ModuleNotFoundError:\n  pass\n", 0},
		"in the handler":     {"try:\n  import other\nexcept ImportError:\n  import pkg._fast\n", 0},
		"in else":            {"try:\n  import other\nexcept ImportError:\n  pass\nelse:\n  import pkg._fast\n", 0},
		"in a function":      {"try:\n  def later():\n    import pkg._fast\nexcept ImportError:\n  pass\n", 0},
		"in a docstring":     {"'''\ntry:\n  import pkg._fast\nexcept ImportError:\n  pass\n'''\n", 0},
		"of another package": {"try:\n  import _fast\nexcept ImportError:\n  pass\n", 0},
	} {
		for _, source := range []string{c.source, "\ufeff" + strings.ReplaceAll(c.source, "\n", "\r\n")} {
			found, line := guardedImports([]byte(source), "pkg"), 0
			if i := slices.IndexFunc(found, func(g guardedImport) bool { return g.module == "pkg._fast" }); i >= 0 {
				line = found[i].line
			}
			if line != c.line {
				t.Errorf("%s: got line %d, want %d, in %q", name, line, c.line, source)
			}
		}
	}
}
