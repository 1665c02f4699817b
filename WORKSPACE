# Used only with --noenable_bzlmod.
workspace(name = "rules_elfcheck")

load("@bazel_tools//tools/build_defs/repo:git.bzl", "git_repository")

git_repository(
    name = "io_bazel_rules_go",
    remote = "https://github.com/bazel-contrib/rules_go.git",
    tag = "v0.66.0",
)

git_repository(
    name = "bazel_gazelle",
    remote = "https://github.com/bazel-contrib/bazel-gazelle.git",
    tag = "v0.55.0",
)

load("@bazel_gazelle//:deps.bzl", "gazelle_dependencies", "go_repository")
load("@io_bazel_rules_go//go:deps.bzl", "go_register_toolchains", "go_rules_dependencies")
load("//rules:repositories.bzl", "rules_elfcheck_dependencies")

# The release that Gazelle declares cannot read what Go 1.27 compiles.
go_repository(
    name = "org_golang_x_tools",
    importpath = "golang.org/x/tools",
    sum = "h1:tT+OZzQ57B3lzu8qJEP7Wuw9EENlPGHJp/r5wQk2JYY=",
    version = "v0.54.0",
)

gazelle_dependencies(go_sdk = "go_sdk")

go_rules_dependencies()

go_register_toolchains(version = "host")

rules_elfcheck_dependencies()
