"""The top level of a scene."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    Field,
    GetJsonSchemaHandler,
    PrivateAttr,
    ValidationInfo,
    field_validator,
)
from pydantic_core import CoreSchema

from tailrace_scene.core import limits
from tailrace_scene.core.files.keys import Contents, Fonts
from tailrace_scene.core.references import DEFAULT_LAYER, VELOCITY, WIND, WorldspaceName
from tailrace_scene.core.values import Color, Name, Part, Positive
from tailrace_scene.features.audio.limits import SOUNDS_MAX
from tailrace_scene.features.audio.model import Audio, SoundOrFile
from tailrace_scene.features.camera.model import Camera
from tailrace_scene.features.fields.model import FieldSpec
from tailrace_scene.features.fluid.model import Fluid
from tailrace_scene.features.graphs.model import GraphOrNodes, Subgraph
from tailrace_scene.features.light.model import Lighting
from tailrace_scene.features.match.model import ParamOrDefault
from tailrace_scene.features.materials.model import Effect, Material, Texture
from tailrace_scene.features.physics.model import Physics
from tailrace_scene.features.saves.limits import LEADERBOARDS_MAX
from tailrace_scene.features.saves.model import LeaderboardOrNothing
from tailrace_scene.features.scripting.model import ScriptUse
from tailrace_scene.features.sprites.atlases import Atlas
from tailrace_scene.features.ui.elements import Element, walk_elements
from tailrace_scene.features.ui.screens import Screens
from tailrace_scene.features.wind.model import Wind
from tailrace_scene.model.entity import Entities, Entity, walk
from tailrace_scene.model.worldspaces import Worldspace


def _undotted(name: str) -> str:
    if "." in name or "`" in name or len(name) > limits.NAME_LENGTH_MAX - 16:
        raise ValueError("must be short and have no dot, as it starts names such as water.dye")
    return name


class _Cache(list[object]):
    """A cached value on a scene, which plays no part in comparing scenes."""

    def __eq__(self, other: object) -> bool:
        return True


class _OrFile:
    """For editors: a reader replaces a path by what the file holds, before validation."""

    @staticmethod
    def __get_pydantic_json_schema__(schema: CoreSchema, describe: GetJsonSchemaHandler) -> object:
        return {"anyOf": [{"type": "string"}, describe(schema)]}


FluidKey = Annotated[Name, AfterValidator(_undotted)]
LayerNumber = Annotated[int, Field(ge=1, le=limits.LAYER_COUNT - 1)]


class Scene(Part):
    """A Tailrace scene."""

    format: Literal[1]
    """The version of the scene format."""
    name: Name = "scene"
    """The scene's name. By default the file's name without its extension."""
    owner: Name | None = None
    """The author whose scene it is. A server sets this as it stores the scene."""
    description: Annotated[str, Field(max_length=limits.DESCRIPTION_LENGTH_MAX)] = ""
    """What the scene is, in a sentence, for the start page and other lists of scenes."""
    tick_hz: Annotated[int, Field(ge=1, le=limits.TICK_HZ_MAX)] = 60
    """Ticks in a second of game time."""
    players: Annotated[int, Field(ge=0, le=limits.PLAYERS_MAX)] = 2
    """The number of seats for players."""
    join_code: bool = False
    """Gives each session a short code. Whoever knows it can join, with no token."""
    params: dict[Name, ParamOrDefault] = Field(default_factory=dict, max_length=limits.PARAMS_MAX)
    """What each session can be given, by name. A value alone stands for its `default`."""
    leaderboards: dict[Name, LeaderboardOrNothing] = Field(
        default_factory=dict, max_length=LEADERBOARDS_MAX
    )
    """Rankings that outlive sessions, by name."""
    background: Color = "#0b1620"
    """A CSS colour, which may be transparent."""
    pixels_per_unit: Positive = 32
    """The pixels of a sprite or a tile that span one unit."""
    pixel_perfect: bool = False
    """Draws at pixels_per_unit, on that grid, and enlarges the picture by a whole factor."""
    min_pixel_ratio: Annotated[float, Field(gt=0, le=limits.PIXEL_RATIO_MAX)] | None = None
    """A busy worker draws a browser's moving frames smaller, down to this many pixels to a CSS
    pixel. By default it goes as far as leaves the world's text readable, and to 0.5 at most."""
    atlases: dict[Name, Annotated[Atlas, _OrFile]] = Field(
        default_factory=dict, max_length=limits.ATLASES_MAX
    )
    """Sprite sheets, by name."""
    layers: dict[Name, LayerNumber] = Field(default_factory=dict)
    """Names for layers 1 to 15. Layer 0 is "default"."""
    physics: Physics = Physics()
    """Settings for all bodies."""
    camera: Camera = Camera()
    """What viewers look at."""
    screens: Screens = ()
    """The UI that is drawn over the world."""
    font: Fonts | None = None
    """A font file for all text, or a list of them. What they lack comes from the built-in font,
    and then from the system's."""
    scripts: tuple[ScriptUse, ...] = ()
    """The scripts that run for the whole game."""
    entities: Entities = ()
    """The entities that last for the whole game, whichever worldspace is loaded."""
    prefabs: dict[Name, Annotated[Entity, _OrFile]] = Field(default_factory=dict)
    """The prefabs that scripts may spawn, each as a file's path or as an entity's keys."""
    worldspaces: dict[Name, Worldspace] = Field(default_factory=dict)
    """The levels, by name. One is loaded at a time."""
    worldspace: WorldspaceName | None = None
    """The worldspace that the game starts in. By default the first."""
    fields: dict[Name, FieldSpec] = Field(default_factory=dict, max_length=limits.FIELDS_MAX)
    """Grids of numbers over the world, by name."""
    fluids: dict[FluidKey, Fluid] = Field(default_factory=dict, max_length=limits.FIELDS_MAX)
    """Fluids, by name."""
    wind: Wind | None = None
    """The wind."""

    graphs: dict[Name, GraphOrNodes] = Field(default_factory=dict, max_length=limits.GRAPHS_MAX)
    """Update graphs. They run in this order, after those of the fluids and the wind."""
    subgraphs: dict[Name, Subgraph] = Field(default_factory=dict, max_length=limits.GRAPHS_MAX)
    """Lists of nodes that graphs can use, by name."""
    materials: dict[Name, Material] = Field(default_factory=dict, max_length=limits.GRAPHS_MAX)
    """Expressions that colour pixels, by name."""
    textures: dict[Name, Texture] = Field(default_factory=dict, max_length=limits.TEXTURES_MAX)
    """Pictures that materials can read, by name."""
    effects: dict[Name, Effect] = Field(default_factory=dict, max_length=limits.TEXTURES_MAX)
    """Textures that materials fill, by name."""
    lighting: Lighting | None = None
    """Turns lighting on, and says how the scene is lit."""
    sounds: dict[Name, SoundOrFile] = Field(default_factory=dict, max_length=SOUNDS_MAX)
    """Sounds, by name. A path alone stands for its `file`."""
    audio: Audio = Audio()
    """How the sounds are mixed."""

    _checked: Any = PrivateAttr(default_factory=_Cache)
    _cost: Any = PrivateAttr(default_factory=_Cache)
    _kernels: Any = PrivateAttr(default_factory=_Cache)
    _holders: Any = PrivateAttr(default_factory=_Cache)
    _scripts: Any = PrivateAttr(default_factory=_Cache)
    _files: Contents = PrivateAttr(default_factory=dict)

    @property
    def files(self) -> Contents:
        """The images, fonts and sounds that it names."""
        return self._files

    def all_elements(self) -> Iterator[Element]:
        """The elements of every variant of every screen."""
        for screen in self.screens:
            yield from walk_elements(screen.elements)

    def all_entities(self) -> Iterator[Entity]:
        """Every entity, with those of every worldspace and prefab."""
        spaces = (space.entities for space in self.worldspaces.values())
        for roots in (self.entities, tuple(self.prefabs.values()), *spaces):
            yield from walk(roots)

    def keyed_entities(self) -> Iterator[tuple[str, Entity]]:
        """As `all_entities`, each with its key in the file."""

        def below(key: str, entity: Entity) -> Iterator[tuple[str, Entity]]:
            yield key, entity
            for index, child in enumerate(entity.children):
                yield from below(f"{key}.children[{index}]", child)

        for index, entity in enumerate(self.entities):
            yield from below(f"entities[{index}]", entity)
        for name, entity in self.prefabs.items():
            yield from below(f"prefabs.{name}", entity)
        for name, space in self.worldspaces.items():
            for index, entity in enumerate(space.entities):
                yield from below(f"worldspaces.{name}.entities[{index}]", entity)

    def all_scripts(self) -> tuple[ScriptUse, ...]:
        if not self._scripts:
            holders: tuple[Any, ...] = self, *self.worldspaces.values(), *self.all_entities()
            self._scripts.append(tuple(use for holder in holders for use in holder.scripts))
        found: tuple[ScriptUse, ...] = self._scripts[0]
        return found

    def sound_file_ids(self) -> set[str]:
        return {key for sound in self.sounds.values() for key in sound.file_ids}

    def bus_names(self) -> list[str]:
        """The buses that its sounds play on."""
        return list(dict.fromkeys(sound.bus for sound in self.sounds.values()))

    def flows(self) -> dict[str, str]:
        """The name of each flow's field, by the name that carried_by and scripts give it."""
        own = (name for name, spec in self.fields.items() if spec.flow is not None)
        fields = *(name + VELOCITY for name in self.fluids), *own
        return {name.removesuffix(VELOCITY): name for name in fields}

    def currents(self) -> dict[str, str]:
        """The name of each field that can carry particles, by the name that they give it."""
        names = [name for name, spec in self.fields.items() if spec.channels == 2]
        names += [WIND] * (self.wind is not None)
        return self.flows() | {name: name for name in names}

    def material_number(self, name: str | None) -> int:
        return 0 if name is None else list(self.materials).index(name) + 1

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
        cls, grids: dict[str, FieldSpec | Fluid], info: ValidationInfo
    ) -> dict[str, FieldSpec | Fluid]:
        so_far = [*info.data.get("fields", {}).values(), *grids.values()]
        cells = sum(grid.cells[0] * grid.cells[1] for grid in so_far)
        if cells > limits.FIELD_CELLS_MAX:
            raise ValueError(
                f"the fields and fluids have {cells:,} cells in all; "
                f"the limit is {limits.FIELD_CELLS_MAX:,}"
            )
        return grids
