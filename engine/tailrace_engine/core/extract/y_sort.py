"""The drawing order of the trees that are sorted by Y."""

from typing import NamedTuple

import numpy as np

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.extract.visibility import TreeVisibility
from tailrace_engine.core.tables.table import Ids, places_in, sorted_ids
from tailrace_runtime.sections.art import OrderSection


class _Members(NamedTuple):
    """The entities under those that sort, and these too, in order of ID."""

    ids: Ids
    roots: Ids
    """For each, the outermost entity that sorts it."""
    leaders: Ids
    """For each, the row of the entity whose Y counts: it or an ancestor, whose parent sorts."""


class YSort:
    """Derives the OrderSection from the tables."""

    def __init__(self, entities: Entities, visibility: TreeVisibility) -> None:
        self._entities, self._visibility = entities, visibility
        self._members: tuple[object, _Members] | None = None
        self._section: tuple[object, OrderSection] | None = None

    def section(self) -> OrderSection | None:
        """None if nothing is sorted by Y."""
        self._visibility.update()
        entities, sorters = self._entities, self._visibility.y_sorters
        if not sorters:
            return None
        key = entities.tree.version, sorters
        if self._members is None or self._members[0] != key:
            self._members = key, self._find_members(sorters)
        if self._section is None or self._section[0] != (key, entities.transforms.version):
            ids, roots, leaders = self._members[1]
            heights = entities.hierarchy.matrices[leaders, 5]
            order = np.lexsort((leaders, -heights, ids != roots, roots))
            ranks = np.empty_like(order)
            ranks[order] = np.arange(len(order)) - roots[order].searchsorted(roots[order])
            section = OrderSection(ids, roots, ranks).unless_like(
                self._section and self._section[1]
            )
            self._section = (key, entities.transforms.version), section
        return self._section[1]

    def _find_members(self, sorters: set[int]) -> _Members:
        tree, hierarchy = self._entities.tree, self._entities.hierarchy
        rows = hierarchy.subtree(tree.rows(sorted_ids(sorters)))
        ids, depths = tree.ids[rows], hierarchy.depths[rows]
        parents = places_in(ids, tree.parent[rows])
        sorts = places_in(sorted_ids(sorters), ids) >= 0
        roots, leaders = ids.copy(), rows.copy()
        for depth in np.unique(depths).tolist():
            level = np.flatnonzero((depths == depth) & (parents >= 0))
            roots[level] = roots[parents[level]]
            led = level[~sorts[parents[level]]]
            leaders[led] = leaders[parents[led]]
        return _Members(ids, roots, leaders)
