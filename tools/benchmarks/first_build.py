"""What the rules add to the first build of one small test, installed from the release archive."""

from __future__ import annotations

import subprocess
from pathlib import Path

from timing import duration, fresh_folder, heading, pairs, ratio, row
from workspaces import ASPECT, release

MODULE = 'bazel_dep(name = "rules_cc", version = "0.1.5")\n'
INSTALL = """bazel_dep(name = "rules_elfcheck")
archive_override(module_name = "rules_elfcheck", strip_prefix = "rules_elfcheck-1.2.3", urls = ["{url}"])
"""
# tools/offline-bazel overrides these modules, and Bazel rejects that in a workspace that does not have them.
NO_OVERRIDES = [f"--override_module={name}=" for name in ("gazelle", "package_metadata", "rules_go", "rules_shell")]
BUILD = 'load("@rules_cc//cc:defs.bzl", "cc_test")\ncc_test(name = "small_test", srcs = ["small_test.c"])\n'


def bazel(workspace: Path, *arguments: str) -> None:
    result = subprocess.run(["bazel", *arguments], cwd=workspace, capture_output=True, text=True, check=False)
    if result.returncode:
        raise RuntimeError(result.stderr[-4000:])


def write_workspace(name: str, module: str, flags: str) -> Path:
    folder = fresh_folder(name)
    (folder / "MODULE.bazel").write_text(module)
    (folder / ".bazelrc").write_text(f"build --sandbox_add_mount_pair=/tmp {flags}\n")
    (folder / "BUILD.bazel").write_text(BUILD)
    (folder / "small_test.c").write_text("int main(void) { return 0; }\n")
    return folder


def measure() -> None:
    install = INSTALL.format(url=(release() / "rules_elfcheck-1.2.3.tar.gz").as_uri())
    checked = write_workspace("first-checked", MODULE + install, ASPECT)
    plain = write_workspace("first-plain", MODULE, "")
    used: list[Path] = []

    def build(workspace: Path, *flags: str) -> None:
        used.append(workspace)
        bazel(workspace, "build", *flags, "//:small_test")

    def forget() -> None:
        """Ends the server, and deletes its outputs and external repositories."""
        while used:
            bazel(used.pop(), "clean", "--expunge")

    ours, theirs = pairs(lambda: build(checked), lambda: build(plain, *NO_OVERRIDES), 5, forget)
    forget()
    heading("Work", "With the rules", "Without", "Ratio", "Target")
    row("The first build of one small test", duration(ours), duration(theirs), ratio(ours, theirs), "1.6×")
