"""One browser's Join and Watch streams, carried over one WebSocket.

A text message is a word, a space and JSON. `static/stream/wire.js` is the other end.

    from the browser    join JoinRequest, watch WatchRequest
    to the browser      join JoinResponse, watch WatchResponse, hud Hud,
                        error {code, message}, alive {}

A binary message is a chunk of a frame behind `_FRAME_HEADER`, and a `hud` belongs to the chunk that
follows it. A `watch` is a response with no frame. The relay remembers nothing: when either stream
ends it reports why and hangs up, and the browser resumes through any gateway.
"""

import asyncio
import contextlib
import json
import re
import struct
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NoReturn

import grpc
from google.protobuf import json_format
from google.protobuf.message import Message
from prometheus_client import Gauge
from starlette import status
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from tailrace.contract.connection import Connection, Server
from tailrace.contract.errors import Error, InvalidArgument, PermissionDenied, Unavailable
from tailrace.v1 import session_pb2
from tailrace_gateway.api import to_json
from tailrace_gateway.callers import PROTOCOL, caller_of
from tailrace_gateway.failures import describe

MESSAGE_BYTES_MAX = 65_536  # from a browser; the largest names 64 elements, all escaped

Locate = Callable[[str], Awaitable[str | None]]
"""Takes a session's ID, and gives the address of the sim server that holds it, if one does."""
_Request = session_pb2.JoinRequest | session_pb2.WatchRequest

# Flags, more, encoding, width, height, number, tick, viewport version, input sequence, and the
# art's rectangle, which is all 0 if there is none.
_FRAME_HEADER = struct.Struct("<B?BIIQQQQ4f")
_KEY_FRAME, _NEEDS_NO_ACKNOWLEDGEMENT = 1, 2
# The commonest message by far, which the general parser takes much longer over.
_ACKNOWLEDGEMENT = re.compile(r'{"acknowledged": ?([1-9][0-9]{0,17})}')
# And the commonest from a controller.
_NUMBER = r"(-?[01](?:\.[0-9]{1,24})?)"
_TILT = re.compile(
    r'{"input":{"sequence":([1-9][0-9]{0,17}),"input":'
    rf'{{"stick":{{"name":"([\w .-]+)","x":{_NUMBER},"y":{_NUMBER}}}}}}}}}'
)
_ALIVE_PERIOD_S = 1.0  # a page cannot see pings, so this is how it tells silence from a dead link
_LEAVE_TIMEOUT_S = 2.0
_LOCATE_TIMEOUT_S = 1.0  # well within the silence that a page puts up with
# JSON takes 0.2 ms a kilobyte, so the largest screens would halt every other page for 0.5 s.
_PROMPT_JSON_BYTES_MAX = 32_768
_LARGE_JSON = ThreadPoolExecutor(1, "json")
_RELOAD_S = 5.0  # a page that is unloaded has this long to come back for its seat
# Such a page closes with the first, and a browser with the second for a page that had no time to.
_UNLOADING_CODES = (4001, status.WS_1001_GOING_AWAY)
_SOCKETS = Gauge("tailrace_sockets", "Browsers' open WebSockets.")


async def relay(
    connection: Connection, locate: Locate, stop: asyncio.Event, socket: WebSocket
) -> None:
    await _accept(socket)
    try:
        with _SOCKETS.track_inprogress():
            if not isinstance(first := await _receive(socket), int):
                server = connection.preferring(await _owner(locate, first))
                await _Relay(connection, server, socket).run(first, stop)
    except Error as error:
        await _hang_up(socket, error)


async def refuse(socket: WebSocket, error: Error) -> None:
    await _accept(socket)
    await _hang_up(socket, error)


async def _owner(locate: Locate, first: _Request) -> str | None:
    """The address of the session's own server, since any other would forward every frame.

    None if it is not found. Any server can then say what is wrong.
    """
    opening = first.hello if isinstance(first, session_pb2.JoinRequest) else first.start
    with contextlib.suppress(Error, TimeoutError):
        async with asyncio.timeout(_LOCATE_TIMEOUT_S):
            return await locate(opening.session_id)
    return None


async def _receive(socket: WebSocket) -> _Request | int:
    """The next request, or the code that the socket was closed with."""
    if (message := await socket.receive())["type"] != "websocket.receive":
        return int(message["code"])
    stream, _, body = (message.get("text") or "").partition(" ")
    if stream == "watch" and (acknowledgement := _ACKNOWLEDGEMENT.fullmatch(body)):
        return session_pb2.WatchRequest(acknowledged=int(acknowledgement[1]))
    if stream == "join" and (tilt := _TILT.fullmatch(body)):
        request = session_pb2.JoinRequest()
        request.input.sequence, stick = int(tilt[1]), request.input.input.stick
        stick.name, stick.x, stick.y = tilt[2], float(tilt[3]), float(tilt[4])
        return request
    try:
        if stream == "join":
            return json_format.Parse(body, session_pb2.JoinRequest())
        if stream == "watch":
            return json_format.Parse(body, session_pb2.WatchRequest())
    except json_format.ParseError as error:
        raise InvalidArgument(f"a {stream} message is wrong: {error}") from None
    raise InvalidArgument('a message is text that starts with "join" or "watch"')


async def _accept(socket: WebSocket) -> None:
    await socket.accept(PROTOCOL if PROTOCOL in socket.scope["subprotocols"] else None)


async def _hang_up(socket: WebSocket, error: Error) -> None:
    await _send(socket, f"error {json.dumps(describe(error))}")
    if _is_open(socket):
        with contextlib.suppress(WebSocketDisconnect):
            await socket.close()


class _Relay:
    def __init__(self, connection: Connection, server: Server, socket: WebSocket) -> None:
        self._connection = connection
        self._socket = socket
        self._server = server
        self._join = self._server.sessions.Join(metadata=caller_of(socket).headers)
        self._watch = self._server.sessions.Watch(metadata=caller_of(socket).headers)

    async def run(self, opening: _Request, stop: asyncio.Event) -> None:
        """Return when the browser has gone, or raise the reason why a stream ended."""
        requests = asyncio.create_task(self._pass_requests(opening))
        responses = asyncio.create_task(self._pass_responses())
        frames = asyncio.create_task(self._pass_frames())
        tasks: list[asyncio.Task[object]] = [
            requests,
            responses,
            frames,
            asyncio.create_task(self._keep_alive()),
        ]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            first = next(task for task in tasks if task in done)
            frames.cancel()
            self._watch.cancel()
            if first.result() in _UNLOADING_CODES:
                # If the page comes back, through any gateway, the session ends this stream.
                tasks.append(stopping := asyncio.create_task(stop.wait()))
                await asyncio.wait(
                    [responses, stopping], timeout=_RELOAD_S, return_when=asyncio.FIRST_COMPLETED
                )
                if stop.is_set():
                    return
            if first.result() in (status.WS_1000_NORMAL_CLOSURE, *_UNLOADING_CODES):
                await self._leave(responses)
        except grpc.aio.AioRpcError as failure:
            raise self._connection.failed(self._server, failure) from None
        finally:
            # To a session, a cancelled stream is a broken one, whose seat it keeps.
            self._join.cancel()
            self._watch.cancel()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _leave(self, responses: Awaitable[NoReturn]) -> None:
        # Cancelling could overtake the leave, so wait for the session to end the stream.
        with contextlib.suppress(TimeoutError, Unavailable):
            async with asyncio.timeout(_LEAVE_TIMEOUT_S):
                await _write(self._join.write(session_pb2.JoinRequest(leave=session_pb2.Leave())))
                await responses

    async def _pass_requests(self, request: _Request | int) -> int:
        """Returns the code that the socket was closed with."""
        while not isinstance(request, int):
            if isinstance(request, session_pb2.JoinRequest):
                # A page may hold a token that all of a site's visitors share.
                if request.hello.user and caller_of(self._socket).token:
                    raise PermissionDenied("only a ticket can say which user a browser is")
                await _write(self._join.write(request))
            else:
                await _write(self._watch.write(request))
            request = await _receive(self._socket)
        return request

    async def _pass_responses(self) -> NoReturn:
        async for response in self._join:
            await _send(self._socket, f"join {to_json(response)}")
        raise Unavailable("the session ended its stream")

    async def _pass_frames(self) -> NoReturn:
        async for response in self._watch:
            if not response.HasField("frame"):
                await _send(self._socket, f"watch {await _to_json(response)}")
                continue
            if response.HasField("hud"):
                await _send(self._socket, f"hud {await _to_json(response.hud)}")
            if response.HasField("audio"):
                await _send(self._socket, f"audio {await _to_json(response.audio)}")
            frame, art = response.frame, response.frame.art_rect
            header = _FRAME_HEADER.pack(
                _KEY_FRAME * frame.key_frame | _NEEDS_NO_ACKNOWLEDGEMENT * (not response.number),
                frame.more,
                frame.encoding,
                frame.width,
                frame.height,
                frame.number,
                frame.tick,
                frame.viewport_version,
                frame.input_sequence,
                *(art.x, art.y, art.width, art.height),
            )
            await _send(self._socket, header + frame.data)
        raise Unavailable("the session ended its frames")

    async def _keep_alive(self) -> NoReturn:
        while True:
            await asyncio.sleep(_ALIVE_PERIOD_S)
            await _send(self._socket, "alive {}")


async def _to_json(message: Message) -> str:
    if message.ByteSize() <= _PROMPT_JSON_BYTES_MAX:
        return to_json(message)
    return await asyncio.get_running_loop().run_in_executor(_LARGE_JSON, to_json, message)


async def _write(writing: Awaitable[None]) -> None:
    with contextlib.suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):
        await writing  # if the stream has ended, its reader says why


def _is_open(socket: WebSocket) -> bool:
    return socket.application_state == socket.client_state == WebSocketState.CONNECTED


async def _send(socket: WebSocket, content: str | bytes) -> None:
    # Only the receiving side learns whether a browser left or was cut off, so it alone decides.
    if _is_open(socket):
        with contextlib.suppress(WebSocketDisconnect):
            await (
                socket.send_text(content)
                if isinstance(content, str)
                else socket.send_bytes(content)
            )
