"""The cameras that viewers see the world through."""

from typing import Protocol

from tailrace.script._entity import Entity
from tailrace.script._handle import Handle
from tailrace.script._vec import Vec
from tailrace_scene.core.view import Point


class Camera(Handle, Protocol):
    """What viewers look through: `world.camera` for everyone, or `player.camera` for one.

    Setting `position`, `rotation_deg`, `zoom` or `focus` jumps to that value at once. `move_to`
    travels there instead.
    """

    rotation_deg: float
    """Degrees counter-clockwise, so the world seems to turn the other way."""
    zoom: float
    """The magnification. At 2, the view shows half as much each way."""
    focus: float
    """The depth that is sharp. An entity's depth is 1 over its `parallax` along X."""
    aperture: float
    """How much the depths other than `focus` are blurred. At 0, everything is sharp."""
    height: float
    """How many units high the camera's view is, at a zoom of 1."""
    bounds: tuple[float, float, float, float] | None
    """A rectangle (x0, y0, x1, y1) that the view stays inside. Setting None goes back to the room's
    bounds, or the scene's.
    """
    follow: Entity | None
    """The entity that the camera keeps moving toward, or None."""

    @property
    def position(self) -> Vec:
        """The world point at the centre of the picture. Setting it does not end `follow`."""

    @position.setter
    def position(self, position: Point) -> None: ...

    @property
    def offset(self) -> Vec:
        """How far from `position` it looks, in world units, as ahead of what it follows. The view
        still stays inside `bounds`.
        """

    @offset.setter
    def offset(self, offset: Point) -> None: ...

    @property
    def moving(self) -> bool:
        """Whether the camera is still on its way to a target."""

    def move_to(
        self,
        position: Point | None = None,
        *,
        rotation_deg: float | None = None,
        zoom: float | None = None,
        focus: float | None = None,
    ) -> None:
        """Start travelling toward the values that are given.

        Each changes at its own speed, which `set_speeds` sets. Giving a position ends `follow`.
        """

    def shake(self, strength: float, ticks: int = 20, *, real_time: bool = False) -> None:
        """Shake the picture by up to `strength` units, dying away over `ticks`.

        A stronger shake that is under way goes on instead, and a strength of 0 ends any.
        `real_time` is as for `World.after`.
        """

    def set_speeds(
        self,
        *,
        position: float | None = None,
        rotation_deg: float | None = None,
        zoom: float | None = None,
        focus: float | None = None,
    ) -> None:
        """Set how much each value may change in a second, as the camera travels or follows.

        With `math.inf`, that value reaches its target by the end of each tick.
        """
