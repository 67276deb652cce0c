"""How to run a world for a preview. `tailrace render` uses this too, with no server."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import AfterValidator

from tailrace_engine.world import World
from tailrace_runtime.sections.fields import ReadoutSection
from tailrace_runtime.snapshot import Snapshot
from tailrace_scene.checks.expressions import checked
from tailrace_scene.core.files.keys import Contents, file_id
from tailrace_scene.core.normal_names import normal
from tailrace_scene.core.problems import unknown
from tailrace_scene.core.values import Color, Number, Part, Share
from tailrace_scene.features.ui.elements import (
    Element,
    Gauge,
    Image,
    Qr,
    Worded,
)
from tailrace_scene.features.ui.layout.changes import Change, Changes
from tailrace_scene.features.ui.texts import check_qr_text, check_text
from tailrace_scene.model.scene import Scene
from tailrace_scene.preview_spec import PreviewSpec, read_keys
from tailrace_sim.previews.card import Card, template_name

_WHICH_IMAGE = 'from the SDK give bytes or a Path, and otherwise "sha256:" and an ID from PutAsset'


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
    image: str | None = None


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
    card: Card | None

    @classmethod
    def of(
        cls,
        scene: Scene,
        spec: PreviewSpec,
        template: Scene | None = None,
        files: Contents | None = None,
    ) -> Self:
        """`files` has the images that the overrides name."""
        try:
            entities, changes, images = _split_overrides(scene, template, spec.overrides)
            for name, image in images.items():
                if file_id(image) not in (files or {}):
                    raise ValueError(f"overrides.{name}.image: {_WHICH_IMAGE}")
            card = Card(template, images, files or {}, spec.hud) if template or images else None
            ticks = spec.ticks(scene.tick_hz)
            return cls(ticks, entities, changes, spec.field, _is_of_distance(scene, spec), card)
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
            return self.card.on(world.snapshot()) if self.card else world.snapshot()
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
    scene: Scene, template: Scene | None, overrides: Mapping[str, object]
) -> tuple[dict[str, Mapping[str, Any]], Changes, dict[str, str]]:
    """Split overrides into those of entities, those of the HUD, and elements' images.

    A name is the template's before it is the scene's. It is an element's first, then a screen's,
    then an entity's, as far as its keys fit.
    """
    if not overrides:
        return {}, Changes(), {}
    named = {name: (name, found) for name, found in _by_name(scene).items()}
    screen_names = {screen.name: screen.name for screen in scene.screens}
    if template is not None:
        named |= {name: (template_name(name), found) for name, found in _by_name(template).items()}
        screen_names |= {screen.name: template_name(screen.name) for screen in template.screens}
    entity_names = {entity.name for entity in scene.all_entities() if entity.name}

    entities, elements, screens, images = {}, {}, {}, {}
    for name, given in sorted((normal(key), item) for key, item in overrides.items()):
        where, is_entity = f"overrides.{name}", name.rpartition("/")[2] in entity_names
        keys = given if isinstance(given, Mapping) else {"text": given}
        if name in named and (not is_entity or keys.keys() <= _ElementKeys.model_fields.keys()):
            (target, variants), wanted = named[name], read_keys(_ElementKeys, keys, where)
            elements[target] = _change(variants, wanted, where)
            if wanted.image is not None:
                images[target] = wanted.image
        elif name in screen_names and (not is_entity or keys.keys() == {"visible"}):
            if (visible := read_keys(_ScreenKeys, keys, where).visible) is not None:
                screens[screen_names[name]] = visible
        elif is_entity:
            entities[name] = keys
        else:
            known = [*named, *screen_names, *sorted(entity_names)]
            raise ValueError(f"overrides: {unknown('element, screen or entity', name, known)}")
    return entities, Changes(elements, screens), images


def _by_name(scene: Scene) -> dict[str, list[Element]]:
    named: dict[str, list[Element]] = {}
    for element in scene.all_elements():
        if element.name:
            named.setdefault(element.name, []).append(element)
    return named


def _change(elements: list[Element], keys: _ElementKeys, where: str) -> Change:
    if keys.text is not None and any(isinstance(element, Qr) for element in elements):
        check_qr_text(keys.text)
    for key, kind in ("text", Worded | Qr), ("value", Gauge), ("image", Image):
        if getattr(keys, key) is not None and not any(
            isinstance(element, kind) for element in elements
        ):
            raise ValueError(f"{where}: is of the kind {elements[0].kind}, which has no {key}")
    return Change(**keys.model_dump(exclude={"image"}))
