"""The entities that UI elements follow, by an element's `follows` key."""

import json
from collections.abc import Iterator

import numpy as np

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.extract.visibility import TreeVisibility
from tailrace_engine.core.system import Phase, System, Tick
from tailrace_engine.features.ui.held import HeldTrees
from tailrace_engine.features.ui.hud import Hud
from tailrace_runtime.arrays import Array, bytes_array
from tailrace_runtime.sections.viewing import FollowedSection
from tailrace_runtime.snapshot import Section
from tailrace_scene.features.ui.layout.followers import BY_SCRIPT, Followed, targets_of
from tailrace_scene.model.scene import Scene


class FollowedEntities(System):
    """The system that says where followed entities are, and forgets the copies of those that go.

    It has no state of its own.
    """

    name = "followed"
    phase = Phase.VIEW
    reads = ("entities", "hud")

    def __init__(
        self,
        scene: Scene,
        entities: Entities,
        visibility: TreeVisibility,
        hud: Hud,
        held: HeldTrees,
    ) -> None:
        self._entities, self._visibility, self._hud, self._held = entities, visibility, hud, held
        every = [item.follows for item in scene.all_elements() if item.follows]
        self._targets = sorted({target for follows in every for target in targets_of(follows)})
        self._encoded = bytes_array(json.dumps([*self._targets, BY_SCRIPT]).encode())
        self._is_used = bool(every)
        self._matched: tuple[int, list[Array]] = -1, []
        self._section: FollowedSection | None = None

    def current(self) -> Followed:
        return self._current_section().followed if self._is_used else {}

    def step(self, tick: Tick) -> None:
        if self._is_used and (ids := self._hud.changed_entities()):
            rows = self._entities.tree.rows(np.array(ids, np.int64))
            if gone := {ids[index] for index in np.flatnonzero(rows < 0)}:
                self._hud.forget_entities(gone)

    def extract(self) -> Iterator[tuple[str, Section]]:
        if self._is_used:
            yield "", self._current_section()

    def _current_section(self) -> FollowedSection:
        tree = self._entities.tree
        if self._matched[0] != tree.version:
            self._matched = tree.version, [self._ids_of(target) for target in self._targets]
        groups = [*self._matched[1], np.array(self._hud.changed_entities(), np.int64)]
        ids, indices = np.concatenate(groups), np.repeat(range(len(groups)), [*map(len, groups)])
        self._visibility.update()
        rows = tree.rows(ids)
        shows = rows >= 0
        shows[shows] = self._visibility.visible[rows[shows]]
        if len(held := self._held.current().ids):  # those are not where the camera would put them
            shows &= ~np.isin(ids, held)
        spots = np.zeros((int(shows.sum()), 4))
        spots[:, :2] = self._entities.hierarchy.matrices[rows[shows], 4:]
        if (draw_groups := self._visibility.section()) is not None:
            own = self._visibility.groups[rows[shows]]
            at_origin = draw_groups.shifts((0, 0))[own]
            spots += np.hstack([at_origin, draw_groups.shifts((1, 1))[own] - at_origin])
        section = FollowedSection(self._encoded, ids[shows], indices[shows], spots)
        self._section = section.unless_like(self._section)
        return self._section

    def _ids_of(self, target: str) -> Array:
        tree, (key, _, name) = self._entities.tree, target.partition("/")
        ids: Array = tree.ids[(tree.prefab if key == "prefab" else tree.name) == name]
        return ids
