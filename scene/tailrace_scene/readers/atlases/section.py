"""A scene's `atlases`, read before the rest of it, since the rest names their frames."""

from collections.abc import Mapping
from dataclasses import replace

from tailrace_scene.core import limits
from tailrace_scene.core.problems import Problem, SceneError, join_key
from tailrace_scene.core.references import AtlasNames, Declared
from tailrace_scene.core.values import Part
from tailrace_scene.features.sprites.atlases import Atlas, Grid
from tailrace_scene.readers.atlases.resolve import atlas_of_file, atlas_of_grid
from tailrace_scene.readers.parts import validate_part
from tailrace_scene.readers.source import Source


class _Request(Part):
    """An entry of `atlases` as the author wrote it."""

    file: str | None = None
    image: str | None = None
    normal_map: str | None = None
    grid: Grid | None = None
    animations: dict[str, object] | None = None


def read_atlases(section: object, source: Source | None, declared: Declared) -> dict[str, Atlas]:
    """Reads every atlas. Raises SceneError with the mistakes of them all."""
    if not isinstance(section, Mapping):
        raise SceneError([Problem("atlases", "must be a mapping of names to atlases")])
    if len(section) > limits.ATLASES_MAX:
        raise SceneError([Problem("atlases", f"takes at most {limits.ATLASES_MAX} items")])
    atlases, problems = {}, []
    for name, given in section.items():
        key = join_key("atlases", str(name))
        try:
            atlases[name] = atlas = _atlas(given, source, declared)
            declared.atlases[name] = AtlasNames(atlas.frames, atlas.animations)
        except ValueError as error:
            if isinstance(error, SceneError) and not error.source:
                problems += [
                    replace(item, key=join_key(key, item.key or None)) for item in error.problems
                ]
            else:
                problems.append(Problem(key, str(error)))
    if problems:
        raise SceneError(problems)
    return atlases


def _atlas(given: object, source: Source | None, declared: Declared) -> Atlas:
    keys = {"file": given} if isinstance(given, str) else given
    if not isinstance(keys, Mapping):
        raise ValueError("an atlas is a file's path, or a mapping of keys to values")
    if "pages" in keys or "frames" in keys:
        return validate_part(Atlas, keys, declared)
    request = validate_part(_Request, keys, declared)
    if request.file is not None and request.grid is None:
        read = atlas_of_file(request.file, request.image, source, declared.files)
    elif request.file is None and request.image is not None and request.grid is not None:
        read = atlas_of_grid(request.image, request.grid, declared.files)
    else:
        raise ValueError("an atlas is a file, or an image and a grid, or pages and frames")
    if request.normal_map is not None:
        pages = read["pages"]
        assert isinstance(pages, list)
        if len(pages) > 1:
            raise ValueError(f"one normal map cannot serve {len(pages)} pages")
        pages[0]["normal_map"] = request.normal_map
    animations = read["animations"]
    assert isinstance(animations, dict)
    for name, own in (request.animations or {}).items():
        if isinstance(own, dict) and "frames" not in own:
            animations[name] = animations.get(name, {}) | own
        else:
            animations[name] = own
    try:
        return validate_part(Atlas, read, declared)
    except SceneError as error:
        origin = request.file or request.image
        named = [replace(item, message=f"{origin}: {item.message}") for item in error.problems]
        raise SceneError(named) from None
