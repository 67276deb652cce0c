"""The tables that entities are made of."""

import numpy as np

from tailrace_runtime.arrays import Array
from tailrace_sim.world.table import Table, column

NO_ENTITY = 0  # IDs count from 1
NO_FLUID = -1


class Tree(Table):
    """A row for every entity."""

    parent: Array = column(np.int64)
    name: Array = column(object)  # "#" and its index among its siblings, if it has none
    layer: Array = column(np.uint8)
    sort_order: Array = column(np.int64)  # its own share


class Transforms(Table):
    """The same rows as Tree: translate * rotate * stretch, in the parent's space.

    A body's is in world space, so its stretch also holds whatever its ancestors did to it.
    """

    position: Array = column(np.float64, 2)
    rotation: Array = column(np.float64)  # radians
    stretch: Array = column(np.float64, 4)  # a, b, c, d as in Affine; a scale is (x, 0, 0, y)


class Shapes(Table):
    box: Array = column(np.float64, 3)  # half width, half height, corner radius
    color: Array = column(np.uint8, 4)


class Colliders(Table):
    friction: Array = column(np.float64)
    elasticity: Array = column(np.float64)
    mask: Array = column(np.int64)


class Bodies(Table):
    kinematic: Array = column(np.bool_)
    density: Array = column(np.float64)
    mass: Array = column(np.float64)  # 0 where density decides
    carried_by: Array = column(np.int64)  # an index into the scene's fluids, or NO_FLUID


class Motion(Table):
    """The same rows as Bodies. It changes every tick, and so has a version of its own."""

    velocity: Array = column(np.float64, 2)
    spin: Array = column(np.float64)  # radians per second
