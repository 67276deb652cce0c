"""All of a world's characters through one tick.

Kinematic bodies carry and push them first, since those paths are known. The solver then sees each
character move that far, and so carries what lies on it. They walk once the other bodies have moved.
"""

import cmath
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.tables.components import NO_ENTITY
from tailrace_engine.features.physics.characters.casts import ONE_WAYS, SKIN
from tailrace_engine.features.physics.characters.gliding import glide
from tailrace_engine.features.physics.characters.mover import Hit, Mover
from tailrace_engine.features.physics.characters.pushes import finish_move, fit_paths, ride, settle
from tailrace_engine.features.physics.characters.walking import Walk
from tailrace_engine.features.physics.contacts import Pair, Span
from tailrace_engine.features.physics.records import CHARACTER, DYNAMIC, GROUND, KINEMATIC, NONE
from tailrace_engine.features.physics.space import Space
from tailrace_scene.features.solids.region import Region

_STILL = 1e-4  # units in a tick; what moves less lets its ground sleep
_GROUND_GAP_MAX = 0.5  # units; from further off, a script has moved it or its ground away


@dataclass
class _Character:
    """One character's working state within a tick."""

    row: int
    mover: Mover
    start: complex
    ground: Hit | None = None
    below: "_Character | None" = None
    """The character that it stands on."""
    ridden: complex = 0j
    """How far kinematic bodies take it."""
    foot: complex = 0j
    """Where it stands on a dynamic body, or on a character."""


class Characters:
    """The controller for all characters in one tick.

    Call `ride` before the bodies move, and `walk` after.
    """

    def __init__(self, space: Space, entities: Entities) -> None:
        self._space, self._entities, table = space, entities, entities.characters
        self._is_shaken = fit_paths(space.state, 0, space.state.settings[0]["tick_s"])
        self._feet = space.state.joints[len(space.state.joints) - len(table) :]
        self._feet["b"] = GROUND
        by_body: dict[int, _Character] = {}
        ids = table.ids.tolist()
        for row, (entity_id, index) in enumerate(
            zip(ids, space.indices(ids).tolist(), strict=True)
        ):
            for (slot,) in space.slots.get(entity_id, {}).values():  # none if scaled to nothing
                mover = Mover(space, entity_id, index, slot, float(table.mass[row]))
                by_body[index] = _Character(row, mover, mover.place)
        for it in by_body.values():
            if it.mover.gravity and (ground_id := int(table.ground[it.row])):
                it.ground = it.mover.nearest(ground_id, _GROUND_GAP_MAX, 0)[1]
                it.below = it.ground and by_body.get(it.mover.body_of(it.ground))
        self._all = sorted(by_body.values(), key=lambda it: _height(it, len(by_body)))

    def ride(self) -> None:
        state = self._space.state
        for it in self._all:
            mover, index = it.mover, it.mover.index
            floor = mover.body_of(it.ground) if it.ground else GROUND
            kind, platform = state.bodies[floor]["kind"], state.motions[floor]
            if self._is_shaken:
                carry = it.below.ridden if it.below else 0j
                slot, normal = ride(
                    state, mover.slot, floor if kind == KINEMATIC else GROUND, carry
                )
                if slot != NONE:
                    mover.touch(Hit(0, normal, slot))
                it.ridden, mover.place = mover.place - it.start, it.start
            velocity = it.ridden / mover.tick_s
            if it.ground and kind in (DYNAMIC, CHARACTER):
                it.foot = mover.bearing_point(it.ground, mover.place, 0)
            if kind == DYNAMIC:
                velocity += self._put_foot(it, floor)
            elif it.below:
                velocity += platform["velocity"] - it.below.ridden / mover.tick_s
            state.bodies[index]["on_dynamic_body"] = kind == DYNAMIC
            state.bodies[index]["velocity"] = state.motions[index]["velocity"] = velocity

    def _put_foot(self, it: _Character, floor: int) -> complex:
        """Adds a character's mass to the body under it, which bears it and is slowed by it.

        Returns how fast that is likely to carry it.
        """
        state, mover, foot = self._space.state, it.mover, self._feet[it.row]
        body, motion = state.bodies[floor], state.motions[floor]
        arm = it.foot - complex(body["centre"])
        ground = complex(motion["velocity"] + 1j * motion["spin"] * arm)
        carried = complex(self._entities.characters.carried[it.row], ground.imag)
        if mover.mass:
            foot["b"], foot["first"], foot["anchor_a"] = floor, mover.mass, carried
            foot["anchor_b"] = arm * body["turn"].conjugate() + body["local_centre"]
            foot["impulse0"] = foot["impulse1"] = 0
        return ground + (carried - ground) * mover.mass / (mover.mass + float(body["mass"]))

    def walk(
        self, touching: Iterable[Pair], drifts: Mapping[int, complex], lead_s: float
    ) -> list[Span]:
        """Moves every character, and returns what they touch.

        Currents carry some at the velocities `drifts`. `lead_s` is as for a `Walk`.
        """
        state, neighbours = self._space.state, defaultdict[int, list[int]](list)
        for it in self._all:
            state.bodies[it.mover.index]["velocity"] = 0
            it.mover.place = it.start + it.ridden
        fit_paths(state, *[state.settings[0]["tick_s"]] * 2)
        for one, other in touching:
            neighbours[one].append(other)
            neighbours[other].append(one)
        for it in self._all:
            drift = drifts.get(it.mover.entity_id)
            self._walk(it, drift or 0j, lead_s if drift is None else 0)  # a swimmer does not fall
        for it in self._all:
            self._keep_touching(it, neighbours.get(it.mover.entity_id, []))
            self._leave_trail(it.mover)
        self._entities.characters.version += 1
        return [span for it in self._all for span in it.mover.touched.values()]

    def _walk(self, it: _Character, drift: complex, lead_s: float) -> None:
        state, mover, row = self._space.state, it.mover, it.row
        table, motion = self._entities.characters, self._entities.motion
        floor, carry = mover.body_of(it.ground) if it.ground else GROUND, 0j
        if (body := state.bodies[floor])["kind"] in (DYNAMIC, CHARACTER):
            arm = it.foot - body["start_centre"]
            carry = arm * (cmath.exp(1j * (body["angle"] - body["start_angle"])) - 1)
            carry += body["centre"] - body["start_centre"] - (it.below.ridden if it.below else 0)
        carry += drift * mover.tick_s
        mover.trail.append(it.start)
        table.crusher[row] = settle(state, mover.slot, carry, floor or NONE)
        mover.mark()

        velocity = complex(*motion.velocity[mover.index - 1])
        slope = float(table.max_slope[row])
        if mover.gravity:
            walk = Walk(mover, velocity, it.ground, slope, float(table.step_height[row]))
            # Deeper than its ground would lift it out of again.
            drop = 4 * SKIN + 2 * abs((carry + it.ridden).imag) if table.dropping[row] else 0
            ground, velocity = walk.run(drop, lead_s), walk.velocity
        else:
            passes = ONE_WAYS if table.dropping[row] else 0
            velocity, hits = glide(mover, velocity, passes, self._pixel_of)
            ground = next((hit for hit in hits if hit.normal.imag >= math.cos(slope)), None)
        mover.mark()
        finish_move(state, mover.index)
        table.ground[row] = NO_ENTITY if ground is None else mover.entity_of(ground)
        table.dropping[row] = False
        table.carried[row] = (
            drift.real if ground is None else (carry + it.ridden).real / mover.tick_s
        )
        if self._space.sleeps and abs(mover.place - it.start) > _STILL:
            self._space.wake(np.array([floor, mover.body_of(ground) if ground else GROUND]))
        motion.velocity[mover.index - 1] = velocity.real, velocity.imag

    def _pixel_of(self, entity_id: int) -> float:
        """The side of a solid region's pixels in the world, or 0 for any other collider."""
        entities = self._entities
        carving = entities.figures.regions.get(entity_id)
        if not isinstance(
            region := carving.solid if carving else entities.carved_shapes.figures.get(entity_id),
            Region,
        ):
            return 0
        a, b, c, d, _, _ = entities.hierarchy.matrices[entities.tree.row(entity_id)].tolist()
        return region.pixel * max(math.hypot(a, b), math.hypot(c, d))

    def _keep_touching(self, it: _Character, others: list[int]) -> None:
        """Keeps up the contact with a pushed body, which runs a little ahead at each shove."""
        mover = it.mover
        for other in others:
            if other not in mover.touched:
                ahead = 2 * max(abs(mover.place - it.start), 8 * SKIN)
                gap, hit = mover.nearest(other, 2 * SKIN + ahead, mover.tick_s)
                is_passing = hit and gap < -SKIN and self._space.state.shapes[hit.slot]["up"]
                if hit and not is_passing and (gap < 2 * SKIN or mover.is_dynamic(hit)):
                    mover.touch(hit)

    def _leave_trail(self, mover: Mover) -> None:
        """Records a character's path as waypoints, timed as if it went at one speed."""
        settings, trail = self._space.state.settings[0], mover.trail
        first = int(settings["waypoints"])
        self._space.grow(waypoints=first + len(trail))
        state, gone = self._space.state, 0.0
        body = state.bodies[mover.index]
        steps = [abs(end - start) for start, end in itertools.pairwise(trail)] or [1.0]
        for place, (corner, step) in enumerate(zip(trail, steps, strict=False)):
            following = first + place + 1 if place + 1 < len(steps) else NONE
            time_s = mover.tick_s * gone / (sum(steps) or 1)
            state.waypoints[first + place] = time_s, corner, body["angle"], following
            gone += step
        body["first_waypoint"], settings["waypoints"] = first, first + len(steps)


def _height(it: _Character, most: int) -> int:
    """How many characters are under it."""
    count = 0
    while it.below is not None and count < most:
        it, count = it.below, count + 1
    return count
