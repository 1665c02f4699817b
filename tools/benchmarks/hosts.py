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
    """Binds the file, with the real loader, in the host that its entry names and after the plugins that it names."""
    file, host = inside(root, entry["path"]), inside(root, entry.get("host", ""))
    siblings = [f["meaning"].split()[3].rstrip(",") for f in entry["findings"] if f["kind"] == "load-order"]
    preloads, program = [*(inside(root, sibling) for sibling in siblings), file], host or "/load"
    trace = ["LD_TRACE_LOADED_OBJECTS=1", "LD_BIND_NOW=1", "LD_WARN=1"]
    if ".so" in Path(host).name:
        # A program would ask for it by name, and the loader matches version needs by that name.
        preloads, program = [Path(host).name, *preloads], "/load"
        trace.append(f"LD_LIBRARY_PATH={Path(host).parent}")
    trace.append("LD_PRELOAD=" + ":".join(preloads))
    result = subprocess.run(["chroot", root, "env", *trace, program], capture_output=True, text=True, check=False)
    return result.returncode == 0 and f"({file})" not in result.stdout + result.stderr


def scan_with(root: Path, edits: dict[str, bytes]) -> list[tuple[Entry, bool]]:
    """Returns each file's entry, and whether it really loads, while it has the edited content."""
    originals = {path: Path(path).read_bytes() for path in edits}
    try:
        for path, content in edits.items():
            Path(path).write_bytes(content)
        after = {entry["path"]: entry for entry in report(str(root))}
        return [(after[path], really_loads(root, after[path])) for path in edits]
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
        # The loader aborts on the version needs of a library that is gone, so one without is the harder case.
        versions = shell(root, f"readelf -VW '{path}'")
        if needed := [name for name in needed if not name.startswith("libc.so")] or needed:
            edits.append((path, choice.choice([name for name in needed if f"File: {name} " not in versions] or needed)))
        if len(edits) == LIBRARIES:
            break
    outcomes: Counter[str] = Counter()
    hosts: Counter[str] = Counter()
    for start in range(0, len(edits), BATCH):
        batch = {path: without_library(path, name) for path, name in edits[start : start + BATCH]}
        for entry, loads in scan_with(root, batch):
            if not loads and not errors(entry):
                # Another file of the batch may have broken its host.
                ((entry, loads),) = scan_with(root, {entry["path"]: batch[entry["path"]]})
            outcomes[describe(entry, loads)] += 1
            if not errors(entry) and entry.get("host") != healthy[entry["path"]].get("host"):
                hosts[Path(entry.get("host", "a library that links it")).name] += 1
    for outcome, count in outcomes.most_common():
        row("One needed library removed", count, outcome)
    row("Of those, it was not the C library", sum(not name.startswith("libc.so") for _, name in edits), "")
    row("Hosts that supplied it", hosts.total(), ", ".join(f"{name} ({count})" for name, count in hosts.most_common()))


def describe(entry: Entry, loads: bool) -> str:
    if errors(entry):
        return "An error, and the real load works" if loads else "An error, and the real load fails"
    if not loads and any(finding["kind"] == "borrowed-symbol" for finding in entry["findings"]):
        return "A warning that names the lost library, which the plugin that links the file brings in"
    if not loads:
        return f"HIDDEN: {entry['path']} in {entry.get('host')}"
    return f"{'A warning' if entry['findings'] else 'No finding'}, and the real load works"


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
        for entry, _ in scan_with(root, dict(edits[start : start + BATCH])):
            told = [finding.get("symbol") for finding in errors(entry)]
            outcomes[
                "Told that symbol, and only that" if told == [BOGUS] else f"WRONG: {entry['path']}: {told[:3]}"
            ] += 1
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
