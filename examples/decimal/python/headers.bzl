"""The headers of the python3 on PATH."""

_BUILD = """
load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "python_headers",
    hdrs = glob(["include/**/*.h"]),
    includes = ["include"],
    visibility = ["//visibility:public"],
)
"""

def _python_headers_impl(ctx):
    answer = ctx.execute(["python3", "-c", "import sysconfig; print(sysconfig.get_path('include'))"])
    if answer.return_code:
        fail(answer.stderr)
    ctx.symlink(answer.stdout.strip(), "include")
    ctx.file("BUILD.bazel", _BUILD)

python_headers = repository_rule(implementation = _python_headers_impl, environ = ["PATH"])
