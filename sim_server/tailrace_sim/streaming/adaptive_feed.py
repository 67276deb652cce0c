"""A Watch stream that fits its link and decoder, and falls silent while the picture is still."""

import math
import time
from dataclasses import replace

from tailrace.contract.errors import InvalidArgument
from tailrace.v1 import session_pb2, view_pb2
from tailrace_runtime.snapshot import Snapshot
from tailrace_scene.core import limits
from tailrace_scene.core.view import ViewSpec
from tailrace_sim.sessions.session import Session
from tailrace_sim.streaming.feed import Feed, Responses
from tailrace_sim.streaming.pacer import Kind, Pacer
from tailrace_sim.streaming.requested_view import RequestedView
from tailrace_sim.streaming.shared_stream import EncodedFrame, SharedStream, StreamKey
from tailrace_sim.streaming.shared_streams import SharedStreams
from tailrace_sim.streaming.worker_link import DrawResult

_SLICE_BYTES = 48_000  # of a still, where the quality sets no limit: 23 Mbit/s
_EARLY_SHARE = 0.8  # of a frame's period, so that a tick which comes a little early need not wait
_UNSERVED_S = 1.0  # another worker takes over sooner than this
# A viewer who cannot keep up with a shared stream gets a private one for a while. Each return
# costs the others a key frame, so that time doubles.
_PRIVATE_FIRST_S, _PRIVATE_MAX_S = 4.0, 64.0


class AdaptiveFeed(Feed):
    """A feed whose `Pacer` picks the frame rate, bit rate and size. Browsers use this kind."""

    _WINDOW_DEFAULT = limits.FRAMES_IN_FLIGHT_MAX

    def __init__(
        self,
        streams: SharedStreams,
        session: Session,
        view: RequestedView,
        start: session_pb2.WatchStart,
    ) -> None:
        super().__init__(streams, session, view, start)
        if self._encoding not in (view_pb2.ENCODING_JPEG, view_pb2.ENCODING_H264):
            raise InvalidArgument("an adaptive stream is JPEG or H.264")
        if not 0 <= start.min_pixel_ratio <= limits.PIXEL_RATIO_MAX:
            raise InvalidArgument(f"min_pixel_ratio is from 0 to {limits.PIXEL_RATIO_MAX:g}")
        self._pixels_max, self._min_pixel_ratio = start.moving_pixels_max, start.min_pixel_ratio
        self._art_size = start.art_size
        self._may_skip_timing = start.sparse_acknowledgements
        self._pacer = Pacer()
        self._quality = self._pacer.quality
        self._is_private = False
        self._private_until_s, self._private_s = -math.inf, _PRIVATE_FIRST_S
        self._reported_no_worker = False
        self._still: DrawResult | None = None  # the last that was begun
        self._unsent = memoryview(b"")  # of that one
        self._still_seen = 0, 0  # its tick and viewport version
        self._next_slice_at_s = self._next_hud_at_s = -math.inf

    def _has_room(self, now_s: float) -> bool:
        is_unpaced = self._window == math.inf
        return is_unpaced or (super()._has_room(now_s) and self._pacer.has_room(now_s))

    def _note_acknowledgement(self, number: int) -> None:
        super()._note_acknowledgement(number)
        self._pacer.acknowledged(self._acknowledged, time.monotonic())

    def _stream_key(self, view_spec: ViewSpec) -> StreamKey:
        return StreamKey(
            self._session,
            view_spec,
            self._view.debug,
            self._encoding,
            self._quality,
            self._pixels_max,
            self._min_pixel_ratio,
            self._art_size,
            owner=self if self._is_private else None,
        )

    def _next_responses(self, stream: SharedStream, latest: Snapshot, now_s: float) -> Responses:
        if frame := self._next_frame(stream, now_s):
            return self._send_frame(stream, frame)
        self._advance(stream, now_s)
        if stream.unserved_since_s is not None and now_s - stream.unserved_since_s > _UNSERVED_S:
            was_reported, self._reported_no_worker = self._reported_no_worker, True
            return [] if was_reported else [session_pb2.WatchResponse(no_worker=True)]
        if stream.snapshot is None:
            return []
        has_picture = stream.still is not None or self._sent_index == stream.count
        if has_picture and (audio := self._audio_changes(stream.snapshot)):
            return [session_pb2.WatchResponse(audio=audio)]
        if responses := self._still_slice(stream, stream.snapshot, now_s):
            return responses
        has_still = stream.still is not None and stream.still is self._still and not self._unsent
        if has_still or self._sent_index == stream.count:
            return self._hud_only(stream, stream.snapshot, now_s)
        return []

    def _hud_only(self, stream: SharedStream, snapshot: Snapshot, now_s: float) -> Responses:
        """A response for a HUD that has changed over an unchanged picture.

        Screens may be as large as a frame, so they too keep to the frame rate.
        """
        if now_s < self._next_hud_at_s:
            self._wake_at_s = min(self._wake_at_s, self._next_hud_at_s)
            return []
        if (hud := self._hud_changes(stream.hud, snapshot.tick)) is None:
            return []
        self._next_hud_at_s = now_s + _EARLY_SHARE / self._pacer.quality.frame_rate
        return self._probe() + self._paced(self._numbered(None, hud), "frame")

    def _next_frame(self, stream: SharedStream, now_s: float) -> EncodedFrame | None:
        """The newest frame that this viewer can decode. With none, it asks for a key frame.

        A viewer who has fallen too far behind the others gets a private stream instead.
        """
        sent_index = self._sent_index
        if not stream.frames or sent_index == stream.count or stream.snapshot is None:
            return None
        if stream.still is None:
            frame = stream.frame_after(sent_index)
            # For a newcomer an old key frame would start the stream behind.
            if frame and (sent_index is not None or frame.index == stream.count):
                return frame
            if sent_index is not None:
                self._is_private, self._private_until_s = True, now_s + self._private_s
                self._private_s = min(2 * self._private_s, _PRIVATE_MAX_S)
                self._wake_at_s = now_s
                return None
        self._sent_index, stream.wants_key_frame = None, True
        return None

    def _send_frame(self, stream: SharedStream, frame: EncodedFrame) -> Responses:
        # A key frame is larger than the rest, and is soon over.
        is_spike = self._encoding == view_pb2.ENCODING_H264 and frame.drawn.key_frame
        is_typical = not is_spike and stream.key.quality == self._pacer.quality
        # These two are part of the stream's key. They change only in motion, so that a still stays.
        self._quality = self._pacer.quality
        self._is_private = time.monotonic() < self._private_until_s
        self._still, self._unsent, self._reported_no_worker = None, memoryview(b""), False
        probe = self._probe()
        responses = super()._send_frame(stream, frame)
        if is_typical and not probe and not self._needs_acknowledging():
            for response in responses:
                response.number = 0
            return responses
        return probe + self._paced(responses, "frame" if is_typical else "other")

    def _needs_acknowledging(self) -> bool:
        """The frame that has just been numbered. A window that is half used must be cleared."""
        is_crowded = self._sent - self._acknowledged >= self._window / 2
        return not self._may_skip_timing or is_crowded or self._pacer.wants_timing(time.monotonic())

    def _still_slice(self, stream: SharedStream, snapshot: Snapshot, now_s: float) -> Responses:
        """The next part of the lossless still, if one is due.

        A still goes at the pace of moving frames, so that one of those never waits behind it.
        """
        still, quality = stream.still, self._pacer.quality
        # A still that was begun is finished, unless a moving frame has cut it short.
        if still is not None and still is not self._still and not self._unsent:
            self._still, self._unsent = still, memoryview(b"".join(still.chunks))
            self._still_seen = snapshot.tick, self._version
        if self._still is None or not self._unsent:
            return []
        if now_s < self._next_slice_at_s:
            self._wake_at_s = min(self._wake_at_s, self._next_slice_at_s)
            return []
        size = quality.frame_bytes or _SLICE_BYTES
        part = replace(self._still, chunks=[bytes(self._unsent[:size])])
        self._unsent, self._next_slice_at_s = self._unsent[size:], now_s + 1 / quality.frame_rate
        (chunk,) = self._view.chunks(part, view_pb2.ENCODING_PNG, *self._still_seen)
        chunk.more = bool(self._unsent)
        # The last one's time includes decoding the whole.
        kind: Kind = "frame" if chunk.more else "other"
        is_current = not chunk.more and self._still is still
        hud = self._hud_changes(stream.hud, snapshot.tick) if is_current else None
        return self._probe() + self._paced(self._numbered(chunk, hud), kind)

    def _probe(self) -> Responses:
        """An empty response, if the pacer wants to measure the bare round trip."""
        if not self._pacer.wants_probe(time.monotonic()):
            return []
        return self._paced(self._numbered(None, None), "probe")

    def _paced(self, responses: Responses, kind: Kind) -> Responses:
        if self._window != math.inf:
            self._pacer.sent(responses[0].number, kind, time.monotonic())
        return responses
