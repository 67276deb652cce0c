"""The quads of the tiles in view."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from tailrace_render.core.drawing.context import DrawContext
from tailrace_render.core.drawing.instances import InstanceTable, named_instances_of
from tailrace_render.core.quads.items import QUAD_WORK, Quads, style
from tailrace_runtime.sections.art import game_ticks
from tailrace_scene.core.matrices import bounds_of, compose, inverse, on_pixel_grid
from tailrace_scene.features.tiles.model import Tiles
from tailrace_scene.model.library import Library

_SQUARE = np.array([0, 0, 1, 1])


def tile_quads(context: DrawContext, library: Library) -> Iterator[Quads]:
    time_ms = float(library.elapsed_ms(game_ticks(context.canvas.snapshot)))
    for name, tiles in named_instances_of(context, Tiles):
        shown = [library.layer(spec).animation_steps(time_ms) for spec in tiles.specs.all]
        make = partial(tuple[Quads, ...], quads_of_tiles(context, library, tiles, time_ms))
        yield from context.retain(name, (tiles.inputs, shown), make)


def quads_of_tiles(
    context: DrawContext, library: Library, instance_table: InstanceTable[Tiles], time_ms: float
) -> Iterator[Quads]:
    rows, specs, poses, wanted = instance_table
    layers = [library.layer(spec) for spec in specs.all]
    styles = np.array(
        [style(it.spec.opacity, it.spec.blend, library.is_nearest(it.spec)) for it in layers],
        float,
    )
    matrices = (
        on_pixel_grid(poses.matrices, np.zeros(2), context.grid) if context.grid else poses.matrices
    )
    bounds = bounds_of(matrices, np.array([layer.rect for layer in layers])[rows.kinds])
    for row in np.flatnonzero(wanted & context.sees(bounds, rows.groups)).tolist():
        layer, group = layers[rows.kinds[row]], rows.groups[[row]]
        near = bounds_of(inverse(matrices[row]), context.windows[group[0]])
        context.canvas.add_cost(QUAD_WORK * layer.count_about(near))
        cutouts, which, own, spans = layer.patches(near, time_ms)
        placed = compose(matrices[row], own)
        seen = np.flatnonzero(context.sees(bounds_of(placed, _SQUARE), group))
        owners = np.full(len(seen), row)
        yield Quads(cutouts, which[seen], placed[seen], spans[seen], rows, owners, styles)
