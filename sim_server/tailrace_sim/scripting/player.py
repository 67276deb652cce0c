"""The handle that scripts hold on a player."""

from collections.abc import Iterable, Mapping, Set
from typing import TYPE_CHECKING

from tailrace_scene.model.elements import Stick
from tailrace_scene.problems import unknown
from tailrace_scene.view import GAMEPAD_STICKS, Layout, Point, Viewport
from tailrace_sim.scripting.camera import CameraHandle
from tailrace_sim.scripting.checks import check_name
from tailrace_sim.scripting.hud import HudHandle
from tailrace_sim.scripting.reach import Reach
from tailrace_sim.viewing.seat import Seat

if TYPE_CHECKING:
    from tailrace_sim.world.stages import Stages


class PlayerHandle:
    """Implements `tailrace.script.Player`."""

    __slots__ = ("_reach", "_seat", "_stages")

    def __init__(self, reach: Reach, stages: "Stages", seat: Seat) -> None:
        self._reach, self._stages, self._seat = reach, stages, seat

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PlayerHandle) and other.number == self.number

    def __hash__(self) -> int:
        return self.number

    @property
    def number(self) -> int:
        return self._seat.number

    @property
    def viewport(self) -> Viewport:
        return self._seat.viewport

    @property
    def keys(self) -> Set[str]:
        return dict(self._seat.keys).keys()  # a copy, so that a script can keep it to compare

    @property
    def pointers(self) -> Mapping[int, Point]:
        return self._stages.players.pointers(self._seat)

    @property
    def layout(self) -> Layout:
        return self._stages.players.sight(self._seat).layout

    @property
    def hud(self) -> HudHandle:
        return HudHandle(self._reach, self._stages.hud, self.number)

    @property
    def camera(self) -> CameraHandle:
        return CameraHandle(self._reach, self._stages.cameras, self.number)

    def stick(self, name: str) -> Point:
        elements = self._stages.hud.elements
        name = check_name("a stick's name", name)
        if name not in GAMEPAD_STICKS and not _is_stick(elements.get(name, ())):
            sticks = (key for key, variants in elements.items() if _is_stick(variants))
            raise LookupError(unknown("stick", name, [*sticks, *GAMEPAD_STICKS]))
        return self._seat.sticks.get(name, (0.0, 0.0))

    def use_shared_camera(self) -> None:
        self._stages.cameras.rigs.pop(self.number, None)


def _is_stick(variants: Iterable[object]) -> bool:
    return any(isinstance(element, Stick) for element in variants)
