"""Breaks the libraries and plugins of a real root, and asks whether finding their hosts hides the fault."""

from __future__ import annotations

import os
import random
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from agreement import Entry, report
from timing import CACHE, ELFCHECK, ROOT, duration, fresh_folder, heading, row, running, seconds, shell

PACKAGES = """nginx libnginx-mod-stream libnginx-mod-stream-geoip apache2 php-cli php-mysql php-xml php-pgsql ruby
r-base-core postgresql default-jre-headless zsh gawk rsyslog lighttpd dovecot-imapd freeradius slapd ffmpeg""".split()
LIBRARIES, PLUGINS = 1000, 200
# Few are broken at a time, so that the others still show what they would in a real root.
BATCH = 25
SPARE, BOGUS = "__gmon_start__", "no_host_has_it"
GLOBAL_BINDING = 0x10


def make_root() -> Path:
    root = CACHE / "debian-root"
    if not (root / "load").exists():
        shutil.rmtree(root, ignore_errors=True)
        shell(CACHE, f"mmdebstrap --quiet --variant=minbase --include={','.join(PACKAGES)} bookworm '{root}' >&2")
        shell(ROOT, f"gcc tests/cli/testdata/load.c -o '{root}/load'")
    return root


def errors(entry: Entry) -> list[Entry]:
    return [finding for finding in entry["findings"] if finding["severity"] == "error"]


def inside(root: Path, path: str) -> str:
    return path.removeprefix(str(root))


def really_loads(root: Path, entry: Entry) -> bool:
    """Binds the file in the host that the healthy root gave it, with the real loader."""
    file, host = inside(root, entry["path"]), inside(root, entry.get("host", ""))
    if not host:
        return subprocess.run(["chroot", root, "/load", file], capture_output=True, check=False).returncode == 0
    preloads, program = ([host, file], "/load") if ".so" in Path(host).name else ([file], host)
    trace = ["LD_TRACE_LOADED_OBJECTS=1", "LD_BIND_NOW=1", "LD_WARN=1", "LD_PRELOAD=" + ":".join(preloads)]
    result = subprocess.run(["chroot", root, "env", *trace, program], capture_output=True, text=True, check=False)
    return f"({file})" not in result.stdout + result.stderr


def scan_with(root: Path, edits: dict[str, bytes], entries: dict[str, Entry]) -> list[tuple[Entry, bool]]:
    """Returns each file's entry, and whether it really loads, while it has the edited content."""
    originals = {path: Path(path).read_bytes() for path in edits}
    try:
        for path, content in edits.items():
            Path(path).write_bytes(content)
        after = {entry["path"]: entry for entry in report(str(root))}
        return [(after[path], really_loads(root, entries[path])) for path in edits]
    finally:
        for path, content in originals.items():
            Path(path).write_bytes(content)


def without_library(path: str, name: str) -> bytes:
    copy = fresh_folder("edited") / "copy"
    subprocess.run(["patchelf", "--remove-needed", name, "--output", copy, path], check=True)
    return copy.read_bytes()


def remove_libraries(root: Path, healthy: dict[str, Entry], choice: random.Random) -> None:
    edits = []
    for path in choice.sample(sorted(healthy), len(healthy)):
        needed = shell(root, f"patchelf --print-needed '{path}'").split()
        # The loader aborts on the version needs of a library that is gone, and no host could hide that.
        versions = shell(root, f"readelf -VW '{path}'")
        if needed := [name for name in needed if not name.startswith("libc.so") and f"File: {name} " not in versions]:
            edits.append((path, choice.choice(needed)))
        if len(edits) == LIBRARIES:
            break
    outcomes: Counter[str] = Counter()
    for start in range(0, len(edits), BATCH):
        batch = {path: without_library(path, name) for path, name in edits[start : start + BATCH]}
        for entry, loads in scan_with(root, batch, healthy):
            if errors(entry):
                outcomes["An error, and the real load works" if loads else "An error, and the real load fails"] += 1
            elif loads:
                outcomes["No error, and the real load works"] += 1
            elif entry["findings"] or "host" in entry:
                outcomes[describe_hosted(root, entry)] += 1
            else:
                outcomes[f"HIDDEN: {entry['path']}"] += 1
    for outcome, count in outcomes.most_common():
        row("One needed library removed", count, outcome)


def describe_hosted(root: Path, entry: Entry) -> str:
    """A library that no longer loads alone must be reported in a program that really links it."""
    host = inside(root, entry.get("host", ""))
    if entry["findings"] and Path(entry["path"]).name.split(".so")[0] in shell(root, f"chroot . ldd '{host}' || true"):
        return "It no longer loads alone, and works in a program that links it; a warning says so"
    if entry["findings"]:
        return f"Only a warning: {entry['path']}: {entry['findings'][0]['message']}"
    return f"No finding, in {host}: {entry['path']}"


def add_symbols(root: Path, healthy: dict[str, Entry], choice: random.Random) -> None:
    plugins = [path for path, entry in sorted(healthy.items()) if "host" in entry]
    edits = []
    for path in choice.sample(plugins, PLUGINS):
        # The start-up code's weak reference to SPARE is in every library, and is made a strong one to BOGUS.
        content = bytearray(Path(path).read_bytes())
        table = re.findall(r"\.dynsym +DYNSYM +\w+ (\w+)", shell(root, f"readelf -SW '{path}'"))[0]
        index = re.findall(rf"(\d+):.* UND {SPARE}\n", shell(root, f"readelf --dyn-syms -W '{path}'"))[0]
        content[int(table, 16) + 24 * int(index) + 4] = GLOBAL_BINDING
        edits.append((path, bytes(content).replace(SPARE.encode(), BOGUS.encode(), 1)))
    outcomes: Counter[str] = Counter()
    for start in range(0, len(edits), BATCH):
        for entry, _ in scan_with(root, dict(edits[start : start + BATCH]), healthy):
            told = [finding.get("symbol") for finding in errors(entry)]
            outcomes["Told that symbol, and only that" if told == [BOGUS] else f"WRONG: {entry['path']}: {told[:3]}"] += 1
    for outcome, count in outcomes.most_common():
        row("A plugin with a missing symbol", count, outcome)


def measure() -> None:
    root, choice = make_root(), random.Random(1)
    entries = report(str(root))
    healthy = {
        entry["path"]: entry
        for entry in entries
        if ".so" in Path(entry["path"]).name and not entry["findings"] and not os.path.islink(entry["path"])
    }
    heading("Change", "Files", "Outcome")
    failing = [inside(root, entry["path"]) for entry in entries if errors(entry)]
    taken = duration([seconds(running(ELFCHECK, str(root))) for _ in range(5)])
    row("None", len(entries), f"Checked in {taken}. Errors in: {', '.join(failing) or 'none'}")
    remove_libraries(root, healthy, choice)
    add_symbols(root, healthy, choice)
