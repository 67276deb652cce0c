"""One character's shape as its controller moves it through one tick."""

from typing import NamedTuple

from tailrace_engine.features.physics.characters import casts
from tailrace_engine.features.physics.contacts import Span, pair_key
from tailrace_engine.features.physics.records import DYNAMIC, NONE
from tailrace_engine.features.physics.space import Space

_CAST_LEAST = 20 * casts.SKIN  # a full tick's way at a usual pace


class Hit(NamedTuple):
    """What stopped a cast."""

    share: float
    """The share of the way that the character went."""
    normal: complex
    """The normal of the surface that it met."""
    slot: int


def along(vector: complex, direction: complex) -> float:
    return vector.real * direction.real + vector.imag * direction.imag


class Mover:
    """The moves and queries that a character's controller has, for one character and one tick."""

    def __init__(self, space: Space, entity_id: int, index: int, slot: int, mass: float) -> None:
        """`index` is its body's, and `slot` its shape's."""
        self.entity_id, self.index, self.slot, self.mass = entity_id, index, slot, mass
        self.touched: dict[int, Span] = {}
        """What it has touched, by the other entity."""
        self.trail: list[complex] = []
        """The corners of its way, for sensors."""
        self._space, self._body = space, space.state.bodies[index]
        self.tick_s = float(space.state.settings[0]["tick_s"])
        self.gravity = complex(space.state.settings[0]["gravity"])

    @property
    def space(self) -> Space:
        return self._space

    @property
    def place(self) -> complex:
        return complex(self._body["centre"])

    @place.setter
    def place(self, place: complex) -> None:
        self._body["centre"] = place

    def mark(self) -> None:
        """Adds its position to its trail, since it has really come this way."""
        if not self.trail or self.trail[-1] != self.place:
            self.trail.append(self.place)

    def advance(self, way: complex, passes: int = 0) -> Hit | None:
        if 0 < abs(way) < _CAST_LEAST:
            return self._creep(way, passes)
        hit = Hit(*casts.cast(self._space.state, self.slot, way, passes))
        return None if hit.slot == NONE else hit

    def _creep(self, way: complex, passes: int) -> Hit | None:
        """A very short cast would end within the skin and meet nothing, so this looks further."""
        start, times = self.place, _CAST_LEAST / abs(way)
        hit = Hit(*casts.cast(self._space.state, self.slot, way * times, passes))
        if hit.slot != NONE and hit.share * times < 1:
            return hit._replace(share=hit.share * times)
        self.place = start + way
        return None

    def furthest(self, direction: complex) -> complex:
        return casts.furthest(self._space.state, self.slot, direction)

    def nearest(self, entity_id: int, within: float, time_s: float) -> tuple[float, Hit | None]:
        """The gap to a collider, and its nearest piece if that is within a distance."""
        gap, normal, slot = casts.nearest_piece(
            self._space.state, self.slot, entity_id, within, time_s
        )
        return gap, None if slot == NONE else Hit(0, normal, slot)

    def entity_of(self, hit: Hit) -> int:
        return int(self._space.state.shapes[hit.slot]["entity"])

    def body_of(self, hit: Hit) -> int:
        return int(self._space.state.shapes[hit.slot]["body"])

    def is_dynamic(self, hit: Hit) -> bool:
        return bool(self._space.state.bodies[self.body_of(hit)]["kind"] == DYNAMIC)

    def touch(self, hit: Hit) -> None:
        own, other = self.entity_id, self.entity_of(hit)
        key = pair_key((min(own, other), max(own, other)))
        normal = -hit.normal if own < other else hit.normal
        self.touched[other] = Span(key, 0, self.tick_s, self.furthest(-hit.normal), normal, 0)

    def bearing_point(self, hit: Hit, aim: complex, time_s: float) -> complex:
        return casts.bearing_point(self._space.state, self.slot, hit.slot, aim, time_s)

    def shove(self, hit: Hit, velocity: complex, direction: complex) -> float:
        """Share its speed in one direction with a dynamic body, which feels that in the next tick.

        Returns the speed that this leaves it, which is 0 for anything else.
        """
        speed = along(velocity, direction)
        if speed <= 0 or not self.is_dynamic(hit):
            return 0
        state, index = self._space.state, self.body_of(hit)
        body, motion = state.bodies[index], state.motions[index]
        closing = max(speed - along(complex(motion["velocity"]), direction), 0)
        lost = closing / (1 + self.mass * float(motion["per_mass"]))
        if force := direction * (self.mass * lost / self.tick_s):
            centre = complex(body["centre"])  # it pushes where that tips the body least
            arm = self.bearing_point(hit, centre, self.tick_s) - centre
            body["next_force"] += force
            body["next_torque"] += along(force, 1j * arm)
            body["asleep"], body["idle_s"] = False, 0
        return max(speed - lost, 0)
