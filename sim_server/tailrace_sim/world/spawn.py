"""From the scene's entity tree to rows in the tables."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from tailrace_scene.color import rgba_bytes
from tailrace_scene.limits import LAYER_COUNT
from tailrace_scene.model.entity import Entity
from tailrace_scene.model.scene import Scene
from tailrace_scene.model.scripts import ScriptUse
from tailrace_sim.world.components import NO_ENTITY, NO_FLUID
from tailrace_sim.world.entities import Entities
from tailrace_sim.world.table import Ids, Table

ALL_LAYERS = (1 << LAYER_COUNT) - 1


def spawn(entities: Entities, scene: Scene, roots: Sequence[Entity]) -> list[tuple[int, ScriptUse]]:
    """Add trees of entities, with IDs in the file's order. Returns the scripts that they name."""
    records: dict[Table, list[tuple[Any, ...]]] = defaultdict(list)
    scripts: list[tuple[int, ScriptUse]] = []
    fluids = {name: index for index, name in enumerate(scene.fluids)}

    def add(entity: Entity, index: int, parent: int, layer: int) -> None:
        own_id = entities.next_id
        entities.next_id += 1
        if entity.layer is not None:
            layer = scene.layer_number(entity.layer)
        name = entity.name or f"#{index}"
        records[entities.tree].append((own_id, parent, name, layer, entity.sort_order))
        stretch = entity.scale[0], 0, 0, entity.scale[1]
        rotation = math.radians(entity.rotation_deg)
        records[entities.transforms].append((own_id, entity.position, rotation, stretch))
        if shape := entity.shape:
            records[entities.shapes].append((own_id, shape.rounded_box(), rgba_bytes(entity.color)))
        if collider := entity.collider:
            mask = ALL_LAYERS if collider.mask is None else scene.layer_mask(collider.mask)
            records[entities.colliders].append(
                (own_id, collider.friction, collider.elasticity, mask)
            )
        if body := entity.body:
            fluid = NO_FLUID if body.carried_by is None else fluids[body.carried_by]
            kinematic = body.kind == "kinematic"
            records[entities.bodies].append(
                (own_id, kinematic, body.density or 1, body.mass or 0, fluid)
            )
            spin = math.radians(body.angular_velocity_deg)
            records[entities.motion].append((own_id, body.velocity, spin))
        scripts.extend((own_id, use) for use in entity.scripts)
        for child_index, child in enumerate(entity.children):
            add(child, child_index, own_id, layer)

    for root_index, root in enumerate(roots):
        add(root, root_index, NO_ENTITY, 0)

    new_bodies = records.pop(entities.bodies, [])
    for table, rows in records.items():
        table.insert(rows)
    _move_to_world_space(
        entities, entities.tree.rows(np.array([row[0] for row in new_bodies], np.int64))
    )
    entities.bodies.insert(new_bodies)
    return scripts


def _move_to_world_space(entities: Entities, rows: Ids) -> None:
    """Fold their ancestors' transforms into those of entities that are about to become bodies."""
    rows = rows[entities.tree.parent[rows] != NO_ENTITY]
    if not len(rows):
        return
    matrices, rotations = entities.hierarchy.matrices[rows], entities.hierarchy.rotations[rows]
    cos, sin = np.cos(rotations), np.sin(rotations)
    a, b, c, d = matrices[:, :4].T
    unturned = cos * a + sin * b, cos * b - sin * a, cos * c + sin * d, cos * d - sin * c
    entities.transforms.position[rows] = matrices[:, 4:]
    entities.transforms.rotation[rows] = rotations
    entities.transforms.stretch[rows] = np.stack(unturned, axis=1)
    entities.transforms.version += 1
