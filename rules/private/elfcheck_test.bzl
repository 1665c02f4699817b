"""The same check as a test."""

load("@bazel_skylib//lib:shell.bzl", "shell")
load(":collect.bzl", "collect", "finish")
load(":environment.bzl", "ENVIRONMENT_ATTRS")

visibility("//rules/...")

def _elfcheck_test_impl(ctx):
    reports = finish(ctx, ctx.attr.targets, ctx.label.name + ".targets").reports.to_list()
    listing = ctx.actions.declare_file(ctx.label.name + ".reports")
    ctx.actions.write(listing, "".join([report.short_path + "\n" for report in reports]))
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    command = [ctx.executable._action.short_path, "test", listing.short_path]
    ctx.actions.write(script, "#!/bin/sh\nexec {}\n".format(" ".join([shell.quote(word) for word in command])), is_executable = True)
    return [DefaultInfo(executable = script, runfiles = ctx.runfiles([ctx.executable._action, listing] + reports))]

elfcheck_test = rule(
    doc = "Fails when an ELF file at or below one of the targets will not load.",
    implementation = _elfcheck_test_impl,
    attrs = ENVIRONMENT_ATTRS | {
        "targets": attr.label_list(doc = "What to check.", allow_files = True, allow_empty = False, aspects = [collect], mandatory = True),
    },
    test = True,
)
