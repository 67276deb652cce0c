"""The system that gives physics the wind's drag on each body."""

import numpy as np

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.system import Phase, Seed, System, Tick
from tailrace_engine.features.fields.system import Fields
from tailrace_engine.features.physics.records import IDLE_SPEED
from tailrace_engine.features.physics.system import Physics
from tailrace_engine.features.shapes.groups import ShapeGroups
from tailrace_engine.features.wind.currents import STILL_AIR, sample_velocities
from tailrace_engine.features.wind.field import WindField
from tailrace_runtime.arrays import Arrays
from tailrace_scene.checks.expressions import checked
from tailrace_scene.features.graphs.model import Blow
from tailrace_scene.model.scene import Scene


class WindSystem(System):
    """Holds the world's wind for other systems to sample, and applies its drag to bodies."""

    name = "wind"
    phase = Phase.FORCES
    reads = ("entities", "fields")
    adds = ("loads",)

    def __init__(
        self,
        scene: Scene,
        seed: Seed,
        fields: Fields,
        entities: Entities,
        physics: Physics,
        shapes: ShapeGroups,
    ) -> None:
        self.wind_field: WindField | None = None
        """The simulated wind. The blow node steps it, among the graphs."""
        self.field: str | None = None
        self.current = STILL_AIR
        self._entities, self._physics, self._tick_hz = entities, physics, scene.tick_hz
        if (step := checked(scene).plan.wind) is not None:
            assert isinstance(step.node, Blow)
            grid, stored = fields.specs[step.grid], fields.stored(step.grid)
            self.wind_field = WindField(scene, step.node, grid, stored, entities, shapes, seed.bits)
            self.field, self.current = step.grid, self.wind_field.current

    def step(self, tick: Tick) -> None:
        drags, motion = self._entities.drags, self._entities.motion
        if not (len(drags) and tick.span):
            return
        rows = motion.rows(drags.ids)
        centres, inverse_mass = self._physics.inertia(rows)
        slips = np.empty((len(rows), 3))
        wind = np.empty((len(rows), 2))
        sample_velocities(*self.current, centres, wind)
        slips[:, :2], slips[:, 2] = wind - motion.velocity[rows], -motion.spin[rows]
        # A higher rate would overshoot the wind within a tick.
        pushes = slips * np.minimum(drags.rate, self._tick_hz)[:, None]
        forces = np.divide(pushes, inverse_mass, out=np.zeros_like(pushes), where=inverse_mass > 0)
        is_felt = np.abs(slips).max(axis=1) > IDLE_SPEED  # any load keeps a body awake
        loads = dict(zip(drags.ids[is_felt].tolist(), forces[is_felt].tolist(), strict=True))
        self._physics.add_loads(loads)

    def save(self) -> Arrays:
        return self.wind_field.save() if self.wind_field else {}

    def load(self, saved: Arrays) -> None:
        if self.wind_field:
            self.wind_field.load(saved)
