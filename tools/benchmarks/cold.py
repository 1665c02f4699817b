"""What each Go dependency costs in a user's first build."""

import os
import subprocess
from collections import defaultdict
from functools import partial

from timing import ROOT, duration, fresh_folder, heading, row, seconds


def measure() -> None:
    environment = {**os.environ, "GOCACHE": str(fresh_folder("go-cache")), "CGO_ENABLED": "0"}

    def go(*arguments: str) -> str:
        return subprocess.check_output(["go", *arguments], cwd=ROOT, env=environment, text=True)

    heading("For", "Module", "Compile time")
    row("anything in Go", "the standard library", duration([seconds(lambda: go("build", "std"))]))
    built: set[str] = set()
    for user, target in (("the aspect", "./rules/private/action"), ("Gazelle", "./gazelle")):
        costs: dict[str, float] = defaultdict(float)
        for line in go("list", "-deps", "-f", "{{with .Module}}{{.Path}} {{$.ImportPath}}{{end}}", target).split("\n"):
            if line and line not in built:
                module, package = line.split()
                costs[module] += seconds(partial(go, "build", "-o", os.devnull, package))
                built.add(line)
        for module, cost in costs.items():
            row(user, f"`{module}`", duration([cost]))
