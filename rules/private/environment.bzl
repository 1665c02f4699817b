"""All that the checks of one configuration share, gathered once so that the aspect does little."""

load(":actions.bzl", "describe_file")
load(":config.bzl", "ConfigInfo")
load(":packed.bzl", "add_packed")
load(":platforms.bzl", "CPUS")
load(":python.bzl", "describe_interpreter")
load(":tool.bzl", "ACTION_ATTRS", "action_tool")
load(":toolchain.bzl", "ToolchainInfo", "may_be_read")

visibility("//rules/...")

EnvironmentInfo = provider(
    doc = "Absent where there is nothing to check.",
    fields = {
        "check_command": "Args that start a check",
        "config": "the ConfigInfo",
        "driver": "how to run the linker driver",
        "hosts": "the config's hosts",
        "interpreter": "the config's interpreter, or None",
        "library_inputs": "the shared inputs of the check of a shared object",
        "machine_libraries": "the Files that list the machine's libraries",
        "machine_python": "the File that lists the machine's interpreters",
        "platform": "the target platform",
        "program_inputs": "the shared inputs of the check of a program",
        "python_settings": "the File of flags that name the config's interpreter, or None",
        "settings": "the File of flags for every check",
        "skip": "the config's patterns",
        "tool": "the File that actions run",
        "toolchain": "the ToolchainInfo",
    },
)

def _write_flags(ctx, name, args):
    file = ctx.actions.declare_file(name)
    ctx.actions.write(file, args.set_param_file_format("multiline"))
    return file

def _extract_sysroot(ctx, name, packed, toolchain):
    """Unpacks an image or archive once, and not in each check."""
    extract = ctx.actions.declare_file(name + ".sysroot.tar")
    args = ctx.actions.args().use_param_file("@%s").set_param_file_format("multiline")
    add_packed(args, "packed-sysroot", packed)
    descriptions = [toolchain.description] if toolchain else []
    args.add_all(descriptions, format_each = "--toolchain=%s").add(extract, format = "--output=%s")
    ctx.actions.run(
        executable = action_tool(ctx),
        arguments = ["extract-sysroot", args],
        inputs = depset(descriptions, transitive = [packed.inputs]),
        outputs = [extract],
        mnemonic = "ElfcheckSysroot",
        progress_message = "Reading the sysroot of %{label}",
        toolchain = None,
    )
    return extract

def common_settings(ctx, name, config, toolchain, machine_libraries):
    """Writes the flags of every check.

    Args:
      ctx: the context of a rule that has ACTION_ATTRS.
      name: the stem of the outputs.
      config: a ConfigInfo.
      toolchain: a ToolchainInfo, or None where the build is not for Linux.
      machine_libraries: the Files that list the machine's libraries.

    Returns:
      The File of flags, and a depset of all that they name.
    """
    args = ctx.actions.args()
    files = (toolchain.files if toolchain else []) + [file for file in config.sysroot_files if len(config.sysroot_files) == 1 or may_be_read(file)]
    args.add(ctx.workspace_name, format = "--workspace=%s")
    args.add_all(files, format_each = "--toolchain-file=%s", expand_directories = False)
    if toolchain:
        args.add(toolchain.description, format = "--toolchain=%s")
        files = files + [toolchain.description]
    if config.sysroot_packed:
        extract = _extract_sysroot(ctx, name, config.sysroot_packed, toolchain)
        args.add("--sysroot-extract={}\t{}".format(extract.path, config.sysroot_packed.tops[0].partition("\t")[2]))
        files = files + [extract]
    args.add_all(config.allow, format_each = "--allow=%s")
    args.add_all(config.fail_on, format_each = "--fail-on=%s")
    args.add_all(config.library_path, format_each = "--library-path=%s")
    args.add(config.max_glibc, format = "--max-glibc=%s")
    args.add(config.sysroot, format = "--sysroot=%s")
    if toolchain and toolchain.instrumented:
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
    inventories = machine_libraries + config.inventories
    args.add_all(inventories, format_each = "--inventory=%s")
    files += inventories
    settings = _write_flags(ctx, name + ".flags", args)
    return settings, depset([settings] + files)

def _python_settings(ctx, name, interpreter):
    if not interpreter:
        return None, []
    args = ctx.actions.args().add_all(interpreter.flags).add_all(interpreter.files, format_each = "--file=%s", map_each = describe_file)
    settings = _write_flags(ctx, name + ".python.flags", args)
    return settings, [settings] + interpreter.files + interpreter.inventories

def _new_environment(ctx, name, config, toolchain, machine_libraries, machine_python, platform):
    settings, program_inputs = common_settings(ctx, name, config, toolchain, machine_libraries)

    # The Python toolchain is not asked here: that would fetch an interpreter in a workspace that has no Python.
    interpreter = describe_interpreter(config.python, machine_python) if config.python else None
    python_settings, python_files = _python_settings(ctx, name, interpreter)
    return EnvironmentInfo(
        check_command = ctx.actions.args().add("check").add(settings, format = "--include=%s"),
        config = config,
        driver = toolchain.driver,
        hosts = config.hosts,
        interpreter = interpreter,
        library_inputs = depset(python_files, transitive = [program_inputs]),
        machine_libraries = machine_libraries,
        machine_python = machine_python,
        platform = platform,
        program_inputs = program_inputs,
        python_settings = python_settings,
        settings = settings,
        skip = config.skip,
        tool = action_tool(ctx),
        toolchain = toolchain,
    )

def with_config(ctx, name, environment, config):
    """Returns an environment like the given one but for its ConfigInfo, in a rule that has ACTION_ATTRS."""
    return _new_environment(ctx, name, config, environment.toolchain, environment.machine_libraries, environment.machine_python, environment.platform)

def _environment_impl(ctx):
    if ConfigInfo not in ctx.attr.config:
        fail("--@rules_elfcheck//rules:config takes an elfcheck_config, and {} is none".format(ctx.attr.config.label))
    config, toolchain = ctx.attr.config[ConfigInfo], ctx.attr._toolchain[ToolchainInfo]
    return [_new_environment(ctx, ctx.label.name, config, toolchain, ctx.files._machine_libraries, ctx.file._machine_python, ctx.fragments.platform.platform)]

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
