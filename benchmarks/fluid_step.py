"""The cost of a fluid's step, node by node, in a tank with jets and 50 moving balls."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from statistics import median

import numpy as np
from tailrace_sim.graph import UpdateGraph

from benchmarks.figures import Figure
from tailrace_scene.model.fluid import Emitter, Fluid
from tailrace_sim.fluid import FluidGraph, Obstacles

DT_S = 1 / 60
WARM_UP_TICKS = 240
TIMED_TICKS = 240
BALL_COUNT = 50
FAR = 4.0

TANK = Fluid(
    cells=(410, 256),
    rect=(-2.05, -1.28, 2.05, 1.28),
    vorticity=0.5,
    dye_fade=0.15,
    emitters=(
        Emitter(position=(-1.85, -0.6), radius=0.08, velocity=(2.0, 0.4), color="#ff5a36"),
        Emitter(position=(1.85, 0.6), radius=0.08, velocity=(-2.0, -0.4), color="#22c8ff"),
        Emitter(position=(0.3, -1.1), radius=0.07, velocity=(0.0, 1.2), color="#ffd23f"),
    ),
)


def balls(time_s: float, count: int = BALL_COUNT) -> Obstacles:
    """Balls that swing along seeded Lissajous curves, at up to about a unit a second."""
    random = np.random.default_rng(1)
    columns, rows = TANK.cells
    cell, _ = TANK.cell_size
    xs = TANK.rect[0] + (np.arange(columns) + 0.5) * cell
    ys = TANK.rect[1] + (np.arange(rows) + 0.5) * cell
    distance = np.full((rows, columns), FAR, np.float32)
    velocity = np.zeros((2, rows, columns), np.float32)
    swing = np.array([1.9, 1.15])
    for _ in range(count):
        radius = random.uniform(0.04, 0.15)
        rate = random.uniform(0.1, 0.5, 2)
        phase = random.uniform(0, 2 * np.pi, 2) + rate * time_s
        x, y = swing * np.sin(phase)
        reach = radius + 2 * cell
        across = slice(*np.searchsorted(xs, (x - reach, x + reach)))
        up = slice(*np.searchsorted(ys, (y - reach, y + reach)))
        own = np.hypot(xs[across] - x, ys[up, None] - y) - radius
        nearest = own < np.minimum(distance[up, across], 1.5 * cell)
        distance[up, across][nearest] = own[nearest]
        velocity[:, up, across][:, nearest] = (swing * rate * np.cos(phase))[:, None]
    return Obstacles(distance, velocity)


def node_costs() -> dict[str, float]:
    """Median milliseconds of CPU time. `step` is the nodes plus placing the obstacles."""
    costs_ms: dict[str, list[float]] = defaultdict(list)

    def timed(name: str, run: Callable[..., object]) -> Callable[..., None]:
        def run_timed(*arguments: object) -> None:
            start_s = time.thread_time()
            run(*arguments)
            costs_ms[name].append((time.thread_time() - start_s) * 1000)

        return run_timed

    fluid = FluidGraph(TANK, DT_S)
    nodes = [replace(node, run=timed(node.name, node.run)) for node in fluid.graph.nodes]
    fluid.graph = UpdateGraph(fluid.graph.fields, nodes)
    step, dye_half = timed("step", fluid.step), timed("dye_half", fluid.dye_half)
    for tick in range(WARM_UP_TICKS + TIMED_TICKS):
        step(balls(tick * DT_S))
        dye_half()
    return {name: median(costs[WARM_UP_TICKS:]) for name, costs in costs_ms.items()}


def measure() -> Iterator[Figure]:
    costs_ms = node_costs()
    dearest = sorted(costs_ms, key=costs_ms.__getitem__, reverse=True)[1:5]
    detail = ", ".join(f"{name} {costs_ms[name]:.1f}" for name in dearest)
    yield Figure("Fluid step at 410x256, 50 moving balls", costs_ms["step"], "ms", detail=detail)
