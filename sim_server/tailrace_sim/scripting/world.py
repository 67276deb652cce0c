"""The handle that scripts hold on their world."""

import random
from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from tailrace_scene.color import rgba
from tailrace_scene.problems import unknown
from tailrace_scene.view import Point
from tailrace_sim.fluid import FluidGraph
from tailrace_sim.scripting.checks import check_point, check_size
from tailrace_sim.scripting.entity import EntityHandle
from tailrace_sim.systems.camera import Camera
from tailrace_sim.systems.fluids import Fluids
from tailrace_sim.systems.players import Player, Players
from tailrace_sim.world.distance import distances_from
from tailrace_sim.world.entities import Entities


class FluidHandle:
    """Implements `tailrace.script.Fluid`."""

    def __init__(self, graph: FluidGraph) -> None:
        self._graph = graph

    def splat(
        self,
        position: Point,
        radius: float,
        *,
        to: Point | None = None,
        velocity: Point | None = None,
        color: str | None = None,
    ) -> None:
        self._graph.splat(
            check_point("position", position),
            check_point("to", position if to is None else to),
            check_size("radius", radius),
            None if velocity is None else check_point("velocity", velocity),
            None if color is None else rgba(color),
        )

    def velocity_at(self, point: Point) -> Point:
        x, y = self._graph.velocity_at(np.array([check_point("point", point)]))[0].tolist()
        return x, y


class WorldHandle:
    """Implements `tailrace.script.World`."""

    def __init__(
        self,
        tick_hz: int,
        seed: int,
        entities: Entities,
        players: Players,
        camera: Camera,
        fluids: Fluids,
    ) -> None:
        self.tick = 0
        self.dt = 1 / tick_hz
        self.random = random.Random(seed)
        self.camera = camera
        self._tick_hz = tick_hz
        self._entities, self._players, self._fluids = entities, players, fluids

    @property
    def time(self) -> float:
        return self.tick / self._tick_hz

    @property
    def players(self) -> Mapping[int, Player]:
        return MappingProxyType(self._players.seated)

    def entity(self, key: str | int) -> EntityHandle:
        if isinstance(key, str):
            return EntityHandle(self._entities, self._entities.paths.find(key))
        if self._entities.tree.row(key) is None:
            raise LookupError(f"no entity has the ID {key}")
        return EntityHandle(self._entities, key)

    def entity_at(self, point: Point, *, within: float = 0) -> EntityHandle | None:
        entities = self._entities
        placed = entities.outlines(np.arange(len(entities.shapes)))
        gaps = np.maximum(distances_from(placed, *check_point("point", point)), 0)
        near = np.flatnonzero(gaps <= within)
        if not len(near):
            return None
        ids = entities.shapes.ids[near]
        sort_orders = entities.hierarchy.sort_orders[entities.tree.rows(ids)]
        return EntityHandle(entities, int(ids[np.lexsort((ids, sort_orders, -gaps[near]))[-1]]))

    def fluid(self, name: str | None = None) -> FluidHandle:
        graphs = self._fluids.graphs
        if name is None:
            if len(graphs) != 1:
                raise LookupError(
                    f"the scene has {len(graphs)} fluids, so name the one that you mean"
                )
            name = next(iter(graphs))
        if name not in graphs:
            raise LookupError(unknown("fluid", name, graphs))
        return FluidHandle(graphs[name])
