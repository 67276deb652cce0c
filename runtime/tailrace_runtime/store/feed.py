"""The durable feed of sessions that start and end."""

import asyncio
import contextlib
import re
import time
from collections import deque
from collections.abc import AsyncGenerator
from dataclasses import dataclass

from tailrace.contract.errors import Error, InvalidArgument, OutOfRange
from tailrace_runtime.store.commands import FEED, Command, key, operation
from tailrace_runtime.store.connection import Store

_EVENTS = key(FEED, "events")
_CURSOR = re.compile(r"(\d{1,18})-(\d{1,18})", re.ASCII)
_PAGE = 256
_BLOCK_MS = 1000
_OUTAGE_RETRY_S = 0.2
_REPEAT_AFTER_S = 30.0  # by when a replica has an event, or has taken over without it


@dataclass(frozen=True)
class FeedEntry:
    cursor: str
    creator: str
    event: bytes


class SessionFeed:
    """One process's end of the stream. All its followers share one blocking read."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._followers: set[asyncio.Event] = set()
        self._followed = asyncio.Event()
        self._recent: deque[tuple[float, Command]] = deque()

    async def announce(self, name: str, creator: str, event: bytes) -> None:
        """Add an event, unless one of that name is there."""
        await self._store.run(command := operation(FEED, "announce", name, creator, event))
        self._recent.append((time.monotonic(), command))

    async def follow(self, after: str, *, wait: bool) -> AsyncGenerator[FeedEntry, None]:
        """The events after a cursor, or with "" all that are kept.

        The first time that it has caught up, it gives an entry with no event.
        """
        changed, has_caught_up = asyncio.Event(), False
        self._followers.add(changed)
        self._followed.set()
        try:
            while True:
                changed.clear()
                milliseconds, number = _parse(after or "0-0")
                reading = operation(FEED, "read_feed", f"{milliseconds}-{number + 1}", _PAGE)
                trimmed, entries = await self._store.run_batched(reading)
                if after and _parse(after) < _parse(trimmed.decode()):
                    raise OutOfRange(f"the feed no longer has the events that followed {after}")
                for cursor, fields in entries:
                    yield FeedEntry(after := cursor.decode(), fields[3].decode(), fields[5])
                if len(entries) < _PAGE:
                    if not has_caught_up:
                        has_caught_up = True
                        yield FeedEntry(after, "", b"")
                    if not wait:
                        return
                    await changed.wait()
        finally:
            self._followers.discard(changed)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._wake_followers())
            tasks.create_task(self._repeat())

    async def _wake_followers(self) -> None:
        newest = b"0-0"
        while True:
            if not self._followers:
                self._followed.clear()
                await self._followed.wait()
            try:
                waiting = "XREAD", "COUNT", 1, "BLOCK", _BLOCK_MS, "STREAMS", _EVENTS, newest
                if await self._store.run(waiting):
                    last = await self._store.run(("XREVRANGE", _EVENTS, "+", "-", "COUNT", 1))
                    newest = last[0][0] if last else newest
                    for follower in self._followers:
                        follower.set()
            except Error:  # the store logs an outage
                newest = b"0-0"
                await asyncio.sleep(_OUTAGE_RETRY_S)

    async def _repeat(self) -> None:
        """Announce each event once more, which adds it again only if Redis has lost it."""
        while True:
            await asyncio.sleep(1)
            with contextlib.suppress(Error):
                while self._recent and (
                    self._recent[0][0]
                    < max(time.monotonic() - _REPEAT_AFTER_S, self._store.failed_at)
                ):
                    await self._store.run(self._recent[0][1])
                    self._recent.popleft()


def _parse(cursor: str) -> tuple[int, int]:
    if not (parts := _CURSOR.fullmatch(cursor)):
        raise InvalidArgument(f'"{cursor[:80]}" is not the cursor of an event')
    return int(parts[1]), int(parts[2])
