"""Small fluids in ordinary scenes, with obstacles that are given by formulas."""

import hashlib
import math
from dataclasses import dataclass

import numpy as np

from tailrace_engine.core.system import Tick
from tailrace_engine.features.fields.system import Fields
from tailrace_engine.features.graphs.system import Graphs
from tailrace_engine.flow.lattice import interior
from tailrace_engine.flow.readout import sample_velocity
from tailrace_engine.flow.solids import FIXED, Obstacles
from tailrace_engine.flow.splats import Splat
from tests.worlds import make_world

DT_S = 1 / 60
CELL = 0.01


@dataclass
class Solid:
    distance: np.ndarray
    velocity: np.ndarray


class Tank:
    """A fluid whose lower left corner is the origin. Its arrays have row 0 at the bottom."""

    def __init__(self, columns, rows, cell=CELL, **keys):
        self.width, self.height = columns * cell, rows * cell
        fluid = {"cells": (columns, rows), "rect": (0, 0, self.width, self.height), **keys}
        # Its obstacles are no entities, so they could not wake it.
        self.world = make_world(fluids={"w": fluid | {"sleeps": False}})
        self.x, self.y = (np.indices((rows, columns))[::-1] + 0.5) * cell
        fields = self.world.get(Fields)
        self._stored = {
            name: fields.stored(f"w.{name}") for name in ("velocity", "pressure", "dye")
        }

    def step(self, solid=None):
        obstacles = solid and Obstacles(
            np.where(solid.distance <= 0.1 * CELL, FIXED, 0).astype(np.int32), solid.velocity
        )
        self.world.get(Graphs)._couplings["w.velocity"].place = lambda: (obstacles, None)
        self.world.get(Graphs).step(Tick(1, (), entered=1))

    def run(self, ticks, solid=None):
        for _ in range(ticks):
            self.step(solid)

    def splat(self, start, end, radius, velocity, color):
        splat = Splat(self._stored["dye"].lattice, start, end, radius)
        if velocity is not None:
            self._stored["velocity"].blend(splat, np.array(velocity, float), 1)
        if color is not None:
            self._stored["dye"].blend(splat, np.array(color[:3], float), color[3])

    def read(self, name):
        return self.world.field(f"w.{name}")[::-1]

    def velocity_at(self, points):
        return sample_velocity(
            self._stored["velocity"].lattice, self._stored["velocity"].array, points
        )

    def state(self):
        return {name: interior(field.array).copy() for name, field in self._stored.items()}

    def set(self, **fields):
        """Velocity is on left and bottom faces, in cells per tick."""
        for name, values in fields.items():
            interior(self._stored[name].array)[:] = values

    def capsule(self, a, b, radius, velocity=(0, 0)):
        span_x, span_y = b[0] - a[0], b[1] - a[1]
        x, y = self.x - a[0], self.y - a[1]
        along = np.clip((x * span_x + y * span_y) / max(span_x**2 + span_y**2, 1e-12), 0, 1)
        distance = np.hypot(x - along * span_x, y - along * span_y) - radius
        return Solid(
            distance, np.multiply.outer(velocity, distance < 1.5 * CELL).astype(np.float32)
        )

    def ball(self, centre, radius, velocity=(0, 0)):
        return self.capsule(centre, centre, radius, velocity)

    def digest(self):
        return hashlib.sha256(b"".join(a.tobytes() for a in self.state().values())).hexdigest()


def union(*parts):
    distances = np.array([part.distance for part in parts])
    velocities = np.array([part.velocity for part in parts])
    nearest = distances.argmin(axis=0)[None, None]
    return Solid(distances.min(axis=0), np.take_along_axis(velocities, nearest, axis=0)[0])


def busy_tank():
    """Uses every node."""
    jet = {"position": (0.1, 0.2), "radius": 0.05, "velocity": (2, 0.5), "color": "#ff8040"}
    return Tank(83, 45, viscosity=1e-4, vorticity=1, dye_fade=0.3, emitters=(jet,))


def run_busy(tank, ticks):
    for tick in ticks:
        angle = 3 * tick * DT_S
        ball = tank.ball((0.4 + 0.4 * math.sin(angle), 0.2), 0.08, (1.2 * math.cos(angle), 0))
        tank.step(None if tick % 20 > 16 else ball)
