"""A character under gravity: slopes, steps, jumps and dropping through."""

import math

from tailrace_engine.features.physics.characters.casts import LOADS, ONE_WAYS, SKIN, closest
from tailrace_engine.features.physics.characters.mover import Hit, Mover, along
from tailrace_engine.features.physics.queries import ray_to_shape

_UP = 1j
_SLIDES_MAX = 4


class Walk:
    """One tick's move. `ground` is what it stood on at the start."""

    def __init__(
        self, mover: Mover, velocity: complex, ground: Hit | None, max_slope: float, step: float
    ) -> None:
        self.velocity = velocity
        self._mover, self._ground, self._step = mover, ground, step
        self._least_up = math.cos(max_slope) - 1e-9
        self._slope_rise = abs(velocity.real) * mover.tick_s * math.tan(max_slope)

    def run(self, drop: float, lead_s: float) -> Hit | None:
        """Moves it, and returns what it now stands on.

        It first sinks into one-way ground by `drop`. `lead_s` is half of what slow motion has taken
        from the step. Flying as fast as it will that much later keeps a jump to its usual arc.
        """
        mover = self._mover
        grounded = self._ground is not None and self.velocity.imag <= 0
        if drop and grounded:
            grounded = mover.advance(-_UP * drop, ONE_WAYS) is not None
        if not grounded:
            self.velocity += mover.gravity * mover.tick_s
        start, lead = mover.place, 0j if grounded else mover.gravity * lead_s
        self._go_across(complex((self.velocity + lead).real * mover.tick_s), grounded)
        corner, touched = mover.place, len(mover.touched)
        ground = self._keep_to_ground() if grounded else self._go_vertically(lead.imag)
        # It goes across and then up or down, but only where it met something is that its true way.
        if len(mover.touched) > touched and not grounded and corner != start:
            mover.trail.append(complex(corner.real, mover.place.imag))
        if ground is not None:
            self.velocity = complex(self.velocity.real)
        return ground

    def _go_across(self, way: complex, grounded: bool) -> None:
        mover = self._mover
        for _ in range(_SLIDES_MAX):
            if way.real == 0 or (hit := mover.advance(way, LOADS)) is None:
                return
            way *= 1 - hit.share
            if hit.normal.imag >= self._least_up:
                mover.mark()
                way = complex(way.real, -way.real * hit.normal.real / hit.normal.imag)
            elif grounded and self._step_up(way.real):
                return
            else:
                mover.touch(hit)
                mover.shove(hit, self.velocity, math.copysign(1, way.real))
                self.velocity = self.velocity.imag * _UP
                return

    def _step_up(self, across: float) -> bool:
        """Up, across and down again, if that ends on something low enough to stand on."""
        mover = self._mover
        start, foot = mover.place, mover.furthest(-_UP)
        floor_y = foot.imag
        if self._ground is not None:  # a round foot on a step's edge hangs below what it stands on
            floor_y = max(floor_y, closest(mover.space.state, self._ground.slot, foot).imag)
        mover.advance(_UP * (self._step + SKIN), LOADS)
        lifted = mover.place
        mover.advance(complex(math.copysign(max(abs(across), 3 * SKIN), across)), LOADS)
        if abs(mover.place.real - lifted.real) > SKIN:
            landing = mover.advance(-_UP * (lifted.imag - start.imag + SKIN))
            if landing is not None and self._supports(landing):
                height = mover.furthest(-landing.normal).imag - floor_y
                if height <= self._step + 2 * SKIN:
                    return True
        mover.place = start
        return False

    def _keep_to_ground(self) -> Hit | None:
        mover = self._mover
        start = mover.place
        landing = mover.advance(-_UP * (max(self._step, self._slope_rise) + 2 * SKIN))
        if landing is not None and self._supports(landing):
            mover.touch(landing)
            return landing
        mover.place = start
        return None

    def _go_vertically(self, lead: float) -> Hit | None:
        mover, speed = self._mover, self.velocity.imag + lead
        way, is_rising = _UP * (speed * mover.tick_s), speed > 0
        for slide in range(_SLIDES_MAX):
            if (hit := mover.advance(way)) is None:
                return None
            mover.touch(hit)
            # Wedged between two steep slopes, it stands too, or it could never jump out.
            if not is_rising and (self._supports(hit) or slide == _SLIDES_MAX - 1):
                return hit
            if is_rising and hit.normal.imag < -0.5:
                self.velocity = complex(self.velocity.real, mover.shove(hit, self.velocity, _UP))
                return None
            way *= 1 - hit.share
            way -= hit.normal * along(way, hit.normal)
        return None

    def _supports(self, hit: Hit) -> bool:
        """Whether a hit is ground to stand on.

        A round foot meets a step's edge at a steep normal, so this looks at the step's own top.
        """
        if hit.normal.imag >= self._least_up or hit.normal.imag <= 0:
            return hit.normal.imag > 0
        mover = self._mover
        edge = mover.furthest(-hit.normal)
        if edge.imag - mover.furthest(-_UP).imag > self._step + 2 * SKIN:
            return False
        above = edge - math.copysign(4 * SKIN, hit.normal.real) + _UP * 12 * SKIN
        share, normal = ray_to_shape(mover.space.state, hit.slot, above, -_UP * 24 * SKIN)
        return 0 < share <= 1 and normal.imag >= self._least_up
