"""Answers one stream's draws in order, and tells the sim server what each one cost."""

import asyncio
import contextlib
import itertools
import logging
import math
import os
import time
from collections.abc import Hashable, Iterator
from functools import partial

from tailrace.internal import render_pb2
from tailrace_render.core.canvas import TooCostly
from tailrace_render.core.damage.read_back import StreamFrame
from tailrace_render.core.kernels import KernelsNotLoaded
from tailrace_render.features.ui.ahead import needs_preparing, prepare_text
from tailrace_render.renderer import Renderer
from tailrace_render.serving import metrics
from tailrace_render.serving.children.pool import Children
from tailrace_render.serving.children.process import Child, again_if_ended
from tailrace_render.serving.draws import Answer, FrameSpec
from tailrace_render.serving.frame_scheduler import FrameScheduler
from tailrace_render.serving.gl_watchdog import check_gl_context
from tailrace_render.serving.stream_encoder import StreamEncoder
from tailrace_render.serving.time_budget import (
    OutOfTime,
    TooSlow,
    before_frame,
    in_pieces,
    pause,
    time_budget,
)
from tailrace_runtime.snapshot import Snapshot

log = logging.getLogger(__name__)

_READ_BACK_S = 0.001  # a guess at what a GPU needs. If it needs longer, the read waits.
_OVERRUNS_MAX = 3  # frames that were slower than their estimates. A first frame may well be.
_OVERRUN_FORGIVEN = 0.01  # by each frame that was not
_HUGE_PIXELS = 2560 * 1440

_keys = itertools.count()


def has_spare_cores() -> bool:
    """Whether there is a core to encode on. Of two, the sim server needs one."""
    return len(os.sched_getaffinity(0)) > 2


class StreamPipeline:
    """One stream's draws, or a single picture. One that is too slow moves to a child for good.

    A sim server may ask for a stream's next frame before the last is answered. A frame that is
    answered from a task holds `_drawing` and then `_encoding`. Both are first come, first served,
    so the encoder sees frames in their order while the next one is being drawn.
    """

    def __init__(self, renderer: Renderer, scheduler: FrameScheduler, children: Children) -> None:
        self._renderer, self._scheduler, self._children = renderer, scheduler, children
        self._encoder = StreamEncoder(renderer.device)
        self._drawing, self._encoding = asyncio.Lock(), asyncio.Lock()
        self._encodes_on_thread = has_spare_cores() or not renderer.device.is_software
        self._live_s = scheduler.live_s
        self._key = next(_keys)
        self._child: Child | None = None
        self._overruns = 0.0
        self._is_closed = False

    def answer(
        self, draw: render_pb2.Draw, snapshot: Snapshot, world_key: Hashable
    ) -> Answer | asyncio.Task[Answer]:
        """At once if that is quick, and otherwise from a task, which later draws may overtake."""
        has_had_turn = False
        try:
            spec = FrameSpec.of(draw, is_software=self._renderer.device.is_software)
            # A still's PNG takes as long as a frame or two, and deflating lets go of the GIL.
            wants_task = self._encodes_on_thread or draw.still or self._child is not None
            is_busy = self._drawing.locked() or self._encoding.locked()
            if not (wants_task or is_busy or needs_preparing(snapshot, spec.view_spec)):
                began_s, has_had_turn = time.monotonic(), True
                with self._turn(spec):
                    frame = spec.drawn(self._renderer, snapshot, self._encoder)
                    answer = spec.encoded(self._encoder, frame)
                metrics.FRAME_S.observe(time.monotonic() - began_s)
                return self._stamped(answer, spec)
        except (KernelsNotLoaded, OutOfTime, TooSlow):
            pass
        except Exception as error:
            return self._failure(draw, error)
        return asyncio.create_task(self._answer_later(spec, snapshot, world_key, has_had_turn))

    def close(self) -> None:
        self._is_closed = True
        self._scheduler.streams.discard(self)
        if self._child is not None:
            self._child.forget(self._key)

    async def _answer_later(
        self, spec: FrameSpec, snapshot: Snapshot, world_key: Hashable, has_had_turn: bool
    ) -> Answer:
        drawing, encoding = self._drawing, self._encoding
        if spec.draw.still:  # it has no encoder, so the stream's frames need not wait for it
            drawing = encoding = asyncio.Lock()
        try:
            async with drawing:
                if has_had_turn:
                    await pause()
                began_s = time.monotonic()
                if self._child or (frame := await self._drawn_here(spec, snapshot)) is None:
                    return await self._from_child(spec, snapshot, world_key)
            async with encoding:
                drawn_s = time.monotonic()
                answer = await asyncio.to_thread(spec.encoded, self._encoder, frame)
        except Exception as error:
            return self._failure(spec.draw, error)
        metrics.FRAME_S.observe(time.monotonic() - began_s)
        return self._stamped(answer, spec, time.monotonic() - drawn_s)

    async def _drawn_here(self, spec: FrameSpec, snapshot: Snapshot) -> StreamFrame | None:
        """None if it is too slow."""
        if needs_preparing(snapshot, spec.view_spec):
            await prepare_text(snapshot, spec.view_spec)
        draw = self._in_software if self._renderer.device.is_software else self._on_gpu
        with contextlib.suppress(TooSlow):
            return await in_pieces(partial(draw, spec, snapshot))
        return None

    async def _in_software(self, spec: FrameSpec, snapshot: Snapshot) -> StreamFrame:
        with self._turn(spec):
            frame = spec.drawn(self._renderer, snapshot, self._encoder)
            # The next may be drawn into its pixels while it is being encoded.
            return frame._replace(pixels=frame.pixels.copy()) if frame.number else frame

    async def _on_gpu(self, spec: FrameSpec, snapshot: Snapshot) -> StreamFrame:
        """Other viewers' frames are drawn while this one is read back."""
        draw, yuv = spec.draw, self._encoder.yuv_for(spec.draw)
        drawing = self._renderer.drawing(
            snapshot, spec.view_spec, draw.world, keep_alpha=spec.keep_alpha, yuv=yuv
        )
        with contextlib.ExitStack() as cleanup:
            with self._turn(spec):
                read = cleanup.enter_context(drawing)
            await asyncio.sleep(_READ_BACK_S)
            with self._scheduler.live_work():
                return StreamFrame.alone(read())

    @contextlib.contextmanager
    def _turn(self, spec: FrameSpec) -> Iterator[None]:
        """A block of drawing on the worker's own thread, within its budget."""
        # Nothing is known of a single picture but its estimates, and nobody waits on its pace.
        is_unknown = not spec.draw.stream and bool(self._scheduler.streams)
        if is_unknown or self._overruns > _OVERRUNS_MAX - 1:
            raise TooSlow
        limit_s, is_software = self._scheduler.turn_s(self), self._renderer.device.is_software
        began_s, began_cpu_s = time.monotonic(), time.process_time()
        with self._scheduler.live_work(), time_budget(limit_s):
            before_frame(spec.size, keep_alpha=spec.keep_alpha, is_software=is_software)
            yield
        # The clock alone would blame it for a busy machine, and the CPU for other threads.
        took_s = min(time.monotonic() - began_s, time.process_time() - began_cpu_s)
        self._overruns = max(self._overruns + (1 if took_s > limit_s else -_OVERRUN_FORGIVEN), 0)

    async def _from_child(self, spec: FrameSpec, snapshot: Snapshot, world_key: Hashable) -> Answer:
        if self._is_closed:
            return Answer(render_pb2.LinkResponse(draw_id=spec.draw.id, unchanged=True))
        if spec.is_of_stream and self._child is None:
            # A spectator's huge view must not hold up the players of the same match.
            group = world_key, math.prod(spec.size) > _HUGE_PIXELS
            self._child = self._children.for_stream(self._key, group)
            self._encoder = StreamEncoder(self._renderer.device)  # which frees the old one's memory
            self._scheduler.streams.discard(self)
        child, began_s = self._child or self._children.for_pictures, time.monotonic()
        work = partial(spec.answer_in_child, world_key, self._key)
        metrics.CHILD_DRAWS.inc()
        with child.scheduler.live_work():
            answer = await again_if_ended(partial(child.call, work, world_key, snapshot))
        metrics.FRAME_S.observe(took_s := time.monotonic() - began_s)
        answer.fields.cost_s = took_s
        answer.fields.pixel_ratio = spec.view_spec.viewport.pixel_ratio
        return answer

    def _stamped(self, answer: Answer, spec: FrameSpec, encode_s: float = 0) -> Answer:
        """Fill in `cost_s` and `pixel_ratio`. `encode_s` is work done off the event loop."""
        if spec.is_of_stream:
            before_s, self._live_s = self._live_s, self._scheduler.live_s
            answer.fields.cost_s = max(self._live_s - before_s, encode_s)
        answer.fields.pixel_ratio = spec.view_spec.viewport.pixel_ratio
        return answer

    def _failure(self, draw: render_pb2.Draw, error: Exception) -> Answer:
        """Answer a failed draw with its error, since it must not end other viewers' frames."""
        if isinstance(error, TooCostly):
            return Answer(render_pb2.LinkResponse(draw_id=draw.id, refusal=str(error)))
        check_gl_context(self._renderer)
        log.error(
            "cannot be drawn", exc_info=error, extra={"session": draw.world.partition(":")[0]}
        )
        return Answer(render_pb2.LinkResponse(draw_id=draw.id, error=repr(error)))
