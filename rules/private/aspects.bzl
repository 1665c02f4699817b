"""The aspects that Gazelle names on a command line."""

load(":elfcheck.bzl", "elfcheck")
load(":symbols.bzl", _symbols = "symbols")

visibility("//rules/...")

def _reports_impl(_target, _ctx):
    return []

reports = aspect(
    doc = "Lets Gazelle ask for elfcheck, which a .bazelrc may name already, and which cannot be named twice.",
    implementation = _reports_impl,
    requires = [elfcheck],
)

symbols = _symbols
