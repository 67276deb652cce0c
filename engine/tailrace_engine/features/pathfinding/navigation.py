"""A world's navigators, and which of its colliders each must go round."""

from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache

from tailrace_engine.features.pathfinding.navigator import Navigator
from tailrace_engine.features.pathfinding.obstacles import Pieces
from tailrace_engine.features.physics.ice import FIRST_ICE_ID
from tailrace_engine.features.physics.queries import shapes_covering
from tailrace_engine.features.physics.records import KINEMATIC, NONE, State
from tailrace_engine.features.physics.space import Space
from tailrace_engine.features.physics.system import Physics
from tailrace_runtime.arrays import Array

_NAVIGATORS_MAX = 8
_RADIUS_LEAST = 1e-3  # a mere point would slip between two pieces of one wall


@dataclass
class _Kept:
    """A navigator, and what its obstacles were last made from."""

    navigator: Navigator
    static: Pieces | None = None
    static_key: tuple[Space, int] | None = None
    moving_key: bytes | None = None


class Navigation:
    """Gives the navigator for a radius and some layers, with the colliders as they are now."""

    def __init__(self, physics: Physics) -> None:
        self._physics = physics
        self._kept = LRUCache[tuple[float, int], _Kept](_NAVIGATORS_MAX)

    def navigator(self, radius: float, layer_mask: int, ends: Array) -> Navigator:
        """A kinematic body on one of the points `ends` is the traveller or its goal, not a wall."""
        space, key = self._physics.space, (max(radius, _RADIUS_LEAST), layer_mask)
        space.sync()
        if key not in self._kept:
            self._kept[key] = _Kept(Navigator(key[0]))
        kept, state = self._kept[key], space.state
        if kept.static is None or kept.static_key != (space, space.static_version):
            slots = state.static.shapes[state.static.shapes != NONE]
            kept.static = Pieces.of(state, _solid(state, slots, layer_mask))
            kept.static_key, kept.moving_key = (space, space.static_version), None
        slots = state.movers[state.bodies["kind"][state.shapes["body"][state.movers]] == KINEMATIC]
        moving = None
        if len(slots := _solid(state, slots, layer_mask)):
            slots = _not_on(space, slots, ends)
            moving = Pieces.of(state, slots)
        if kept.moving_key != (moving_key := moving.keys.tobytes() if moving else b""):
            kept.navigator.set_obstacles(kept.static.joined(moving or Pieces.of(state, slots)))
            kept.moving_key = moving_key
        return kept.navigator


def _solid(state: State, slots: Array, layer_mask: int) -> Array:
    shapes = state.shapes
    is_solid = (shapes["layer"][slots] & layer_mask != 0) & ~shapes["is_sensor"][slots]
    found: Array = slots[is_solid & (shapes["entity"][slots] < FIRST_ICE_ID)]
    return found


def _not_on(space: Space, slots: Array, points: Array) -> Array:
    """Some shapes, less those of any body that covers one of some points."""
    space.fit()
    bodies = space.state.shapes["body"][slots]
    covering = shapes_covering(space, slots, points)
    found: Array = slots[~np.isin(bodies, bodies[covering])] if covering.any() else slots
    return found
