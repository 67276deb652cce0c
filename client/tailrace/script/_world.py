"""The world, as scripts see it."""

import random
from collections.abc import Callable, Iterator, KeysView, Mapping, Sequence
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import JsonValue

from tailrace.contract.scripts import Color, Ease
from tailrace.script._audio import Audio
from tailrace.script._camera import Camera
from tailrace.script._entity import Entity, Group, S
from tailrace.script._events import Hit
from tailrace.script._handle import Handle
from tailrace.script._hud import Hud
from tailrace.script._leaderboard import Leaderboard
from tailrace.script._paths import FlowField
from tailrace.script._player import Player
from tailrace.script._vec import Vec
from tailrace_scene.core.view import Point

Keys = Mapping[str, object]


class Fluid(Handle, Protocol):
    """One of the scene's fluids, from `world.fluid()`."""

    def splat(
        self,
        position: Point,
        radius: float,
        *,
        to: Point | None = None,
        velocity: Point | None = None,
        color: Color | None = None,
        temperature: float | None = None,
        level: float | None = None,
    ) -> None:
        """Push, dye or heat a soft disc of the fluid, or a stroke from `position` to `to`.

        Give at least one of `velocity`, `color`, `temperature` and `level`. `level` needs a free
        surface: 1 pours water there, and 0 takes it away.
        """

    def velocity_at(self, point: Point) -> Vec:
        """Return the flow at a world point, in units a second. Outside the fluid it is zero."""


class Field(Handle, Protocol):
    """A grid of numbers over a rectangle of the world, from `world.field(name)`."""

    @property
    def values(self) -> NDArray[np.float32]:
        """A copy of all its cells, as (height, width[, channels]) with row 0 at the top.

        Assign a whole array to replace them. A distance field cannot be written.
        """

    @values.setter
    def values(self, values: ArrayLike) -> None: ...

    def sample(self, points: ArrayLike) -> NDArray[np.float64]:
        """Return the interpolated value at one world point, or at each of (n, 2) points.

        A point outside the field gets the value at the nearest edge.
        """

    def paint(
        self, position: Point, radius: float, value: float | Sequence[float], *, add: bool = False
    ) -> None:
        """Set the cells whose centres lie in a disc to `value`, or with `add` add it to them."""


class Params(Handle, Protocol):
    """The parameters of an update graph or a material, used like a dict.

    `world.graph(name)` and `world.material(name)` return one. Each value is a float, or a tuple of
    two to four floats.
    """

    def __getitem__(self, name: str) -> Any:
        """Read a parameter, or a value that one of a graph's nodes has measured."""

    def __setitem__(self, name: str, value: float | Sequence[float]) -> None:
        """Set a parameter. A single number fills every component of a vector."""

    def __iter__(self) -> Iterator[str]:
        """Loop over the parameters' names."""

    def keys(self) -> KeysView[str]:
        """Return the parameters' names. `dict(params)` therefore copies them all."""


class Game(Handle, Protocol):
    """Which worldspace and room the game is in, from `world.game`."""

    worldspace: str | None
    """The worldspace's name. Setting it loads that one afresh at the start of the next tick."""
    room: str | None
    """The room's name. Setting it moves the game to that room at the start of the next tick, and
    puts the entity that the camera follows at the room's `start`.
    """

    @property
    def loaded(self) -> bool:
        """False from when `worldspace` is set until that worldspace has loaded."""


class World(Handle, Protocol):
    """The running scene, which every hook is given.

    An unknown name raises `LookupError`, and a wrong value `ValueError`.
    """

    time_scale: float
    """How fast game time runs, from the next tick on: 0 pauses, 0.5 is half speed, and 4 is the
    most. Hooks, inputs and the UI go on whatever it is.
    """

    @property
    def tick(self) -> int:
        """The number of the current tick. It is 0 at the start, and counts on in a pause."""

    @property
    def dt(self) -> float:
        """The seconds of game time in this tick. It is less in slow motion, and 0 in a pause."""

    @property
    def time(self) -> float:
        """Seconds of game time since tick 0: the sum of every `dt`."""

    @property
    def random(self) -> random.Random:
        """Random numbers that replay: the session seeds this generator, and saves its state."""

    @property
    def camera(self) -> Camera:
        """The shared camera. Spectators, previews and players without their own look through it."""

    @property
    def hud(self) -> Hud:
        """Changes the UI for everyone, replacing the same change made for one player."""

    @property
    def audio(self) -> Audio:
        """Plays the scene's sounds."""

    @property
    def game(self) -> Game:
        """Which worldspace and room the game is in."""

    @property
    def players(self) -> Mapping[int, Player]:
        """The players who have joined, by seat number. It may be empty, as in a preview."""

    @property
    def params(self) -> Mapping[str, Any]:
        """This session's value for each of the scene's `params`."""

    @property
    def locked(self) -> bool:
        """While it is true, nobody new takes a seat. Those who come may watch."""

    @locked.setter
    def locked(self, locked: bool) -> None: ...

    def leaderboard(self, name: str) -> Leaderboard:
        """Find one of the scene's `leaderboards` by name."""

    def finish(self, result: JsonValue = None) -> None:
        """End the match after this tick, with JSON data as its result. The first call counts.

        The world then stands still for good, and the session's status is "finished".
        """

    def entity(self, key: str | int) -> Entity:
        """Find an `Entity` by its path, by a name that no other has, or by its ID."""

    def script(self, kind: type[S]) -> S:
        """As `Entity.script`, for the scripts of the scene and of the current worldspace."""

    def entity_at(self, point: Point, *, within: float = 0) -> Entity | None:
        """Return the frontmost entity whose shape covers a world point.

        Failing that, it is the one whose shape is nearest, if that is at most `within` units away,
        and otherwise None. To pick sprites and tiles too, use `entities_at`.
        """

    def entities_at(
        self,
        point: Point,
        *,
        by: Literal["rect", "shape", "pixels"] = "pixels",
        layers: Sequence[str] | None = None,
        player: int | None = None,
    ) -> Sequence[Entity]:
        """Return the entities that are drawn at a world point, frontmost first.

        `by` says what counts: "pixels" that are at least half opaque, the entity's "shape", or its
        bounding "rect". `layers` keeps only the entities on those layers. Parallax is as the shared
        camera sees it, or as the seat `player` does.
        """

    def entities_in(
        self,
        shape: Keys,
        position: Point,
        *,
        rotation_deg: float = 0,
        by: Literal["rect", "shape", "pixels"] = "pixels",
        layers: Sequence[str] | None = None,
        player: int | None = None,
    ) -> Sequence[Entity]:
        """As `entities_at`, for all that is drawn anywhere in a shape placed at `position`.

        `shape` is as in a scene, such as `{"kind": "circle", "radius": 2}`.
        """

    def fluid(self, name: str | None = None) -> Fluid:
        """Find a `Fluid` by name. If the scene has only one, the name may be left out."""

    def field(self, name: str) -> Field:
        """Find a `Field` by name: one of the scene's, or a fluid's, such as "water.dye"."""

    def graph(self, name: str) -> Params:
        """Return an update graph's `Params`, with what its nodes measured in the last tick.

        A fluid's graph has the fluid's name. A use of a sub-graph is named `GRAPH/NAME`.
        """

    def material(self, name: str) -> Params:
        """Return a material's `Params`. A change shows on everything that has that material."""

    def find(
        self, *, prefab: str | None = None, layer: str | None = None, under: Entity | None = None
    ) -> Group:
        """Return a `Group` of the entities that match every filter that is given.

        `prefab` keeps the instances of that prefab, `layer` the entities on that layer, and `under`
        the descendants of that entity.
        """

    def spawn(
        self, prefab: str | None = None, /, *, parent: Entity | None = None, **keys: object
    ) -> Entity:
        """Add an `Entity` to the world, start its scripts, and return it.

        `prefab` is a name under the scene's `prefabs`. `keys` are an entity's keys as in a scene,
        and override the prefab's: `world.spawn("crate", position=(0, 3))`. `velocity` and
        `angular_velocity_deg` start its body or character moving, in world space.

        With no `parent`, it belongs to the current worldspace, if there is one.
        """

    def spawn_many(
        self, prefab: str | Keys, positions: ArrayLike, *, parent: Entity | None = None
    ) -> Group:
        """Spawn an entity at each of (n, 2) positions, and return them as a `Group`.

        `prefab` is a prefab's name, or a dict of an entity's keys. This is far faster than calling
        `spawn` in a loop.
        """

    def raycast(
        self,
        start: Point,
        end: Point,
        *,
        layers: Sequence[str] | None = None,
        sensors: bool = False,
    ) -> Hit | None:
        """Return a `Hit` on the first collider from `start` to `end`, or None.

        Colliders that contain `start` are ignored, and so are sensors unless `sensors` is true.
        `layers` keeps only the colliders on those layers.
        """

    def colliders_at(
        self, point: Point, *, layers: Sequence[str] | None = None, sensors: bool = False
    ) -> Group:
        """Return a `Group` of the entities whose colliders contain a world point.

        `layers` and `sensors` are as for `raycast`.
        """

    def colliders_in(
        self,
        shape: Keys,
        position: Point,
        *,
        rotation_deg: float = 0,
        layers: Sequence[str] | None = None,
        sensors: bool = False,
    ) -> Group:
        """Return a `Group` of the entities whose colliders overlap a shape placed at `position`.

        `shape` is as in a scene, such as `{"kind": "circle", "radius": 2}`. `layers` and `sensors`
        are as for `raycast`.
        """

    def find_path(
        self, start: Point, end: Point, radius: float = 0.4, *, layers: Sequence[str] | None = None
    ) -> list[Vec] | None:
        """Return the corners of a short way from `start` to `end`, with both, or None.

        It keeps `radius` away from static and kinematic colliders, as they stand now. `layers`
        keeps only the colliders on those layers. See [Paths](../guide/paths.md).
        """

    def flow_field(
        self,
        targets: ArrayLike | Group,
        radius: float = 0.4,
        *,
        layers: Sequence[str] | None = None,
    ) -> FlowField:
        """Return a `FlowField` toward one world point, or the nearest of several or of a group.

        Ask for it afresh in each tick. `radius` and `layers` are as for `find_path`.
        """

    def after(
        self, ticks: int, method: Callable[..., None], *arguments: object, real_time: bool = False
    ) -> int:
        """Call a method once, `ticks` from now. Returns an ID for `cancel`.

        The timer is saved with the world, so it takes a method and not a lambda. A script's own
        method gets the world and then the arguments. A handle's, such as `entity.destroy`, gets
        only the arguments. They are copied as they are now.

        The ticks are of game time, unless `real_time` is true: then `time_scale` has no say.
        """

    def every(
        self, ticks: int, method: Callable[..., None], *arguments: object, real_time: bool = False
    ) -> int:
        """As `after`, but call the method every `ticks` ticks until the timer is cancelled."""

    def tween(
        self,
        entity: Entity,
        ticks: int,
        *,
        position: Point | None = None,
        rotation_deg: float | None = None,
        scale: Point | None = None,
        color: Color | None = None,
        opacity: float | None = None,
        ease: Ease = "in_out",
        real_time: bool = False,
    ) -> int:
        """Change an entity smoothly to the given values over `ticks`. Returns an ID for `cancel`.

        A body is driven there, so it meets what is in its way. If an earlier tween is changing the
        same property of that entity, this one takes it over. `real_time` is as for `after`.
        """

    def cancel(self, timer_or_tween: int | None) -> None:
        """Stop a timer or a tween by its ID. An ID that has finished, 0 and None are ignored."""

    def emit(self, name: str, data: JsonValue = None, *, player: int | None = None) -> None:
        """Send a named event with JSON data to every viewer, or only to the seat `player`.

        A Python client gets it from `viewer.receive()` or `state.events`, and a web page as the
        player's `emit` event.
        """
