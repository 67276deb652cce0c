"""The scene's images and fonts, on their way to workers."""

from collections.abc import Iterator

from tailrace_runtime.arrays import bytes_array
from tailrace_runtime.sections import FileSection, Section
from tailrace_scene.model.scene import Scene
from tailrace_sim.world.system import System


class Files(System):
    name = "files"

    def __init__(self, scene: Scene) -> None:
        self._sections = {key: FileSection(bytes_array(item)) for key, item in scene.files.items()}

    def extract(self) -> Iterator[tuple[str, Section]]:
        return iter(self._sections.items())
