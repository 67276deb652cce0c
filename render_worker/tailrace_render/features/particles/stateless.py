"""Emitters as draws. The shader works out each particle from its number and its age."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tailrace_render.core.drawing.context import DrawContext
from tailrace_render.core.drawing.draw_list import Items, same_bounds
from tailrace_render.core.drawing.instances import instances_of
from tailrace_render.core.drawing.materials import gl_blend
from tailrace_render.core.drawing.strokes import PARTICLE_WORK, stop_uniforms
from tailrace_render.core.gl.objects import Shader, Surface
from tailrace_render.core.quads.billboards import billboard_of, picture_size
from tailrace_render.core.quads.items import use_sheet
from tailrace_render.core.quads.sheets import UNIT, Sheets
from tailrace_runtime.arrays import Array
from tailrace_runtime.sections.art import ArtSection, game_ticks, library_of
from tailrace_scene.core.matrices import bounds_of
from tailrace_scene.features.particles.model import Particles, ends
from tailrace_scene.model.library import Library

_SOURCE = Path(__file__).with_suffix(".glsl")
_SLACK_S = 1e-9


def stateless_items(context: DrawContext) -> Iterator[Items]:
    canvas, view = context.canvas, context.view
    for rows, specs, poses, wanted in instances_of(context, Particles):
        emitters = specs.values()
        wanted = wanted & ~np.array([spec.is_simulated for spec in emitters])[rows.kinds]
        if not wanted.any():
            continue
        library, sheets = library_of(canvas.snapshot), canvas.shared(Sheets)
        bounds = _bounds(library, emitters, rows.kinds, poses.matrices)
        for row in np.flatnonzero(wanted & context.sees(bounds, rows.groups)).tolist():
            spec, matrix, group = emitters[rows.kinds[row]], poses.matrices[row], rows.groups[row]
            time_s = (game_ticks(canvas.snapshot) - rows.since[row]) / library.art.tick_hz
            time_s += rows.played_ms[row] / 1000
            streams = np.array(list(_streams(spec, time_s))).reshape(-1, 6)
            scale = math.sqrt(abs(matrix[0] * matrix[3] - matrix[1] * matrix[2]))
            side_px = scale * max(spec.sizes) / view.pixel_size
            pixels = min(side_px**2, context.note(bounds[[row]], rows.groups[[row]])[0])
            canvas.add_cost(streams[:, 0].sum() * (PARTICLE_WORK + pixels))
            session = int(canvas.snapshot.one(ArtSection).seed)
            uniforms = _uniforms(spec, rows.colors[row] / 255) | {
                "to_clip": view.to_clip,
                "pixel": view.pixel_size,
                "axes": tuple(matrix[:4]),
                "seeds": (session % 2**32, int(rows.ids[row]) % 2**32, spec.seed),
            }
            sheet = None
            if spec.has_picture:
                sheet = add_picture(uniforms, library, sheets, spec, side_px)
            defines = ["PICTURE"] * spec.has_picture + ["MIN"] * (spec.blend == "min")
            shader = canvas.gl.shader(_SOURCE, "", *defines)
            draw = partial(_draw, shader, uniforms, sheet, library.is_nearest(spec))
            centre = matrix[4:] + context.shifts[group] - context.origin
            instances = np.hstack([streams, np.tile(centre, (len(streams), 1))])
            places = rows.places(np.full(len(streams), row))
            look = (
                specs.all[rows.kinds[row]],
                uniforms["axes"],
                uniforms["seeds"],
                *rows.colors[row],
            )
            reach = bounds[row] + np.tile(context.shifts[group] - context.origin, 2)
            blend, clip = gl_blend(spec.blend), int(context.clips[group])
            yield Items(draw, instances, *places, blend, 0, clip, look, partial(same_bounds, reach))


def _bounds(library: Library, emitters: list[Particles], kinds: Array, matrices: Array) -> Array:
    """Round all that each could reach, in the world."""
    flights, falls = [], []
    for spec in emitters:
        life, (width, height) = spec.longest_life, picture_size(library, spec)
        flight = max(map(abs, ends(spec.speed))) * life + max(spec.sizes) * max(height / width, 1)
        x, y = (side / 2 + flight for side in spec.area)
        flights.append((-x, -y, x, y))
        fall = np.multiply(spec.gravity, life**2 / 2)
        falls.append(np.r_[np.minimum(fall, 0), np.maximum(fall, 0)])
    bounds: Array = bounds_of(matrices, np.array(flights)[kinds]) + np.array(falls)[kinds]
    return bounds


def _streams(spec: Particles, time_s: float) -> Iterator[tuple[float, ...]]:
    """A rate or a burst gives waves of particles. For those that may be alive: how many there are,
    the stream's number, the first's number, its age, the time between waves, and a wave's size."""
    life = spec.longest_life
    time_s += life * spec.prewarm
    sources = [(0.0, 1 / spec.rate, 1)] if spec.rate else []
    sources += [(burst.at, burst.every or 0.0, burst.count) for burst in spec.bursts]
    for number, (start, period, count) in enumerate(sources):
        latest = min(time_s + _SLACK_S, (spec.duration or math.inf) - _SLACK_S) - start
        first = max(math.ceil((time_s - life - start) / period), 0) if period else 0
        last = math.floor(latest / period) if period else -int(latest < 0 or time_s - start > life)
        if last >= first:
            age = time_s - start - first * period
            yield (last - first + 1) * count, number, first * count % 2**32, age, period, count


def _uniforms(spec: Particles, tint: Array) -> dict[str, Any]:
    direction, spread = math.radians(spec.direction_deg), math.radians(spec.spread_deg)
    return {
        "lives": ends(spec.lifetime),
        "speeds": ends(spec.speed),
        "directions": (direction - spread / 2, direction + spread / 2),
        "spins": tuple(map(math.radians, ends(spec.spin_deg))),
        "area": spec.area,
        "gravity": spec.gravity,
        "drag": spec.drag,
        **stop_uniforms(spec.sizes, spec.colors, tint),
    }


def add_picture(
    uniforms: dict[str, Any], library: Library, sheets: Sheets, spec: Particles, side_px: float
) -> Surface:
    billboard = billboard_of(library, sheets, spec, side_px)
    uniforms |= {
        "rect": billboard.rect,
        "uvs": billboard.uvs,
        "page": billboard.page,
        "sheet": UNIT,
    }
    return sheets.surfaces[billboard.sheet]


def _draw(
    shader: Shader,
    uniforms: dict[str, Any],
    sheet: Surface | None,
    is_nearest: bool,
    streams: Array,
) -> None:
    if sheet is not None:
        use_sheet(sheet, is_nearest=is_nearest)
    for count, number, first, age, period, wave, x, y in streams.tolist():
        stream = int(number), int(first), int(wave)
        shader.draw(int(count), **uniforms, stream=stream, timing=(age, period), centre=(x, y))
