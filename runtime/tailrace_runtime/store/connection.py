"""The connection to Redis, whose failures become `tailrace.Error`s here."""

import asyncio
import hashlib
import logging
import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import redis.asyncio
from redis import exceptions
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from tailrace.contract.errors import (
    Error,
    FailedPrecondition,
    InvalidArgument,
    ResourceExhausted,
    Unavailable,
)
from tailrace_runtime.store.url import without_password

log = logging.getLogger(__name__)

PREFIX = "tailrace:"
FORMAT = 2

Argument = bytes | str | int | float
Command = Sequence[Argument]

_TIMEOUT_S = 5.0
_HEADROOM = 0.15  # of maxmemory, kept for the sessions that are already running
_FULL = "Redis is full: close sessions or delete scenes, or raise its maxmemory"

# One script holds every operation, so that they can share functions.
_LUA = "\n".join(path.read_text() for path in sorted(Path(__file__).parent.glob("lua/*.lua")))
# Lua's stack is small, so an operation with a long list of arguments reads ARGV itself.
_LUA += "\nreturn operations[ARGV[1]](unpack(ARGV, 2, math.min(#ARGV, 12)))"
_LUA_HASH = hashlib.sha1(_LUA.encode()).hexdigest()


def operation(name: str, *arguments: Argument) -> Command:
    """A command that runs one of the operations in `lua/`, atomically."""
    return ("EVALSHA", _LUA_HASH, 0, name, *arguments)


def tag_of(*names: str) -> str:
    """The part of a key that stands for some names of any text. The braces make it a hash tag."""
    return "{" + hashlib.sha256(repr(names).encode()).hexdigest()[:32] + "}"


class Store:
    """A pool of connections to Redis, which runs commands and operations.

    Use it with `async with`, which fails unless Redis answers and has data that we can read.
    """

    def __init__(self, url: str) -> None:
        self.url = without_password(url)
        try:
            # No retries here: callers decide what is safe to repeat.
            self._pool = redis.asyncio.BlockingConnectionPool.from_url(
                url,
                max_connections=32,
                timeout=None,
                protocol=2,
                # redis-py's own timeouts use wait_for, which on Python 3.11 can swallow a cancel.
                socket_timeout=None,
                socket_connect_timeout=None,
                retry=Retry(NoBackoff(), 0),
            )
            # Only a connection reads the URL's options. This one dials nothing.
            self._pool.make_connection()  # type: ignore[no-untyped-call]
        except ValueError:
            advice = "; percent-encode any / ? or # in its password" if "@" in url else ""
            raise InvalidArgument(
                f'"{self.url}" is not a URL such as redis://127.0.0.1:6379{advice}'
            ) from None
        except (TypeError, exceptions.RedisError) as error:
            raise InvalidArgument(f'"{self.url}" has a wrong option: {error}') from None
        self.failed_at = 0.0
        """When Redis last failed to answer, on the monotonic clock."""
        self.fault: Error | None = None
        """Why Redis is of no use now, until a write succeeds."""
        self._batch: list[tuple[Command, asyncio.Future[Any]]] = []
        self._batch_tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        try:
            stored = int(await self.run(operation("claim_format", FORMAT)))
            if stored > FORMAT:
                raise FailedPrecondition(
                    f"{self.url} holds data from a newer Tailrace (format {stored})"
                )
        except BaseException:
            await self._pool.disconnect()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        for task in self._batch_tasks:
            task.cancel()
        await self._pool.disconnect()

    async def run(self, command: Command) -> Any:
        (reply,) = await self.run_each([command])
        if isinstance(reply, Exception):
            raise reply
        return reply

    async def run_all(self, commands: Sequence[Command]) -> list[Any]:
        """One round trip. If it raises, some of the commands may have run."""
        replies = await self.run_each(commands) if commands else []
        for reply in replies:
            if isinstance(reply, Exception):
                raise reply
        return replies

    async def run_batched(self, command: Command) -> Any:
        """As `run`, but in one round trip with all that is given in this pass of the event loop."""
        reply = asyncio.get_running_loop().create_future()
        self._batch.append((command, reply))
        if len(self._batch) == 1:
            task = asyncio.create_task(self._run_batch())
            self._batch_tasks.add(task)
            task.add_done_callback(self._batch_tasks.discard)
        if isinstance(outcome := await reply, Exception):
            raise outcome.with_traceback(None)
        return outcome

    async def _run_batch(self) -> None:
        batch, self._batch = self._batch, []
        try:
            outcomes = await self.run_each([command for command, _ in batch])
        except Exception as error:
            outcomes = [error] * len(batch)
        for (_, reply), outcome in zip(batch, outcomes, strict=True):
            if not reply.done():
                reply.set_result(outcome)

    async def run_each(self, commands: Sequence[Command]) -> list[Any]:
        """One round trip. A command that Redis refuses has an Error for its reply."""
        try:
            replies = await self._exchange(commands)
            if any(isinstance(reply, exceptions.NoScriptError) for reply in replies):
                await self._exchange([("SCRIPT", "LOAD", _LUA)])
                for index, reply in enumerate(replies):
                    if isinstance(reply, exceptions.NoScriptError):
                        (replies[index],) = await self._exchange([commands[index]])
        except (exceptions.ConnectionError, exceptions.TimeoutError, OSError) as error:
            cause = str(error) or "timed out"
            self._note_fault(fault := Unavailable(f"Redis does not answer: {cause}"))
            raise fault from None
        for reply in replies:
            if isinstance(reply, Exception) and _takes_no_writes(reply):
                self._note_fault(_refusal(reply))
        return [_refusal(reply) if isinstance(reply, Exception) else reply for reply in replies]

    def note_written(self) -> None:
        """Clear `fault`. Only a write does, since a replica or a full disk still allows reads."""
        if self.fault is not None:
            self.fault = None
            log.info("Redis is back")

    def _note_fault(self, fault: Error) -> None:
        if self.fault is None or str(self.fault).partition(":")[0] != str(fault).partition(":")[0]:
            log.warning("%s (at %s)", fault, self.url)
        self.fault, self.failed_at = fault, time.monotonic()

    async def info(self, section: str) -> dict[str, str]:
        """Empty where INFO is forbidden, as it is on some hosted servers."""
        (reply,) = await self.run_each([("INFO", section)])
        lines = [] if isinstance(reply, Exception) else reply.decode().splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line)

    async def check_room(self, size: int = 0) -> None:
        """Refuse something new unless Redis would still have room for what is running."""
        if await self.room(1 - _HEADROOM) < size:
            await self.run(operation("trim_previews", 0))
            if await self.room(1 - _HEADROOM) < size:
                raise ResourceExhausted(_FULL)

    async def room(self, share: float) -> float:
        """The bytes left until Redis has used a share of its maxmemory."""
        memory = await self.info("memory")
        most = int(memory.get("maxmemory", 0))
        return share * most - int(memory["used_memory"]) if most else math.inf

    async def _exchange(self, commands: Sequence[Command]) -> list[Any]:
        async with asyncio.timeout(_TIMEOUT_S):
            return await self._send_and_read(commands)

    async def _send_and_read(self, commands: Sequence[Command]) -> list[Any]:
        # Straight on a connection: redis-py's client and pipeline would double the cost of a call.
        connection = await self._pool.get_connection()  # type: ignore[no-untyped-call]
        try:
            await connection.send_packed_command(connection.pack_commands(commands), False)
            replies = []
            for _ in commands:
                try:
                    replies.append(await connection.read_response())
                except exceptions.ResponseError as refusal:
                    replies.append(refusal)
            if any(isinstance(reply, Exception) and _is_demoted(reply) for reply in replies):
                # The same address may now lead to the new primary, but only for a new connection.
                await connection.disconnect()
                await self._pool.disconnect(inuse_connections=False)
            return replies
        finally:
            await self._pool.release(connection)


def _is_demoted(error: Exception) -> bool:
    """From within a script, the code is in the middle of the message."""
    is_replica = isinstance(error, exceptions.ReadOnlyError) or "READONLY " in str(error)
    return is_replica or "instance state changed" in str(error)  # to a call that was blocking


def _takes_no_writes(error: Exception) -> bool:
    return _is_demoted(error) or "MISCONF " in str(error)


def _refusal(error: Exception) -> Error:
    if _is_demoted(error):
        return Unavailable("Redis is a read-only replica: its address must lead to the primary")
    if "MISCONF " in str(error):
        cause = str(error).partition("MISCONF ")[2].partition(" script: ")[0]
        return ResourceExhausted(f"Redis cannot write to its disk, which may be full: {cause}")
    if isinstance(error, exceptions.OutOfMemoryError) or "OOM " in str(error):
        return ResourceExhausted(_FULL)
    return Unavailable(f"Redis refuses: {error}")
