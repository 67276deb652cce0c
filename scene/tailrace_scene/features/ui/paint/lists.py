"""A list's rows and its scroll bar, as parts."""

import math
from collections.abc import Hashable, Iterator

from tailrace_scene.core import limits
from tailrace_scene.core.cache import cached_in, sized_cache
from tailrace_scene.core.color import rgba
from tailrace_scene.features.text.typesetting.assets import Assets
from tailrace_scene.features.text.typesetting.typeset import typeset
from tailrace_scene.features.ui.element_keys import Column
from tailrace_scene.features.ui.elements import List
from tailrace_scene.features.ui.layout.placed import Placed
from tailrace_scene.features.ui.lengths import pixels_and_share
from tailrace_scene.features.ui.paint.parts import Box, Clipped, Paint, Part, Words
from tailrace_scene.features.ui.paint.words import setting_of
from tailrace_scene.features.ui.texts import Cells

_CELL_PADDING_EMS = 0.5
_BAR_WIDTH, _BAR_INSET, _BAR_LENGTH_MIN = 4.0, 2.0, 16.0
_BAR_OPACITY = 0.45

# An entry keeps its element alive, so that no other can take the id() in its key.
_rows = sized_cache(32 * limits.MIB)


def list_parts(element: Placed, spec: List, assets: Assets) -> Iterator[Part]:
    (left, top, width, height), scrolled = element.inner, element.value
    beyond = min(math.ceil(scrolled + height / spec.pitch), len(element.rows))
    rows = (
        ((index - scrolled) * spec.pitch, row_paint(element, element.rows[index], assets))
        for index in range(int(scrolled), beyond)
    )
    yield Clipped(element.inner, tuple(rows))
    if element.scroll_max:
        whole = height + element.scroll_max * spec.pitch
        length = min(max(height * height / whole, _BAR_LENGTH_MIN), height)
        x = min(left + width + _BAR_INSET, element.width - _BAR_WIDTH - _BAR_INSET)
        y = top + (height - length) * scrolled / element.scroll_max
        red, green, blue, alpha = rgba(element.color)
        color = red, green, blue, alpha * _BAR_OPACITY
        yield Box((x, y, _BAR_WIDTH, length), _BAR_WIDTH / 2, color, role="knob")


def row_paint(element: Placed, cells: Cells, assets: Assets) -> Paint:
    """A row, with its top-left at (0, 0). Its opacity is left to the list's."""
    assert isinstance(element.spec, List)
    return _row_and_list(element.spec, cells, element.inner[2], element.color, assets)[0]


def _row_key(spec: List, cells: Cells, width: float, color: str, assets: Assets) -> Hashable:
    return id(spec), cells, width, color, assets.font_ids


@cached_in(_rows, _row_key)
def _row_and_list(
    spec: List, cells: Cells, width: float, color: str, assets: Assets
) -> tuple[tuple[Paint, List], int]:
    radius = min(spec.corner_radius, width / 2, spec.row_height / 2)
    parts: list[Part] = []
    if (fill := rgba(spec.row_background))[3] and width >= limits.SIZE_MIN:
        parts.append(Box((0, 0, width, spec.row_height), radius, fill))
    columns = [*spec.columns, *[Column()] * (len(cells) - len(spec.columns))]
    setting, x, size_bytes = setting_of(spec, assets), 0.0, 800
    for cell, column, span in zip(cells, columns, _widths(columns, width), strict=False):
        padding = min(_CELL_PADDING_EMS * spec.font_size, span / 4)
        box = x + padding, 0, span - 2 * padding, spec.row_height
        made = typeset(cell, box, setting._replace(align=column.align or spec.align), assets)
        if made.runs:
            parts.append(Words(made, rgba(column.color or color)))
        x, size_bytes = x + span, size_bytes + made.size_bytes + 4 * len(cell)
    return (Paint(tuple(parts), 1, radius, size_bytes), spec), size_bytes


def _widths(columns: list[Column], room: float) -> list[float]:
    def fixed(width: float | str) -> float:
        pixels, share = pixels_and_share(width)
        return 0 if width == "fill" else pixels + share * room

    widths = [fixed(column.width) for column in columns]
    fills = [column.width == "fill" for column in columns]
    share = max(room - sum(widths), 0) / max(sum(fills), 1)
    return [share if fill else width for fill, width in zip(fills, widths, strict=True)]
