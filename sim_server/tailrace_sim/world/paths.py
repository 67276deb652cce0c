"""Finding entities by path or by name."""

from collections.abc import Iterable

from tailrace_scene.problems import unknown
from tailrace_scene.readers.links import nearest
from tailrace_sim.world.components import NO_ENTITY, Tree


class Paths:
    """An index of the tree. Whoever changes a name or a parent there does so here too."""

    def __init__(self, tree: Tree) -> None:
        self._places: dict[int, tuple[int, str]] = {}
        self._by_place: dict[tuple[int, str], int] = {}
        self._by_name: dict[str, dict[int, None]] = {}
        self._named: dict[int, str] | None = None
        self.add(zip(tree.ids.tolist(), tree.parent.tolist(), tree.name, strict=True))

    def add(self, entities: Iterable[tuple[int, int, str]]) -> None:
        """Each is an ID, its parent's ID and its name."""
        self._named = None
        for entity_id, parent, name in entities:
            self._places[entity_id] = parent, name
            self._by_place[parent, name] = entity_id
            if not name.startswith("#"):
                self._by_name.setdefault(name, {})[entity_id] = None

    def remove(self, ids: Iterable[int]) -> None:
        self._named = None
        for entity_id in ids:
            _, name = place = self._places.pop(entity_id)
            del self._by_place[place]
            if name in self._by_name:
                del self._by_name[name][entity_id]
                if not self._by_name[name]:
                    del self._by_name[name]

    @property
    def named(self) -> dict[int, str]:
        """The path of each entity that has a name, in order of ID."""
        if self._named is None:
            ids = sorted(entity_id for ids in self._by_name.values() for entity_id in ids)
            self._named = {entity_id: self.path(entity_id) for entity_id in ids}
        return self._named

    def has_name(self, entity_id: int) -> bool:
        return not self._places[entity_id][1].startswith("#")

    def path(self, entity_id: int) -> str:
        parent, name = self._places[entity_id]
        return name if parent == NO_ENTITY else f"{self.path(parent)}/{name}"

    def ancestry(self, entity_id: int) -> list[int]:
        """The entity and those above it. It is empty for one that is gone."""
        chain = []
        while entity_id in self._places:
            chain.append(entity_id)
            entity_id = self._places[entity_id][0]
        return chain

    def child(self, parent: int, path: str) -> int | None:
        found: int | None = parent
        for name in path.split("/"):
            found = None if found is None else self._by_place.get((found, name))
        return found

    def find(self, key: str) -> int:
        """By a whole path, or by the end of only one. Raises LookupError."""
        if (found := self.find_if_any(key)) is not None:
            return found
        if matches := self._ending_in(key):
            raise LookupError(
                f'"{key}" could be any of {", ".join(sorted(matches)[:8])}; give its path'
            )
        raise LookupError(
            unknown("entity", key, self.named.values() if "/" in key else sorted(self._by_name))
        )

    def find_if_any(self, key: str) -> int | None:
        if (found := self.child(NO_ENTITY, key)) is not None:
            return found
        matches = self._ending_in(key)
        return matches.popitem()[1] if len(matches) == 1 else None

    def find_near(self, key: str, origin: int) -> int:
        """As a joint's `to` does."""
        for scope in origin, self._places[origin][0]:  # the usual cases, without a search
            if (found := self.child(scope, key)) is not None and found != origin:
                return found
        candidates = {tuple(path.split("/")): i for path, i in self._namesakes(key).items()}
        try:
            return candidates[nearest(key, tuple(self.path(origin).split("/")), list(candidates))]
        except LookupError:
            raise LookupError(unknown("body", key, sorted(self._by_name))) from None

    def _ending_in(self, key: str) -> dict[str, int]:
        return {
            path: i for path, i in self._namesakes(key).items() if f"/{path}".endswith(f"/{key}")
        }

    def _namesakes(self, key: str) -> dict[str, int]:
        return {self.path(i): i for i in self._by_name.get(key.rpartition("/")[2], ())}
