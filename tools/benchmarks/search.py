"""What it costs Gazelle to find the library that defines a symbol."""

from __future__ import annotations

import contextlib
import random
import shutil
import statistics

from timing import duration, heading, ratio, row, seconds
from workspaces import ASPECT, FOLDER, LOADS, bazel, start, write

PER_PACKAGE = 10
LAYERS = 5
ROUNDS = 5
KINDS = {"shared object": "linkshared = True", "program": "linkstatic = True"}


def label(library: int) -> str:
    return f"//lib/p{library // PER_PACKAGE}:l{library}"


def generate(libraries: int) -> None:
    """Each library calls two of the layer below it."""
    start()
    with (FOLDER / ".bazelrc").open("a") as settings:
        settings.write(f"build {ASPECT}\n")
    choices, width = random.Random(1), libraries // LAYERS
    for first in range(0, libraries, PER_PACKAGE):
        calls = 'package(default_visibility = ["//visibility:public"])\n'
        for i in range(first, first + PER_PACKAGE):
            below = (i // width - 1) * width
            deps = choices.sample(range(below, below + width), 2) if below >= 0 else []
            declarations = "".join(f"int f{dep}(void);\n" for dep in deps)
            total = "".join(f" + f{dep}()" for dep in deps)
            write(f"lib/p{first // PER_PACKAGE}/l{i}.c", f"{declarations}int f{i}(void) {{ return 1{total}; }}\n")
            calls += (
                f'cc_library(name = "l{i}", srcs = ["l{i}.c"], deps = {list(map(label, deps))}, linkstatic = True)\n'
            )
        write(f"lib/p{first // PER_PACKAGE}/BUILD.bazel", LOADS + calls)
    write("app/app.c", f"int f{libraries - 1}(void);\nint main(void) {{ return f{libraries - 1}(); }}\n")
    bazel("build", "--config=cached", "//:gazelle")


def remove_dep(attribute: str) -> None:
    write("app/BUILD.bazel", f'{LOADS}cc_binary(name = "app", srcs = ["app.c"], {attribute})\n')


def run_gazelle() -> None:
    bazel("run", "//:gazelle")
    if "keep: elfcheck" not in (FOLDER / "app/BUILD.bazel").read_text():
        raise RuntimeError("Gazelle added no dep")


def count_compiled() -> int:
    remove_dep(KINDS["shared object"])
    outputs = FOLDER / bazel("info", "bazel-bin").splitlines()[0] / "lib"
    shutil.rmtree(outputs, ignore_errors=True)
    run_gazelle()
    return len(list(outputs.rglob("*.o")))


def time_runs(attribute: str) -> tuple[list[float], list[float]]:
    """Times a run that adds the dep, and then one with nothing to fix. Each follows a build."""
    fixing, idle = [], []
    for _ in range(ROUNDS + 1):
        remove_dep(attribute)
        with contextlib.suppress(RuntimeError):
            bazel("build", "//app")
        fixing.append(seconds(run_gazelle))
        bazel("build", "//app")
        idle.append(seconds(run_gazelle))
    return fixing[1:], idle[1:]


def measure() -> None:
    heading("Work", "With a dep to find", "With nothing to fix", "Ratio", "Target")
    medians = []
    for libraries in (200, 2000):
        generate(libraries)
        compiled = count_compiled()
        row(
            f"{libraries:,} libraries, never built",
            f"{compiled} compiled",
            "",
            f"{compiled / libraries:.1%}",
            "5%" * (libraries == 2000),
        )
        bazel("build", "//lib/...")
        for kind, attribute in KINDS.items():
            fixing, idle = time_runs(attribute)
            row(f"The same, all built: a {kind}", duration(fixing), duration(idle), ratio(fixing, idle), "2×")
        medians.append(statistics.median(fixing))
    row("Ten times the libraries", "", "", f"{medians[1] / medians[0]:.1f}×", "12×")
    bazel("shutdown")
