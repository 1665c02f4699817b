"""Each feature at a usual size, and at ten times that."""

from __future__ import annotations

import shutil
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


def tree(folder: Path, size: int) -> Arguments:
    return ["tree", why(folder, size)[-1]]


def copies(source: Path, size: int, pattern: str) -> None:
    for i in range(size):
        copy = source.parent / pattern.format(i)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, copy)
    source.unlink()


def clashes(folder: Path, size: int) -> Arguments:
    source = "int state; __attribute__((constructor)) static void start(void) { state++; }"
    shell(folder, f"echo '{source}' | gcc -xc - -shared -fPIC -o leaf.so")
    copies(folder / "leaf.so", size, "lib{}.so")
    return [library(folder / "top.so", 0, " ".join(f"-l{i}" for i in range(size)))]


def plugins(folder: Path, size: int) -> Arguments:
    host = 'void *dlsym(); void host_log(void) {} int main(void) { return !dlsym(0, "plugin_start"); }'
    shell(folder, f"mkdir -p app/bin; echo '{host}' | gcc -xc - -rdynamic -o app/bin/server")
    shell(folder, "echo 'void host_log(); void plugin_start() { host_log(); }' | gcc -xc - -shared -fPIC -o plugin.so")
    copies(folder / "plugin.so", size, "app/lib/server/{}.so")
    return [str(folder / "app")]


def archive(folder: Path, size: int) -> Arguments:
    plugins(folder, size)
    shell(folder, "tar -czf app.tar.gz app")
    return [str(folder / "app.tar.gz")]


def virtualenv(folder: Path, size: int) -> Arguments:
    """Each package falls back from a module that will not load."""
    site = "venv/lib/python3.11/site-packages/package{}"
    shell(folder, "/usr/bin/python3 -m venv --without-pip venv")
    shell(folder, "echo 'void gone(); void PyInit__fast() { gone(); }' | gcc -xc - -shared -fPIC -o _fast.so")
    (folder / "source").write_text("try:\n    from . import _fast\nexcept ImportError:\n    _fast = None\n")
    copies(folder / "_fast.so", size, f"{site}/_fast.so")
    copies(folder / "source", size, f"{site}/__init__.py")
    return [str(folder / "venv")]


def wheel(folder: Path, size: int) -> Arguments:
    module = next(Path("/usr/lib/python3.11/lib-dynload").glob("_json.cpython-311-*"))
    with zipfile.ZipFile(folder / "many.whl", "w", zipfile.ZIP_DEFLATED) as packed:
        for i in range(size):
            packed.write(module, f"package/part{i}/{module.name}")
    return [str(folder / "many.whl"), "--host", "/usr/bin/python3"]


def measure() -> None:
    heading("Work", "Usual size", "Ten times that", "Growth")
    cases: list[tuple[str, Callable[[Path, int], Arguments], int, Arguments]] = [
        ("A file with {:,} findings, as text", findings, 10_000, []),
        ("The same as JSON", findings, 10_000, ["--format=json"]),
        ("The same as SARIF", findings, 10_000, ["--format=sarif"]),
        ("The same with a baseline of {:,} entries", baseline, 10_000, []),
        ("`why`, over {:,} libraries", why, 100, []),
        ("`tree`, over {:,} libraries", tree, 100, []),
        ("{:,} libraries of one process that share a variable", clashes, 100, []),
        ("A folder with {:,} plugins and their host", plugins, 1000, []),
        ("The same as a tar.gz", archive, 1000, []),
        ("A virtualenv with {:,} broken packages", virtualenv, 300, []),
        ("A wheel with {:,} modules", wheel, 100, []),
    ]
    for work, make, size, flags in cases:
        usual, larger = (running(ELFCHECK, *make(fresh_folder(f"x{n}"), n * size), *flags) for n in (1, 10))
        small, large = pairs(usual, larger, 5)
        row(work.format(size), duration(small), duration(large), ratio(large, small))
