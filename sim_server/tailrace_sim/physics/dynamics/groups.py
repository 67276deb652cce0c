"""Solving a group of bodies that hold each other: an island, or the part that an impact moves.

A group is three linked lists, of its bodies, contacts and joints, which start at its first body.
"""

import math

from tailrace_runtime.arrays import Array
from tailrace_runtime.jit import routine
from tailrace_sim.physics.dynamics.contact_rows import contact_push_row, contact_row
from tailrace_sim.physics.dynamics.joint_rows import (
    FOOT,
    MOTOR,
    has_limits,
    joint_push_row,
    joint_row,
    limit_push_row,
    limit_row,
)
from tailrace_sim.physics.dynamics.solver import PINNED, RANGE, apply, solve, speeds
from tailrace_sim.physics.dynamics.tension import is_unsteady, steady
from tailrace_sim.physics.records import (
    CHARACTER,
    DYNAMIC,
    GROUND,
    KINEMATIC,
    NEAR,
    NONE,
    STATIC,
    TOUCHING,
    State,
    add_touch,
    is_heard,
)
from tailrace_sim.physics.vectors import Record, length, scaled

# A small group gets more passes than the scene's `iterations`: as many as make this many rows.
_ROW_PASSES = 8000
_COLD_ROW_PASSES = 400_000  # where most contacts are new, and have no impulses to begin from
_IMPACT_ROW_PASSES = 3000
_PUSH_ROW_PASSES = 1500
_PASSES_MAX = 1000
_PUSH_PASSES_MAX = 50
_ATTEMPTS_MAX = 3
_BLOW_ROUNDS_MAX = 32
_BLOW_ROWS = 1000  # in all its rounds, so that a large pile has none
_PUSH_SPEED_MIN = 1e-4  # units a second

# What cannot be stopped can ask the impossible, as when a lift presses a crate into a ceiling. So
# it has a greatest impulse: this many times the group's momentum, far more than moving it takes.
_STRENGTH = 8.0
_JOINT_STRENGTH = 400.0
_WEIGHTS = 6.0  # the group's weight counts this many times in that, since a wedge multiplies it


@routine
def solve_group(
    state: State, contacts: Array, first: int, time_s: float, from_s: float, until_s: float
) -> None:
    """Sets the bodies' motions and pushes. In an impact, the bodies have a `place`."""
    rows, root, settings = state.constraints, state.bodies[first], state.settings[0]
    step_s, is_impact = until_s - from_s, root.place != NONE
    if root.first_joint != NONE:
        steady(state, first, step_s)
    first_contact, first_firm, count, fresh = _make_rows(
        state, contacts, first, time_s, from_s, until_s, is_impact
    )
    if not count:
        return
    # A blow goes through touching elastic bodies one after another, as in Newton's cradle.
    rounds = 0
    while rounds < min(_BLOW_ROUNDS_MAX, _BLOW_ROWS // count):
        if not _spare_idle_rows(state, contacts, root, first_contact, False):
            break
        _make_rows(state, contacts, first, time_s, from_s, until_s, True)
        _spare_idle_rows(state, contacts, root, first_contact, True)
        solve(rows, state.motions, count, first_firm, max(_IMPACT_ROW_PASSES // count, 1))
        row, index = first_contact, root.first_contact
        while index != NONE:
            contacts[index].passed_on += (rows[row].impulse0 + rows[row].impulse1) * _bounces(
                rows[row]
            )
            row, index = row + 1, contacts[index].next
        _make_rows(state, contacts, first, time_s, from_s, until_s, is_impact)
        rounds += 1

    budget = _COLD_ROW_PASSES if 2 * fresh > count else _ROW_PASSES
    budget = _IMPACT_ROW_PASSES if is_impact else budget
    passes = max(settings.iterations, min(budget // count, _PASSES_MAX))
    for attempt in range(1, _ATTEMPTS_MAX + 1):
        _apply_all(state, count, 1.0)
        solve(rows, state.motions, count, first_firm, passes)
        _note_tensions(state, root)
        if attempt == _ATTEMPTS_MAX or not (first_contact and is_unsteady(state, first, step_s)):
            break
        _apply_all(state, count, -1.0)
        steady(state, first, step_s)
        _make_rows(state, contacts, first, time_s, from_s, until_s, is_impact)

    horizon_s = max(until_s - time_s, step_s / 4)
    count, index = 0, root.first_joint
    while index != NONE:
        joint = state.joints[index]
        if not is_impact:
            joint.impulse0, joint.impulse1 = rows[count].impulse0, rows[count].impulse1
        if joint.kind == FOOT:
            speed0, speed1 = speeds(rows[count], state.motions[joint.a], state.motions[joint.b])
            joint.anchor_a = complex(speed0, speed1)
        joint_push_row(state, rows[count], joint, time_s, horizon_s)
        count += 1
        if has_limits(joint):
            if not is_impact:
                joint.limit_impulse = rows[count].impulse0
            limit_push_row(state, rows[count], joint, time_s, horizon_s)
            count += 1
        index = joint.next
    index = root.first_contact
    while index != NONE:
        _keep_result(state, rows[count], contacts[index], time_s, until_s)
        count, index = count + 1, contacts[index].next
    count, index = first_contact, root.first_contact
    while index != NONE:
        contact_push_row(state, rows[count], contacts[index], horizon_s)
        count, index = count + 1, contacts[index].next

    wanted = 0.0
    for index in range(count):
        row = rows[index]
        row.impulse0 = row.impulse1 = row.impulse2 = 0.0
        wanted = max(wanted, row.target0, -row.target1 if row.kind == RANGE else row.target1)
        if row.kind == PINNED:
            wanted = max(wanted, -row.target0, -row.target1)
        elif index >= first_contact:
            row.most = math.inf
    if wanted > _PUSH_SPEED_MIN:
        passes = max(settings.iterations // 3, 1, min(_PUSH_ROW_PASSES // count, _PUSH_PASSES_MAX))
        solve(rows, state.pushes, count, first_firm, passes)


@routine
def _make_rows(
    state: State,
    contacts: Array,
    first: int,
    time_s: float,
    from_s: float,
    until_s: float,
    is_impact: bool,
) -> tuple[int, int, int, int]:
    """Returns where its contacts start, where the firm ones do, its count, and how many are new.

    The firm ones are those with static solids or, if there are none, with kinematic bodies.
    """
    rows, root, step_s = state.constraints, state.bodies[first], until_s - from_s
    count, index = 0, root.first_joint
    while index != NONE:
        joint = state.joints[index]
        joint_row(state, rows[count], joint, time_s, step_s, is_impact)
        if not is_impact:
            rows[count].impulse0, rows[count].impulse1 = joint.impulse0, joint.impulse1
        count += 1
        if has_limits(joint):
            limit_row(state, rows[count], joint, time_s, step_s)
            rows[count].impulse0 = 0.0 if is_impact else joint.limit_impulse
            count += 1
        index = joint.next
    first_contact = first_kinematic = first_static = count
    fresh, index = 0, root.first_contact
    while index != NONE:
        contact_row(state, rows[count], contacts[index], time_s, (from_s + until_s) / 2, step_s)
        first_kinematic += state.bodies[rows[count].b].kind < KINEMATIC
        first_static += rows[count].b != GROUND
        fresh += contacts[index].is_new
        count, index = count + 1, contacts[index].next
    _bound_impulses(state, root, first, first_contact, first_static, step_s)
    return first_contact, first_static if first_static < count else first_kinematic, count, fresh


@routine
def _apply_all(state: State, count: int, sign: float) -> None:
    for row in state.constraints[:count]:
        a, b = state.motions[row.a], state.motions[row.b]
        apply(row, a, b, sign * row.impulse0, sign * row.impulse1, sign * row.impulse2)


@routine
def _note_tensions(state: State, root: Record) -> None:
    place, index = 0, root.first_joint
    while index != NONE:
        joint, row = state.joints[index], state.constraints[place]
        joint.tension = length(complex(row.impulse0, row.impulse1))
        place, index = place + 1 + has_limits(joint), joint.next


@routine
def _bounces(row: Record) -> bool:
    return bool(max(row.target0, row.target1) > 0)


@routine
def _spare_idle_rows(
    state: State, contacts: Array, root: Record, first_contact: int, is_applied: bool
) -> bool:
    """Whether some contacts bounce while others, between elastic bodies, have yet to feel it.

    Applied, it leaves those out of the next solve, and clears every contact's impulses.
    """
    any_bounce = any_idle = False
    place, index = first_contact, root.first_contact
    while index != NONE:
        row, contact = state.constraints[place], contacts[index]
        is_elastic = state.shapes[contact.a].elasticity * state.shapes[contact.b].elasticity > 0
        is_idle = is_elastic and state.bodies[row.b].kind == DYNAMIC and not _bounces(row)
        any_bounce, any_idle = any_bounce or _bounces(row), any_idle or is_idle
        if is_applied:
            row.impulse0 = row.impulse1 = row.impulse2 = 0.0
            row.most = 0.0 if is_idle else row.most
        place, index = place + 1, contact.next
    return any_bounce and any_idle


@routine
def _bound_impulses(
    state: State, root: Record, first: int, first_contact: int, first_static: int, step_s: float
) -> None:
    rows, bodies, motions = state.constraints, state.bodies, state.motions
    fastest, is_driven = 0.0, root.first_joint != NONE
    for index in range(first_static):
        for side in rows[index].a, rows[index].b:
            if bodies[side].kind in (CHARACTER, KINEMATIC):
                fastest, is_driven = max(fastest, _top_speed(bodies[side], motions[side])), True
    if not is_driven:
        return
    mass = moment = extent = 0.0
    index = first
    while index != NONE:
        body = bodies[index]
        mass += body.mass
        moment += body.moment if motions[index].per_moment else 0.0
        extent = max(extent, length(body.centre - root.centre) + body.reach)
        fastest, index = max(fastest, _top_speed(body, motions[index])), body.next
    extent = 2 * max(extent, math.sqrt(moment / mass))
    fastest += _WEIGHTS * length(state.settings[0].gravity) * step_s + NEAR / step_s

    count, index = 0, root.first_joint
    while index != NONE:
        if state.joints[index].kind == MOTOR:
            fastest += abs(rows[count].target0) * extent
        elif rows[count].least == rows[count].most:  # a spring
            fastest += abs(rows[count].most) / mass
        elif rows[count].kind == PINNED and rows[count].softness:  # a character's foot
            mass += 1 / rows[count].softness
        elif rows[count].softness:
            fastest += abs(rows[count].target0) / rows[count].softness / mass
        count += 1 + has_limits(state.joints[index])
        index = state.joints[index].next

    momentum = mass * fastest
    count, index = 0, root.first_joint
    while index != NONE:
        joint, row = state.joints[index], rows[count]
        if row.most == math.inf and not row.softness:
            row.most = momentum * (_STRENGTH * extent if joint.kind == MOTOR else _JOINT_STRENGTH)
            row.least = -row.most
        count, index = count + 1 + has_limits(joint), joint.next
    for index in range(first_contact, first_static):
        row = rows[index]
        if bodies[row.b].kind != DYNAMIC:
            bounce = mass * max(row.target0, row.target1, 0.0)
            row.most = (momentum + bounce) * _STRENGTH * (1 + (bodies[row.b].kind == KINEMATIC))


@routine
def _top_speed(body: Record, motion: Record) -> float:
    return float(length(motion.velocity) + abs(motion.spin) * body.reach)


@routine
def _keep_result(state: State, row: Record, contact: Record, time_s: float, until_s: float) -> None:
    impulse = row.impulse0 + row.impulse1
    contact.impulse0, contact.impulse1 = row.impulse0, row.impulse1
    contact.friction_impulse = row.impulse2
    if _bounces(row):  # a bounce is no guess at the next step's load
        contact.impulse0 = contact.impulse1 = contact.friction_impulse = 0.0
    elif impulse > 0:  # its flight is over
        state.bodies[row.a].lag = state.bodies[row.b].lag = 0j
    speed0, speed1 = speeds(row, state.motions[row.a], state.motions[row.b])
    contact.closing = max(row.target0 - speed0, row.target1 - speed1)

    gap, impulse = min(contact.gap0, contact.gap1), impulse + contact.passed_on
    contact.is_touching = impulse > 0 or gap <= (NEAR if contact.is_touching else TOUCHING)
    a, b = state.shapes[contact.a], state.shapes[contact.b]
    if not (contact.is_touching and is_heard(state, a, b)):
        return
    point = contact.point0 if contact.gap0 < contact.gap1 else contact.point1
    if max(contact.gap0, contact.gap1) <= NEAR:
        point = scaled(contact.point0 + contact.point1, 0.5)
    if impulse > 0 and gap > TOUCHING:  # it was only slowed, so as to arrive as the step ends
        impulse += max(-speed0 * row.mass0 if contact.gap0 == gap else -speed1 * row.mass1, 0.0)
    left_s = until_s - time_s
    leaves = min(contact.gap0 + speed0 * left_s, contact.gap1 + speed1 * left_s) > NEAR
    add_touch(state, a, b, time_s, time_s if leaves else until_s, point, contact.normal, impulse)


@routine
def list_contacts(state: State, contacts: Array, count: int) -> None:
    """Link each active one into its first body's root's list, with the least yielding last."""
    for kind in STATIC, KINEMATIC, CHARACTER, DYNAMIC:
        for index in range(count - 1, -1, -1):
            contact = contacts[index]
            if contact.is_active and state.bodies[state.shapes[contact.b].body].kind == kind:
                root = state.bodies[state.bodies[state.shapes[contact.a].body].root]
                contact.next, root.first_contact = root.first_contact, index
