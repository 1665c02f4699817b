"""The targets of //rules/runtimes. action/toolchain/runtimes.go says which library each stands for."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load(":platforms.bzl", "CPUS", "OTHER_SYSTEMS")
load(":runtime_library.bzl", "last_on_link_line")

visibility("//rules/...")

_ARCHIVES = ["builtins", "libgcc", "libc_nonshared"]
_SHARED = ["atomic", "cxx", "dl", "fortran", "libgcc_s", "math", "openmp", "pthread", "quadmath", "rt", "unwind"]

RUNTIME_FILES = {name: "runtimes/{}.{}".format(name, "a" if name in _ARCHIVES else "flags") for name in _ARCHIVES + _SHARED}

def toolchain_runtimes(name):
    """Declares every runtime.

    Args:
      name: the empty library that each of them is on systems other than Linux.
    """
    cc_library(name = name, tags = ["LINKABLE_MORE_THAN_ONCE"])
    for machine, cpu in CPUS.items():
        native.config_setting(
            name = "linux_" + machine,
            constraint_values = ["@platforms//os:linux", "@platforms//cpu:" + cpu],
            visibility = ["//visibility:public"],
        )
    for runtime, file in RUNTIME_FILES.items():
        last_on_link_line(name = runtime + "_on_linux", file = "//rules/private:" + file, prefix = "@" if runtime in _SHARED else "")
        native.alias(
            name = runtime,
            actual = select({system: name for system in OTHER_SYSTEMS} | {"//conditions:default": runtime + "_on_linux"}),
            visibility = ["//visibility:public"],
        )
