"""The moving shapes on a flow's obstacle layers, and how their bodies yield to it."""

import math

import numpy as np

from tailrace_runtime.arrays import Array
from tailrace_scene.outline import CENTRE, HALF_SIZE, RADIUS, area_and_moment, half_extents
from tailrace_sim.physics.system import Physics
from tailrace_sim.world.components import JOINT_KINDS, NO_ENTITY
from tailrace_sim.world.entities import Entities

# Physics knows nothing of the water that a body must move along with it. So to a far lighter body,
# the least error in a load would be a blow. Such a body keeps its weight, and takes the inertia of
# this share of a disc of water round it.
_INERTIA_LEAST = 0.15


class Afloat:
    """The dynamic bodies that some outlines belong to. Its arrays have a row for each body."""

    def __init__(
        self, physics: Physics, placed: Array, carriers: Array, rect: Array, density: float
    ) -> None:
        self.rows, owners = np.unique(carriers, return_inverse=True)
        """In the table of bodies."""
        self.centres, self._lightness = physics.inertia(self.rows)
        count, areas = len(self.rows), area_and_moment(placed)[0]
        self.areas = np.bincount(owners, areas, count)

        centres, extents = placed[:, CENTRE], half_extents(placed)
        lows, highs = (np.clip(centres + way * extents, rect[:2], rect[2:]) for way in (-1, 1))
        inside = areas * ((highs - lows) / (2 * extents)).prod(axis=1)
        arms = (lows + highs) / 2 - self.centres[owners]
        self.displaced = np.stack(
            [density * np.bincount(owners, inside * part, count) for part in (1, *arms.T)], axis=1
        )
        """The mass of water that it displaces, and that times its x and y from the centre."""

        corners = np.linalg.norm(placed[:, HALF_SIZE] - placed[:, RADIUS, None], axis=1)
        spans = np.linalg.norm(centres - self.centres[owners], axis=1) + corners + placed[:, RADIUS]
        radii = np.zeros(count)
        np.maximum.at(radii, owners, spans)
        self._least = _INERTIA_LEAST * math.pi * radii**2 * self.displaced[:, 0] / self.areas
        self.yields = 1 / np.maximum(self._least * self._lightness[:, 0], 1)
        """Its own mass over the inertia that it has in the water."""

    def surface(self, wetness: Array, is_grain: Array, is_stuck: Array) -> None:
        """At a free surface, the pressure bears up all but grains, and ice holds a body still."""
        self.displaced = self.displaced * (wetness * is_grain)[:, None]
        self.yields = ~is_stuck / np.maximum(self._least * wetness * self._lightness[:, 0], 1)

    def load(self, water: Array, gravity: Array) -> Array:
        """What physics must apply, for the water's load and buoyancy to have their effect."""
        mass, moment_x, moment_y = self.displaced.T
        weight = gravity / self._lightness[:, :1]
        force = water[:, :2] - mass[:, None] * gravity
        torque = water[:, 2] - (moment_x * gravity[1] - moment_y * gravity[0])
        yields = self.yields[:, None]
        return np.column_stack([force * yields + weight * (yields - 1), torque * self.yields])

    def freedom(self, entities: Entities) -> tuple[Array, Array]:
        """The point that each turns about, and one over its (mass, mass, moment) there.

        One that is pivoted to the world can only turn, and one that is pivoted twice cannot move.
        """
        joints, centres = entities.joints, self.centres.copy()
        lightness = self._lightness * self.yields[:, None]
        is_pivot = (joints.kind == JOINT_KINDS.index("pivot")) & (joints.other == NO_ENTITY)
        places = {row: place for place, row in enumerate(self.rows.tolist())}
        rows = entities.bodies.rows(joints.body[is_pivot]).tolist()
        for row, pivot in zip(rows, joints.anchors[is_pivot, 2:], strict=True):
            if (place := places.get(row)) is not None:
                shift, _, turn = lightness[place]
                arm = pivot - centres[place]
                centres[place] = pivot
                lightness[place] = 0, 0, shift and turn * shift / (shift + turn * (arm @ arm))
        return centres, lightness
