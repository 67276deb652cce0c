"""The top level of a scene."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    Field,
    GetJsonSchemaHandler,
    PrivateAttr,
    ValidationInfo,
    field_validator,
)
from pydantic_core import CoreSchema

from tailrace_scene import limits
from tailrace_scene.model.camera import Camera
from tailrace_scene.model.elements import Button, Element, Slider, Stick, walk_elements
from tailrace_scene.model.entity import Entities, Entity, walk
from tailrace_scene.model.fields import ScalarField
from tailrace_scene.model.files import Contents, FontFile
from tailrace_scene.model.fluid import Fluid
from tailrace_scene.model.physics import Physics
from tailrace_scene.model.references import DEFAULT_LAYER, WorldspaceName
from tailrace_scene.model.screens import Screens
from tailrace_scene.model.scripts import ScriptUse
from tailrace_scene.model.values import Color, Name, Part
from tailrace_scene.model.worldspaces import Worldspace


def _undotted(name: str) -> str:
    if "." in name:
        raise ValueError("must have no dot, which is kept for names such as water.dye")
    return name


class _OrFile:
    """For editors: a reader replaces a path by what the file holds, before validation."""

    @staticmethod
    def __get_pydantic_json_schema__(schema: CoreSchema, describe: GetJsonSchemaHandler) -> object:
        return {"anyOf": [{"type": "string"}, describe(schema)]}


GridName = Annotated[Name, AfterValidator(_undotted)]
LayerNumber = Annotated[int, Field(ge=1, le=limits.LAYER_COUNT - 1)]


class Scene(Part):
    """A Tailrace scene."""

    format: Literal[1]
    """The version of the scene format."""
    name: Name = "scene"
    """By default the file's stem."""
    tick_hz: Annotated[int, Field(ge=1, le=limits.TICK_HZ_MAX)] = 60
    """Ticks in a second of game time."""
    players: Annotated[int, Field(ge=0, le=limits.PLAYERS_MAX)] = 2
    """The number of seats."""
    background: Color = "#0b1620"
    """A CSS colour, which may be transparent."""
    layers: dict[Name, LayerNumber] = Field(default_factory=dict)
    """Names for layers 1 to 15. Layer 0 is "default"."""
    physics: Physics = Physics()
    camera: Camera = Camera()
    screens: Screens = ()
    font: FontFile | None = None
    """A .ttf or .otf file for the screens' text. What it lacks comes from the built-in font."""
    scripts: tuple[ScriptUse, ...] = ()
    entities: Entities = ()
    """These last for the whole game, whichever worldspace is loaded."""
    prefabs: dict[Name, Annotated[Entity, _OrFile]] = Field(default_factory=dict)
    """What scripts may spawn, each as a file's path or as an entity's keys."""
    worldspaces: dict[Name, Worldspace] = Field(default_factory=dict)
    worldspace: WorldspaceName | None = None
    """The one that the game starts in. By default the first."""
    fields: dict[GridName, ScalarField] = Field(default_factory=dict, max_length=limits.FIELDS_MAX)
    fluids: dict[GridName, Fluid] = Field(default_factory=dict, max_length=limits.FIELDS_MAX)

    _files: Contents = PrivateAttr(default_factory=dict)

    @property
    def files(self) -> Contents:
        """The images and fonts that it names."""
        return self._files

    def all_elements(self) -> Iterator[Element]:
        """Those of every variant of every screen."""
        for screen in self.screens:
            yield from walk_elements(screen.elements)

    def control_names(self) -> list[str]:
        """Of its buttons, sliders and sticks."""
        controls = (
            item for item in self.all_elements() if isinstance(item, Button | Slider | Stick)
        )
        return sorted({control.name for control in controls})

    def all_entities(self) -> Iterator[Entity]:
        """Those of every worldspace and prefab too."""
        spaces = (space.entities for space in self.worldspaces.values())
        for roots in (self.entities, tuple(self.prefabs.values()), *spaces):
            yield from walk(roots)

    def all_scripts(self) -> Iterator[ScriptUse]:
        for holder in (self, *self.worldspaces.values(), *self.all_entities()):
            yield from holder.scripts  # type: ignore[attr-defined]

    def layer_number(self, name: str) -> int:
        return 0 if name == DEFAULT_LAYER else self.layers[name]

    def layer_mask(self, names: tuple[str, ...]) -> int:
        return sum({1 << self.layer_number(name) for name in names})

    @field_validator("layers")
    @classmethod
    def _one_name_each(cls, layers: dict[str, int]) -> dict[str, int]:
        names = {0: DEFAULT_LAYER}
        for name, number in layers.items():
            if name == DEFAULT_LAYER:
                raise ValueError(f'"{DEFAULT_LAYER}" is the name of layer 0')
            if names.setdefault(number, name) != name:
                raise ValueError(f'"{names[number]}" and "{name}" are both layer {number}')
        return layers

    @field_validator("worldspaces")
    @classmethod
    def _named_apart(
        cls, spaces: dict[str, Worldspace], info: ValidationInfo
    ) -> dict[str, Worldspace]:
        for entity in info.data.get("entities", ()):
            if entity.name in spaces:
                raise ValueError(f'"{entity.name}" is also the name of a top-level entity')
        return spaces

    @field_validator("fields", "fluids")
    @classmethod
    def _cells_within_limit(
        cls, grids: dict[str, ScalarField | Fluid], info: ValidationInfo
    ) -> dict[str, ScalarField | Fluid]:
        so_far = [*info.data.get("fields", {}).values(), *grids.values()]
        cells = sum(grid.cells[0] * grid.cells[1] for grid in so_far)
        if cells > limits.FIELD_CELLS_MAX:
            raise ValueError(
                f"the fields and fluids have {cells:,} cells in all; "
                f"the limit is {limits.FIELD_CELLS_MAX:,}"
            )
        return grids

    @field_validator("fluids")
    @classmethod
    def _obstacles_share_grid(
        cls, fluids: dict[str, Fluid], info: ValidationInfo
    ) -> dict[str, Fluid]:
        for name, fluid in fluids.items():
            field = info.data.get("fields", {}).get(fluid.obstacles)
            if field is not None and field.distance is None:
                raise ValueError(f'the obstacles of "{name}" must be a distance field')
            if field is not None and (field.cells, field.rect) != (fluid.cells, fluid.rect):
                raise ValueError(
                    f'"{name}" and its obstacles, "{fluid.obstacles}", need the same cells and rect'
                )
        return fluids
