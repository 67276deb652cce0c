"""A camera rig: one camera's pose, the pose that it is moving toward, and how fast."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field

from tailrace_engine.features.camera.shake import Shake
from tailrace_scene.core.view import Point
from tailrace_scene.features.camera.lens import Bounds, kept_inside
from tailrace_scene.features.camera.model import Camera


class Pose(NamedTuple):
    """The parts of a camera that can move smoothly."""

    position: Point
    rotation_deg: float
    zoom: float
    focus: float


class Speeds(NamedTuple):
    """How fast each part of a pose may change, per second. 0 stands for no limit."""

    position: float
    rotation_deg: float
    zoom: float
    focus: float


FOLLOWS_NOTHING = 0
FOLLOWS_AS_SCENE_SAYS = -1


@dataclass(frozen=True)
class Rig:
    """One camera's state. It is frozen, so each change makes a new one."""

    height: float
    aperture: float
    pose: Pose
    target: Pose
    speeds: Speeds
    follows: int = FOLLOWS_AS_SCENE_SAYS
    """The ID of the entity that it follows, or one of the FOLLOWS_ constants."""
    bounds: Bounds | None = None
    """Bounds that a script has set. They override the room's and the scene's."""
    offset: Annotated[Point, Field(exclude_if=lambda offset: not any(offset))] = 0.0, 0.0
    shake: Annotated[Shake | None, Field(exclude_if=lambda shake: shake is None)] = None

    @classmethod
    def of(cls, spec: Camera) -> Self:
        pose = Pose(spec.position, spec.rotation_deg, spec.zoom, spec.focus)
        speeds = Speeds(*(speed or 0 for _, speed in spec.speeds))
        return cls(spec.height, spec.aperture, pose, pose, speeds)

    def moved(self, **parts: Any) -> Self:
        """A copy with some parts of its pose cut to new values, where they then stay."""
        return replace(self, pose=self.pose._replace(**parts), target=self.target._replace(**parts))

    def advanced(self, dt: float, followed: Point | None, bounds: Bounds | None) -> Self:
        """The rig after `dt` seconds, which may be infinite.

        It is the same object if nothing moved.
        """
        target = self.target._replace(position=_inside(followed or self.target.position, bounds))
        if target == self.target == self.pose:
            return self
        pose, reach = (
            self.pose,
            Speeds(*(speed * dt if speed else math.inf for speed in self.speeds)),
        )
        (x, y), (to_x, to_y) = _inside(pose.position, bounds), target.position
        gap = math.hypot(to_x - x, to_y - y)
        share = 1 if _arrives(gap, reach.position) else reach.position / gap
        turn = (target.rotation_deg - pose.rotation_deg + 180) % 360 - 180  # the short way round
        moved = Pose(
            target.position if share == 1 else (x + (to_x - x) * share, y + (to_y - y) * share),
            _toward(pose.rotation_deg, target.rotation_deg, turn, reach.rotation_deg),
            _toward(pose.zoom, target.zoom, target.zoom - pose.zoom, reach.zoom),
            _toward(pose.focus, target.focus, target.focus - pose.focus, reach.focus),
        )
        return replace(self, pose=moved, target=target)


def _arrives(gap: float, reach: float) -> bool:
    return abs(gap) <= reach * (1 + 1e-9)  # or rounding would add a tick to a whole number of them


def _toward(value: float, target: float, gap: float, reach: float) -> float:
    return target if _arrives(gap, reach) else value + math.copysign(reach, gap)


def _inside(point: Point, bounds: Bounds | None) -> Point:
    if bounds is None:
        return point
    x0, y0, x1, y1 = bounds
    return kept_inside(point[0], 0, x0, x1), kept_inside(point[1], 0, y0, y1)
