"""The entity tree."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Annotated, Self, get_args

from pydantic import AfterValidator, JsonValue, model_validator

from tailrace_scene.core import limits
from tailrace_scene.core.drawable import Drawable
from tailrace_scene.core.json_size import fitted_json
from tailrace_scene.core.problems import unknown
from tailrace_scene.core.references import LayerName, MaterialName
from tailrace_scene.core.values import Color, Name, Number, Part, Share, SortOrder, Vector
from tailrace_scene.features.audio.model import CarriedSoundOrName
from tailrace_scene.features.grass.model import Grass
from tailrace_scene.features.light.model import Light
from tailrace_scene.features.masks.model import MaskOrName
from tailrace_scene.features.particles.model import Particles
from tailrace_scene.features.physics.joints import Chain, Joint
from tailrace_scene.features.physics.model import Body, Character, Collider
from tailrace_scene.features.scripting.model import ScriptUse
from tailrace_scene.features.shapes.model import Rounded, Shape
from tailrace_scene.features.shapes.style import Contour, Fill
from tailrace_scene.features.sprites.model import Sprite
from tailrace_scene.features.text.model import TextOrWords
from tailrace_scene.features.tiles.model import Tiles
from tailrace_scene.features.webs.model import Web


def _distinct_names(siblings: "tuple[Entity, ...]") -> "tuple[Entity, ...]":
    counts = Counter(entity.name for entity in siblings if entity.name is not None)
    for name, count in counts.items():
        if count > 1:
            raise ValueError(f'{count} entities here are named "{name}"; siblings need their own')
    return siblings


def _small(properties: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if not fitted_json(json.dumps(properties, allow_nan=False), limits.PROPERTIES_BYTES_MAX):
        raise ValueError(f"are over the limit of {limits.PROPERTIES_BYTES_MAX // 1024} KiB")
    return properties


class Entity(Part):
    """A thing in the world, and the things that move with it."""

    name: Name | None = None
    """Scripts and clients find an entity by its name, or by a path such as room/torch."""
    position: Vector = (0, 0)
    """Its position, in the parent's space."""
    rotation_deg: Number = 0
    """Its rotation, counter-clockwise."""
    scale: Vector = (1, 1)
    """Its scale along its own axes. A negative factor mirrors. At 0, its tree is neither drawn nor
    hit.
    """
    layer: LayerName | None = None
    """The layer that it is on. By default the parent's."""
    sort_order: SortOrder = 0
    """Its drawing order, which adds to the parent's. Larger is in front, and ties go by order in
    the file.
    """
    y_sort: bool = False
    """Breaks ties of sort_order among its children by their Y in the world: lower is in front."""
    color: Color = "white"
    """The CSS colour of its shape or text, and the tint of its pictures."""
    material: MaterialName | None = None
    """A material that draws its shape, sprite or tiles, in place of their plain colours."""
    visible: bool = True
    """false hides it and its tree, which still collide."""
    opacity: Share = 1
    """From 0 to 1. It multiplies that of all that it and its tree show, and dims their lights."""
    shape: Shape | None = None
    """Its shape, which is drawn, and which a collider makes solid."""
    fill: Fill | None = None
    """A repeating picture inside its shape."""
    contour: Contour | None = None
    """A line along its shape's edge."""
    merge: bool = False
    """Unites the shapes, sprites and tiles of its tree under its contour. With a fill, that is
    drawn in their place."""
    sprite: Sprite | None = None
    """A picture or an animation."""
    tiles: Tiles | None = None
    """A layer of tiles."""
    map: str | None = None
    """A Tiled map, whose layers become its first children. The map's top left is on the entity."""
    text: TextOrWords | None = None
    """Text in the world."""
    particles: Particles | None = None
    """A particle emitter."""
    grass: Grass | None = None
    """Grass that grows on it."""
    web: Web | None = None
    """A cobweb."""
    light: Light | None = None
    """A light."""
    sound: CarriedSoundOrName | None = None
    """A sound that starts with it, and follows it."""
    scissor: tuple[Number, Number, Number, Number] | None = None
    """Clips it and its tree to [x0, y0, x1, y1] in its own space."""
    parallax: Vector | None = None
    """How much its tree scrolls with the camera: 1 as the world does, and 0 not at all. It moves
    only the picture."""
    parallax_origin: Vector = (0, 0)
    """The point, in the parent's space, at which the camera sees no parallax shift."""
    mask: MaskOrName | None = None
    """Shows it and its tree only where one of its children would be drawn."""
    properties: Annotated[dict[str, JsonValue], AfterValidator(_small)] | None = None
    """Any data, for scripts to read."""
    collider: Collider | None = None
    """Makes its shape solid."""
    body: Body | None = None
    """Lets physics move it."""
    character: Character | None = None
    """Makes it a character that walks."""
    joints: tuple[Joint, ...] = ()
    """Joints to other bodies or to the world. They need a body on this entity."""
    chain: Chain | None = None
    """A chain or a rope that starts at it."""
    prefab: str | None = None
    """Makes this an instance of a prefab: a file, or a name under the scene's prefabs. The
    entity's other keys then override those of the prefab's root, and its children are added."""
    overrides: dict[str, dict[str, JsonValue]] | None = None
    """For an instance: the keys to change in its prefab's children, by their paths."""
    instance_of: str | None = None
    """The prefab that it is an instance of. It is set as the scene is read, for scripts to see."""
    scripts: tuple[ScriptUse, ...] = ()
    """The scripts that run on it."""
    children: "Annotated[tuple[Entity, ...], AfterValidator(_distinct_names)]" = ()
    """The entities that move with it."""

    def drawables(self) -> list[Drawable]:
        """The drawn components that it has."""
        return [part for key in DRAWABLES if (part := getattr(self, key)) is not None]

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.overrides is not None or self.prefab is not None:
            raise ValueError("overrides need a prefab to override")
        if self.joints and self.body is None:
            raise ValueError("a joint needs a body on the same entity")
        if self.character is not None and (self.collider is None or self.body is not None):
            raise ValueError("a character needs a shape and a collider, and no body")
        if self.character is not None and not isinstance(self.shape, Rounded):
            raise ValueError("a character's shape is a box, a circle or a capsule")
        if self.chain and any(re.fullmatch(r"link\d+", item.name or "") for item in self.children):
            raise ValueError("a chain's children are named link1 and so on, so others cannot be")
        if self.collider is not None and self.shape is None:
            raise ValueError("a collider needs a shape on the same entity")
        if self.map is not None:
            raise ValueError("a map is read with its scene; to spawn one, put it in a prefab")
        if (self.fill or self.contour) and self.shape is None and not self.merge:
            raise ValueError("a fill or a contour needs a shape, or merge")
        if self.merge and not (self.fill or self.contour):
            raise ValueError("merge needs a fill or a contour")
        if self.mask is not None:
            names = [child.name for child in self.children if child.name]
            if self.mask.by not in names:
                raise ValueError(f"the mask is an {unknown('child', self.mask.by, names)}")
        return self


def _drawables_in(annotation: object) -> Iterator[type[Drawable]]:
    """The Drawable classes in a field's type.

    For several kinds, as of light, each gives the base class that declares their key.
    """
    if isinstance(annotation, type) and issubclass(annotation, Drawable):
        yield next(base for base in annotation.__mro__ if "key" in vars(base))
    for argument in get_args(annotation):
        yield from _drawables_in(argument)


DRAWABLES: Mapping[str, type[Drawable]] = {
    model.key: model
    for field in Entity.model_fields.values()
    for model in _drawables_in(field.annotation)
}
"""The drawn components, by their keys. Entity's fields are the only list of them."""

Entities = Annotated[tuple[Entity, ...], AfterValidator(_distinct_names)]


def walk(entities: tuple[Entity, ...]) -> Iterator[Entity]:
    """Every entity of a tree, in the file's order."""
    for entity in entities:
        yield entity
        yield from walk(entity.children)
