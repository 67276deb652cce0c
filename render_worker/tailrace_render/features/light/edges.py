"""The outlines of what some layers show near a view, as segments in the world."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from tailrace_render.core.canvas import Canvas
from tailrace_render.core.drawing.context import DrawContext
from tailrace_render.core.drawing.instances import InstanceTable, named_instances_of
from tailrace_render.core.picture.color import world_filter
from tailrace_render.core.projection import Projection
from tailrace_render.features.light.outlines import figure_outlines, quad_outlines, shape_outlines
from tailrace_render.features.sprites.quads import (
    animation_steps,
    quads_of_sprites,
    split_by_animation,
)
from tailrace_render.features.tiles.quads import quads_of_tiles
from tailrace_runtime.arrays import Array
from tailrace_runtime.sections.art import (
    ArtSection,
    FigureSpec,
    GroupsSection,
    Role,
    RowsSection,
    game_ticks,
    library_of,
)
from tailrace_runtime.sections.light import CarvedSection
from tailrace_runtime.sections.shapes import PosesSection, ShapesSection
from tailrace_scene.core.outline import on_layers
from tailrace_scene.features.sprites.model import Sprite
from tailrace_scene.features.tiles.model import Tiles

_versions = itertools.count()
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)
_TOUCHING = 1e-4  # of a usual edge: corners this near each other are one
_SEAMS_LEAST = 8


@dataclass(frozen=True, eq=False)
class Edges:
    """Closed outlines. It stays the same object for as long as they are the same."""

    rows: Array
    """(n, 7): x0, y0, x1, y1 with the inside on the left, and the linear colour there."""
    version: int = field(default_factory=lambda: next(_versions))

    @property
    def segments(self) -> Array:
        return self.rows[:, :4]

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes


def edges_near(canvas: Canvas, name: str, layer_mask: int, rect: Iterable[float]) -> Edges:
    """Each kind of thing is gone through again only when it changes, or the view has gone far."""
    x0, y0, x1, y1 = rect
    step = 2.0 ** math.floor(math.log2(max(x1 - x0, y1 - y0) / 8))
    window = [math.floor(at / step) * step for at in (x0, y0)]
    window += [math.ceil(at / step) * step for at in (x1, y1)]
    view = Projection.of_grid((1, 1), window)
    carved = canvas.snapshot.all(CarvedSection)
    homes = _homes(canvas, [int(section.group) for section in carved.values()])

    def parts_in(home: int) -> list[Edges]:
        world = world_filter(canvas, (name, home), {})

        def picks(rows: ShapesSection | RowsSection) -> Array:
            found: Array = homes[rows.groups] == home
            return found & on_layers(rows.layers, layer_mask) & world.picks(rows)

        version = world.version, homes.tobytes(), layer_mask
        context = DrawContext(canvas, view, replace(world, picks=picks, version=version), None)
        return [
            canvas.keep_array((name, home, part), (view, context.grid, inputs), make)
            for part, inputs, make in _parts(context)
        ]

    parts = parts_in(0)
    for key, section in carved.items():
        if layer_mask >> int(section.layer) & 1 and homes[int(section.group)] > 0:
            art = parts_in(int(section.group))
            make = partial(_carved, section, art)
            parts.append(canvas.keep_array((name, key), (section.version, art), make))
    return canvas.keep_array(name, parts, lambda: Edges(_joined(part.rows for part in parts)))


def _homes(canvas: Canvas, carved: list[int]) -> Array:
    """For each group: 0, the carved group that it is in, or -1 if it is a mask or far off."""
    groups = canvas.snapshot.all(GroupsSection).get("")
    if groups is None:
        return np.zeros(1, np.int64)
    homes = np.where((groups.roles == Role.MASK) | (groups.total_parallax != 1).any(axis=1), -1, 0)
    for row, parent in enumerate(groups.parents.tolist()):
        if homes[row] == 0:
            homes[row] = row if row in carved and homes[parent] >= 0 else homes[parent]
    return homes


def _parts(context: DrawContext) -> Iterator[tuple[str, Hashable, Callable[[], Edges]]]:
    """For each: a name, what it depends on, and what gives its outlines."""
    snapshot = context.canvas.snapshot
    for name, shapes in snapshot.all(ShapesSection).items():
        if len(shapes.ids) and (wanted := context.picks(name, shapes)).any():
            matrices = snapshot.one(PosesSection, name).matrices
            inputs = shapes.version, wanted.tobytes(), matrices[wanted].tobytes()
            outlines = shape_outlines(context, shapes, matrices, wanted)
            yield name, inputs, partial(_without_seams, outlines)
    if (ArtSection, "") not in snapshot.sections:
        return
    library = library_of(snapshot)

    def of_figures(instance_table: InstanceTable[FigureSpec]) -> Edges:
        return _without_seams(figure_outlines(context, library, instance_table))

    def of_tiles(instance_table: InstanceTable[Tiles]) -> Edges:
        return _without_seams(
            quad_outlines(library, quads_of_tiles(context, library, instance_table, 0))
        )

    def of_sprites(instance_table: InstanceTable[Sprite]) -> Edges:
        return _without_seams(
            quad_outlines(library, [quads_of_sprites(context, library, instance_table)])
        )

    def of_animations(instance_table: InstanceTable[Sprite]) -> Edges:
        """They are outlined afresh at each of their frames, and are seldom the pieces of a wall."""
        return Edges(
            _joined(quad_outlines(library, [quads_of_sprites(context, library, instance_table)]))
        )

    for name, figures in named_instances_of(context, FigureSpec):
        yield name, _inputs(figures), partial(of_figures, figures)
    for name, tiles in named_instances_of(context, Tiles):
        yield name, _inputs(tiles), partial(of_tiles, tiles)
    for name, sprites in named_instances_of(context, Sprite):
        still, animated = split_by_animation(library, sprites)
        if still is not None:
            yield name, _inputs(still), partial(of_sprites, still)
        if animated is not None:
            steps = animation_steps(library, animated, game_ticks(snapshot)).tobytes()
            yield f"{name}, animated", (_inputs(animated), steps), partial(of_animations, animated)


def _inputs(table: InstanceTable[Any]) -> Hashable:
    """It holds while other things in the same sections change."""
    rows, wanted = table.rows, table.wanted
    columns = rows.kinds, rows.colors, rows.materials, table.poses.matrices
    return table.specs.version, b"".join(it.compress(wanted, axis=0).tobytes() for it in columns)


def _joined(parts: Iterable[Array]) -> Array:
    return np.concatenate([np.empty((0, 7)), *parts])


def _without_seams(outlines: Iterable[Array]) -> Edges:
    """Where two tiles or pieces meet along a whole edge, it runs both ways, and both go."""
    rows = _joined(outlines)
    if len(rows) < _SEAMS_LEAST:
        return Edges(rows)
    grain = _TOUCHING * np.median(np.abs(rows[:, :2] - rows[:, 2:4]).max(axis=1))
    corners = np.rint(rows[:, :4] / grain).astype(np.int64).view(np.uint64).reshape(-1, 2, 2)
    codes = corners @ _MIXERS
    starts, ends = ((codes ^ codes >> np.uint64(29)) * _MIXERS[0]).T
    signs = np.where(starts < ends, 1, -1)
    _, which = np.unique(np.minimum(starts, ends) * _MIXERS[1] + starts + ends, return_inverse=True)
    balances = np.bincount(which, signs).astype(np.int64)
    kept = np.zeros(len(balances), np.int64)
    leads = np.flatnonzero(signs * balances[which] > 0)
    kept[which[leads]] = leads
    return Edges(rows[kept.repeat(np.abs(balances))])


def _carved(section: CarvedSection, art: list[Edges]) -> Edges:
    """It has the mean colour of its tree."""
    colors = _joined(part.rows for part in art)[:, 4:]
    color = colors.sum(axis=0) / max(len(colors), 1)
    return Edges(np.hstack([section.segments, np.tile(color, (len(section.segments), 1))]))
