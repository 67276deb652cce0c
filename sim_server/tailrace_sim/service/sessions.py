"""SessionService. `proto/tailrace/v1/session.proto` says what each call does."""

import asyncio
import contextlib
import uuid
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, TypeVar

from tailrace.contract.errors import (
    Error,
    FailedPrecondition,
    InvalidArgument,
    NotFound,
    PermissionDenied,
    ResourceExhausted,
)
from tailrace.contract.tokens import expiry
from tailrace.contract.wire import chunks, json_from_wire, layout_to_wire
from tailrace.v1 import session_pb2 as pb
from tailrace.v1 import session_pb2_grpc, view_pb2
from tailrace_engine.core.inputs import Edit
from tailrace_engine.features.audio.system import Audio
from tailrace_engine.world import World
from tailrace_runtime.arrays import Array
from tailrace_runtime.audio.clips import flac_of
from tailrace_runtime.serving.grpc_server import Context
from tailrace_runtime.views import resolve_view
from tailrace_scene.core import limits
from tailrace_scene.core.normal_names import normal
from tailrace_scene.features.ui.layout.backdrops import backdrop_names
from tailrace_sim.history.recording import write_recording
from tailrace_sim.hosting.create import Creator, SessionFactory, check_request_id
from tailrace_sim.hosting.host import SessionHost
from tailrace_sim.service.authorization import Authorizer
from tailrace_sim.service.describe import describe_state
from tailrace_sim.service.join import serve_join
from tailrace_sim.service.placement import Placement
from tailrace_sim.service.queries import find_entities, raycast
from tailrace_sim.service.removal import kick
from tailrace_sim.service.scenes import page_size
from tailrace_sim.service.step import step
from tailrace_sim.service.tickets import TICKET_LIFE_S, ticket_for
from tailrace_sim.sessions.description import as_seen_by, describe_entry, describe_session
from tailrace_sim.sessions.identity import checked_name, checked_user
from tailrace_sim.sessions.server_context import ServerContext
from tailrace_sim.sessions.session import Session
from tailrace_sim.streaming.adaptive_feed import AdaptiveFeed
from tailrace_sim.streaming.feed import ExactFeed
from tailrace_sim.streaming.requested_view import RequestedView, TicketRules, single_frame
from tailrace_sim.streaming.shared_streams import SharedStreams
from tailrace_sim.streaming.worker_pool import WorkerPool

Request = TypeVar("Request", pb.JoinRequest, pb.WatchRequest)

_EDIT_ACTIONS: dict[int, Literal["spawn", "set", "destroy"]] = {
    pb.EDIT_ACTION_SPAWN: "spawn",
    pb.EDIT_ACTION_SET: "set",
    pb.EDIT_ACTION_DESTROY: "destroy",
}
_CLIP_ENCODER = ThreadPoolExecutor(1, "clips")  # one, so that viewers who ask together share it
_PASSED_OVER_MAX = 1000  # of the feed, after which a follower is told how far it has come
_FRAME_BYTES_MAX = limits.MESSAGE_BYTES_MAX - 1024  # leaves room for the frame's other fields


class SessionService(session_pb2_grpc.SessionServiceServicer):
    def __init__(
        self,
        server_context: ServerContext,
        host: SessionHost,
        workers: WorkerPool,
        authorizer: Authorizer,
        placement: Placement,
    ) -> None:
        self._host, self._workers = host, workers
        self._authorizer, self._placement = authorizer, placement
        self._streams = SharedStreams(workers)
        self._store, self._scenes = server_context.store, server_context.scenes
        self._feed = server_context.feed
        self._factory = SessionFactory(server_context, host)

    async def CreateSession(
        self, request: pb.CreateSessionRequest, context: Context
    ) -> pb.CreateSessionResponse:
        if request.mode not in pb.Mode.values():
            raise InvalidArgument(f"there is no mode {request.mode}")
        if not (request.HasField("recording_asset_id") or request.scene):
            raise InvalidArgument("give a scene or a recording_asset_id")
        if not request.scene and request.params_json:
            raise InvalidArgument("a recording has its own parameters")
        if request.matched and (request.mode == pb.MODE_STEPPED or not request.scene):
            raise InvalidArgument("only a live session of a scene can be matched")
        request.request_id = request.request_id or uuid.uuid4().hex
        creator = Creator(self._authorizer.caller(context), request.request_id)
        live, factory = request.mode != pb.MODE_STEPPED, self._factory

        async def here() -> pb.CreateSessionResponse:
            if request.scene:
                made = factory.from_scene(creator, request, live=live)
            else:
                made = factory.from_recording(creator, request.recording_asset_id, live=live)
            return pb.CreateSessionResponse(session=await self._describe_new(await made))

        if self._authorizer.is_forwarded(context):
            return await here()
        return await self._placement.create(request, context, here)

    async def CreateTicket(
        self, request: pb.CreateTicketRequest, context: Context
    ) -> pb.CreateTicketResponse:
        seats = describe_entry(await self._store.entry(request.session_id)).scene.players
        if request.player > seats:
            raise InvalidArgument(
                f"the scene has {seats} seats, so there is no player {request.player}"
            )
        if request.player and request.spectate:
            raise InvalidArgument("a ticket is for a seat or for a spectator, and not both")
        ticket = ticket_for(
            self._authorizer.caller(context),
            request.session_id,
            expiry(request.expires_in_s or TICKET_LIFE_S),
            spectate=request.spectate,
            player=request.player,
            name=checked_name(request.name),
            user=checked_user(request.user),
        )
        return pb.CreateTicketResponse(ticket=self._authorizer.keyring.sign(ticket))

    async def ForkSession(
        self, request: pb.ForkSessionRequest, context: Context
    ) -> pb.ForkSessionResponse:
        session = await self._host.find(request.session_id)
        await session.wait_for(request.wait_for)
        tick = request.tick if request.HasField("tick") else None
        creator = Creator(self._authorizer.caller(context), request.request_id)
        made = await self._factory.from_session(creator, session, tick)
        return pb.ForkSessionResponse(session=await self._describe_new(made))

    async def GetSession(
        self, request: pb.GetSessionRequest, context: Context
    ) -> pb.GetSessionResponse:
        try:
            described = describe_session(await self._host.find(request.session_id))
        except FailedPrecondition as unrunnable:
            described = describe_entry(await self._store.entry(request.session_id))
            described.status, described.cause = pb.STATUS_STALLED, str(unrunnable)
        return pb.GetSessionResponse(
            session=as_seen_by(self._authorizer.caller(context), described)
        )

    async def ListSessions(
        self, request: pb.ListSessionsRequest, context: Context
    ) -> pb.ListSessionsResponse:
        size = page_size(request.page_size)
        grant = self._authorizer.caller(context)
        creator = "" if grant.has("administer") else grant.sub
        page = await self._store.page(request.page_token, size + 1, creator)
        token = page[size - 1].id if len(page) > size else ""
        return pb.ListSessionsResponse(
            sessions=map(describe_entry, page[:size]), next_page_token=token
        )

    async def CloseSession(
        self, request: pb.CloseSessionRequest, context: Context
    ) -> pb.CloseSessionResponse:
        await self._host.forward_if_held(request.session_id)
        await self._host.close(request.session_id)
        return pb.CloseSessionResponse()

    async def FollowSessions(
        self, request: pb.FollowSessionsRequest, context: Context
    ) -> AsyncIterator[pb.FollowSessionsResponse]:
        grant, passed = self._authorizer.caller(context), 0
        entries = self._feed.follow(request.after, wait=not request.no_wait)
        async with contextlib.aclosing(entries):
            async for entry in entries:
                if entry.event and (grant.has("administer") or entry.creator == grant.sub):
                    event = pb.SessionEvent.FromString(entry.event)
                    yield pb.FollowSessionsResponse(cursor=entry.cursor, event=event)
                elif not entry.event or (passed := passed + 1) % _PASSED_OVER_MAX == 0:
                    yield pb.FollowSessionsResponse(cursor=entry.cursor)

    async def Kick(self, request: pb.KickRequest, context: Context) -> pb.KickResponse:
        check_request_id(request.request_id)
        session = await self._running(request.session_id)
        if request.request_id not in session.journal.requests:
            await kick(session, request, self._authorizer.keyring, self._store.store)
        await session.journal.commit()
        return pb.KickResponse()

    async def SetPaused(
        self, request: pb.SetPausedRequest, context: Context
    ) -> pb.SetPausedResponse:
        session = await self._running(request.session_id)
        grant = self._authorizer.caller(context)
        if grant.session and session.meta.scene.players > 1:
            raise PermissionDenied("a ticket may pause and resume only a scene that has one seat")
        await session.set_paused(request.paused)
        return pb.SetPausedResponse(session=as_seen_by(grant, describe_session(session)))

    async def Step(self, request: pb.StepRequest, context: Context) -> pb.StepResponse:
        check_request_id(request.request_id)
        if request.ticks > limits.STEP_TICKS_MAX:
            raise InvalidArgument(f"a step takes at most {limits.STEP_TICKS_MAX:,} ticks")
        if len(request.until_event) > limits.NAME_LENGTH_MAX:
            raise InvalidArgument(
                f"an event's name has at most {limits.NAME_LENGTH_MAX} characters"
            )
        session = await self._running(request.session_id)
        state = await step(session, request)
        if session.journal.result is not None:  # whoever asks next finds it on the feed
            with contextlib.suppress(Error):  # or else a little later
                await self._host.announce(session)
        return pb.StepResponse(state=state)

    async def EditWorld(
        self, request: pb.EditWorldRequest, context: Context
    ) -> pb.EditWorldResponse:
        check_request_id(request.request_id)
        session = await self._running(request.session_id)
        await session.edit(request.request_id, list(map(_edit, request.edits)))
        return pb.EditWorldResponse()

    async def GetState(self, request: pb.GetStateRequest, context: Context) -> pb.GetStateResponse:
        session = await self._running(request.session_id)
        state = await session.runner.call(lambda world: describe_state(world, request.filter))
        return pb.GetStateResponse(state=state)

    async def FindEntities(
        self, request: pb.FindEntitiesRequest, context: Context
    ) -> AsyncIterator[pb.FindEntitiesResponse]:
        session = await self._running(request.session_id)
        for response in await session.runner.call(lambda world: find_entities(world, request)):
            yield response

    async def Raycast(self, request: pb.RaycastRequest, context: Context) -> pb.RaycastResponse:
        session = await self._running(request.session_id)
        return await session.runner.call(lambda world: raycast(world, request))

    async def ReadField(
        self, request: pb.ReadFieldRequest, context: Context
    ) -> AsyncIterator[pb.ReadFieldResponse]:
        def read(world: World) -> tuple[int, Array]:
            try:
                return world.tick, world.field(normal(request.name))
            except LookupError as error:
                raise NotFound(str(error)) from None

        tick, values = await (await self._running(request.session_id)).runner.call(read)
        height, width, channels = (*values.shape, 1)[:3]
        for chunk, _ in chunks(values.tobytes()):
            yield pb.ReadFieldResponse(
                tick=tick, width=width, height=height, channels=channels, chunk=chunk
            )

    async def ReadClip(
        self, request: pb.ReadClipRequest, context: Context
    ) -> AsyncIterator[pb.ReadClipResponse]:
        session = await self._running(request.session_id)
        clips = await session.runner.call(lambda world: world.get(Audio).clips)
        if (clip := next((it for it in clips if it.id == request.clip_id), None)) is None:
            raise NotFound(f'the session\'s scene has no clip "{request.clip_id[:80]}"')
        content = await asyncio.get_running_loop().run_in_executor(_CLIP_ENCODER, flac_of, clip)
        for chunk, _ in chunks(content):
            yield pb.ReadClipResponse(chunk=chunk)

    async def SaveRecording(
        self, request: pb.SaveRecordingRequest, context: Context
    ) -> AsyncIterator[pb.SaveRecordingResponse]:
        session = await self._host.find(request.session_id)
        grant = self._authorizer.caller(context)
        with_scene = session.meta.own_scene or session.meta.scene.is_managed_by(grant)
        if not with_scene:
            await self._scenes.store.keep(session.meta.scene)
        history = await self._factory.history(session)
        recording = await asyncio.to_thread(write_recording, history, with_scene=with_scene)
        for chunk, _ in chunks(recording):
            yield pb.SaveRecordingResponse(chunk=chunk)

    async def Join(
        self, request_iterator: AsyncIterator[pb.JoinRequest], context: Context
    ) -> AsyncIterator[pb.JoinResponse]:
        """A viewer's inputs and events. `serve_join` runs the stream."""
        hello = (await _first(request_iterator, "hello")).hello
        session = await self._running(hello.session_id)
        if hello.viewer_id not in session.seats.viewers:
            self._host.check_time_for(session)
        keyring, grant = self._authorizer.keyring, self._authorizer.caller(context)
        stream = serve_join(session, keyring, grant, hello, request_iterator)
        async with contextlib.aclosing(stream) as responses:
            async for response in responses:
                yield response

    async def Watch(
        self, request_iterator: AsyncIterator[pb.WatchRequest], context: Context
    ) -> AsyncIterator[pb.WatchResponse]:
        """A view's frames. A `Feed` runs the stream."""
        start = (await _first(request_iterator, "start")).start
        session = await self._running(start.session_id)
        self._host.check_time_for(session)
        kind = AdaptiveFeed if start.adaptive else ExactFeed
        feed = kind(self._streams, session, await self._view(session, start.view, context), start)
        async with contextlib.aclosing(feed.responses(request_iterator)) as frames:
            async for response in frames:
                yield response

    async def GetFrame(self, request: pb.GetFrameRequest, context: Context) -> pb.GetFrameResponse:
        parts, size = [], 0
        for part in await self._frame(request, context):
            parts.append(part)
            if (size := size + len(part.data)) > _FRAME_BYTES_MAX:
                raise ResourceExhausted("the frame is too large for one message; use ReadFrame")
        parts[-1].data = b"".join(part.data for part in parts)
        return pb.GetFrameResponse(frame=parts[-1])

    async def ReadFrame(
        self, request: pb.ReadFrameRequest, context: Context
    ) -> AsyncIterator[pb.ReadFrameResponse]:
        for part in await self._frame(request, context):
            yield pb.ReadFrameResponse(frame=part)

    async def GetLayout(
        self, request: pb.GetLayoutRequest, context: Context
    ) -> pb.GetLayoutResponse:
        session = await self._running(request.session_id)
        _, view_spec = (await self._view(session, request.view, context)).current()
        return pb.GetLayoutResponse(
            layout=layout_to_wire(resolve_view(session.runner.view_at(), view_spec).layout)
        )

    async def _running(self, session_id: str) -> Session:
        session = await self._host.find(session_id)
        session.check()
        return session

    async def _frame(
        self, request: pb.GetFrameRequest | pb.ReadFrameRequest, context: Context
    ) -> Iterator[view_pb2.Frame]:
        session = await self._running(request.session_id)
        view = await self._view(session, request.view, context)
        return await single_frame(self._workers, session, view, request.encoding)

    async def _view(self, session: Session, message: pb.View, context: Context) -> RequestedView:
        if not (grant := self._authorizer.caller(context)).session:
            return await RequestedView.resolve(session, message, None)
        scene = await self._scenes.get(session.meta.scene.revision)
        rules = TicketRules(grant.player, backdrop_names(scene.screens))
        return await RequestedView.resolve(session, message, rules)

    async def _describe_new(self, session_id: str) -> pb.Session:
        session = self._host.sessions.get(session_id)
        return (
            describe_session(session)
            if session
            else describe_entry(await self._store.entry(session_id))
        )


def _edit(message: pb.Edit) -> Edit:
    keys = json_from_wire("keys_json", message.keys_json or "{}", limits.CHUNK_BYTES_MAX)
    if message.action not in _EDIT_ACTIONS or not isinstance(keys, dict):
        raise InvalidArgument("an edit needs an action, and its keys are a JSON object")
    return Edit(_EDIT_ACTIONS[message.action], message.entity, keys)


async def _first(requests: AsyncIterator[Request], kind: str) -> Request:
    request = await anext(requests, None)
    if request is None or request.WhichOneof("message") != kind:
        raise InvalidArgument(f"the stream's first message must be a {kind}")
    return request
