"""Join-or-create: finds a seat among the sessions of a scene, or starts another session."""

import json
import uuid
from collections.abc import Awaitable, Callable

import grpc

from tailrace.contract.channels import Peers
from tailrace.contract.errors import (
    Error,
    FailedPrecondition,
    InvalidArgument,
    NotFound,
    Unavailable,
    from_status,
)
from tailrace.contract.tokens import Grant
from tailrace.internal import reservation_pb2, reservation_pb2_grpc
from tailrace.v1 import player_pb2, session_pb2
from tailrace_runtime.serving.grpc_server import Context
from tailrace_runtime.store.matching import Pools
from tailrace_sim.hosting.create import Creator, check_request_id, params_from_wire, pool_of
from tailrace_sim.hosting.host import HeldElsewhere, SessionHost
from tailrace_sim.sessions.description import describe_session
from tailrace_sim.sessions.server_context import ServerContext

Create = Callable[[session_pb2.CreateSessionRequest], Awaitable[object]]

_TRIED_MAX = 256  # each was filled by others while this call ran


class Matcher:
    """Redis picks the session to try, and that session's own server gives out its seats.

    So any number of servers can match at once. Callers who find no room at the same moment are all
    given one new session, which any of them may create.
    """

    def __init__(self, server_context: ServerContext, host: SessionHost, peers: Peers) -> None:
        self._scenes, self._host, self._peers = server_context.scenes, host, peers
        self._pools = Pools(server_context.store.store)

    async def match(
        self, grant: Grant, request: player_pb2.JoinOrCreateRequest, create: Create
    ) -> player_pb2.JoinOrCreateResponse:
        check_request_id(request.request_id)
        summary = await self._scenes.store.find(request.scene, grant)
        if not summary.players:
            raise InvalidArgument("the scene has no seats")
        params = params_from_wire(await self._scenes.get(summary.revision), request.params_json)
        pool = pool_of(grant, summary.revision, params)
        reservation = reservation_pb2.ReserveRequest(
            request_id=request.request_id or uuid.uuid4().hex
        )
        tried: list[str] = []
        while len(tried) < _TRIED_MAX:
            new = Creator(grant, uuid.uuid4().hex)
            session_id, creating = await self._pools.next(
                pool, new.session_id(), new.request_id, tried
            )
            if creating:
                creation = session_pb2.CreateSessionRequest(
                    request_id=creating,
                    scene=summary.revision,
                    seed=int(creating[:12], 16),  # so that no two matches are alike
                    params_json=json.dumps(params),
                    matched=True,
                )
                await self._create(pool, session_id, creation, create)
            reservation.session_id = session_id
            try:
                reserved = await self._reserve(reservation)
                if reserved.player:
                    return player_pb2.JoinOrCreateResponse(
                        session=reserved.session, player=reserved.player
                    )
                if creating and not reserved.session.players and reserved.session.locked:
                    raise InvalidArgument("the scene locks its sessions before anyone has joined")
            except (NotFound, FailedPrecondition):
                await self._pools.remove(pool, session_id)
            tried.append(session_id)
        raise Unavailable("every session filled up just before this call could have a seat")

    async def _create(
        self, pool: str, session_id: str, creation: session_pb2.CreateSessionRequest, create: Create
    ) -> None:
        try:
            await create(creation)
        except Error as error:
            if not isinstance(error, Unavailable):  # after which the next caller tries again
                await self._pools.remove(pool, session_id)
            raise
        await self._pools.note_created(pool, session_id)

    async def _reserve(
        self, request: reservation_pb2.ReserveRequest
    ) -> reservation_pb2.ReserveResponse:
        try:
            return await _reserve_here(self._host, request)
        except HeldElsewhere as elsewhere:
            channel = self._peers.channel(elsewhere.address)
        try:
            return await reservation_pb2_grpc.ReservationServiceStub(channel).Reserve(request)
        except grpc.aio.AioRpcError as failure:
            if failure.code() == grpc.StatusCode.CANCELLED:
                raise Unavailable("the session's server is stopping") from None
            raise from_status(failure) from None


class ReservationService(reservation_pb2_grpc.ReservationServiceServicer):
    def __init__(self, host: SessionHost) -> None:
        self._host = host

    async def Reserve(
        self, request: reservation_pb2.ReserveRequest, context: Context
    ) -> reservation_pb2.ReserveResponse:
        try:
            return await _reserve_here(self._host, request)
        except HeldElsewhere:
            raise Unavailable("the session is moving between servers") from None


async def _reserve_here(
    host: SessionHost, request: reservation_pb2.ReserveRequest
) -> reservation_pb2.ReserveResponse:
    session = await host.find(request.session_id)
    player = session.seats.reserve(request.request_id, is_open=session.takes_strangers)
    return reservation_pb2.ReserveResponse(player=player, session=describe_session(session))
