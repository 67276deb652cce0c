"""Which sim server a new session goes to, and which one closes it."""

import contextlib
from collections.abc import Awaitable, Callable

import grpc

from tailrace.contract.channels import Peers
from tailrace.contract.errors import (
    Error,
    InvalidArgument,
    NotFound,
    ResourceExhausted,
    Unavailable,
    from_status,
)
from tailrace.v1 import session_pb2, session_pb2_grpc
from tailrace_runtime.serving.grpc_server import Context
from tailrace_runtime.store.members import Members
from tailrace_sim.hosting.host import HeldElsewhere, SessionHost
from tailrace_sim.service.forwarding import forwarded_headers

_TRIED_MAX = 3


class Placement:
    """Balances new sessions over the cluster, by the loads that its members announce."""

    def __init__(self, host: SessionHost, address: str, members: Members, peers: Peers) -> None:
        self._host, self._address = host, address
        self._members, self._peers = members, peers

    async def create(
        self,
        request: session_pb2.CreateSessionRequest,
        context: Context,
        here: Callable[[], Awaitable[session_pb2.CreateSessionResponse]],
    ) -> session_pb2.CreateSessionResponse:
        """Create a session on the least loaded server that takes it. `here` does so on this one.

        The request needs an ID, as it may reach several servers.
        """
        own = self._address
        loads = self._members.loads("sim-server", "play") | {own: self._host.load()}
        ranked = sorted(loads, key=lambda address: (loads[address].rank, address != own))
        refusals: list[Error] = []
        for address in dict.fromkeys([*ranked[:_TRIED_MAX], own]):
            try:
                return await (here() if address == own else self._at(address, request, context))
            except (Unavailable, ResourceExhausted, InvalidArgument) as error:
                refusals.append(error)  # it is gone or full, or lacks the scene's scripts
        raise min(refusals, key=lambda error: isinstance(error, Unavailable))

    async def close(self, session_id: str) -> None:
        """Close a session on whichever server holds it, if it still exists."""
        with contextlib.suppress(NotFound):
            try:
                await self._host.forward_if_held(session_id)
                await self._host.close(session_id)
            except HeldElsewhere as elsewhere:
                stub = session_pb2_grpc.SessionServiceStub(self._peers.channel(elsewhere.address))
                try:
                    await stub.CloseSession(session_pb2.CloseSessionRequest(session_id=session_id))
                except grpc.aio.AioRpcError as failure:
                    raise from_status(failure) from None

    async def _at(
        self, address: str, request: session_pb2.CreateSessionRequest, context: Context
    ) -> session_pb2.CreateSessionResponse:
        self._members.note_given("sim-server", address)
        stub = session_pb2_grpc.SessionServiceStub(self._peers.channel(address))
        try:
            return await stub.CreateSession(
                request, metadata=forwarded_headers(self._peers, context)
            )
        except grpc.aio.AioRpcError as failure:
            if failure.code() == grpc.StatusCode.CANCELLED:
                raise Unavailable(f"{address} is stopping") from None
            raise from_status(failure) from None
