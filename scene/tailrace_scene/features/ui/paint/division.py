"""Which parts stay in the frame when a client shows the screens over it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tailrace_scene.features.ui.layout.backdrops import full_backdrops
from tailrace_scene.features.ui.layout.placed import Placed
from tailrace_scene.features.ui.layout.resolved_view import ResolvedView
from tailrace_scene.features.ui.paint.parts import Box, Held, Paint, Part, Picture

_TOUCHING_PX = 0.01  # neighbours whose edges meet do not overlap


def parts_in_frame(resolved_view: ResolvedView, paints: Sequence[Paint]) -> list[int]:
    """For each element, how many of its parts stay in the frame, counted from the back.

    They are the held entities, the backdrops with which modal screens hide the game, and whatever
    lies under anything else in the frame. So no part that a client shows belongs under one that
    the frame has.
    """
    counts = [0] * len(paints)
    backdrops = full_backdrops(resolved_view.arrangement)
    if resolved_view.arrangement.viewport.controller or not (resolved_view.held or backdrops):
        return counts
    elements = resolved_view.arrangement.elements
    found = [
        (index, number, part)
        for index in range(max([*resolved_view.held, *backdrops]) + 1)
        for number, part in enumerate(paints[index].parts)
    ]
    x0, y0, x1, y1 = _bounds([(elements[index], part) for index, _, part in found])
    is_covered, adds_nothing = np.zeros((2, len(found)), bool)
    for row in reversed(range(len(found))):
        index, number, part = found[row]
        is_held = isinstance(part, Held) and index in resolved_view.held
        is_backdrop = index in backdrops and (number == 0 or isinstance(part, Picture))
        if counts[index] or is_covered[row] or is_held or is_backdrop:
            counts[index] = counts[index] or number + 1
            if not adds_nothing[row]:
                is_covered |= (x0 < x1[row]) & (x0[row] < x1) & (y0 < y1[row]) & (y0[row] < y1)
                adds_nothing |= (
                    (x0 >= x0[row]) & (x1 <= x1[row]) & (y0 >= y0[row]) & (y1 <= y1[row])
                )
    return counts


def _bounds(parts: list[tuple[Placed, Part]]) -> tuple[NDArray[np.float64], ...]:
    """On the screen: x0, y0, x1 and y1. A part that moves may be anywhere in its element."""
    numbers: list[float] = []
    for element, part in parts:
        moves = isinstance(part, Box) and part.role != "still"
        numbers += element.to_screen
        numbers += (0, 0, element.width, element.height) if moves else part.rect
    a, b, c, d, e, f, left, top, width, height = np.array(numbers, float).reshape(-1, 10).T
    own_x, own_y = left + width / 2, top + height / 2
    x, y = a * own_x + c * own_y + e, b * own_x + d * own_y + f
    half_x = (abs(a) * width + abs(c) * height - _TOUCHING_PX) / 2
    half_y = (abs(b) * width + abs(d) * height - _TOUCHING_PX) / 2
    return x - half_x, y - half_y, x + half_x, y + half_y
