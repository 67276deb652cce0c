"""Makes a surface of many pieces act as one.

A shape that lies on one piece meets the next at its corner, or at a side that the first one covers,
and would be stopped or deflected there. Whatever is not in front of a side that the shape already
touches cannot be what it meets, so such a contact is made again with the piece's exposed side. This
needs no knowledge of how the pieces were built, and holds while they move or are carved.
"""

import math

from tailrace_runtime.arrays import Array
from tailrace_runtime.jit import routine
from tailrace_sim.physics.collision.manifolds import Manifold, against_face, face_toward, flipped
from tailrace_sim.physics.records import DYNAMIC, NEAR, NONE, SLOP, State
from tailrace_sim.physics.vectors import Pose, Record, dot, path_of, pose_at, scaled

_FLUSH = SLOP  # units; a step up of less than this is a seam
_PARALLEL = 1 - 1e-5  # a cosine


@routine
def put_manifold(contact: Record, manifold: Manifold) -> None:
    contact.normal, contact.count, contact.face = manifold.normal, manifold.points, manifold.face
    contact.point0, contact.gap0 = manifold.point0, manifold.gap0
    contact.point1, contact.gap1 = manifold.point1, manifold.gap1


@routine
def link_neighbours(shapes: Array, contacts: Array, count: int) -> None:
    """List each shape's contacts."""
    for index in range(count):
        shapes[contacts[index].a].first_neighbour = shapes[contacts[index].b].first_neighbour = NONE
    for index in range(count):
        contact = contacts[index]
        a, b = shapes[contact.a], shapes[contact.b]
        contact.next_of_a, contact.next_of_b = a.first_neighbour, b.first_neighbour
        a.first_neighbour = b.first_neighbour = index


@routine
def smooth_seams(state: State, contacts: Array, count: int, time_s: float) -> None:
    """After `link_neighbours`. A contact that is only with a seam is made inactive."""
    shapes, corners = state.shapes, state.corners
    for index in range(count):
        support = contacts[index]
        if support.face == NONE or not support.is_active or min(support.gap0, support.gap1) > NEAR:
            continue
        for is_on_a in True, False:
            # The rider is the shape that lies on a side, and `up` is that side's normal.
            floor, rider = (support.a, support.b) if is_on_a else (support.b, support.a)
            up = support.normal if is_on_a else -support.normal
            shape, body = shapes[floor], state.bodies[shapes[floor].body]
            is_one_piece = body.end_shape < body.first_shape + 2
            if is_one_piece and state.bodies[shapes[rider].body].kind != DYNAMIC:
                continue  # only one body's own pieces make a surface for what is not dynamic
            if not shape.first <= support.face < shape.end:  # then two sides must lie flat
                if support.count == 1 or abs(support.gap0 - support.gap1) > _FLUSH:
                    continue
                turn = pose_at(path_of(body), time_s).turn
                side = turn * corners[face_toward(corners, shape, up * turn.conjugate())].normal
                if dot(side, up) < _PARALLEL:
                    continue
                up = side
            height = (dot(support.point0, up) + dot(support.point1, up)) / 2 + _FLUSH
            height -= 0 if is_on_a else (support.gap0 + support.gap1) / 2

            following = shapes[rider].first_neighbour
            while following != NONE:
                contact, is_other = contacts[following], following != index
                rider_is_a = contact.a == rider
                following = contact.next_of_a if rider_is_a else contact.next_of_b
                # How high it meets the other piece. Nearly every contact is let be at this point.
                rise = dot(contact.normal, up) if rider_is_a else 0.0
                low = dot(contact.point0, up) + rise * contact.gap0
                low = min(low, dot(contact.point1, up) + rise * contact.gap1)
                if low <= height and is_other and contact.is_active:
                    sunk = min(support.gap0, support.gap1)
                    _smooth(state, contact, rider, shape.body, up, height, sunk, time_s)


@routine
def _smooth(
    state: State,
    contact: Record,
    rider_slot: int,
    floor: int,
    up: complex,
    height: float,
    sunk: float,
    time_s: float,
) -> None:
    """One more contact of a rider that lies on a body, at a height along `up`."""
    bodies, corners, rider_is_a = state.bodies, state.corners, contact.a == rider_slot
    rider, piece = state.shapes[rider_slot], state.shapes[contact.a + contact.b - rider_slot]
    outward = -contact.normal if rider_is_a else contact.normal
    if outward == up or piece.end - piece.first == 1 or bodies[state.shapes[contact.a].body].asleep:
        return
    pose = pose_at(path_of(bodies[piece.body]), time_s)
    exposed = face_toward(corners, piece, up * pose.turn.conjugate())
    if exposed == contact.face or _top(corners, piece, pose, outward, up) > height:
        return
    is_riders_side = rider.first <= contact.face < rider.end
    if is_riders_side and dot(outward, up) > dot(pose.turn * corners[exposed].normal, up):
        return  # a spike under the rider, level with the floor
    is_loose = piece.body != floor and DYNAMIC in (bodies[piece.body].kind, bodies[floor].kind)
    if is_loose and _top(corners, piece, pose, up, up) > height:
        return  # it only stands beside the rider
    rider_pose = pose_at(path_of(bodies[rider.body]), time_s)
    manifold = against_face(corners, piece, pose, exposed, rider, rider_pose)
    if manifold.face == NONE or min(manifold.gap0, manifold.gap1) > NEAR:
        contact.is_active = False
    elif manifold.gap > min(contact.gap0, contact.gap1, sunk) - NEAR:
        put_manifold(contact, flipped(manifold) if rider_is_a else manifold)


@routine
def _top(corners: Array, piece: Record, pose: Pose, outward: complex, up: complex) -> float:
    """How high the corner or side of a piece that faces outward reaches."""
    furthest = top = -math.inf
    for index in range(piece.first, piece.end):
        furthest = max(furthest, dot(pose.turn * corners[index].point, outward))
    for index in range(piece.first, piece.end):
        point = pose.turn * corners[index].point
        if dot(point, outward) > furthest - 1e-9:
            top = max(top, dot(pose.origin + point + scaled(outward, piece.radius), up))
    return top
