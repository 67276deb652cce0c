"""Islands: dynamic bodies that touch or are joined. Each is solved alone, and sleeps as one."""

import math

from tailrace_engine.features.physics.dynamics.group_rows import list_contacts
from tailrace_engine.features.physics.dynamics.groups import solve_group
from tailrace_engine.features.physics.dynamics.paths import follow_motion, is_moving, top_speed
from tailrace_engine.features.physics.records import (
    DYNAMIC,
    IDLE_SPEED,
    NONE,
    State,
    add_touch,
    has_listener,
    signature,
)
from tailrace_engine.features.physics.vectors import length, scaled
from tailrace_runtime.arrays import Array
from tailrace_runtime.jit import kernel, routine


@routine
def _root(bodies: Array, index: int) -> int:
    while bodies[index].root != index:
        bodies[index].root = bodies[bodies[index].root].root
        index = bodies[index].root
    return index


@routine
def _join(bodies: Array, one: int, other: int) -> None:
    if bodies[one].kind == DYNAMIC and bodies[other].kind == DYNAMIC:
        one, other = _root(bodies, one), _root(bodies, other)
        bodies[max(one, other)].root = min(one, other)


@routine
def find_islands(state: State) -> None:
    """An island's root is its first body. This lists its bodies, and empties its other lists."""
    bodies, shapes = state.bodies, state.shapes
    for index in range(len(bodies)):
        body = bodies[index]
        body.root, body.next, body.first_contact, body.first_joint = index, NONE, NONE, NONE
    for index in range(state.settings[0].contacts):
        _join(bodies, shapes[state.contacts[index].a].body, shapes[state.contacts[index].b].body)
    for joint in state.joints:
        _join(bodies, joint.a, joint.b)
    for index in range(len(bodies) - 1, 0, -1):
        bodies[index].root = root = _root(bodies, index)
        if root != index:
            bodies[index].next, bodies[root].next = bodies[root].next, index


@routine
def wake_islands(state: State) -> None:
    """Wake each island that has a body awake, or a joint to one that moves."""
    bodies = state.bodies
    find_islands(state)
    for joint in state.joints:
        for one, other in (joint.a, joint.b), (joint.b, joint.a):
            if bodies[other].kind != DYNAMIC and is_moving(bodies[other]):
                bodies[one].asleep, bodies[one].idle_s = False, 0.0
    for body in bodies:
        if not body.asleep and bodies[body.root].asleep:
            bodies[body.root].asleep, bodies[body.root].idle_s = False, 0.0
    for body in bodies:
        if body.asleep and not bodies[body.root].asleep:
            body.asleep, body.idle_s = False, 0.0


@kernel(signature("void(State, f8, f8, f8)"), allocates=False)
def solve_islands(state: State, from_s: float, until_s: float, span: float) -> None:
    """Give every body its path for a step: forces first, and then contacts and joints.

    `span` is the step's length, as a share of what it would be at full speed.
    """
    bodies, settings, step_s = state.bodies, state.settings[0], until_s - from_s
    kept = math.exp(-settings.damping * step_s)
    for index in range(len(bodies)):
        body, motion = bodies[index], state.motions[index]
        body.lag = 0j
        if body.kind == DYNAMIC and not body.asleep:
            gain = scaled(settings.gravity + scaled(body.force, motion.per_mass), step_s)
            body.velocity, body.spin = motion.velocity, motion.spin
            motion.velocity = scaled(motion.velocity, kept) + gain
            motion.spin = motion.spin * kept + body.torque * motion.per_moment * step_s
            body.lag = gain if body.first_link == body.end_link else 0j
            if span < 1:
                # In flight, a velocity is the true one of half a full step later. With that kept
                # so, short steps follow the very parabola that full ones do.
                early = scaled(body.lag, (1 / span - 1) / 2)
                body.velocity -= early
                body.lag += early
    for contact in state.contacts[: settings.contacts]:
        if not contact.is_new:
            bodies[state.shapes[contact.a].body].lag = bodies[state.shapes[contact.b].body].lag = 0j

    find_islands(state)
    list_contacts(state, state.contacts, settings.contacts)
    for index in range(len(state.joints) - 1, -1, -1):
        joint = state.joints[index]
        root = bodies[bodies[joint.b if bodies[joint.b].kind == DYNAMIC else joint.a].root]
        joint.next, root.first_joint = root.first_joint, index

    for index in range(len(bodies)):
        root = bodies[index]
        if root.kind != DYNAMIC or root.root != index:
            continue
        if root.asleep:
            _keep_touching(state, root.first_contact, from_s, until_s)
            continue
        solve_group(state, state.contacts, index, from_s, from_s, until_s)
        member, idle_s = index, math.inf
        while member != NONE:
            body = bodies[member]
            if root.first_contact != NONE or root.first_joint != NONE:
                follow_motion(state, member)
            if settings.sleep_after_s < math.inf:
                rim = math.sqrt(body.moment / body.mass) if body.spin else 0.0
                speed = top_speed(body) + abs(body.spin) * rim + length(body.lag)
                is_idle = speed < IDLE_SPEED
                body.idle_s = body.idle_s + step_s if is_idle else 0.0
            member, idle_s = body.next, min(idle_s, body.idle_s)
        member = index if idle_s >= settings.sleep_after_s else NONE
        while member != NONE:
            body, motion = bodies[member], state.motions[member]
            body.velocity, body.spin, motion.velocity, motion.spin = 0j, 0.0, 0j, 0.0
            body.asleep, member = True, body.next


@routine
def _keep_touching(state: State, index: int, from_s: float, until_s: float) -> None:
    while index != NONE:
        contact = state.contacts[index]
        a, b = state.shapes[contact.a], state.shapes[contact.b]
        if contact.is_touching and has_listener(state, a, b):
            add_touch(state, a, b, from_s, until_s, contact.point0, contact.normal, 0.0)
        index = contact.next
