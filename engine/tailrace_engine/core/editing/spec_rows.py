"""Converts between an entity's keys and its rows, for components that are kept as specs."""

import json
import math
from typing import Any

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.tables.components import NEVER
from tailrace_engine.core.tables.specs import Specs
from tailrace_engine.core.tables.table import Table
from tailrace_scene.core.spec import Spec
from tailrace_scene.features.masks.model import Visibility
from tailrace_scene.features.particles.model import Particles
from tailrace_scene.features.shapes.style import Style
from tailrace_scene.features.sprites.model import Sprite
from tailrace_scene.model.entity import DRAWABLES, Entity

_TICKS_MAX = 2**62


SPEC_KEYS = frozenset({*DRAWABLES, "properties", *Style.model_fields, *Visibility.model_fields})


def spec_rows(entities: Entities, entity: Entity) -> dict[Table, tuple[Any, ...]]:
    """An entity's spec rows, without IDs.

    Raises ValueError if a sprite does not suit its picture.
    """
    rows: dict[Table, tuple[Any, ...]] = {}
    if SPEC_KEYS.isdisjoint(entity.model_fields_set):
        return rows
    for part in entity.drawables():
        table = entities.drawables[part.key]
        if isinstance(part, Sprite):
            rows[table] = sprite_row(entities, part)
        else:
            spec = Spec.of(table.model, part)
            length_ms = (
                1000 * part.done_s
                if isinstance(part, Particles) and part.destroy_when_done
                else math.inf
            )
            rows[table] = (spec, *_timing(entities, 0, 1, length_ms)) if part.is_timed else (spec,)
    if entity.properties:
        rows[entities.properties] = (json.dumps(entity.properties),)
    groups: tuple[Specs[Any], ...] = entities.styles, entities.visibility
    for table in groups:
        if given := entity.model_fields_set & table.model.model_fields.keys():
            spec = Spec.of(table.model, table.model(**{key: getattr(entity, key) for key in given}))
            if spec.encoded != "{}":
                rows[table] = (spec,)
    return rows


def sprite_row(entities: Entities, sprite: Sprite, played_ms: float = 0) -> tuple[Any, ...]:
    spec, library = Spec.of(Sprite, sprite), entities.library
    timeline = library.sprite(spec).timeline
    length_ms = math.inf if timeline is None else timeline.length_ms
    return spec, *_timing(entities, played_ms, sprite.speed, length_ms)


def _timing(
    entities: Entities, played_ms: float, speed: float, length_ms: float
) -> tuple[int, float, int]:
    """The columns of TimedSpecs, for what has played so far by now."""
    clock, library, ends = entities.clock, entities.library, NEVER
    if speed and played_ms + 1e-6 < length_ms:
        ticks = (length_ms - played_ms) / speed * library.art.tick_hz / 1000 + clock.fraction
        ends = clock.whole + max(math.ceil(ticks - 1e-9), 1) if ticks < _TICKS_MAX else NEVER
    return clock.whole, played_ms - float(library.elapsed_ms(clock.fraction)) * speed, ends


def continued(entities: Entities, entity_id: int, sprite: Sprite) -> tuple[Any, ...]:
    """A sprite's new row. An animation that it was already playing keeps its place."""
    if row := entities.sprites.values(entity_id):
        spec, since, played_ms, ends = row
        old = spec.value
        if (old.atlas, old.animation) == (sprite.atlas, sprite.animation):
            if old.speed == sprite.speed:
                return Spec.of(Sprite, sprite), since, played_ms, ends
            played_ms += float(entities.library.elapsed_ms(entities.clock.now - since)) * old.speed
            return sprite_row(entities, sprite, played_ms)
    return sprite_row(entities, sprite)


def set_opacity(entities: Entities, entity_id: int, opacity: float) -> None:
    """As an edit of that key would, but quickly enough for a tween."""
    old = entities.visibility.get(entity_id) or Visibility()
    if opacity != old.opacity:
        spec = Spec.of(Visibility, old.model_copy(update={"opacity": opacity}))
        entities.visibility.put(entity_id, None if spec.encoded == "{}" else (spec,))


def spec_keys(entities: Entities, entity_id: int) -> dict[str, object]:
    """Undoes `spec_rows`."""
    keys: dict[str, object] = {}
    for key, table in entities.drawables.items():
        if row := table.values(entity_id):
            keys[key] = row[0].as_keys()
    if row := entities.properties.values(entity_id):
        keys["properties"] = json.loads(row[0])
    for table in entities.styles, entities.visibility:
        if row := table.values(entity_id):
            keys |= row[0].as_keys()
    return keys
