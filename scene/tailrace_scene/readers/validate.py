"""Validates plain data as a whole scene, with the files that it names."""

from collections.abc import Mapping

from tailrace_scene.checks.art import art_problems
from tailrace_scene.checks.audio import audio_problems
from tailrace_scene.checks.expressions import checked
from tailrace_scene.checks.links import link_problems
from tailrace_scene.core.collector import collector_paused
from tailrace_scene.core.files.keys import Contents, Files
from tailrace_scene.core.normal_names import with_normal_names
from tailrace_scene.core.problems import Problem, SceneError
from tailrace_scene.core.references import Declared, ScriptClasses
from tailrace_scene.model.entity import Entity
from tailrace_scene.model.scene import Scene
from tailrace_scene.readers.atlases.section import read_atlases
from tailrace_scene.readers.origins import Origins, origins_of
from tailrace_scene.readers.parts import validate_part
from tailrace_scene.readers.prefabs import Resolver
from tailrace_scene.readers.source import Source
from tailrace_scene.readers.tiled.maps import Maps


class SceneReader:
    """What a scene's entities are read with: its names, files, atlases, prefabs and maps."""

    def __init__(
        self,
        document: Mapping[str, object],
        scripts: ScriptClasses | None,
        source: Source | None,
        files: Contents | None = None,
        *,
        is_stored: bool = False,
    ) -> None:
        self.files = Files(
            files or {}, source.read_beside if source else None, are_checked=is_stored
        )
        self.declared = Declared.of(document, scripts, self.files)
        self.atlases = read_atlases(document.get("atlases", {}), source, self.declared)
        self.prefabs = Resolver(document, source, self._check_prefab)
        self.maps = Maps(document, source, self.declared, self.prefabs.entity)

    def _check_prefab(self, entity: Mapping[str, object]) -> None:
        place = origins_of(entity)[0].place
        own = Origins(place.source if place else None)
        with own.tracing(entity):
            entity = self.maps.entity(entity)
        with own.tracing(entity, all_checked=True):
            validate_part(Entity, entity, self.declared)


@collector_paused()
def validate_scene(
    document: object,
    scripts: ScriptClasses | None = None,
    source: Source | None = None,
    files: Contents | None = None,
    origins: Origins | None = None,
    *,
    is_stored: bool = False,
) -> Scene:
    """Validates a scene. With `scripts`, it checks their names and parameters too.

    Paths are read only with a `source`. `files` has those that the document may name by hash.
    `origins` is left ready to trace the problems that are found later. With `is_stored`, its images
    were checked when it was stored.
    """
    if not isinstance(document, Mapping):
        message = 'a scene is a mapping of keys that starts with "format: 1"'
        raise SceneError([Problem("", "is empty; " + message if document is None else message)])
    reader = SceneReader(
        with_normal_names(dict(document)), scripts, source, files, is_stored=is_stored
    )
    origins = origins or Origins()
    origins.source = source
    with origins.tracing(resolved := reader.prefabs.scene()):
        resolved = reader.maps.scene(resolved)
    with origins.tracing(resolved, all_checked=True):
        atlases = reader.atlases | reader.maps.atlases
        scene = validate_part(Scene, {**resolved, "atlases": atlases}, reader.declared)
    scene._files = reader.files.named
    if problems := whole_scene_problems(scene):
        raise origins.traced(SceneError(problems))
    checked(scene)
    return scene


def whole_scene_problems(scene: Scene) -> list[Problem]:
    """Those that no entity has by itself."""
    return [*link_problems(scene), *art_problems(scene), *audio_problems(scene)]
