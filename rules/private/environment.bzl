"""All that the checks of one configuration share, gathered once so that the aspect does little."""

load(":actions.bzl", "CHECK_ATTRS", "check_data", "describe_file")
load(":config.bzl", "ConfigInfo")
load(":files.bzl", "is_library_name")
load(":patterns.bzl", "matches")
load(":platforms.bzl", "CPUS")
load(":toolchain.bzl", "ToolchainInfo", "may_be_read")

visibility("//rules/...")

_PYTHON_TOOLCHAIN = "@bazel_tools//tools/python:toolchain_type"

EnvironmentInfo = provider(
    doc = "Absent where there is nothing to check.",
    fields = {
        "check_command": "Args that start a check",
        "driver": "how to run the linker driver",
        "hosts": "the config's hosts",
        "interpreter_check": "the report and verdict for the interpreter's own modules, or None",
        "library_inputs": "the shared inputs of the check of a shared object",
        "program_inputs": "the shared inputs of the check of a program",
        "python_settings": "the File of flags that name the interpreter",
        "settings": "the File of flags for every check",
        "skip": "the config's patterns",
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
    args.add(config.max_glibc, format = "--max-glibc=%s")
    args.add(config.sysroot, format = "--sysroot=%s")
    if toolchain.instrumented:
        args.add("--instrumented")
    if ctx.attr.is_stand_in:
        args.add("--lacks-config")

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
    if not toolchain.is_hermetic or config.sysroot.startswith("/"):
        args.add(ctx.file._machine_libraries, format = "--inventory=%s")
        files.append(ctx.file._machine_libraries)
    settings = _write_flags(ctx, ".flags", args)
    return settings, depset([settings] + files)

def _runs_python3_from_path(runtime):
    if runtime.interpreter:
        repository = runtime.interpreter.owner.repo_name
        return runtime.interpreter.extension == "sh" and (repository == "bazel_tools" or repository.startswith("rules_python"))
    return not runtime.interpreter_path.startswith("/") or "magic_pyruntime_sentinel" in runtime.interpreter_path

def _is_module(file):
    return is_library_name(file.basename) and not (file.basename.startswith("lib") and file.dirname.endswith(("/lib", "/lib64")))

def _python_settings(ctx, runtime):
    args, files = ctx.actions.args(), []
    if runtime and runtime.interpreter and not _runs_python3_from_path(runtime):
        own = runtime.files.to_list() if runtime.files else []
        files = [runtime.interpreter] + [file for file in own if is_library_name(file.basename) and (file.basename.startswith("lib") or not _is_module(file))]
        args.add(runtime.interpreter, format = "--python=%s")
        args.add_all(files, format_each = "--file=%s", map_each = describe_file)
    elif runtime:
        files = [ctx.file._machine_libraries, ctx.file._machine_python]
        args.add("PATH" if _runs_python3_from_path(runtime) else runtime.interpreter_path, format = "--machine-python=%s")
        args.add_all(files, format_each = "--inventory=%s")
    settings = _write_flags(ctx, ".python.flags", args)
    return settings, [settings] + files

def _check_interpreter(ctx, environment, runtime):
    files = runtime.files.to_list() if runtime and runtime.interpreter and runtime.files else []
    modules = [file for file in files if _is_module(file) and not matches(environment.skip, file.owner)]
    if not modules:
        return None
    candidates = [struct(file = file, use = "python", originals = depset()) for file in modules]
    sources = [file for file in files if file.extension == "py"]
    return check_data(ctx, environment, ctx.label.name + ".interpreter", candidates, depset(), sources, holder = runtime.interpreter.owner)

def _environment_impl(ctx):
    if ConfigInfo not in ctx.attr.config:
        fail("--@rules_elfcheck//rules:config takes an elfcheck_config, and {} is none".format(ctx.attr.config.label))
    config, toolchain = ctx.attr.config[ConfigInfo], ctx.attr._toolchain[ToolchainInfo]
    runtime = config.python or getattr(ctx.toolchains[_PYTHON_TOOLCHAIN], "py3_runtime", None)
    settings, program_inputs = _common_settings(ctx, config, toolchain)
    python_settings, python_files = _python_settings(ctx, runtime)
    fields = {
        "check_command": ctx.actions.args().add("check").add(settings, format = "--include=%s"),
        "driver": toolchain.driver,
        "hosts": config.hosts,
        "library_inputs": depset(python_files, transitive = [program_inputs]),
        "program_inputs": program_inputs,
        "python_settings": python_settings,
        "settings": settings,
        "skip": config.skip,
    }
    return [EnvironmentInfo(interpreter_check = _check_interpreter(ctx, struct(**fields), runtime), **fields)]

environment = rule(
    implementation = _environment_impl,
    attrs = CHECK_ATTRS | {
        "config": attr.label(mandatory = True),
        "is_stand_in": attr.bool(doc = "Whether it serves only where the user's config is incompatible with the platform."),
        "_machine_libraries": attr.label(default = "@elfcheck_machine_libraries//:inventory.txt", allow_single_file = True),
        "_machine_python": attr.label(default = "@elfcheck_machine_python//:inventory.txt", allow_single_file = True),
        "_toolchain": attr.label(default = ":toolchain"),
    },
    toolchains = [config_common.toolchain_type(_PYTHON_TOOLCHAIN, mandatory = False)],
)

ENVIRONMENT_ATTRS = CHECK_ATTRS | {
    "_environment": attr.label(default = ":environment"),
    "_stand_in": attr.label(default = ":stand_in"),
}

def environment_of(ctx):
    """Returns an EnvironmentInfo, or None where nothing is checked.

    A config that names a target which is incompatible with the platform is incompatible too, and has no providers.
    """
    target = ctx.attr._environment if EnvironmentInfo in ctx.attr._environment else ctx.attr._stand_in
    return target[EnvironmentInfo] if EnvironmentInfo in target else None
