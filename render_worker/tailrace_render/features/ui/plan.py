"""The steps that draw one viewer's screens. A plan is kept for as long as it holds."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tailrace_render.core.projection import Projection
from tailrace_render.features.ui.quads import Quad, QuadBitmap, Shading, Shape, quads_of
from tailrace_runtime.arrays import Array
from tailrace_scene.core import limits
from tailrace_scene.core.cache import cached_in, sized_cache
from tailrace_scene.core.view import Affine, HudMode, Viewport
from tailrace_scene.features.ui.layout.resolved_view import ResolvedView
from tailrace_scene.features.ui.paint.division import parts_in_frame
from tailrace_scene.features.ui.paint.parts import Clipped, Held, Paint, Part

_QUAD_BYTES = 3000


@dataclass(eq=False)
class Batch:
    """Quads that one shader draws, in order."""

    rows: Array
    shading: Shading
    bitmaps: Sequence[tuple[int, QuadBitmap]]
    """Each with the index of its row."""
    packed_for: Hashable = None
    """The state of the atlas in which all its rows point at their bitmaps."""


@dataclass(frozen=True)
class HeldStep:
    index: int
    """Of the element whose entities are drawn."""
    paint: Paint


@dataclass(frozen=True)
class ClippedStep:
    """The rows of a list."""

    shape: Shape
    batches: list[Batch]


Step = Batch | HeldStep | ClippedStep

_plans = sized_cache(16 * limits.MIB)
_placings = sized_cache(32 * limits.MIB)


def is_planned(resolved_view: ResolvedView, mode: HudMode) -> bool:
    return _key(resolved_view, mode) in _plans


@cached_in(_plans, lambda view, mode, _: _key(view, mode))
def plan_of(
    resolved_view: ResolvedView, mode: HudMode, painting: Iterable[Paint]
) -> tuple[list[Step], int]:
    """`painting` has a paint for each element, and is not read if the plan is known."""
    arrangement = resolved_view.arrangement
    paints = list(painting)
    counts = (
        parts_in_frame(resolved_view, paints)
        if mode == "client"
        else [len(it.parts) for it in paints]
    )
    steps: list[Step] = []
    waiting: list[Quad] = []
    size_bytes = 0
    for index, (element, paint) in enumerate(zip(arrangement.elements, paints, strict=True)):
        size_bytes += paint.size_bytes
        if not counts[index]:
            continue
        placing = placed_quads(element.to_screen, paint, arrangement.viewport)
        for part, quads in zip(paint.parts[: counts[index]], placing, strict=False):
            if isinstance(part, Held) and index in resolved_view.held:
                steps += [*batches_of(waiting), HeldStep(index, paint)]
                waiting = []
            elif isinstance(part, Clipped):
                own = Projection.of_screen(arrangement.viewport, element.to_screen)
                if (shape := Shape.of(own, part.rect, 0)) is not None:
                    steps += [*batches_of(waiting), ClippedStep(shape, batches_of(quads))]
                    waiting = []
            else:
                waiting += quads
    return steps + batches_of(waiting), 1000 + size_bytes


def _key(resolved_view: ResolvedView, mode: HudMode) -> Hashable:
    return (
        resolved_view.arrangement,
        mode,
        tuple(resolved_view.held),
        tuple(resolved_view.sticks.items()),
    )


def _placing_key(to_screen: Affine, paint: Paint, viewport: Viewport) -> Hashable:
    return paint, to_screen, viewport.width, viewport.height, viewport.pixel_ratio


@cached_in(_placings, _placing_key)
def placed_quads(
    to_screen: Affine, paint: Paint, viewport: Viewport
) -> tuple[list[list[Quad]], int]:
    """The quads of each part."""
    placing = [list(_quads(part, paint.opacity, viewport, to_screen)) for part in paint.parts]
    return placing, paint.size_bytes + _QUAD_BYTES * sum(map(len, placing))


def _quads(part: Part, opacity: float, viewport: Viewport, to_screen: Affine) -> Iterator[Quad]:
    if isinstance(part, Clipped):
        for depth, row in part.rows:
            from_row = to_screen @ Affine(1, 0, 0, 1, part.rect[0], part.rect[1] + depth)
            for inner in row.parts:
                yield from _quads(inner, opacity, viewport, from_row)
    elif not isinstance(part, Held):
        yield from quads_of(part, opacity, Projection.of_screen(viewport, to_screen))


def batches_of(quads: list[Quad]) -> list[Batch]:
    """Quads go in rounds of a batch for each shading. One that must lie over a later one waits."""
    rounds: list[list[list[Quad]]] = [[[] for _ in Shading]]
    taken = [0] * len(Shading)
    for quad in quads:
        if any(cells & quad.cells for cells in taken[quad.shading + 1 :]):
            rounds.append([[] for _ in Shading])
            taken = [0] * len(Shading)
        rounds[-1][quad.shading].append(quad)
        taken[quad.shading] |= quad.cells
    return [_batch(alike) for batches in rounds for alike in batches if alike]


def _batch(quads: list[Quad]) -> Batch:
    rows = np.frombuffer(bytearray().join(quad.row for quad in quads), np.float32)
    bitmaps = [(n, quad.bitmap) for n, quad in enumerate(quads) if quad.bitmap is not None]
    return Batch(rows.reshape(len(quads), -1), quads[0].shading, bitmaps)
