module rules_elfcheck

go 1.23.0

require (
	github.com/bazelbuild/bazel-gazelle v0.47.0
	github.com/bazelbuild/buildtools v0.0.0-20250930140053-2eb4fccefb52
	github.com/bmatcuk/doublestar/v4 v4.9.1
	github.com/ianlancetaylor/demangle v0.0.0-20240312041847-bd984b5ce465
	github.com/klauspost/compress v1.18.4
	github.com/pmezard/go-difflib v1.0.0
	github.com/ulikunitz/xz v0.5.18
)

require (
	golang.org/x/mod v0.20.0 // indirect
	golang.org/x/sys v0.28.0 // indirect
	golang.org/x/tools/go/vcs v0.1.0-deprecated // indirect
)
