"""An entity's `properties` as a dict that scripts can write into, at any depth."""

import json
from collections.abc import Mapping
from typing import Any

from tailrace_engine.core.entities import Entities
from tailrace_engine.features.scripting.checks import check_json, shown
from tailrace_engine.features.scripting.state.watched import WatchedDict, watched
from tailrace_scene.core import limits
from tailrace_scene.core.json_size import fitted_json


def read_properties(entities: Entities, entity_id: int) -> WatchedDict:
    return _Link(entities, entity_id).root


def write_properties(entities: Entities, entity_id: int, properties: object) -> None:
    if not isinstance(properties, Mapping):
        raise ValueError(f"properties must be a mapping, not {shown(properties)}")
    text = check_json("properties", dict(properties))
    _check_keys(properties)
    if not fitted_json(text, limits.PROPERTIES_BYTES_MAX):
        limit_kib = limits.PROPERTIES_BYTES_MAX // 1024
        raise ValueError(f"properties are over the limit of {limit_kib} KiB")
    entities.properties.put(entity_id, (text,) if properties else None)


class _Link:
    """Writes each change in one copy of the properties back to the entity, until the tick ends.

    From then on it is only a copy. A script may keep a part of it in a field, which a checkpoint
    makes a plain copy of, and a checkpoint must make no difference.
    """

    def __init__(self, entities: Entities, entity_id: int) -> None:
        self._entities, self._id, self._tick = entities, entity_id, entities.tick
        self._before = self._stored()
        self.root: WatchedDict = watched(json.loads(self._before), self._store)

    def _stored(self) -> str:
        row = self._entities.properties.values(self._id)
        return str(row[0]) if row else "{}"

    def _store(self) -> None:
        if self._entities.tick != self._tick:
            return
        if self._entities.tree.row(self._id) is None:
            raise LookupError(f"the entity {self._id} has been destroyed")
        # Only the keys that changed, since another copy may have stored others meanwhile.
        before, stored = json.loads(self._before), json.loads(self._stored())
        try:
            for key in before.keys() - self.root.keys():
                stored.pop(key, None)
            for key, value in self.root.items():
                if key not in before or check_json("properties", value) != json.dumps(before[key]):
                    stored[key] = value
            _check_keys(self.root)
            write_properties(self._entities, self._id, stored)
        except ValueError:
            dict.clear(self.root)
            dict.update(self.root, before)
            raise
        finally:
            watched(self.root, self._store)
        self._before = check_json("properties", self.root)


def _check_keys(value: Any) -> None:
    """Refuses keys that are not text. JSON would turn them into text, and they would be lost."""
    if isinstance(value, Mapping):
        for key in value:
            if not isinstance(key, str):
                raise ValueError(f"the keys of properties must be text, not {shown(key)}")
        value = list(value.values())
    for item in value if isinstance(value, list | tuple) else ():
        _check_keys(item)
