"""Works out which entities are visible, and under which scissors, parallax and masks."""

from collections.abc import Iterable

import numpy as np

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.extract.groups import Group, Grouping, groups_section
from tailrace_engine.core.propagation import fill_from_above, multiply_down
from tailrace_engine.core.tables.changes import ChangeReader, Versioned
from tailrace_engine.core.tables.specs import P, Specs
from tailrace_engine.core.tables.table import Ids, Table, column, places_in, sorted_ids
from tailrace_runtime.arrays import Array
from tailrace_runtime.sections.art import GroupsSection
from tailrace_scene.core.spec import Spec
from tailrace_scene.features.masks.model import Visibility

_AS_PARENT = -1


class _Marks(Table):
    """Visibility flags, with the same rows as Tree. Children inherit the first four columns."""

    hidden: Array = column(np.int64)
    covered: Array = column(np.int64)
    group: Array = column(np.int64)
    opacity: Array = column(np.float64)
    merges: Array = column(np.bool_)
    visible: Array = column(np.bool_)


class TreeVisibility:
    """Each entity's inherited visibility and draw group, derived from the tables.

    Its arrays have the tree's rows, once `update` has been called.
    """

    def __init__(self, entities: Entities) -> None:
        self.changes = Versioned()
        """As of `update`: the entities of which anything here or in the hierarchy changed."""
        self._entities, self._marks = entities, _Marks()
        self._edits = ChangeReader(
            entities.hierarchy.changes,
            entities.visibility,
            entities.styles,
            entities.figures.region_changes,
        )
        self._clipped: dict[int, Visibility] = {}
        """The entities with a scissor, parallax or a mask."""
        self._masks: dict[int, int] = {}
        self.y_sorters: set[int] = set()
        """The entities that sort their children by Y."""
        self._carved: set[int] = set()
        self._grouping = Grouping(entities.paths, {}, {}, ())
        self._section: tuple[object, GroupsSection] | None = None

    @property
    def all(self) -> list[Group]:
        return self._grouping.all

    @property
    def carve_groups(self) -> dict[int, int]:
        return self._grouping.carve_groups

    @property
    def groups(self) -> Array:
        return self._marks.group

    @property
    def visible(self) -> Array:
        """For each entity, whether it is neither hidden nor scaled to nothing."""
        return self._marks.visible

    @property
    def merges(self) -> Array:
        """For each entity, whether its fill and contour apply to its whole tree."""
        return self._marks.merges

    @property
    def opacities(self) -> Array:
        """For each entity, its own times its ancestors'."""
        return self._marks.opacity

    def faded(self, colors: Array, rows: Ids) -> Array:
        """Some entities' colours as RGBA bytes, with their opacities applied in place."""
        if len(self._entities.visibility):
            colors[:, 3] = colors[:, 3] * self._marks.opacity[rows] + 0.5
        return colors

    def is_covered(self, row: int) -> bool:
        """Whether a merged fill is drawn in place of an entity's shape, sprite or tiles."""
        return bool(self._marks.covered[row])

    def shown(self, rows: Ids) -> Array:
        """Which of some entities are visible, and not covered by a merged fill."""
        found: Array = self._marks.visible[rows] & (self._marks.covered[rows] == 0)
        return found

    def update(self) -> None:
        self._entities.hierarchy.update()
        changed = self._edits.take()
        if changed is None or changed:
            self._derive(changed)

    def section(self) -> GroupsSection | None:
        """The section of draw groups, or None if the world is the only group."""
        self.update()
        if len(self.all) == 1:
            return None
        key = self._grouping, self._entities.transforms.version
        if self._section is None or self._section[0] != key:
            old = self._section[1] if self._section else None
            self._section = key, groups_section(self._entities, self.all).unless_like(old)
        return self._section[1]

    def _derive(self, changed: set[int] | None) -> None:
        entities, marks = self._entities, self._marks
        marks.match(entities.tree, None if changed is None else sorted_ids(changed))
        if changed is not None:
            changed.update(entities.paths.top_down(changed))
        regrouped = self._regroup(changed)
        if changed is None:
            self.changes.version += 1
        else:
            changed.update(entities.paths.top_down(regrouped))
            self.changes.touch(changed)

        rows = entities.hierarchy.top_down(changed)
        marks.hidden[rows] = marks.covered[rows] = marks.group[rows] = _AS_PARENT
        marks.merges[rows], marks.opacity[rows] = False, 1
        self._mark_own(rows, changed)
        parents = entities.hierarchy.parents_of(rows)
        for values in marks.hidden, marks.covered, marks.group:
            fill_from_above(rows, parents, values)
        if len(entities.visibility):
            if self._masks:  # or a masked tree would fade twice
                is_mask = places_in(sorted_ids(self._masks.values()), entities.tree.ids[rows]) >= 0
                parents[is_mask] = -1
            multiply_down(rows, parents, marks.opacity)
        marks.visible[rows] = (marks.hidden[rows] | entities.hierarchy.flat[rows]) == 0

    def _regroup(self, changed: set[int] | None) -> list[int]:
        """Rebuilds the draw groups.

        Returns the entities whose own groups changed number or role.
        """
        entities, old = self._entities, self._grouping
        regions, table = entities.figures.regions, entities.visibility
        if changed is None:
            self._clipped, self._carved = {}, set()
        elif not (len(table) or regions or self._clipped or self._carved):
            return []
        for entity_id in [*table.ids.tolist(), *regions] if changed is None else changed:
            self._clipped.pop(entity_id, None)
            if (row := table.row(entity_id)) is not None:
                visibility = table.at(row).value
                if visibility.scissor or visibility.parallax or visibility.mask:
                    self._clipped[entity_id] = visibility
            self._carved.discard(entity_id)
            if entity_id in regions and regions[entity_id].carved.tree.root:
                self._carved.add(entity_id)
        masks = {
            entity_id: child
            for entity_id, visibility in self._clipped.items()
            if visibility.mask and (child := entities.paths.child(entity_id, visibility.mask.by))
        }
        makers = old.innermost.keys(), self._clipped.keys(), self._carved
        if (
            changed is not None
            and masks == self._masks
            and all(m.isdisjoint(changed) for m in makers)
        ):
            return []
        self._masks = masks
        self._grouping = Grouping(entities.paths, self._clipped, masks, self._carved)
        return [i for i, _ in old.innermost.items() ^ self._grouping.innermost.items()]

    def _mark_own(self, rows: Ids, changed: set[int] | None) -> None:
        """Sets the flags that are not inherited, for the entities that changed."""
        entities, marks = self._entities, self._marks
        self.y_sorters = set() if changed is None else self.y_sorters - changed
        for row, spec in _specs_at(entities.visibility, entities.tree.ids, rows):
            marks.opacity[row] = spec.value.opacity
            if spec.value.y_sort:
                self.y_sorters.add(int(entities.tree.ids[row]))
            if not spec.value.visible:
                marks.hidden[row] = 1
        for entity_id in self._masks.values():
            if changed is None or entity_id in changed:
                marks.covered[entities.tree.row(entity_id)] = 0
        for row, given in _specs_at(entities.styles, entities.tree.ids, rows):
            style = given.value
            if style.merge or entities.tree.ids[row] in entities.figures.regions:
                marks.merges[row] = True
                if style.fill is not None:
                    marks.covered[row] = 1
        for entity_id, group in self._grouping.innermost.items():
            if changed is None or entity_id in changed:
                marks.group[entities.tree.row(entity_id)] = group


def _specs_at(table: Specs[P], tree_ids: Ids, rows: Ids) -> Iterable[tuple[int, Spec[P]]]:
    """Those of some tree rows that are in a table, each with its spec."""
    if not len(table):
        return ()
    own = table.rows(tree_ids[rows])
    return zip(rows[own >= 0].tolist(), table.spec[own[own >= 0]], strict=True)
