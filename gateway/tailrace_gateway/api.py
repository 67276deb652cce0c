"""The calls that the pages make. They are private, and answer in protobuf's JSON."""

import asyncio
import contextlib
import re
import uuid
import weakref
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar
from urllib.parse import quote

from google.protobuf import json_format
from google.protobuf.message import Message
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tailrace.contract.connection import Connection, Server
from tailrace.contract.errors import DeadlineExceeded, NotFound, Unavailable
from tailrace.contract.preview_urls import preview_address, whole_number
from tailrace.v1 import player_pb2, scene_pb2, session_pb2
from tailrace_gateway.callers import Caller, caller_of
from tailrace_gateway.origins import is_foreign
from tailrace_runtime.serving.access import PREVIEW
from tailrace_scene.core import limits
from tailrace_scene.core.view import Viewport
from tailrace_scene.preview_spec import PreviewSpec

T = TypeVar("T")

_RETRY_S = 5.0  # outlasts a takeover; after that the page says what is wrong
_TIMEOUT_S = 60.0
_CREATE_TIMEOUT_S = 600.0  # a scene's first session waits while its kernels are compiled
_CARD = PreviewSpec(Viewport(960, 600, 0.625), "jpeg")
_CARD_S = 2  # into a scene, by when its water has begun to move


def to_json(message: Message) -> str:
    return json_format.MessageToJson(
        message, indent=None, always_print_fields_with_no_presence=True
    )


def to_dict(message: Message) -> dict[str, Any]:
    return json_format.MessageToDict(message, always_print_fields_with_no_presence=True)


class Api:
    """The routes under /api. None reads a request's body, so bodies need no size limit."""

    def __init__(self, connection: Connection, stop: asyncio.Event) -> None:
        self._connection, self._stop = connection, stop
        self._choosing_live = weakref.WeakValueDictionary[str, asyncio.Lock]()
        """By revision, so that a scene which is slow to start holds up no other."""

    def routes(self) -> list[Route]:
        return [
            Route("/scenes", self._list_scenes),
            Route("/sessions", self._list_sessions),
            Route("/play", self._play, methods=["POST"]),
            Route("/live", self._live, methods=["POST"]),
            Route("/match", self._match, methods=["POST"]),
            Route("/sessions/{id}", self._get_session),
            Route("/sessions/{id}/ticket", self._ticket, methods=["POST"]),
            Route("/sessions/{id}/recording", self._recording),
            Route("/sessions/{id}/pause", self._pause, methods=["POST"]),
            Route("/sessions/{id}/resume", self._resume, methods=["POST"]),
            Route("/sessions/{id}/close", self._close, methods=["POST"]),
        ]

    async def _list_scenes(self, request: Request) -> Response:
        """List only the first `count` scenes, since a cluster may have very many."""
        caller = caller_of(request)
        count = min(whole_number(request.query_params, "count") or 0, limits.PAGE_SIZE_MAX)
        listing = scene_pb2.ListScenesRequest(page_size=count)
        page = await self._ask(caller, lambda server: server.scenes.ListScenes, listing)
        scenes = [
            _card(
                caller, scene, "scene", scene.revision, replace(_CARD, tick=_CARD_S * scene.tick_hz)
            )
            for scene in page.scenes
        ]
        return JSONResponse({"scenes": scenes, "more": bool(page.next_page_token)})

    async def _list_sessions(self, request: Request) -> Response:
        caller = caller_of(request)
        sessions = [
            _card(caller, session, "session", session.id, _CARD, v=str(session.tick))
            for session in await self._sessions(caller)
        ]
        return JSONResponse({"sessions": sessions})

    async def _play(self, request: Request) -> Response:
        """Start a session. The page names its request, so that asking again starts no second."""
        with _scene_named(request) as name:
            return _json_response(await self._create(request, name, _request_id(request)))

    async def _match(self, request: Request) -> Response:
        """Join or create: the answer has a session, and the seat that is kept in it."""
        with _scene_named(request) as name:
            asking = player_pb2.JoinOrCreateRequest(
                request_id=_request_id(request),
                scene=name,
                params_json=request.query_params.get("params", ""),
            )
            headers = caller_of(request).headers
            return _json_response(
                await self._starting(
                    lambda server: server.players.JoinOrCreate(asking, metadata=headers)
                )
            )

    async def _live(self, request: Request) -> Response:
        """Find the newest live session of a scene's current revision, or start one.

        A page that was reloaded names the session that it was `in`, which comes before any newer.
        """
        caller = caller_of(request)
        with _scene_named(request) as name:
            naming = scene_pb2.GetSceneRequest(scene=name)
            scene = (await self._ask(caller, lambda server: server.scenes.GetScene, naming)).scene
        # Or two windows opened together would each start one.
        async with self._choosing_live.setdefault(scene.revision, asyncio.Lock()):
            candidates = [
                session
                for session in await self._sessions(caller)
                if session.scene.revision == scene.revision
                and session.mode != session_pb2.MODE_STEPPED
                and session.status not in (session_pb2.STATUS_FAILED, session_pb2.STATUS_FINISHED)
            ]
            if not candidates:
                return _json_response(await self._create(request, scene.revision, uuid.uuid4().hex))
        own = [session for session in candidates if session.id == request.query_params.get("in")]
        return _json_response(max(own or candidates, key=lambda it: it.create_time.ToNanoseconds()))

    async def _get_session(self, request: Request) -> Response:
        return _json_response(await self._session(request))

    async def _ticket(self, request: Request) -> Response:
        asking = session_pb2.CreateTicketRequest(session_id=request.path_params["id"])
        return _json_response(
            await self._ask(caller_of(request), lambda server: server.sessions.CreateTicket, asking)
        )

    async def _recording(self, request: Request) -> Response:
        session = await self._session(request)
        saving = session_pb2.SaveRecordingRequest(session_id=session.id)

        # Read whole, so that a server lost half way means a retry and never half a file.
        async def read(server: Server) -> bytes:
            call = server.sessions.SaveRecording(saving, metadata=caller_of(request).headers)
            return b"".join([part.chunk async for part in call])

        return Response(
            await self._call(read),
            headers={"content-disposition": _attachment(f"{session.scene.name}.trec")},
            media_type="application/octet-stream",
        )

    async def _pause(self, request: Request) -> Response:
        return await self._set_paused(request, True)

    async def _resume(self, request: Request) -> Response:
        return await self._set_paused(request, False)

    async def _close(self, request: Request) -> Response:
        closing = session_pb2.CloseSessionRequest(session_id=request.path_params["id"])
        return _json_response(
            await self._ask(
                caller_of(request), lambda server: server.sessions.CloseSession, closing
            )
        )

    async def _set_paused(self, request: Request, paused: bool) -> Response:
        change = session_pb2.SetPausedRequest(session_id=request.path_params["id"], paused=paused)
        response = await self._ask(
            caller_of(request), lambda server: server.sessions.SetPaused, change
        )
        return _json_response(response.session)

    async def _create(self, request: Request, scene: str, request_id: str) -> session_pb2.Session:
        creation = session_pb2.CreateSessionRequest(
            request_id=request_id,
            scene=scene,
            mode=session_pb2.MODE_LIVE,
            params_json=request.query_params.get("params", ""),
        )
        headers = caller_of(request).headers
        created = await self._starting(
            lambda server: server.sessions.CreateSession(creation, metadata=headers)
        )
        return created.session

    async def _starting(self, attempt: Callable[[Server], Awaitable[T]]) -> T:
        """Make a call that may start a session, and so may be long, unless the gateway stops."""
        creating = asyncio.create_task(self._call(attempt, _CREATE_TIMEOUT_S))
        stopping = asyncio.create_task(self._stop.wait())
        try:
            await asyncio.wait([creating, stopping], return_when=asyncio.FIRST_COMPLETED)
            if not creating.done():
                raise Unavailable("this gateway is stopping")
            return creating.result()
        finally:
            creating.cancel()
            stopping.cancel()

    async def _session(self, request: Request) -> session_pb2.Session:
        naming = session_pb2.GetSessionRequest(session_id=request.path_params["id"])
        caller = caller_of(request)
        return (await self._ask(caller, lambda server: server.sessions.GetSession, naming)).session

    async def _sessions(self, caller: Caller) -> list[session_pb2.Session]:
        listing = session_pb2.ListSessionsRequest()
        sessions: list[session_pb2.Session] = []
        while True:
            page = await self._ask(caller, lambda server: server.sessions.ListSessions, listing)
            sessions += page.sessions
            listing.page_token = page.next_page_token
            if not listing.page_token:
                return sessions

    async def _ask(
        self,
        caller: Caller,
        method: Callable[[Server], Callable[..., Awaitable[T]]],
        message: Message,
    ) -> T:
        return await self._call(lambda server: method(server)(message, metadata=caller.headers))

    async def _call(
        self, attempt: Callable[[Server], Awaitable[T]], timeout_s: float = _TIMEOUT_S
    ) -> T:
        try:
            async with asyncio.timeout(timeout_s):
                return await self._connection.call(attempt, _RETRY_S)
        except TimeoutError:
            raise DeadlineExceeded(f"no sim server answered within {timeout_s:g} s") from None


def _request_id(request: Request) -> str:
    return request.query_params.get("request") or uuid.uuid4().hex


@contextlib.contextmanager
def _scene_named(request: Request) -> Iterator[str]:
    """Look up a scene. If it is missing, other origins are not told which scenes exist."""
    name = request.query_params.get("scene", "")
    try:
        yield name
    except NotFound:
        if is_foreign(request.headers):
            raise NotFound(f'unknown scene "{name[:80]}"') from None
        raise


def _card(
    caller: Caller, message: Message, kind: str, name: str, spec: PreviewSpec, v: str = ""
) -> dict[str, Any]:
    """A scene or a session, with the address of its picture if the caller may have one."""
    card = to_dict(message)
    may_see = caller.grant.has(*PREVIEW)
    return card | {"preview": preview_address(kind, name, spec, caller.token, v=v) * may_see}


def _json_response(message: Message) -> Response:
    return Response(to_json(message), media_type="application/json")


def _attachment(file_name: str) -> str:
    """A Content-Disposition (RFC 6266) that holds any name, and a plain one for simple clients."""
    plain = re.sub(r"[^A-Za-z0-9._-]", "_", file_name)
    return f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(file_name, safe='')}"
