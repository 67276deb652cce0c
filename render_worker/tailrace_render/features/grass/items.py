"""Grass as draws."""

import functools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tailrace_render.core.drawing.context import DrawContext
from tailrace_render.core.drawing.draw_list import Items
from tailrace_render.core.drawing.grid_quad import premultiplied
from tailrace_render.core.drawing.instances import cached_on
from tailrace_render.core.drawing.owners import CULLED_LEAST, Draw, owned
from tailrace_render.core.drawing.strokes import PARTICLE_WORK
from tailrace_runtime.arrays import Array
from tailrace_runtime.sections.grass import GROWTH_STEPS, BladesSection, SwaySection
from tailrace_scene.core.color import rgba
from tailrace_scene.features.grass.model import Grass
from tailrace_scene.features.particles.model import STOPS_MAX, ends

_SOURCE = Path(__file__).with_suffix(".glsl")
_LAYOUT = "root:2 blade:3 sway:2"


def grass_items(context: DrawContext) -> Iterator[Items]:
    canvas, pixel = context.canvas, context.view.pixel_size
    for owner, section in owned(context, Grass, BladesSection):
        spec, sway = owner.spec, canvas.snapshot.one(SwaySection, owner.name)
        a, b, c, d, e, f = sway.matrix.tolist()
        scale = max(abs(a) + abs(b), abs(c) + abs(d))
        reach = (max(ends(spec.height)) + spec.width) * scale + pixel
        corners = cached_on(section, None, functools.partial(_corners, section.blades))
        xs, ys = [a * x + c * y + e for x, y in corners], [b * x + d * y + f for x, y in corners]
        area = owner.note(min(xs) - reach, min(ys) - reach, max(xs) + reach, max(ys) + reach)
        if not area:
            continue
        seen: Array | slice = slice(None)
        if len(section.blades) >= CULLED_LEAST:
            across, up = section.blades.T[:2]
            seen = owner.in_view(a * across + c * up, b * across + d * up, e, f, reach)
        blades = np.column_stack([section.blades[seen], sway.bends[seen], sway.growth[seen]])
        if not len(blades):
            continue
        canvas.add_cost(len(blades) * (PARTICLE_WORK + min((reach / pixel) ** 2 / 2, area)))
        shader = canvas.gl.shader(_SOURCE, _LAYOUT, *["CRISP"] * bool(context.grid))
        uniforms = owner.view_uniforms(e, f)
        uniforms |= {
            "axes": (a, b, c, d),
            "width": spec.width,
            "colors": _colors(spec.colors, owner.tint[3]),
        }
        uniforms["growth_steps"] = GROWTH_STEPS
        versions = section.version, sway.version
        yield owner.items(
            Draw(shader, blades, uniforms), sort_order=spec.sort_order, versions=versions
        )


def _corners(blades: Array) -> list[tuple[float, float]]:
    """Of the rectangle round their roots."""
    xs, ys = ((float(axis.min()), float(axis.max())) for axis in blades.T[:2])
    return [(x, y) for x in xs for y in ys]


@functools.lru_cache(1024)
def _colors(colors: tuple[str, ...], alpha: int) -> list[tuple[float, ...]]:
    own = premultiplied(np.array([rgba(color) for color in colors])) * (alpha / 255)
    return list(map(tuple, np.resize(own, (STOPS_MAX, 4)).tolist()))
