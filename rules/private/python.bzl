"""Describes a Python interpreter to a check."""

load("@rules_python//python:py_info.bzl", "PyInfo")
load("@rules_python//python:py_runtime_info.bzl", "PyRuntimeInfo")
load(":files.bzl", "is_library_name")

visibility("//rules/...")

def _runs_python3_from_path(runtime):
    if runtime.interpreter:
        repository = runtime.interpreter.owner.repo_name
        return runtime.interpreter.extension == "sh" and (repository == "bazel_tools" or repository.startswith("rules_python"))
    return not runtime.interpreter_path.startswith("/") or "magic_pyruntime_sentinel" in runtime.interpreter_path

def _is_module(file):
    return not (file.basename.startswith("lib") and (file.dirname.endswith(("/lib", "/lib64")) or "/python3" not in file.path))

def _standard_library(files, modules):
    """Returns the sources that may catch a failed import of a standard module: those of the top two levels."""
    tops = {module.dirname.removesuffix("/lib-dynload"): None for module in modules}
    return [
        file
        for file in files
        if file.extension == "py" and (file.dirname in tops or file.dirname.rpartition("/")[0] in tops and not file.dirname.endswith("/test"))
    ]

def describe_interpreter(runtime, machine_inventory):
    """Sorts the files of a runtime by what a check needs them for.

    Args:
      runtime: a PyRuntimeInfo, or a struct with its `interpreter`, `interpreter_path` and `files`.
      machine_inventory: the File that lists the machine's interpreters.

    Returns:
      A struct. The `flags` name the interpreter, which reads `files` and `inventories`. Its own extension `modules`
      are imported by `sources`. `is_from_path` says that the build has not chosen an interpreter.
    """
    is_from_path = _runs_python3_from_path(runtime)
    if is_from_path or not runtime.interpreter:
        flags = ["--machine-python=" + ("PATH" if is_from_path else runtime.interpreter_path), "--inventory=" + machine_inventory.path]
        return struct(flags = flags, files = [], inventories = [machine_inventory], modules = [], sources = [], is_from_path = is_from_path)
    own = runtime.files.to_list() if runtime.files else []
    shared = [file for file in own if file.extension not in ["py", "h"] and is_library_name(file.basename)]
    modules = [file for file in shared if _is_module(file)]
    return struct(
        flags = ["--python=" + runtime.interpreter.path],
        files = [runtime.interpreter] + [file for file in shared if file.basename.startswith("lib")],
        inventories = [],
        modules = modules,
        sources = _standard_library(own, modules) if modules else [],
        is_from_path = False,
    )

def interpreter_of(target, environment):
    """Returns the interpreter that runs a py_binary or py_test. The config's stands in where the build has chosen none."""
    own = describe_interpreter(target[PyRuntimeInfo], environment.machine_python) if PyRuntimeInfo in target else None
    return own if own and not own.is_from_path else environment.interpreter or own

def shares_site_packages(target):
    """Tells whether rules_python links a program's wheels into the one site-packages of a virtualenv."""
    return PyInfo in target and bool(getattr(target[PyInfo], "venv_symlinks", None))
