"""Translates a player's wire message into an input of the engine.

A pointer is placed in the world, and hit-tested against the HUD, by the view that the player saw
when they sent it.
"""

from collections.abc import Callable
from typing import Literal

from tailrace.contract.wire import json_from_wire
from tailrace.script import (
    ClientEvent,
    KeyEvent,
    PointerEvent,
    PressEvent,
    SlideEvent,
    StickEvent,
    TextEvent,
    Vec,
    WheelEvent,
)
from tailrace.v1 import input_pb2
from tailrace_engine.core.inputs import Aimed, PlayerInput
from tailrace_scene.core import limits
from tailrace_scene.core.normal_names import normal
from tailrace_scene.features.ui.layout.resolved_view import ResolvedView

_ACTIONS: dict[int, Literal["down", "move", "up", "cancel"]] = {
    input_pb2.POINTER_ACTION_DOWN: "down",
    input_pb2.POINTER_ACTION_MOVE: "move",
    input_pb2.POINTER_ACTION_UP: "up",
    input_pb2.POINTER_ACTION_CANCEL: "cancel",
}


def seen_frame(message: input_pb2.Input) -> input_pb2.SeenFrame | None:
    """Which frame a pointer or wheel message was aimed at, if it says."""
    aimed = message.wheel if message.HasField("wheel") else message.pointer
    return aimed.seen if aimed.HasField("seen") else None


def world_input(
    player: int, message: input_pb2.Input, seen: Callable[[], ResolvedView]
) -> PlayerInput:
    """The engine's input for any checked message but a resize. `seen` gives the player's view."""
    match message.WhichOneof("event"):
        case "key":
            return KeyEvent(player, message.key.code, message.key.down)
        case "custom":
            data = json_from_wire(
                "an event's data", message.custom.data_json, limits.EVENT_BYTES_MAX
            )
            return ClientEvent(player, message.custom.name, data)
        case "press":
            row = message.press.row if message.press.HasField("row") else None
            return PressEvent(player, normal(message.press.element), row=row)
        case "text":
            typed = message.text
            return TextEvent(player, normal(typed.element), typed.text, typed.submit)
        case "slide":
            return SlideEvent(player, normal(message.slide.element), message.slide.value)
        case "stick":
            return StickEvent(
                player, normal(message.stick.name), Vec(message.stick.x, message.stick.y)
            )

    resolved_view, wheel, pointer = seen(), message.wheel, message.pointer
    screen = Vec(wheel.x, wheel.y) if message.HasField("wheel") else Vec(pointer.x, pointer.y)
    position = Vec(resolved_view.world_point(*screen))
    event: PointerEvent | WheelEvent
    if message.HasField("wheel"):
        event = WheelEvent(player, position, Vec(wheel.delta_x, wheel.delta_y), screen)
    else:
        action = _ACTIONS[pointer.action]
        event = PointerEvent(player, action, position, pointer.pointer, pointer.button, screen)
    index = resolved_view.arrangement.index_at(*screen)
    if index is not None:
        element = resolved_view.arrangement.elements[index]
        reading = resolved_view.reading(index, *screen)
        name = "#" if reading is None else element.spec.name or element.key
        return Aimed(player, event, name, reading or (0, 0))
    return (
        event if resolved_view.arrangement.first_live is None else Aimed(player, event, "#", (0, 0))
    )
