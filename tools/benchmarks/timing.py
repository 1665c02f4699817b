"""Times commands side by side."""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ["ELFCHECK_CACHE"])
SCRATCH = CACHE / "bench"
ELFCHECK = str(SCRATCH / "elfcheck")
CORES = len(os.sched_getaffinity(0))
QUIET = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]

Command = Sequence[str]
Work = Callable[[], object]


def run_all(commands: Sequence[Command], environment: Mapping[str, str] | None = None, cores: int = 1) -> None:
    """Runs commands with no shell and no pipe, so that little but they is timed."""
    running = 0
    for command in commands:
        if running == cores:
            os.wait()
            running -= 1
        os.posix_spawnp(command[0], list(command), environment or {"PATH": "/usr/bin:/bin"}, file_actions=QUIET)
        running += 1
    for _ in range(running):
        os.wait()


def running(*command: str) -> Work:
    return lambda: run_all([command])


def seconds(work: Work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def pairs(first: Work, second: Work, rounds: int, before: Work = lambda: None) -> tuple[list[float], list[float]]:
    """Alternates the two, after one round that is not counted."""
    times: tuple[list[float], list[float]] = ([], [])
    for _ in range(rounds + 1):
        for work, taken in zip((first, second), times):
            before()
            taken.append(seconds(work))
    return times[0][1:], times[1][1:]


def duration(times: Sequence[float]) -> str:
    median = statistics.median(times)
    return f"{median:.2f} s" if median >= 1 else f"{median * 1000:.3g} ms"


def ratio(tops: Sequence[float], bottoms: Sequence[float]) -> str:
    """Returns the median of the rounds' ratios, and their middle half."""
    ratios = [top / bottom for top, bottom in zip(tops, bottoms)]
    low, middle, high = statistics.quantiles(ratios, method="inclusive")
    digits = 0 if middle >= 100 else 1 if middle >= 10 else 2
    return f"{middle:.{digits}f}× ({low:.{digits}f}–{high:.{digits}f})"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    row(*cells)
    row(*["---"] * len(cells))


def fresh_folder(name: str) -> Path:
    shutil.rmtree(SCRATCH / name, ignore_errors=True)
    (SCRATCH / name).mkdir(parents=True)
    return SCRATCH / name


def shell(folder: Path, script: str) -> str:
    return subprocess.run(["bash", "-ec", script], cwd=folder, check=True, text=True, stdout=subprocess.PIPE).stdout


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
