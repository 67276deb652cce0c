"""The kernels that pass values down the entity tree.

Each takes some rows of the tree, with parents before children, and beside them the row of each
one's parent, or -1.
"""

import math

from tailrace_runtime.arrays import Array
from tailrace_runtime.jit import kernel
from tailrace_scene.core.matrices import THINNEST

_SCALE_MAX = 1e12  # with sizes up to 1e9, all that follows from a matrix then stays finite


@kernel("b1(i8[::1], i8[::1])")
def find_depths(parents: Array, depths: Array) -> bool:
    """Finds every row's depth. The rows may be in any order. Returns False if there is a cycle."""
    for row in range(len(parents)):
        depths[row], above = 0, parents[row]
        while above >= 0:
            depths[row] += 1
            above = parents[above]
            if depths[row] > len(parents):
                return False
    return True


@kernel(
    "void(i8[::1], i8[::1], i8[::1], b1[::1], i8[::1], i8[::1], i8[::1], i8[::1], i8[::1], b1[::1])"
)
def inherit(
    rows: Array,
    parents: Array,
    own_bodies: Array,
    are_script_moved: Array,
    ids: Array,
    own_sort_orders: Array,
    depths: Array,
    sort_orders: Array,
    attached_body_ids: Array,
    moving: Array,
) -> None:
    """Passes down depth, sort order, attached body and whether each moves.

    The first four arrays go together, and the rest have the tree's rows.
    """
    for n in range(len(rows)):
        row, parent = rows[n], parents[n]
        depths[row], sort_orders[row], attached_body_ids[row] = 0, own_sort_orders[row], 0
        moving[row] = are_script_moved[n] or own_bodies[n] >= 0
        if parent >= 0:
            depths[row], attached_body_ids[row] = depths[parent] + 1, attached_body_ids[parent]
            sort_orders[row] += sort_orders[parent]
            moving[row] |= moving[parent]
        if own_bodies[n] >= 0:
            attached_body_ids[row] = ids[row]


@kernel("void(i8[::1], i8[::1], i8[::1])")
def fill_from_above(rows: Array, parents: Array, values: Array) -> None:
    """Each negative value becomes its parent's, or 0 at the top."""
    for n in range(len(rows)):
        if values[rows[n]] < 0:
            values[rows[n]] = values[parents[n]] if parents[n] >= 0 else 0


@kernel("void(i8[::1], i8[::1], f8[::1])")
def multiply_down(rows: Array, parents: Array, values: Array) -> None:
    """Each value is multiplied by its parent's."""
    for n in range(len(rows)):
        if parents[n] >= 0:
            values[rows[n]] *= values[parents[n]]


@kernel(
    "UniTuple(i8, 2)(i8[::1], i8[::1], f8[:,::1], f8[::1], f8[:,::1], "
    "f8[:,::1], f8[::1], b1[::1], i8[::1])"
)
def compose_down(
    rows: Array,
    anchors: Array,
    positions: Array,
    rotations: Array,
    stretches: Array,
    matrices: Array,
    world_rotations: Array,
    flat: Array,
    flipped: Array,
) -> tuple[int, int]:
    """Composes world matrices and rotations from the top down.

    Returns a row whose scale is out of range or -1, and how many rows it wrote to `flipped`. Those
    are the rows that have become flat, or have ceased to be.
    """
    lost, flips = -1, 0
    for n in range(len(rows)):
        row, anchor = rows[n], anchors[n]
        rotation = rotations[row]
        cos, sin = math.cos(rotation), math.sin(rotation)
        own, stretch = matrices[row], stretches[row]
        for axis in (0, 2):
            own[axis] = cos * stretch[axis] - sin * stretch[axis + 1]
            own[axis + 1] = sin * stretch[axis] + cos * stretch[axis + 1]
        own[4], own[5] = positions[row, 0], positions[row, 1]
        if anchor >= 0:
            above = matrices[anchor]
            for axis in (0, 2, 4):
                x, y = own[axis], own[axis + 1]
                own[axis] = above[0] * x + above[2] * y
                own[axis + 1] = above[1] * x + above[3] * y
            own[4] += above[4]
            own[5] += above[5]
            mirrored = above[0] * above[3] < above[1] * above[2] and not flat[anchor]
            rotation = world_rotations[anchor] + (-rotation if mirrored else rotation)
        world_rotations[row] = rotation
        longest = max(abs(own[0]), abs(own[1]), abs(own[2]), abs(own[3]))
        if not longest < _SCALE_MAX and lost < 0:
            lost = row
        area = abs(own[0] * own[3] - own[1] * own[2])  # the rest is as in `has_area`
        is_flat = not area > THINNEST * longest * max(longest, 1.0)
        is_flat = is_flat or (anchor >= 0 and flat[anchor])
        if is_flat != flat[row]:
            flipped[flips] = row
            flips += 1
        flat[row] = is_flat
    return lost, flips
