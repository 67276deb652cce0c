"""Characters in water: it bears them up, slows them and carries them."""

from collections.abc import Sequence

import numpy as np

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.tables.components import NO_ENTITY
from tailrace_engine.features.fluid.buoyancy import changes_of_velocity
from tailrace_engine.features.fluid.coupling import FluidCoupling
from tailrace_engine.features.fluid.volume import BodyVolume, volume_key
from tailrace_engine.features.physics.system import Physics
from tailrace_runtime.arrays import Array, Arrays
from tailrace_scene.features.physics.model import Character
from tailrace_scene.model.scene import Scene

_ADDED_MASS = 0.5  # of the water that it displaces, which it must move along with it
_DRAG_RATE = 5.0  # per second, for its own mass of water; this stills its bobbing in a few swings
_DRAG = 0.5  # half of a blunt body's drag coefficient
_MASS_UNSTATED = Character().mass


class Swimmers:
    """Applies buoyancy, drag and currents to the characters that are in water."""

    def __init__(
        self, scene: Scene, couplings: Sequence[FluidCoupling], entities: Entities, physics: Physics
    ) -> None:
        self._couplings, self._entities, self._physics = couplings, entities, physics
        self._gravity, self._tick_s = np.array(scene.physics.gravity, float), 1 / scene.tick_hz
        self._has_gravity = any(scene.physics.gravity)
        self._rects = np.array([coupling.probe.rect for coupling in couplings]).reshape(-1, 4)
        self._volume: tuple[object, BodyVolume] | None = None
        self._steered = np.empty(0, np.int64)
        """With no gravity: those whose velocity a script has ever changed."""

    def step(self, span: float) -> None:
        """Call after the scripts, and before physics. `span` is the step's length, in ticks."""
        entities, table = self._entities, self._entities.characters
        self._physics.drifts = {}
        if not (len(table) and self._couplings):
            return
        if self._volume is None or self._volume[0] != volume_key(entities):
            self._volume = (
                volume_key(entities),
                BodyVolume(entities, entities.bodies.rows(table.ids)),
            )
        volume = self._volume[1]
        near = [self._couplings[index] for index in volume.near(self._rects)]
        near = [coupling for coupling in near if coupling.is_loaded]
        if self._has_gravity and not near:
            return
        placed, layers = volume.placed(), entities.tree.layer[entities.tree.rows(table.ids)]
        is_changed = self._changed_by_scripts(volume.bodies)
        wishes = entities.swimming.rows(table.ids)
        is_willing = np.append(entities.swimming.swims, False)[wishes]
        has_moved = np.array([i in self._physics.walked for i in table.ids.tolist()])
        is_free = has_moved & ~self._is_left_to_script(is_changed)
        may_swim = np.where(wishes < 0, is_free, is_willing)
        for coupling in near:
            is_obstacle = coupling.has_layers(layers)
            submersion = coupling.probe.read(placed, volume.owners, is_obstacle)
            swims = may_swim & (submersion.wet_areas > 0)
            if not coupling.has_surface:  # it may stand for smoke or air
                swims &= is_willing | is_obstacle | (table.mass != _MASS_UNSTATED)
            if len(rows := np.flatnonzero(swims)):
                may_swim[rows] = False  # where fluids overlap, the first has it
                areas, wet_areas, waterlines, _, water = (part[rows] for part in submersion)
                amounts = (
                    np.sqrt(areas),
                    coupling.density * wet_areas,
                    coupling.density * waterlines,
                )
                self._swim(rows, volume.bodies[rows], is_changed[rows], water, *amounts, span)

    def save(self) -> Arrays:
        if not (self._couplings and (walked := self._physics.walked)):
            return {}
        velocities = np.array(list(walked.values()), np.float64)
        return {"ids": np.array(list(walked)), "velocities": velocities, "steered": self._steered}

    def load(self, saved: Arrays) -> None:
        self._steered = saved.get("steered", self._steered[:0]).astype(np.int64)
        self._physics.walked = {}
        if saved:
            each = zip(saved["ids"].tolist(), saved["velocities"].tolist(), strict=True)
            self._physics.walked = {i: [x, y] for i, (x, y) in each}

    def _changed_by_scripts(self, bodies: Array) -> Array:
        """Whether a script changed each character's velocity on each axis since its last move.

        A new character counts as unchanged.
        """
        walked, now = self._physics.walked, self._entities.motion.velocity[bodies]
        ids = self._entities.characters.ids.tolist()
        is_changed: Array = now != [walked.get(i, own) for i, own in zip(ids, now, strict=True)]
        return is_changed

    def _is_left_to_script(self, is_changed: Array) -> Array:
        """Which characters a script swims for, so that the engine does not.

        A script that does its own swimming has to work against gravity in every tick.

        With no gravity it could write the same velocity unseen, so one change counts for good.
        """
        if self._has_gravity:
            return is_changed[:, 1]
        ids = self._entities.characters.ids
        is_steered: Array = is_changed.any(axis=1) | np.isin(ids, self._steered)
        self._steered = ids[is_steered]
        return is_steered

    def _swim(
        self,
        rows: Array,
        bodies: Array,
        is_changed: Array,
        water: Array,
        sizes: Array,
        displaced: Array,
        stiffness: Array,
        span: float,
    ) -> None:
        dt_s = self._tick_s * span
        table, motion = self._entities.characters, self._entities.motion
        masses, velocities = table.mass[rows], motion.velocity[bodies]
        inertias = masses + _ADDED_MASS * displaced
        # Feet on the ground hold against a current as far as the water leaves them weight.
        buoyed = displaced / np.maximum(masses, displaced)
        is_standing = table.ground[rows] != NO_ENTITY
        current = water * np.where(is_standing, buoyed, 1)[:, None]
        # What a script has set is its stroke through the water, and the current comes on top.
        drifts = np.where(is_changed, water * buoyed[:, None], 0)
        slips = np.where(is_changed & (self._gravity != 0), 0, current) - velocities
        rates = displaced / inertias * (_DRAG_RATE + _DRAG * np.hypot(*slips.T) / sizes)
        changes = changes_of_velocity(
            masses, displaced, inertias, stiffness, np.full(len(rows), np.inf), rates,
            slips, self._gravity, dt_s,
        )  # fmt: skip
        # Drag shows in its velocity, so that the next stroke is seen, but takes nothing from this.
        drifts -= changes * (is_changed & (self._gravity == 0))
        after = velocities + changes
        # The controller adds gravity itself, unless the character keeps to the ground.
        stays = is_standing & (after[:, 1] <= 0) & self._has_gravity
        after[~stays] -= self._gravity * dt_s
        after[stays, 1] = drifts[stays, 1] = 0
        motion.velocity[bodies] = after
        motion.version += 1
        each = zip(table.ids[rows].tolist(), drifts.view(complex).ravel().tolist(), strict=True)
        self._physics.drifts = {**self._physics.drifts, **dict(each)}
