"""Tests of which checks decide a target's build. They build nothing."""

load("@bazel_skylib//lib:unittest.bzl", "analysistest", "asserts")
load("//rules/private:collect.bzl", "COLLECTED_FIELDS", "collect")
load("//rules/private:environment.bzl", "ENVIRONMENT_ATTRS")

visibility("private")

_CollectedInfo = provider(doc = "What the tests' aspect has found.", fields = COLLECTED_FIELDS)

def _collect_impl(target, ctx):
    return [collect(target, ctx, _CollectedInfo, suffix = ".own")]

_collect = aspect(implementation = _collect_impl, attr_aspects = ["*"], attrs = ENVIRONMENT_ATTRS, apply_to_generating_rules = True)

def _checks_impl(ctx):
    env = analysistest.begin(ctx)
    below = analysistest.target_under_test(env)[_CollectedInfo].below
    names = [verdict.basename.removesuffix(".elfcheck").replace(".own", "") for verdict in below.verdicts.to_list()]
    asserts.equals(env, sorted(ctx.attr.checks), sorted(names))
    asserts.equals(env, len(names), len(below.reports.to_list()))
    return analysistest.end(env)

_checks_test = analysistest.make(_checks_impl, attrs = {"checks": attr.string_list()}, extra_target_under_test_aspects = [_collect])

def checks_test(name, target, checks):
    """Wants exactly these checks: NAME for the link of a target, and NAME.data for what one holds."""
    _checks_test(name = name, size = "small", checks = checks, target_compatible_with = ["@platforms//os:linux"], target_under_test = target)
