"""The dependencies of rules_elfcheck, for a WORKSPACE file."""

load("@bazel_gazelle//:deps.bzl", "go_repository")
load("//rules/private:machine.bzl", "machine_repositories")

# buildifier: disable=unnamed-macro
def rules_elfcheck_dependencies():
    """Declares all that gazelle_dependencies() and go_rules_dependencies() do not."""
    machine_repositories()
    native.register_toolchains(*[str(Label("//rules/toolchains/{}:all".format(kind))) for kind in ["prebuilt", "source"]])
    if not native.existing_rule("com_github_ianlancetaylor_demangle"):
        go_repository(
            name = "com_github_ianlancetaylor_demangle",
            importpath = "github.com/ianlancetaylor/demangle",
            sum = "h1:KwWnWVWCNtNq/ewIX7HIKnELmEx2nDP42yskD/pi7QE=",
            version = "v0.0.0-20240312041847-bd984b5ce465",
        )
