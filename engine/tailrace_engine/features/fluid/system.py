"""The system that gives physics the load of the water on each body."""

import numpy as np

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.system import Phase, System, Tick, part, prefixed
from tailrace_engine.features.fields.system import Fields
from tailrace_engine.features.fluid.coupling import FluidCoupling
from tailrace_engine.features.fluid.swimmers import Swimmers
from tailrace_engine.features.fluid.volume import BodyVolume
from tailrace_engine.features.physics.ice import IceBodies
from tailrace_engine.features.physics.system import Physics
from tailrace_engine.features.shapes.groups import ShapeGroups
from tailrace_runtime.arrays import Array, Arrays
from tailrace_scene.model.scene import Scene


class FluidForces(System):
    """Holds a FluidCoupling for each flow, and adds their loads to physics."""

    name = "fluid"
    phase = Phase.FORCES
    reads = ("entities", "fields", "awake pools")
    adds = ("loads",)

    def __init__(
        self,
        scene: Scene,
        fields: Fields,
        entities: Entities,
        physics: Physics,
        shapes: ShapeGroups,
    ) -> None:
        self.couplings = {
            name: FluidCoupling(scene, name, fields, entities, physics, shapes)
            for name in fields.flows
        }
        """By the names of the flows' fields."""
        self._entities, self._physics = entities, physics
        self._swimmers = Swimmers(scene, list(self.couplings.values()), entities, physics)

    def depth_of(self, body: int) -> tuple[float, float]:
        """For a row of Bodies: the share of its area that is under water, and its depth."""
        entities, found = self._entities, (0.0, 0.0)
        volume = BodyVolume(entities, np.array([body]))
        placed, layers = volume.placed(), entities.tree.layer[entities.hierarchy.body_rows[[body]]]
        for coupling in (
            coupling for coupling in self.couplings.values() if coupling.is_loaded and len(placed)
        ):
            areas, wet_areas, _, depths, _ = coupling.probe.read(
                placed, volume.owners, coupling.has_layers(layers)
            )
            found = max(found, (float(wet_areas[0] / areas[0]), float(depths[0])))
        return found

    def step(self, tick: Tick) -> None:
        if not tick.span:
            return
        total: dict[int, list[float]] = {}
        running = (
            coupling
            for coupling in self.couplings.values()
            if coupling.is_loaded and not coupling.is_asleep
        )
        for coupling in running:
            for entity_id, load in zip(
                *(values.tolist() for values in coupling.load()), strict=True
            ):
                if entity_id in total:
                    load = [one + other for one, other in zip(total[entity_id], load, strict=True)]
                if any(load):  # even a force of zero would wake it
                    total[entity_id] = load
        self._physics.add_loads(total)
        self._swimmers.step(tick.span)

    def save(self) -> Arrays:
        saved: dict[str, Array] = prefixed("/swimmers", self._swimmers.save())
        if len(ice := self._physics.ice.bodies):
            saved |= prefixed("/ice", ice.save())
        for name, coupling in self.couplings.items():
            saved |= prefixed(name, coupling.save())
        return saved

    def load(self, saved: Arrays) -> None:
        self._swimmers.load(part("/swimmers", saved))
        ice = self._physics.ice
        ice.colliders.clear()
        if len(ice.bodies) or part("/ice", saved):
            ice.bodies.load(part("/ice", saved) or IceBodies().save())
        for name, coupling in self.couplings.items():
            coupling.restore(part(name, saved))
        if not ice.colliders.keys() >= set(ice.bodies.ids.tolist()):
            raise ValueError("some ice has a body, but no cells")
