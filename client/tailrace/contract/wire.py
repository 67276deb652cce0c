"""Between protobuf messages and checked values, for both ends of a call."""

import json
from collections.abc import Iterator, Sequence
from typing import cast

from pydantic import JsonValue
from pydantic_core import from_json

from tailrace.contract.errors import InvalidArgument, PermissionDenied
from tailrace.v1 import input_pb2, view_pb2
from tailrace_scene.core import limits
from tailrace_scene.core.normal_names import normal
from tailrace_scene.core.problems import unknown
from tailrace_scene.core.view import (
    GAMEPAD_STICKS,
    Affine,
    ElementLayout,
    HudMode,
    Layout,
    ScreenRect,
    Viewport,
    check_viewport,
)
from tailrace_scene.features.ui.texts import TYPED_LENGTH_MAX

_JSON_DEPTH_MAX = 64
HUD_MODES: dict[HudMode, view_pb2.HudMode.ValueType] = {
    "drawn": view_pb2.HUD_MODE_UNSPECIFIED,
    "client": view_pb2.HUD_MODE_CLIENT,
    "none": view_pb2.HUD_MODE_NONE,
}


def chunks(content: bytes) -> Iterator[tuple[bytes, bool]]:
    """Each chunk, and whether more follow. Empty content gives one empty chunk."""
    for start in range(0, max(len(content), 1), limits.CHUNK_BYTES_MAX):
        end = start + limits.CHUNK_BYTES_MAX
        yield content[start:end], end < len(content)


def viewport_to_wire(viewport: Viewport) -> view_pb2.Viewport:
    if len(viewport.safe_area) != 4:
        raise InvalidArgument("a safe area is (top, right, bottom, left)")
    if any(len(rect) != 4 for rect in viewport.elements.values()):
        raise InvalidArgument("an element's rectangle is (x, y, width, height)")
    top, right, bottom, left = viewport.safe_area
    return view_pb2.Viewport(
        width=viewport.width,
        height=viewport.height,
        pixel_ratio=viewport.pixel_ratio,
        safe_area=view_pb2.Insets(top=top, right=right, bottom=bottom, left=left),
        touch=viewport.touch,
        controller=viewport.controller,
        shared=viewport.shared,
        elements={name: rect_to_wire(rect) for name, rect in viewport.elements.items()},
    )


def viewport_from_wire(message: view_pb2.Viewport) -> Viewport:
    insets = message.safe_area
    viewport = Viewport(
        message.width,
        message.height,
        message.pixel_ratio if message.HasField("pixel_ratio") else 1.0,
        (insets.top, insets.right, insets.bottom, insets.left),
        touch=message.touch,
        controller=message.controller,
        shared=message.shared,
        # A map has no order on the wire, and a viewport is part of the digest.
        elements={
            name: _rect_from_wire(message.elements[name]) for name in sorted(message.elements)
        },
    )
    try:
        check_viewport(viewport)
    except ValueError as error:
        raise InvalidArgument(str(error)) from None
    return viewport


def hud_mode_from_wire(mode: view_pb2.HudMode.ValueType) -> HudMode:
    for name, number in HUD_MODES.items():
        if number == mode:
            return name
    raise InvalidArgument(f"there is no HUD mode {mode}")


def rect_to_wire(rect: ScreenRect) -> view_pb2.ScreenRect:
    x, y, width, height = rect
    return view_pb2.ScreenRect(x=x, y=y, width=width, height=height)


def affine_to_wire(affine: Affine) -> view_pb2.Affine:
    return view_pb2.Affine(**affine._asdict())


def _rect_from_wire(message: view_pb2.ScreenRect) -> ScreenRect:
    return message.x, message.y, message.width, message.height


def _affine_from_wire(message: view_pb2.Affine) -> Affine:
    return Affine(message.a, message.b, message.c, message.d, message.e, message.f)


def layout_to_wire(layout: Layout) -> view_pb2.Layout:
    elements = {
        name: view_pb2.ElementLayout(
            kind=element.kind,
            rect=rect_to_wire(element.rect),
            text=element.text,
            value=element.value,
            enabled=element.enabled,
            rows=[view_pb2.RowLayout(cells=row) for row in element.rows],
            world_to_screen=affine_to_wire(held) if (held := element._world_transform) else None,
        )
        for name, element in layout.elements.items()
    }
    return view_pb2.Layout(
        viewport=viewport_to_wire(layout.viewport),
        game_area=rect_to_wire(layout.game_area),
        world_to_screen=affine_to_wire(layout._world_transform),
        variants=layout.variants,
        elements=elements,
    )


def layout_from_wire(message: view_pb2.Layout) -> Layout:
    elements = {
        name: ElementLayout(
            item.kind,
            _rect_from_wire(item.rect),
            item.text,
            item.value,
            item.enabled,
            _affine_from_wire(item.world_to_screen) if item.HasField("world_to_screen") else None,
            tuple(tuple(row.cells) for row in item.rows),
        )
        for name, item in sorted(message.elements.items())
    }
    return Layout(
        viewport_from_wire(message.viewport),
        _rect_from_wire(message.game_area),
        _affine_from_wire(message.world_to_screen),
        dict(sorted(message.variants.items())),
        elements,
    )


def json_to_wire(what: str, value: object) -> str:
    try:
        text = json.dumps(
            value, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_listed
        )
        text.encode()
    except (TypeError, ValueError) as error:
        raise InvalidArgument(f"{what} must be plain data: {error}") from None
    return text


def _listed(value: object) -> object:
    if not hasattr(value, "tolist"):
        raise TypeError(f"JSON has no {type(value).__name__}")
    return value.tolist()


def json_from_wire(what: str, text: str, bytes_max: int) -> JsonValue:
    """Parse JSON that the journal can hold and give back: finite numbers, bounded nesting."""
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
        raise InvalidArgument("an input needs an event, such as a pointer, a key or a resize")
    if kind == "resize":
        viewport_from_wire(message.resize)
    elif spectator:
        raise PermissionDenied("a spectator cannot send input; join a free seat to play")
    elif kind == "custom":
        if not 0 < len(message.custom.name) <= limits.NAME_LENGTH_MAX:
            raise InvalidArgument(f"an event's name has 1 to {limits.NAME_LENGTH_MAX} characters")
        json_from_wire("an event's data", message.custom.data_json, limits.EVENT_BYTES_MAX)
    elif kind == "key":
        if not 0 < len(message.key.code) <= limits.KEY_CODE_LENGTH_MAX:
            raise InvalidArgument('a key needs a code such as "ArrowLeft" or "KeyW"')
    elif kind == "press":
        _check_name(message.press.element)
    elif kind == "text":
        _check_name(message.text.element)
        if len(message.text.text) > TYPED_LENGTH_MAX:
            raise InvalidArgument(f"a typed text has at most {TYPED_LENGTH_MAX} characters")
    elif kind == "slide":
        _check_name(message.slide.element)
        _check_numbers("a slider", message.slide.value)
    elif kind == "stick":
        _check_name(message.stick.name)
        _check_numbers("a stick", message.stick.x, message.stick.y)
    elif kind == "wheel":
        wheel = message.wheel
        _check_numbers("a wheel", wheel.x, wheel.y, wheel.delta_x, wheel.delta_y)
    else:
        pointer = message.pointer
        if not input_pb2.POINTER_ACTION_DOWN <= pointer.action <= input_pb2.POINTER_ACTION_CANCEL:
            raise InvalidArgument("a pointer needs an action")
        _check_numbers("a pointer", pointer.x, pointer.y)


def check_control(message: input_pb2.Input, controls: Sequence[str]) -> None:
    """Raise if the input is for a control that is not one of these."""
    name = message.press.element or message.slide.element or message.stick.name
    name = name or message.text.element
    known = [*controls, *(GAMEPAD_STICKS if message.HasField("stick") else ())]
    if name and normal(name) not in map(normal, known):
        raise InvalidArgument(unknown("control", name, known))


def _check_name(name: str) -> None:
    if not 0 < len(name) <= limits.NAME_LENGTH_MAX:
        raise InvalidArgument(f"an element's name has 1 to {limits.NAME_LENGTH_MAX} characters")


def _check_numbers(what: str, *numbers: float) -> None:
    if not all(abs(number) <= limits.NUMBER_MAX for number in numbers):
        raise InvalidArgument(f"{what} cannot be at ({', '.join(map(str, numbers))})")
