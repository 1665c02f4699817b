"""Imports every extension module in the runfiles and the interpreter, alone and together, as a test case each."""

from __future__ import annotations

import argparse
import contextlib
import fnmatch
import importlib.machinery
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

MAX_OUTPUT_BYTES = 16384
# Each module that fails only after others costs several runs of all the imports.
MAX_CONFLICTS = 5

# Another file of that name must not pass for the module, and nor must an early exit with status 0.
IMPORT = """
import importlib, json, os, sys
with open(sys.argv[1]) as plan:
    sys.path[:], modules = json.load(plan)
for name, file in modules:
    found = getattr(importlib.import_module(name), "__file__", None)
    if found and found.endswith(".so") and not os.path.samefile(found, file):
        sys.exit(f"{name} was imported from {found}, which hides {file}")
    with open(sys.argv[2], "a") as progress:
        progress.write(".")
os._exit(0)
"""


@dataclass
class Module:
    name: str
    file: Path


@dataclass
class Result:
    module: Module
    seconds: float
    failure: str | None


def module_name(file: Path, search_path: list[Path]) -> str | None:
    """Returns the name under the innermost entry of sys.path that can import the file."""
    for folder in sorted(search_path, key=lambda folder: -len(folder.parts)):
        if folder in file.parents:
            parts = [*file.relative_to(folder).parent.parts, file.name.partition(".")[0]]
            if not any("." in part for part in parts):
                return ".".join(parts[:-1] if parts[-1] == "__init__" else parts)
    return None


def find_modules(analyzer: str, with_interpreter: bool) -> list[Module]:
    """Asks the analyzer which files are extension modules."""
    search_path = [Path(entry).absolute() for entry in sys.path if entry]
    own_folders = [folder for folder in search_path if folder.name == "lib-dynload" and folder.is_dir()]
    runfiles = Path(os.environ["TEST_SRCDIR"])
    command = [analyzer, "--format=json", f"--host={sys.executable}", str(runfiles), *map(str, own_folders)]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    modules: dict[Path, Module] = {}
    for entry in report["files"]:
        file = Path(entry["path"])
        is_own = file.resolve().parent in [folder.resolve() for folder in own_folders]
        is_module = (
            "module" in entry or entry.get("refused") and file.suffix == ".so" and not file.name.startswith("lib")
        )
        if not is_module or is_own and (not with_interpreter or is_for_another_build(entry)):
            continue
        if name := module_name(file, search_path):
            # Runfiles hold another repository's files under two names. The shorter is the one in use.
            other = modules.get(file.resolve())
            if not other or len(name) < len(other.name):
                modules[file.resolve()] = Module(name, file)
    return sorted(modules.values(), key=lambda module: module.name)


def is_for_another_build(entry: dict[str, str]) -> bool:
    """Debian keeps the modules of its debug interpreter in the same folder."""
    own_suffix = importlib.machinery.EXTENSION_SUFFIXES[0]
    file = Path(entry["path"])
    return not file.name.endswith(own_suffix) and file.with_name(file.name.partition(".")[0] + own_suffix).exists()


def wait_for_imports(process: subprocess.Popen[bytes], progress: Path, timeout: float) -> str:
    """Waits as long as the imports go on, and says how the last one ended."""
    while True:
        imported = progress.stat().st_size
        with contextlib.suppress(subprocess.TimeoutExpired):
            status = process.wait(timeout)
            return f"crashed: {signal.strsignal(-status)}" if status < 0 else f"exited with status {status}"
        if progress.stat().st_size == imported:
            return f"hung for {timeout:g} seconds"


def try_imports(modules: list[Module], timeout: float) -> tuple[int, str | None]:
    """Imports the modules in one new process. Returns how many were imported, and why the next was not."""
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "output"), "w+b") as output:
        plan, progress = Path(folder, "plan"), Path(folder, "progress")
        plan.write_text(json.dumps([sys.path, [[module.name, str(module.file)] for module in modules]]))
        progress.touch()
        command = [sys.executable, "-c", IMPORT, str(plan), str(progress)]
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
        outcome = wait_for_imports(process, progress, timeout)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        imported = progress.stat().st_size
        if imported >= len(modules):
            return len(modules), None
        output.seek(max(0, output.seek(0, os.SEEK_END) - MAX_OUTPUT_BYTES))
        return imported, f"the import {outcome}\n{output.read().decode(errors='replace')}"


def explain(modules: list[Module], analyzer: str) -> str:
    command = [analyzer, f"--host={sys.executable}", "--", *(str(module.file) for module in modules)]
    explained = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    return explained.stdout.decode(errors="replace")


def import_alone(module: Module, analyzer: str, timeout: float) -> Result:
    start = time.monotonic()
    _, failure = try_imports([module], timeout)
    if failure:
        failure += explain([module], analyzer)
    return Result(module, time.monotonic() - start, failure)


def find_conflict(earlier: list[Module], module: Module, timeout: float) -> Module:
    """Returns the first of the earlier modules after which the module fails, by bisection."""
    passes, fails = 0, len(earlier)
    while fails - passes > 1:
        middle = (passes + fails) // 2
        _, failure = try_imports([*earlier[:middle], module], timeout)
        passes, fails = (passes, middle) if failure else (middle, fails)
    return earlier[fails - 1]


def import_together(results: list[Result], analyzer: str, timeout: float) -> None:
    """Imports in one process the modules that import alone, and fails the result of each that then does not."""
    for _ in range(MAX_CONFLICTS):
        passed = [result for result in results if not result.failure]
        modules = [result.module for result in passed]
        imported, failure = try_imports(modules, timeout)
        if not failure:
            return
        if imported > 0:
            other = find_conflict(modules[:imported], modules[imported], timeout)
            failure = f"it imports alone, but after {other.name} in one process {failure}"
            failure += explain([other, modules[imported]], analyzer)
        passed[imported].failure = failure


def printable(text: str) -> str:
    """Escapes what XML cannot hold, or a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", lambda match: ascii(match[0])[1:-1], text)


def write_junit(path: str, results: list[Result]) -> None:
    suites = ElementTree.Element("testsuites")
    failures = sum(result.failure is not None for result in results)
    name = os.environ.get("TEST_TARGET", "imports")
    suite = ElementTree.SubElement(suites, "testsuite", name=name, tests=str(len(results)), failures=str(failures))
    for result in results:
        case = ElementTree.SubElement(
            suite, "testcase", classname="import", name=printable(result.module.name), time=f"{result.seconds:.3f}"
        )
        if result.failure:
            text = printable(result.failure)
            ElementTree.SubElement(case, "failure", message=text.splitlines()[0]).text = text
    ElementTree.ElementTree(suites).write(path, encoding="utf-8", xml_declaration=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--analyzer", required=True)
    parser.add_argument("--timeout", type=float, required=True)
    parser.add_argument("--exclude", action="append", default=[])
    parser.add_argument("--no-interpreter-modules", action="store_true")
    parser.add_argument("--no-one-process", action="store_true")
    options = parser.parse_args()

    analyzer = os.path.abspath(options.analyzer)
    modules = [
        module
        for module in find_modules(analyzer, not options.no_interpreter_modules)
        if not any(fnmatch.fnmatchcase(module.name, glob) for glob in options.exclude)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda module: import_alone(module, analyzer, options.timeout), modules))
    if not options.no_one_process:
        import_together(results, analyzer, options.timeout)
    if not results:
        results = [Result(Module("any extension module", Path()), 0, "found no extension module to import")]
    failed = [result for result in results if result.failure]
    for result in failed:
        print(printable(f"FAILED {result.module.name}: {result.failure}"))
    print(f"{len(results) - len(failed)} imported, {len(failed)} failed")
    if path := os.environ.get("XML_OUTPUT_FILE"):
        write_junit(path, results)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
