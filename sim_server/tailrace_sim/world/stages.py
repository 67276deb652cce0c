"""The systems of a world, and their order in a tick."""

from tailrace_scene.model.scene import Scene
from tailrace_sim.scripting.registry import Registry
from tailrace_sim.scripting.world import WorldHandle
from tailrace_sim.systems.camera import Camera
from tailrace_sim.systems.distance_fields import DistanceFields
from tailrace_sim.systems.fluids import Fluids
from tailrace_sim.systems.physics import Physics
from tailrace_sim.systems.players import Players
from tailrace_sim.systems.scripts import Scripts
from tailrace_sim.systems.shapes import ShapeGroups
from tailrace_sim.world.components import NO_ENTITY
from tailrace_sim.world.entities import Entities
from tailrace_sim.world.spawn import spawn
from tailrace_sim.world.system import System


class Stages:
    def __init__(self, scene: Scene, seed: int, registry: Registry) -> None:
        self.entities = entities = Entities()
        uses = [(NO_ENTITY, use) for use in scene.scripts] + spawn(entities, scene, scene.entities)
        self.players = players = Players()
        self.camera = camera = Camera(scene)
        self.physics = physics = Physics(scene, entities)
        shapes = ShapeGroups(entities)
        distances = DistanceFields(scene, shapes)
        fluids = Fluids(scene, entities, physics, shapes, distances)
        self.handle = handle = WorldHandle(scene.tick_hz, seed, entities, players, camera, fluids)
        self.scripts = scripts = Scripts(uses, registry, handle, players)

        self.in_order: tuple[System, ...] = (
            entities,
            players,
            scripts,
            physics,
            shapes,
            distances,
            fluids,
            camera,
        )
