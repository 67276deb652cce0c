"""Between protobuf messages and checked values, for both ends of a call."""

import json
from collections.abc import Iterator
from typing import cast

import grpc
from pydantic import JsonValue
from pydantic_core import from_json

from tailrace._errors import InvalidArgument, PermissionDenied
from tailrace.v1 import input_pb2, view_pb2
from tailrace_scene import limits
from tailrace_scene.view import Affine, Layout, Viewport, check_viewport

KEY_CODE_LENGTH_MAX = 32
_JSON_DEPTH_MAX = 64

# A process that is frozen keeps its sockets open, so only a ping finds it out.
_CHANNEL_OPTIONS = (
    ("grpc.keepalive_time_ms", 500),
    ("grpc.keepalive_timeout_ms", 1500),
    ("grpc.http2.ping_timeout_ms", 1500),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.min_reconnect_backoff_ms", 1500),  # despite its name, the time allowed to connect
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.max_receive_message_length", 64 * limits.MIB),  # the state of a very large scene
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.enable_retries", 0),
)


def open_channel(address: str) -> grpc.aio.Channel:
    return grpc.aio.insecure_channel(address, _CHANNEL_OPTIONS)


def chunks(content: bytes) -> Iterator[tuple[bytes, bool]]:
    """Each chunk, and whether more follow. Empty content gives one empty chunk."""
    for start in range(0, max(len(content), 1), limits.CHUNK_BYTES_MAX):
        end = start + limits.CHUNK_BYTES_MAX
        yield content[start:end], end < len(content)


def viewport_to_wire(viewport: Viewport) -> view_pb2.Viewport:
    if len(viewport.safe_area) != 4:
        raise InvalidArgument("a safe area is (top, right, bottom, left)")
    top, right, bottom, left = viewport.safe_area
    return view_pb2.Viewport(
        width=viewport.width,
        height=viewport.height,
        pixel_ratio=viewport.pixel_ratio,
        safe_area=view_pb2.Insets(top=top, right=right, bottom=bottom, left=left),
    )


def viewport_from_wire(message: view_pb2.Viewport) -> Viewport:
    insets = message.safe_area
    viewport = Viewport(
        message.width,
        message.height,
        message.pixel_ratio if message.HasField("pixel_ratio") else 1.0,
        (insets.top, insets.right, insets.bottom, insets.left),
    )
    try:
        check_viewport(viewport)
    except ValueError as error:
        raise InvalidArgument(str(error)) from None
    return viewport


def layout_to_wire(layout: Layout) -> view_pb2.Layout:
    x, y, width, height = layout.game_area
    return view_pb2.Layout(
        viewport=viewport_to_wire(layout.viewport),
        game_area=view_pb2.ScreenRect(x=x, y=y, width=width, height=height),
        world_to_screen=view_pb2.Affine(**vars(layout.world_transform)),
    )


def layout_from_wire(message: view_pb2.Layout) -> Layout:
    area, to_screen = message.game_area, message.world_to_screen
    return Layout(
        viewport_from_wire(message.viewport),
        (area.x, area.y, area.width, area.height),
        Affine(to_screen.a, to_screen.b, to_screen.c, to_screen.d, to_screen.e, to_screen.f),
    )


def json_to_wire(what: str, value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False, default=lambda array: array.tolist())
    except (AttributeError, TypeError, ValueError) as error:
        raise InvalidArgument(f"{what} must be plain data: {error}") from None


def json_from_wire(what: str, text: str, bytes_max: int) -> JsonValue:
    """Only what the journal can hold and give back: finite numbers, and bounded nesting."""
    if len(text.encode()) > bytes_max:
        raise InvalidArgument(f"{what} has at most {bytes_max:,} bytes of JSON")
    try:
        value = from_json(text or "null")
        json.dumps(value, allow_nan=False)
    except ValueError as error:
        raise InvalidArgument(f"{what} is not valid JSON: {error}") from None
    level = [value]
    for _ in range(_JSON_DEPTH_MAX):
        nests = (item for item in level if isinstance(item, dict | list))
        level = [
            inner for item in nests for inner in (item.values() if isinstance(item, dict) else item)
        ]
        if not level:
            return cast(JsonValue, value)
    raise InvalidArgument(f"{what} is nested deeper than the limit of {_JSON_DEPTH_MAX} levels")


def check_input(message: input_pb2.Input, *, spectator: bool = False) -> None:
    """Raise unless the input is one that a session takes."""
    kind = message.WhichOneof("event")
    if kind is None:
        raise InvalidArgument("an input needs a pointer, a key, a resize or a custom event")
    if kind == "resize":
        viewport_from_wire(message.resize)
    elif spectator:
        raise PermissionDenied("a spectator cannot send input; join a free seat to play")
    elif kind == "custom":
        if not 0 < len(message.custom.name) <= limits.NAME_LENGTH_MAX:
            raise InvalidArgument(f"an event's name has 1 to {limits.NAME_LENGTH_MAX} characters")
        json_from_wire("an event's data", message.custom.data_json, limits.EVENT_BYTES_MAX)
    elif kind == "key":
        if not 0 < len(message.key.code) <= KEY_CODE_LENGTH_MAX:
            raise InvalidArgument('a key needs a code such as "ArrowLeft" or "KeyW"')
    else:
        pointer = message.pointer
        if not input_pb2.POINTER_ACTION_DOWN <= pointer.action <= input_pb2.POINTER_ACTION_CANCEL:
            raise InvalidArgument("a pointer needs an action")
        if not (abs(pointer.x) <= limits.NUMBER_MAX and abs(pointer.y) <= limits.NUMBER_MAX):
            raise InvalidArgument(f"a pointer cannot be at ({pointer.x}, {pointer.y})")
