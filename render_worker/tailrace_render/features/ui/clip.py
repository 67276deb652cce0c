"""Clips any drawing to a rounded rectangle. moderngl has no stencil, so this goes by a layer."""

from collections.abc import Callable

import numpy as np

from tailrace_render.core.gl.objects import Gl, Surface
from tailrace_render.core.projection import Area, is_area, shared_area
from tailrace_render.features.ui.quads import Shape, quad_shader


def draw_clipped(
    gl: Gl, target: Surface, shape: Shape, opacity: float, draw: Callable[[Surface], None]
) -> None:
    """`draw` may be called several times, each for a part of the shape, with the surface in use."""
    if opacity == 1 and shape.is_upright and not shape.radius:
        _draw_within(target, shape.area, draw)
        return
    layered = [shape.area]
    if opacity == 1 and (core := shape.core()) is not None:
        _draw_within(target, core, draw)
        layered = shape.rim(core)

    x, y, width, height = target.framebuffer.scissor
    if not any(is_area(shared_area(area, (x, y, x + width, y + height))) for area in layered):
        return
    size = target.texture.size
    layer = gl.surface("hud/layer", size, 4, target.texture.dtype)
    for x0, y0, x1, y1 in layered:
        layer.framebuffer.clear(viewport=(x0, y0, x1 - x0, y1 - y0))
        _draw_within(layer, (x0, y0, x1, y1), draw)
    rows = b"".join(shape.row(area, (opacity, opacity, opacity, opacity)) for area in layered)
    target.framebuffer.use()
    layer.texture.use(0)
    gl.blend("premultiplied")
    instances = np.frombuffer(rows, np.float32).reshape(len(layered), -1)
    quad_shader(gl, "LAYER").draw(instances, frame_size=size, bitmaps=0)


def _draw_within(surface: Surface, area: Area, draw: Callable[[Surface], None]) -> None:
    with surface.within(area):
        if min(surface.framebuffer.scissor[2:]) > 0:
            draw(surface)
