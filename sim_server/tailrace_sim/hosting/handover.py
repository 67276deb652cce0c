"""Passing sessions to another server with hardly a pause, when this one is told to stop."""

import asyncio
import contextlib
import logging
from collections.abc import Sequence

import grpc

from tailrace.contract.channels import Peers
from tailrace.contract.errors import Error, FailedPrecondition, Unavailable
from tailrace.internal import handover_pb2, handover_pb2_grpc
from tailrace_engine.features.scripting.registry import ScriptsError
from tailrace_runtime.serving.grpc_server import Context
from tailrace_runtime.store.sessions import session_moved
from tailrace_sim.history.envelope import CorruptData, FormatTooNew
from tailrace_sim.hosting.host import SessionHost
from tailrace_sim.sessions.restore import Restorer
from tailrace_sim.sessions.server_context import ServerContext
from tailrace_sim.sessions.session import Session

log = logging.getLogger(__name__)

_CATCH_UP_ROUNDS_MAX = 8
_PREPARE_TIMEOUT_S = 20.0
_TAKE_TIMEOUT_S = 5.0
_PREPARED_KEPT_S = 30.0


async def hand_over_all(host: SessionHost, peers: Peers, addresses: Sequence[str]) -> None:
    """Offer each session to the servers at these addresses, those with viewers first.

    Sessions that find no taker are stopped, stored and released, for whoever starts next.
    """
    stubs = [handover_pb2_grpc.HandoverServiceStub(peers.channel(address)) for address in addresses]
    viewed_first = sorted(host.sessions.values(), key=lambda session: not session.has_viewers)
    for index, session in enumerate(viewed_first):
        first = index % max(len(stubs), 1)  # round robin, so that the peers share the sessions
        for stub in stubs[first:] + stubs[:first]:
            with contextlib.suppress(grpc.aio.AioRpcError, Error):
                await _hand_over(host, session, stub)
                break
    with contextlib.suppress(Error):  # without Redis, the leases run out by themselves
        await asyncio.gather(*map(_stop, list(host.sessions.values())))
        await host.release_all()


async def _hand_over(
    host: SessionHost, session: Session, successor: "handover_pb2_grpc.HandoverServiceAsyncStub"
) -> None:
    await session.journal.commit()
    await successor.Prepare(
        handover_pb2.PrepareRequest(session_id=session.id), timeout=_PREPARE_TIMEOUT_S
    )
    await _stop(session)
    request = handover_pb2.TakeRequest(session_id=session.id, token=session.entry.token)
    await successor.Take(request, timeout=_TAKE_TIMEOUT_S)
    host.drop(session.id, session_moved())


async def _stop(session: Session) -> None:
    session.end(Unavailable("the session is moving between servers"))
    await session.journal.commit()


class HandoverService(handover_pb2_grpc.HandoverServiceServicer):
    """The receiving side. `proto/tailrace/internal/handover.proto` says what each call does."""

    def __init__(self, server_context: ServerContext, host: SessionHost) -> None:
        self._server_context, self._host = server_context, host
        self._prepared: dict[str, Restorer] = {}

    async def Prepare(
        self, request: handover_pb2.PrepareRequest, context: Context
    ) -> handover_pb2.PrepareResponse:
        self._host.check_room()
        entry = await self._server_context.store.entry(request.session_id)
        try:
            restorer = Restorer(self._server_context, entry)
            for _ in range(_CATCH_UP_ROUNDS_MAX):
                if not await restorer.catch_up():
                    break
        except (ScriptsError, FormatTooNew, CorruptData) as error:
            raise FailedPrecondition(str(error)) from None
        self._prepared[entry.id] = restorer
        asyncio.get_running_loop().call_later(_PREPARED_KEPT_S, self._prepared.pop, entry.id, None)
        return handover_pb2.PrepareResponse()

    async def Take(
        self, request: handover_pb2.TakeRequest, context: Context
    ) -> handover_pb2.TakeResponse:
        self._host.check_room()
        restorer = self._prepared.pop(request.session_id, None)
        await self._host.take(request.session_id, request.token, restorer)
        return handover_pb2.TakeResponse()
