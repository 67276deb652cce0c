"""Drawing and encoding what one Draw message asks for, in the worker or in a child of it."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from tailrace.contract.wire import hud_mode_from_wire, viewport_from_wire
from tailrace.internal import render_pb2
from tailrace.v1 import view_pb2
from tailrace_render.core.damage.read_back import StreamFrame
from tailrace_render.encoding.png import encode_png
from tailrace_render.renderer import Renderer
from tailrace_render.serving.children.messages import ChildState
from tailrace_render.serving.stream_encoder import StreamEncoder, within_budget
from tailrace_runtime.arrays import Array, bytes_array
from tailrace_runtime.snapshot import Snapshot
from tailrace_scene.core import limits
from tailrace_scene.core.view import ViewSpec

_LOSSLESS = view_pb2.ENCODING_RAW, view_pb2.ENCODING_PNG
_NO_DATA = bytes_array(b"")


class Answer:
    """The responses to one draw, which are made one at a time as they are sent."""

    def __init__(self, fields: render_pb2.LinkResponse, data: Array = _NO_DATA) -> None:
        self.fields, self._unsent = fields, data

    def next_response(self) -> render_pb2.LinkResponse:
        size = limits.CHUNK_BYTES_MAX
        chunk, self._unsent = self._unsent[:size], self._unsent[size:]
        response = render_pb2.LinkResponse(chunk=chunk.tobytes(), more=len(self._unsent) > 0)
        response.MergeFrom(self.fields)
        return response


@dataclass(frozen=True)
class FrameSpec:
    """A Draw, with the view that its budget leaves it."""

    draw: render_pb2.Draw
    view_spec: ViewSpec

    @classmethod
    def of(cls, draw: render_pb2.Draw, *, is_software: bool) -> "FrameSpec":
        viewport = viewport_from_wire(draw.viewport)
        ratio = viewport.pixel_ratio
        if draw.HasField("budget"):
            viewport = within_budget(viewport, draw, software=is_software)
            if 0 < draw.budget.pixel_ratio_max < viewport.pixel_ratio:
                one_pixel = min(1 / min(viewport.width, viewport.height), viewport.pixel_ratio)
                viewport = replace(
                    viewport, pixel_ratio=max(draw.budget.pixel_ratio_max, one_pixel)
                )
        return cls(draw, ViewSpec(viewport, draw.player, hud_mode_from_wire(draw.hud), ratio))

    @property
    def size(self) -> tuple[int, int]:
        return self.view_spec.viewport.frame_size

    @property
    def is_of_stream(self) -> bool:
        return bool(self.draw.stream) and not self.draw.still

    @property
    def keep_alpha(self) -> bool:
        return self.draw.encoding in _LOSSLESS and not self.draw.still

    def drawn(self, renderer: Renderer, snapshot: Snapshot, stream: StreamEncoder) -> StreamFrame:
        draw, view_spec = self.draw, self.view_spec
        if self.is_of_stream and not self.keep_alpha:
            return renderer.draw_next(
                snapshot, view_spec, draw.world, stream.history, at_art_size=draw.budget.art_size
            )
        pixels = renderer.draw(snapshot, view_spec, draw.world, keep_alpha=self.keep_alpha)
        return StreamFrame.alone(pixels)

    def encoded(self, stream: StreamEncoder, frame: StreamFrame) -> Answer:
        draw = self.draw
        if draw.still:
            data, key_frame = encode_png(frame.pixels, keep_alpha=False), True
        elif encoded := stream.encode(frame, draw):
            data, key_frame = encoded
        else:
            return Answer(render_pb2.LinkResponse(draw_id=draw.id, unchanged=True))
        width, height, art_rect = *self.size, None
        if frame.art_rect is not None:
            width, height = 2 * frame.pixels.shape[1], 2 * frame.pixels.shape[0]
            art_rect = view_pb2.ArtRect(
                **dict(zip(("x", "y", "width", "height"), frame.art_rect, strict=True))
            )
        fields = render_pb2.LinkResponse(
            draw_id=draw.id, key_frame=key_frame, width=width, height=height, art_rect=art_rect
        )
        return Answer(fields, bytes_array(data))

    def answer_in_child(
        self, world_key: Hashable, stream_key: Hashable, child: ChildState
    ) -> Answer:
        stream = child.kept.get(stream_key) or StreamEncoder(child.renderer.device)
        if self.is_of_stream:
            child.kept[stream_key] = stream
        return self.encoded(stream, self.drawn(child.renderer, child.snapshots[world_key], stream))
