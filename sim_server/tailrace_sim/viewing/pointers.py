"""Where a pointer that is down now points. It stays on its pixel while the view moves."""

import math
from dataclasses import replace

from tailrace.script import PointerEvent
from tailrace_scene.layout.sight import Sight
from tailrace_scene.view import Affine, Point
from tailrace_sim.viewing.seat import Seat

_ROUNDING = 1e-9  # in units: a smaller difference is not a move


def with_pixel(event: PointerEvent, seat: Seat, sight: Sight) -> PointerEvent:
    """For an event that names only a world point: adds the pixel that shows that point."""
    if (to_screen := _to_screen(event.pointer, seat, sight)) is None:
        return event
    return replace(event, screen=to_screen(*event.position))


def position_now(last: PointerEvent, seat: Seat, sight: Sight) -> Point:
    """Through the camera, or through the element that the pointer went down on."""
    now: Point | None = None
    if (grip := seat.grips.get(last.pointer)) is None:
        now = sight.world_point(*last.screen)
    elif (index := sight.arrangement.find(grip.element)) is not None and index in sight.held:
        now = sight.reading(index, *last.screen)
    return last.position if now is None or math.dist(now, last.position) < _ROUNDING else now


def _to_screen(pointer: int, seat: Seat, sight: Sight) -> Affine | None:
    if (grip := seat.grips.get(pointer)) is None:
        return sight.world_transform
    index = sight.arrangement.find(grip.element)
    return None if index is None else sight.held.get(index)
