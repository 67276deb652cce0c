"""Pausing the garbage collector while a scene is built."""

import contextlib
import gc
import sys
from collections.abc import Iterator

_MANY_OBJECTS = 10_000
_GROWTH_MAX = 1.25  # of the heap between full collections, as in Python's own rule

_blocks_after_full_collection = 0


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Pauses the collector.

    It would walk millions of new objects, none of them garbage, again and again.
    """
    was_enabled, before = gc.isenabled(), gc.get_count()[0]
    if was_enabled:  # or another thread's pause may end just now, and this one would never
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if gc.get_count()[0] - before > _MANY_OBJECTS:
                _collect()
            gc.enable()


def _collect() -> None:
    """One pass takes new objects to the oldest generation, where the collector would make two.

    It also resets the count that starts the collector. So a process that only builds worlds would
    never look at that generation again, and would keep every world that it had finished with.
    """
    global _blocks_after_full_collection
    is_due = gc.get_count()[2] >= gc.get_threshold()[2]
    if is_due and sys.getallocatedblocks() > _GROWTH_MAX * _blocks_after_full_collection:
        gc.collect()
        _blocks_after_full_collection = sys.getallocatedblocks()
    else:
        gc.collect(1)
