"""Fluids: their update graphs, the solids that push them, and the bodies that they carry."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from tailrace_runtime.arrays import Array, Arrays
from tailrace_runtime.sections import FluidSection, Section
from tailrace_scene.color import rgba
from tailrace_scene.model.scene import Scene
from tailrace_scene.outline import CENTRE, outlines
from tailrace_sim.fluid import FluidGraph, Obstacles
from tailrace_sim.physics.system import Physics
from tailrace_sim.systems.distance_fields import DistanceFields, DrawnField
from tailrace_sim.systems.shapes import ShapeGroups
from tailrace_sim.world.distance import draw_velocities
from tailrace_sim.world.entities import Entities
from tailrace_sim.world.system import System, Tick, part, prefixed

_FIELDS: dict[str, Literal["velocity", "pressure", "dye"]] = {
    "velocity": "velocity",
    "pressure": "pressure",
    "dye": "dye",
}
_SOLID_MARGIN_CELLS = 1.5  # the solver reads a solid's velocity on the faces just outside it
_CARRY_RATE = 8.0  # per second: a carried body takes up most of the flow within a quarter second


class Fluids(System):
    name = "fluids"

    def __init__(
        self,
        scene: Scene,
        entities: Entities,
        physics: Physics,
        shapes: ShapeGroups,
        distances: DistanceFields,
    ) -> None:
        self._specs = scene.fluids
        self._entities, self._physics, self._shapes = entities, physics, shapes
        self._distances = distances
        self._carry_share = 1 - math.exp(-_CARRY_RATE / scene.tick_hz)
        self.graphs = {
            name: FluidGraph(spec, 1 / scene.tick_hz) for name, spec in scene.fluids.items()
        }
        self._solid_velocities = {
            spec.obstacles: np.zeros((2, spec.cells[1], spec.cells[0]), np.float32)
            for spec in scene.fluids.values()
            if spec.obstacles is not None
        }

    def step(self, tick: Tick) -> None:
        obstacles = {
            name: self._obstacles(self._distances.drawn[name], velocity)
            for name, velocity in self._solid_velocities.items()
        }
        for index, (name, spec) in enumerate(self._specs.items()):
            self.graphs[name].step(obstacles[spec.obstacles] if spec.obstacles else None)
            self._carry(index, self.graphs[name])

    def _obstacles(self, field: DrawnField, velocity: Array) -> Obstacles:
        _, moving = self._shapes.current()
        carriers = self._entities.hierarchy.carriers[moving.rows]
        solid = field.on_layers(moving) & (carriers >= 0)
        placed = outlines(moving.poses.matrices[solid], moving.shapes.boxes[solid])
        motions = self._physics.motion_at(carriers[solid], placed[:, CENTRE])
        cell = (field.rect[2] - field.rect[0]) / velocity.shape[2]
        velocity.fill(0)
        draw_velocities(velocity, field.rect, placed, motions, _SOLID_MARGIN_CELLS * cell)
        return Obstacles(field.values, velocity)

    def _carry(self, index: int, graph: FluidGraph) -> None:
        entities = self._entities
        carried = np.flatnonzero((entities.bodies.carried_by == index) & ~entities.bodies.kinematic)
        if len(carried):
            positions = entities.transforms.position[entities.hierarchy.body_rows[carried]]
            slip = graph.velocity_at(positions) - entities.motion.velocity[carried]
            entities.motion.velocity[carried] += self._carry_share * slip
            entities.motion.version += 1
            entities.pushed.update(entities.bodies.ids[carried].tolist())

    def save(self) -> Arrays:
        saved: dict[str, Array] = {}
        for name, graph in self.graphs.items():
            saved |= prefixed(name, graph.save())
        return saved

    def load(self, saved: Arrays) -> None:
        for name, graph in self.graphs.items():
            graph.load(part(name, saved))

    def extract(self) -> Iterator[tuple[str, Section]]:
        for name, spec in self._specs.items():
            if spec.draw.visible:
                style = spec.rect, spec.draw.sort_order, rgba(spec.draw.color)
                rect, sort_order, color = map(np.array, style)
                yield name, FluidSection(rect, sort_order, color, self.graphs[name].dye_half())

    def fields(self) -> Sequence[str]:
        return [f"{fluid}.{field}" for fluid in self.graphs for field in _FIELDS]

    def read_field(self, name: str) -> Array:
        fluid, _, field = name.partition(".")
        return self.graphs[fluid].read(_FIELDS[field])
