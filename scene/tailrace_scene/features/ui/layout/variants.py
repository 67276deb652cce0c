"""Which variant of a screen a view gets, and how large."""

import math
from collections.abc import Sequence

from tailrace_scene.core.view import Viewport
from tailrace_scene.features.ui.screens import Screen

_Range = tuple[float | None, float | None]


def variants_for(screens: Sequence[Screen], *, controller: bool) -> dict[str, list[int]]:
    """By name, the indices of the variants that one kind of device may show."""
    device = "controller" if controller else "display"
    has_own = controller and any(screen.device == device for screen in screens)
    made_for_it = {screen.name for screen in screens if screen.device == device}
    found: dict[str, list[int]] = {screen.name: [] for screen in screens}
    for index, screen in enumerate(screens):
        # A modal screen stops the game, so whoever holds a controller must be able to answer it.
        by_default = screen.name not in made_for_it and (screen.modal or not has_own)
        if screen.device in (device, "any") or (screen.device is None and by_default):
            found[screen.name].append(index)
    return {name: indices for name, indices in found.items() if indices}


def choose_variant(variants: Sequence[Screen], viewport: Viewport) -> int:
    """The index of the variant for a view.

    Aspect decides, then height, then the order in the file.
    """
    if len(variants) == 1:
        return 0
    aspects = [(item.when.min_aspect, item.when.max_aspect) for item in variants]
    heights = [(item.when.min_height, item.when.max_height) for item in variants]
    by_aspect = _misfits(aspects, viewport.width / viewport.height)
    by_height = _misfits(heights, viewport.height)
    return min(range(len(variants)), key=lambda index: (by_aspect[index], by_height[index]))


def screen_scale(screen: Screen, viewport: Viewport) -> float:
    """CSS pixels in a pixel of the design."""
    _, _, width, height = viewport.safe_rect
    axes = (width, screen.design.width), (height, screen.design.height)
    return min((room / design for room, design in axes if design is not None), default=1.0)


def _misfits(ranges: Sequence[_Range], value: float) -> list[tuple[float, bool, float]]:
    """For each range: how far off the value is, whether it ends where another starts, its span."""
    is_a_minimum = any(low == value for low, _ in ranges)
    misfits = []
    for given_low, given_high in ranges:
        low = -math.inf if given_low is None else given_low
        high = math.inf if given_high is None else given_high
        gives_way = is_a_minimum and high == value != low
        misfits.append((max(low - value, value - high, 0), gives_way, high - low))
    return misfits
