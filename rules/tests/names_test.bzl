"""Tests of what is told from names alone."""

load("@bazel_skylib//lib:unittest.bzl", "asserts", "unittest")
load("//rules/private:files.bzl", "is_library_name", "may_be_program")
load("//rules/private:patterns.bzl", "matches", "parse_pattern")

visibility("private")

# What each name is taken for. The libraries are the same as for elffile.IsLibraryName.
_NAMES = {
    "LICENSE": "",
    "_speed.cpython-311-x86_64-linux-gnu.so": "library",
    "addon.node": "library",
    "data.json": "",
    "ffmpeg": "program",
    "libssl.so.1.0.2k": "library",
    "libz.so.": "",
    "libz.so.1": "library",
    "libz.so.1.debug": "",
    "libz.so.hmac1": "",
    "protoc-25.1": "program",
    "tool.bin": "program",
}

def _names_impl(ctx):
    env = unittest.begin(ctx)
    for name, kind in _NAMES.items():
        asserts.equals(env, kind == "library", is_library_name(name), name)
        asserts.equals(env, kind == "program", may_be_program(name), name)
    return unittest.end(env)

names_test = unittest.make(_names_impl)

def _patterns_impl(ctx):
    env = unittest.begin(ctx)
    patterns = json.decode(ctx.attr.patterns)
    for label, call, want in [
        ("//a:x", "", True),
        ("//a/b/c:x", "", True),
        ("//ab:x", "", False),
        ("//a/b:x", "", False),
        ("//a/b:inner", "kept", True),
    ]:
        asserts.equals(env, want, matches(patterns, Label(label), call), label)
    asserts.equals(env, [], ctx.attr.wrongly_parsed)
    return unittest.end(env)

_patterns_test = unittest.make(_patterns_impl, attrs = {"patterns": attr.string(), "wrongly_parsed": attr.string_list()})

def patterns_test(name):
    _patterns_test(
        name = name,
        size = "small",
        patterns = json.encode([parse_pattern(text) for text in ["//a/...", "-//a/b:all", "//a/b:kept"]]),
        wrongly_parsed = [text for text in ["a/*", "//a/", "//a/...:x", "//a:b:c", "@nowhere//..."] if parse_pattern(text)],
    )
