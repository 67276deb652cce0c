"""A text as the modules of a QR code."""

from functools import lru_cache

import segno

from tailrace_scene.core.color import rgba
from tailrace_scene.features.ui.layout.placed import Placed
from tailrace_scene.features.ui.paint.parts import Modules
from tailrace_scene.features.ui.texts import QR_BYTES_MAX

_QUIET_MODULES = 4  # on each side, as ISO 18004 asks
_CODES_KEPT = 64


def qr_parts(element: Placed) -> list[Modules]:
    if not 0 < len(element.text.encode()) <= QR_BYTES_MAX:
        return []
    rows, (x, y, width, height) = _rows(element.text), element.inner
    side = min(width, height) * len(rows) / (len(rows) + 2 * _QUIET_MODULES)
    rect = x + (width - side) / 2, y + (height - side) / 2, side, side
    return [Modules(rect, rows, rgba(element.color))]


@lru_cache(_CODES_KEPT)
def _rows(text: str) -> tuple[str, ...]:
    # Left to itself, segno picks Latin-1 or Shift JIS where it can, and phones expect UTF-8.
    mode = None if text.isascii() else "byte"
    code = segno.make_qr(text, error="m", mode=mode, encoding="utf-8")
    return tuple("".join(map(str, row)) for row in code.matrix)
