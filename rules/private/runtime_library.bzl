"""Libraries that work wherever they stand in `deps`."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

visibility("//rules/...")

def last_on_link_line(name, file, prefix = "", tags = [], **kwargs):
    """Puts a file into linkopts, which follow every library, so that no order of deps matters."""
    cc_library(
        name = name,
        srcs = [Label(":empty.c")],
        additional_linker_inputs = [file],
        linkopts = ["{}$(location {})".format(prefix, file)],
        linkstatic = True,
        tags = tags + ["LINKABLE_MORE_THAN_ONCE"],  # Lets two cc_shared_library targets both have it.
        **kwargs
    )

def _archive_impl(ctx):
    files = ctx.files.archive
    if CcInfo in ctx.attr.archive:
        inputs = ctx.attr.archive[CcInfo].linking_context.linker_inputs.to_list()
        files = [library.pic_static_library or library.static_library for each in inputs for library in each.libraries]
    archives = [file for file in files if file and file.extension == "a"]
    if len(archives) != 1:
        fail("runtime_library: `archive` takes one .a file, or a target that has one, and {} has {}".format(ctx.attr.archive.label, len(archives)))
    return [DefaultInfo(files = depset(archives))]

_archive = rule(implementation = _archive_impl, attrs = {"archive": attr.label(allow_files = True, mandatory = True)})

def runtime_library(name, archive, **kwargs):
    """Wraps an archive so that it works wherever it stands in `deps`, and only what is needed is linked.

    Args:
      name: the target's name.
      archive: a `.a` file, or a target that has one, such as a `cc_import`.
      **kwargs: common attributes of rules.
    """
    shared = {key: kwargs[key] for key in ["testonly", "target_compatible_with"] if key in kwargs}
    _archive(name = name + ".archive", archive = archive, tags = ["manual"], visibility = ["//visibility:private"], **shared)
    last_on_link_line(name = name, file = ":" + name + ".archive", **kwargs)
