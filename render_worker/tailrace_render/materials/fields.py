"""Fields that a scene asks to see."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tailrace_render.canvas import Canvas
from tailrace_render.draw_list import Items
from tailrace_render.materials.grid_quad import grid_item, premultiplied
from tailrace_render.projection import Projection
from tailrace_runtime.sections import FieldStyleSection

_SOURCE = Path(__file__).with_suffix(".glsl")
_STOPS_MAX = 8


def field_items(canvas: Canvas, view: Projection) -> Iterator[Items]:
    for name, style in canvas.snapshot.all(FieldStyleSection).items():
        yield grid_item(
            canvas,
            view,
            _SOURCE,
            canvas.surfaces[f"field/{name}"],
            style.rect,
            style.sort_order,
            value_range=tuple(style.value_range),
            stops=list(map(tuple, np.resize(premultiplied(style.colors), (_STOPS_MAX, 4)))),
            stop_count=len(style.colors),
            contours=float(style.contours),
        )
