"""The command line, beside the other ways to get the same answer."""

from __future__ import annotations

import contextlib
import re
import subprocess
from pathlib import Path

from timing import (
    CORES,
    ELFCHECK,
    Work,
    duration,
    fresh_folder,
    heading,
    is_elf,
    pairs,
    ratio,
    row,
    run_all,
    running,
    shell,
)

LOADER = "/lib64/ld-linux-x86-64.so.2"
TRACE = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_BIND_NOW": "1", "LD_WARN": "1"}
SYSTEM = Path("/usr/lib/x86_64-linux-gnu")


def tracing(files: list[str]) -> Work:
    return lambda: run_all([[LOADER, file] for file in files], TRACE, CORES)


def peak_anonymous_memory(command: list[str]) -> str:
    """Samples RssAnon, since the kernel's own peak counts mapped files too."""
    peak = 0
    for _ in range(20):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with contextlib.suppress(OSError):
                if found := re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                    peak = max(peak, int(found[1]))
    return f"{peak / 1024:.0f} MB"


def compare(work: str, arguments: list[str], beside: str, other: Work, target: str, rounds: int) -> None:
    ours, theirs = pairs(running(ELFCHECK, *arguments), other, rounds)
    memory = peak_anonymous_memory([ELFCHECK, *arguments])
    row(work, duration(ours), f"{beside}: {duration(theirs)}", ratio(theirs, ours), target, memory)


def measure() -> None:
    heading("Work", "elfcheck", "Beside", "Times as fast", "Target", "Peak memory")
    libraries = [str(p) for p in sorted(SYSTEM.glob("*.so*")) if p.is_file() and not p.is_symlink() and is_elf(p)]
    compare(
        f"{len(libraries)} system libraries, one call", libraries, "the loader's trace", tracing(libraries), "15×", 15
    )

    small = str(next(Path("/usr/lib/python3.11/lib-dynload").glob("_decimal.cpython-311-*")))
    compare("`_decimal`, with its interpreter", [small], "`ldd -r`", running("ldd", "-r", small), "2.6×", 300)

    large = str(SYSTEM / "libclang-cpp.so.14")
    compare("`libclang-cpp`, 59 MB", [large], "the loader's trace", tracing([large]), "3.5×", 200)

    folder = fresh_folder("finding")
    source = "long divide(long n) { return ((unsigned __int128)1 << 64) / n; }"
    shell(folder, f"echo '{source}' | gcc -xc - -shared -fPIC -nodefaultlibs -lc -o broken.so")
    # The least that someone who suspects a runtime would read.
    archives = shell(folder, "gcc -print-libgcc-file-name; clang --rtlib=compiler-rt -print-libgcc-file-name").split()
    shared = [str(SYSTEM / name) for name in ("libgcc_s.so.1", "libatomic.so.1", "libstdc++.so.6", "libm.so.6")]
    by_hand = [["ldd", "-r", str(folder / "broken.so")], ["nm", "-A", *archives], ["nm", "-AD", *shared]]
    compare("A finding, with its providers", [by_hand[0][2]], "`ldd -r` and `nm`", lambda: run_all(by_hand), "5×", 100)
