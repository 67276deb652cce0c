"""Scrolling one player's list, by its value, the wheel or a drag."""

import math
from dataclasses import replace

from tailrace_engine.features.players.seat import PointerCapture
from tailrace_engine.features.ui.hud import Hud
from tailrace_scene.core.view import Point
from tailrace_scene.features.ui.elements import List
from tailrace_scene.features.ui.layout.changes import Change
from tailrace_scene.features.ui.layout.placed import Placed
from tailrace_scene.features.ui.texts import ROWS_MAX

_TAP_PX = 8  # a pointer that moves no further than this presses a row, and does not scroll
_AT_END_ROWS = 0.1  # a browser rounds its scrolling to pixels


class Scroller:
    """A list that shows, and takes input."""

    def __init__(self, hud: Hud, player: int, element: Placed, spec: List) -> None:
        self._hud, self._player, self._element, self._spec = hud, player, element, spec
        self._row_px = spec.pitch * math.hypot(element.to_screen.c, element.to_screen.d)

    def can_press(self, row: int) -> bool:
        return self._spec.pressable and 0 <= row < len(self._element.rows)

    def scroll_to(self, rows: float) -> None:
        end = self._element.scroll_max
        keeps_to_end = self._spec.starts_at == "bottom" and rows >= end - _AT_END_ROWS
        value = ROWS_MAX if keeps_to_end else min(max(rows, 0), end)
        self._hud.change(self._player, self._spec.name, Change(value=float(value)))

    def wheel(self, delta_px: float) -> None:
        self.scroll_to(self._element.value + delta_px / self._row_px)

    def drag(self, capture: PointerCapture, reading: Point) -> PointerCapture:
        """Gives the capture as it is afterwards. `reading` is from `Placed.list_place`."""
        if capture.start is None:
            return replace(capture, start=(*reading, self._element.value))
        _, depth, value = capture.start
        if not capture.has_scrolled and abs(reading[1] - depth) * self._row_px <= _TAP_PX:
            return capture
        self.scroll_to(value + depth - reading[1])
        return replace(capture, has_scrolled=True)
