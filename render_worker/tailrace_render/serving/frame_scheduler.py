"""Shares a worker's time: live frames take what they need, and previews some of the rest."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator, Iterator

from tailrace_render.serving.time_budget import ALONE_S, BESIDE_STREAMS_S

_MEMORY_S = 1.0  # the load is a mean over about this long
_LIVE_S = 1.0  # play is live for this long after a frame
_PREVIEW_SHARE = 0.25  # of the time that live frames leave. The sim server may share these cores.
_PREVIEW_SHARE_MIN = 0.03
_FRAME_WAIT_S = 0.05


class FrameScheduler:
    """Measures the load of live frames, and delays previews' frames so as not to disturb them."""

    def __init__(self) -> None:
        self.live_s = 0.0
        """The time that live frames have taken in all."""
        self.streams: set[object] = set()
        """Those that are drawn on the worker's own thread."""
        self._busy, self._live_at = 0.0, -math.inf
        self._frame_done = asyncio.Event()
        self._one_preview = asyncio.Lock()
        self._previews_resume_at = 0.0

    @property
    def busy(self) -> float:
        """The share of the time that live frames take."""
        return self._busy * math.exp((self._live_at - time.monotonic()) / _MEMORY_S)

    @property
    def is_live(self) -> bool:
        return time.monotonic() - self._live_at < _LIVE_S

    def turn_s(self, own: object = None) -> float:
        """How long one draw may hold the worker's thread. `own` is the stream that it is for."""
        return BESIDE_STREAMS_S if len(self.streams) > (own in self.streams) else ALONE_S

    @contextlib.contextmanager
    def live_work(self) -> Iterator[None]:
        """Count a block as live load. Where blocks overlap, the time counts once."""
        began = time.monotonic()
        try:
            yield
        finally:
            now, began = time.monotonic(), max(began, self._live_at)
            self._busy = self.busy + 1 - math.exp((began - now) / _MEMORY_S)
            self.live_s += now - began
            self._live_at = now
            self._frame_done.set()

    @contextlib.asynccontextmanager
    async def preview_frame(self) -> AsyncIterator[None]:
        """Wait until a preview may draw a frame.

        During play, it starts just after a live frame, when the next is furthest off.
        """
        if not self.is_live:
            yield
            return
        async with self._one_preview:
            await asyncio.sleep(min(self._previews_resume_at - time.monotonic(), 10 * _LIVE_S))
            self._frame_done.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_FRAME_WAIT_S):
                    await self._frame_done.wait()
            began = time.monotonic()
            yield
            share = max(_PREVIEW_SHARE * (1 - self.busy), _PREVIEW_SHARE_MIN)
            self._previews_resume_at = began + (time.monotonic() - began) / share
