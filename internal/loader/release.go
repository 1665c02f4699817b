package loader

import "strings"

// SplitVersion splits GLIBC_2.38 into its series and numbers.
func SplitVersion(name string) (series string, numbers []int) {
	if name == "GLIBC_ABI_DT_RELR" {
		name = "GLIBC_2.36"
	}
	series = strings.TrimRight(name, "0123456789.")
	numbers, _ = ParseRelease(name[len(series):])
	return series, numbers
}
