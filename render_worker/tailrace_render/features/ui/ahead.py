"""Typesets and rasterises much text before its frame is drawn, while other frames go on."""

import itertools
from collections.abc import Iterator

from tailrace_render.features.text.bitmaps import WORDS_AHEAD_BYTES_MAX, WordsBitmap
from tailrace_render.features.ui.plan import Batch, ClippedStep, Step, is_planned, plan_of
from tailrace_runtime.paints import assets_of, paints_of
from tailrace_runtime.snapshot import Snapshot
from tailrace_runtime.time_slicing import SHORT_TEXT_LENGTH_MAX, in_time_slices
from tailrace_runtime.views import resolve_view
from tailrace_scene.core.view import ViewSpec
from tailrace_scene.features.text.typesetting.assets import Assets


def needs_preparing(snapshot: Snapshot, view_spec: ViewSpec) -> bool:
    resolved_view = resolve_view(snapshot, view_spec)
    if is_planned(resolved_view, view_spec.hud):
        return False
    texts = (itertools.chain((it.text,), *it.rows) for it in resolved_view.arrangement.elements)
    return sum(len(text) for own in texts for text in own) > SHORT_TEXT_LENGTH_MAX


async def prepare_text(snapshot: Snapshot, view_spec: ViewSpec) -> None:
    """Fills the caches that a draw reads. Draw at once, before another view's text evicts it."""
    resolved_view, assets = resolve_view(snapshot, view_spec), assets_of(snapshot)
    paints = await in_time_slices(
        resolved_view.arrangement,
        paints_of(resolved_view.arrangement, assets, resolved_view.sticks),
    )
    await in_time_slices(
        resolved_view.arrangement, _rasterise(plan_of(resolved_view, view_spec.hud, paints), assets)
    )
    plan_of(resolved_view, view_spec.hud, paints)  # it may have been evicted meanwhile


def _rasterise(plan: list[Step], assets: Assets) -> Iterator[None]:
    room = WORDS_AHEAD_BYTES_MAX
    rows = (batch for step in plan if isinstance(step, ClippedStep) for batch in step.batches)
    for batch in (*(step for step in plan if isinstance(step, Batch)), *rows):
        for _, bitmap in batch.bitmaps:
            if isinstance(bitmap, WordsBitmap) and bitmap.size_bytes <= room:
                room -= bitmap.size_bytes
                bitmap.keep_pixels(assets)
                yield
