"""The stage before physics, which gives it the load of the water on each body."""

from tailrace_runtime.arrays import Array, Arrays
from tailrace_scene.model.scene import Scene
from tailrace_sim.graphs.fields import Fields
from tailrace_sim.immersion.bath import Bath
from tailrace_sim.physics.system import Physics
from tailrace_sim.systems.shapes import ShapeGroups
from tailrace_sim.world.entities import Entities
from tailrace_sim.world.system import System, Tick, part, prefixed


class Immersion(System):
    name = "immersion"

    def __init__(
        self,
        scene: Scene,
        fields: Fields,
        entities: Entities,
        physics: Physics,
        shapes: ShapeGroups,
    ) -> None:
        self.baths = {
            name: Bath(scene, name, fields, entities, physics, shapes) for name in fields.flows
        }
        """By the names of the flows' fields."""
        self._physics = physics

    def step(self, tick: Tick) -> None:
        total: dict[int, list[float]] = {}
        for bath in self.baths.values():
            for entity_id, load in zip(*(values.tolist() for values in bath.load()), strict=True):
                if entity_id in total:
                    load = [one + other for one, other in zip(total[entity_id], load, strict=True)]
                if any(load):  # even a force of zero would wake it
                    total[entity_id] = load
        self._physics.loads = total

    def save(self) -> Arrays:
        saved: dict[str, Array] = {}
        for name, bath in self.baths.items():
            saved |= prefixed(name, bath.loads.save())
        return saved

    def load(self, saved: Arrays) -> None:
        for name, bath in self.baths.items():
            bath.loads.load(part(name, saved))
