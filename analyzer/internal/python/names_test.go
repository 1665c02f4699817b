package python

import "testing"

// The encoded names are what Python's str.encode("punycode") gives.
func TestInitSymbols(t *testing.T) {
	for module, want := range map[string]string{
		"_decimal": "PyInit__decimal",
		"café":     "PyInitU_caf_dma",
		"größe_ß":  "PyInitU_gre__wnac1n",
		"модуль":   "PyInitU_d1aobi0a9c",
		"数学_2":     "PyInitU__2_u80dt49a",
		"𝔪ath":     "PyInitU_ath_1050b",
	} {
		if got, _ := (FileName{Module: module}).InitSymbols(); got != want {
			t.Errorf("%s: got %s, want %s", module, got, want)
		}
	}
}
