"""A test that really imports every extension module."""

load("@bazel_skylib//lib:shell.bzl", "shell")
load("@rules_python//python:py_test.bzl", "py_test")

visibility("//rules/...")

def py_import_test(name, deps = [], exclude = [], interpreter_modules = True, import_timeout = 60, one_process = True, **kwargs):
    """Imports each extension module in `deps` and in the interpreter, each in a process of its own and then all in one.

    Args:
      name: the test's name.
      deps: Python libraries. The modules in their runfiles are imported.
      exclude: globs of module names to leave out, such as "_tkinter" or "scipy.*".
      interpreter_modules: whether to import the interpreter's own modules too.
      import_timeout: the seconds after which an import counts as hung.
      one_process: whether to import them all in one process too, where modules that each work may collide.
      **kwargs: more attributes of `py_test`.
    """
    runner, analyzer = Label(":import_runner.py"), Label(":analyzer_for_tests")
    args = ["--analyzer=$(rootpath {})".format(analyzer), "--timeout={}".format(import_timeout)]
    args += ["--exclude=" + shell.quote(glob.replace("$", "$$")) for glob in exclude]
    args += [] if one_process else ["--no-one-process"]
    py_test(
        name = name,
        srcs = [runner],
        main = runner,
        args = args + ([] if interpreter_modules else ["--no-interpreter-modules"]) + kwargs.pop("args", []),
        data = [analyzer] + kwargs.pop("data", []),
        deps = deps,
        **kwargs
    )
