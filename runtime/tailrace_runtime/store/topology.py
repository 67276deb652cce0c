"""The three ways in which Redis runs: alone, under Sentinel, or as a cluster."""

import asyncio
import contextlib
import time
from collections.abc import Hashable, Sequence
from typing import Any, Protocol
from urllib.parse import unquote, urlsplit

import redis.asyncio
from redis import exceptions
from redis.asyncio.cluster import ClusterNode, RedisCluster
from redis.asyncio.connection import AbstractConnection, parse_url
from redis.asyncio.retry import Retry
from redis.asyncio.sentinel import Sentinel, SentinelConnectionPool
from redis.backoff import NoBackoff

from tailrace_runtime.store.commands import Command, key_in

_CONNECTIONS_MAX = 32  # to each primary
_DISCOVERY_TIMEOUT_S = 1.0  # after which the next node or sentinel is asked
_REDISCOVERY_PERIOD_S = 0.2
_MOVING_RETRY_S, _MOVING_RETRIES = 0.01, 50


def _options() -> dict[str, Any]:
    """No retries, since callers decide what is safe to repeat. And none of redis-py's timeouts:
    they use wait_for, which on Python 3.11 can swallow a cancel.
    """
    timeouts = {"socket_timeout": None, "socket_connect_timeout": None}
    return {"protocol": 2, "retry": Retry(NoBackoff(), 0), **timeouts}


class Topology(Protocol):
    async def open(self) -> None: ...

    async def close(self) -> None: ...

    def primaries(self) -> Sequence[Hashable]: ...

    def primary_of(self, command: Command) -> Hashable:
        """Where the command would go now."""

    async def exchange(self, primary: Hashable, commands: Sequence[Command]) -> list[Any]:
        """One round trip. A command that Redis refuses has the exception for its reply."""


def topology_of(url: str) -> Topology:
    """Nothing is dialled yet. Raises ValueError, TypeError or RedisError for a wrong URL."""
    scheme, plus, kind = urlsplit(url).scheme.partition("+")
    if not plus:
        pool = redis.asyncio.BlockingConnectionPool.from_url(
            url, max_connections=_CONNECTIONS_MAX, timeout=None, **_options()
        )
        pool.make_connection()  # type: ignore[no-untyped-call]  # only this reads the options
        return _OnePrimary(pool)
    parts = urlsplit(url)
    credentials, at, hosts = parts.netloc.rpartition("@")
    port = {"cluster": 6379, "sentinel": 26379}.get(kind)
    if port is None:
        raise ValueError(kind)
    nodes = [(it.hostname or "", it.port or port) for it in map(urlsplit, _netlocs(hosts))]
    options: dict[str, Any] = dict(parse_url(f"{scheme}://{credentials}{at}?{parts.query}"))
    options["ssl"] = options.pop("connection_class", None) is not None
    if kind == "cluster":
        return _Cluster(nodes, options)
    if not (name := unquote(parts.path.strip("/"))):
        raise TypeError("it lacks the primary's name, as in redis+sentinel://HOST/NAME")
    return _under_sentinel(nodes, name, options)


def is_demoted(error: Exception) -> bool:
    """From within a script, the code is in the middle of the message."""
    is_replica = isinstance(error, exceptions.ReadOnlyError) or "READONLY " in str(error)
    return is_replica or "instance state changed" in str(error)  # to a call that was blocking


def lacks_replicas(error: Exception) -> bool:
    """Under `min-replicas-to-write`. Such a primary is cut off, and may have been replaced."""
    return "NOREPLICAS " in str(error)


class _OnePrimary:
    def __init__(self, pool: redis.asyncio.ConnectionPool, sentinel: Sentinel | None = None):
        self._pool, self._sentinel = pool, sentinel
        self._room = asyncio.Semaphore(_CONNECTIONS_MAX)

    async def open(self) -> None:
        pass

    async def close(self) -> None:
        await self._pool.disconnect()
        for client in self._sentinel.sentinels if self._sentinel else ():
            await client.aclose()

    def primaries(self) -> Sequence[Hashable]:
        return [""]

    def primary_of(self, command: Command) -> Hashable:
        return ""

    async def exchange(self, primary: Hashable, commands: Sequence[Command]) -> list[Any]:
        async with self._room:
            connection = await self._pool.get_connection()  # type: ignore[no-untyped-call]
            try:
                replies = await _send_and_read(connection, commands)
                errors = [reply for reply in replies if isinstance(reply, Exception)]
                if any(is_demoted(error) or lacks_replicas(error) for error in errors):
                    # The address may now lead to the new primary, but only for a new connection.
                    await connection.disconnect()
                    await self._pool.disconnect(inuse_connections=False)
                return replies
            finally:
                await self._pool.release(connection)


def _under_sentinel(
    sentinels: list[tuple[str, int]], name: str, options: dict[str, Any]
) -> _OnePrimary:
    own = {key: value for key, value in options.items() if key.startswith("ssl")}
    own |= dict.fromkeys(("socket_timeout", "socket_connect_timeout"), _DISCOVERY_TIMEOUT_S)
    own["password"] = options.pop("sentinel_password", None)
    manager = Sentinel(sentinels, sentinel_kwargs=own)
    pool = SentinelConnectionPool(name, manager, **options, **_options())  # type: ignore[no-untyped-call]
    pool.make_connection()  # type: ignore[no-untyped-call]
    return _OnePrimary(pool, manager)


class _Cluster:
    """redis-py keeps the map of slots and the connections. Commands go straight onto those."""

    def __init__(self, nodes: list[tuple[str, int]], options: dict[str, Any]) -> None:
        self._client = RedisCluster(
            startup_nodes=[ClusterNode(host, port) for host, port in nodes],
            require_full_coverage=False,
            dynamic_startup_nodes=False,  # names outlast the addresses that nodes announce
            **options,
            **_options(),
        )
        self._room: dict[Hashable, asyncio.Semaphore] = {}
        self._rediscovery: asyncio.Task[None] | None = None

    async def open(self) -> None:
        await self._client.initialize()

    async def close(self) -> None:
        if self._rediscovery is not None:
            self._rediscovery.cancel()
        await self._client.aclose()

    def primaries(self) -> Sequence[Hashable]:
        return list({nodes[0].name for nodes in self._client.nodes_manager.slots_cache.values()})

    def primary_of(self, command: Command) -> Hashable:
        with contextlib.suppress(exceptions.SlotNotCoveredError):
            if node := self._client.get_node_from_key(key_in(command)):
                return node.name
        return ""

    async def exchange(self, primary: Hashable, commands: Sequence[Command]) -> list[Any]:
        try:
            replies = await self._on(primary, commands)
            for index, reply in enumerate(replies):
                if isinstance(reply, exceptions.AskError | exceptions.TryAgainError):
                    replies[index] = await self._follow(primary, commands[index])
        except (exceptions.RedisError, OSError, asyncio.CancelledError):
            self._rediscover()
            raise
        return replies

    async def _follow(self, primary: Hashable, command: Command) -> Any:
        """Run a command whose slot has moved, or is moving. After a while it gives the refusal."""
        asking: list[Command] = []
        for _ in range(_MOVING_RETRIES):
            reply = (await self._on(primary, [*asking, command]))[-1]
            if isinstance(reply, exceptions.AskError):  # of which MovedError is a kind
                self._rediscover()
                is_moved = isinstance(reply, exceptions.MovedError)
                node = self._client.get_node(reply.host, reply.port)
                if node is None:  # it is new
                    await asyncio.sleep(_MOVING_RETRY_S)
                else:
                    primary, asking = node.name, [] if is_moved else [("ASKING",)]
            elif isinstance(reply, exceptions.TryAgainError):
                await asyncio.sleep(_MOVING_RETRY_S)
            else:
                break
        return reply

    async def _on(self, primary: Hashable, commands: Sequence[Command]) -> list[Any]:
        node = self._client.get_node(node_name=str(primary)) if primary else None
        if node is None:
            raise exceptions.ConnectionError("no primary has the slot")
        async with self._room.setdefault(primary, asyncio.Semaphore(_CONNECTIONS_MAX)):
            connection = node.acquire_connection()
            try:
                return await _send_and_read(connection, commands)
            finally:
                node.release(connection)

    def _rediscover(self) -> None:
        async def ask() -> None:
            began = time.monotonic()
            with contextlib.suppress(
                exceptions.RedisError, exceptions.RedisClusterException, OSError
            ):
                async with asyncio.timeout(_DISCOVERY_TIMEOUT_S):
                    await self._client.nodes_manager.initialize()
            await asyncio.sleep(began + _REDISCOVERY_PERIOD_S - time.monotonic())

        if self._rediscovery is None or self._rediscovery.done():
            self._rediscovery = asyncio.create_task(ask())


def _netlocs(hosts: str) -> list[str]:
    return [f"//{host}" for host in hosts.split(",")]


async def _send_and_read(connection: AbstractConnection, commands: Sequence[Command]) -> list[Any]:
    # Straight on a connection: redis-py's client and pipeline would double the cost of a call.
    await connection.send_packed_command(connection.pack_commands(commands), False)
    replies: list[Any] = []
    for _ in commands:
        try:
            replies.append(await connection.read_response())
        except exceptions.ResponseError as refusal:
            replies.append(refusal)
    return replies
