"""Runs the sections that tools/bench names."""

import sys

import agreement
import builds
import cold
import files
import first_build
import hosts
import images
import scaling
import search

SECTIONS = {
    "files": files.measure,
    "scaling": scaling.measure,
    "agreement": agreement.with_loader,
    "hosts": hosts.measure,
    "images": images.measure,
    "imports": agreement.with_imports,
    "builds": builds.measure_builds,
    "analysis": builds.measure_analysis,
    "gazelle": builds.measure_gazelle,
    "search": search.measure,
    "first": first_build.measure,
    "cold": cold.measure,
}

for name in sys.argv[1:]:
    if name not in SECTIONS:
        sys.exit(f"no such section: {name}")
    print(f"\n{name}\n")
    SECTIONS[name]()
