"""What the aspect and the Gazelle language add to a build."""

from __future__ import annotations

import json
import re
import statistics

from timing import SCRATCH, duration, heading, pairs, ratio, row
from workspaces import ASPECT, FOLDER, bazel, change_every_package, change_every_source, generate

TARGETS = ["//app/...", "//lib/..."]


def build_tools() -> None:
    bazel("build", "--config=cached", ASPECT, "//app/a0:t0", "//:gazelle")


def actions_run(mnemonic: str) -> int:
    return len(re.findall(rf"SUBCOMMAND: .*mnemonic: {mnemonic}\]", bazel("build", ASPECT, "--subcommands", *TARGETS)))


def share_of_checks() -> str:
    """Returns the checks' part of all actions' time in one full build, which a noisy machine hardly moves."""
    profile = SCRATCH / "profile.json"
    change_every_source()
    bazel("build", ASPECT, f"--profile={profile}", "--noslim_profile", *TARGETS)
    actions = [e for e in json.loads(profile.read_text())["traceEvents"] if e.get("cat") == "action processing"]
    checks = [action for action in actions if action["args"]["mnemonic"].startswith("Elfcheck")]
    return f"{sum(check['dur'] for check in checks) / sum(action['dur'] for action in actions):.1%}"


def measure_builds() -> None:
    generate(libraries=24, linked=16, is_realistic=True)
    build_tools()
    checked, plain = pairs(
        lambda: bazel("build", ASPECT, *TARGETS), lambda: bazel("build", *TARGETS), 5, change_every_source
    )
    heading("Work", "With the aspect", "Without", "Ratio", "Target")
    row(
        "Full build: 88 C++ sources, 16 linked targets",
        duration(checked),
        duration(plain),
        ratio(checked, plain),
        "1.03×",
    )
    row("The same: the checks' share of all actions' time", share_of_checks(), "", "", "3%")
    row("Nothing changed", f"{actions_run('.*')} actions run", "", "", "0")
    with (FOLDER / "app/a1/t1.cc").open("a") as source:
        source.write("int edited;\n")
    row("One program's source edited", f"{actions_run('Elfcheck')} check runs", "", "", "1")
    bazel("shutdown")


def heap_after_analysis(*arguments: str) -> int:
    bazel("shutdown")
    bazel("build", "--nobuild", *arguments)
    return min(int(re.findall(r"(\d+)MB", bazel("info", "used-heap-size-after-gc"))[0]) for _ in range(2))


def measure_analysis() -> None:
    heading("Work", "With the aspect", "Without", "Ratio", "Target")
    medians = []
    for linked in (200, 2000):
        generate(libraries=200, linked=linked, is_realistic=False)
        for _ in range(3):  # Until the JVM has compiled its hot code.
            change_every_package()
            bazel("build", "--nobuild", ASPECT, *TARGETS)
        checked, plain = pairs(
            lambda: bazel("build", "--nobuild", ASPECT, *TARGETS),
            lambda: bazel("build", "--nobuild", *TARGETS),
            9,
            change_every_package,
        )
        medians.append(statistics.median(checked))
        row(
            f"Analysis of {linked:,} linked targets: time",
            duration(checked),
            duration(plain),
            ratio(checked, plain),
            "1.20×",
        )
        heaps = [heap_after_analysis(*flags, *TARGETS) for flags in ([ASPECT], [])]
        row("The same: heap", *(f"{heap} MB" for heap in heaps), f"{heaps[0] / heaps[1]:.2f}×", "1.15×")
    heaps = [heap_after_analysis(*flags, "//lib/l0") for flags in ([ASPECT], [])]
    row("One library: heap", *(f"{heap} MB" for heap in heaps), "", "")
    row("Ten times the targets: time", "", "", f"{medians[1] / medians[0]:.1f}×", "12×")
    bazel("shutdown")


def measure_gazelle() -> None:
    generate(libraries=20, linked=2000, is_realistic=False)
    build_tools()
    with (FOLDER / ".bazelrc").open("a") as settings:
        settings.write(f"build {ASPECT}\n")
    bazel("build", "//...")
    ours, theirs = pairs(
        lambda: bazel("run", "//:gazelle"),
        lambda: (bazel("run", "//:gazelle", "--", "-lang=none"), bazel("build", "//...")),
        15,
    )
    heading("Work", "With the language", "Without, plus a no-op build", "Ratio", "Target")
    row(
        "`bazel run //:gazelle`, 2,000 targets, all built",
        duration(ours),
        duration(theirs),
        ratio(ours, theirs),
        "1.25×",
    )
    bazel("shutdown")
