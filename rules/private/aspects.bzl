"""The aspects that are named on a command line. Each looks only at the targets asked for."""

load(":collect.bzl", "collect", "finish")
load(":environment.bzl", "ENVIRONMENT_ATTRS")
load(":symbols.bzl", _symbols = "symbols")

visibility("//rules/...")

def _elfcheck_impl(target, ctx):
    # Bazel runs an aspect's _validation only for top-level targets, so this has all that is below.
    checks = finish(ctx, [target], ctx.label.name + ".files")
    return [OutputGroupInfo(_validation = checks.verdicts, elfcheck_reports = checks.reports)]

elfcheck = aspect(
    doc = "Fails the build when an ELF file at or below a target will not load.",
    implementation = _elfcheck_impl,
    attrs = ENVIRONMENT_ATTRS,
    apply_to_generating_rules = True,
    requires = [collect],
)

def _reports_impl(_target, _ctx):
    return []

reports = aspect(
    doc = "Lets Gazelle ask for elfcheck, which a .bazelrc may name already, and which cannot be named twice.",
    implementation = _reports_impl,
    requires = [elfcheck],
)

symbols = _symbols
