"""The calls that the pages make. They are private, and answer in protobuf's JSON."""

import asyncio
import contextlib
import re
import uuid
from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar
from urllib.parse import quote

import grpc
from google.protobuf import json_format
from google.protobuf.message import Message
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tailrace._errors import DeadlineExceeded, Error, NotFound
from tailrace.aio._connection import Connection, Server
from tailrace.v1 import scene_pb2, session_pb2, view_pb2
from tailrace_web.guard import is_foreign

T = TypeVar("T")

_RETRY_S = 5.0  # outlasts a takeover; after that the page says what is wrong
_TIMEOUT_S = 60.0
_THUMBNAIL = view_pb2.Viewport(width=400, height=250, pixel_ratio=1.5)

# As in google/rpc/code.proto, except that a failed precondition is no fault of the request.
_HTTP_STATUSES = {
    grpc.StatusCode.INVALID_ARGUMENT: 400,
    grpc.StatusCode.OUT_OF_RANGE: 400,
    grpc.StatusCode.UNAUTHENTICATED: 401,
    grpc.StatusCode.PERMISSION_DENIED: 403,
    grpc.StatusCode.NOT_FOUND: 404,
    grpc.StatusCode.ALREADY_EXISTS: 409,
    grpc.StatusCode.ABORTED: 409,
    grpc.StatusCode.FAILED_PRECONDITION: 409,
    grpc.StatusCode.RESOURCE_EXHAUSTED: 429,
    grpc.StatusCode.UNIMPLEMENTED: 501,
    grpc.StatusCode.UNAVAILABLE: 503,
    grpc.StatusCode.DEADLINE_EXCEEDED: 504,
}


def to_json(message: Message) -> str:
    return json_format.MessageToJson(
        message, indent=None, always_print_fields_with_no_presence=True
    )


def describe(error: Error) -> dict[str, str]:
    return {"code": error.code.name, "message": str(error)}


async def error_response(request: Request, error: Exception) -> Response:
    assert isinstance(error, Error)
    return JSONResponse(describe(error), _HTTP_STATUSES.get(error.code, 500))


class Api:
    """No call reads a request's body, so there is none to bound."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._choosing_live = asyncio.Lock()

    def routes(self) -> list[Route]:
        return [
            Route("/scenes", self._list_scenes),
            Route("/sessions", self._list_sessions),
            Route("/play", self._play, methods=["POST"]),
            Route("/live", self._live, methods=["POST"]),
            Route("/sessions/{id}", self._get_session),
            Route("/sessions/{id}/thumbnail", self._thumbnail),
            Route("/sessions/{id}/recording", self._recording),
            Route("/sessions/{id}/pause", self._pause, methods=["POST"]),
            Route("/sessions/{id}/resume", self._resume, methods=["POST"]),
            Route("/sessions/{id}/close", self._close, methods=["POST"]),
        ]

    async def _list_scenes(self, request: Request) -> Response:
        listing = scene_pb2.ListScenesRequest()
        whole = scene_pb2.ListScenesResponse()
        while True:
            page = await self._call(lambda server: server.scenes.ListScenes(listing))
            whole.scenes.extend(page.scenes)
            listing.page_token = page.next_page_token
            if not listing.page_token:
                return _json_response(whole)

    async def _list_sessions(self, request: Request) -> Response:
        return _json_response(session_pb2.ListSessionsResponse(sessions=await self._sessions()))

    async def _play(self, request: Request) -> Response:
        """Start a session. The page names its request, so that asking again starts no second."""
        request_id = request.query_params.get("request") or uuid.uuid4().hex
        with _scene_named(request) as name:
            return _json_response(await self._create(name, request_id))

    async def _live(self, request: Request) -> Response:
        """Find the newest live session of a scene's current revision, or start one."""
        with _scene_named(request) as name:
            naming = scene_pb2.GetSceneRequest(scene=name)
            scene = (await self._call(lambda server: server.scenes.GetScene(naming))).scene
        async with self._choosing_live:  # or two windows opened together would each start one
            candidates = [
                session
                for session in await self._sessions()
                if session.scene.revision == scene.revision
                and session.mode != session_pb2.MODE_STEPPED
                and session.status != session_pb2.STATUS_FAILED
            ]
            if not candidates:
                return _json_response(await self._create(scene.revision, uuid.uuid4().hex))
        return _json_response(max(candidates, key=lambda it: it.create_time.ToNanoseconds()))

    async def _get_session(self, request: Request) -> Response:
        return _json_response(await self._session(request.path_params["id"]))

    async def _thumbnail(self, request: Request) -> Response:
        drawing = session_pb2.GetFrameRequest(
            session_id=request.path_params["id"],
            view=session_pb2.View(viewport=_THUMBNAIL),
            encoding=view_pb2.ENCODING_JPEG,
        )
        response = await self._call(lambda server: server.sessions.GetFrame(drawing))
        return Response(response.frame.data, media_type="image/jpeg")

    async def _recording(self, request: Request) -> Response:
        session = await self._session(request.path_params["id"])
        saving = session_pb2.SaveRecordingRequest(session_id=session.id)

        # Read whole, so that a server lost half way means a retry and never half a file.
        async def read(server: Server) -> bytes:
            return b"".join([part.chunk async for part in server.sessions.SaveRecording(saving)])

        return Response(
            await self._call(read),
            headers={"content-disposition": _attachment(f"{session.scene.name}.trec")},
            media_type="application/octet-stream",
        )

    async def _pause(self, request: Request) -> Response:
        return await self._set_paused(request.path_params["id"], True)

    async def _resume(self, request: Request) -> Response:
        return await self._set_paused(request.path_params["id"], False)

    async def _close(self, request: Request) -> Response:
        closing = session_pb2.CloseSessionRequest(session_id=request.path_params["id"])
        return _json_response(
            await self._call(lambda server: server.sessions.CloseSession(closing))
        )

    async def _set_paused(self, session_id: str, paused: bool) -> Response:
        change = session_pb2.SetPausedRequest(session_id=session_id, paused=paused)
        response = await self._call(lambda server: server.sessions.SetPaused(change))
        return _json_response(response.session)

    async def _create(self, scene: str, request_id: str) -> session_pb2.Session:
        creation = session_pb2.CreateSessionRequest(
            request_id=request_id, scene=scene, mode=session_pb2.MODE_LIVE
        )
        return (await self._call(lambda server: server.sessions.CreateSession(creation))).session

    async def _session(self, session_id: str) -> session_pb2.Session:
        naming = session_pb2.GetSessionRequest(session_id=session_id)
        return (await self._call(lambda server: server.sessions.GetSession(naming))).session

    async def _sessions(self) -> list[session_pb2.Session]:
        listing = session_pb2.ListSessionsRequest()
        sessions: list[session_pb2.Session] = []
        while True:
            page = await self._call(lambda server: server.sessions.ListSessions(listing))
            sessions += page.sessions
            listing.page_token = page.next_page_token
            if not listing.page_token:
                return sessions

    async def _call(self, attempt: Callable[[Server], Awaitable[T]]) -> T:
        try:
            async with asyncio.timeout(_TIMEOUT_S):
                return await self._connection.call(attempt, _RETRY_S)
        except TimeoutError:
            raise DeadlineExceeded(f"no sim server answered within {_TIMEOUT_S:g} s") from None


@contextlib.contextmanager
def _scene_named(request: Request) -> Iterator[str]:
    """If there is none of that name, a page of another origin does not learn which there are."""
    name = request.query_params.get("scene", "")
    try:
        yield name
    except NotFound:
        if is_foreign(request.headers):
            raise NotFound(f'unknown scene "{name[:80]}"') from None
        raise


def _json_response(message: Message) -> Response:
    return Response(to_json(message), media_type="application/json")


def _attachment(file_name: str) -> str:
    """A Content-Disposition (RFC 6266) that holds any name, and a plain one for simple clients."""
    plain = re.sub(r"[^A-Za-z0-9._-]", "_", file_name)
    return f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(file_name, safe='')}"
