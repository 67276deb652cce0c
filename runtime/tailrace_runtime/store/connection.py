"""The connection to Redis, whose failures become `tailrace.Error`s here."""

import asyncio
import logging
import math
import time
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, Self

from prometheus_client import Gauge
from redis import exceptions

from tailrace.contract.errors import Error, InvalidArgument, ResourceExhausted, Unavailable
from tailrace_runtime.store.commands import LUA, PREVIEWS, Command, operation
from tailrace_runtime.store.migration import claim_format
from tailrace_runtime.store.topology import is_demoted, lacks_replicas, topology_of
from tailrace_runtime.store.url import without_password

log = logging.getLogger(__name__)

_TIMEOUT_S = 5.0
_HEADROOM = 0.15  # of maxmemory, kept for the sessions that are already running
_FULL = "Redis is full: close sessions or delete scenes, or raise its maxmemory"
_UNREACHABLE = (
    exceptions.ConnectionError,
    exceptions.TimeoutError,
    exceptions.RedisClusterException,
    OSError,
)
_UP = Gauge("tailrace_redis_up", "1 while each primary that this process uses takes its writes.")
_MEMORY = Gauge("tailrace_redis_memory_share", "Of its maxmemory, on the fullest primary.")


class Store:
    """Runs commands and operations on Redis, or on the primaries of a Redis Cluster.

    Use it with `async with`, which fails unless Redis answers and has data that we can read.
    """

    def __init__(self, url: str) -> None:
        self.url = without_password(url)
        try:
            self._topology = topology_of(url)
        except ValueError:
            advice = "; percent-encode any / ? or # in its password" if "@" in url else ""
            raise InvalidArgument(
                f'"{self.url}" is not a URL such as redis://127.0.0.1:6379{advice}'
            ) from None
        except (TypeError, exceptions.RedisError, exceptions.RedisClusterException) as error:
            raise InvalidArgument(f'"{self.url}" has a wrong option: {error}') from None
        self.failed_at = 0.0
        """When Redis last failed to answer, on the monotonic clock."""
        self._faults: dict[Hashable, Error] = {}
        self._batches: dict[Hashable, list[tuple[Command, asyncio.Future[Any]]]] = {}
        self._batch_tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        try:
            try:
                async with asyncio.timeout(_TIMEOUT_S):
                    await self._topology.open()
            except _UNREACHABLE as error:
                raise _no_answer(error) from None
            info = await self.info("cluster")
            if info.get("cluster_enabled") == "1" and "+cluster:" not in self.url:
                raise InvalidArgument(f"{self.url} is a Redis Cluster, so write redis+cluster://")
            await claim_format(self.run, self.url)
        except BaseException:
            await self._topology.close()
            raise
        _UP.set(1)
        return self

    async def __aexit__(self, *exception: object) -> None:
        for task in self._batch_tasks:
            task.cancel()
        await self._topology.close()

    @property
    def fault(self) -> Error | None:
        """Why a primary is of no use now, until a write there succeeds."""
        return next(iter(self._faults.values()), None)

    def primary_of(self, command: Command) -> Hashable:
        """Commands that have the same can share a round trip."""
        return self._topology.primary_of(command)

    async def run(self, command: Command) -> Any:
        return (await self.run_all([command]))[0]

    async def run_all(self, commands: Sequence[Command]) -> list[Any]:
        """As `run_each`, but it raises the first Error. Other commands may then have run."""
        replies = await self.run_each(commands)
        for reply in replies:
            if isinstance(reply, Error):
                raise reply.with_traceback(None)
        return replies

    async def run_each(self, commands: Sequence[Command]) -> list[Any]:
        """One round trip to each primary. A command that fails has an Error for its reply."""
        places: dict[Hashable, list[int]] = defaultdict(list)
        for index, command in enumerate(commands):
            places[self.primary_of(command)].append(index)
        if len(places) == 1:
            return await self._run_on(next(iter(places)), commands)
        trips = (self._run_on(at, [commands[index] for index in own]) for at, own in places.items())
        replies: dict[int, Any] = {}
        for own, answers in zip(places.values(), await asyncio.gather(*trips), strict=True):
            replies.update(zip(own, answers, strict=True))
        return [replies[index] for index in range(len(commands))]

    async def run_batched(self, command: Command) -> Any:
        """As `run`, but in one round trip with all that is given in this pass of the event loop."""
        reply, primary = asyncio.get_running_loop().create_future(), self.primary_of(command)
        if primary not in self._batches:
            self._batches[primary] = []
            task = asyncio.create_task(self._run_batch(primary))
            self._batch_tasks.add(task)
            task.add_done_callback(self._batch_tasks.discard)
        self._batches[primary].append((command, reply))
        if isinstance(outcome := await reply, Exception):
            raise outcome.with_traceback(None)
        return outcome

    def note_written(self, command: Command) -> None:
        """Clear its primary's fault. Only a write does: a replica or a full disk allows reads."""
        if self._faults:
            working, present = self.primary_of(command), self._topology.primaries()
            faults = self._faults.items()
            self._faults = {at: fault for at, fault in faults if at != working and at in present}
            if not self._faults:
                _UP.set(1)
                log.info("Redis is back")

    async def info(self, section: str) -> dict[str, str]:
        """Of any one primary. Empty where INFO is forbidden, as it is on some hosted servers."""
        return (await self.info_of_each(section))[0]

    async def info_of_each(self, section: str) -> list[dict[str, str]]:
        """Of each primary that answers. Raises if none does."""
        primaries = self._topology.primaries()
        trips = (self._exchange(primary, [("INFO", section)]) for primary in primaries)
        infos, error = [], Unavailable("Redis has no primary")
        for replies in await asyncio.gather(*trips, return_exceptions=True):
            if isinstance(replies, Unavailable):
                error = replies
            elif isinstance(replies, BaseException):
                raise replies
            else:
                lines = (
                    [] if isinstance(replies[0], Exception) else replies[0].decode().splitlines()
                )
                infos.append(dict(line.split(":", 1) for line in lines if ":" in line))
        if not infos:
            raise error
        return infos

    async def check_room(self, size: int = 0) -> None:
        """Refuse something new unless Redis would still have room for what is running."""
        if await self.room(1 - _HEADROOM) < size:
            await self.run(operation(PREVIEWS, "trim_previews", 0))
            if await self.room(1 - _HEADROOM) < size:
                raise ResourceExhausted(_FULL)

    async def room(self, share: float) -> float:
        """The bytes left until a primary has used a share of its maxmemory."""
        bounded = [
            (int(memory["used_memory"]), int(memory["maxmemory"]))
            for memory in await self.info_of_each("memory")
            if int(memory.get("maxmemory", 0))
        ]
        _MEMORY.set(max((used / most for used, most in bounded), default=0))
        return min((share * most - used for used, most in bounded), default=math.inf)

    async def _run_batch(self, primary: Hashable) -> None:
        batch = self._batches.pop(primary)
        try:
            outcomes = await self._run_on(primary, [command for command, _ in batch])
        except Exception as error:
            outcomes = [error] * len(batch)
        for (_, reply), outcome in zip(batch, outcomes, strict=True):
            if not reply.done():
                reply.set_result(outcome)

    async def _run_on(self, primary: Hashable, commands: Sequence[Command]) -> list[Any]:
        try:
            replies = await self._exchange(primary, commands)
            for index, reply in enumerate(replies):
                if isinstance(reply, exceptions.NoScriptError):  # which EVAL then keeps
                    whole = "EVAL", LUA, *commands[index][2:]
                    (replies[index],) = await self._exchange(primary, [whole])
        except Unavailable as error:
            return [error] * len(commands)
        for reply in replies:
            if isinstance(reply, Exception) and _takes_no_writes(reply):
                self._note_fault(primary, _refusal(reply))
        return [_refusal(reply) if isinstance(reply, Exception) else reply for reply in replies]

    async def _exchange(self, primary: Hashable, commands: Sequence[Command]) -> list[Any]:
        try:
            async with asyncio.timeout(_TIMEOUT_S):
                return await self._topology.exchange(primary, commands)
        except _UNREACHABLE as error:
            self._note_fault(primary, fault := _no_answer(error))
            raise fault from None

    def _note_fault(self, primary: Hashable, fault: Error) -> None:
        known = self._faults.get(primary)
        if known is None or str(known).partition(":")[0] != str(fault).partition(":")[0]:
            log.warning("%s (at %s)", fault, primary or self.url)
        self._faults[primary], self.failed_at = fault, time.monotonic()
        _UP.set(0)


def _no_answer(error: Exception) -> Unavailable:
    return Unavailable(f"Redis does not answer: {str(error) or 'timed out'}")


def _takes_no_writes(error: Exception) -> bool:
    is_down = isinstance(error, exceptions.ClusterDownError)
    return is_down or is_demoted(error) or lacks_replicas(error) or "MISCONF " in str(error)


def _refusal(error: Exception) -> Error:
    if is_demoted(error):
        return Unavailable("Redis is a read-only replica: its address must lead to the primary")
    if "MISCONF " in str(error):
        cause = str(error).partition("MISCONF ")[2].partition(" script: ")[0]
        return ResourceExhausted(f"Redis cannot write to its disk, which may be full: {cause}")
    if isinstance(error, exceptions.OutOfMemoryError) or "OOM " in str(error):
        return ResourceExhausted(_FULL)
    return Unavailable(f"Redis refuses: {error}")
