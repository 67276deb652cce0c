"""Colliders, joints and contacts. A space is never synced here: that would change later ticks."""

import numpy as np
import pymunk
from pymunk import batch

from tailrace_runtime.arrays import Array
from tailrace_runtime.sections.debug import ColliderKind, PhysicsSection
from tailrace_scene.art.matrices import apply
from tailrace_sim.physics.space import Space
from tailrace_sim.world.components import JOINT_KINDS
from tailrace_sim.world.entities import Entities
from tailrace_sim.world.table import Ids

_CONTACT = (
    batch.ArbiterFields.NORMAL
    | batch.ArbiterFields.CONTACT_COUNT
    | batch.ArbiterFields.POINT_A_1
    | batch.ArbiterFields.POINT_A_2
)  # the count is packed by itself, and the rest as normal, first point, second point


def physics_section(entities: Entities, space: Space) -> PhysicsSection:
    colliders, joints = entities.colliders, entities.joints
    ends = (
        _anchors_in_world(entities, joints.body, joints.anchors[:, :2]),
        _anchors_in_world(entities, joints.other, joints.anchors[:, 2:]),
    )
    is_motor = joints.kind == JOINT_KINDS.index("motor")
    kinds, is_figure = _kinds(entities, space), entities.polygons.rows(colliders.ids) >= 0
    has_area = ~entities.hierarchy.flat[entities.tree.rows(colliders.ids)]
    is_figure, is_rounded = is_figure & has_area, ~is_figure & has_area
    edges = [
        apply(entities.hierarchy.matrices[entities.tree.row(i)], entities.figures[i].segments)
        for i in colliders.ids[is_figure].tolist()
    ]
    return PhysicsSection(
        outlines=entities.outlines(entities.shapes.rows(colliders.ids[is_rounded]))[0],
        kinds=kinds[is_rounded],
        one_way=colliders.one_way[is_rounded],
        edges=np.concatenate([np.empty((0, 4)), *edges]),
        edge_kinds=np.repeat(kinds[is_figure], list(map(len, edges))),
        joints=np.concatenate(ends, axis=1)[~is_motor],
        motors=entities.transforms.position[entities.tree.rows(joints.body[is_motor])],
        contacts=np.concatenate([_solved_contacts(space), _footholds(entities, space)]),
    )


def _kinds(entities: Entities, space: Space) -> Array:
    asleep = [entity_id for entity_id, body in space.bodies.items() if body.is_sleeping]
    of_bodies = np.select(
        [entities.bodies.kinematic, np.isin(entities.bodies.ids, asleep)],
        [ColliderKind.KINEMATIC, ColliderKind.SLEEPING],
        ColliderKind.DYNAMIC,
    )
    carriers = entities.hierarchy.carriers[entities.tree.rows(entities.colliders.ids)]
    kinds: Array = np.append(of_bodies, ColliderKind.STATIC)[carriers]  # no carrier is row -1
    kinds[entities.colliders.sensor] = ColliderKind.SENSOR
    return kinds


def _anchors_in_world(entities: Entities, body_ids: Ids, anchors: Array) -> Array:
    rows, placed = entities.tree.rows(body_ids), anchors.copy()
    on_body = rows >= 0
    angle, (x, y) = entities.transforms.rotation[rows[on_body]], anchors[on_body].T
    cos, sin = np.cos(angle), np.sin(angle)
    turned = np.stack([cos * x - sin * y, sin * x + cos * y], axis=1)
    placed[on_body] = entities.transforms.position[rows[on_body]] + turned
    return placed


def _solved_contacts(space: Space) -> Array:
    buffer = batch.Buffer()
    batch.get_space_arbiters(space.pymunk, _CONTACT, buffer)
    counts = np.frombuffer(buffer.int_buf(), np.uintp)
    normal, first, second = np.hsplit(np.frombuffer(buffer.float_buf()).reshape(-1, 6), 3)
    # Which collider of a pair comes first is arbitrary, so show the normal that points upward.
    normal = np.where(normal[:, 1:] < 0, -normal, normal)
    return np.concatenate(
        [np.hstack([first, normal])[counts > 0], np.hstack([second, normal])[counts > 1]]
    )


def _footholds(entities: Entities, space: Space) -> Array:
    """pymunk solves no contact between a character and its ground."""
    found, table = [], entities.characters
    for entity_id, ground_id in zip(table.ids.tolist(), table.ground.tolist(), strict=True):
        for own in space.shapes.get(entity_id, ()):
            assert isinstance(own, pymunk.Circle | pymunk.Segment | pymunk.Poly)
            foot = own.bb.center().x, own.bb.bottom + own.radius
            if (ground := space.shape_near(ground_id, foot)) is not None:
                nearest = ground.point_query(foot)
                found.append((*nearest.point, *nearest.gradient))
    return np.reshape(found, (-1, 4))
