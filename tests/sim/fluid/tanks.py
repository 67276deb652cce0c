"""Small fluids and analytic obstacles to test with."""

import hashlib
import math

import numpy as np
from numpy.typing import NDArray

from tailrace_scene.model.fluid import Emitter, Fluid
from tailrace_sim.fluid import FluidGraph, Obstacles

DT_S = 1 / 60
CELL = 0.01

Point = tuple[float, float]


class Tank:
    """A fluid whose lower left corner is the origin."""

    def __init__(self, columns: int, rows: int, **keys: object) -> None:
        self.width, self.height = columns * CELL, rows * CELL
        self.spec = Fluid.model_validate(
            {"cells": (columns, rows), "rect": (0, 0, self.width, self.height), **keys}
        )
        self.fluid = FluidGraph(self.spec, DT_S)
        self.x, self.y = (np.indices((rows, columns))[::-1] + 0.5) * CELL

    def run(self, ticks: int, obstacles: Obstacles | None = None) -> None:
        for _ in range(ticks):
            self.fluid.step(obstacles)

    def set(self, **fields: NDArray[np.floating]) -> None:
        """Replaces saved fields. Velocity is on left and bottom faces, in cells per tick."""
        arrays = {name: array.astype(np.float32) for name, array in fields.items()}
        self.fluid.load(self.fluid.save() | arrays)

    def capsule(self, a: Point, b: Point, radius: float, velocity: Point = (0, 0)) -> Obstacles:
        span_x, span_y = b[0] - a[0], b[1] - a[1]
        x, y = self.x - a[0], self.y - a[1]
        along = np.clip((x * span_x + y * span_y) / max(span_x**2 + span_y**2, 1e-12), 0, 1)
        distance = np.hypot(x - along * span_x, y - along * span_y) - radius
        moving = np.multiply.outer(velocity, distance < 1.5 * CELL)
        return Obstacles(distance.astype(np.float32), moving.astype(np.float32))

    def ball(self, centre: Point, radius: float, velocity: Point = (0, 0)) -> Obstacles:
        return self.capsule(centre, centre, radius, velocity)

    def digest(self) -> str:
        return hashlib.sha256(b"".join(a.tobytes() for a in self.fluid.save().values())).hexdigest()


def union(*parts: Obstacles) -> Obstacles:
    distances = np.array([part.distance for part in parts])
    velocities = np.array([part.velocity for part in parts])
    nearest = distances.argmin(axis=0)[None, None]
    return Obstacles(distances.min(axis=0), np.take_along_axis(velocities, nearest, axis=0)[0])


def busy_tank() -> Tank:
    """Uses every node."""
    jet = Emitter(position=(0.1, 0.2), radius=0.05, velocity=(2, 0.5), color="#ff8040")
    return Tank(83, 45, viscosity=1e-4, vorticity=1, dye_fade=0.3, emitters=(jet,))


def run_busy(tank: Tank, ticks: range) -> None:
    for tick in ticks:
        angle = 3 * tick * DT_S
        ball = tank.ball((0.4 + 0.4 * math.sin(angle), 0.2), 0.08, (1.2 * math.cos(angle), 0))
        tank.fluid.step(None if tick % 20 > 16 else ball)
