"""The world, as scripts see it."""

import random
from collections.abc import Mapping, Set
from typing import Literal, Protocol

from tailrace_scene.view import Point, Viewport


class Entity(Protocol):
    """A handle on an entity. To remember one in a script's field, keep its `id`."""

    position: Point
    """In the parent's space. A body lives in world space, whatever its parent does."""
    rotation_deg: float
    scale: Point
    color: str
    """A CSS colour. It reads back as #rrggbbaa."""
    velocity: Point
    """Units per second. Only a body's can be set."""
    angular_velocity_deg: float

    @property
    def id(self) -> int:
        """Never reused within a session."""

    @property
    def name(self) -> str | None: ...

    @property
    def path(self) -> str: ...

    @property
    def parent(self) -> "Entity | None": ...

    @property
    def body_kind(self) -> Literal["dynamic", "kinematic"] | None: ...

    @property
    def world_position(self) -> Point: ...

    def to_world(self, point: Point) -> Point:
        """From the entity's own space."""

    def to_local(self, point: Point) -> Point:
        """From the world into the entity's own space."""


class Player(Protocol):
    """Someone in a seat."""

    @property
    def number(self) -> int:
        """The seat, from 1."""

    @property
    def viewport(self) -> Viewport: ...

    @property
    def keys(self) -> Set[str]:
        """The codes of the keys that are held."""

    @property
    def pointers(self) -> Mapping[int, Point]:
        """The world position of each pointer that is down."""


class Camera(Protocol):
    position: Point
    height: float


class Fluid(Protocol):
    def splat(
        self,
        position: Point,
        radius: float,
        *,
        to: Point | None = None,
        velocity: Point | None = None,
        color: str | None = None,
    ) -> None:
        """Push or dye a soft disc of the fluid, or a stroke from `position` to `to`."""

    def velocity_at(self, point: Point) -> Point:
        """Units per second, and zero outside the fluid."""


class World(Protocol):
    """What a hook is given. Unknown names raise LookupError, and wrong values ValueError."""

    @property
    def tick(self) -> int: ...

    @property
    def dt(self) -> float:
        """The length of a tick, in seconds."""

    @property
    def time(self) -> float:
        """Seconds since tick 0."""

    @property
    def random(self) -> random.Random:
        """Seeded by the session, and saved with it."""

    @property
    def camera(self) -> Camera: ...

    @property
    def players(self) -> Mapping[int, Player]:
        """By seat. It may be empty, as it is in a preview."""

    def entity(self, key: str | int) -> Entity:
        """By path, by a name that only one entity has, or by ID."""

    def entity_at(self, point: Point, *, within: float = 0) -> Entity | None:
        """The frontmost entity whose shape covers a point, or else the nearest within reach."""

    def fluid(self, name: str | None = None) -> Fluid:
        """By name. A scene's only fluid needs none."""
