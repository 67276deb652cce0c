"""The queue and cache of previews: `Requests` is the sim servers' end, `Jobs` the workers'."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from tailrace.contract.errors import try_later
from tailrace_runtime.store import commands
from tailrace_runtime.store.commands import PREVIEWS, Command
from tailrace_runtime.store.connection import Store

_key, operation = partial(commands.key, PREVIEWS), partial(commands.operation, PREVIEWS)

_QUEUE, _GROUP = _key("preview-queue"), "workers"
_BLOCK_S = 1
_RETRY_RANGE_S = 0.1, 30.0
_CACHE_CEILING = 0.7  # of maxmemory, well under the share at which new sessions are refused
_QUEUE_CEILING = 0.8


@dataclass(frozen=True)
class QueueStats:
    """How full the queue and the cache are."""

    depth: int
    """Jobs that wait or are under way."""
    cached_bytes: int
    budget_bytes: int
    """What the cache may hold now, which is less when Redis is short of memory."""
    has_room: bool


class DepthLimits(NamedTuple):
    """How many jobs the queue may hold."""

    usual: int
    slow: int
    """While it moves too slowly for more to be answered soon."""


async def is_cached(store: Store, key: str) -> bool:
    return bool(await store.run_batched(("EXISTS", _key("preview", key))))


class Requests:
    """A sim server's end of the queue: it submits jobs, and collects their results."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiter = secrets.token_hex(8)
        self._collected: list[bytes] = []
        """The keys of the last answers, which the next call removes."""

    async def submit(
        self,
        key: str,
        packed_job: bytes,
        depth_limits: DepthLimits,
        owner: str = "",
        snapshot: bytes = b"",
    ) -> bytes | Literal["absent", "joined", "queued"]:
        """The cached result, or what became of the job. An empty job only looks, and is not queued.

        `owner` is "scene NAME" or a scene's hash. Deleting that scene removes the result.
        `snapshot` is more of the packed job, which a restart or a failover of Redis may lose.
        """
        submission = operation(
            "submit_preview", key, self._waiter, *depth_limits, packed_job, owner, snapshot
        )
        outcome, *more = await self._store.run_batched(submission)
        if outcome == b"full":
            # The oldest job's wait is about what the queue takes to empty. Half of that makes room.
            retry_s = min(max(more[0] / 2000, _RETRY_RANGE_S[0]), _RETRY_RANGE_S[1])
            raise try_later("the queue of previews is full", retry_s)
        return more[0] if outcome == b"cached" else outcome.decode()  # type: ignore[no-any-return]

    async def answers(self) -> dict[str, bytes]:
        """Finished results by key. It blocks on this server's wake-up list for up to a second."""
        wakeup, answers = (_key(f"preview-{it}", self._waiter) for it in ("wakeup", "answers"))
        # Plain commands, since Lua hashes every byte that passes through it.
        asking: list[Command] = [("HDEL", answers, *self._collected)] if self._collected else []
        asking += ("BLPOP", wakeup, _BLOCK_S), ("DEL", wakeup), ("HGETALL", answers)
        replies = await self._store.run_all(asking)
        self._collected = replies[-1][::2]
        return dict(zip(map(bytes.decode, self._collected), replies[-1][1::2], strict=True))

    async def keep_waiting(self, keys: Collection[str]) -> list[str]:
        """Call every second. Returns the keys that have neither a job nor an answer to collect."""
        lost = await self._store.run(operation("keep_waiting", self._waiter, *keys))
        return [key.decode() for key in lost]

    async def shed(self, depth_limits: DepthLimits, wait_max_s: float, refusal: bytes) -> None:
        """If a job has not begun in that time, answer those at the back with the refusal."""
        shedding = operation("shed_previews", depth_limits.slow, round(wait_max_s * 1000), refusal)
        await self._store.run(shedding)

    async def stats(self, cache_bytes_max: int) -> QueueStats:
        """The state of the queue and the cache. Also shrinks the cache to its budget."""
        store = self._store
        depth, cached = await store.run(operation("preview_queue_stats"))
        affordable = cached + await store.room(_CACHE_CEILING)
        budget = int(max(min(cache_bytes_max, affordable), 0))
        if cached > budget:
            await store.run(operation("trim_previews", budget))
        has_room = await store.room(_QUEUE_CEILING) > 0
        return QueueStats(depth, min(cached, budget), budget, has_room)

    async def stop_waiting(self, key: str) -> None:
        await self._store.run(operation("stop_waiting", self._waiter, key))


@dataclass(frozen=True)
class QueueEntry:
    """A job's place in the stream."""

    id: str
    key: str


class Jobs:
    """A worker's end of the queue: it takes jobs, and stores their results.

    An attempt is text that names a process. It is noted before the work and cleared after it, so
    the attempts that remain name the processes that a job has crashed.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._worker = secrets.token_hex(8)

    async def take(self, count: int) -> list[QueueEntry]:
        """Up to that many new jobs, or none after a second."""
        reading = (
            "XREADGROUP",
            "GROUP",
            _GROUP,
            self._worker,
            "COUNT",
            count,
            "BLOCK",
            _BLOCK_S * 1000,
        )
        streams = await self._store.run((*reading, "STREAMS", _QUEUE, ">"))
        entries = streams[0][1] if streams else ()
        return [QueueEntry(entry.decode(), fields[1].decode()) for entry, fields in entries]

    async def adopt(self, silence_s: float) -> QueueEntry | None:
        """Take a dead worker's job. This also makes the stream, so call it before `take`."""
        adoption = operation("adopt_preview", self._worker, round(silence_s * 1000))
        found = await self._store.run(adoption)
        return QueueEntry(found[0].decode(), found[1].decode()) if found else None

    async def start(self, entry: QueueEntry, attempt: str) -> tuple[bytes, list[str]] | None:
        """The packed job and its earlier attempts that crashed, or None if nobody waits for it.

        If there were no such attempts, this one has been noted.
        """
        found = await self._store.run_batched(
            operation("start_preview", entry.id, entry.key, attempt)
        )
        return (found[0] + found[1], [text.decode() for text in found[2]]) if found else None

    async def note_attempt(self, entry: QueueEntry, attempt: str) -> None:
        await self._store.run(operation("note_attempt", entry.key, attempt))

    async def clear_attempt(self, entry: QueueEntry, attempt: str) -> None:
        await self._store.run(operation("clear_attempt", entry.key, attempt))

    async def keep_working(self, entries: Collection[QueueEntry]) -> list[QueueEntry]:
        """Renew our claim on these jobs. Returns those that nobody waits for any more."""
        flat = [text for entry in entries for text in (entry.id, entry.key)]
        unwanted = await self._store.run(operation("keep_working", self._worker, *flat))
        return [entry for entry in entries if entry.id.encode() in unwanted]

    async def hand_back(self, entry: QueueEntry) -> None:
        await self._store.run(operation("requeue_preview", entry.id, entry.key))

    async def finish(
        self, entry: QueueEntry, result: bytes, budget_bytes: int, *, forget_attempts: bool
    ) -> None:
        arguments = entry.key, result, budget_bytes, int(forget_attempts)
        await self._store.run_batched(operation("finish_preview", *arguments))
