"""A view's frames: one at a time, or as a stream in which the newest wins."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from dataclasses import dataclass

from tailrace._errors import InvalidArgument
from tailrace._wire import hud_mode_from_wire, viewport_from_wire
from tailrace.v1 import hud_pb2, session_pb2, view_pb2
from tailrace_scene import limits
from tailrace_scene.view import HudMode, Onlooker, Viewport
from tailrace_sim.frames.client_hud import describe_hud
from tailrace_sim.frames.worker_link import Order, Picture
from tailrace_sim.frames.workers import Workers
from tailrace_sim.sessions.seats import Viewer
from tailrace_sim.sessions.session import Session, listening
from tailrace_sim.world.world import World

_WINDOW_DEFAULT = 2


@dataclass(frozen=True)
class View:
    """Whose screen a frame is for: a viewer's, which may change, or a fixed one."""

    viewer: Viewer | None
    fixed: Viewport
    debug: bool
    hud: HudMode

    @classmethod
    async def resolve(cls, session: Session, message: session_pb2.View) -> "View":
        hud = hud_mode_from_wire(message.hud)
        if message.HasField("viewer"):
            await session.wait_for([message.viewer])
            viewer = session.seats.find(message.viewer.viewer_id)
            return cls(viewer, viewer.viewport, message.debug, hud)
        if not message.HasField("viewport"):
            raise InvalidArgument("a view needs a viewer or a viewport")
        return cls(None, viewport_from_wire(message.viewport), message.debug, hud)

    def current(self) -> tuple[int, Onlooker]:
        """The onlooker, after the version of its viewport."""
        version, viewport = self.viewer.viewports[-1] if self.viewer else (0, self.fixed)
        return version, Onlooker(viewport, self.viewer.player if self.viewer else 0, self.hud)


def _encoding(given: view_pb2.Encoding.ValueType) -> view_pb2.Encoding.ValueType:
    if given not in view_pb2.Encoding.values():
        raise InvalidArgument(f"there is no encoding {given}")
    return given or view_pb2.ENCODING_PNG


def _chunks(
    view: View, version: int, order: Order, picture: Picture, number: int
) -> Iterator[view_pb2.Frame]:
    width, height = order.onlooker.viewport.frame_size
    for index, chunk in enumerate(picture.chunks, 1):
        yield view_pb2.Frame(
            tick=order.snapshot.tick,
            width=width,
            height=height,
            encoding=order.encoding,
            data=chunk,
            more=index < len(picture.chunks),
            number=number,
            key_frame=picture.key_frame,
            viewport_version=version,
            input_sequence=view.viewer.sequence_at(order.snapshot.tick) if view.viewer else 0,
        )


async def single_frame(
    workers: Workers, session: Session, view: View, encoding: view_pb2.Encoding.ValueType
) -> Iterator[view_pb2.Frame]:
    """The current tick, in chunks."""
    if encoding == view_pb2.ENCODING_H264:
        raise InvalidArgument("H.264 is for Watch; a single frame is PNG, JPEG or raw")
    version, onlooker = view.current()
    runner = session.runner
    snapshot = await (runner.debug_snapshot() if view.debug else runner.call(World.snapshot))
    order = Order(session.world_key, snapshot, onlooker, _encoding(encoding))
    return _chunks(view, version, order, await workers.draw(order), 0)


class Feed:
    """One Watch stream."""

    def __init__(self, session: Session, view: View, start: session_pb2.WatchStart) -> None:
        if start.window > limits.FRAMES_IN_FLIGHT_MAX:
            raise InvalidArgument(f"a window is at most {limits.FRAMES_IN_FLIGHT_MAX} frames")
        self._session, self._view = session, view
        self._encoding = _encoding(start.encoding)
        self._window: float = start.window or _WINDOW_DEFAULT
        self._sent = self._acknowledged = 0
        self._hud: hud_pb2.Hud | None = None

    async def frames(
        self, workers: Workers, requests: AsyncIterator[session_pb2.WatchRequest]
    ) -> AsyncGenerator[session_pb2.WatchResponse, None]:
        session, viewer = self._session, self._view.viewer
        try:
            with listening(session.watchers, viewer.listeners if viewer else set()) as changed:
                reader = asyncio.create_task(self._read_acknowledgements(requests, changed))
                session.attendance_changed()
                with workers.stream() as draw:
                    await session.runner.publish_snapshot()
                    shown: tuple[int, int] | None = None
                    while not (viewer and viewer.has_left):
                        session.check()
                        changed.clear()
                        snapshot, (version, onlooker) = (
                            session.runner.snapshot,
                            self._view.current(),
                        )
                        has_room = self._sent - self._acknowledged < self._window
                        if snapshot is None or shown == (snapshot.tick, version) or not has_room:
                            await changed.wait()
                            continue
                        if self._view.debug:
                            snapshot = await session.runner.debug_snapshot()
                        order = Order(session.world_key, snapshot, onlooker, self._encoding)
                        if picture := await draw(order):
                            shown, self._sent = (snapshot.tick, version), self._sent + 1
                            hud = self._new_hud(order, version)
                            for chunk in _chunks(self._view, version, order, picture, self._sent):
                                yield session_pb2.WatchResponse(frame=chunk, hud=hud)
                                hud = None
                    session.check()
        finally:
            reader.cancel()
            session.attendance_changed()

    def _new_hud(self, order: Order, version: int) -> hud_pb2.Hud | None:
        if order.onlooker.hud != "client":
            return None
        described = describe_hud(order.snapshot, order.onlooker)
        if described is self._hud:
            return None
        self._hud, hud = described, hud_pb2.Hud()
        hud.CopyFrom(described)
        hud.tick, hud.viewport_version = order.snapshot.tick, version
        return hud

    async def _read_acknowledgements(
        self, requests: AsyncIterator[session_pb2.WatchRequest], changed: asyncio.Event
    ) -> None:
        async for request in requests:
            self._acknowledged = min(max(self._acknowledged, request.acknowledged), self._sent)
            changed.set()
        self._window = float("inf")
        changed.set()
