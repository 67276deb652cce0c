"""The entity tree."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import AfterValidator, JsonValue, model_validator

from tailrace_scene.model.joints import Chain, Joint
from tailrace_scene.model.physics import Body, Character, Collider
from tailrace_scene.model.references import LayerName, MaterialName
from tailrace_scene.model.scripts import ScriptUse
from tailrace_scene.model.shapes import Shape
from tailrace_scene.model.values import Color, Factor, Name, Number, Part, SortOrder, Vector


def _distinct_names(siblings: "tuple[Entity, ...]") -> "tuple[Entity, ...]":
    counts = Counter(entity.name for entity in siblings if entity.name is not None)
    for name, count in counts.items():
        if count > 1:
            raise ValueError(f'{count} entities here are named "{name}"; siblings need their own')
    return siblings


class Entity(Part):
    """A thing in the world, and the things that move with it."""

    name: Name | None = None
    """Scripts and clients find an entity by its name, or by a path such as room/torch."""
    position: Vector = (0, 0)
    """In the parent's space."""
    rotation_deg: Number = 0
    """Counter-clockwise."""
    scale: tuple[Factor, Factor] = (1, 1)
    """Along the entity's own axes. A negative factor mirrors."""
    layer: LayerName | None = None
    """By default the parent's layer."""
    sort_order: SortOrder = 0
    """Adds to the parent's. Larger is in front, and ties go by order in the file."""
    color: Color = "white"
    """The shape's CSS colour."""
    material: MaterialName | None = None
    """Draws the shape, in place of its plain colour."""
    shape: Shape | None = None
    collider: Collider | None = None
    body: Body | None = None
    character: Character | None = None
    joints: tuple[Joint, ...] = ()
    """They need a body on this entity."""
    chain: Chain | None = None
    prefab: str | None = None
    """Makes this an instance of a prefab: a file, or a name under the scene's prefabs. The
    entity's other keys then override those of the prefab's root, and its children are added."""
    overrides: dict[str, dict[str, JsonValue]] | None = None
    """For an instance: the keys to change in its prefab's children, by their paths."""
    instance_of: str | None = None
    """Set on an instance as it is read, for scripts to see."""
    scripts: tuple[ScriptUse, ...] = ()
    children: "Annotated[tuple[Entity, ...], AfterValidator(_distinct_names)]" = ()

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.overrides is not None or self.prefab is not None:
            raise ValueError("overrides need a prefab to override")
        if self.joints and self.body is None:
            raise ValueError("a joint needs a body on the same entity")
        if self.character is not None and (self.collider is None or self.body is not None):
            raise ValueError("a character needs a shape and a collider, and no body")
        if self.chain and any(re.fullmatch(r"link\d+", item.name or "") for item in self.children):
            raise ValueError("a chain's children are named link1 and so on, so others cannot be")
        if self.collider is not None and self.shape is None:
            raise ValueError("a collider needs a shape on the same entity")
        return self


Entities = Annotated[tuple[Entity, ...], AfterValidator(_distinct_names)]


def walk(entities: tuple[Entity, ...]) -> Iterator[Entity]:
    """Every entity of a tree, in the file's order."""
    for entity in entities:
        yield entity
        yield from walk(entity.children)
