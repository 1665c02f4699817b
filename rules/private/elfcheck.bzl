"""The aspect that is named on a command line."""

load(":collect.bzl", "COLLECTED_FIELDS", "collect", "finish")
load(":environment.bzl", "ENVIRONMENT_ATTRS")

visibility("//rules/...")

CollectedInfo = provider(doc = "What the aspect has found at and below a target.", fields = COLLECTED_FIELDS)

def _elfcheck_impl(target, ctx):
    collected = collect(target, ctx, CollectedInfo)
    below = collected.below
    if below.candidates:
        below = finish(ctx, below, ctx.label.name + ".files", below.candidates.to_list())
    if not below.checks:
        return [collected]

    # Bazel runs an aspect's _validation only for the targets that were asked for, so this has all that is below.
    return [collected, OutputGroupInfo(_validation = below.verdicts, elfcheck_reports = below.reports)]

elfcheck = aspect(
    doc = "Fails the build when an ELF file at or below a target will not load.",
    implementation = _elfcheck_impl,
    attr_aspects = ["*"],
    attrs = ENVIRONMENT_ATTRS,
    apply_to_generating_rules = True,
    provides = [CollectedInfo],
)
