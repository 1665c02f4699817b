"""The platforms that the rules tell apart."""

visibility("//rules/...")

# Those with nothing to check. They are listed, and not Linux, so that a platform which names no system is still checked.
OTHER_SYSTEMS = [Label("@platforms//os:" + name) for name in [
    "android",
    "freebsd",
    "fuchsia",
    "haiku",
    "ios",
    "netbsd",
    "none",
    "openbsd",
    "osx",
    "qnx",
    "tvos",
    "visionos",
    "vxworks",
    "wasi",
    "watchos",
    "windows",
]]

# The analyzer's name for each machine that Gazelle can write a select() on, and its constraint.
CPUS = {"aarch64": "aarch64", "arm": "armv7", "i686": "x86_32", "riscv64": "riscv64", "s390x": "s390x", "x86_64": "x86_64"}

_OutputFolderInfo = provider(doc = "The bin folder of a configuration.", fields = ["path"])

def _output_folder_impl(ctx):
    return [_OutputFolderInfo(path = ctx.bin_dir.path)]

output_folder = rule(implementation = _output_folder_impl)

def _is_checked_impl(ctx):
    is_other = any([ctx.target_platform_has_constraint(system[platform_common.ConstraintValueInfo]) for system in ctx.attr._other_systems])

    # Bazel does not say whether a configuration is for tools. Theirs is the one that `cfg = "exec"` leaves as it is,
    # or a transition of that one. A name that merely has "exec" in it proves nothing.
    own, tools = ctx.bin_dir.path, ctx.attr._exec[_OutputFolderInfo].path
    is_tool = own == tools or own.startswith(tools.removesuffix("/bin").partition("-ST-")[0] + "-ST-")
    return [config_common.FeatureFlagInfo(value = "no" if is_other or is_tool else "yes")]

is_checked = rule(
    doc = "A flag for select(): whether the configuration builds for Linux, and not the build's own tools.",
    implementation = _is_checked_impl,
    attrs = {
        "_exec": attr.label(default = ":output_folder", cfg = "exec"),
        "_other_systems": attr.label_list(default = OTHER_SYSTEMS),
    },
)
