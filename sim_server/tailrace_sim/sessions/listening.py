"""Waiting for any of several things to change."""

import asyncio
import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def listening(*sources: set[asyncio.Event]) -> Iterator[asyncio.Event]:
    """An event that any of the sources sets."""
    event = asyncio.Event()
    for source in sources:
        source.add(event)
    try:
        yield event
    finally:
        for source in sources:
            source.discard(event)
