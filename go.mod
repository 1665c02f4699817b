module rules_elfcheck

go 1.27.0

require (
	github.com/bazelbuild/bazel-gazelle v0.55.0
	github.com/bazelbuild/buildtools v0.0.0-20250930140053-2eb4fccefb52
	github.com/bmatcuk/doublestar/v4 v4.10.9
	github.com/ianlancetaylor/demangle v0.0.0-20260724033716-83e58baca724
	github.com/klauspost/compress v1.21.1
	github.com/pmezard/go-difflib v1.0.0
	github.com/ulikunitz/xz v0.5.18
)

require (
	github.com/bazel-contrib/bazel-gazelle/v2 v2.0.0-beta.3 // indirect
	golang.org/x/mod v0.44.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/tools/go/vcs v0.1.0-deprecated // indirect
)
