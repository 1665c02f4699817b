"""Generates Bazel workspaces."""

from __future__ import annotations

import functools
import random
import subprocess
import time
from pathlib import Path

from timing import ROOT, SCRATCH, fresh_folder, shell

FOLDER = SCRATCH / "workspace"
ASPECT = "--aspects=@rules_elfcheck//rules:defs.bzl%elfcheck"
LOADS = 'load("//:rules.bzl", "cc_binary", "cc_library", "cc_test")\n'

REALISTIC = """#include <algorithm>
#include <map>
#include <sstream>
#include <vector>
#include "stamp.h"
long {name}(long n) {{
  std::map<std::string, std::vector<long>> seen;
  for (long i = 0; i < n; i++) seen[std::to_string(i % 7)].push_back(i * STAMP);
  std::ostringstream text;
  for (auto &[key, values] : seen) std::sort(values.begin(), values.end()), text << key << values.back();
  return text.str().size();
}}
"""


def bazel(*arguments: str) -> str:
    result = subprocess.run(["bazel", *arguments], cwd=FOLDER, capture_output=True, text=True, check=False)
    if result.returncode:
        raise RuntimeError(result.stderr[-4000:])
    return result.stdout + result.stderr


def write(name: str, text: str) -> None:
    path = Path(FOLDER, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@functools.cache
def release() -> Path:
    """Returns a folder with the release archive, and with its content in rules_elfcheck-1.2.3."""
    folder = fresh_folder("release")
    shell(folder, f"'{ROOT}/tools/release' 1.2.3 .; tar -xf rules_elfcheck-1.2.3.tar.gz")
    return folder


def start() -> None:
    shell(ROOT, f"source tools/setup.sh; copy_example cross '{FOLDER}'; cd '{FOLDER}'; rm -r clock toolchains")
    shell(FOLDER, f"sed -i 's|{ROOT}|{release()}/rules_elfcheck-1.2.3|' MODULE.bazel")
    shell(FOLDER, "sed -i /register_toolchains/d MODULE.bazel; sed -i /gazelle:/d BUILD.bazel")
    shell(FOLDER, "grep disk_cache .bazelrc | sed 's/^build/build:cached/' >rc; mv rc .bazelrc")
    shell(
        FOLDER,
        """echo 'build --sandbox_add_mount_pair=/tmp' >>.bazelrc; echo 'exports_files(["stamp.h"])' >>BUILD.bazel""",
    )
    change_every_package()
    change_every_source()


def change_every_package() -> None:
    """Makes Bazel load and analyze the workspace again, but not the rule sets and toolchains."""
    wrappers = "".join(
        f'def {kind}(**kwargs):\n    _{kind}(tags = ["t{time.time_ns()}"], **kwargs)\n'
        for kind in ("cc_binary", "cc_library", "cc_test")
    )
    loads = 'load("@rules_cc//cc:defs.bzl", _cc_binary = "cc_binary", _cc_library = "cc_library", _cc_test = "cc_test")'
    write("rules.bzl", f"{loads}\n{wrappers}")


def change_every_source() -> None:
    write("stamp.h", f"#define STAMP {time.time_ns()}\n")


def generate(libraries: int, linked: int, is_realistic: bool) -> None:
    """Each library needs the one before it and two more. A quarter of the linked targets are shared objects."""
    start()
    choices = random.Random(1)
    suffix, per_library, per_package = ("cc", 3, 1) if is_realistic else ("c", 1, 10)
    for i in range(libraries):
        deps = sorted({f"//lib/l{j}" for j in ([i - 1, *choices.choices(range(i), k=2)] if i else [])})
        for part in range(per_library):
            name = f"f{i}_{part}"
            write(f"lib/l{i}/{name}.{suffix}", REALISTIC.format(name=name) if is_realistic else f"int {name};\n")
        attributes = (
            f'srcs = glob(["*.{suffix}"]) + ["//:stamp.h"], deps = {deps}, visibility = ["//visibility:public"]'
        )
        write(f"lib/l{i}/BUILD.bazel", f'{LOADS}cc_library(name = "l{i}", {attributes})\n')
    for package in range(0, linked, per_package):
        calls = ""
        for i in range(package, package + per_package):
            kind, extra = [("cc_test", ""), ("cc_binary", ""), ("cc_test", ""), ("cc_binary", ", linkshared = True")][
                i % 4
            ]
            source = REALISTIC.format(name="work") if is_realistic else ""
            write(f"app/a{package}/t{i}.{suffix}", source + f"int main(void) {{ return {i}; }}\n")
            dep = f"//lib/l{choices.randrange(libraries)}"
            calls += f'{kind}(name = "t{i}", srcs = ["t{i}.{suffix}", "//:stamp.h"], deps = ["{dep}"]{extra})\n'
        write(f"app/a{package}/BUILD.bazel", LOADS + calls)
