"""ClusterService. `proto/tailrace/v1/cluster.proto` says what each call does."""

import asyncio
import hashlib
from collections.abc import AsyncIterator

from tailrace.v1 import cluster_pb2, cluster_pb2_grpc
from tailrace_runtime.serving.grpc_server import Context
from tailrace_runtime.store.members import Members
from tailrace_sim.sessions.listening import listening


class ClusterService(cluster_pb2_grpc.ClusterServiceServicer):
    def __init__(self, members: Members, public_address: str | None) -> None:
        self._members, self._public_address = members, public_address
        self._addresses: list[str] = []
        self._server_ids: set[str] = set()
        self._listeners: set[asyncio.Event] = set()
        members.listeners.append(self._compare)

    async def GetCluster(
        self, request: cluster_pb2.GetClusterRequest, context: Context
    ) -> cluster_pb2.GetClusterResponse:
        await self._members.refresh()
        return cluster_pb2.GetClusterResponse(
            addresses=self._addresses,
            web_url=self._members.web_url(),
            render_workers=len(self._members.loads("render-worker")),
        )

    async def WatchCluster(
        self, request: cluster_pb2.WatchClusterRequest, context: Context
    ) -> AsyncIterator[cluster_pb2.WatchClusterResponse]:
        with listening(self._listeners) as changed:
            while True:
                changed.clear()
                yield cluster_pb2.WatchClusterResponse(
                    addresses=self._addresses, server_ids=self._server_ids
                )
                await changed.wait()

    def _compare(self) -> None:
        addresses, ids = list(self._members.loads("sim-server")), set()
        if self._public_address:
            ids = {hashlib.sha256(address.encode()).hexdigest()[:16] for address in addresses}
            addresses = [self._public_address]
        if (addresses, ids) != (self._addresses, self._server_ids):
            self._addresses, self._server_ids = addresses, ids
            for listener in self._listeners:
                listener.set()
