"""From rows of the joints table to pymunk's constraints."""

import math

import pymunk

from tailrace_sim.world.components import JOINT_KINDS, Joints


def make_joint(
    table: Joints, row: int, own: pymunk.Body, other: pymunk.Body
) -> pymunk.Constraint | None:
    """None if neither body can be moved by it, which pymunk cannot solve."""
    kind, bodies = JOINT_KINDS[table.kind[row]], (own, other)
    weights = (
        body.moment if kind == "motor" else body.mass
        for body in bodies
        if body.body_type == body.DYNAMIC
    )
    if own is other or not any(map(math.isfinite, weights)):
        return None
    own_x, own_y, other_x, other_y = table.anchors[row].tolist()
    ends = own, other, (own_x, own_y), (other_x, other_y)
    first, second, third = table.numbers[row].tolist()
    joint: pymunk.Constraint
    if kind == "pivot":
        joint = pymunk.PivotJoint(*ends)
    elif kind == "pin":
        joint = pin = pymunk.PinJoint(*ends)
        pin.distance = first
    elif kind == "slide":
        joint = pymunk.SlideJoint(*ends, first, second)
    elif kind == "spring":
        joint = pymunk.DampedSpring(*ends, first, second, third)
    else:
        joint = pymunk.SimpleMotor(own, other, first)
        joint.max_force = second if second > 0 else math.inf
    joint.collide_bodies = bool(table.collide[row])
    return joint
