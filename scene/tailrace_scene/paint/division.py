"""Which parts stay in the frame when a client shows the screens over it."""

from collections.abc import Sequence

import numpy as np

from tailrace_scene.layout.placed import Placed
from tailrace_scene.layout.sight import Sight
from tailrace_scene.paint.parts import Box, Held, Paint, Part

_TOUCHING_PX = 0.01  # neighbours whose edges meet do not overlap


def parts_in_frame(sight: Sight, paints: Sequence[Paint]) -> list[int]:
    """For each element, how many of its parts, from the back.

    They are the held entities, and whatever lies under anything else in the frame. So no part
    that a client shows belongs under one that the frame has.
    """
    counts = [0] * len(paints)
    if not sight.held:
        return counts
    elements = sight.arrangement.elements
    found = [
        (index, number, part)
        for index in range(max(sight.held) + 1)
        for number, part in enumerate(paints[index].parts)
    ]
    bounds = np.array([_bounds(elements[index], part) for index, _, part in found]).reshape(-1, 4)
    x0, y0, x1, y1 = np.ascontiguousarray(bounds.T)
    is_covered = np.zeros(len(found), bool)
    for row in reversed(range(len(found))):
        index, number, part = found[row]
        if counts[index] or is_covered[row] or (isinstance(part, Held) and index in sight.held):
            counts[index] = counts[index] or number + 1
            is_covered |= (x0 < x1[row]) & (x0[row] < x1) & (y0 < y1[row]) & (y0[row] < y1)
    return counts


def _bounds(element: Placed, part: Part) -> tuple[float, float, float, float]:
    moves = isinstance(part, Box) and part.role != "still"
    left, top, width, height = (0, 0, element.width, element.height) if moves else part.rect
    e, f = element.to_screen(left, top)
    x, y, width, height = element.to_screen._replace(e=e, f=f).bounds(width, height)
    return x, y, x + width - _TOUCHING_PX, y + height - _TOUCHING_PX
