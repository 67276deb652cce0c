"""Serves one Watch stream. A viewer that is slow skips frames, and always gets the newest."""

import asyncio
import contextlib
import math
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Iterator

from tailrace.contract.errors import InvalidArgument
from tailrace.v1 import audio_pb2, hud_pb2, session_pb2, view_pb2
from tailrace_runtime.audio.listener import Listener
from tailrace_runtime.sections.viewing import CameraSection, ChangesSection
from tailrace_runtime.snapshot import Snapshot
from tailrace_scene.core import limits
from tailrace_scene.core.view import ViewSpec
from tailrace_sim import metrics
from tailrace_sim.sessions.listening import listening
from tailrace_sim.sessions.session import Session
from tailrace_sim.streaming.client_hud import ClientHud, describe_without_video
from tailrace_sim.streaming.requested_view import Content, RequestedView, checked_encoding
from tailrace_sim.streaming.seat_watch import SeatWatch
from tailrace_sim.streaming.shared_stream import EncodedFrame, SharedStream, StreamKey
from tailrace_sim.streaming.shared_streams import SharedStreams

Responses = list[session_pb2.WatchResponse]
_Stream = AsyncGenerator[session_pb2.WatchResponse, None]

_MOVING_TICKS_MAX = 30  # between two frames of a picture that moves
_SPECTATORS_SHARE = 0.75  # of a worker's streams. Tickets' spectators leave the rest to players.


class Feed(ABC):
    """Sends one viewer the frames of the `SharedStream` that matches its view.

    It wakes for each new snapshot, finished draw and acknowledgement. It moves to another shared
    stream when its view changes, and has at most a window of responses unacknowledged.
    """

    _WINDOW_DEFAULT: int

    def __init__(
        self,
        streams: SharedStreams,
        session: Session,
        view: RequestedView,
        start: session_pb2.WatchStart,
    ) -> None:
        if start.window > limits.FRAMES_IN_FLIGHT_MAX:
            raise InvalidArgument(f"a window is at most {limits.FRAMES_IN_FLIGHT_MAX} frames")
        self._streams, self._session, self._view = streams, session, view
        self._encoding = checked_encoding(start.encoding)
        self._window: float = start.window or self._WINDOW_DEFAULT
        self._sent = self._acknowledged = 0
        self._stream: SharedStream | None = None
        self._sent_index: int | None = None
        """The index of the last frame sent from this shared stream."""
        self._later_chunks: Iterator[view_pb2.Frame] = iter(())
        """Of the frame that is being sent. Copying a large one's all at once would take long."""
        self._version = self._shown_tick = 0
        self._sent_hud: tuple[ClientHud | None, int] = None, 0
        """The screens that the client has, and their viewport version."""
        self._wake_at_s = math.inf
        self._listener = Listener(is_live=True) if start.audio else None

    async def responses(
        self, requests: AsyncIterator[session_pb2.WatchRequest]
    ) -> AsyncGenerator[session_pb2.WatchResponse, None]:
        viewer = self._view.viewer
        with listening(viewer.listeners if viewer else set()) as changed:
            reader = asyncio.create_task(self._read_acknowledgements(requests, changed))
            try:
                while not (viewer and viewer.has_left):
                    # A resize can make a viewer a controller, or give it video again.
                    content = self._view.content
                    serve = self._with_video if content == "video" else self._without_video
                    async with contextlib.aclosing(serve(changed)) as responses:
                        async for response in responses:
                            yield response
                self._session.check()
            finally:
                reader.cancel()

    async def _with_video(self, changed: asyncio.Event) -> _Stream:
        session = self._session
        session.watchers.add(changed)
        try:
            session.viewers_changed()
            await session.runner.publish_snapshot()
            while self._goes_on("video"):
                changed.clear()
                self._wake_at_s = math.inf
                responses = self._step(changed, time.monotonic())
                for response in responses:
                    yield response
                for chunk in self._later_chunks:
                    chunk.number = self._sent
                    yield session_pb2.WatchResponse(number=responses[-1].number, frame=chunk)
                if not responses:
                    await _wait(changed, self._wake_at_s)
        finally:
            session.watchers.discard(changed)
            if self._stream is not None:
                self._streams.leave(changed, self._stream)
                self._stream = None
            session.viewers_changed()

    async def _without_video(self, changed: asyncio.Event) -> _Stream:
        """Only a seat's screens and sounds. No worker has a part in it."""
        session, content = self._session, self._view.content
        watch = SeatWatch(self._view.current()[1], changed)
        shown: Snapshot | None = None
        session.listeners.add(changed)
        try:
            with session.runner.following_views(watch):
                await session.runner.call(lambda world: None)  # which the watch reads after
                while self._goes_on(content):
                    changed.clear()
                    latest, (version, view_spec) = watch.latest, self._view.current()
                    is_due = latest is not shown or version != self._version
                    if latest and is_due and self._sent - self._acknowledged < self._window:
                        shown, self._version, tick = latest, version, session.runner.tick
                        hud = await describe_without_video(latest, view_spec)
                        changes, audio = self._hud_changes(hud, tick), self._audio_changes(latest)
                        if changes or audio:
                            self._sent += 1
                            yield session_pb2.WatchResponse(
                                number=self._sent, hud=changes, audio=audio
                            )
                    await changed.wait()
        finally:
            session.listeners.discard(changed)

    def _goes_on(self, content: Content) -> bool:
        self._session.check()
        viewer = self._view.viewer
        return not (viewer and viewer.has_left) and self._view.content == content

    @abstractmethod
    def _stream_key(self, view_spec: ViewSpec) -> StreamKey:
        """The key of the shared stream to take frames from."""

    @abstractmethod
    def _next_responses(self, stream: SharedStream, latest: Snapshot, now_s: float) -> Responses:
        """What to send now. If that is nothing, it calls `SharedStream.advance` for a draw."""

    def _has_room(self, now_s: float) -> bool:
        return self._sent - self._acknowledged < self._window

    def _advance(self, stream: SharedStream, now_s: float, *, may_overlap: bool = True) -> None:
        has_room_for_two = self._sent - self._acknowledged + 1 < self._window
        due_at_s = stream.advance(now_s, may_overlap=may_overlap and has_room_for_two)
        self._wake_at_s = min(self._wake_at_s, due_at_s)

    def _step(self, subscriber: asyncio.Event, now_s: float) -> Responses:
        """Subscribe to the shared stream that the view now needs, and return what to send."""
        latest = self._session.runner.snapshot
        if latest is None or not self._has_room(now_s):
            return []
        version, view_spec = self._view.current()
        key = self._stream_key(_most_shareable(view_spec, latest))
        stream = self._stream
        if stream is None or (key, version) != (stream.key, self._version):
            # What is under way is sent first, or a view that keeps changing would never be shown.
            if stream is not None and (responses := self._flush(stream)) is not None:
                return responses
            share = self._capacity_share(is_resized=version != self._version)
            self._version = version
            if stream is None or not self._streams.rekey(stream, key):
                if stream is not None:
                    self._streams.leave(subscriber, stream)
                    self._stream = None
                stream = self._stream = self._streams.join(subscriber, key, share=share)
                self._sent_index = None
        return self._next_responses(stream, latest, now_s)

    def _capacity_share(self, *, is_resized: bool) -> float | None:
        """How full workers may be for this feed to open a shared stream. None is no limit."""
        if self._view.is_ticket_spectator and (self._stream is None or is_resized):
            return _SPECTATORS_SHARE
        return 1 if self._stream is None else None

    def _flush(self, stream: SharedStream) -> Responses | None:
        """What to send before leaving a stream or changing its key. None once nothing is left."""
        if len(stream.subscribers) > 1:
            return None
        if frame := stream.frame_after(self._sent_index):
            return self._send_frame(stream, frame)
        if stream.is_drawing:
            return []
        if stream.frames and stream.count != self._sent_index:
            self._sent_index, stream.wants_key_frame = None, True
        return None

    def _send_frame(self, stream: SharedStream, frame: EncodedFrame) -> Responses:
        self._sent_index = frame.index
        self._note_latency(frame.snapshot.tick)
        chunks = self._view.chunks(frame.drawn, self._encoding, frame.snapshot.tick, self._version)
        responses = self._numbered(next(chunks), self._hud_changes(frame.hud, frame.snapshot.tick))
        self._later_chunks = chunks
        if audio := self._audio_changes(frame.snapshot):
            responses[0].audio.CopyFrom(audio)
        return responses

    def _audio_changes(self, snapshot: Snapshot) -> audio_pb2.Audio | None:
        """It must be sent, since later changes build on it."""
        if self._listener is None or snapshot.sounding is None:
            return None
        return self._listener.update(snapshot, self._view.current()[1])

    def _note_latency(self, tick: int) -> None:
        viewer = self._view.viewer
        if viewer and (unshown := viewer.oldest_unshown_input):
            sequence, received_at_s = unshown
            if sequence <= viewer.sequence_at(tick):
                # An input that changed no picture would be timed to some later, unrelated frame.
                if self._session.runner.ticking and tick - self._shown_tick < _MOVING_TICKS_MAX:
                    metrics.LATENCY_S.observe(time.monotonic() - received_at_s)
                viewer.oldest_unshown_input = None
        self._shown_tick = tick

    def _numbered(self, chunk: view_pb2.Frame | None, hud: hud_pb2.Hud | None) -> Responses:
        self._sent += 1
        if chunk is not None:
            chunk.number = self._sent
        return [session_pb2.WatchResponse(number=self._sent, frame=chunk, hud=hud)]

    def _hud_changes(self, hud: ClientHud | None, tick: int) -> hud_pb2.Hud | None:
        """What differs from the client's HUD. It must be sent, since later changes build on it."""
        if hud is None:
            return None
        sent, version = self._sent_hud
        self._sent_hud = hud, self._version
        # A new arrangement need not look new: a stick may have moved, or a hidden label changed.
        if version == self._version and hud.looks_like(sent):
            return None
        changes = hud.changes_since(sent)
        changes.tick, changes.viewport_version = tick, self._version
        return changes

    def _note_acknowledgement(self, number: int) -> None:
        self._acknowledged = min(max(self._acknowledged, number), self._sent)

    async def _read_acknowledgements(
        self, requests: AsyncIterator[session_pb2.WatchRequest], changed: asyncio.Event
    ) -> None:
        async for request in requests:
            if not request.HasField("renewal"):
                self._note_acknowledgement(request.acknowledged)
                changed.set()
        self._window = math.inf  # the client has closed its side, and will acknowledge no more
        changed.set()


class ExactFeed(Feed):
    """A full frame for each tick that the viewer has room for."""

    _WINDOW_DEFAULT = 2
    _wanted_tick: int | None = None
    """The session's, when room was found for the next frame. No older one will do."""

    def _stream_key(self, view_spec: ViewSpec) -> StreamKey:
        # An H.264 frame builds on the one before, so a viewer who skips as it likes cannot share.
        owner = self if self._encoding == view_pb2.ENCODING_H264 else None
        return StreamKey(self._session, view_spec, self._view.debug, self._encoding, owner=owner)

    def _next_responses(self, stream: SharedStream, latest: Snapshot, now_s: float) -> Responses:
        if self._wanted_tick is None:
            self._wanted_tick = latest.tick
        is_own = stream.key.owner is self
        if stream.count > (self._sent_index or 0) and stream.snapshot is not None:
            frame = stream.frame_after(self._sent_index)
            if frame and (is_own or frame.snapshot.tick >= self._wanted_tick):
                self._wanted_tick = None
                return self._send_frame(stream, frame)
        # On a stream that may skip frames, one begun early would be older than the wanted tick.
        self._advance(stream, now_s, may_overlap=is_own)
        return []


def _most_shareable(view_spec: ViewSpec, snapshot: Snapshot) -> ViewSpec:
    """The spectators' view, for a player who has no camera or screens of their own."""
    own = ((kind, str(view_spec.player)) for kind in (CameraSection, ChangesSection))
    if any(key in snapshot.sections for key in own):
        return view_spec
    return ViewSpec(view_spec.viewport, 0, view_spec.hud)


async def _wait(changed: asyncio.Event, until_s: float) -> None:
    if until_s == math.inf:
        await changed.wait()
        return
    timer = asyncio.get_running_loop().call_later(until_s - time.monotonic(), changed.set)
    try:
        await changed.wait()
    finally:
        timer.cancel()
