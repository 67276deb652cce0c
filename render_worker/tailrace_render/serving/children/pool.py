"""A worker's children: one for single pictures and previews, and a few for heavy streams."""

import asyncio
from collections.abc import Hashable

from tailrace_render.serving.children.process import Child

_STREAM_CHILDREN = 4
_PICTURES_NICENESS = 5  # a quarter of a core that live work wants too, so that they still end
_IDLE_MAX_S = 120.0
_LOOK_PERIOD_S = 5.0


class Children:
    """None of them has a process until it has work."""

    def __init__(self, gl_device: int, draw_timeout_s: float) -> None:
        self.for_pictures = Child(gl_device, draw_timeout_s, niceness=_PICTURES_NICENESS)
        self._for_streams = [Child(gl_device, draw_timeout_s) for _ in range(_STREAM_CHILDREN)]
        self._all = self.for_pictures, *self._for_streams

    @property
    def busy(self) -> float:
        """The share of its time that streams take of the child which would get the next."""
        return min(child.scheduler.busy for child in self._for_streams)

    def for_stream(self, stream: Hashable, group: Hashable) -> Child:
        """A group's streams share a child. Groups do so only once every child has one."""

        def rank(child: Child) -> tuple[bool, bool, float]:
            if not child.streams:
                return True, False, child.idle_s
            return group not in child.streams.values(), True, child.scheduler.busy

        chosen = min(self._for_streams, key=rank)
        chosen.streams[stream] = group
        return chosen

    def forget(self, key: Hashable) -> None:
        for child in self._all:
            child.forget(key)

    async def run(self) -> None:
        """Ends those that have long been idle, and all of them when it is cancelled."""
        try:
            while True:
                await asyncio.sleep(_LOOK_PERIOD_S)
                for child in self._all:
                    if child.idle_s > _IDLE_MAX_S:
                        child.stop()
        finally:
            self.stop()

    def stop(self) -> None:
        for child in self._all:
            child.stop()
