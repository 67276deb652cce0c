"""Slow work on text, done off the event loop in short time slices, so that views share the time."""

import asyncio
import itertools
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tailrace_scene.features.ui.layout.arrangement import Arrangement

T = TypeVar("T")

SHORT_TEXT_LENGTH_MAX = 256  # a character takes up to 0.1 ms to typeset
_SLICE_S = 0.005
# A step cannot be cut short, so views with long texts have a thread apart. More threads would only
# take the GIL from the event loop more often.
_SHORT_TEXTS = ThreadPoolExecutor(1, "short-texts")
_LONG_TEXTS = ThreadPoolExecutor(1, "long-texts")


async def in_time_slices(arrangement: Arrangement, steps: Iterator[T]) -> list[T]:
    """All that `steps` yields. Each step is the work on one of the arrangement's elements."""
    is_long = any(
        len(text) > SHORT_TEXT_LENGTH_MAX
        for element in arrangement.elements
        for text in itertools.chain((element.text,), *element.rows)
    )
    thread = _LONG_TEXTS if is_long else _SHORT_TEXTS
    results: list[T] = []

    def run_slice() -> bool:
        until_s = time.monotonic() + _SLICE_S
        for result in steps:
            results.append(result)
            if time.monotonic() > until_s:
                return True
        return False

    while await asyncio.get_running_loop().run_in_executor(thread, run_slice):
        pass
    return results
