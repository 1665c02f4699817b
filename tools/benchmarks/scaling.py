"""Each feature at a usual size, and at ten times that."""

from __future__ import annotations

import subprocess
import zipfile
from collections.abc import Callable
from pathlib import Path

from timing import ELFCHECK, duration, fresh_folder, heading, pairs, ratio, row, running, shell

Arguments = list[str]


def library(path: Path, undefined: int, flags: str = "") -> str:
    calls = "".join(f"call _ZN5space{len(str(i)) + 1}f{i}Ev@PLT\n" for i in range(undefined))
    path.with_suffix(".s").write_text(f".section .note.GNU-stack\n.text\n{calls}")
    shell(path.parent, f"gcc -shared -nostdlib {path.stem}.s -Wl,--no-as-needed,-rpath,'$ORIGIN' -L. {flags} -o {path}")
    return str(path)


def findings(folder: Path, size: int) -> Arguments:
    return [library(folder / "lib.so", size)]


def baseline(folder: Path, size: int) -> Arguments:
    arguments = [*findings(folder, size), "--baseline", str(folder / "baseline")]
    subprocess.run([ELFCHECK, *arguments, "--update-baseline"], check=True, stdout=subprocess.DEVNULL)
    return arguments


def why(folder: Path, size: int) -> Arguments:
    leaf = Path(library(folder / "leaf.so", 0)).read_bytes()
    for i in range(size):
        (folder / f"lib{i}.so").write_bytes(leaf)
    return ["why", "_ZN5space2f0Ev", library(folder / "top.so", 1, " ".join(f"-l{i}" for i in range(size)))]


def wheel(folder: Path, size: int) -> Arguments:
    module = next(Path("/usr/lib/python3.11/lib-dynload").glob("_json.cpython-311-*"))
    with zipfile.ZipFile(folder / "many.whl", "w", zipfile.ZIP_DEFLATED) as archive:
        for i in range(size):
            archive.write(module, f"package/part{i}/{module.name}")
    return [str(folder / "many.whl"), "--host", "/usr/bin/python3"]


def measure() -> None:
    heading("Work", "Usual size", "Ten times that", "Growth")
    cases: list[tuple[str, Callable[[Path, int], Arguments], int, Arguments]] = [
        ("A file with {:,} findings, as text", findings, 10_000, []),
        ("The same as JSON", findings, 10_000, ["--format=json"]),
        ("The same as SARIF", findings, 10_000, ["--format=sarif"]),
        ("The same with a baseline of {:,} entries", baseline, 10_000, []),
        ("`why`, over {:,} libraries", why, 100, []),
        ("A wheel with {:,} modules", wheel, 100, []),
    ]
    for work, make, size, flags in cases:
        usual, larger = (running(ELFCHECK, *make(fresh_folder(f"x{n}"), n * size), *flags) for n in (1, 10))
        small, large = pairs(usual, larger, 5)
        row(work.format(size), duration(small), duration(large), ratio(large, small))
