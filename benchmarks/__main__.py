"""Usage: python -m benchmarks [NAME...]. With no name it runs those of the headline table.

Each figure goes to stderr as it is measured. The table goes to stdout, and all of it to bench.json.
"""

import gc
import importlib
import sys
from pathlib import Path

from benchmarks import report
from tailrace_cli.main import _YOUNG_OBJECTS_MAX

HEADLINE = (
    "art.sprites",
    "fluid_step",
    "ticks",
    "previews.rates",
    "puzzle",
    "live",
    "latency",
    "crowd",
)
QUICK = (
    "layout",
    "streaming",
    "slow_link",
    "calls",
    "journal",
    "failover",
    "shards",
    "startup",
    "reload",
    "editor",
    "sound",
    "controllers",
    "art.levels",
    "light",
    "air",
    "pools",
    "edits",
    "paths",
    "contact_hooks",
    "physics.box2d",
    "previews.scaling",
    "previews.overload",
)
LONG = (
    "validation",
    "released",
    "growth",
    "takeover",
    "fault_run",
    "previews.soak",
    "neighbours",
    "sizing",
    "full_hd",
    "physics.sweep",
)


def main() -> None:
    names, known = sys.argv[1:] or HEADLINE, HEADLINE + QUICK + LONG
    if unknown := set(names) - set(known):
        sys.exit(f"no benchmark is named {', '.join(unknown)}; choose from {', '.join(known)}")
    figures = {name: [] for name in names}
    gc.set_threshold(_YOUNG_OBJECTS_MAX)  # as every server does
    for name in names:
        benchmark = importlib.import_module(f"benchmarks.{name}")
        gc.freeze()  # as a sim server does once it has loaded
        for figure in benchmark.measure():
            figures[name].append(figure)
            print(report.line(figure), file=sys.stderr, flush=True)
        report.write_json(Path("bench.json"), figures)
    report.print_table([figure for own in figures.values() for figure in own])


main()
