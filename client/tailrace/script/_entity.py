"""Entities, as scripts see them."""

from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from typing import TYPE_CHECKING, Literal, Protocol, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import JsonValue

from tailrace.contract.scripts import Color
from tailrace.script._handle import Handle
from tailrace.script._tiles import TileLayer
from tailrace.script._vec import Vec
from tailrace_scene.core.view import Point

if TYPE_CHECKING:
    from tailrace.script._events import Hit

S = TypeVar("S")


class Entity(Handle, Protocol):
    """One thing in the world, with its shape, art, body and children.

    This is a handle, and cannot be saved. To remember an entity in a script's field, keep its `id`
    and get it back with `world.entity(id)`. Changes take effect at once. Using a destroyed entity,
    or a part that the entity lacks, raises `LookupError`.
    """

    rotation_deg: float
    """Its rotation in degrees, counter-clockwise, in the same space as `position`."""
    visible: bool
    """False hides the entity and its descendants. They still collide."""
    sort_order: int
    """Its place in the drawing order, added to its parent's. Larger is in front."""
    opacity: float
    """From 0 to 1. It multiplies that of all that the entity and its descendants show."""
    angular_velocity_deg: float
    """How fast its body turns, in degrees a second, counter-clockwise."""
    motor_speed_deg: float
    """The speed that its motor joint drives toward, in degrees a second."""

    @property
    def position(self) -> Vec:
        """Where the entity is, in its parent's space. A body's is in world space, whatever its
        parent does. Setting it teleports the entity, which meets nothing on the way.
        """

    @position.setter
    def position(self, position: Point) -> None: ...

    @property
    def scale(self) -> Vec:
        """Its scale along its own X and Y. A negative factor mirrors it, and 0 is allowed."""

    @scale.setter
    def scale(self, scale: Point) -> None: ...

    @property
    def velocity(self) -> Vec:
        """Its velocity in world space, in units a second. It can be set only on a body or a
        character, and reads (0, 0) on anything else.
        """

    @velocity.setter
    def velocity(self, velocity: Point) -> None: ...

    @property
    def color(self) -> str:
        """The colour of its shape, or the tint of its art. Set any `Color`; it reads back as
        `#rrggbbaa`.
        """

    @color.setter
    def color(self, color: Color) -> None: ...

    @property
    def text(self) -> str | None:
        """The text that it shows. Setting it keeps the size and font, and None removes it."""

    @text.setter
    def text(self, text: str | float | None) -> None: ...

    @property
    def id(self) -> int:
        """A number that identifies the entity, and is never reused within a session."""

    @property
    def exists(self) -> bool:
        """False once the entity has been destroyed. A destroyed entity in a `Contact` still has its
        `name`, `path`, `layer` and `prefab`.
        """

    @property
    def name(self) -> str | None:
        """The entity's name, or None if it has none."""

    @property
    def path(self) -> str:
        """Its ancestors' names and its own, joined by slashes, as in `room/torch`. An entity with
        no name stands as `#` and its index among its siblings.
        """

    @property
    def prefab(self) -> str | None:
        """The prefab that it is an instance of, or None."""

    @property
    def layer(self) -> str:
        """The name of the layer that it is on."""

    @property
    def parent(self) -> "Entity | None":
        """The entity that it is a child of, or None at the top level."""

    @property
    def children(self) -> Sequence["Entity"]:
        """The entities directly below it in the tree."""

    @property
    def body_kind(self) -> Literal["dynamic", "kinematic", "character"] | None:
        """How physics moves it, or None if it has neither a body nor a character."""

    @property
    def mass(self) -> float:
        """The mass of its body, which must be dynamic."""

    @property
    def sleeping(self) -> bool:
        """Whether it is a dynamic body that physics has put to sleep."""

    @property
    def ground(self) -> "Entity | None":
        """What this character stands on. It is None in the air, and while swimming.

        Ice is not an entity. On ice, this is a handle whose `exists` is False and whose `name` is
        `FLUID.ice`, after the fluid.
        """

    @property
    def submerged(self) -> float:
        """The share of a body's or a character's area that is under water, from 0 to 1."""

    @property
    def water_depth(self) -> float:
        """How far a body's or a character's lowest point is under water, or 0 if it is dry."""

    @property
    def crushed_by(self) -> "Entity | None":
        """What has moved into this character while it has no room to give way, or None."""

    @property
    def properties(self) -> MutableMapping[str, JsonValue]:
        """Your own JSON data on the entity: its `properties` key, or a Tiled object's properties.

        Writing into it, at any depth, changes the entity. A part of it that you keep past the tick
        is a copy from then on.
        """

    @properties.setter
    def properties(self, properties: Mapping[str, JsonValue]) -> None: ...

    @property
    def animation(self) -> str | None:
        """The animation that its sprite is playing or has played to the end, or None."""

    @property
    def frame(self) -> str | None:
        """The name of the atlas frame that its sprite shows now, or None."""

    @property
    def region(self) -> "Region":
        """Its solid pixels, to query and carve. Its shape must be of the kind `pixels`."""

    @property
    def tiles(self) -> TileLayer:
        """Its single tiles, to read and change. It must have `tiles`, as a map's tile layers do."""

    @property
    def world_position(self) -> Vec:
        """Where the entity is in the world, with all its ancestors' transforms applied."""

    def to_world(self, point: Point) -> Vec:
        """Convert a point from the entity's own space to world space."""

    def to_local(self, point: Point) -> Vec:
        """Convert a world point to the entity's own space. An axis scaled to 0 reads 0."""

    def child(self, path: str) -> "Entity":
        """Find a descendant by its path from this entity, such as `"lid"` or `"wheel/hub"`."""

    def script(self, kind: type[S]) -> S:
        """Return its script of a class or a subclass, as in `entity.script(Health).points -= 1`.

        It is the running script itself, so its fields can be changed and its methods called.
        """

    def has_script(self, kind: type) -> bool:
        """Whether `script` would find one. A destroyed entity has none."""

    def get(self) -> Mapping[str, object]:
        """Return a copy of its keys, as in a scene file, without joints, scripts and children."""

    def set(self, /, **keys: object) -> None:
        """Change any of the entity's scene keys except `children`.

        For example, `entity.set(collider={"friction": 0}, body=None)`. A mapping changes only the
        keys that it has, None removes a part, and a list replaces the old list. It also takes
        `velocity` and `angular_velocity_deg`, in world space.

        Give only what should change. Even with the value that it already has, `particles` restarts
        the emitter and `shape` undoes any carving.
        """

    def play(self, animation: str, *, restart: bool = False) -> None:
        """Start one of its sprite's animations.

        If that is the current animation already, nothing happens unless `restart` is true.
        """

    def overlaps(self, other: "Entity") -> bool:
        """Whether the two entities' opaque pixels overlap. One with no sprite uses its shape."""

    def reparent(self, parent: "Entity | None") -> None:
        """Make this entity a child of another, without moving it in the world.

        With None it goes to the top level, where it outlasts a change of worldspace.
        """

    def destroy(self) -> None:
        """Remove it at once, with its children, scripts and joints. Doing so twice is harmless."""

    def apply_impulse(self, impulse: Point, *, at: Point | None = None) -> None:
        """Change the momentum of its dynamic body at once.

        `at` is the world point that is pushed, so that the body may also spin. By default it is the
        centre of mass.
        """

    def apply_force(self, force: Point, *, at: Point | None = None) -> None:
        """Push its dynamic body for this tick only. `at` is as for `apply_impulse`."""

    def apply_torque(self, torque: float) -> None:
        """Twist its dynamic body for this tick only. Positive is counter-clockwise."""

    def drop_through(self) -> None:
        """Let this character fall through the one-way collider that it stands on."""


class Region(Handle, Protocol):
    """The solid pixels of destructible terrain, from `entity.region`. Points are in world space."""

    @property
    def area(self) -> float:
        """How much is still solid, in square units."""

    def is_solid(self, point: Point) -> bool:
        """Whether the pixel at a point is solid."""

    def raycast(self, start: Point, end: Point) -> "Hit | None":
        """Return a `Hit` on the first solid pixel from `start` to `end`, or None.

        If `start` is in a solid pixel, the hit's distance and normal are 0.
        """

    def nearest_empty(self, point: Point) -> Vec:
        """Return the nearest point that is not solid, which may be the given point itself."""

    def segments(self) -> NDArray[np.float64]:
        """Return the outline as rows of (x0, y0, x1, y1), each with the solid on its left."""

    def carve(
        self, shape: Mapping[str, object], position: Point, *, rotation_deg: float = 0
    ) -> bool:
        """Empty the pixels whose centres a shape covers, and hide the art there.

        `shape` is as in a scene, such as `{"kind": "circle", "radius": 0.5}`, and is placed at
        `position`. Returns whether any of those pixels was solid.
        """


class Group(Handle, Protocol):
    """Many entities, read and changed together as NumPy arrays.

    `world.find` and `world.spawn_many` return one. Its entities are in order of ID, and those that
    are destroyed drop out of it.
    """

    @property
    def ids(self) -> NDArray[np.int64]:
        """The entities' IDs, in ascending order."""

    @property
    def positions(self) -> NDArray[np.float64]:
        """A copy of each entity's `position`, of shape (n, 2).

        To move them, assign a whole array, or one point for all. Writing straight into the copy, as
        in `group.positions[0] = ...`, raises `ValueError`.
        """

    @positions.setter
    def positions(self, positions: ArrayLike) -> None: ...

    @property
    def velocities(self) -> NDArray[np.float64]:
        """A copy of their velocities, read and assigned as `positions` is. All need bodies."""

    @velocities.setter
    def velocities(self, velocities: ArrayLike) -> None: ...

    def __len__(self) -> int:
        """The number of its entities that still exist."""

    def __iter__(self) -> Iterator[Entity]:
        """Loop over its entities, in order of ID."""

    @overload
    def __getitem__(self, which: int | np.integer) -> Entity: ...

    @overload
    def __getitem__(self, which: ArrayLike | slice) -> "Group": ...

    def __getitem__(self, which: ArrayLike | slice) -> "Entity | Group":
        """An index gives one `Entity`. A slice, indices or a mask give a smaller group.

        For example, `group[group.positions[:, 1] < 0]` is those that are below y = 0.
        """

    def destroy(self) -> None:
        """Destroy every entity in the group."""
