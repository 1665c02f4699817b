"""Imports every extension module in the runfiles and the interpreter, and reports each as a test case."""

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

# Another file of that name must not pass for the module, and nor must an early exit with status 0.
IMPORT = """
import importlib, json, os, sys
name, file, done = sys.argv[1:4]
sys.path[:] = json.loads(sys.argv[4])
found = getattr(importlib.import_module(name), "__file__", None)
if found and found.endswith(".so") and not os.path.samefile(found, file):
    sys.exit(f"{name} was imported from {found}, which hides {file}")
open(done, "w").close()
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


def try_import(module: Module, timeout: float) -> str | None:
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "output"), "w+b") as output:
        done = Path(folder, "done")
        command = [sys.executable, "-c", IMPORT, module.name, str(module.file), str(done), json.dumps(sys.path)]
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
        try:
            status = process.wait(timeout)
            outcome = f"the import exited with status {status}"
            if status < 0:
                outcome = f"the import crashed: {signal.strsignal(-status)}"
        except subprocess.TimeoutExpired:
            outcome = f"the import hung for {timeout:g} seconds"
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        if done.exists():
            return None
        output.seek(max(0, output.seek(0, os.SEEK_END) - MAX_OUTPUT_BYTES))
        return f"{outcome}\n{output.read().decode(errors='replace')}"


def run_case(module: Module, analyzer: str, timeout: float) -> Result:
    start = time.monotonic()
    failure = try_import(module, timeout)
    if failure:
        command = [analyzer, f"--host={sys.executable}", "--", str(module.file)]
        explained = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        failure += explained.stdout.decode(errors="replace")
    return Result(module, time.monotonic() - start, failure)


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
    options = parser.parse_args()

    analyzer = os.path.abspath(options.analyzer)
    modules = [
        module
        for module in find_modules(analyzer, not options.no_interpreter_modules)
        if not any(fnmatch.fnmatchcase(module.name, glob) for glob in options.exclude)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda module: run_case(module, analyzer, options.timeout), modules))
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
