"""Published flows at full size, beside the papers' figures. It redraws docs/validation.png."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Sheet

from benchmarks.figures import Figure
from benchmarks.flows import cavity, cylinder, dam_break, published
from benchmarks.flows.sloshing import sloshing_tank, volume
from tests.worlds import run

PLOT = Path(__file__).parents[1] / "docs/validation.png"
OURS, SECOND = "#1668c7", "#e2681c"
PAPER = {"marker": "o", "linestyle": "", "color": "black", "fillstyle": "none", "markersize": 5}


def _cavity(axes: Axes, reynolds: int, bound: float) -> Iterator[Figure]:
    world = cavity.cavity(reynolds, 128, 40)
    along, ghia = np.linspace(0.004, 0.996, 200), published.table(f"ghia_re{reynolds}")
    u, v = cavity.centre_lines(world, along, along)
    axes.plot(along, u, color=OURS, label="u against y, at x = 0.5")
    axes.plot(along, v, color=SECOND, label="v against x, at y = 0.5")
    axes.plot([*ghia["y"], *ghia["x"]], [*ghia["u"], *ghia["v"]], label="Ghia et al.", **PAPER)
    axes.set(title=f"Cavity at Re {reynolds}", xlabel="y or x", ylabel="velocity over the lid's")
    error = cavity.largest_error(world, reynolds)
    yield Figure(f"Cavity at Re {reynolds}: largest error, of the lid's speed", error, "", bound)


def _cylinder(axes: Axes) -> Iterator[Figure]:
    world, sway = cylinder.wake(20, 300, 8)
    number = cylinder.strouhal(sway, 300)
    u, v = np.moveaxis(world.field("water.velocity")[::-1], -1, 0)
    curl = (np.gradient(v, axis=1) - np.gradient(u, axis=0)) * 20 / cylinder.DIAMETER
    axes.imshow(curl, origin="lower", extent=(0, 2.2, 0, 0.41), cmap="RdBu_r", vmin=-30, vmax=30)
    turn = np.linspace(0, 2 * np.pi, 60)
    axes.fill(0.2 + 0.05 * np.cos(turn), 0.2 + 0.05 * np.sin(turn), color="#333333")
    axes.set_title(f"Curl behind a cylinder: Strouhal number {number:.3f}, published 0.30")
    yield Figure("Cylinder: Strouhal number", number, "", at_most=0.315, at_least=0.285)


def _dam_break(axes: Axes) -> Iterator[Figure]:
    times, fronts = dam_break.surge_front(40, 240)
    measured = published.table("martin_moyce_surge_front")
    axes.plot(times, fronts, color=OURS, label="front")
    axes.plot(measured["T"], measured["Z"], label="Martin and Moyce", **PAPER)
    axes.set(title="Dam break", xlabel=r"$t \sqrt{2g/a}$", ylabel="front over the column's width")
    error = 100 * dam_break.largest_error(times, fronts)
    yield Figure("Dam break: largest error of the front", error, "%", 20)


def _tanks() -> Iterator[Figure]:
    world = sloshing_tank()
    first = volume(world)
    change = max(abs(volume(run(world, 60)) / first - 1) for _ in range(60))
    yield Figure("Largest change of volume in a minute of sloshing", 100 * change, "%", 2)
    speed = np.abs(run(sloshing_tank(rise=0), 600).field("water.velocity")).max()
    yield Figure("Still water's greatest speed after 10 s", float(speed), "/s", 1e-3)


def measure() -> Iterator[Figure]:
    if not published.FOLDER.is_dir():
        sys.exit(published.ABSENT)
    sheet = Sheet(figsize=(11, 6.2), layout="constrained")
    axes = sheet.subplot_mosaic("abc;ddd", height_ratios=(3, 2))
    yield from _cavity(axes["a"], 100, 0.02)
    yield from _cavity(axes["b"], 1000, 0.04)
    yield from _dam_break(axes["c"])
    yield from _cylinder(axes["d"])
    yield from _tanks()
    for name in "abc":
        axes[name].legend(frameon=False)
    sheet.savefig(PLOT, dpi=110, metadata={"Software": None})
