"""The handle that scripts hold on a camera."""

import math
from dataclasses import replace

from tailrace.script import Entity, Vec
from tailrace_engine.features.camera.rig import FOLLOWS_NOTHING, Pose, Rig
from tailrace_engine.features.camera.shake import Shake
from tailrace_engine.features.camera.system import Cameras
from tailrace_engine.features.scripting.checks import (
    check_any_given,
    check_array,
    check_not_negative,
    check_number,
    check_point,
    check_size,
    check_ticks,
)
from tailrace_engine.features.scripting.context import ScriptContext
from tailrace_engine.features.scripting.handles.entity import EntityHandle, living_id
from tailrace_scene.core.view import Point
from tailrace_scene.features.camera.lens import Bounds

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


class CameraHandle:
    """Implements `tailrace.script.Camera`.

    A player's camera reads the shared one until it is written.
    """

    __slots__ = ("_cameras", "_context", "_player")

    def __init__(self, context: ScriptContext, cameras: Cameras, player: int) -> None:
        self._context, self._cameras, self._player = context, cameras, player

    @property
    def position(self) -> Vec:
        return Vec(*self._rig.pose.position)

    @position.setter
    def position(self, position: Point) -> None:
        self._rig = self._rig.moved(position=check_point("position", position))
        self._cameras.just_cut.add(self._player)

    @property
    def offset(self) -> Vec:
        return Vec(*self._rig.offset)

    @offset.setter
    def offset(self, offset: Point) -> None:
        self._rig = replace(self._rig, offset=check_point("offset", offset))

    @property
    def rotation_deg(self) -> float:
        return self._rig.pose.rotation_deg

    @rotation_deg.setter
    def rotation_deg(self, rotation_deg: float) -> None:
        self._rig = self._rig.moved(rotation_deg=check_number("rotation_deg", rotation_deg))

    @property
    def zoom(self) -> float:
        return self._rig.pose.zoom

    @zoom.setter
    def zoom(self, zoom: float) -> None:
        self._rig = self._rig.moved(zoom=check_size("zoom", zoom))

    @property
    def focus(self) -> float:
        return self._rig.pose.focus

    @focus.setter
    def focus(self, focus: float) -> None:
        self._rig = self._rig.moved(focus=check_number("focus", focus))

    @property
    def aperture(self) -> float:
        return self._rig.aperture

    @aperture.setter
    def aperture(self, aperture: float) -> None:
        self._rig = replace(self._rig, aperture=check_not_negative("aperture", aperture))

    @property
    def height(self) -> float:
        return self._rig.height

    @height.setter
    def height(self, height: float) -> None:
        self._rig = replace(self._rig, height=check_size("height", height))

    @property
    def bounds(self) -> Bounds | None:
        return self._cameras.bounds(self._rig)

    @bounds.setter
    def bounds(self, bounds: Bounds | None) -> None:
        if bounds is not None:
            if check_array("bounds", bounds).shape != (4,):
                raise ValueError(f"bounds are four numbers, (x0, y0, x1, y1), not {bounds}")
            x0, y0, x1, y1 = (check_number("bounds", number) for number in bounds)
            if x1 <= x0 or y1 <= y0:
                raise ValueError("bounds are (x0, y0, x1, y1), with x1 above x0 and y1 above y0")
            bounds = x0, y0, x1, y1
        self._rig = replace(self._rig, bounds=bounds)

    @property
    def follow(self) -> Entity | None:
        followed = self._cameras.followed(self._rig)
        return None if followed is None else EntityHandle(self._context, followed)

    @follow.setter
    def follow(self, entity: Entity | None) -> None:
        follows = FOLLOWS_NOTHING if entity is None else living_id("follow", entity)
        self._rig = replace(self._rig.moved(position=self._rig.pose.position), follows=follows)
        self._cameras.just_cut.discard(self._player)

    @property
    def moving(self) -> bool:
        return self._rig.pose != self._rig.target

    def move_to(
        self,
        position: Point | None = None,
        *,
        rotation_deg: float | None = None,
        zoom: float | None = None,
        focus: float | None = None,
    ) -> None:
        check_any_given(
            "move_to", position=position, rotation_deg=rotation_deg, zoom=zoom, focus=focus
        )
        rig, was = self._rig, self._rig.target
        target = Pose(
            was.position if position is None else check_point("position", position),
            was.rotation_deg
            if rotation_deg is None
            else check_number("rotation_deg", rotation_deg),
            was.zoom if zoom is None else check_size("zoom", zoom),
            was.focus if focus is None else check_number("focus", focus),
        )
        follows = rig.follows if position is None else FOLLOWS_NOTHING
        self._rig = replace(rig, target=target, follows=follows)

    def shake(self, strength: float, ticks: int = 20, *, real_time: bool = False) -> None:
        strength, rig = check_not_negative("strength", strength), self._rig
        length_s = check_ticks(ticks) / self._context.scene.tick_hz
        if not strength:
            self._rig = replace(rig, shake=None)
        elif rig.shake is None or strength >= rig.shake.reach:
            angle = self._context.entities.tick * _GOLDEN_ANGLE % math.tau
            self._rig = replace(rig, shake=Shake(strength, length_s, angle, bool(real_time)))

    def set_speeds(
        self,
        *,
        position: float | None = None,
        rotation_deg: float | None = None,
        zoom: float | None = None,
        focus: float | None = None,
    ) -> None:
        given = {"position": position, "rotation_deg": rotation_deg, "zoom": zoom, "focus": focus}
        check_any_given("set_speeds", **given)
        speeds = {
            name: 0.0
            if isinstance(speed, float) and speed == math.inf
            else check_size(f"the speed of {name}", speed)
            for name, speed in given.items()
            if speed is not None
        }
        self._rig = replace(self._rig, speeds=self._rig.speeds._replace(**speeds))

    @property
    def _rig(self) -> Rig:
        return self._cameras.rig(self._player)

    @_rig.setter
    def _rig(self, rig: Rig) -> None:
        self._cameras.rigs[self._player] = rig
