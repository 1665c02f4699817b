package python

import (
	"slices"
	"strings"
)

// maxTextBytes is the length above which a string is taken for prose, and not for a file's name.
const maxTextBytes = 256

// expression adds the steps of the calls and strings among the tokens.
func (o *outliner) expression(steps []step, tokens []string) []step {
	// A call runs after its arguments are evaluated.
	var open []int
	for i, token := range tokens {
		switch {
		case nesting(token[0]) > 0:
			open = append(open, i)
		case nesting(token[0]) < 0 && len(open) > 0:
			start := open[len(open)-1]
			if open = open[:len(open)-1]; token == ")" && start > 0 && isWordByte(tokens[start-1][0]) && len(open) < maxNesting {
				steps = o.call(steps, tokens[:start], tokens[start+1:i])
			}
		case !o.withLoads:
		case token == globalFlag:
			steps = append(steps, textStep(globalFlag))
		case isQuote(token[0]) && len(token) <= maxTextBytes:
			if text, _ := literal(token); text != "" && !strings.ContainsAny(text, " \n") {
				steps = append(steps, textStep(text))
			}
		}
	}
	return steps
}

// call is given the tokens up to the function's name, and those between the brackets.
func (o *outliner) call(steps []step, callee, inside []string) []step {
	name, owner := callee[len(callee)-1], ""
	if len(callee) > 2 && callee[len(callee)-2] == "." {
		owner = callee[len(callee)-3]
	}
	switch name {
	case "exit", "quit", "_exit", "abort":
		if owner == "" || strings.TrimLeft(owner, "_") == "sys" || strings.TrimLeft(owner, "_") == "os" {
			return append(steps, raiseStep(systemExit))
		}
	case "import_module", "__import__":
		if module := o.importedBy(arguments(inside)); module != "" {
			return append(steps, importStep{module: module, line: o.current.line})
		}
	case "setdlopenflags":
		return append(steps, loadStep{line: o.current.line, onlyFlags: true, hasMode: true, global: slices.Contains(inside, globalFlag)})
	case "CDLL", "PyDLL", "LoadLibrary", "dlopen", "load_library":
		if list := arguments(inside); len(list) > 0 && !slices.Equal(list[0], []string{"None"}) {
			load := loadStep{line: o.current.line, hasMode: len(list) > 1, global: slices.Contains(inside, globalFlag)}
			load.library, _ = soleLiteral(list[0])
			steps = append(steps, load)
		}
	}
	if owner == "" || o.withLoads {
		steps = append(steps, callStep{name, owner, o.current.line})
	}
	return steps
}

// importedBy returns the module that import_module's arguments name, if they are constant.
func (o *outliner) importedBy(list [][]string) string {
	if len(list) == 0 {
		return ""
	}
	anchor := o.packageName
	if len(list) > 1 {
		if given, ok := o.constant(list[1][len(list[1])-1:]); ok {
			anchor = given
		}
	}
	module, _ := o.constant(list[0])
	return resolveRelative(module, anchor)
}

// constant evaluates a sum of strings, __name__ and __package__.
func (o *outliner) constant(tokens []string) (string, bool) {
	var sum strings.Builder
	for _, token := range tokens {
		if token == "__name__" || token == "__package__" {
			token = "'{" + token + "}'"
		}
		text, isString := literal(token)
		if !isString && token != "+" {
			return "", false
		}
		sum.WriteString(text)
	}
	text := strings.ReplaceAll(strings.ReplaceAll(sum.String(), "{__name__}", o.module), "{__package__}", o.packageName)
	return text, true
}

// A truth says whether a condition holds when a module is imported on Linux.
type truth int

const (
	never truth = iota - 1
	sometimes
	always
)

func truthWhere(holds bool) truth {
	if holds {
		return always
	}
	return never
}

// truthOf knows constants, TYPE_CHECKING and tests of the operating system. The empty condition is that of "else".
func truthOf(condition []string) truth {
	const longest = 64
	if len(condition) > longest {
		return sometimes
	}
	if at := indexOutsideBrackets(condition, "or"); at < len(condition) {
		return max(truthOf(condition[:at]), truthOf(condition[at+1:]))
	}
	if at := indexOutsideBrackets(condition, "and"); at < len(condition) {
		return min(truthOf(condition[:at]), truthOf(condition[at+1:]))
	}
	switch {
	case len(condition) == 0:
		return always
	case condition[0] == "not":
		return -truthOf(condition[1:])
	case condition[0] == "(" && indexOutsideBrackets(condition[1:], "") == len(condition)-2:
		return truthOf(condition[1 : len(condition)-1])
	case len(condition) <= 3 && condition[len(condition)-1] == "TYPE_CHECKING":
		return never
	case len(condition) == 1 && slices.Contains([]string{"True", "1", "False", "0", "None"}, condition[0]):
		return truthWhere(condition[0] == "True" || condition[0] == "1")
	case len(condition) > 4 && condition[1] == ".":
		return truthOnLinux(condition)
	}
	return sometimes
}

func truthOnLinux(condition []string) truth {
	var value string
	switch strings.TrimLeft(condition[0], "_") + "." + condition[2] {
	case "sys.platform":
		value = "linux"
	case "os.name":
		value = "posix"
	case "platform.system":
		value = "Linux"
	default:
		return sometimes
	}
	operator, equal, starts := "", false, false
	for _, token := range condition[3:] {
		if text, isString := literal(token); isString {
			equal, starts = equal || text == value, starts || strings.HasPrefix(value, text)
		} else {
			operator += strings.Trim(token, "()[]{},")
		}
	}
	switch operator {
	case "==", "in":
		return truthWhere(equal)
	case "!=", "notin":
		return truthWhere(!equal)
	case ".startswith":
		return truthWhere(starts)
	}
	return sometimes
}

func isMainTest(condition []string) bool {
	if len(condition) != 4 || condition[0] != "__name__" || condition[1] != "=" {
		return false
	}
	name, _ := literal(condition[3])
	return name == "__main__"
}
