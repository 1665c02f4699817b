"""What can be told of a file without reading it."""

visibility("//rules/...")

def is_library_name(name):
    return name.endswith((".so", ".node")) or ".so." in name and name[-1].isdigit()

def is_solib(file):
    return file.short_path.startswith("_solib_")

def libraries_in(files):
    """Returns those of a depset that may be shared objects."""
    return [file for file in files.to_list() if is_library_name(file.basename)]

def _exec_tool_impl(ctx):
    link = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = link, target_file = ctx.executable.tool, is_executable = True)
    return [DefaultInfo(executable = link), RunEnvironmentInfo({"ELFCHECK_REPOSITORY": "@" + ctx.label.workspace_name})]

exec_tool = rule(
    doc = "Runs a tool as it is built for actions. So Go is not compiled for a second configuration, and bazel-bin stays where it is.",
    implementation = _exec_tool_impl,
    attrs = {"tool": attr.label(cfg = "exec", executable = True, mandatory = True)},
    executable = True,
)
