"""Puts every drawn component in snapshots, as tables of instances."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.extract.partition import Partition
from tailrace_engine.core.extract.visibility import TreeVisibility
from tailrace_engine.core.extract.y_sort import YSort
from tailrace_engine.core.system import Phase, Seed, System
from tailrace_engine.core.tables.changes import ChangeReader
from tailrace_engine.core.tables.specs import Specs, TimedSpecs
from tailrace_engine.core.tables.table import Ids
from tailrace_runtime.arrays import Array, bytes_array
from tailrace_runtime.sections.art import AnimatedSection, ArtSection, RowsSection, SpecsSection
from tailrace_runtime.sections.shapes import PARTS, PartName, PosesSection
from tailrace_runtime.snapshot import Section
from tailrace_scene.core.drawable import Drawable
from tailrace_scene.core.spec import Spec, encode


class InstanceExtract(System):
    """The system that extracts all drawn components.

    It has no state. A section stays the same object while its content does.
    """

    name = "instances"
    phase = Phase.EXTRACT
    reads = ("entities",)

    def __init__(
        self, entities: Entities, visibility: TreeVisibility, y_sort: YSort, seed: Seed
    ) -> None:
        self._y_sort = y_sort
        self._entities, self._visibility, self._seed = entities, visibility, seed.bits
        tables = entities.drawables.values()
        self._components = [_TableSections(entities, visibility, table) for table in tables]
        self._animated: tuple[float, AnimatedSection] | None = None

    def extract(self) -> Iterator[tuple[str, Section]]:
        entities = self._entities
        if (groups := self._visibility.section()) is not None:
            yield "", groups
        if (order := self._y_sort.section()) is not None:
            yield "", order
        if not any(map(len, (*entities.drawables.values(), entities.polygons, entities.styles))):
            return
        yield "", self._art
        for component in self._components:
            yield from component.extract()
        if last := max(component.changes_until for component in self._components):
            tick = min(entities.clock.now, last)
            if self._animated is None or self._animated[0] != tick:
                self._animated = tick, AnimatedSection(np.array(tick))
            yield "", self._animated[1]

    @cached_property
    def _art(self) -> ArtSection:
        library = self._entities.library
        section = ArtSection(bytes_array(encode(library.art).encode()), np.array(self._seed))
        # So that this process need not decode what it has just encoded.
        vars(section)["library"] = library
        return section


class InstanceSections(ABC):
    """The sections of one drawn component, such as all sprites: a set for each Partition part."""

    def __init__(self, entities: Entities, visibility: TreeVisibility, key: str) -> None:
        self._entities, self._visibility, self._key = entities, visibility, key
        self._partition = Partition(self._select)
        self._parts = {part_name: _InstanceTable() for part_name in PARTS}
        self._changes_until = dict.fromkeys(PARTS, 0.0)

    def extract(self) -> Iterator[tuple[str, Section]]:
        if self._is_empty():  # and its readers will start afresh if they fall far behind
            return
        changed, partition = self._take_changes(), self._partition
        # Even a stale row must not name a group that no longer exists.
        is_sound = self._parts["still"].last_group < len(self._visibility.all)
        for part_name in partition.update(changed if is_sound else None):
            self._fill(part_name)
        self._parts["moving"].follow(self._entities)
        for part_name, part in self._parts.items():
            if len(partition.ids[part_name]):
                yield from ((f"{part_name} {self._key}", item) for item in part.sections.values())
        yield from partition.stale_sections(f"still {self._key}")

    @property
    def changes_until(self) -> float:
        """The last tick at which time alone changes how an instance looks, as of `extract`."""
        return 0 if self._is_empty() else max(self._changes_until.values())

    def _last_change(self, columns: dict[str, Array], specs: Array) -> float:
        return 0

    @abstractmethod
    def _is_empty(self) -> bool: ...

    @abstractmethod
    def _take_changes(self) -> set[int] | None: ...

    @abstractmethod
    def _showing(self, ids: Ids | None) -> Ids:
        """Those of some entities, or of all, that have anything to draw."""

    @abstractmethod
    def _columns(self, ids: Ids) -> tuple[dict[str, Array], Array]:
        """Most of the RowsSection's columns for some visible entities, and each row's spec."""

    def _select(self, ids: Ids | None) -> tuple[Ids, Array]:
        ids = self._showing(ids)
        return ids, self._entities.hierarchy.moving[self._entities.tree.rows(ids)]

    def _fill(self, part_name: PartName) -> None:
        columns, specs = self._columns(self._partition.ids[part_name])
        tree, none = self._entities.tree, np.zeros(len(specs))
        layers = tree.layer[tree.rows(columns["ids"])]
        self._parts[part_name].fill(
            {"layers": layers, "since": none, "played_ms": none, **columns}, specs
        )
        self._parts[part_name].follow(self._entities)
        self._changes_until[part_name] = self._last_change(columns, specs)


class _TableSections(InstanceSections):
    """InstanceSections for a component that is kept in a table of specs."""

    def __init__(
        self, entities: Entities, visibility: TreeVisibility, table: Specs[Drawable]
    ) -> None:
        super().__init__(entities, visibility, table.model.key)
        self._table, self._model = table, table.model
        self._edits = ChangeReader(visibility.changes, entities.paints, table)

    def _is_empty(self) -> bool:
        return not len(self._table)

    def _take_changes(self) -> set[int] | None:
        changed = self._edits.take()
        # On a carved region it is in a group further out, whose number the region does not tell.
        is_unsure = changed and self._model.shows_where_carved and self._visibility.carve_groups
        return None if is_unsure else changed

    def _showing(self, ids: Ids | None) -> Ids:
        ids = self._table.ids if ids is None else ids[self._table.rows(ids) >= 0]
        rows, visibility = self._entities.tree.rows(ids), self._visibility
        found: Ids = ids[
            visibility.shown(rows) if self._model.is_merged else visibility.visible[rows]
        ]
        return found

    def _columns(self, ids: Ids) -> tuple[dict[str, Array], Array]:
        entities, visibility, table = self._entities, self._visibility, self._table
        rows, painted, own = entities.tree.rows(ids), entities.paints.rows(ids), table.rows(ids)
        colors = entities.paints.color[painted]
        if not self._model.is_tinted:
            colors[:] = 255
        columns = {
            "ids": ids,
            "sort_orders": entities.hierarchy.sort_orders[rows],
            "ties": ids,
            "colors": visibility.faded(colors, rows),
            "materials": entities.paints.material[painted],
            "groups": visibility.groups[rows],
        }
        if self._model.shows_where_carved:  # so it goes outside the mask of what is left
            for entity_id, mask in visibility.carve_groups.items():
                columns["groups"][ids == entity_id] = visibility.all[
                    visibility.all[mask].parent
                ].parent
        if isinstance(table, TimedSpecs):
            columns |= {"since": table.since[own], "played_ms": table.played_ms[own]}
        return columns, table.spec[own]

    def _last_change(self, columns: dict[str, Array], specs: Array) -> float:
        library = self._entities.library
        lengths_s = {spec: spec.value.changing_s(library.animation_s) for spec in set(specs)}
        if not any(lengths_s.values()):
            return 0
        ticks = np.array([lengths_s[spec] for spec in specs]) * library.art.tick_hz
        # What began between two ticks of game time counts from the first, and may need both.
        starts = columns["since"] + (columns["played_ms"] < 0) if "since" in columns else 0
        return float((np.ceil(ticks) + 1 + starts)[ticks > 0].max())


class _InstanceTable:
    """The sections of one part of a Partition."""

    def __init__(self) -> None:
        self.sections: dict[type[Section], Section] = {}
        self.last_group = 0
        self._ids = self._tree_rows = np.empty(0, np.int64)
        self._specs: list[Spec[Drawable]] = []
        self._tree_version = self._placed_version = -1

    def fill(self, columns: dict[str, Array], specs: Array) -> None:
        self._ids, numbers = columns["ids"], dict[Spec[Drawable], int]()
        self._tree_version = self._placed_version = -1
        self.last_group = int(columns["groups"].max(initial=0))
        kinds = np.array([numbers.setdefault(spec, len(numbers)) for spec in specs], np.int64)
        self._put(RowsSection(**columns, kinds=kinds))  # type: ignore[arg-type]
        if list(numbers) != self._specs:
            self._specs = list(numbers)
            self._put(SpecsSection.of(self._specs))

    def follow(self, entities: Entities) -> None:
        """Updates the instances' poses from the hierarchy."""
        if len(self._ids) and self._placed_version != entities.transforms.version:
            if self._tree_version != entities.tree.version:
                self._tree_version = entities.tree.version
                self._tree_rows = entities.tree.rows(self._ids)
            self._placed_version = entities.transforms.version
            self._put(PosesSection(entities.hierarchy.matrices.take(self._tree_rows, axis=0)))

    def _put(self, section: Section) -> None:
        self.sections[type(section)] = section.unless_like(self.sections.get(type(section)))
