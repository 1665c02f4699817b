"""The same check as a test."""

load("@bazel_skylib//lib:shell.bzl", "shell")
load(":candidates.bzl", "candidate", "libraries_offered_by")
load(":collect.bzl", "COLLECTED_FIELDS", "collect", "finish")
load(":environment.bzl", "ENVIRONMENT_ATTRS", "environment_of")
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

def _examine(ctx, target, name):
    """Returns the reports of a target, and whether it is right for them to list no file."""
    below = target[_CollectedInfo].below if _CollectedInfo in target else None
    candidates = libraries_offered_by([target], _CollectedInfo, "data").to_list()
    if below:
        candidates += [candidate(file, "program") for file in below.programs.to_list()]
    elif not candidates:
        candidates = [candidate(file, "program") for file in target[DefaultInfo].files.to_list()]
    is_python = bool(below and below.sources)
    return finish(ctx, below, name, candidates).reports.to_list(), is_python or not environment_of(ctx)

def _elfcheck_test_impl(ctx):
    lines, reports = [], []
    for i, target in enumerate(ctx.attr.targets):
        own, may_be_empty = _examine(ctx, target, "{}.target{}".format(ctx.label.name, i))
        lines.append("\t".join([str(target.label), "optional" if may_be_empty else "required"] + [report.short_path for report in own]))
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
        "targets": attr.label_list(doc = "What to check.", allow_files = True, allow_empty = False, aspects = [_collect], mandatory = True),
    },
    test = True,
)
