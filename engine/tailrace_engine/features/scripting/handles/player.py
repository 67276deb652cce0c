"""The handle that scripts hold on a player."""

from collections.abc import Iterable, Mapping, Set

from tailrace.script import Vec
from tailrace_engine.features.players.seat import Seat
from tailrace_engine.features.players.system import Players
from tailrace_engine.features.saves.saved_data import SavedData
from tailrace_engine.features.scripting.checks import check_name
from tailrace_engine.features.scripting.context import ScriptContext
from tailrace_engine.features.scripting.handles.camera import CameraHandle
from tailrace_engine.features.scripting.handles.hud import HudHandle
from tailrace_scene.core.problems import unknown
from tailrace_scene.core.view import GAMEPAD_STICKS, Layout, Viewport
from tailrace_scene.features.saves.limits import PLAYER_NAME_LENGTH_MAX
from tailrace_scene.features.saves.names import cleaned_name
from tailrace_scene.features.ui.elements import Stick


class PlayerHandle:
    """Implements `tailrace.script.Player`."""

    __slots__ = ("_context", "_players", "_seat")

    def __init__(self, context: ScriptContext, players: Players, seat: Seat) -> None:
        self._context, self._players, self._seat = context, players, seat

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PlayerHandle) and other.number == self.number

    def __hash__(self) -> int:
        return self.number

    @property
    def number(self) -> int:
        return self._seat.number

    @property
    def name(self) -> str:
        return self._players.profiles.name_of(self.number)

    @name.setter
    def name(self, name: str) -> None:
        typed = cleaned_name(check_name("a player's name", name))
        self._players.profiles.rename(self.number, _cut_to_fit(typed))

    @property
    def user(self) -> str | None:
        return self._players.profiles.user_of(self.number)

    @property
    def saved(self) -> SavedData:
        return self._players.profiles.data_of(self.number)

    @property
    def viewport(self) -> Viewport:
        return self._seat.viewport

    @property
    def keys(self) -> Set[str]:
        return dict(self._seat.keys).keys()  # a copy, so that a script can keep it to compare

    @property
    def pointers(self) -> Mapping[int, Vec]:
        return {key: Vec(*at) for key, at in self._players.pointers(self._seat).items()}

    @property
    def layout(self) -> Layout:
        return self._players.layout(self._seat)

    @property
    def hud(self) -> HudHandle:
        return HudHandle(self._context, self._players.hud, self.number)

    @property
    def camera(self) -> CameraHandle:
        return CameraHandle(self._context, self._players.cameras, self.number)

    def stick(self, name: str) -> Vec:
        elements = self._players.hud.elements
        name = check_name("a stick's name", name)
        if name not in GAMEPAD_STICKS and not _is_stick(elements.get(name, ())):
            sticks = (key for key, variants in elements.items() if _is_stick(variants))
            raise LookupError(unknown("stick", name, [*sticks, *GAMEPAD_STICKS]))
        return Vec(*self._seat.sticks.get(name, (0.0, 0.0)))

    def use_shared_camera(self) -> None:
        self._players.cameras.rigs.pop(self.number, None)


def _is_stick(variants: Iterable[object]) -> bool:
    return any(isinstance(element, Stick) for element in variants)


def _cut_to_fit(name: str) -> str:
    """A player may type a name that is too long. It is never cut inside an emoji or an accent."""
    if len(name) <= PLAYER_NAME_LENGTH_MAX:
        return name
    from icu4py.breakers import CharacterBreaker  # which few worlds need

    kept = ""
    for character in CharacterBreaker(name, "en"):
        if len(kept + character) > PLAYER_NAME_LENGTH_MAX:
            break
        kept += character
    return kept.rstrip()
