"""Flow past a cylinder in a channel: case 2D-2 of Schäfer and Turek (1996), at Re 100."""

import numpy as np

from tests.worlds import circle, handle, make_world

DIAMETER, MEAN_SPEED = 0.1, 1.0
PROBE = 0.4, 0.2


def wake(cells_across: int, tick_hz: int, seconds: float):
    """The world at the end, and at each tick the sideways velocity behind the cylinder."""
    grid = {"cells": [22 * cells_across, round(4.1 * cells_across)], "rect": [0, 0, 2.2, 0.41]}
    edges = {"left": {"inflow": ["4 * 1.5 * y * (0.41 - y) / pow(0.41, 2)", 0]}, "right": "open"}
    world = make_world(
        {"position": [0.2, 0.2], "shape": circle(DIAMETER / 2)},
        tick_hz=tick_hz,
        fields={"solid": {**grid, "distance": {"layers": ["default"]}}},
        fluids={"water": {**grid, "obstacles": "solid", "viscosity": 0.001, "edges": edges}},
    )
    sway = []
    for _ in range(round(seconds * tick_hz)):
        world.step()
        sway.append(handle(world).fluid().velocity_at(PROBE)[1])
    return world, np.array(sway)


def strouhal(sway: np.ndarray, tick_hz: int) -> float:
    """From the rising zero crossings of the last two seconds."""
    late = sway[-2 * tick_hz :] - sway[-2 * tick_hz :].mean()
    before = np.flatnonzero((late[:-1] < 0) & (late[1:] >= 0))
    crossings = before + late[before] / (late[before] - late[before + 1])
    return float(tick_hz / np.diff(crossings).mean() * DIAMETER / MEAN_SPEED)
