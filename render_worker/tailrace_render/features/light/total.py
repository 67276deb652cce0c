"""All the light together, in the open and as it seeps into occluders."""

import math
from functools import partial
from pathlib import Path

import numpy as np

from tailrace_render.core.canvas import Canvas
from tailrace_render.core.filters.blur import blurred, steady_half
from tailrace_render.core.filters.cover import copy, cover
from tailrace_render.core.gl.objects import Surface
from tailrace_render.features.light.grids import Grids
from tailrace_render.features.light.lamps import Lamps
from tailrace_render.features.light.shadows import occluders_of
from tailrace_render.features.light.underwater import Underwater
from tailrace_runtime.sections.fields import WaterSection
from tailrace_runtime.sections.light import LightingSection
from tailrace_scene.core.matrices import apply
from tailrace_scene.features.solids.region import rasterise

_SOURCE = Path(__file__).with_suffix(".glsl")


def solid_texels(canvas: Canvas) -> Surface:
    grid, occluders = canvas.shared(Grids).direct, canvas.shared(occluders_of)

    def draw(target: Surface) -> None:
        segments = apply(np.array(grid.to_pixels), occluders.segments)
        canvas.add_cost(math.prod(grid.size))
        target.texture.write(rasterise(segments, *grid.size).view(np.uint8) * np.uint8(255))
        target.texture.swizzle = "RRR1"

    return canvas.keep("solid", grid, occluders.version, draw, 1, "f1")


def total_light(canvas: Canvas) -> Surface:
    parts = {name: canvas.surfaces[name] for name in ("direct", "indirect", "solid")}
    ambient = tuple(canvas.shared(Lamps).ambient)
    inputs = (
        canvas.snapshot.one(LightingSection).version,
        ambient,
        *(part.content for part in parts.values()),
    )
    return canvas.keep(
        "light", canvas.shared(Grids).direct, inputs, partial(_draw, canvas, parts, ambient)
    )


def _draw(
    canvas: Canvas, parts: dict[str, Surface], ambient: tuple[float, ...], target: Surface
) -> None:
    grid, spec = canvas.shared(Grids).direct, canvas.snapshot.one(LightingSection).spec
    defines = ["INDIRECT"] * (parts["indirect"].texture.size != (1, 1))
    if len(canvas.shared(occluders_of).rows):
        if spec.penetration:
            parts["seeped"] = _seeped(canvas, parts, defines, spec.penetration)
            defines.append("SEEPED")
        defines.append("SOLID")
    if canvas.snapshot.all(WaterSection):
        parts["underwater"] = underwater = canvas.target(grid, "f2")
        underwater.framebuffer.use()
        underwater.framebuffer.clear(color=(1, 1, 1, 1))
        canvas.shared(Underwater).draw(grid)
        defines.append("UNDERWATER")
    exact = [parts[name] for name in ("direct", "solid", "underwater") if name in parts]
    for surface in exact:  # their texels are the target's, and the nearest is quicker to read
        surface.smooth(False)
    try:
        cover(canvas, target, _SOURCE, defines, "none", ambient=ambient, **parts)
    finally:
        for surface in exact:
            surface.smooth(True)


def _seeped(canvas: Canvas, parts: dict[str, Surface], defines: list[str], depth: float) -> Surface:
    half = steady_half(canvas.shared(Grids).direct, depth / 2)
    source = canvas.target(half, "f4")
    cover(canvas, source, _SOURCE, [*defines, "OPEN"], "none", **parts)
    seeped, view = blurred(canvas, source, half, depth / 2)
    # Dim light is shown steeply, so a slanted wall would show the blur's large texels as stairs.
    while view.size[0] < half.size[0] / 2:
        view = view.resized(2)
        copy(canvas, seeped, seeped := canvas.target(view, "f4"))
    return seeped
