"""The sections for drawn components, such as sprites and tiles.

A world with none has none of them.
"""

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Self, TypeVar, cast

import numpy as np

from tailrace_runtime.arrays import Array, bytes_array
from tailrace_runtime.sections.files import FileSection
from tailrace_runtime.snapshot import Section, Snapshot
from tailrace_scene.core.drawable import Drawable
from tailrace_scene.core.spec import Spec
from tailrace_scene.core.view import Point
from tailrace_scene.features.shapes.style import Contour, Fill
from tailrace_scene.model.library import Art, Library

D = TypeVar("D", bound=Drawable)
Other = TypeVar("Other", bound=Drawable)

_RANK_STEP = 2.0**-21  # so that the most entities that a world has fit between two IDs


@dataclass(frozen=True, eq=False)
class ArtSection(Section):
    """The scene keys that art depends on, such as its atlases, and the seed."""

    document: Array  # JSON
    seed: Array


@dataclass(frozen=True, eq=False)
class AnimatedSection(Section):
    """The game's time, for what changes with it, as an animation does.

    It stops once the last of those is over, so that a still world is not drawn again.
    """

    tick: Array  # with a fraction, after slow motion


def game_ticks(snapshot: Snapshot) -> float:
    """The time to draw a snapshot's animations at. `Snapshot.tick` goes on in a pause."""
    section = snapshot.all(AnimatedSection).get("")
    return 0 if section is None else float(section.tick)


def library_of(snapshot: Snapshot) -> Library:
    """The art Library for a section, cached for as long as that section lives."""
    kept = vars(section := snapshot.one(ArtSection))
    if "library" not in kept:
        files, art = snapshot.all(FileSection), Art.model_validate_json(section.document.tobytes())
        kept["library"] = Library(art, lambda key: files[key].read())
    library: Library = kept["library"]
    return library


@dataclass(frozen=True, eq=False)
class RowsSection(Section):
    """The instances of one drawn component, a row for each.

    It is named by its part of a Partition and the component's key, such as "still sprite". Its
    specs and its poses have the same name.
    """

    ids: Array
    sort_orders: Array
    ties: Array  # decides within a sort order
    layers: Array
    colors: Array
    materials: Array
    groups: Array  # these three as for shapes
    kinds: Array  # an index into the specs
    since: Array  # the tick of game time that an animation or an emitter counts from
    played_ms: Array  # how far an animation had come by then

    @cached_property
    def materials_used(self) -> set[int]:
        return set(np.unique(self.materials).tolist())

    @cached_property
    def are_painted(self) -> Array:
        """Which have a material, or a colour that is not wholly transparent."""
        found: Array = (self.colors[:, 3] > 0) | (self.materials > 0)
        return found

    def places(self, rows: Array) -> tuple[Array, Array, Array]:
        """Each instance's place in a draw list."""
        return self.sort_orders[rows], self.ties[rows], self.layers[rows]


@dataclass(frozen=True, eq=False)
class SpecsSection(Section, Generic[D]):
    """The distinct specs of a RowsSection."""

    lines: Array  # UTF-8: each as it is encoded, on a line of its own

    @classmethod
    def of(cls, specs: Sequence[Spec[D]]) -> Self:
        section = cls(bytes_array("\n".join([spec.encoded for spec in specs]).encode()))
        # So that this process need not decode what it has just encoded.
        vars(section)["_all"] = specs
        return section

    def typed(self, model: type[Other]) -> "SpecsSection[Other]":
        """The same section, with its specs decoded as the component that its name says."""
        if "_all" not in (kept := vars(self)):
            lines = self.lines.tobytes().decode().split("\n")
            kept["_all"] = [Spec.decode(model, line) for line in lines]
        return cast("SpecsSection[Other]", self)

    @property
    def all(self) -> Sequence[Spec[D]]:
        """The specs, in the order that `RowsSection.kinds` counts."""
        specs: Sequence[Spec[D]] = vars(self)["_all"]
        return specs

    def values(self) -> list[D]:
        return [spec.value for spec in self.all]


@dataclass(frozen=True, eq=False)
class OrderSection(Section):
    """The entities that are sorted by Y. Within a sort order, each tree has its root's place."""

    ids: Array  # in order
    roots: Array
    ranks: Array  # within its root's tree, from the back

    def reordered(self, ties: Array) -> Array:
        """Some ties, which are entities' IDs and perhaps a fraction, as this order has them."""
        ids = ties.astype(np.int64)
        rows = np.minimum(self.ids.searchsorted(ids), len(self.ids) - 1)
        moved = self.roots[rows] + (self.ranks[rows] + (ties - ids)) * _RANK_STEP
        return np.where(self.ids[rows] == ids, moved, ties)


class FigureSpec(Drawable):
    """A polygon, fill or contour to draw, in its entity's space. It is made from shapes."""

    key = "figure"
    has_own_colors = True

    wkb: str
    """Its geometry as well-known binary, in hexadecimal."""
    is_filled: bool = True
    is_crisp: bool = False
    """Its edges are not smoothed, so that it meets its neighbours without a seam."""
    fill: Fill | None = None
    contour: Contour | None = None


class Role(enum.IntEnum):
    """What a draw group is for."""

    PLAIN = 0
    MASKED = 1
    MASK = 2
    """It draws the mask of its parent group."""


@dataclass(frozen=True, eq=False)
class GroupsSection(Section):
    """The draw groups: trees with a scissor, parallax or a mask.

    Row 0 is the world, and parents come first.
    """

    parents: Array
    roles: Array
    ids: Array
    sort_orders: Array
    scissors: Array  # (n, 8): four corners in the world, or NaN
    parallax: Array  # (n, 2)
    origins: Array  # (n, 2): of the parallax, in the world
    masks: Array  # (n, 3): strength, whether by all channels, and whether inverted

    @cached_property
    def total_parallax(self) -> Array:
        """Each group's parallax, multiplied by that of the groups above it."""
        total_parallax = self.parallax.copy()
        for row, parent in enumerate(self.parents.tolist()):
            total_parallax[row] *= total_parallax[parent]
        return total_parallax

    def shifts(self, centre: Point, pixel: float = 0) -> Array:
        """How far parallax moves each one's picture, in whole `pixel`s if that is given."""
        shifts = np.zeros((len(self.parents), 2))
        lags = 1 - self.parallax
        if lags.any():
            offsets = centre - self.origins
            for row, parent in enumerate(self.parents.tolist()):
                shifts[row] = shifts[parent] + lags[row] * (offsets[row] - shifts[parent])
        return np.floor(shifts / pixel + 0.500001) * pixel if pixel else shifts
