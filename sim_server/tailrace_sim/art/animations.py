"""Tells scripts when animations end."""

from tailrace.script import AnimationEnd
from tailrace_sim.scripting.entity import EntityHandle
from tailrace_sim.scripting.reach import Reach
from tailrace_sim.systems.scripts import Scripts
from tailrace_sim.world.components import NO_ENTITY
from tailrace_sim.world.system import System, Tick


class Animations(System):
    name = "animations"

    def __init__(self, reach: Reach, scripts: Scripts) -> None:
        self._reach, self._scripts = reach, scripts

    def step(self, tick: Tick) -> None:
        entities, sprites = self._reach.entities, self._reach.entities.sprites
        for entity_id in sprites.ids[sprites.ends == tick.number].tolist() if len(sprites) else ():
            # An earlier hook may have destroyed it, or played something else.
            if sprites.values(entity_id)[-1:] == [tick.number]:
                entity = EntityHandle(self._reach, entity_id)
                hearers = NO_ENTITY, *entities.paths.ancestry(entity_id)
                event = AnimationEnd(entity, entity.animation or "")
                self._scripts.call_owners("on_animation_end", dict.fromkeys(hearers, event))
