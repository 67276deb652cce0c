"""The stage before physics, which gives it the drag of the air on each body."""

import numpy as np

from tailrace_runtime.arrays import Arrays
from tailrace_scene.graphs.checked import checked
from tailrace_scene.model.nodes import Blow
from tailrace_scene.model.scene import Scene
from tailrace_sim.air.currents import STILL_AIR, sample_velocities
from tailrace_sim.air.wind.breeze import Breeze
from tailrace_sim.graphs.fields import Fields
from tailrace_sim.physics.records import IDLE_SPEED
from tailrace_sim.physics.system import Physics
from tailrace_sim.systems.shapes import ShapeGroups
from tailrace_sim.world.entities import Entities
from tailrace_sim.world.system import System, Tick


class Wind(System):
    name = "wind"

    def __init__(
        self,
        scene: Scene,
        seed: int,
        fields: Fields,
        entities: Entities,
        physics: Physics,
        shapes: ShapeGroups,
    ) -> None:
        self.breeze: Breeze | None = None
        """The blow node runs it, among the graphs."""
        self.field: str | None = None
        self.current = STILL_AIR
        self._entities, self._physics, self._tick_hz = entities, physics, scene.tick_hz
        if (step := checked(scene).plan.wind) is not None:
            assert isinstance(step.node, Blow)
            grid, stored = fields.specs[step.grid], fields.stored(step.grid)
            self.breeze = Breeze(scene, step.node, grid, stored, entities, shapes, seed)
            self.field, self.current = step.grid, self.breeze.current

    def step(self, tick: Tick) -> None:
        drags, motion = self._entities.drags, self._entities.motion
        if not len(drags):
            return
        rows = motion.rows(drags.ids)
        centres, lightness = self._physics.inertia(rows)
        slips = np.empty((len(rows), 3))
        wind = np.empty((len(rows), 2))
        sample_velocities(*self.current, centres, wind)
        slips[:, :2], slips[:, 2] = wind - motion.velocity[rows], -motion.spin[rows]
        # A higher rate would overshoot the wind within a tick.
        pushes = slips * np.minimum(drags.rate, self._tick_hz)[:, None]
        forces = np.divide(pushes, lightness, out=np.zeros_like(pushes), where=lightness > 0)
        is_felt = np.abs(slips).max(axis=1) > IDLE_SPEED  # any load keeps a body awake
        loads = dict(zip(drags.ids[is_felt].tolist(), forces[is_felt].tolist(), strict=True))
        for entity_id, load in self._physics.loads.items():
            own = loads.get(entity_id, (0, 0, 0))
            loads[entity_id] = [one + other for one, other in zip(own, load, strict=True)]
        self._physics.loads = loads

    def save(self) -> Arrays:
        return self.breeze.save() if self.breeze else {}

    def load(self, saved: Arrays) -> None:
        if self.breeze:
            self.breeze.load(saved)
