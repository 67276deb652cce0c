"""Entities' keys from scripts and tests, checked against the scene's model."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tailrace_engine.core.tables.components import ALL_LAYERS
from tailrace_engine.features.scripting.checks import (
    check_color,
    check_name,
    check_number,
    check_point,
    is_channels,
    shown,
)
from tailrace_engine.features.scripting.faults import faults_of
from tailrace_engine.features.scripting.registry import Registry
from tailrace_scene.core.files.keys import Files
from tailrace_scene.core.normal_names import with_normal_names
from tailrace_scene.core.problems import SceneError, unknown
from tailrace_scene.core.references import (
    CURRENT,
    DEFAULT_LAYER,
    LOOP,
    AtlasNames,
    Declared,
)
from tailrace_scene.core.view import Point
from tailrace_scene.features.shapes.model import Polygon, Rounded
from tailrace_scene.model.entity import DRAWABLES, Entity, walk
from tailrace_scene.model.scene import Scene
from tailrace_scene.readers.parts import validate_part
from tailrace_scene.readers.prefabs import Resolver, merged

Keys = Mapping[str, object]

NO_TURNING = "a character does not turn by itself; set its rotation_deg instead"

_SET_AT_SPAWN = ("children", "chain", "prefab", "overrides", "instance_of", "map")
_PICTURED = "fill", *DRAWABLES
_REPLACES = {
    "image": ("atlas", "frame", "animation", "normal_map"),
    "atlas": ("image", "frame", "animation", "normal_map"),
    "frame": ("animation",),
    "animation": ("frame",),
    "rows": ("changed",),
    "cells": ("changed",),
}


_SHOWING = "shape", "merge", *DRAWABLES
_AUTHORS_OWN = "properties", "params"  # what is under these keys means nothing to Tailrace
_UNKNOWN_NAME = re.compile(r'unknown (?!value|kind)[\w ,-]+ "')


class UnknownName(LookupError, ValueError):
    """A key, or the name that a key gives, is unknown. That is also a wrong value for the call."""


class Motion(NamedTuple):
    """How an entity is to move, in world space. Scripts give these beside a scene's keys."""

    velocity: Point | None
    angular_velocity_deg: float | None

    @classmethod
    def of(cls, keys: Keys) -> "Motion":
        given: list[Any] = [keys.get(key) for key in cls._fields]
        velocity, spin = given
        return cls(
            None if velocity is None else check_point("velocity", velocity),
            None if spin is None else check_number("angular_velocity_deg", spin),
        )

    @classmethod
    def at_spawn(cls, keys: Keys) -> "Motion":
        """The motion of a new entity.

        What a script gives under `body` is in world space, and unmirrored.
        """
        body = keys.get("body")
        return cls.of({**body, **keys} if isinstance(body, Mapping) else keys)


class KeyReader:
    """Validates the entity keys that scripts and tests give.

    Its methods raise ValueError, with each wrong key.
    """

    def __init__(self, scene: Scene, registry: Registry) -> None:
        scripts = registry.classes
        self._scene, self._scripts = scene, scripts
        self._prefab_names: dict[str, None] | None = None
        document = scene.model_dump(include={"layers", "prefabs"}, exclude_defaults=True)
        names = {
            "layer": [DEFAULT_LAYER, *scene.layers],
            "fluid": list(scene.flows()),
            CURRENT: list(scene.currents()),
            "material": list(scene.materials),
            "sound": list(scene.sounds),
            LOOP: [name for name, sound in scene.sounds.items() if sound.loop],
        }
        atlases = {key: AtlasNames(it.frames, it.animations) for key, it in scene.atlases.items()}
        self.declared = Declared(
            names, scripts, Files(scene.files, _refuse_path, are_checked=True), atlases
        )
        self._prefabs = {"prefabs": document.get("prefabs", {})}

    def entity(self, prefab: str | None, keys: Keys) -> Entity:
        whole = _scene_keys(keys)
        if prefab is not None:
            if whole.get("prefab", prefab) != prefab:
                raise ValueError("give one prefab, first or as the key prefab, and not both")
            whole["prefab"] = check_name("a prefab's name", prefab)
        try:
            data = Resolver(self._prefabs, None, lambda _: None).entity(whole)
        except SceneError as error:
            raise _as_raised(error) from None
        assert isinstance(data, Mapping)
        return self._validated(data, keys)

    def check_names(self, keys: Keys) -> None:
        """Checks as much as can be checked of a change to an entity that does not exist yet."""
        known = [*Entity.model_fields, *Motion._fields]
        for key in keys:
            if key in _SET_AT_SPAWN:
                raise ValueError(f"{key} cannot be set; spawn or destroy entities instead")
            if key not in known:
                raise UnknownName(unknown("key", key, known))

    def changed(self, current: Keys, keys: Keys) -> Entity:
        self.check_names(keys)
        wanted = merged(current, _scene_keys(keys))
        body, given = wanted.get("body"), keys.get("body")
        if (
            isinstance(body, dict)
            and isinstance(given, Mapping)
            and given.keys() & {"mass", "density"}
        ):
            wanted["body"] = {**body, "mass": given.get("mass"), "density": given.get("density")}
        for name in _PICTURED:
            part, given = wanted.get(name), keys.get(name)
            if isinstance(part, dict) and isinstance(given, Mapping):
                replaced = {old for key in given for old in _REPLACES.get(key, ())} - given.keys()
                wanted[name] = {key: part[key] for key in part if key not in replaced}
        if isinstance(mask := wanted.get("mask"), str | Mapping):  # its child is sought as it draws
            wanted["children"] = [{"name": mask if isinstance(mask, str) else mask.get("by")}]
        return self._validated(wanted, keys)

    def prefab_names(self) -> Iterable[str]:
        """The prefabs that the scene declares, and the files that its instances name."""
        if self._prefab_names is None:
            used = (item.instance_of for item in self._scene.all_entities() if item.instance_of)
            self._prefab_names = dict.fromkeys([*self._scene.prefabs, *used])
        return self._prefab_names

    def shape(self, keys: Keys) -> Rounded | Polygon:
        shape = self.entity(None, {"shape": keys}).shape
        if not isinstance(shape, Rounded | Polygon):
            raise ValueError("give a box, a circle, a capsule or a polygon")
        return shape

    def layer_mask(self, layers: Sequence[str] | None) -> int:
        if layers is None:
            return ALL_LAYERS
        names = tuple(layers) if isinstance(layers, Iterable) else (layers,)
        names = (layers,) if isinstance(layers, str) else names
        names = tuple(check_name("a layer's name", name) for name in names)
        for name in names:
            if name not in self.declared.names["layer"]:
                raise LookupError(unknown("layer", name, self.declared.names["layer"]))
        return self._scene.layer_mask(names)

    def _validated(self, data: Keys, given: Keys) -> Entity:
        """Validates an entity, and refuses those of the given keys that would have no effect."""
        try:
            entity = validate_part(Entity, data, self.declared)
        except SceneError as error:
            raise _as_raised(error) from None
        for part in walk((entity,)):
            for use in part.scripts:
                if faults := faults_of(self._scripts[use.use]):
                    raise ValueError(faults[0])
        motion = Motion.of(given)
        if motion != (None, None) and entity.body is None and entity.character is None:
            raise ValueError("a velocity needs a body or a character, such as body={}")
        if motion.angular_velocity_deg and entity.character is not None:
            raise ValueError(NO_TURNING)
        if not entity.chain and not any(getattr(entity, key) for key in _SHOWING):
            for key in "color", "material":
                if given.get(key) is not None:
                    raise ValueError(
                        f"{key} needs a shape or art on the same entity; children keep their own"
                    )
        return entity


def _refuse_path(path: str) -> bytes:
    raise ValueError(
        f'"{path[:80]}" is a path, and a running world opens no files; name it in one of the '
        "scene's atlases or prefabs, and use that"
    )


def _as_raised(error: SceneError) -> ValueError:
    is_unknown = any(_UNKNOWN_NAME.search(problem.message) for problem in error.problems)
    return UnknownName(str(error)) if is_unknown else error


def _scene_keys(keys: Keys) -> dict[str, object]:
    """A script's keys as a scene's file would have them."""
    if not isinstance(keys, Mapping):
        raise ValueError(f"an entity is a prefab's name or a mapping of keys, not {shown(keys)}")
    own = {key: keys[key] for key in keys if key not in Motion._fields}
    return with_normal_names(dict(_plain(own, has_colors=True)))


def _plain(value: object, *, has_colors: bool) -> Any:
    """Lists for tuples and arrays, Python's numbers for NumPy's, and CSS for colours."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item, has_colors=has_colors) for item in value]
    if not isinstance(value, Mapping):
        return value
    return {
        key: check_color(key, item)
        if has_colors and key == "color" and is_channels(item)
        else _plain(item, has_colors=has_colors and key not in _AUTHORS_OWN)
        for key, item in value.items()
    }
