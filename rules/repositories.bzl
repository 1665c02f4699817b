"""The dependencies of rules_elfcheck, for a WORKSPACE file."""

load("@bazel_gazelle//:deps.bzl", "go_repository")
load("//rules/private:machine.bzl", "machine_repositories")

_GO_MODULES = {
    "com_github_ianlancetaylor_demangle": (
        "github.com/ianlancetaylor/demangle",
        "v0.0.0-20260724033716-83e58baca724",
        "h1:QixF8Mcbe87ET7pK/fPbBJ9GXFddmEY8yYMepzMzo30=",
    ),
    "com_github_klauspost_compress": ("github.com/klauspost/compress", "v1.21.1", "h1:mmADw8LFsEPRbqUsOfiMmr+KZXq3C7oq37gNm3asE/E="),
    "com_github_ulikunitz_xz": ("github.com/ulikunitz/xz", "v0.5.18", "h1:N5hrSL8tezzRkkJpxFtrPuyyHI18rRDtjN/lbDhuKT0="),
}

# buildifier: disable=unnamed-macro
def rules_elfcheck_dependencies():
    """Declares all that gazelle_dependencies() and go_rules_dependencies() do not."""
    machine_repositories()
    native.register_toolchains(*[str(Label("//rules/toolchains/{}:all".format(kind))) for kind in ["prebuilt", "source"]])
    for name, (importpath, version, checksum) in _GO_MODULES.items():
        if not native.existing_rule(name):
            go_repository(name = name, importpath = importpath, sum = checksum, version = version)
