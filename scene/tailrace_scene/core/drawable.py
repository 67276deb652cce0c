"""The base of the components that are drawn, such as a sprite or a light."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from tailrace_scene.core.values import Part

SIMULATED_S = 20e-6
"""What any component that is simulated adds to a tick, however small it is."""


AnimationLength = Callable[[str, str | None], float]
"""Given an atlas, the seconds that one of its animations lasts, or for None the longest."""


@dataclass(frozen=True)
class Surroundings:
    """What a component's cost may depend on, besides its own keys."""

    bodies: int
    """In the whole scene."""
    width: Callable[[], float]
    """Of the shapes and the art in its entity's tree, side by side."""


class Estimate(NamedTuple):
    """Seconds of one modest core."""

    tick_s: float = 0
    load_s: float = 0


class Drawable(Part):
    """A subclass becomes a component once `Entity` has a field of that type.

    The engine then keeps it in a table, saves it, lets scripts set it, and sends it to workers with
    its entity's pose and colour. The class variables say where it differs from the usual.
    """

    key: ClassVar[str]
    """The name of that field."""
    takes_material: ClassVar[bool] = False
    """Its entity's material draws it."""
    has_own_colors: ClassVar[bool] = False
    """It is drawn even where its entity's colour is transparent."""
    is_tinted: ClassVar[bool] = True
    """Without this, its entity's colour reaches workers as white, with only its opacity."""
    is_merged: ClassVar[bool] = False
    """It has an outline that `merge` unites with others, so a merged fill is drawn in its place."""
    shows_where_carved: ClassVar[bool] = False
    """On a carved region, it is not clipped to what is left."""
    is_timed: ClassVar[bool] = False
    """It counts ticks from when it was set."""

    def changing_s(self, length_s: AnimationLength) -> float:
        """For how long workers draw it differently at each tick, though no section changes.

        It may be `math.inf`. A world where nothing changes is not drawn again.
        """
        return 0

    def estimate(self, surroundings: Surroundings) -> Estimate:
        """What simulating it costs. A session's checkpoint period follows from the total."""
        return Estimate()
