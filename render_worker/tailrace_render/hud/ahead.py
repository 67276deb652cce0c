"""Typesets and rasterises much text before its frame is drawn, while other frames go on."""

from collections.abc import Iterator

from tailrace_render.hud.bitmaps import WORDS_AHEAD_BYTES_MAX, WordsBitmap
from tailrace_render.hud.plan import Batch, Step, is_planned, plan_of
from tailrace_runtime.paints import assets_of, paints_of
from tailrace_runtime.sights import sight_of
from tailrace_runtime.snapshot import Snapshot
from tailrace_runtime.turns import SHORT_TEXT_LENGTH_MAX, in_turns
from tailrace_scene.paint.assets import Assets
from tailrace_scene.view import Onlooker


def needs_preparing(snapshot: Snapshot, onlooker: Onlooker) -> bool:
    sight = sight_of(snapshot, onlooker)
    if is_planned(sight, onlooker.hud):
        return False
    return sum(len(element.text) for element in sight.arrangement.elements) > SHORT_TEXT_LENGTH_MAX


async def prepare_text(snapshot: Snapshot, onlooker: Onlooker) -> None:
    """Fills the caches that a draw reads. Draw at once, before another view's text evicts it."""
    sight, assets = sight_of(snapshot, onlooker), assets_of(snapshot)
    paints = await in_turns(sight.arrangement, paints_of(sight.arrangement, assets, sight.sticks))
    await in_turns(sight.arrangement, _rasterise(plan_of(sight, onlooker.hud, paints), assets))
    plan_of(sight, onlooker.hud, paints)  # it may have been evicted meanwhile


def _rasterise(plan: list[Step], assets: Assets) -> Iterator[None]:
    room = WORDS_AHEAD_BYTES_MAX
    for batch in (step for step in plan if isinstance(step, Batch)):
        for _, bitmap in batch.bitmaps:
            if isinstance(bitmap, WordsBitmap) and bitmap.size_bytes <= room:
                room -= bitmap.size_bytes
                bitmap.keep_pixels(assets)
                yield
