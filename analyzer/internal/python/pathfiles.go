package python

import (
	"path"
	"slices"
	"strings"

	"rules_elfcheck/internal/filetree"
)

// pathFiles returns a site's .pth files, in the order in which the site module reads them.
func pathFiles(site filetree.Path) []filetree.Path {
	return slices.DeleteFunc(filetree.Glob(site, "*.pth"), func(file filetree.Path) bool { return strings.HasPrefix(file.Base(), ".") })
}

// readPathFile returns the folders that a .pth file names, and its code, on the same lines as in the file.
func readPathFile(file filetree.Path) (folders []string, code string) {
	var program strings.Builder
	for line := range strings.SplitSeq(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(readText(file)), "\n") {
		switch line = strings.TrimRight(line, " \t"); {
		case strings.HasPrefix(line, "import ") || strings.HasPrefix(line, "import\t"):
			program.WriteString(line)
		case line != "" && line[0] != '#':
			folders = append(folders, line)
		}
		program.WriteByte('\n')
	}
	return folders, program.String()
}

// A pointer is a folder or module that a .pth file makes importable.
type pointer struct {
	from, target filetree.Path
	// name is the package or module that an import hook maps to the target, if any.
	name string
	// isSite marks a folder whose own .pth files are read too.
	isSite bool
}

// pointersOf reads a site's .pth files, and the import hooks of editable installs that they start.
func pointersOf(site filetree.Path) []pointer {
	var pointers []pointer
	for _, file := range pathFiles(site) {
		add := func(name, target string, isSite bool) {
			if !path.IsAbs(target) {
				target = site.Name + "/" + target
			}
			// Python cleans the name as a text, whatever links it has.
			pointers = append(pointers, pointer{file, filetree.Path{Tree: site.Tree, Name: path.Clean(target)}, name, isSite})
		}
		folders, code := readPathFile(file)
		for _, folder := range folders {
			add("", folder, false)
		}
		readHook(code, add)
		visit(parse([]byte(code), "", "", false).body, func(s step) {
			if hook, ok := s.(importStep); ok && strings.Contains(hook.module, "editable") {
				readHook(readText(site.Join(hook.module+".py")), add)
			}
		})
	}
	return pointers
}

// readHook finds the constant paths in code that extends sys.path, in the finder that setuptools
// writes, and in that of the editables library, which Hatch and PDM use.
func readHook(code string, add func(name, target string, isSite bool)) {
	for l := newLexer([]byte(code)); l.current.indent >= 0; l.advance() {
		tokens := l.current.tokens
		if start := slices.Index(tokens, "{"); tokens[0] == "MAPPING" && start > 0 {
			for _, item := range arguments(tokens[start+1:]) {
				name, _ := literal(item[0])
				if target, ok := literal(item[len(item)-1]); ok && name != "" {
					add(name, target, false)
				}
			}
		}
		start := slices.Index(tokens, "(")
		if start < 2 {
			continue
		}
		list := arguments(tokens[start+1:])
		if len(list) == 0 {
			continue
		}
		target, isConstant := soleLiteral(list[len(list)-1])
		switch callee := strings.Join(tokens[:start], ""); {
		case !isConstant:
		case callee == "site.addsitedir" || callee == "sys.path.insert" || callee == "sys.path.append":
			add("", target, callee == "site.addsitedir")
		case strings.HasSuffix(callee, ".map_module"):
			name, _ := soleLiteral(list[0])
			add(name, strings.TrimSuffix(strings.TrimSuffix(target, ".py"), "/__init__"), false)
		}
	}
}
