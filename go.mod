module rules_elfcheck

go 1.23.0

require (
	github.com/bazelbuild/bazel-gazelle v0.47.0
	github.com/bazelbuild/buildtools v0.0.0-20250930140053-2eb4fccefb52
	github.com/ianlancetaylor/demangle v0.0.0-20240312041847-bd984b5ce465
	github.com/pmezard/go-difflib v1.0.0
)
