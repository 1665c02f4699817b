"""Python extension modules."""

load("@rules_cc//cc:defs.bzl", "cc_binary")
load("@rules_python//python:defs.bzl", "py_library")

def py_extension(name, srcs, deps = []):
    cc_binary(
        name = name + ".so",
        srcs = srcs,
        # As many hermetic toolchains do, this links the C library and nothing else.
        linkopts = ["-nodefaultlibs", "-lc"],
        linkshared = True,
        deps = deps + ["@python_headers"],
    )
    py_library(name = name, data = [name + ".so"])
