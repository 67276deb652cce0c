"""The quads of the sprites in view."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from tailrace_render.core.drawing.context import DrawContext
from tailrace_render.core.drawing.instances import (
    InstanceTable,
    cached_on,
    named_instances_of,
)
from tailrace_render.core.quads.distance_maps import DistanceMap, Grid, grids_for
from tailrace_render.core.quads.items import QUAD_WORK, Quads, style
from tailrace_render.features.sprites.whole import Whole, whole_of
from tailrace_runtime.arrays import Array
from tailrace_runtime.sections.art import game_ticks
from tailrace_scene.core.matrices import bounds_of, compose, inverse, on_pixel_grid
from tailrace_scene.core.runs import spread
from tailrace_scene.core.spec import Spec
from tailrace_scene.features.sprites.cutouts import Cutout
from tailrace_scene.features.sprites.model import Sprite
from tailrace_scene.model.library import Library

_FAR = 1e30


class _Table:
    """The patches of some kinds of sprite. Each kind has a set for each step of its animation."""

    def __init__(self, library: Library, given: Sequence[Spec[Sprite]]) -> None:
        self.kinds = kinds = [library.sprite(spec) for spec in given]
        self._wholes: dict[int, Whole] = {}
        steps = [patches for kind in kinds for patches in kind.patches]
        self.first_steps = np.cumsum([0, *(len(kind.patches) for kind in kinds)])
        self.counts = np.array([len(step.which) for step in steps])
        self.firsts = self.counts.cumsum() - self.counts
        self.corners = np.array([rect[:2] for kind in kinds for rect in kind.rects])
        numbers: dict[Cutout, int] = {}
        which = []
        for step in steps:
            own = [numbers.setdefault(cutout, len(numbers)) for cutout in step.cutouts]
            which.append(np.array(own, np.int64)[step.which])
        self.cutouts, self.which = list(numbers), np.concatenate(which)
        self.matrices = np.concatenate([step.matrices for step in steps])
        self.spans = np.concatenate([step.spans for step in steps])
        specs = [kind.spec for kind in kinds]
        self.styles = np.array(
            [style(s.opacity, s.blend, library.is_nearest(s)) for s in specs], float
        )
        self.is_animated = np.array([kind.timeline is not None for kind in kinds])
        self.animated: list[int] = np.flatnonzero(self.is_animated).tolist()
        self.is_endless = np.array([spec.endless is not None for spec in specs])
        self.rects = np.array([kind.rect for kind in kinds])

    def whole(self, kind: int, step: int) -> Whole:
        if step not in self._wholes:
            sprite, is_nearest = self.kinds[kind], bool(self.styles[kind, 2])
            patches = sprite.patches[step - self.first_steps[kind]]
            is_endless = sprite.spec.endless is not None
            self._wholes[step] = whole_of(patches, is_nearest=is_nearest, is_endless=is_endless)
        return self._wholes[step]


def sprite_quads(context: DrawContext, library: Library) -> Iterator[Quads]:
    tick = game_ticks(context.canvas.snapshot)
    for name, whole in named_instances_of(context, Sprite):
        still, animated = split_by_animation(library, whole)
        if still is not None:
            yield from context.retain(name, still.inputs, partial(_quads, context, library, still))
        if animated is not None:
            inputs = animated.inputs, animation_steps(library, animated, tick).tobytes()
            make = partial(_quads, context, library, animated)
            yield from context.retain((name, "animated"), inputs, make)


def _quads(
    context: DrawContext, library: Library, sprites: InstanceTable[Sprite]
) -> tuple[Quads, ...]:
    plain, sets = sprites.wanted, list[Quads]()
    for number in (0, *sprites.rows.materials_used):
        program = context.draw_filter.program(number)
        if program is not None and program.needs_distance:
            own = plain & (sprites.rows.materials == number)
            plain = plain & ~own
            sets += _whole_quads(context, library, sprites._replace(wanted=own), program.margin)
    return *sets, quads_of_sprites(context, library, sprites._replace(wanted=plain))


def split_by_animation(
    library: Library, sprites: InstanceTable[Sprite]
) -> tuple[InstanceTable[Sprite] | None, InstanceTable[Sprite] | None]:
    """Those that play no animation, and those that do. Either is None if there are none."""
    table = _table(library, sprites)
    if not table.animated:
        return sprites, None
    plays = table.is_animated[sprites.rows.kinds]
    still, animated = sprites.wanted & ~plays, sprites.wanted & plays
    return (
        sprites._replace(wanted=still) if still.any() else None,
        sprites._replace(wanted=animated) if animated.any() else None,
    )


def animation_steps(library: Library, sprites: InstanceTable[Sprite], tick: float) -> Array:
    """For each that is wanted: the step that it shows, among those of all the kinds."""
    return _steps(library, sprites, tick).compress(sprites.wanted)


def _steps(library: Library, sprites: InstanceTable[Sprite], tick: float) -> Array:
    rows, table = sprites.rows, _table(library, sprites)

    def find() -> Array:
        steps: Array = table.first_steps[rows.kinds]
        elapsed_ms = library.elapsed_ms(tick - rows.since)
        for kind in table.animated:
            sprite, own = table.kinds[kind], np.flatnonzero(rows.kinds == kind)
            assert sprite.timeline is not None
            steps[own] += sprite.timeline.at(
                rows.played_ms[own] + elapsed_ms[own] * sprite.spec.speed
            )
        return steps

    return cached_on(rows, (sprites.specs, tick if table.animated else 0), find)


def _table(library: Library, instance_table: InstanceTable[Sprite]) -> _Table:
    return cached_on(instance_table.specs, None, lambda: _Table(library, instance_table.specs.all))


def _in_view(
    context: DrawContext, library: Library, instance_table: InstanceTable[Sprite], reach: float
) -> tuple[Array, Array, Array]:
    """For each sprite, or copy of an endless one: its row, its step in the table and its matrix."""
    (rows, specs, poses, wanted), table = instance_table, _table(library, instance_table)

    def find_bounds() -> Array:
        bounds = bounds_of(poses.matrices, table.rects.take(rows.kinds, axis=0))
        if library.art.pixel_perfect:  # it may be turned and moved to the grid
            snapped = on_pixel_grid(poses.matrices, np.zeros(2), 1 / library.art.pixels_per_unit)
            turned = bounds_of(snapped, table.rects[rows.kinds])
            bounds = np.hstack(
                [np.minimum(bounds, turned)[:, :2], np.maximum(bounds, turned)[:, 2:]]
            )
        bounds[table.is_endless[rows.kinds]] = -_FAR, -_FAR, _FAR, _FAR
        return bounds

    bounds = cached_on(poses, (rows, specs), find_bounds)
    owners = np.flatnonzero(wanted & context.sees(bounds, rows.groups, 2 * context.grid + reach))
    kinds, matrices = rows.kinds[owners], poses.matrices.take(owners, axis=0)
    steps = _steps(library, instance_table, game_ticks(context.canvas.snapshot))[owners]
    if context.grid:
        matrices = on_pixel_grid(matrices, table.corners[steps], context.grid)

    if (is_endless := table.is_endless[kinds]).any():
        copies = [matrices[~is_endless]] + [
            _copies(context, table, kinds[n], matrices[n], rows.groups[owners[n]])
            for n in np.flatnonzero(is_endless)
        ]
        sources = np.r_[
            np.flatnonzero(~is_endless), np.flatnonzero(is_endless).repeat([*map(len, copies[1:])])
        ]
        owners, steps, matrices = owners[sources], steps[sources], np.concatenate(copies)
    return owners, steps, matrices


def _whole_quads(
    context: DrawContext, library: Library, instance_table: InstanceTable[Sprite], margin: float
) -> Iterator[Quads]:
    """One quad for each sprite, in a set for each map of distances."""
    rows, table = instance_table.rows, _table(library, instance_table)
    all_owners, steps, poses = _in_view(context, library, instance_table, margin)
    context.canvas.add_cost(QUAD_WORK * len(steps))
    for step in np.unique(steps[table.counts[steps] > 0]).tolist():
        owners = all_owners[steps == step]
        kind = int(rows.kinds[owners[0]])
        whole, endless = table.whole(kind, step), table.kinds[kind].spec.endless
        matrices = compose(poses[steps == step], whole.matrix)
        which, spans = np.zeros(len(owners), np.int64), np.tile(whole.span, (len(owners), 1))
        quads = Quads([whole.picture], which, matrices, spans, rows, owners, table.styles)
        grids = grids_for(matrices, margin, context.view.pixel_size)
        repeats = endless in ("x", "both"), endless in ("y", "both")
        for grid in np.unique(grids, axis=0).tolist():
            distances = DistanceMap(
                whole.picture, Grid(*grid), bool(table.styles[kind, 2]), repeats
            )
            yield quads.only((grids == grid).all(axis=1))._replace(distances=distances)


def quads_of_sprites(
    context: DrawContext, library: Library, instance_table: InstanceTable[Sprite]
) -> Quads:
    rows, table = instance_table.rows, _table(library, instance_table)
    owners, steps, matrices = _in_view(context, library, instance_table, 0)
    counts, patches = table.counts[steps], table.firsts[steps]
    context.canvas.add_cost(QUAD_WORK * int(counts.sum()))
    if (counts != 1).any():
        runs, patches = spread(patches, counts)
        owners, matrices = owners[runs], matrices[runs]
    matrices = compose(matrices, table.matrices.take(patches, axis=0))
    if (counts > 1).any():
        seen = context.sees(bounds_of(matrices, np.array([0, 0, 1, 1])), rows.groups[owners])
        owners, matrices, patches = owners[seen], matrices[seen], patches[seen]
    spans = table.spans.take(patches, axis=0)
    return Quads(table.cutouts, table.which[patches], matrices, spans, rows, owners, table.styles)


def _copies(context: DrawContext, table: _Table, kind: int, matrix: Array, group: int) -> Array:
    """The matrices of those copies of an endless sprite that are in view."""
    near, rect = bounds_of(inverse(matrix), context.windows[group]), table.rects[kind]
    ranges, sizes = [], np.maximum(rect[2:] - rect[:2], 1e-9)
    for axis, name in enumerate("xy"):
        first, last = (math.floor((near[n] - rect[axis]) / sizes[axis]) for n in (axis, axis + 2))
        repeats = table.kinds[kind].spec.endless in (name, "both")
        ranges.append((first, last + 1) if repeats else (0, int(first <= 0 <= last)))
    count = math.prod(end - start for start, end in ranges)
    # One range may be vast though the other is empty.
    if count == 0 or (rect[2:] == rect[:2]).any():
        return np.empty((0, 6))
    context.canvas.add_cost(QUAD_WORK * count)
    shifts = np.mgrid[slice(*ranges[0]), slice(*ranges[1])].reshape(2, -1).T * sizes
    return compose(matrix, np.hstack([np.tile([1, 0, 0, 1], (len(shifts), 1)), shifts]))
