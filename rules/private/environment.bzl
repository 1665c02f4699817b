"""All that the checks of one configuration share, gathered once so that the aspect does little."""

load(":actions.bzl", "describe_file")
load(":config.bzl", "ConfigInfo")
load(":platforms.bzl", "CPUS")
load(":python.bzl", "describe_interpreter")
load(":tool.bzl", "ACTION_ATTRS", "action_tool")
load(":toolchain.bzl", "ToolchainInfo", "may_be_read")

visibility("//rules/...")

EnvironmentInfo = provider(
    doc = "Absent where there is nothing to check.",
    fields = {
        "check_command": "Args that start a check",
        "driver": "how to run the linker driver",
        "hosts": "the config's hosts",
        "interpreter": "the config's interpreter, or None",
        "library_inputs": "the shared inputs of the check of a shared object",
        "machine_python": "the File that lists the machine's interpreters",
        "platform": "the target platform",
        "program_inputs": "the shared inputs of the check of a program",
        "python_settings": "the File of flags that name the config's interpreter, or None",
        "settings": "the File of flags for every check",
        "skip": "the config's patterns",
        "tool": "the File that actions run",
    },
)

def _write_flags(ctx, suffix, args):
    file = ctx.actions.declare_file(ctx.label.name + suffix)
    ctx.actions.write(file, args.set_param_file_format("multiline"))
    return file

def _common_settings(ctx, config, toolchain):
    args = ctx.actions.args()
    sysroot_files = [file for file in config.sysroot_files if len(config.sysroot_files) == 1 or may_be_read(file)]
    files = [toolchain.description] + toolchain.files + sysroot_files
    args.add(ctx.workspace_name, format = "--workspace=%s")
    args.add(toolchain.description, format = "--toolchain=%s")
    args.add_all(toolchain.files + sysroot_files, format_each = "--toolchain-file=%s", expand_directories = False)
    args.add_all(config.allow, format_each = "--allow=%s")
    args.add_all(config.fail_on, format_each = "--fail-on=%s")
    args.add_all(config.library_path, format_each = "--library-path=%s")
    args.add(config.max_glibc, format = "--max-glibc=%s")
    args.add(config.sysroot, format = "--sysroot=%s")
    if toolchain.instrumented:
        args.add("--instrumented")

    # Args spells a label as the main repository would.
    args.add(Label("//rules/runtimes:nothing"), format = "--runtimes-package-of=%s")
    args.add_all(CPUS.keys(), format_each = "--condition=%s")
    for runtime in config.runtimes:
        args.add(runtime.label, format = "--runtime=%s")
        args.add(json.encode({
            "actual": str(runtime.actual),
            "bare": [file.path for file in runtime.bare],
            "members": [str(member) for member in runtime.members],
            "wrapped": [file.path for file in runtime.wrapped] + runtime.flags,
        }), format = "--runtime-contents=%s")
        files += runtime.bare + runtime.wrapped
    if config.baseline:
        args.add(config.baseline, format = "--baseline=%s")
        files.append(config.baseline)
    inventories = ctx.files._machine_libraries + config.inventories
    args.add_all(inventories, format_each = "--inventory=%s")
    files += inventories
    settings = _write_flags(ctx, ".flags", args)
    return settings, depset([settings] + files)

def _python_settings(ctx, interpreter):
    if not interpreter:
        return None, []
    args = ctx.actions.args().add_all(interpreter.flags).add_all(interpreter.files, format_each = "--file=%s", map_each = describe_file)
    settings = _write_flags(ctx, ".python.flags", args)
    return settings, [settings] + interpreter.files + interpreter.inventories

def _environment_impl(ctx):
    if ConfigInfo not in ctx.attr.config:
        fail("--@rules_elfcheck//rules:config takes an elfcheck_config, and {} is none".format(ctx.attr.config.label))
    config, toolchain = ctx.attr.config[ConfigInfo], ctx.attr._toolchain[ToolchainInfo]
    settings, program_inputs = _common_settings(ctx, config, toolchain)

    # The Python toolchain is not asked here: that would fetch an interpreter in a workspace that has no Python.
    interpreter = describe_interpreter(config.python, ctx.file._machine_python) if config.python else None
    python_settings, python_files = _python_settings(ctx, interpreter)
    return [EnvironmentInfo(
        check_command = ctx.actions.args().add("check").add(settings, format = "--include=%s"),
        driver = toolchain.driver,
        hosts = config.hosts,
        interpreter = interpreter,
        library_inputs = depset(python_files, transitive = [program_inputs]),
        machine_python = ctx.file._machine_python,
        platform = ctx.fragments.platform.platform,
        program_inputs = program_inputs,
        python_settings = python_settings,
        settings = settings,
        skip = config.skip,
        tool = action_tool(ctx),
    )]

environment = rule(
    implementation = _environment_impl,
    attrs = ACTION_ATTRS | {
        "config": attr.label(mandatory = True),
        "_machine_libraries": attr.label(default = ":machine_libraries", allow_files = True),
        "_machine_python": attr.label(default = "@elfcheck_machine_python//:inventory.txt", allow_single_file = True),
        "_toolchain": attr.label(default = ":toolchain"),
    },
    fragments = ["platform"],
)

ENVIRONMENT_ATTRS = {"_environment": attr.label(default = ":environment")}

def environment_of(ctx):
    """Returns an EnvironmentInfo, or None where nothing is checked."""
    target = ctx.attr._environment
    if EnvironmentInfo in target:
        return target[EnvironmentInfo]
    if target.label.name != "no_environment":
        fail("elfcheck_config: its `sysroot` or `baseline` is incompatible with this platform; choose it with a select()")
    return None
