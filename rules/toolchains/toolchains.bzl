"""The project's Go programs as toolchains: prebuilt in a release archive, or else compiled from source.

Each program has a toolchain type of its own, so that compiling one fetches no other's dependencies.
"""

visibility("//rules/toolchains/...")

PROGRAMS = {
    "action": "//rules/private/action:action_tool",
    "elfcheck": "//analyzer/cmd/elfcheck",
    "presubmit": "//gazelle/presubmit",
}

def _toolchain_type(program):
    return Label("//rules/toolchains:{}_toolchain_type".format(program))

def _program_info_impl(ctx):
    return [platform_common.ToolchainInfo(executable = ctx.executable.executable)]

_program_info = rule(
    implementation = _program_info_impl,
    attrs = {"executable": attr.label(allow_files = True, cfg = "target", executable = True, mandatory = True)},
)

def program_toolchain(name, program, executable, runs_on = []):
    """Declares a toolchain for one of PROGRAMS.

    Args:
        name: The toolchain's name.
        program: A key of PROGRAMS.
        executable: A file, or a target that builds it.
        runs_on: Its constraints. They are on the target platform, since rules depend on a program with
            `cfg = "exec"`, which makes their execution platform its target.
    """
    _program_info(name = name + "_info", executable = executable, tags = ["manual"])
    native.toolchain(
        name = name,
        target_compatible_with = runs_on,
        toolchain = name + "_info",
        toolchain_type = _toolchain_type(program),
    )

def _resolved_program_rule(program):
    def _impl(ctx):
        executable = ctx.toolchains[_toolchain_type(program)].executable
        link = ctx.actions.declare_file(ctx.label.name)
        ctx.actions.symlink(output = link, target_file = executable, is_executable = True)
        return [DefaultInfo(executable = link, runfiles = ctx.runfiles([executable]))]

    return rule(implementation = _impl, executable = True, toolchains = [_toolchain_type(program)])

# Bazel wants each rule in a global of its own.
resolved_action = _resolved_program_rule("action")
resolved_elfcheck = _resolved_program_rule("elfcheck")
resolved_presubmit = _resolved_program_rule("presubmit")
