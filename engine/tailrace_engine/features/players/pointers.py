"""The world point under a pointer that is down. It stays on its pixel while the view moves."""

import math
from dataclasses import replace

from tailrace.script import PointerEvent, Vec
from tailrace_engine.features.players.seat import Seat
from tailrace_scene.core.view import Affine, Point
from tailrace_scene.features.ui.layout.resolved_view import ResolvedView

_ROUNDING = 1e-9  # in units: a smaller difference is not a move


def with_pixel(event: PointerEvent, seat: Seat, resolved_view: ResolvedView) -> PointerEvent:
    """For an event that names only a world point: adds the pixel that shows that point."""
    if (to_screen := _to_screen(event.pointer, seat, resolved_view)) is None:
        return event
    return replace(event, screen=Vec(to_screen(*event.position)))


def position_now(last: PointerEvent, seat: Seat, resolved_view: ResolvedView) -> Point:
    """A pointer's world point now, through the camera or the element that it went down on."""
    now: Point | None = None
    if (capture := seat.grips.get(last.pointer)) is None:
        now = resolved_view.world_point(*last.screen)
    elif (
        index := resolved_view.arrangement.find(capture.element)
    ) is not None and index in resolved_view.held:
        now = resolved_view.reading(index, *last.screen)
    return last.position if now is None or math.dist(now, last.position) < _ROUNDING else now


def _to_screen(pointer: int, seat: Seat, resolved_view: ResolvedView) -> Affine | None:
    if (capture := seat.grips.get(pointer)) is None:
        return resolved_view.world_transform
    index = resolved_view.arrangement.find(capture.element)
    return None if index is None else resolved_view.held.get(index)
