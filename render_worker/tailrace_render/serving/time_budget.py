"""Keeps each draw on the worker's own thread short: it is made in pieces, or it is given up."""

import asyncio
import contextlib
import math
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar

from tailrace_render.core.kernels import KernelsNotLoaded
from tailrace_scene.core.slow_steps import before_slow_step, on_slow_steps

T = TypeVar("T")

BESIDE_STREAMS_S = 0.1
ALONE_S = 1.0  # heartbeats and new viewers must still get through
_PIECES_MAX = 16  # a lit scene's first frame compiles a dozen shaders
_PAUSE_S = 0.02  # for other streams' frames
# To clear, read back and encode a pixel. Straight alpha takes a pass through floats.
_PIXEL_S, _PIXEL_WITH_ALPHA_S = 15e-9, 40e-9
_GPU_SPEEDUP = 4


class TooSlow(Exception):
    """The draw is one for a child process."""


class OutOfTime(Exception):
    """The draw has had its turn. What it decoded and compiled is kept, so it may yet finish."""


@contextlib.contextmanager
def time_budget(limit_s: float) -> Iterator[None]:
    """Raises before any step of a draw that would take the block past this much CPU time."""
    began_s = time.thread_time()

    def check(step_s: float) -> None:
        if step_s > limit_s:
            raise TooSlow
        if time.thread_time() - began_s + step_s > limit_s:
            raise OutOfTime

    with on_slow_steps(check):
        yield


def before_frame(size: tuple[int, int], *, keep_alpha: bool, is_software: bool) -> None:
    """Declares what a frame costs whatever it shows."""
    pixel_s = _PIXEL_WITH_ALPHA_S if keep_alpha else _PIXEL_S
    before_slow_step(math.prod(size) * pixel_s / (1 if is_software else _GPU_SPEEDUP))


async def in_pieces(draw: Callable[[], Awaitable[T]]) -> T:
    """Tries a draw until it fits its budget, with other pictures drawn in between.

    Raises TooSlow if it never does.
    """
    for _ in range(_PIECES_MAX):
        try:
            return await draw()
        except KernelsNotLoaded as missing:
            await asyncio.wrap_future(missing.loading)
        except OutOfTime:
            await pause()
    raise TooSlow


async def pause() -> None:
    await asyncio.sleep(_PAUSE_S)
