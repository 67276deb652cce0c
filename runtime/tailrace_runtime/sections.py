"""The kinds of section in a snapshot. Grids have row 0 at the bottom, as OpenGL does."""

import enum
import itertools
from dataclasses import dataclass, field
from typing import ClassVar, Self, get_args

import numpy as np

from tailrace_runtime.arrays import Array
from tailrace_scene.view import Fit, Lens, Turn

_versions = itertools.count(1)


@dataclass(frozen=True, eq=False)
class Section:
    """Arrays that nobody changes. A new section has a version that no earlier one had."""

    KINDS: ClassVar[dict[str, type["Section"]]] = {}

    version: int = field(default_factory=lambda: next(_versions), kw_only=True)

    def __init_subclass__(cls) -> None:
        Section.KINDS[cls.__name__] = cls

    def arrays(self) -> dict[str, Array]:
        return {name: value for name, value in vars(self).items() if name != "version"}


@dataclass(frozen=True, eq=False)
class CameraSection(Section):
    framing: Array  # x, y, height, aspect, and then its bounds if it has any
    modes: Array  # the indices of its fit and its turn
    background: Array  # straight RGBA, 0 to 1

    @classmethod
    def of(cls, lens: Lens, background: tuple[float, ...]) -> Self:
        modes = get_args(Fit).index(lens.fit), get_args(Turn).index(lens.turn)
        framing = np.array(
            [*lens.position, lens.height, lens.aspect, *(lens.bounds or ())], np.float64
        )
        return cls(framing, np.array(modes), np.array(background))

    def lens(self) -> Lens:
        x, y, height, aspect, *bounds = self.framing.tolist()
        fit, turn = self.modes.tolist()
        modes = get_args(Fit)[fit], get_args(Turn)[turn]
        return Lens((x, y), height, aspect, *modes, tuple(bounds) or None)


@dataclass(frozen=True, eq=False)
class ShapesSection(Section):
    """Shapes, but for where they are: the PosesSection of the same name has that."""

    ids: Array
    sort_orders: Array
    layers: Array
    boxes: Array  # (n, 3): half width, half height, radius
    colors: Array  # (n, 4): straight RGBA bytes


@dataclass(frozen=True, eq=False)
class PosesSection(Section):
    matrices: Array  # (n, 6): from each shape's own space to the world


@dataclass(frozen=True, eq=False)
class FluidSection(Section):
    rect: Array
    sort_order: Array
    color: Array  # of the clear water: straight RGBA, 0 to 1
    dye: Array  # (rows, columns, 3) float16, premultiplied


@dataclass(frozen=True, eq=False)
class DistanceSection(Section):
    """What a worker needs to draw a distance field itself."""

    rect: Array
    cells: Array
    layer_mask: Array
    far: Array
    reach: Array


@dataclass(frozen=True, eq=False)
class ValuesSection(Section):
    """A painted field."""

    values: Array  # (rows, columns) float16


@dataclass(frozen=True, eq=False)
class FieldStyleSection(Section):
    """How to show the field of the same name."""

    rect: Array
    sort_order: Array
    value_range: Array
    colors: Array  # (stops, 4): straight RGBA, 0 to 1
    contours: Array  # the spacing, or 0 for none


class ColliderKind(enum.IntEnum):
    STATIC = 0
    DYNAMIC = 1
    SLEEPING = 2
    KINEMATIC = 3
    SENSOR = 4


@dataclass(frozen=True, eq=False)
class PhysicsSection(Section):
    """For the debug view, and all in world space."""

    outlines: Array  # of the colliders, as in `tailrace_scene.outline`
    kinds: Array  # a ColliderKind for each
    one_way: Array
    joints: Array  # (n, 4): the two anchors
    motors: Array  # (n, 2)
    contacts: Array  # (n, 4): a point and a unit normal


@dataclass(frozen=True, eq=False)
class FlowSection(Section):
    """For the debug view: a fluid's velocity at the points of a square grid."""

    points: Array
    velocities: Array
    spacing: Array


@dataclass(frozen=True, eq=False)
class TimesSection(Section):
    """For the debug view: how long each stage of a tick takes."""

    stages: Array  # UTF-8, a name on each line
    means_s: Array
    ticks: Array  # how many were timed
