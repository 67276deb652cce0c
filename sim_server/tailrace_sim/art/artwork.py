"""Sprites, tiles, texts, particles, lights and figures, on their way to workers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from tailrace_runtime.arrays import Array, bytes_array
from tailrace_runtime.sections import Section
from tailrace_runtime.sections.art import ArtSection, Medium, RowsSection, SpecsSection
from tailrace_runtime.sections.shapes import PACES, Pace, PosesSection
from tailrace_scene.art.library import write_spec
from tailrace_sim.art.drawn_figures import DrawnFigures
from tailrace_sim.art.partition import Partition
from tailrace_sim.art.stagecraft import Stagecraft
from tailrace_sim.world.changes import ChangeReader
from tailrace_sim.world.components import Specs, Timed
from tailrace_sim.world.entities import Entities
from tailrace_sim.world.system import System
from tailrace_sim.world.table import Ids, sorted_ids


class Artwork(System):
    """It has no state. A section stays the same object while its content does."""

    name = "artwork"

    def __init__(self, entities: Entities, craft: Stagecraft, seed: int) -> None:
        self._entities, self._craft, self._seed = entities, craft, seed
        tables: dict[Medium, Specs | Timed] = {
            "tiles": entities.tiles,
            "sprites": entities.sprites,
            "texts": entities.texts,
            "particles": entities.particles,
            "lights": entities.lights,
            "grass": entities.grasses,
            "webs": entities.webs,
        }
        self._media = [
            *(_TableSections(entities, craft, medium, table) for medium, table in tables.items()),
            _FigureSections(entities, craft),
        ]

    def extract(self) -> Iterator[tuple[str, Section]]:
        entities = self._entities
        if (groups := self._craft.section()) is not None:
            yield "", groups
        if not any(map(len, (*entities.pictured.values(), entities.polygons, entities.styles))):
            return
        yield "", self._art
        for medium in self._media:
            yield from medium.extract()

    @cached_property
    def _art(self) -> ArtSection:
        library = self._entities.library
        section = ArtSection(bytes_array(write_spec(library.art).encode()), np.array(self._seed))
        vars(section)["library"] = library  # this end need not read what it has just written
        return section


class _MediumSections(ABC):
    """All the sprites, say, as the sections of each part of a Partition."""

    def __init__(self, entities: Entities, craft: Stagecraft, medium: Medium) -> None:
        self._entities, self._craft, self._medium = entities, craft, medium
        self._partition = Partition(self._select)
        self._rolls = {pace: _Roll() for pace in PACES}

    def extract(self) -> Iterator[tuple[str, Section]]:
        if self._is_empty():  # and its readers will start afresh if they fall far behind
            return
        changed, partition = self._take_changes(), self._partition
        # Even a stale row may name no group that has ceased to be.
        is_sound = self._rolls["still"].last_group < len(self._craft.all)
        for pace in partition.update(changed if is_sound else None):
            self._fill(pace)
        self._rolls["moving"].follow(self._entities)
        for pace, roll in self._rolls.items():
            if len(partition.ids[pace]):
                yield from ((f"{pace} {self._medium}", item) for item in roll.sections.values())
        yield from partition.stale_sections(f"still {self._medium}")

    @abstractmethod
    def _is_empty(self) -> bool: ...

    @abstractmethod
    def _take_changes(self) -> set[int] | None: ...

    @abstractmethod
    def _showing(self, ids: Ids | None) -> Ids:
        """Of some entities or of all, those that have anything to draw."""

    @abstractmethod
    def _columns(self, ids: Ids) -> tuple[dict[str, Array], Array]:
        """Most of the RowsSection of some that show, and each row's spec."""

    def _select(self, ids: Ids | None) -> tuple[Ids, Array]:
        ids = self._showing(ids)
        return ids, self._entities.hierarchy.moving[self._entities.tree.rows(ids)]

    def _fill(self, pace: Pace) -> None:
        columns, specs = self._columns(self._partition.ids[pace])
        tree, none = self._entities.tree, np.zeros(len(specs))
        layers = tree.layer[tree.rows(columns["ids"])]
        self._rolls[pace].fill(
            {"layers": layers, "since": none, "played_ms": none, **columns}, specs
        )
        self._rolls[pace].follow(self._entities)


class _TableSections(_MediumSections):
    def __init__(
        self, entities: Entities, craft: Stagecraft, medium: Medium, table: Specs | Timed
    ) -> None:
        super().__init__(entities, craft, medium)
        self._table = table
        self._edits = ChangeReader(craft.changes, entities.paints, table)

    def _is_empty(self) -> bool:
        return not len(self._table)

    def _take_changes(self) -> set[int] | None:
        changed = self._edits.take()
        # Grass on a carved region is in a group further out, whose number the region does not tell.
        return None if changed and self._medium == "grass" and self._craft.carve_groups else changed

    def _showing(self, ids: Ids | None) -> Ids:
        ids = self._table.ids if ids is None else ids[self._table.rows(ids) >= 0]
        rows, is_coverable = self._entities.tree.rows(ids), self._medium in ("tiles", "sprites")
        found: Ids = ids[self._craft.shown(rows) if is_coverable else self._craft.visible[rows]]
        return found

    def _columns(self, ids: Ids) -> tuple[dict[str, Array], Array]:
        entities, craft, table = self._entities, self._craft, self._table
        rows, painted, own = entities.tree.rows(ids), entities.paints.rows(ids), table.rows(ids)
        columns = {
            "ids": ids,
            "sort_orders": entities.hierarchy.sort_orders[rows],
            "ties": ids,
            "colors": entities.paints.color[painted],
            "materials": entities.paints.material[painted],
            "groups": craft.groups[rows],
        }
        if self._medium == "grass":  # it grows in what was carved, where the tree's art is hidden
            for entity_id, mask in craft.carve_groups.items():
                columns["groups"][ids == entity_id] = craft.all[craft.all[mask].parent].parent
        if isinstance(table, Timed):
            columns |= {"since": table.since[own], "played_ms": table.played_ms[own]}
        return columns, table.spec[own]


class _FigureSections(_MediumSections):
    def __init__(self, entities: Entities, craft: Stagecraft) -> None:
        super().__init__(entities, craft, "figures")
        self._figures = DrawnFigures(entities, craft)

    def _is_empty(self) -> bool:
        return not (len(self._entities.polygons) or len(self._entities.styles))

    def _take_changes(self) -> set[int] | None:
        return self._figures.update()

    def _showing(self, ids: Ids | None) -> Ids:
        drawn = self._figures.by_entity
        return sorted_ids(drawn if ids is None else [i for i in ids.tolist() if i in drawn])

    def _columns(self, ids: Ids) -> tuple[dict[str, Array], Array]:
        figures = [item for i in ids.tolist() for item in self._figures.by_entity[i]]
        types = np.int64, np.int64, np.float64, np.uint8, np.int32, np.int64, object
        *arrays, specs = (
            np.array([item[n] for item in figures], kind) for n, kind in enumerate(types)
        )
        names = "ids", "sort_orders", "ties", "colors", "materials", "groups"
        return dict(zip(names, arrays, strict=True)), specs


class _Roll:
    """The sections of one part of one medium."""

    def __init__(self) -> None:
        self.sections: dict[type[Section], Section] = {}
        self.last_group = 0
        self._ids = self._tree_rows = np.empty(0, np.int64)
        self._texts: list[str] = []
        self._tree_version = self._placed_version = -1

    def fill(self, columns: dict[str, Array], specs: Array) -> None:
        self._ids, numbers = columns["ids"], dict[str, int]()
        self._tree_version = self._placed_version = -1
        self.last_group = int(columns["groups"].max(initial=0))
        kinds = np.array([numbers.setdefault(text, len(numbers)) for text in specs], np.int64)
        self._put(RowsSection(**columns, kinds=kinds))  # type: ignore[arg-type]
        if list(numbers) != self._texts:
            self._texts = list(numbers)
            self._put(SpecsSection(bytes_array("\n".join(numbers).encode())))

    def follow(self, entities: Entities) -> None:
        """Takes their poses."""
        if len(self._ids) and self._placed_version != entities.transforms.version:
            if self._tree_version != entities.tree.version:
                self._tree_version = entities.tree.version
                self._tree_rows = entities.tree.rows(self._ids)
            self._placed_version = entities.transforms.version
            self._put(PosesSection(entities.hierarchy.matrices.take(self._tree_rows, axis=0)))

    def _put(self, section: Section) -> None:
        self.sections[type(section)] = section.unless_like(self.sections.get(type(section)))
