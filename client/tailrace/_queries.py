"""What a test's questions about a world return."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from tailrace._values import _numbered, _point
from tailrace.v1 import state_pb2
from tailrace_scene.core.view import Point


@dataclass(frozen=True)
class EntityDetails:
    """One entity, named or not, from `Session.entities`. Its pose and motion are in world space."""

    id: int
    """Its ID, as scripts know it. No other entity ever has it."""
    path: str
    """Its path, for `Session.set`. One with no name stands as "#" and a number, as in "room/#2"."""
    prefab: str | None
    """The prefab that it is an instance of, or None."""
    position: Point
    """Where it is, in units."""
    rotation_deg: float
    """Its rotation in degrees, counter-clockwise."""
    velocity: Point
    """Its velocity, in units a second."""
    angular_velocity_deg: float
    """How fast it turns, in degrees a second."""
    keys: Mapping[str, Any]
    """Its keys as in a scene file, such as `keys["color"]`, without joints, scripts and children.
    Within a part, a key that has its default is left out.
    """
    animation: str | None
    """The animation that its sprite is playing or has played to the end, or None."""
    frame: str | None
    """The name of the atlas frame that its sprite shows, or None."""
    scripts: Mapping[str, dict[str, Any]]
    """Each of its scripts' fields as JSON, by the script's name. A second is "Name#2"."""

    @classmethod
    def _from_wire(cls, message: state_pb2.EntityDetails) -> Self:
        state, names = message.state, _numbered(script.name for script in message.scripts)
        fields = (json.loads(script.fields_json) for script in message.scripts)
        return cls(
            message.id,
            state.path,
            message.prefab or None,
            _point(state.position),
            state.rotation_deg,
            _point(state.velocity),
            state.angular_velocity_deg,
            json.loads(message.keys_json),
            message.animation or None,
            message.frame or None,
            dict(zip(names, fields, strict=True)),
        )


@dataclass(frozen=True)
class RayHit:
    """Where a ray met a collider, from `Session.raycast`."""

    entity: str
    """The path of the entity that it met."""
    point: Point
    """Where, in the world."""
    normal: Point
    """A unit vector that points out of the surface there."""
    distance: float
    """How far that is from the ray's start, in units."""

    @classmethod
    def _from_wire(cls, message: state_pb2.Hit) -> Self:
        return cls(message.entity, _point(message.point), _point(message.normal), message.distance)
