"""One flow, and the bodies in it."""

from dataclasses import replace

import numpy as np

from tailrace_runtime.arrays import Array
from tailrace_scene.model.scene import Scene
from tailrace_sim.fluid.pressure.coupling import Bodies
from tailrace_sim.fluid.solids import Obstacles
from tailrace_sim.graphs.fields import Fields
from tailrace_sim.immersion.drawing import Drawing
from tailrace_sim.immersion.forces import Forces, Immersed, Loads
from tailrace_sim.immersion.occupants import Occupants
from tailrace_sim.physics.system import Physics
from tailrace_sim.systems.shapes import ShapeGroups
from tailrace_sim.world.entities import Entities


class Bath:
    """In each tick call `load` before physics, `place` after it, and `push` after the graphs."""

    def __init__(
        self,
        scene: Scene,
        name: str,
        fields: Fields,
        entities: Entities,
        physics: Physics,
        shapes: ShapeGroups,
    ) -> None:
        spec = fields.specs[name]
        assert spec.flow is not None
        solid = fields.specs[spec.flow.obstacles].distance if spec.flow.obstacles else None
        layer_mask = scene.layer_mask(solid.layers) if solid else 0
        index = list(scene.flows().values()).index(name)
        self._spec, self._fields, self._gravity = spec.flow, fields, np.array(scene.physics.gravity)
        self._occupants = Occupants(entities, shapes, spec, layer_mask, index)
        self._drawing = Drawing(spec, self._occupants, physics) if solid else None
        self._forces = Forces(name, fields, entities, physics, self._occupants)
        self._immersed: Immersed | None = None

    @property
    def loads(self) -> Loads:
        return self._forces.loads

    def load(self) -> tuple[Array, Array]:
        """Bodies' IDs, and the force and torque that physics must apply to each."""
        return self._forces.load(self._occupants.roster(), self._gravity)

    def place(self) -> tuple[Obstacles | None, Bodies | None]:
        """The flow's solids, as they stand now."""
        roster, self._immersed = self._occupants.roster(), None
        if self._drawing is None:
            return None, None
        if not len(roster.ids):
            return self._drawing.draw(roster, np.empty(0, np.bool_)), None
        self._immersed = immersed = self._forces.immerse(roster)
        obstacles = self._drawing.draw(roster, immersed.is_large)
        if not immersed.is_large.any():
            return obstacles, None
        if self._spec.level and self._spec.obstacles:
            obstacles = replace(obstacles, distances=self._fields.read(self._spec.obstacles)[0])
        return obstacles, immersed.large

    def push(self) -> None:
        self._forces.push(self._occupants.roster(), self._immersed)
