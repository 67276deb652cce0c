"""What the handles on entities can reach."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from tailrace_scene.model.scene import Scene
from tailrace_sim.art.hits import Hits
from tailrace_sim.physics.system import Physics
from tailrace_sim.scripting.keys import KeyReader
from tailrace_sim.world.editing.editor import Editor
from tailrace_sim.world.entities import Entities


@dataclass(frozen=True, eq=False)
class Reach:
    scene: Scene
    entities: Entities
    editor: Editor
    keys: KeyReader
    physics: Physics
    hits: Hits
    starting_scripts_afterwards: Callable[[], AbstractContextManager[None]]
    """Scripts that an edit adds inside this context start at its end."""
