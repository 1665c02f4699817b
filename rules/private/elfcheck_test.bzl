"""The same check as a test."""

load("@bazel_skylib//lib:shell.bzl", "shell")
load(":actions.bzl", "new_args")
load(":candidates.bzl", "candidate", "libraries_offered_by")
load(":collect.bzl", "COLLECTED_FIELDS", "collect", "finish")
load(":config.bzl", "ConfigInfo", "sysroot_fields")
load(":environment.bzl", "ENVIRONMENT_ATTRS", "common_settings", "environment_of", "with_config")
load(":packed.bzl", "add_packed", "bases", "packed_by")
load(":patterns.bzl", "matches")
load(":tool.bzl", "ACTION_ATTRS", "action_tool")

visibility("//rules/...")

_CollectedInfo = provider(doc = "What the test's aspect has found at and below a target.", fields = COLLECTED_FIELDS)

def _collect_impl(target, ctx):
    return [collect(target, ctx, _CollectedInfo, suffix = ".test")]

# It has no _validation, which would fail the build of the test in place of the test.
_collect = aspect(
    implementation = _collect_impl,
    attr_aspects = ["*"],
    attrs = ENVIRONMENT_ATTRS,
    apply_to_generating_rules = True,
    provides = [_CollectedInfo],
)

def _config_of(ctx):
    config = ctx.attr.config[ConfigInfo]
    if not ctx.attr.sysroot:
        return config
    fields = {name: getattr(config, name) for name in dir(config) if name not in ["to_json", "to_proto"]}
    return ConfigInfo(**(fields | sysroot_fields(ctx.attr.sysroot)))

def _settings_of(ctx):
    """Returns what the test needs to check with a `config` or `sysroot` that is not the build's.

    A transition would do the same, but would build the targets and the tools a second time.
    """
    config, environments = _config_of(ctx), {}

    def replace(environment):
        if environment.config == config:
            return environment
        if environment.settings not in environments:
            environments[environment.settings] = with_config(ctx, "{}.environment{}".format(ctx.label.name, len(environments)), environment, config)
        return environments[environment.settings]

    own = environment_of(ctx)
    is_own = bool(ctx.attr.sysroot) or bool(own) and own.config != config
    if own:
        own = replace(own)
        flags, inputs = own.settings, own.program_inputs
    else:
        flags, inputs = common_settings(ctx, ctx.label.name, config, None, [])
    return struct(config = config, is_own = is_own, replace = replace, flags = flags, inputs = inputs, declared = {})

def _with_own_settings(ctx, settings, checks):
    """Declares the checks again, each after those that it replaces, and returns their reports."""
    declared = settings.declared
    checks = [check for check in checks if not matches(settings.config.skip, check.label, check.call)]
    pending = list(checks)
    for _ in range(1 << 30):  # Starlark has neither `while` nor recursion.
        if not pending:
            break
        check = pending[-1]
        waiting = [inner for inner in check.inner if inner.report not in declared]
        if waiting:
            pending.extend(waiting)
        elif pending.pop().report not in declared:
            name = "{}.check{}".format(ctx.label.name, len(declared))
            declared[check.report] = check.again(ctx, name, settings.replace, [declared[inner.report] for inner in check.inner])
    return [declared[check.report].report for check in checks]

def _examine(ctx, settings, target, name):
    """Returns the reports of a target, and whether it is right for them to list no file."""
    below = target[_CollectedInfo].below if _CollectedInfo in target else None
    candidates = libraries_offered_by([target], _CollectedInfo, "data").to_list()
    if below:
        candidates += [candidate(file, "program") for file in below.programs.to_list()]
    elif not candidates:
        candidates = [candidate(file, "program") for file in target[DefaultInfo].files.to_list()]
    is_python = bool(below and below.sources)
    below = finish(ctx, below, name, candidates)
    reports = _with_own_settings(ctx, settings, below.checks.to_list()) if settings.is_own else below.reports.to_list()
    return reports, is_python or not environment_of(ctx)

def _check_packed(ctx, settings, target, name, packed):
    report, sysroot = ctx.actions.declare_file(name + ".packed.elfcheck.json"), settings.config.sysroot_packed
    args = new_args(ctx).add(settings.flags, format = "--include=%s").add(target.label, format = "--packer=%s").add(report, format = "--output=%s")
    add_packed(args, "packed", packed)

    # An archive may need more of its base than the libraries, such as Python.
    if sysroot:
        add_packed(args, "packed-sysroot", sysroot)
    ctx.actions.run(
        executable = action_tool(ctx),
        arguments = ["check-packed", args],
        inputs = depset(transitive = [settings.inputs, packed.inputs] + ([sysroot.inputs] if sysroot else [])),
        outputs = [report],
        mnemonic = "ElfcheckPacked",
        progress_message = "Checking what {} packs".format(target.label),
        toolchain = None,
    )
    return report

def _reports_of(ctx, settings, target, name):
    """Returns the reports of a target, and the word that tells the test how to read them."""
    packed = packed_by(target)
    reports = [_check_packed(ctx, settings, target, name, packed)] if packed else []

    # What was packed is checked where it ships, and not where it was built.
    if packed and packed.is_certain:
        return reports, "optional"
    others, may_be_empty = _examine(ctx, settings, target, name)
    files = target[DefaultInfo].files.to_list()
    if packed and len(files) == 1 and files[0].is_directory:
        return reports + others, "folder"
    return reports + others, ("optional" if may_be_empty else "required")

def _elfcheck_test_impl(ctx):
    settings, lines, reports = _settings_of(ctx), [], []
    for i, target in enumerate(ctx.attr.targets):
        own, mode = _reports_of(ctx, settings, target, "{}.target{}".format(ctx.label.name, i))
        lines.append("\t".join([str(target.label), mode] + [report.short_path for report in own]))
        reports += own
    listing = ctx.actions.declare_file(ctx.label.name + ".reports")
    ctx.actions.write(listing, "\n".join(lines) + "\n")
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    command = [action_tool(ctx).short_path, "test", listing.short_path]
    ctx.actions.write(script, "#!/bin/sh\nexec {}\n".format(" ".join([shell.quote(word) for word in command])), is_executable = True)
    return [DefaultInfo(executable = script, runfiles = ctx.runfiles([action_tool(ctx), listing] + reports))]

elfcheck_test = rule(
    doc = "Fails when an ELF file at or below one of the targets will not load, or when a target cannot be examined.",
    implementation = _elfcheck_test_impl,
    attrs = ACTION_ATTRS | ENVIRONMENT_ATTRS | {
        "config": attr.label(doc = "The elfcheck_config of this test. The default is the build's.", default = "//rules:config", providers = [ConfigInfo]),
        "sysroot": attr.label(doc = "An image, an archive or a folder that stands in for the config's `sysroot`.", allow_files = True, aspects = [bases]),
        "targets": attr.label_list(
            doc = "What to check: targets that link or hold ELF files, images, and archives.",
            allow_files = True,
            allow_empty = False,
            aspects = [_collect, bases],
            mandatory = True,
        ),
    },
    test = True,
)
