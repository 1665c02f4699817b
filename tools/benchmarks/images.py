"""Compares the check of an image with merely unpacking it."""

from __future__ import annotations

import json
import shutil
from pathlib import Path

from timing import CACHE, ELFCHECK, duration, fresh_folder, heading, pairs, ratio, row, run_all, running, shell

MAKE = """
mmdebstrap --quiet --variant=minbase bookworm base.tar >&2
umoci init --layout image; umoci new --image image:latest
umoci raw add-layer --image image:latest base.tar
umoci unpack --image image:latest bundle
unshare -m bash -ec 'mount --rbind /dev bundle/rootfs/dev
  DEBIAN_FRONTEND=noninteractive chroot bundle/rootfs sh -ec "apt-get update
    apt-get install -y --no-install-recommends python3-numpy
    apt-get clean; rm -r /var/lib/apt/lists/*"' >&2
umoci repack --image image:latest bundle
umoci config --image image:latest --config.cmd python3
umoci gc --layout image
"""

# Each copy is in a layer and a folder of its own, so that none replaces another.
ENLARGE = """
cp -r image large
for copy in 1 2 3 4 5 6 7 8 9; do
  tar -C bundle/rootfs --exclude=./dev --transform "s,^[.],copy$copy,S" -cf copy.tar .
  umoci raw add-layer --image large:latest copy.tar
done
rm -r base.tar copy.tar bundle; touch done
"""


def make_images() -> Path:
    folder = CACHE / "debian-images"
    if not (folder / "done").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        shell(folder, MAKE + ENLARGE)
    return folder


def layers_of(image: Path) -> list[Path]:
    def blob(descriptor: dict[str, str]) -> Path:
        return image / "blobs" / descriptor["digest"].replace(":", "/")

    manifest = blob(json.loads((image / "index.json").read_text())["manifests"][0])
    return [blob(layer) for layer in json.loads(manifest.read_text())["layers"]]


def peak_heap(image: Path) -> int:
    """Returns the largest heap, in MB, at the end of any collection or aimed at by one."""
    trace = shell(
        image.parent, f"GODEBUG=gctrace=1 '{ELFCHECK}' '{image}' 2>&1 >/dev/null | grep -oE '[0-9]+( MB goal|->)'"
    )
    return max(int(line.removesuffix("->").removesuffix(" MB goal")) for line in trace.splitlines())


def measure() -> None:
    folder = make_images()
    image, scratch = folder / "image", fresh_folder("unpacked")
    check = running(ELFCHECK, str(image))
    others = {
        "`umoci unpack`": running("umoci", "unpack", "--image", f"{image}:latest", str(scratch / "bundle")),
        "`gzip -dc` of its layers": lambda: run_all([["gzip", "-dc", str(layer)] for layer in layers_of(image)]),
    }
    heading("Against", "elfcheck", "It", "As fast")
    for name, other in others.items():
        ours, theirs = pairs(check, other, 5, before=lambda: shutil.rmtree(scratch / "bundle", ignore_errors=True))
        row(name, duration(ours), duration(theirs), ratio(theirs, ours))
    print()
    large, small = pairs(running(ELFCHECK, str(folder / "large")), check, 2)
    heading("Image", "Time", "Peak heap")
    row("As above", duration(small), f"{peak_heap(image)} MB")
    row("Ten times the size", duration(large), f"{peak_heap(folder / 'large')} MB")
