"""Where a preview's frames are drawn and encoded: in the worker itself, or in a child of it."""

import asyncio
import itertools
import math
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, TypeVar

from tailrace_render.features.ui.ahead import needs_preparing, prepare_text
from tailrace_render.previews.files import PreviewFile
from tailrace_render.previews.frame import draw_frame
from tailrace_render.renderer import Renderer
from tailrace_render.serving import metrics
from tailrace_render.serving.children.messages import ChildState
from tailrace_render.serving.children.process import Child, ChildEnded
from tailrace_render.serving.frame_scheduler import FrameScheduler
from tailrace_render.serving.gl_watchdog import check_gl_context
from tailrace_render.serving.time_budget import before_frame, in_pieces, time_budget
from tailrace_runtime.arrays import Array, bytes_array
from tailrace_runtime.build import build_id
from tailrace_runtime.snapshot import Snapshot
from tailrace_scene.preview_spec import PreviewSpec

T = TypeVar("T")

_QUICK_PIXELS_MAX = 500_000  # a smaller PNG or JPEG is not worth a trip to a thread
_ENCODING = ThreadPoolExecutor(2, "encoding")
_numbers = itertools.count()


class MadeFile(NamedTuple):
    data: Array
    size: tuple[int, int]
    build: str
    """Of the process that drew it. A child may have started after an upgrade."""


class OwnMaker:
    """Makes one preview on the worker's thread. `write` raises TooSlow if it must not."""

    def __init__(
        self, renderer: Renderer, scheduler: FrameScheduler, spec: PreviewSpec, tick_hz: int
    ) -> None:
        self._renderer, self._scheduler, self._spec = renderer, scheduler, spec
        self._file = PreviewFile(spec, tick_hz)
        is_small = math.prod(spec.viewport.frame_size) < _QUICK_PIXELS_MAX
        self._is_quick = spec.format in ("png", "jpeg") and not spec.field and is_small

    async def write(self, snapshot: Snapshot) -> None:
        spec = self._spec
        if spec.field is None and needs_preparing(snapshot, spec.view_spec):
            await prepare_text(snapshot, spec.view_spec)
        frame = await in_pieces(partial(self._draw, snapshot))
        await self._encode(partial(self._file.write, frame, snapshot))

    async def finish(self) -> MadeFile:
        return await self._encode(partial(_finished, self._file))

    def close(self) -> None:
        check_gl_context(self._renderer)  # or a blank picture could be cached for good

    async def _draw(self, snapshot: Snapshot) -> Array:
        size, is_software = self._spec.viewport.frame_size, self._renderer.device.is_software
        with time_budget(self._scheduler.turn_s()):
            before_frame(size, keep_alpha=True, is_software=is_software)
            return draw_frame(self._renderer, snapshot, self._spec, snapshot.source)

    async def _encode(self, work: Callable[[], T]) -> T:
        if self._is_quick:
            return work()
        return await asyncio.get_running_loop().run_in_executor(_ENCODING, work)


class ChildMaker:
    """Makes one preview in a child. Its methods raise ChildEnded if that has lost the file."""

    def __init__(self, child: Child, spec: PreviewSpec, tick_hz: int) -> None:
        self._child, self._spec, self._tick_hz = child, spec, tick_hz
        self._key, self._frames = f"preview {next(_numbers)}", 0

    async def write(self, snapshot: Snapshot) -> None:
        metrics.CHILD_DRAWS.inc()
        work = partial(_write, self._key, self._spec, self._tick_hz, self._frames == 0)
        if not await self._child.call(work, self._key, snapshot):
            raise ChildEnded("the process that drew its first frames has ended")
        self._frames += 1

    async def finish(self) -> MadeFile:
        if (made := await self._child.call(partial(_finish, self._key), self._key)) is None:
            raise ChildEnded("the process that drew its frames has ended")
        return made

    def close(self) -> None:
        self._child.forget(self._key)


def _write(
    key: Hashable, spec: PreviewSpec, tick_hz: int, is_first: bool, child: ChildState
) -> bool:
    """Returns whether this child has the file."""
    if is_first:
        child.kept[key] = PreviewFile(spec, tick_hz)
    if key in child.kept:
        snapshot = child.snapshots[key]
        child.kept[key].write(draw_frame(child.renderer, snapshot, spec, snapshot.source), snapshot)
    return key in child.kept


def _finish(key: Hashable, child: ChildState) -> MadeFile | None:
    return _finished(child.kept.pop(key)) if key in child.kept else None


def _finished(file: PreviewFile) -> MadeFile:
    return MadeFile(bytes_array(file.finish()), file.size, build_id())
