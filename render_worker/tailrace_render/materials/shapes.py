"""Shapes as instances."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from tailrace_render.canvas import Canvas
from tailrace_render.draw_list import Items
from tailrace_render.projection import Projection
from tailrace_runtime.arrays import Array
from tailrace_runtime.sections import PosesSection, ShapesSection
from tailrace_scene.outline import CENTRE, STRETCHED, half_extents, outlines

_SOURCE = Path(__file__).with_suffix(".glsl")
_LAYOUT = "axes:4 centre:2 box:3 color:4"


def shape_items(
    canvas: Canvas, view: Projection, shows: Callable[[Array], Array]
) -> Iterator[Items]:
    """`shows` picks from entities' IDs."""

    def is_seen(shapes: ShapesSection) -> Array:
        seen: Array = (shapes.colors[:, 3] > 0) & shows(shapes.ids)
        return seen

    return _items(canvas, view, view.pixel_size, is_seen)


def distance_items(
    canvas: Canvas, grid: Projection, layer_mask: int, reach: float
) -> Iterator[Items]:
    def on_layers(shapes: ShapesSection) -> Array:
        counts: Array = (layer_mask >> shapes.layers.astype(np.int64)) & 1 == 1
        return counts

    return _items(canvas, grid, reach, on_layers, "DISTANCE")


def _items(
    canvas: Canvas,
    view: Projection,
    margin: float,
    wanted: Callable[[ShapesSection], Array],
    *defines: str,
) -> Iterator[Items]:
    parts = []
    for name, shapes in canvas.snapshot.all(ShapesSection).items():
        placed = outlines(canvas.snapshot.one(PosesSection, name).matrices, shapes.boxes)
        placed[:, CENTRE] -= view.origin
        gaps = np.abs(placed[:, CENTRE]) - half_extents(placed) - view.half_extent
        shown = wanted(shapes) & (gaps < margin).all(axis=1)
        parts.append(
            (placed[shown], shapes.colors[shown], shapes.sort_orders[shown], shapes.ids[shown])
        )
    placed, colors, sort_orders, ids = map(np.concatenate, zip(*parts, strict=True))
    instances = np.concatenate([placed[:, :STRETCHED], colors / 255], axis=1, dtype=np.float32)

    stretched = placed[:, STRETCHED] == 1
    for rows, variant in (~stretched, defines), (stretched, (*defines, "STRETCHED")):
        if rows.any():
            shader = canvas.gl.shader(_SOURCE, _LAYOUT, *variant)
            draw = partial(shader.draw, to_clip=view.to_clip, margin=margin)
            yield Items(draw, instances[rows], sort_orders[rows], ids[rows])
