"""One player's or spectator's screen and controls."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator
from typing import Self

import grpc

from tailrace._frame import Encoding, Frame, encoding_to_wire
from tailrace._values import Event, SessionInfo, Status
from tailrace.aio._join_link import JoinLink
from tailrace.contract.connection import Backoff, Connection, Server
from tailrace.contract.errors import DeadlineExceeded, InvalidArgument
from tailrace.contract.wire import (
    HUD_MODES,
    check_control,
    check_input,
    json_to_wire,
    layout_from_wire,
    viewport_to_wire,
)
from tailrace.v1 import input_pb2, session_pb2, view_pb2
from tailrace_scene.core.view import Layout, Point, Viewport
from tailrace_scene.features.ui.texts import ROWS_MAX, one_line


class Viewer:
    """One player's or spectator's view and controls, from `Session.join` or `Session.watch`.

    Points are CSS pixels from the view's top-left. An input call returns without waiting for the
    server, and the input applies at the start of the next tick. As a context manager, a viewer
    leaves at the end of the block.
    """

    def __init__(
        self, connection: Connection, viewers: list["Viewer"], hello: session_pb2.Hello
    ) -> None:
        self._session_id = hello.session_id
        self._connection = connection
        self._viewers = viewers
        self._link = JoinLink(connection, hello)
        self._last_points: dict[int, Point] = {}

    async def _open(self) -> Self:
        try:
            await self._link.opened()
        except BaseException:
            await self._link.close()
            raise
        self._viewers.append(self)
        return self

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    @property
    def player(self) -> int | None:
        """The seat, from 1, or None for a spectator."""
        return self._link.player or None

    @property
    def status(self) -> Status:
        """The session's status, as this viewer was last told."""
        return SessionInfo._from_wire(self._link.session).status

    async def pointer_down(self, x: float, y: float, *, pointer: int = 0, button: int = 0) -> None:
        """Press a mouse button or a finger at a point.

        `pointer` tells fingers apart. `button` is as on the web: 0 is the main one, and 2 the
        right.
        """
        await self._point(input_pb2.POINTER_ACTION_DOWN, x, y, pointer, button)

    async def pointer_move(self, x: float, y: float, *, pointer: int = 0, button: int = 0) -> None:
        """Move a pointer to a point. `pointer` and `button` are as for `pointer_down`."""
        await self._point(input_pb2.POINTER_ACTION_MOVE, x, y, pointer, button)

    async def pointer_up(
        self, x: float | None = None, y: float | None = None, *, pointer: int = 0, button: int = 0
    ) -> None:
        """Release a pointer at a point, by default where it last was."""
        if x is None or y is None:
            if pointer not in self._last_points:
                raise InvalidArgument(f"pointer {pointer} is not down, so give x and y")
            x, y = self._last_points[pointer]
        await self._point(input_pb2.POINTER_ACTION_UP, x, y, pointer, button)
        del self._last_points[pointer]

    async def key_down(self, code: str) -> None:
        """Press a key. `code` is the web's `KeyboardEvent.code`, such as "ArrowLeft"."""
        await self._send(input_pb2.Input(key=input_pb2.Key(code=code, down=True)))

    async def key_up(self, code: str) -> None:
        """Release a key."""
        await self._send(input_pb2.Input(key=input_pb2.Key(code=code, down=False)))

    async def wheel(self, x: float, y: float, *, delta_x: float = 0, delta_y: float = 0) -> None:
        """Scroll at a point, by CSS pixels. +Y is down."""
        wheel = input_pb2.Wheel(x=x, y=y, delta_x=delta_x, delta_y=delta_y)
        await self._send(input_pb2.Input(wheel=wheel))

    async def press(self, element: str, *, row: int | None = None) -> None:
        """Press a UI button by name, or a list's row. A hidden or disabled one does nothing."""
        if row is not None and not 0 <= row < ROWS_MAX:
            raise InvalidArgument(f"a row's index is from 0 to {ROWS_MAX - 1}, not {row}")
        await self._send(input_pb2.Input(press=input_pb2.Press(element=element, row=row)))

    async def type(self, element: str, text: str, *, submit: bool = True) -> None:
        """Replace the text of a UI input, and press Enter unless `submit` is False.

        One that is hidden or disabled does nothing.
        """
        typed = input_pb2.Text(element=element, text=one_line(text), submit=submit)
        await self._send(input_pb2.Input(text=typed))

    async def slide(self, element: str, value: float) -> None:
        """Move a UI slider to a value, or scroll a list to a row, if it shows and is enabled."""
        await self._send(input_pb2.Input(slide=input_pb2.Slide(element=element, value=value)))

    async def tilt(self, stick: str, x: float, y: float) -> None:
        """Tilt an on-screen stick by name, or "gamepad.left" or "gamepad.right".

        +Y is up, and (0, 0) lets go. A stick that is hidden or disabled does nothing.
        """
        await self._send(input_pb2.Input(stick=input_pb2.Stick(name=stick, x=x, y=y)))

    async def resize(self, viewport: Viewport) -> None:
        """Change this viewer's `Viewport`. It is the only input that a spectator may send."""
        await self._send(input_pb2.Input(resize=viewport_to_wire(viewport)))

    async def send(self, name: str, data: object = None) -> None:
        """Send a named event with JSON data to the scripts' `on_event`."""
        event = input_pb2.ClientEvent(name=name, data_json=json_to_wire("an event's data", data))
        await self._send(input_pb2.Input(custom=event))

    async def receive(self, *, timeout_s: float | None = None) -> Event:
        """Wait for the next `Event` that scripts emit for this viewer, and return it.

        Up to 65,536 wait to be received. If any were lost, the event `tailrace.events_missed` comes
        in their place, with their `count`. After `timeout_s` it raises `DeadlineExceeded`.
        """
        try:
            async with asyncio.timeout(timeout_s):
                return Event._from_wire(await self._link.next_event())
        except TimeoutError:
            raise DeadlineExceeded(f"no event came within {timeout_s} s") from None

    async def frame(
        self, *, encoding: Encoding = "raw", hud: bool = True, debug: bool = False
    ) -> Frame:
        """Return a `Frame` of the current tick, for this viewer's latest viewport.

        "raw" and "png" are lossless, and "jpeg" is not. `hud=False` leaves out the UI's elements
        and insets. `debug` adds the debug view: colliders, joints, contacts, fields and timings.
        """
        request = session_pb2.ReadFrameRequest(
            session_id=self._session_id,
            view=await self._view(hud=hud, debug=debug),
            encoding=encoding_to_wire(encoding),
        )

        async def read(server: Server) -> list[view_pb2.Frame]:
            return [part.frame async for part in server.sessions.ReadFrame(request)]

        return Frame._from_wire(await self._connection.call(read))

    async def frames(
        self, *, encoding: Encoding = "raw", debug: bool = False, adaptive: bool = False
    ) -> AsyncGenerator[Frame, None]:
        """Yield a `Frame` at once, and another whenever the tick or the viewport has changed.

        It goes on until the viewer closes, and waits while no render worker is serving. A slow
        reader skips ticks, and never falls behind.

        With `adaptive`, a "jpeg" or "h264" stream behaves as a browser's does. Its rate and size
        follow the link and the reader, and a picture at rest comes once as a full "png" and then
        not at all.
        """
        backoff = Backoff(self._connection.retry_s)
        while True:
            # With a window of 1, each frame is drawn only once the reader has asked for it.
            start = session_pb2.WatchStart(
                session_id=self._session_id,
                view=await self._view(debug=debug),
                encoding=encoding_to_wire(encoding),
                window=0 if adaptive else 1,
                adaptive=adaptive,
            )
            server = self._connection.server()
            call = server.sessions.Watch()
            try:
                await _write(call, session_pb2.WatchRequest(start=start))
                parts: list[view_pb2.Frame] = []
                async for response in call:
                    chunk = response.frame
                    if response.HasField("frame"):
                        # A moving frame may cut a still one short.
                        parts = [part for part in parts if part.encoding == chunk.encoding]
                        parts.append(chunk)
                        if not chunk.more:
                            backoff.reset()
                            yield Frame._from_wire(parts)
                            parts.clear()
                    if adaptive or not chunk.more:
                        await _write(call, session_pb2.WatchRequest(acknowledged=response.number))
                return
            except asyncio.CancelledError:
                if self._connection.was_cancelled_by_close():
                    return
                raise
            except grpc.aio.AioRpcError as failure:
                await self._connection.recover(server, failure, backoff)
                if self._link.is_leaving:
                    return
            finally:
                call.cancel()

    async def layout(self) -> Layout:
        """Return the `Layout` of the current tick: where things are on this viewer's screen."""
        request = session_pb2.GetLayoutRequest(session_id=self._session_id, view=await self._view())
        response = await self._connection.call(lambda server: server.sessions.GetLayout(request))
        return layout_from_wire(response.layout)

    async def close(self) -> None:
        """Leave the session, and free the seat."""
        await self._link.close()
        if self in self._viewers:
            self._viewers.remove(self)

    async def _point(
        self,
        action: input_pb2.PointerAction.ValueType,
        x: float,
        y: float,
        pointer: int,
        button: int,
    ) -> None:
        message = input_pb2.Pointer(action=action, x=x, y=y, pointer=pointer, button=button)
        await self._send(input_pb2.Input(pointer=message))
        self._last_points[pointer] = x, y

    async def _send(self, message: input_pb2.Input) -> None:
        check_input(message, spectator=self.player is None)
        check_control(message, [*self._link.controls, *self._link.hello.viewport.elements])
        await self._link.send(message)

    async def _view(self, *, hud: bool = True, debug: bool = False) -> session_pb2.View:
        await self._link.deliver()
        self._link.check()
        return session_pb2.View(
            viewer=session_pb2.ViewerSequence(viewer_id=self._link.hello.viewer_id),
            debug=debug,
            hud=HUD_MODES["drawn" if hud else "none"],
        )


async def _write(
    call: grpc.aio.StreamStreamCall[session_pb2.WatchRequest, session_pb2.WatchResponse],
    request: session_pb2.WatchRequest,
) -> None:
    with contextlib.suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):
        await call.write(request)  # if the stream has ended, the next read says why
