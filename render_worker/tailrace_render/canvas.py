"""What the passes of one picture share."""

from dataclasses import dataclass, field

from tailrace_render.gl import Gl, Surface
from tailrace_render.projection import Projection
from tailrace_runtime.snapshot import Snapshot
from tailrace_scene.layout.sight import Sight
from tailrace_scene.view import Affine, Onlooker


@dataclass
class Canvas:
    gl: Gl
    world: str
    """Tells this world's textures from another's."""
    snapshot: Snapshot
    view: Projection | None = None
    keep_alpha: bool = False
    onlooker: Onlooker | None = None
    sight: Sight | None = None
    surfaces: dict[str, Surface] = field(default_factory=dict)
    """What earlier passes wrote, by name."""
    to_uv: dict[str, Affine] = field(default_factory=dict)
    """For each of those that is a field or a texture: from the point that a material gives."""
