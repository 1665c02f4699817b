package runtimes

import (
	"strings"

	"rules_elfcheck/internal/prefix"
)

// builtinOperations is ordered so that no name comes after a prefix of it.
var builtinOperations = [...]struct{ name, purpose string }{
	{"udivmod", "unsigned division"}, {"divmod", "division"}, {"udiv", "unsigned division"}, {"div", "division"},
	{"umod", "unsigned remainder"}, {"mod", "remainder"},
	{"mulo", "multiplication with an overflow check"}, {"mulv", "multiplication that traps on overflow"}, {"mul", "multiplication"},
	{"addv", "addition that traps on overflow"}, {"subv", "subtraction that traps on overflow"},
	{"negv", "negation that traps on overflow"}, {"absv", "absolute value that traps on overflow"},
	{"add", "addition"}, {"sub", "subtraction"}, {"neg", "negation"}, {"powi", "power with an integer exponent"},
	{"ashl", "shift"}, {"ashr", "shift"}, {"lshr", "shift"}, {"bswap", "byte swap"},
	{"popcount", "bit count"}, {"parity", "parity"}, {"clrsb", "bit scan"}, {"clz", "bit scan"}, {"ctz", "bit scan"}, {"ffs", "bit scan"},
	{"extend", "conversion"}, {"trunc", "conversion"}, {"fixuns", "conversion"}, {"fix", "conversion"},
	{"floatun", "conversion"}, {"float", "conversion"},
	{"unord", "comparison"}, {"ucmp", "comparison"}, {"cmp", "comparison"}, {"eq", "comparison"}, {"ne", "comparison"},
	{"ge", "comparison"}, {"gt", "comparison"}, {"le", "comparison"}, {"lt", "comparison"},
}

// describeMode names one of GCC's machine modes.
func describeMode(mode string) string {
	switch mode {
	case "si":
		return "32-bit"
	case "di":
		return "64-bit"
	case "ti":
		return "128-bit"
	case "hf":
		return "half-float"
	case "bf":
		return "bfloat16"
	case "sf":
		return "float"
	case "df":
		return "double"
	case "xf":
		return "long double"
	case "tf", "kf":
		return "quad-float"
	case "hc", "sc", "dc", "xc", "tc", "kc":
		return "complex"
	}
	return ""
}

// builtinPurpose returns "" for a name that is not spelled as a builtin.
func builtinPurpose(symbol string) string {
	name, ok := strings.CutPrefix(symbol, "__")
	switch {
	case !ok, prefix.Any(name, "aeabi_mem", "aeabi_atexit", "aeabi_unwind_", "aeabi_assert",
		"aeabi_errno", "aeabi_std", "aeabi_locale", "aeabi_MB"):
		return ""
	case prefix.Any(name, "gnu_f2h_", "gnu_h2f_", "gnu_d2h_"):
		return "half-float conversion"
	case prefix.Any(name, "cpu_model", "cpu_indicator_init", "cpu_features"):
		return "CPU feature detection"
	case prefix.Any(name, "aarch64_cas", "aarch64_swp", "aarch64_ld", "aarch64_have_lse"):
		return "an AArch64 outline atomic"
	case prefix.Any(name, "aeabi_", "gnu_thumb1_case_"):
		return "an ARM EABI helper"
	case strings.HasPrefix(name, "sync_"):
		return "an atomic operation"
	case name == "clear_cache":
		return "instruction cache flush"
	}
	return arithmeticPurpose(strings.TrimRight(name, "234"))
}

func arithmeticPurpose(name string) string {
	for _, operation := range builtinOperations {
		modes, ok := strings.CutPrefix(name, operation.name)
		switch {
		case !ok:
		case len(modes) == 2 && describeMode(modes) != "":
			return describeMode(modes) + " " + operation.purpose
		case len(modes) == 4 && operation.purpose == "conversion" && describeMode(modes[:2]) != "" && describeMode(modes[2:]) != "":
			return describeMode(modes[:2]) + " to " + describeMode(modes[2:]) + " conversion"
		}
	}
	return ""
}

// IsBuiltin reports whether a name is spelled as a compiler builtin.
func IsBuiltin(symbol string) bool { return builtinPurpose(symbol) != "" }

func passesHalfFloat(symbol string) bool {
	return strings.Contains(builtinPurpose(symbol), "half-float")
}
