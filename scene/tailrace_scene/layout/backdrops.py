"""The elements of modal screens that hide what lies under them, which no client may leave out."""

from collections.abc import Iterator, Sequence

from tailrace_scene.color import rgba
from tailrace_scene.layout.arrangement import Arrangement
from tailrace_scene.layout.placed import Placed
from tailrace_scene.model.elements import Element
from tailrace_scene.model.screens import Screen
from tailrace_scene.view import ScreenRect

_EDGE_PX = 1.0  # a backdrop still counts if rounding leaves this much uncovered


def backdrop_names(screens: Sequence[Screen]) -> frozenset[str]:
    """Of modal screens' images and opaque elements, and of those that they are children of."""
    roots = (element for screen in screens if screen.modal for element in screen.elements)
    return frozenset(found.name for root in roots for found in _backdrops(root) if found.name)


def full_backdrops(arrangement: Arrangement) -> list[int]:
    """The indices of those that show, and that cover the whole game area."""
    elements = arrangement.elements
    first = len(elements) if arrangement.first_modal is None else arrangement.first_modal
    return [n for n in range(first, len(elements)) if _hides(elements[n], arrangement.game_area)]


def is_inside(rect: ScreenRect, outer: ScreenRect) -> bool:
    (x, y, width, height), (left, top, outer_width, outer_height) = rect, outer
    margins = x - left, y - top, left + outer_width - x - width, top + outer_height - y - height
    return min(margins) >= -_EDGE_PX


def _backdrops(element: Element) -> Iterator[Element]:
    below = [found for child in element.children for found in _backdrops(child)]
    yield from below
    if below or (not element.BLOCKS and _is_solid(element, element.background)):
        yield element


def _hides(element: Placed, area: ScreenRect) -> bool:
    is_solid = element.opacity == 1 and _is_solid(element.spec, element.background)
    return is_solid and is_inside(area, element.rect)


def _is_solid(element: Element, background: str) -> bool:
    return element.kind == "image" or rgba(background)[3] == 1
