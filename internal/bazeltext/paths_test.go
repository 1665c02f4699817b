package bazeltext

import "testing"

func TestStablePath(t *testing.T) {
	for name, want := range map[string]string{
		"external/rules_python~~pip~pypi_numpy/site-packages/a+b.so": "external/pypi_numpy/site-packages/a+b.so",
		"external/rules_python++pip+pypi_numpy/site-packages/a+b.so": "external/pypi_numpy/site-packages/a+b.so",
		"external/_main~_repo_rules~vendor/lib.so":                   "external/vendor/lib.so",
		"external/+http_archive+vendor/lib.so":                       "external/vendor/lib.so",
		"external/zlib~/libz.so":                                     "external/zlib/libz.so",
		"external/zlib+1.3/libz.so":                                  "external/zlib/libz.so",
		"external/zlib/libz.so":                                      "external/zlib/libz.so",
		"external/zlib+":                                             "external/zlib",
		"c++/libstdc++.so":                                           "c++/libstdc++.so",
	} {
		if got := StablePath(name); got != want {
			t.Errorf("StablePath(%q) = %q, want %q", name, got, want)
		}
	}
}
