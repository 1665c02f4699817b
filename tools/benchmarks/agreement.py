"""Compares verdicts on the machine's own files with the loader's and the interpreter's."""

from __future__ import annotations

import json
import os
import re
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from files import LOADER, TRACE
from timing import CACHE, CORES, ELFCHECK, ROOT, SCRATCH, duration, heading, is_elf, ratio, row, running, seconds, shell

Entry = dict[str, Any]


def report(*arguments: str) -> list[Entry]:
    output = subprocess.run([ELFCHECK, "--format=json", *arguments], capture_output=True, check=False).stdout
    entries: list[Entry] = json.loads(output)["files"]
    return entries


def subjects(entry: Entry, kind: str, field: str) -> set[str]:
    return {finding[field] for finding in entry["findings"] if finding["kind"] == kind}


def compare_with_trace(path: Path) -> str:
    trace = subprocess.run([LOADER, path], env=TRACE, capture_output=True, text=True, errors="replace", check=False)
    said = trace.stdout + trace.stderr
    if trace.returncode:
        return "The loader cannot trace it: another machine, an object file, a static program"
    # A plain host keeps the comparison to the loader: nothing is taken on trust, and no interpreter is added.
    is_program = ".so" not in path.name and "INTERP" in shell(path.parent, f"readelf -lW '{path}' 2>/dev/null")
    (entry,) = report(str(path), *([] if is_program else ["--host", str(SCRATCH / "load")]))
    symbols, libraries = (
        set(re.findall(r"undefined symbol: ([^\s,]+)", said)),
        set(re.findall(r"(\S+) => not found", said)),
    )
    our_symbols, our_libraries = (
        subjects(entry, "unresolved-symbol", "symbol"),
        subjects(entry, "missing-library", "library"),
    )
    if (symbols, libraries) == (our_symbols, our_libraries):
        return "Equal, with something missing" if symbols or libraries else "Equal, with nothing missing"
    if libraries and libraries == our_libraries and not our_symbols:
        return "The same missing libraries; the trace also lists the symbols that they would explain"
    if libraries == our_libraries and our_symbols < symbols and "libc.so.6" not in said:
        return "It names no C library, so the trace lacks symbols that any host has"
    if "ld-musl" in said or "libc.so =>" in said or subjects(entry, "unloadable", "message"):
        return "dlopen refuses it before any search, though it can be traced as a program"
    return f"UNEXPLAINED: {path}: {sorted(symbols ^ our_symbols)[:3]} {sorted(libraries ^ our_libraries)}"


def with_loader() -> None:
    shell(ROOT, f"gcc tests/cli/testdata/load.c -o '{SCRATCH}/load'")
    paths = [
        Path(folder, name) for top in ("/usr/bin", "/usr/lib") for folder, _, names in os.walk(top) for name in names
    ]
    files = [p for p in paths if p.is_file() and not p.is_symlink() and p.suffix != ".debug" and is_elf(p)]
    heading("Files", "Outcome")
    with ThreadPoolExecutor(CORES) as pool:
        for outcome, count in Counter(pool.map(compare_with_trace, files)).most_common():
            row(count, outcome)


def really_imports(python: str, module: str) -> str:
    result = subprocess.run([python, "-c", f"import {module}"], capture_output=True, text=True, check=False, cwd="/")
    if result.returncode == 0:
        return "loads"
    return (
        "fails"
        if re.search(r"undefined symbol|cannot open shared|export function|version `", result.stderr)
        else "python"
    )


def compare_with_imports(name: str, python: str, folders: list[str]) -> None:
    own = [e for e in report(*folders) if "module" in e and os.path.samefile(e["host"], python)]
    start = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        real = list(pool.map(lambda entry: really_imports(python, entry["module"]), own))
    importing = time.perf_counter() - start
    ours = [seconds(running(ELFCHECK, *folders)) for _ in range(9)]
    fails = [any(finding["severity"] == "error" for finding in entry["findings"]) for entry in own]
    broken = [f"`{entry['module']}`" for entry, failed in zip(own, fails) if failed]
    wrong = [entry["module"] for entry, failed, outcome in zip(own, fails, real) if failed != (outcome == "fails")]
    speed = ratio([importing] * len(ours), ours)
    row(
        name,
        len(own),
        ", ".join(broken) or 0,
        real.count("python"),
        wrong or 0,
        duration(ours),
        duration([importing]),
        speed,
    )


def with_imports() -> None:
    heading("Python", "Modules", "Will not load", "Python errors", "Disagree", "elfcheck", "Importing", "Times as fast")
    compare_with_imports("Debian", "/usr/bin/python3", ["/usr/lib/python3.11", "/usr/lib/python3/dist-packages"])
    compare_with_imports("conda-forge", str(CACHE / "science/bin/python3"), [str(CACHE / "science")])
