"""Reaching a cluster through whichever of its sim servers answers."""

import asyncio
import contextlib
import random
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar, cast

import grpc

from tailrace.contract.channels import Credentials, close_channel, open_channel
from tailrace.contract.errors import Error, FailedPrecondition, Unavailable, from_status
from tailrace.contract.monitored_channel import MonitoredChannel
from tailrace.v1 import (
    cluster_pb2,
    cluster_pb2_grpc,
    player_pb2_grpc,
    preview_pb2_grpc,
    scene_pb2_grpc,
    session_pb2_grpc,
)

T = TypeVar("T")

_PAUSE_FIRST_S = 0.01
_PAUSE_MAX_S = 0.25  # adds little to a takeover, and costs a waiting server four calls a second


class Server:
    """The stubs of one sim server."""

    def __init__(self, address: str, channel: grpc.aio.Channel) -> None:
        self.address, self.channel = address, channel
        self.cluster = cluster_pb2_grpc.ClusterServiceStub(self.channel)
        self.players = player_pb2_grpc.PlayerServiceStub(self.channel)
        self.previews = preview_pb2_grpc.PreviewServiceStub(self.channel)
        self.scenes = scene_pb2_grpc.SceneServiceStub(self.channel)
        self.sessions = session_pb2_grpc.SessionServiceStub(self.channel)


class Backoff:
    """Growing, jittered pauses over one outage, and the point at which to give up."""

    def __init__(self, patience_s: float) -> None:
        self._patience_s = patience_s
        self.reset()

    def reset(self) -> None:
        self._pause_s = _PAUSE_FIRST_S
        self._gives_up_at: float | None = None

    async def pause(self, cause: Error) -> None:
        """Wait before the next attempt, or raise the cause if patience has run out."""
        if self._gives_up_at is None:
            self._gives_up_at = time.monotonic() + self._patience_s
        if time.monotonic() >= self._gives_up_at:
            raise cause from None
        await asyncio.sleep(self._pause_s * random.uniform(0.5, 1))
        self._pause_s = min(self._pause_s * 1.5, _PAUSE_MAX_S)


class Connection:
    """Sends each attempt to one server, and turns to the next when that one is unavailable."""

    def __init__(
        self,
        addresses: Sequence[str],
        retry_s: float,
        credentials: Credentials,
        *,
        is_monitored: bool = True,
    ) -> None:
        """Within a cluster, links are fast and have no proxy, so channels need no monitoring."""
        self.retry_s, self.credentials, self._is_monitored = retry_s, credentials, is_monitored
        self._given = list(addresses)
        self._addresses = list(addresses)
        self._servers: dict[str, Server] = {}
        self._current = addresses[0] if addresses else ""
        self._closed = False

    def server(self) -> Server:
        """The server to try now."""
        if self._closed:
            raise FailedPrecondition("the client is closed")
        if not self._current:
            raise Unavailable("no sim server is serving")
        return self._server_at(self._current)

    def preferring(self, address: str | None) -> Server:
        """The server at that address, or the current one if that is unknown or unreachable."""
        if address in self._addresses and not self._closed:
            server = self._server_at(address)
            if server.channel.get_state() != grpc.ChannelConnectivity.TRANSIENT_FAILURE:
                return server
        return self.server()

    def _server_at(self, address: str) -> Server:
        if address not in self._servers:
            make = MonitoredChannel if self._is_monitored else open_channel
            channel = cast(grpc.aio.Channel, make(address, self._credentials_for(address)))
            self._servers[address] = Server(address, channel)
        return self._servers[address]

    def _credentials_for(self, address: str) -> Credentials:
        """A discovered server's certificate must have the host name that the caller gave."""
        tls = self.credentials.tls
        if tls is None or address in self._given or not self._given:
            return self.credentials
        name = self._given[0].rpartition(":")[0].strip("[]")
        return replace(self.credentials, tls=replace(tls, name=tls.name or name))

    def failed(self, server: Server, failure: grpc.aio.AioRpcError) -> Error:
        """The error to raise for a failed attempt. If it is Unavailable, the next server is up."""
        error = from_status(failure)
        if error.code == grpc.StatusCode.CANCELLED:  # by a server that is shutting down
            error = Unavailable(str(error))
        if not isinstance(error, Unavailable):
            return error
        if server.address == self._current and self._addresses:
            place = self._addresses.index(self._current) if self._current in self._addresses else -1
            self._current = self._addresses[(place + 1) % len(self._addresses)]
        return Unavailable(f"{server.address}: {error}")

    async def call(
        self, attempt: Callable[[Server], Awaitable[T]], retry_s: float | None = None
    ) -> T:
        """Make attempts until one is not UNAVAILABLE. Each must be safe to repeat."""
        backoff = Backoff(self.retry_s if retry_s is None else retry_s)
        while True:
            if not self._current:  # a gateway may start before any sim server
                await backoff.pause(Unavailable("no sim server is serving"))
                continue
            server = self.server()
            try:
                return await attempt(server)
            except asyncio.CancelledError:
                if self.was_cancelled_by_close():
                    raise FailedPrecondition("the client is closed") from None
                raise
            except grpc.aio.AioRpcError as failure:
                await self.recover(server, failure, backoff)

    def was_cancelled_by_close(self) -> bool:
        """Whether a CancelledError came from `close`, and not from cancelling this task."""
        task = asyncio.current_task()
        return self._closed and task is not None and not task.cancelling()

    async def recover(
        self, server: Server, failure: grpc.aio.AioRpcError, backoff: Backoff
    ) -> None:
        """Return when another attempt is worth making. Otherwise raise the failure."""
        error = self.failed(server, failure)
        if not isinstance(error, Unavailable):
            raise error from None
        await backoff.pause(error)

    async def discover(self, retry_s: float | None = None) -> cluster_pb2.GetClusterResponse:
        """Ask who is in the cluster, and remember its sim servers."""
        request = cluster_pb2.GetClusterRequest()
        cluster = await self.call(lambda server: server.cluster.GetCluster(request), retry_s)
        self.learn(cluster.addresses)
        return cluster

    async def web_url(self) -> str:
        if not (web_url := (await self.discover()).web_url):
            raise FailedPrecondition("no gateway is serving; start one with `tailrace gateway`")
        return web_url

    async def watch_servers(self) -> None:
        """Keep the list of sim servers up to date, until cancelled."""

        async def listen(server: Server) -> None:
            async for update in server.cluster.WatchCluster(cluster_pb2.WatchClusterRequest()):
                self.learn(update.addresses)

        while True:
            with contextlib.suppress(Error):  # the calls that matter report an outage
                await self.call(listen, retry_s=0)
            await asyncio.sleep(_PAUSE_MAX_S)

    def learn(self, addresses: Iterable[str]) -> None:
        """Replace the addresses that were learnt. Those given at the start are always kept."""
        self._addresses = list(dict.fromkeys([*self._given, *addresses])) or self._addresses
        if not self._current and self._addresses:
            self._current = random.choice(self._addresses)  # or all gateways would share one
        for address in self._servers.keys() - {*self._addresses, self._current}:
            del self._servers[address]  # its channel closes when its last call lets go of it

    async def close(self) -> None:
        self._closed, servers, self._servers = True, self._servers, {}
        for server in servers.values():
            await (server.channel.close() if self._is_monitored else close_channel(server.channel))
