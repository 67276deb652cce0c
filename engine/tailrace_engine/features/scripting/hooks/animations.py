"""Calls scripts when animations end, and destroys the emitters that are done."""

from typing import Any

import numpy as np

from tailrace.script import AnimationEnd
from tailrace_engine.core.system import Phase, System, Tick
from tailrace_engine.core.tables.components import NO_ENTITY
from tailrace_engine.core.tables.specs import TimedSpecs
from tailrace_engine.features.scripting.context import ScriptContext
from tailrace_engine.features.scripting.handles.entity import EntityHandle
from tailrace_engine.features.scripting.system import Scripts
from tailrace_scene.features.particles.model import Particles


class AnimationHooks(System):
    """The system that calls the hook for each animation that ends in this tick."""

    name = "animations"
    phase = Phase.ANIMATION
    reads = ("entities",)
    writes = ("entities",)

    def __init__(self, context: ScriptContext, scripts: Scripts) -> None:
        self._context, self._scripts = context, scripts
        self._particles = context.entities.timed_table_of(Particles)

    def step(self, tick: Tick) -> None:
        entities, sprites = self._context.entities, self._context.entities.sprites
        if not (len(sprites) or len(self._particles)):
            return
        reached = entities.clock.reached
        for entity_id in _ending(sprites, reached):
            # An earlier hook may have destroyed it, or played something else.
            if (row := sprites.values(entity_id)) and row[-1] in reached:
                entity = EntityHandle(self._context, entity_id)
                hearers = NO_ENTITY, *entities.paths.ancestry(entity_id)
                event = AnimationEnd(entity, entity.animation or "")
                self._scripts.call_owners("on_animation_end", dict.fromkeys(hearers, event))
        if done := _ending(self._particles, reached):
            self._context.editor.destroy(np.array(done))


def _ending(table: TimedSpecs[Any], reached: range) -> list[int]:
    if not (len(table) and reached):
        return []
    ids: list[int] = table.ids[(table.ends >= reached.start) & (table.ends < reached.stop)].tolist()
    return ids
