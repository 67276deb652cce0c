"""The pieces of the lanterns puzzle: where they and their handles are, and a flap's motion."""

import math
from typing import Literal

from tailrace.script import Entity, Script, Vec, World

Kind = Literal["wall", "pump", "flap"]
KINDS: tuple[Kind, ...] = "wall", "pump", "flap"
Placing = tuple[Kind, float, float, float]
"""A piece, its x and y, and its rotation in degrees."""

GRID, ANGLE_STEP_DEG = 0.02, 5  # placing snaps to these

_POND = Vec(1.94, 1.2)  # half its width and height
_HANDLE = Vec(0.52, 0)
_HANDLE_REACH, _PIECE_REACH = 0.17, 0.14
_NEAR, _NEAR_DEG = 0.1, 7  # a piece this close to a placing counts as in it
_OPEN_DEG, _SWING_DEG_S = 80, 320


class Flap(Script):
    """Two leaves that swing open while water presses toward +X, and shut when it turns back."""

    opening_deg: float = 0

    def on_tick(self, world: World) -> None:
        flap = self.entity
        behind, ahead = flap.to_world((-0.12, 0)), flap.to_world((0.12, 0))
        if self.opening_deg:
            opens = world.fluid().velocity_at(flap.world_position).dot(ahead - behind) > -0.004
        else:
            pressures = world.field("water.pressure").sample([behind, ahead])
            opens = pressures[0] > pressures[1] + 0.01
        swung = self.opening_deg + (1 if opens else -1) * _SWING_DEG_S * world.dt
        if (swung := min(max(swung, 0), _OPEN_DEG)) != self.opening_deg:
            self.opening_deg = swung
            flap.child("upper").rotation_deg, flap.child("lower").rotation_deg = (
                swung - 90,
                90 - swung,
            )


def placed(world: World) -> list[Entity]:
    handles = world.find(prefab="handle")
    return [handle.parent for handle in handles if handle.parent is not None]


def placing_of(piece: Entity) -> Placing:
    kind = next(kind for kind in KINDS if kind == piece.prefab)
    return kind, piece.position.x, piece.position.y, piece.rotation_deg


def is_at(piece: Entity, placing: Placing) -> bool:
    kind, x, y, rotation_deg = placing
    off_deg = math.remainder(piece.rotation_deg - rotation_deg, 180 if kind == "wall" else 360)
    is_near = piece.position.distance_to((x, y)) < _NEAR and abs(off_deg) < _NEAR_DEG
    return piece.prefab == kind and is_near


def fit_handle(piece: Entity) -> None:
    """Swings its handle to a side that is over the pond, and so never under the HUD."""
    handle = piece.child("handle")
    for side_deg in 0, 180, 90, 270:
        handle.position, handle.rotation_deg = _HANDLE.rotated(side_deg), side_deg
        knob = handle.world_position
        if within_pond(knob).distance_to(knob) < 1e-6:
            return


def handle_at(world: World, point: Vec) -> Entity | None:
    """The piece whose handle is there."""
    for piece in placed(world):
        if point.distance_to(piece.child("handle").world_position) < _HANDLE_REACH:
            return piece
    return None


def piece_at(world: World, point: tuple[float, float]) -> Entity | None:
    def gap(piece: Entity) -> float:
        x, y = piece.to_local(point)
        half_x, half_y = {"wall": (0.4, 0), "flap": (0.05, 0.3)}.get(
            piece.prefab or "", (0.06, 0.06)
        )
        return math.hypot(max(abs(x) - half_x, 0), max(abs(y) - half_y, 0))

    nearest = min(placed(world), key=gap, default=None)
    return nearest if nearest is not None and gap(nearest) < _PIECE_REACH else None


def within_pond(point: Vec) -> Vec:
    return Vec(min(max(point.x, -_POND.x), _POND.x), min(max(point.y, -_POND.y), _POND.y))


def on_grid(point: Vec) -> Vec:
    return Vec(snapped(point.x, GRID), snapped(point.y, GRID))


def snapped(value: float, step: float) -> float:
    return round(value / step) * step
