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
        # The rider is the shape that lies on the side, and `up` is that side's normal.
        is_on_a = shapes[support.a].first <= support.face < shapes[support.a].end
        rider, up = (support.b, support.normal) if is_on_a else (support.a, -support.normal)
        height = dot(support.point0, up) - (0 if is_on_a else support.gap0) + _FLUSH

        floor = state.bodies[shapes[support.a + support.b - rider].body]
        if (
            state.bodies[shapes[rider].body].kind != DYNAMIC
            and floor.end_shape < floor.first_shape + 2
        ):
            continue  # only one body's own pieces make a surface for what is not dynamic

        following = shapes[rider].first_neighbour
        while following != NONE:
            contact = contacts[following]
            rider_is_a = contact.a == rider
            following = contact.next_of_a if rider_is_a else contact.next_of_b
            outward = -contact.normal if rider_is_a else contact.normal
            if (
                outward == up
                or not contact.is_active
                or state.bodies[shapes[contact.a].body].asleep
            ):
                continue
            point0, point1 = contact.point0, contact.point1
            if rider_is_a:
                point0 -= scaled(outward, contact.gap0)
                point1 -= scaled(outward, contact.gap1)
            piece = shapes[contact.b if rider_is_a else contact.a]
            if min(dot(point0, up), dot(point1, up)) > height or piece.end - piece.first == 1:
                continue

            pose = pose_at(path_of(state.bodies[piece.body]), time_s)
            exposed = face_toward(corners, piece, up * pose.turn.conjugate())
            if exposed == contact.face or _top(corners, piece, pose, outward, up) > height:
                continue
            is_own_side = shapes[rider].first <= contact.face < shapes[rider].end
            if is_own_side and dot(outward, up) > dot(pose.turn * corners[exposed].normal, up):
                continue  # a spike under the rider, level with the floor
            body = state.bodies[piece.body]
            is_loose = body.entity != floor.entity and DYNAMIC in (body.kind, floor.kind)
            if is_loose and _top(corners, piece, pose, up, up) > height:
                continue  # it only stands beside the rider
            rider_pose = pose_at(path_of(state.bodies[shapes[rider].body]), time_s)
            manifold = against_face(corners, piece, pose, exposed, shapes[rider], rider_pose)
            if manifold.face == NONE or min(manifold.gap0, manifold.gap1) > NEAR:
                contact.is_active = False
            elif manifold.gap > min(contact.gap0, contact.gap1, support.gap0, support.gap1) - NEAR:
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
