"""Turns one player's keys, pointers and UI presses into the events that scripts get."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from tailrace.script import (
    InputEvent,
    KeyEvent,
    PointerEvent,
    PressEvent,
    SlideEvent,
    StickEvent,
    TextEvent,
    Vec,
    WheelEvent,
)
from tailrace_engine.core.inputs import Aimed
from tailrace_engine.features.players.lists import Scroller
from tailrace_engine.features.players.pointers import position_now, with_pixel
from tailrace_engine.features.players.seat import PointerCapture, Seat
from tailrace_engine.features.ui.hud import Hud
from tailrace_scene.core import limits
from tailrace_scene.core.view import GAMEPAD_STICKS, Point
from tailrace_scene.features.ui.elements import Button, Input, Key, List, Slider, Stick
from tailrace_scene.features.ui.layout.changes import Change
from tailrace_scene.features.ui.layout.placed import Placed, within_unit_circle
from tailrace_scene.features.ui.layout.resolved_view import ResolvedView
from tailrace_scene.features.ui.texts import one_line

_KEY_TILT = 0.38  # sin(22.5 degrees), so that at full tilt the eight directions are equally wide
_STICK_KEYS = {
    "arrows": ("ArrowRight", "ArrowLeft", "ArrowUp", "ArrowDown"),
    "wasd": ("KeyD", "KeyA", "KeyW", "KeyS"),
}

Events = Iterator[InputEvent]


class Controls:
    """Applies one player's inputs to their seat.

    Each event is yielded as soon as the seat shows it, so that hooks see the two in step.
    """

    def __init__(self, seat: Seat, hud: Hud, resolved_view: Callable[[], ResolvedView]) -> None:
        self._seat, self._hud, self._resolved_view = seat, hud, resolved_view

    def apply(self, item: InputEvent | Aimed) -> Events:
        aimed, event = (item, item.event) if isinstance(item, Aimed) else (None, item)
        match event:
            case KeyEvent():
                yield from self._key(event.code, down=event.down)
            case PressEvent() if event.row is not None:
                yield from self._press_row(event.element, event.row)
            case TextEvent():
                yield from self._type(event)
            case WheelEvent() if aimed and (scroller := self._scroller(aimed.element)):
                scroller.wheel(event.delta[1])
            case PressEvent():
                yield from self._press(event.element)
            case SlideEvent():
                yield from self._slide(event.element, event.value)
            case StickEvent():
                yield from self._tilt(event.stick, event.tilt)
            case PointerEvent() if event.pointer in self._seat.grips and event.action != "down":
                yield from self._drag(event, aimed)
            case PointerEvent() if aimed and event.action == "down":
                yield from self._capture(event, aimed)
            case PointerEvent() if not aimed or event.pointer in self._seat.pointers:
                if event.action == "down":
                    yield from self._let_go(event.pointer)
                yield from self._point(event)
            case _ if aimed is None:
                yield event
            case _ if self._role(aimed.element).role == "holder":  # a hover, or a wheel
                yield replace(event, position=Vec(aimed.reading), element=_name(aimed.element))

    def release_all(self) -> Events:
        seat = self._seat
        for pointer in list(seat.grips):
            yield from self._let_go(pointer)
        for last in list(seat.pointers.values()):
            yield from self._point(self._cancelled(last))
        for stick in list(seat.sticks):
            yield from self._tilt(stick, (0, 0))
        for code in list(seat.keys):
            yield from self._key(code, down=False)

    def _capture(self, event: PointerEvent, aimed: Aimed) -> Events:
        yield from self._let_go(event.pointer)
        if len(self._seat.grips) >= limits.POINTERS_HELD_MAX:
            return
        capture = self._role(aimed.element)
        if event.button != 0 and capture.role != "holder":
            capture = PointerCapture(capture.element, "nothing")
        if capture.role != "holder" and (last := self._seat.pointers.get(event.pointer)):
            yield from self._point(self._cancelled(last))
        self._seat.grips[event.pointer] = capture
        if capture.role == "key":
            yield from self._key(capture.code, down=True)
        yield from self._drag(event, aimed)

    def _drag(self, event: PointerEvent, aimed: Aimed | None) -> Events:
        if event.action == "cancel":
            yield from self._let_go(event.pointer)
            return
        capture = self._seat.grips[event.pointer]
        is_on_it = aimed is not None and aimed.element == capture.element
        reading = aimed.reading if aimed and is_on_it else self._reading(capture, event.screen)
        if capture.role == "holder" and reading is not None:
            yield from self._point(
                replace(event, position=Vec(reading), element=_name(capture.element))
            )
        elif capture.role == "slider" and reading is not None:
            yield from self._slide(capture.element, reading[0])
        elif capture.role == "list" and reading and (scroller := self._scroller(capture.element)):
            capture = self._seat.grips[event.pointer] = scroller.drag(capture, reading)
        elif capture.role == "stick" and event.action != "up":
            yield from self._tilt(capture.element, reading or (0, 0))
        if event.action == "up":
            yield from self._let_go(event.pointer)
            if capture.role == "button" and is_on_it:
                yield from self._press(capture.element)
            elif capture.start and is_on_it and not capture.has_scrolled:
                yield from self._press_row(capture.element, int(capture.start[0]))

    def _let_go(self, pointer: int) -> Events:
        seat = self._seat
        if pointer not in seat.grips:
            return
        cancel = self._cancelled(seat.pointers[pointer]) if pointer in seat.pointers else None
        capture = seat.grips.pop(pointer)
        if capture.role != "holder" and capture in seat.grips.values():
            return
        if capture.role == "key":
            yield from self._key(capture.code, down=False)
        elif capture.role == "stick":
            yield from self._tilt(capture.element, (0, 0))
        elif cancel is not None:
            yield from self._point(cancel)

    def _cancelled(self, last: PointerEvent) -> PointerEvent:
        position = position_now(last, self._seat, self._resolved_view())
        return replace(last, action="cancel", position=Vec(position))

    def _key(self, code: str, *, down: bool) -> Events:
        if self._seat.track_key(event := KeyEvent(self._seat.number, code, down)):
            yield event

    def _point(self, event: PointerEvent) -> Events:
        kept = event if any(event.screen) else with_pixel(event, self._seat, self._resolved_view())
        if self._seat.track_pointer(kept):
            yield event

    def _press(self, name: str) -> Events:
        element = self._live(name)
        if (name in self._seat.viewport.elements and name not in self._hud.elements) or (
            element is not None and (isinstance(element.spec, Button) or element.is_clients)
        ):
            if element is not None and isinstance(element.spec, Button) and element.spec.sound:
                self._hud.pressed.emit(self._seat.number, element.spec.sound)
            yield PressEvent(self._seat.number, name)

    def _press_row(self, name: str, row: int) -> Events:
        if (scroller := self._scroller(name)) and scroller.can_press(row):
            yield PressEvent(self._seat.number, name, row=row)

    def _type(self, event: TextEvent) -> Events:
        element = self._live(event.element)
        if element is not None and isinstance(spec := element.spec, Input):
            text = one_line(event.text)[: spec.max_length]
            if event.submitted or text != element.text:
                kept = "" if event.submitted and spec.clear_on_submit else text
                self._hud.change(self._seat.number, spec.name, Change(text=kept))
                yield replace(event, text=text)

    def _slide(self, name: str, value: float) -> Events:
        if scroller := self._scroller(name):
            scroller.scroll_to(value)
        element = self._live(name)
        if element is not None and isinstance(element.spec, Slider):
            value = element.spec.allowed(value)
            if value != element.value:
                self._hud.change(self._seat.number, name, Change(value=value))
                yield SlideEvent(self._seat.number, name, value)

    def _tilt(self, name: str, tilt: Point) -> Events:
        seat, element = self._seat, self._live(name)
        spec = element.spec if element is not None and isinstance(element.spec, Stick) else None
        x, y = tilt = within_unit_circle(*tilt) if spec or name in GAMEPAD_STICKS else (0.0, 0.0)
        if tilt == seat.sticks.get(name, (0, 0)):
            return
        seat.sticks[name] = tilt
        if not any(tilt):
            del seat.sticks[name]
        if name in self._hud.elements:
            # No stream draws such a seat's knob, and a move would lay its screens out anew.
            is_unseen = seat.viewport.controller or seat.viewport.shared
            self._hud.tilt(seat.number, name, (0, 0) if is_unseen else tilt)
        yield StickEvent(seat.number, name, Vec(tilt))

        codes = _STICK_KEYS[spec.keys] if spec and spec.keys else ()
        wanted = [
            code for code, part in zip(codes, (x, -x, y, -y), strict=False) if part > _KEY_TILT
        ]
        held = seat.stick_keys.pop(name, [])
        seat.stick_keys |= {name: wanted} if wanted else {}
        for code in (*held, *wanted):
            yield from self._key(code, down=code in wanted)

    def _live(self, element: str) -> Placed | None:
        """The element of that name, if it shows and takes input."""
        arrangement = self._hud.arrangement(self._seat.number, self._seat.viewport)
        index = arrangement.find(element)
        is_live = index is not None and arrangement.takes_input(index)
        return arrangement.elements[index] if index is not None and is_live else None

    def _scroller(self, name: str) -> Scroller | None:
        element = self._live(name)
        if element is None or not isinstance(element.spec, List):
            return None
        return Scroller(self._hud, self._seat.number, element, element.spec)

    def _role(self, name: str) -> PointerCapture:
        element = self._live(name)
        match spec := element and element.spec:
            case Key():
                return PointerCapture(name, "key", spec.code)
            case Button() | Slider() | Stick() | List():
                return PointerCapture(name, spec.kind)
        return PointerCapture(name, "holder" if element and element.spec.holds else "nothing")

    def _reading(self, capture: PointerCapture, screen: Point) -> Point | None:
        """What a screen point means to an element, for a pointer that has been dragged off it."""
        resolved_view = self._resolved_view()
        index = resolved_view.arrangement.find(capture.element)
        return None if index is None else resolved_view.reading(index, *screen)


def _name(element: str) -> str | None:
    return None if element.startswith("#") else element
