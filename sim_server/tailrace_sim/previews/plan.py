"""How to run a world for a preview. `tailrace render` uses this too, with no server."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import AfterValidator

from tailrace_engine.world import World
from tailrace_runtime.sections.fields import ReadoutSection
from tailrace_runtime.snapshot import Snapshot
from tailrace_scene.checks.expressions import checked
from tailrace_scene.core.normal_names import normal
from tailrace_scene.core.problems import unknown
from tailrace_scene.core.values import Color, Number, Part, Share
from tailrace_scene.features.ui.elements import (
    Element,
    Gauge,
    Qr,
    Worded,
)
from tailrace_scene.features.ui.layout.changes import Change, Changes
from tailrace_scene.features.ui.texts import check_qr_text, check_text
from tailrace_scene.model.scene import Scene
from tailrace_scene.preview_spec import PreviewSpec, read_keys


class PreviewSpecError(ValueError):
    """The preview's settings do not suit its scene."""


class _ScreenKeys(Part):
    """What an override may set on a screen."""

    visible: bool | None = None


class _ElementKeys(_ScreenKeys):
    """What an override may set on a HUD element."""

    enabled: bool | None = None
    text: Annotated[str, AfterValidator(check_text)] | None = None
    value: Number | None = None
    color: Color | None = None
    background: Color | None = None
    opacity: Share | None = None


@dataclass(frozen=True)
class PreviewPlan:
    """A PreviewSpec, checked against its scene: the ticks to show, and the overrides by kind.

    Only `entities` changes the world. `changes`, to the HUD, are applied to its snapshots.
    """

    ticks: Sequence[int]
    entities: Mapping[str, Mapping[str, Any]]
    changes: Changes
    field: str | None
    is_distance: bool

    @classmethod
    def of(cls, scene: Scene, spec: PreviewSpec) -> Self:
        try:
            entities, changes = _split_overrides(scene, spec.overrides)
            ticks = spec.ticks(scene.tick_hz)
            return cls(ticks, entities, changes, spec.field, _is_of_distance(scene, spec))
        except ValueError as error:
            raise PreviewSpecError(str(error)) from None

    def start(self, world: World) -> None:
        """Apply the overrides to a new world's entities, and then call `World.start`."""
        for path, keys in self.entities.items():
            try:
                world.handle.entity(path).set(**keys)
            except (LookupError, ValueError) as error:
                raise PreviewSpecError(f"overrides.{path}: {error}") from None
        world.start()

    def snapshot(self, world: World) -> Snapshot:
        """What this tick's frame is drawn from: the world's snapshot, or one field's values."""
        # Workers draw a distance field themselves, but for its figures.
        if self.field is None or (self.is_distance and not world.entities.figures):
            return world.snapshot()
        readout = ReadoutSection(world.field(self.field))
        return Snapshot(world.tick, {(ReadoutSection, ""): readout})


def _is_of_distance(scene: Scene, spec: PreviewSpec) -> bool:
    if spec.field is None:
        return False
    fields = checked(scene).fields
    if spec.field not in fields:
        raise ValueError(unknown("field", spec.field, fields))
    if spec.format == "png16" and fields[spec.field].channels > 1:
        raise ValueError(f'png16 holds one channel, and "{spec.field}" has more; use npy')
    return fields[spec.field].distance is not None


def _split_overrides(
    scene: Scene, overrides: Mapping[str, object]
) -> tuple[dict[str, Mapping[str, Any]], Changes]:
    """Split overrides into those of entities and those of the HUD.

    A name is an element's first, then a screen's, then an entity's, as far as its keys fit.
    """
    if not overrides:
        return {}, Changes()
    named: dict[str, list[Element]] = {}
    for element in scene.all_elements():
        if element.name:
            named.setdefault(element.name, []).append(element)
    screen_names = [screen.name for screen in scene.screens]
    entity_names = {entity.name for entity in scene.all_entities() if entity.name}

    entities, elements, screens = {}, {}, {}
    for name, given in sorted((normal(key), item) for key, item in overrides.items()):
        where, is_entity = f"overrides.{name}", name.rpartition("/")[2] in entity_names
        keys = given if isinstance(given, Mapping) else {"text": given}
        if name in named and (not is_entity or keys.keys() <= _ElementKeys.model_fields.keys()):
            elements[name] = _change(named[name], read_keys(_ElementKeys, keys, where), where)
        elif name in screen_names and (not is_entity or keys.keys() == {"visible"}):
            if (visible := read_keys(_ScreenKeys, keys, where).visible) is not None:
                screens[name] = visible
        elif is_entity:
            entities[name] = keys
        else:
            known = [*named, *screen_names, *sorted(entity_names)]
            raise ValueError(f"overrides: {unknown('element, screen or entity', name, known)}")
    return entities, Changes(elements, screens)


def _change(elements: list[Element], keys: _ElementKeys, where: str) -> Change:
    if keys.text is not None and any(isinstance(element, Qr) for element in elements):
        check_qr_text(keys.text)
    for key, value, kind in ("text", keys.text, Worded | Qr), ("value", keys.value, Gauge):
        if value is not None and not any(isinstance(element, kind) for element in elements):
            raise ValueError(f"{where}: is of the kind {elements[0].kind}, which has no {key}")
    return Change(**keys.model_dump())
