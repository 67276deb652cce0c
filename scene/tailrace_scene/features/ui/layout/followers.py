"""Where the copies of elements that follow entities are, on one viewer's screen."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tailrace_scene.core import limits
from tailrace_scene.core.view import Affine, Point
from tailrace_scene.features.ui.element_keys import Follows
from tailrace_scene.features.ui.layout.arrangement import Arrangement, Template
from tailrace_scene.features.ui.layout.placed import Placed

FOLLOWING_ELEMENTS_MAX = 1000  # in one view, over all copies

Spot = tuple[float, float, float, float]
"""Its x and y for a camera at the origin, and the share of the camera's that parallax adds."""
Followed = Mapping[str, Mapping[int, Spot]]
"""By target, each entity that shows."""
BY_SCRIPT = "script"
"""The target of the entities whose copies scripts have changed."""


class Follower(NamedTuple):
    """One entity's copy of an element."""

    template: str
    entity: int
    place: Point
    """On the screen."""
    elements: tuple[Placed, ...]
    """Laid out round (0, 0). Copies that look alike share these."""


def targets_of(follows: Follows) -> list[str]:
    named = ("entity", follows.entity), ("prefab", follows.prefab)
    return [f"{key}/{name}" for key, name in named if name is not None]


def followers_in_view(
    arrangement: Arrangement,
    followed: Followed,
    to_screen: Affine,
    centre: Point,
    pixels_per_unit: float,
) -> Sequence[Follower]:
    """From back to front. `pixels_per_unit` is the grid that art is snapped to, or 0."""
    viewport = arrangement.viewport
    found: list[Follower] = []
    room, text_room = FOLLOWING_ELEMENTS_MAX, limits.SHOWN_TEXT_LENGTH_MAX
    for template in arrangement.templates:
        assert template.spec.follows is not None
        right, up = template.spec.follows.offset
        for entity_id, (x, y, lag_x, lag_y) in _entities_of(template, followed):
            x, y = x + lag_x * centre[0], y + lag_y * centre[1]
            if pixels_per_unit:
                x, y = (math.floor(n * pixels_per_unit + 0.5) / pixels_per_unit for n in (x, y))
            x, y = to_screen(x + right, y + up)
            if abs(x / viewport.width - 0.5) > 1 or abs(y / viewport.height - 0.5) > 1:
                continue  # which spares laying out the far ones
            if not (elements := template.copy_for(entity_id)):
                continue
            left, top, width, height = elements[0].rect
            if -width < x + left < viewport.width and -height < y + top < viewport.height:
                room -= len(elements)
                text_room -= sum(len(element.text) for element in elements)
                if min(room, text_room) < 0:
                    return found
                found.append(Follower(template.key, entity_id, (x, y), elements))
    return found


def _entities_of(template: Template, followed: Followed) -> list[tuple[int, Spot]]:
    assert template.spec.follows is not None
    found: dict[int, Spot] = {}
    for target in targets_of(template.spec.follows):
        found |= followed.get(target, {})
    for entity_id, position in followed.get(BY_SCRIPT, {}).items():
        if entity_id not in found and template.is_shown_on(entity_id):
            found[entity_id] = position
    return sorted(found.items())
