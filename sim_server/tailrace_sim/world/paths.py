"""Finding entities by path or by name."""

from collections import defaultdict
from functools import cached_property

from tailrace_scene.problems import unknown
from tailrace_sim.world.components import NO_ENTITY, Tree


class Paths:
    """An index of one version of the tree."""

    def __init__(self, tree: Tree) -> None:
        self.version = tree.version
        ids = tree.ids.tolist()
        self._names: dict[int, str] = dict(zip(ids, tree.name, strict=True))
        self._parents: dict[int, int] = dict(zip(ids, tree.parent.tolist(), strict=True))
        self._by_name: dict[str, list[int]] = defaultdict(list)
        self._by_place: dict[tuple[int, str], int] = {}
        for entity_id, name in self._names.items():
            self._by_place[self._parents[entity_id], name] = entity_id
            if not name.startswith("#"):
                self._by_name[name].append(entity_id)

    @cached_property
    def named(self) -> dict[int, str]:
        """The path of each entity that has a name, in order of ID."""
        return {i: self.path(i) for i, name in self._names.items() if not name.startswith("#")}

    def path(self, entity_id: int) -> str:
        parent, name = self._parents[entity_id], self._names[entity_id]
        return name if parent == NO_ENTITY else f"{self.path(parent)}/{name}"

    def find(self, key: str) -> int:
        """Raises LookupError, with the nearest names."""
        found: int | None = NO_ENTITY
        for name in key.split("/"):
            found = None if found is None else self._by_place.get((found, name))
        if found is not None:
            return found
        namesakes = self._by_name.get(key, [])
        if len(namesakes) == 1:
            return namesakes[0]
        if namesakes:
            paths = ", ".join(map(self.path, namesakes[:8]))
            raise LookupError(f'"{key}" could be any of {paths}; give its path')
        known = self.named.values() if "/" in key else self._by_name
        raise LookupError(unknown("entity", key, known))
