"""Continuous collision: the impacts within a step, each at its own time and in order.

Every body that moves is swept against all that it might meet, by their relative motion. At an
impact the two bodies, and those that they touch or are joined to, are solved again and take new
paths. The rest of the world is not disturbed.
"""

import math

from tailrace_runtime.jit import kernel, routine
from tailrace_sim.physics.collision.contacts import (
    LANDED_DEPTH,
    earlier_contact,
    filter_contacts,
    start_contact,
)
from tailrace_sim.physics.collision.impacts import graze_depth, time_of_impact
from tailrace_sim.physics.collision.manifolds import collide, flipped
from tailrace_sim.physics.collision.pairs import (
    candidates,
    holds,
    is_one_way,
    is_underfoot,
    sort_shapes,
)
from tailrace_sim.physics.collision.tree import (
    box_of,
    grown,
    leaf_box,
    put_box,
    refit,
    swept_box,
)
from tailrace_sim.physics.dynamics.groups import list_contacts, solve_group
from tailrace_sim.physics.dynamics.paths import add_waypoint, advance, follow_motion, top_speed
from tailrace_sim.physics.dynamics.tension import restore_inertia
from tailrace_sim.physics.records import (
    CHARACTER,
    DONE,
    DYNAMIC,
    GROUND,
    KINEMATIC,
    NEAR,
    NEEDS_CONTACTS,
    NEEDS_TOUCHES,
    NEEDS_WAYPOINTS,
    NONE,
    State,
    comes_before,
    signature,
)
from tailrace_sim.physics.vectors import Record, length, path_of, pose_at, scaled

_STILL = NEAR / 4  # units in a step; two bodies that move less cannot meet from beyond NEAR
_GROUP_MAX = 24  # bodies that an impact moves at once; those further off feel it in the next step
_JOINED_GROUP_MAX = 300
# After so many in one step, a body waits where it is for the next step, and keeps its velocity.
_IMPACTS_MAX = 64
_GIVE = 0.25  # of the thinner one's half width: how far two dynamic bodies that touch may sink


@kernel(signature("i8(State, f8, f8, b1)"), allocates=False)
def move_bodies(state: State, from_s: float, until_s: float, is_resumed: bool) -> int:
    """Along their paths, to the end of a step. Given more room, it resumes where it stopped."""
    bodies = state.bodies
    if not is_resumed:
        _begin(state, from_s, until_s)
    index = _earliest(state)
    while index != NONE:
        body = bodies[index]
        if bodies[state.shapes[body.impact_other].body].version != body.other_version:
            _sweep(state, index, until_s, False)
        else:
            lack = _resolve(state, index, from_s, until_s)
            if lack != DONE:
                return lack
        index = _earliest(state)
    for index, body in enumerate(bodies):
        advance(body, until_s)
        restore_inertia(state, index)
        body.next_force, body.next_torque = 0j, 0.0
    return DONE


@routine
def _begin(state: State, from_s: float, until_s: float) -> None:
    bodies, shapes, settings = state.bodies, state.shapes, state.settings[0]
    settings.pending, settings.now_s, any_swept = 0, from_s, False
    for body in bodies:
        add_waypoint(state, body, from_s)
        body.is_swept = top_speed(body) * (until_s - from_s) > _STILL
        body.is_pending = body.is_frozen = False
        body.impacts, body.crusher = 0, NONE
        any_swept |= body.is_swept
    if not any_swept:
        return
    for slot in state.movers:
        if bodies[shapes[slot].body].is_swept:
            _put_swept_box(state, shapes[slot], until_s)
    refit(state.moving, 0, len(state.movers))
    # Impacts are kept by dynamic bodies, so those in a kinematic one's way must look out for it.
    for slot in state.movers:
        shape, body = shapes[slot], bodies[shapes[slot].body]
        if body.is_swept and body.kind != DYNAMIC and not shape.is_sensor:
            for index in range(candidates(state, shape, leaf_box(state.moving, shape.leaf), 0)):
                other = bodies[shapes[state.found[index]].body]
                other.is_swept |= other.kind == DYNAMIC
    for index in range(len(bodies)):
        if bodies[index].is_swept and bodies[index].kind == DYNAMIC:
            _sweep(state, index, until_s, True)


@routine
def _put_swept_box(state: State, shape: Record, until_s: float) -> None:
    path = path_of(state.bodies[shape.body])
    box = swept_box(state.corners, shape, path, state.settings[0].now_s, until_s)
    put_box(state.moving, shape.leaf, grown(box, NEAR))


@routine
def _earliest(state: State) -> int:
    """The body with the first impact, or NONE. It drops those from the list that have none."""
    settings, bodies = state.settings[0], state.bodies
    best, best_s, kept = NONE, math.inf, 0
    for place in range(settings.pending):
        index = state.pending[place]
        body = bodies[index]
        body.is_pending = body.impact_s < math.inf
        if body.is_pending:
            state.pending[kept] = index
            kept += 1
            if body.impact_s < best_s:
                best, best_s = index, body.impact_s
    settings.pending = kept
    return best


@routine
def _sweep(state: State, index: int, until_s: float, is_first: bool) -> None:
    """Find a dynamic body's next impact. At first, a pair of them is left to the earlier one."""
    bodies, shapes, settings = state.bodies, state.shapes, state.settings[0]
    body, now_s = bodies[index], settings.now_s
    body.impact_s, path = math.inf, path_of(body)
    for place in range(body.first_shape, body.first_shape if body.is_frozen else body.end_shape):
        slot = state.movers[place]
        shape = shapes[slot]
        if shape.is_sensor:
            continue
        for found in range(candidates(state, shape, leaf_box(state.moving, shape.leaf), 0)):
            other_slot = state.found[found]
            other = shapes[other_slot]
            other_body = bodies[other.body]
            is_dynamic = other_body.kind == DYNAMIC
            is_theirs = is_first and is_dynamic and other_body.is_swept and other.body < index
            if other.is_sensor or is_theirs or other.body == body.crusher:
                continue
            speed = length(body.velocity - other_body.velocity)
            speed += abs(body.spin) * shape.reach + abs(other_body.spin) * other.reach
            if speed * (until_s - now_s) < graze_depth(shape, other) / 2:
                continue
            is_hard = not is_dynamic or shape.elasticity * other.elasticity > 0
            give = 0.0 if is_hard else _GIVE * min(shape.half_width, other.half_width)
            other_path = path_of(other_body)
            time_s, manifold = time_of_impact(
                state.corners, shape, path, other, other_path, now_s, until_s, give
            )
            if time_s == math.inf or time_s > body.impact_s:
                continue
            if time_s == body.impact_s and (
                body.impact_shape != slot or comes_before(shapes[body.impact_other], other)
            ):
                continue
            if is_underfoot(other_body, manifold.normal):
                continue
            if is_one_way(shape, other):
                turns = pose_at(path, time_s).turn, pose_at(other_path, time_s).turn
                is_held = (
                    manifold.gap > -LANDED_DEPTH
                    or max(
                        earlier_contact(state.contacts, shape, other_slot),
                        earlier_contact(state.contacts, other, slot),
                    )
                    != NONE
                )
                if not (is_held and holds(shape, turns[0], other, turns[1], manifold.normal)):
                    continue
            body.impact_s, body.impact_shape, body.impact_other = time_s, slot, other_slot
            body.other_version = other_body.version
    if body.impact_s < math.inf and not body.is_pending:
        body.is_pending, state.pending[settings.pending] = True, index
        settings.pending += 1


@routine
def _resolve(state: State, first: int, from_s: float, until_s: float) -> int:
    bodies, settings = state.bodies, state.settings[0]
    body = bodies[first]
    time_s, slot, other_slot = body.impact_s, body.impact_shape, body.impact_other
    other_index = state.shapes[other_slot].body

    count, members = _gather(state, first, other_index, time_s)
    lack = DONE
    if count == NONE:
        lack = NEEDS_CONTACTS
    elif settings.touches + count > len(state.touches):
        lack = NEEDS_TOUCHES
    elif settings.waypoints + members > len(state.waypoints):
        lack = NEEDS_WAYPOINTS
    else:
        settings.now_s = time_s
        filter_contacts(state, count, time_s)
        list_contacts(state, state.new_contacts, count)
        index = first
        while index != NONE:
            advance(bodies[index], time_s)
            add_waypoint(state, bodies[index], time_s)
            index = bodies[index].next
        solve_group(state, state.new_contacts, first, time_s, from_s, until_s)
        _count_impact(state, count, slot, other_slot, until_s - from_s)

    index = first
    while index != NONE:
        member = bodies[index]
        member.place = NONE
        if lack == DONE:
            follow_motion(state, index)
            if member.is_frozen:
                member.velocity, member.spin = 0j, 0.0
            member.asleep, member.idle_s = False, 0.0
            member.version += 1
            for place in range(member.first_shape, member.end_shape):
                shape = state.shapes[state.movers[place]]
                _put_swept_box(state, shape, until_s)
                refit(state.moving, shape.leaf, shape.leaf + 1)
        index = member.next
    index = first if lack == DONE else NONE
    while index != NONE:
        _sweep(state, index, until_s, False)
        index = bodies[index].next
    return lack


@routine
def _count_impact(state: State, count: int, slot: int, other_slot: int, step_s: float) -> None:
    """Sees that a step ends: no pair may go on meeting for ever, or sinking bit by bit."""
    shape, other = state.shapes[slot], state.shapes[other_slot]
    body, other_body = state.bodies[shape.body], state.bodies[other.body]
    is_dynamic, depth, cost = other_body.kind == DYNAMIC, graze_depth(shape, other), 1
    is_squeezed = False
    for contact in state.new_contacts[:count]:
        beyond = state.shapes[contact.b].body
        is_firm = state.bodies[beyond].kind >= KINEMATIC and beyond != other.body
        is_squeezed |= is_firm and contact.impulse0 + contact.impulse1 > 0
    for contact in state.new_contacts[:count]:
        is_the_pair = contact.a + contact.b == slot + other_slot and slot in (contact.a, contact.b)
        if not (is_the_pair and contact.is_active):
            continue
        gives_way = other_body.kind == CHARACTER or (other_body.kind == KINEMATIC and is_squeezed)
        if contact.closing * step_s > depth and gives_way:
            body.crusher = other.body
        elif contact.closing * step_s > depth:
            cost = _IMPACTS_MAX // 4
        if other.body == GROUND or not (is_dynamic or gives_way):
            # Where either turns, the body sinks anew after each impact, so lift it back.
            sunk = -min(contact.gap0, contact.gap1) - depth / 2
            body.centre -= scaled(contact.normal, min(max(sunk, 0.0), 2 * depth))
            cost = _IMPACTS_MAX // 4 if sunk > 3 * depth and other.body == GROUND else cost
    lighter = other_body if is_dynamic and other_body.mass < body.mass else body
    lighter.impacts += cost
    if lighter.impacts >= _IMPACTS_MAX or other_body.is_frozen:
        body.is_frozen, other_body.is_frozen = True, is_dynamic


@routine
def _enlist(state: State, index: int, first: int, last: int) -> None:
    bodies = state.bodies
    body = bodies[index]
    body.root, body.next, body.first_contact, body.first_joint = first, NONE, NONE, NONE
    body.place = 0 if index == first else bodies[last].place + 1
    if index != first:
        bodies[last].next = index


@routine
def _gather(state: State, first: int, second: int, time_s: float) -> tuple[int, int]:
    """List an impact's group, nearest first. Returns how many contacts it has, and bodies."""
    bodies, shapes, found = state.bodies, state.shapes, state.found
    _enlist(state, first, first, first)
    index, last, count = first, first, 0
    if bodies[second].kind == DYNAMIC:
        _enlist(state, second, first, last)
        last = second
    while index != NONE:
        body = bodies[index]
        for link in range(body.first_link, body.end_link):
            joint = state.joints[state.links[link]]
            other_index = joint.a + joint.b - index
            other_body = bodies[other_index]
            if other_body.kind == DYNAMIC and other_body.place == NONE:
                if bodies[last].place + 1 >= _JOINED_GROUP_MAX:
                    continue
                _enlist(state, other_index, first, last)
                last = other_index
            if other_body.kind != DYNAMIC or other_body.place > body.place:
                joint.next, bodies[first].first_joint = bodies[first].first_joint, state.links[link]

        pose = pose_at(path_of(body), time_s)
        for place in range(body.first_shape, body.end_shape):
            slot = state.movers[place]
            shape = shapes[slot]
            box = grown(box_of(state.corners, shape, pose), NEAR)
            end = 0 if shape.is_sensor else candidates(state, shape, box, 0)
            sort_shapes(shapes, found, 0, end)
            for other_slot in found[:end]:
                other = shapes[other_slot]
                other_body = bodies[other.body]
                is_new = other_body.kind == DYNAMIC and other_body.place == NONE
                if other.is_sensor or NONE < other_body.place < body.place:
                    continue
                if is_new and bodies[last].place + 1 >= _GROUP_MAX:
                    continue
                other_pose = pose_at(path_of(other_body), time_s)
                manifold = collide(state.corners, shape, pose, other, other_pose)
                if manifold.gap > NEAR:
                    continue
                if count == len(state.new_contacts):
                    return NONE, 0
                if other_body.kind == DYNAMIC and other.body < index:
                    start_contact(state.new_contacts[count], other_slot, slot, flipped(manifold))
                else:
                    start_contact(state.new_contacts[count], slot, other_slot, manifold)
                count += 1
                if is_new:
                    _enlist(state, other.body, first, last)
                    last = other.body
        index = body.next
    return count, bodies[last].place + 1
