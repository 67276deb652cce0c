"""Who is in each seat, and what they are holding."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from typing import Literal

from pydantic import TypeAdapter

from tailrace.script import ClientEvent, InputEvent, KeyEvent, PointerEvent
from tailrace_runtime.arrays import Arrays, bytes_array
from tailrace_scene import limits
from tailrace_scene.view import Point, Viewport
from tailrace_sim.world.inputs import Edit, Left, PlayerInput, Seated
from tailrace_sim.world.system import System, Tick


@dataclass
class Player:
    number: int
    viewport: Viewport
    held_keys: dict[str, None] = field(default_factory=dict)  # a set that keeps its order
    pointers: dict[int, Point] = field(default_factory=dict)

    @property
    def keys(self) -> Set[str]:
        return self.held_keys.keys()


@dataclass(frozen=True)
class SeatChange:
    hook: Literal["on_join", "on_resize", "on_leave"]
    player: Player


_SAVED = TypeAdapter(dict[int, Player])


class Players(System):
    name = "players"

    def __init__(self) -> None:
        self.seated: dict[int, Player] = {}
        self._waiting: list[PlayerInput] = []

    def step(self, tick: Tick) -> None:
        played = [item for item in tick.inputs if not isinstance(item, Edit)]
        # Each player's stream is ordered, but two streams race. Seat order settles that.
        self._waiting = sorted(played, key=lambda item: item.player)

    def happenings(self) -> Iterator[SeatChange | InputEvent | ClientEvent]:
        """Apply the tick's inputs one at a time, so that a hook sees the state as of its event."""
        for item in self._waiting:
            yield from self._apply(item)

    def _apply(self, item: PlayerInput) -> Iterator[SeatChange | InputEvent | ClientEvent]:
        player = self.seated.get(item.player)
        if isinstance(item, Seated):
            if player is None:
                player = Player(item.player, item.viewport)
                self.seated = dict(sorted({**self.seated, item.player: player}.items()))
                yield SeatChange("on_join", player)
            elif player.viewport != item.viewport:
                player.viewport = item.viewport
                yield SeatChange("on_resize", player)
        elif player is None:
            return
        elif isinstance(item, ClientEvent):
            yield item
        elif isinstance(item, Left):
            for pointer, position in list(player.pointers.items()):
                yield from self._apply(PointerEvent(item.player, "cancel", position, pointer))
            for code in list(player.keys):
                yield from self._apply(KeyEvent(item.player, code, down=False))
            del self.seated[item.player]
            yield SeatChange("on_leave", player)
        elif (
            _track_key(player, item) if isinstance(item, KeyEvent) else _track_pointer(player, item)
        ):
            yield item

    def save(self) -> Arrays:
        return {"seated": bytes_array(_SAVED.dump_json(self.seated))}

    def load(self, saved: Arrays) -> None:
        self.seated = _SAVED.validate_json(saved["seated"].tobytes())


def _track_key(player: Player, event: KeyEvent) -> bool:
    """Returns whether anything changed."""
    if event.down == (event.code in player.keys):
        return False
    if not event.down:
        del player.held_keys[event.code]
    elif len(player.keys) < limits.KEYS_HELD_MAX:
        player.held_keys[event.code] = None
    else:
        return False
    return True


def _track_pointer(player: Player, event: PointerEvent) -> bool:
    """Returns whether scripts should hear of it."""
    is_down = event.pointer in player.pointers
    if event.action in ("up", "cancel"):
        player.pointers.pop(event.pointer, None)
    elif is_down or event.action == "down":
        if not is_down and len(player.pointers) >= limits.POINTERS_HELD_MAX:
            return False
        player.pointers[event.pointer] = event.position
    return True
