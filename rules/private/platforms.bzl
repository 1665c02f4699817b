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

def _is_checked_impl(ctx):
    is_other = any([ctx.target_platform_has_constraint(system[platform_common.ConstraintValueInfo]) for system in ctx.attr._other_systems])
    is_tool = "-exec" in ctx.bin_dir.path
    return [config_common.FeatureFlagInfo(value = "no" if is_other or is_tool else "yes")]

is_checked = rule(
    doc = "A flag for select(): whether the configuration builds for Linux, and not the build's own tools.",
    implementation = _is_checked_impl,
    attrs = {"_other_systems": attr.label_list(default = OTHER_SYSTEMS)},
)
