"""Where the rules find the programs that they run."""

load("@platforms//host:constraints.bzl", "HOST_CONSTRAINTS")

visibility("//rules/...")

ACTION_ATTRS = {
    "_action": attr.label(default = "//rules/toolchains:action", cfg = "exec", executable = True),
}

def action_tool(ctx):
    """Returns the File that every action runs, in a rule that has ACTION_ATTRS."""
    return ctx.executable._action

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

def host_tool(name, tool):
    """Declares a target for `bazel run`, which is built for this machine even where actions run on another kind."""
    exec_tool(name = name, tool = tool, exec_compatible_with = HOST_CONSTRAINTS)
