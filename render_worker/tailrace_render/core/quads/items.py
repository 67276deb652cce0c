"""Sprites, tiles and texts as textured quads, which share their draws."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import moderngl
import numpy as np
from PIL import Image

from tailrace_render.core.damage.retained import Columns
from tailrace_render.core.drawing.context import DrawContext
from tailrace_render.core.drawing.draw_list import Cover, Items, batches, corner_bounds
from tailrace_render.core.drawing.materials import BLENDS, MaterialProgram, gl_blend
from tailrace_render.core.drawing.occlusion import COVER_PIXELS_LEAST
from tailrace_render.core.gl.objects import Surface
from tailrace_render.core.kernels import require_kernels
from tailrace_render.core.projection import mat3
from tailrace_render.core.quads.distance_maps import DISTANCE_UNIT, DistanceMap
from tailrace_render.core.quads.normals import NORMAL_COLUMNS, normal_map_of, normals_drawer
from tailrace_render.core.quads.sheets import UNIT, Picture, Place, Sheets, SheetUse
from tailrace_runtime.arrays import Array
from tailrace_runtime.sections.art import RowsSection
from tailrace_runtime.sections.light import LightingSection
from tailrace_scene.core.matrices import bounds_of
from tailrace_scene.core.view import Affine
from tailrace_scene.features.materials import model as materials
from tailrace_scene.features.sprites.cutouts import Read

QUAD_WORK = 1000
"""What a quad costs to prepare, in pixels filled."""

_SOURCE = Path(__file__).with_suffix(".glsl")
_BOUNDS = partial(corner_bounds, slice(0, 8, 2), slice(1, 8, 2))
_LAYOUT = "top:4 bottom:4 uvs:4 color:4 page:2"
_COLOR = slice(12, 16)
_LEVELS = 16
_SLANT_MAX = 0.01
_TEXELS_IN_PIXEL_MAX = 2.1  # along a line, that one sample copes with
_BLITTED_PIXELS_LEAST = 250_000  # fewer are not worth loading its kernels for


class Quads(NamedTuple):
    """In the order that they are drawn, as far as their entities' own order leaves it open."""

    pictures: Sequence[Picture]
    which: Array
    matrices: Array
    """From each picture, as a unit square, to the world."""
    spans: Array
    """As in Patches."""
    rows: RowsSection
    owners: Array
    """Each one's row there."""
    styles: Array
    """For each of those rows' kinds, as `style` gives them."""
    is_tinted: bool = True
    """Otherwise they take only the alpha of their entities' colours."""
    distances: DistanceMap | None = None
    """For whole sprites of one picture and material, which reads `distance` or has a margin."""

    def only(self, kept: Array) -> "Quads":
        """Those that some indices or a mask pick."""
        return self._replace(
            which=self.which[kept],
            matrices=self.matrices[kept],
            spans=self.spans[kept],
            owners=self.owners[kept],
        )


def style(opacity: float, blend: materials.Blend, is_nearest: bool) -> tuple[float, int, bool]:
    return opacity, BLENDS.index(blend), is_nearest


def use_sheet(surface: Surface, *, is_nearest: bool) -> None:
    surface.texture.filter = (moderngl.NEAREST if is_nearest else moderngl.LINEAR,) * 2
    surface.texture.use(UNIT)


def place_picture(
    sheets: Sheets, picture: Picture, levels: tuple[int, int], read: Read
) -> list[float]:
    """Its trim, its UVs, its page and its sheet, with each side halved some times."""
    sheet, place = _find(sheets, picture, levels, read)
    return [*place.trim, *place.uvs, place.page, sheet]


def _find(
    sheets: Sheets, picture: Picture, levels: tuple[int, int], read: Read
) -> tuple[int, Place]:
    width, height = (
        max(math.ceil(side / 2**level), 1) for side, level in zip(picture.size, levels, strict=True)
    )

    def make() -> Array:
        if min(picture.size) <= 0:
            return np.zeros((height, width, 4), np.uint8)
        image = Image.fromarray(picture.pixels(read)).convert("RGBa")
        return np.asarray(image.resize((width, height), Image.Resampling.BOX))

    return sheets.find((picture, levels), (width, height), make)


def quad_items(
    context: DrawContext, sheets: Sheets, read: Read, sets: Sequence[Quads]
) -> Iterator[Items]:
    yield from _items(context, sheets, read, [quads for quads in sets if quads.distances is None])
    for quads in sets:
        if quads.distances is not None:
            yield from _items(context, sheets, read, [quads])


def _items(
    context: DrawContext, sheets: Sheets, read: Read, sets: Sequence[Quads]
) -> Iterator[Items]:
    """The sets share their distances, if they have any."""
    parts = [_instances(context, sheets, read, quads) for quads in sets if len(quads.which)]
    if not parts:
        return
    canvas, view, draw_filter = context.canvas, context.view, context.draw_filter
    columns = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
    instances, spans, normals, pixels, are_sheared, are_opaque, *rest = columns
    sort_orders, ties, layers, *keys = rest
    for batch, rows, (normal_sheet, sheet, blend, number, clip) in batches(*keys):
        program, own = draw_filter.program(number), instances[rows]
        if number and program is None:
            continue
        filled, texels = pixels[rows].sum(), sheets.surfaces[sheet].texels
        canvas.add_cost(filled * (program.weight if program else 1))
        is_nearest, has_nearest = bool(own[:, -1].min()), bool(own[:, -1].max())
        defines = ["MIXED"] * (has_nearest and not is_nearest)
        is_sheared = bool(are_sheared[rows].any())
        defines += ["SHEARED"] * is_sheared
        draw: Callable[..., None]
        if program is None:
            defines += ["MIN"] * (BLENDS[blend] == "min")
            defines += ["UNTINTED"] * bool(own[:, _COLOR].min() == 1)
            draw = partial(canvas.gl.shader(_SOURCE, _LAYOUT, *defines).draw, to_clip=view.to_clip)
        else:
            defines += "MATERIAL", *draw_filter.defines
            defines += ["DISTANCES"] * (sets[0].distances is not None)
            draw = program.drawer(canvas, view, defines, _SOURCE, _LAYOUT + " span:4")
            draw = _with_distances(draw, context, read, sets[0], program)
            own = np.hstack([own, spans[rows]])
        draw = partial(_draw, draw, sheets.surfaces[sheet], is_nearest)
        contents, draw_normals, blitter = [sheets.surfaces[sheet].content], None, None
        if normal_sheet:
            contents.append((surface := sheets.surfaces[normal_sheet - 1]).content)
            draw_normals = partial(_draw, normals_drawer(canvas, view), surface, False)
            draw, own = partial(_without_normals, draw), np.hstack([own, normals[rows]])
        is_plain = program is None and BLENDS[blend] == "alpha" and not is_sheared
        if is_plain and not normal_sheet and texels is not None and filled >= _BLITTED_PIXELS_LEAST:
            require_kernels("tailrace_render.core.quads.blit.raster")
            from tailrace_render.core.quads.blit.blitter import QuadBlitter

            blitter = QuadBlitter(canvas.gl, view, texels, context.all_clips[clip].area)
        distances = sets[0].distances
        look = _SOURCE, *contents, is_nearest, distances, *defines
        yield Items(
            draw,
            own,
            sort_orders[rows],
            ties[rows],
            layers[rows],
            program.blend if program else gl_blend(BLENDS[blend]),
            batch,
            clip,
            program.look(canvas, look) if program else look,
            _BOUNDS if distances is None else None,  # the shader grows those by their margin
            blitter=blitter,
            draw_normals=draw_normals,
            covers=_covers(own, pixels[rows] * are_opaque[rows]) if is_plain else (),
        )


def _with_distances(
    draw: Callable[..., None],
    context: DrawContext,
    read: Read,
    quads: Quads,
    program: MaterialProgram,
) -> Callable[..., None]:
    if (distances := quads.distances) is None:
        return draw
    surface, grid = distances.surface(context.canvas, read), distances.grid
    u0, v0, u1, v1 = quads.spans[0].tolist()
    from_uv = Affine(u1 - u0, 0, 0, v1 - v0, u0, v0).inverse()
    uniforms = {
        "picture_span": (u0, v0, u1, v1),
        "grows": tuple(float(program.margin > 0 and not repeats) for repeats in distances.repeats),
        "to_cells": mat3(grid.from_picture @ from_uv),
        "distances": DISTANCE_UNIT,
    }

    def draw_with(instances: Array, **more: object) -> None:
        surface.texture.use(DISTANCE_UNIT)
        draw(instances, **uniforms, **more)

    return draw_with


def _draw(draw: Callable[..., None], sheet: Surface, is_nearest: bool, instances: Array) -> None:
    use_sheet(sheet, is_nearest=is_nearest)
    draw(instances, sheet=UNIT)


def _without_normals(draw: Callable[..., None], instances: Array) -> None:
    draw(instances[:, :-NORMAL_COLUMNS])


def _covers(instances: Array, opaque_pixels: Array) -> list[Cover]:
    """The large, opaque quads that lie along the world's axes."""
    covers = []
    for row in np.flatnonzero(opaque_pixels >= COVER_PIXELS_LEAST).tolist():
        xs, ys = (sorted(instances[row, axis:8:2].tolist()) for axis in (0, 1))
        if all(at[1] - at[0] + at[3] - at[2] <= _SLANT_MAX * (at[3] - at[0]) for at in (xs, ys)):
            covers.append(Cover(row, (xs[1], ys[1], xs[2], ys[2])))
    return covers


def _instances(context: DrawContext, sheets: Sheets, read: Read, quads: Quads) -> tuple[Array, ...]:
    """Made from the last frame's, for the very same quads, while their pictures stay in place."""
    if not context.reuses:
        return _in_view(context, quads, _in_world(context, sheets, read, quads))
    is_new = False

    def make() -> tuple[Callable[[], Quads], Columns, list[int], SheetUse]:
        nonlocal is_new
        pixels, is_new = sheets.pixels_used, True
        placed = _in_world(context, sheets, read, quads)
        normal_sheets, own = placed.arrays[-2:]
        used = np.r_[own, normal_sheets[normal_sheets > 0] - 1]
        numbers = _distinct(used, len(sheets.surfaces))[0]
        use = sheets.use_of(numbers, sheets.pixels_used - pixels)
        return lambda: quads, placed, numbers, use  # it holds the quads, so none can take their id

    name = "instances", id(quads)
    _, placed, numbers, use = context.memoized(name, None, make)
    if not is_new and sheets.resume(use) != numbers:
        placed = context.memoized(name, object(), make)[1]
    return context.reuse(name, placed, partial(_in_view, context, quads, placed))


def _in_world(context: DrawContext, sheets: Sheets, read: Read, quads: Quads) -> Columns:
    """All of their instances that does not depend on where the camera is."""
    rows, owners = quads.rows, quads.owners
    a, b, c, d, e, f = quads.matrices.T
    used, which = _distinct(quads.which, len(quads.pictures))
    sizes = np.array([quads.pictures[n].size for n in used]).T * context.view.pixel_size
    # The texels in a pixel, along each of the picture's own axes. Filtering copes with up to two.
    lengths = np.array([np.sqrt(a * a + b * b), np.sqrt(c * c + d * d)]) + 1e-150
    texels = np.clip(sizes.take(which, axis=1) / lengths, 1e-9, 2.0 ** (_LEVELS - 1))
    levels = np.log2(np.maximum(texels, 1) * (1 + 1e-9)).astype(np.int64)
    # Where the axes are not at right angles, a pixel also spans more texels along a diagonal.
    sines = np.abs(a * d - b * c) / lengths[0] / lengths[1]
    are_sheared = (texels / (1 << levels)).max(axis=0) > _TEXELS_IN_PIXEL_MAX * sines
    pairs, pair = _distinct(levels[0] * _LEVELS + levels[1], _LEVELS**2)
    codes, which = _distinct(which * len(pairs) + pair, len(used) * len(pairs))
    wanted = [
        (quads.pictures[used[picture]], divmod(pairs[pair], _LEVELS))
        for picture, pair in (divmod(code, len(pairs)) for code in codes)
    ]
    found = [_find(sheets, *item, read) for item in wanted]
    normals, normal_sheets = _place_normals(context, sheets, read, wanted, which)
    places = np.array([[*it.trim, *it.uvs, it.page, it.is_opaque, sheet] for sheet, it in found])
    u0, v0, u1, v1, *uvs, page, is_opaque, sheet = places.T.take(which, axis=1)

    # Corners are worked out here in doubles, so that neighbours' round to the same floats.
    left_x, left_y, right_x, right_y = e + a * u0, f + b * u0, e + a * u1, f + b * u1
    xs = np.array([left_x + c * v0, right_x + c * v0, left_x + c * v1, right_x + c * v1])
    ys = np.array([left_y + d * v0, right_y + d * v0, left_y + d * v1, right_y + d * v1])
    bounds = np.array([xs.min(0), ys.min(0), xs.max(0), ys.max(0)]).T
    if quads.distances and (program := context.draw_filter.program(int(rows.materials[owners[0]]))):
        bounds = bounds_of(quads.matrices, np.array([0, 0, 1, 1]))
        bounds += np.array([-1, -1, 1, 1]) * program.margin
    opacity, blend, is_nearest = quads.styles.T.take(rows.kinds[owners], axis=1)
    instances = np.empty((18, len(owners)), np.float32)
    instances[8:12] = uvs
    instances[_COLOR] = rows.colors.take(owners, axis=0).T / np.float32(255)
    instances[15] *= opacity
    if not quads.is_tinted:
        instances[12:15] = 1
    instances[16], instances[17] = page, is_nearest

    spans = quads.spans
    if context.draw_filter.programs:
        (s0, t0, _, _), across, down = spans.T, spans[:, 2] - spans[:, 0], spans[:, 3] - spans[:, 1]
        spans = np.stack(
            [s0 + across * u0, t0 + down * v0, s0 + across * u1, t0 + down * v1], axis=1
        )
    are_opaque = (is_opaque > 0) & (instances[15] == 1)
    keys = blend.astype(np.int64), normal_sheets, sheet.astype(np.int64)
    return Columns((xs, ys, instances, bounds, spans, normals, are_sheared, are_opaque, *keys))


def _place_normals(
    context: DrawContext,
    sheets: Sheets,
    read: Read,
    wanted: Sequence[tuple[Picture, tuple[int, int]]],
    which: Array,
) -> tuple[Array, Array]:
    """For each quad: the NORMAL_COLUMNS, and 1 more than its normal map's sheet, or 0 for none."""
    places = np.zeros((len(wanted), NORMAL_COLUMNS), np.float32)
    numbers = np.zeros(len(wanted), int)
    if context.canvas.snapshot.all(LightingSection):
        for index, (picture, levels) in enumerate(wanted):
            if (normal_map := normal_map_of(picture)) is not None:
                sheet, place = _find(sheets, normal_map, levels, read)
                places[index], numbers[index] = (*place.uvs, place.page), sheet + 1
    return places.take(which, axis=0), numbers[which]


def _in_view(context: DrawContext, quads: Quads, placed: Columns) -> tuple[Array, ...]:
    xs, ys, instances, bounds, *others = placed.arrays
    rows, owners = quads.rows, quads.owners
    pixels = context.note(bounds, groups := rows.groups[owners])
    if not pixels.all():
        shown = np.flatnonzero(pixels)
        xs, ys, instances = (it.take(shown, axis=1) for it in (xs, ys, instances))
        owners, groups, pixels = owners[shown], groups[shown], pixels[shown]
        others = [it.take(shown, axis=0) for it in others]
    elif context.reuses:
        instances = instances.copy()
    # In doubles, so that float32 is exact however far from (0, 0) the camera is.
    shift_x, shift_y = (context.shifts - context.origin).T.take(groups, axis=1)
    instances[0:8:2], instances[1:8:2] = xs + shift_x, ys + shift_y
    spans, normals, are_sheared, are_opaque, blend, normal_sheet, sheet = others
    keys = normal_sheet, sheet, blend, rows.materials[owners], context.clips[groups]
    return instances.T, spans, normals, pixels, are_sheared, are_opaque, *rows.places(owners), *keys


def _distinct(numbers: Array, limit: int) -> tuple[list[int], Array]:
    """As `np.unique` with its inverse, but with no sort."""
    is_there = np.zeros(limit, np.bool_)
    is_there[numbers] = True
    return np.flatnonzero(is_there).tolist(), (is_there.cumsum() - 1)[numbers]
