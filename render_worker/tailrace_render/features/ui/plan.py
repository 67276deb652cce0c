"""The steps that draw one viewer's screens. A plan is kept for as long as it holds."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tailrace_render.core.projection import Projection
from tailrace_render.features.ui.quads import Quad, QuadBitmap, Shading, quads_of
from tailrace_runtime.arrays import Array
from tailrace_scene.core import limits
from tailrace_scene.core.cache import cached_in, sized_cache
from tailrace_scene.core.view import HudMode, Viewport
from tailrace_scene.features.ui.layout.placed import Placed
from tailrace_scene.features.ui.layout.resolved_view import ResolvedView
from tailrace_scene.features.ui.paint.division import parts_in_frame
from tailrace_scene.features.ui.paint.parts import Held, Paint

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


Step = Batch | HeldStep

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
        placing = _placing(element, paint, arrangement.viewport)
        for part, quads in zip(paint.parts[: counts[index]], placing, strict=False):
            waiting += quads
            if isinstance(part, Held) and index in resolved_view.held:
                steps += [*_batches(waiting), HeldStep(index, paint)]
                waiting = []
    return steps + _batches(waiting), 1000 + size_bytes


def _key(resolved_view: ResolvedView, mode: HudMode) -> Hashable:
    return (
        resolved_view.arrangement,
        mode,
        tuple(resolved_view.held),
        tuple(resolved_view.sticks.items()),
    )


def _placing_key(element: Placed, paint: Paint, viewport: Viewport) -> Hashable:
    return paint, element.to_screen, viewport.width, viewport.height, viewport.pixel_ratio


@cached_in(_placings, _placing_key)
def _placing(element: Placed, paint: Paint, viewport: Viewport) -> tuple[list[list[Quad]], int]:
    """The quads of each part."""
    view = Projection.of_screen(viewport, element.to_screen)
    placing = [
        [] if isinstance(part, Held) else list(quads_of(part, paint.opacity, view))
        for part in paint.parts
    ]
    return placing, paint.size_bytes + _QUAD_BYTES * sum(map(len, placing))


def _batches(quads: list[Quad]) -> list[Batch]:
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
