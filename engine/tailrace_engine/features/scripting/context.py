"""The parts of a world that the handles on entities use."""

from dataclasses import dataclass

from tailrace_engine.core.editing.editor import Editor
from tailrace_engine.core.entities import Entities
from tailrace_engine.features.fluid.system import FluidForces
from tailrace_engine.features.pathfinding.navigation import Navigation
from tailrace_engine.features.physics.system import Physics
from tailrace_engine.features.picking.hits import Hits
from tailrace_engine.features.scripting.keys import KeyReader
from tailrace_engine.features.scripting.table import ScriptTable
from tailrace_scene.model.scene import Scene


@dataclass(frozen=True, eq=False)
class ScriptContext:
    """The systems that entity handles work through, passed round as one value."""

    scene: Scene
    entities: Entities
    editor: Editor
    keys: KeyReader
    physics: Physics
    hits: Hits
    navigation: Navigation
    fluid: FluidForces
    scripts: ScriptTable
