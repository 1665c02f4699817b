"""Asks the C++ toolchain, once in each configuration, for its C library and runtimes."""

load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load(":files.bzl", "is_library_name")
load(":tool.bzl", "ACTION_ATTRS", "action_tool")

visibility("//rules/...")

_CC_TOOLCHAIN = "@bazel_tools//tools/cpp:toolchain_type"

ToolchainInfo = provider(
    doc = "What a check needs of the C++ toolchain.",
    fields = {
        "description": "the File that the probe writes",
        "driver": "how to run the linker driver: its `env`, `files` and `requirements`",
        "files": "the toolchain's own files that a loader or a linker would read",
        "instrumented": "whether the configuration compiles with a sanitizer or for coverage",
    },
)

def may_be_read(file):
    """Tells a library, a loader's setting, or what may be a folder of them, from headers and tools."""
    name = file.basename
    if file.extension == "a":
        return not name.startswith(("libLLVM", "libclang", "libMLIR", "liblld")) or name.startswith("libclang_rt.")
    return is_library_name(name) or name.startswith(("ld.so.", "ld-musl-")) or file.is_directory or (
        not file.extension.isalpha() and "/include/" not in file.path and not file.dirname.endswith("/bin")
    )

def _instruments(ctx, toolchain, features):
    cpp = ctx.fragments.cpp
    flags = cc_common.get_memory_inefficient_command_line(
        feature_configuration = features,
        action_name = ACTION_NAMES.cpp_compile,
        variables = cc_common.create_compile_variables(feature_configuration = features, cc_toolchain = toolchain),
    )
    return ctx.configuration.coverage_enabled or any([
        flag.startswith(("-fsanitize", "--coverage", "-fprofile-arcs", "-fprofile-generate", "-fprofile-instr-generate"))
        for flag in flags + cpp.copts + cpp.cxxopts + cpp.conlyopts + cpp.linkopts
    ])

def _driver(ctx, toolchain, features):
    link = {"action_name": ACTION_NAMES.cpp_link_executable, "feature_configuration": features}
    variables = cc_common.create_link_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        user_link_flags = ctx.fragments.cpp.linkopts,
    )
    return struct(
        command = [cc_common.get_tool_for_action(**link)] + cc_common.get_memory_inefficient_command_line(variables = variables, **link),
        env = cc_common.get_environment_variables(variables = variables, **link),
        files = toolchain.all_files,
        requirements = {requirement: "" for requirement in cc_common.get_execution_requirements(**link)},
    )

def _cc_toolchain(ctx):
    return getattr(ctx.toolchains[_CC_TOOLCHAIN], "cc", ctx.toolchains[_CC_TOOLCHAIN])

def _is_hermetic_impl(ctx):
    toolchain = _cc_toolchain(ctx)

    # Zig has no C library on disk. It makes stubs of one as it links.
    is_hermetic = toolchain and (toolchain.sysroot and not toolchain.sysroot.startswith("/") or any([
        file.basename in ["libc.a", "libc.so", "libc.so.6", "zig", "zig.exe"]
        for file in toolchain.all_files.to_list()
    ]))
    return [config_common.FeatureFlagInfo(value = "yes" if is_hermetic else "no")]

is_hermetic = rule(
    doc = "A flag for select(): whether the C++ toolchain brings its own C library.",
    implementation = _is_hermetic_impl,
    toolchains = [config_common.toolchain_type(_CC_TOOLCHAIN, mandatory = False)],
)

def _probe_impl(ctx):
    driver, instrumented = struct(command = [], env = {}, files = depset(), requirements = {}), False
    toolchain = _cc_toolchain(ctx)
    if toolchain:
        features = cc_common.configure_features(
            ctx = ctx,
            cc_toolchain = toolchain,
            requested_features = ctx.features,
            unsupported_features = ctx.disabled_features,
        )
        driver, instrumented = _driver(ctx, toolchain, features), _instruments(ctx, toolchain, features)
    files = [file for file in driver.files.to_list() if may_be_read(file)]

    description = ctx.actions.declare_file(ctx.label.name + ".json")
    args = ctx.actions.args().use_param_file("@%s").set_param_file_format("multiline")
    args.add(description, format = "--output=%s")
    args.add_all(ctx.outputs.runtimes, format_each = "--runtime-output=%s")
    args.add_all(files, format_each = "--toolchain-file=%s", expand_directories = False)
    args.add_all(driver.command, format_each = "--command=%s")
    if not ctx.files._machine:
        args.add("--hermetic")
    ctx.actions.run(
        executable = action_tool(ctx),
        arguments = ["probe", args],
        inputs = depset(ctx.files._machine, transitive = [driver.files]),
        outputs = [description] + ctx.outputs.runtimes,
        env = driver.env,
        use_default_shell_env = True,
        execution_requirements = driver.requirements,
        mnemonic = "ElfcheckProbe",
        progress_message = "Asking the C++ toolchain for its runtimes",
        toolchain = _CC_TOOLCHAIN,
    )
    return [ToolchainInfo(description = description, driver = driver, files = files, instrumented = instrumented)]

toolchain_probe = rule(
    implementation = _probe_impl,
    attrs = ACTION_ATTRS | {
        "runtimes": attr.output_list(doc = "NAME.a gets a copy of an archive, and NAME.flags what links a shared library."),
        "_machine": attr.label(default = ":machine_libraries", allow_files = True),
    },
    fragments = ["cpp"],
    toolchains = [config_common.toolchain_type(_CC_TOOLCHAIN, mandatory = False)],
)
