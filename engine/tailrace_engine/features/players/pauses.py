"""Drops what players pressed while a session was paused, and keeps what they released."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tailrace.script import (
    KeyEvent,
    PointerEvent,
    PressEvent,
    SlideEvent,
    StickEvent,
    TextEvent,
    WheelEvent,
)
from tailrace_engine.core.inputs import Aimed, Edit, Input, Pause, PlayerInput, SavePoint, Standings


def played_inputs(inputs: Sequence[Input]) -> list[PlayerInput]:
    """The players' inputs that count in a tick.

    Those made in a pause count only if a step comes before its end.
    """
    played: list[PlayerInput] = []
    paused_at = 0  # a pause that has been stepped through began in an earlier tick
    for item in inputs:
        if isinstance(item, Pause):
            if not item.paused:
                played[paused_at:] = _without_presses(played[paused_at:])
            paused_at = len(played)
        elif not isinstance(item, Edit | Standings | SavePoint):
            played.append(item)
    return played


def _without_presses(inputs: Sequence[PlayerInput]) -> Iterator[PlayerInput]:
    """Drops presses.

    A pointer that was down before the pause is cancelled, as lifting it would click.
    """
    dropped: set[tuple[int, int]] = set()
    for item in inputs:
        match event := item.event if isinstance(item, Aimed) else item:
            case KeyEvent() if event.down:
                pass
            case PointerEvent() if event.action == "down":
                dropped.add((event.player, event.pointer))
            case PointerEvent():
                if event.action != "move" and (event.player, event.pointer) not in dropped:
                    cancel = replace(event, action="cancel")
                    yield replace(item, event=cancel) if isinstance(item, Aimed) else cancel
            case StickEvent() if any(event.tilt):
                pass
            case TextEvent():  # the field has it already, and the two must agree
                yield replace(event, submitted=False)
            case PressEvent() | SlideEvent() | WheelEvent():
                pass
            case _:
                yield item
