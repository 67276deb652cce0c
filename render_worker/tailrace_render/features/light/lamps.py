"""A snapshot's lights, as they stand in the world."""

import math
from collections.abc import Sequence
from functools import partial
from typing import cast

import numpy as np

from tailrace_render.core.canvas import Canvas
from tailrace_render.core.drawing.context import DrawContext
from tailrace_render.core.drawing.instances import InstanceTable, cached_on, instances_of
from tailrace_render.core.filters.srgb import light_of
from tailrace_render.core.picture.color import world_filter
from tailrace_render.core.quads.billboards import picture_size
from tailrace_render.features.light.grids import Grids
from tailrace_runtime.arrays import Array
from tailrace_runtime.sections.art import ArtSection, game_ticks, library_of
from tailrace_runtime.sections.light import LightingSection
from tailrace_scene.core.spec import Spec
from tailrace_scene.features.light import model as lights

# The columns of a lamp. Those up to ABSORPTION are its instance.
RECT = slice(0, 4)  # round what it lights
CENTRE = slice(4, 6)
ARM = slice(6, 8)  # from the centre to one end of a line, or to the right edge of a decal
COLOR = slice(8, 11)
NEARNESS = 11  # 1 over its radius
DIRECTION = slice(12, 14)  # or up a decal, by half of its width
CONE = slice(14, 16)  # the cosines at which it starts, and is whole
ABSORPTION = slice(16, 19)
FALLOFF = 19
SIZE = 20  # its source's radius, or for the sun the tangent of that
FLICKER = 21
KIND = 22
ID = 23
PICTURE = 24  # an index into the pictures, or -1
COLUMNS = 25

AMBIENT, SKY, SUN, SHADED_SUN, LAMP, SHADED_LAMP, DECAL = range(7)

_FLICKER_HZ = 9
_FAR = 1e30
_EVERY_WAY = -3, -2  # a cone that is whole at any cosine


class Lamps:
    def __init__(self, canvas: Canvas) -> None:
        snapshot, grids = canvas.snapshot, canvas.shared(Grids)
        self.pictures: list[lights.Decal] = []
        parts = [np.empty((0, COLUMNS))]
        if (ArtSection, "") in snapshot.sections and canvas.resolved_view is not None:
            draw_filter = world_filter(canvas, "lamps", {})
            context = DrawContext(canvas, grids.probes, draw_filter, canvas.resolved_view.centre)
            parts += [
                self._placed(context, instance_table)
                for instance_table in instances_of(context, lights.LightSource)
            ]
        rows = np.concatenate(parts)
        if rows[:, FLICKER].any():
            time_s = game_ticks(snapshot) / library_of(snapshot).art.tick_hz
            rows[:, COLOR] *= 1 - rows[:, [FLICKER]] * _wavering(rows[:, [ID]], time_s)

        ambient = light_of(snapshot.one(LightingSection).spec.ambient)
        self.ambient: Array = rows[rows[:, KIND] == AMBIENT, COLOR].sum(axis=0) + ambient
        self.sky: Array = rows[rows[:, KIND] == SKY, COLOR].sum(axis=0)
        shines = (rows[:, KIND] > SKY) & rows[:, COLOR].any(axis=1)
        self.rows = rows[shines & (rows[:, 0] < rows[:, 2]) & (rows[:, 1] < rows[:, 3])]
        """Those that may light the probes' grid."""

    def _placed(
        self, context: DrawContext, instance_table: InstanceTable[lights.LightSource]
    ) -> Array:
        specs, table = cached_on(
            instance_table.specs, None, partial(_table, instance_table.specs.all)
        )
        picked = np.flatnonzero(instance_table.wanted)
        rows, groups = table[instance_table.rows.kinds[picked]], instance_table.rows.groups[picked]
        matrices = instance_table.poses.matrices[picked]
        across, up = matrices[:, 0:2], matrices[:, 2:4]
        scale = np.sqrt(np.abs(across[:, 0] * up[:, 1] - across[:, 1] * up[:, 0]))
        is_near, is_picture = rows[:, KIND] >= LAMP, rows[:, PICTURE] >= 0
        rows[:, COLOR] *= instance_table.rows.colors[picked, 3:] / 255
        rows[:, ID] = instance_table.rows.ids[picked]
        rows[:, CENTRE] = matrices[:, 4:] + context.shifts[groups]
        if context.grid:  # so that a lamp that barely sways keeps its shadows
            rows[:, CENTRE] = np.rint(rows[:, CENTRE] * 4 / context.grid) * context.grid / 4
        rows[:, ARM] = rows[:, [ARM.start]] * across
        direction = rows[:, [DIRECTION.start]] * across + rows[:, [DIRECTION.start + 1]] * up
        lengths = np.where(is_picture, 1, np.hypot(*direction.T))
        rows[:, DIRECTION] = direction / lengths[:, None]
        rows[:, NEARNESS] /= scale
        rows[:, SIZE] *= np.where(is_near, scale, 1)
        if specs:
            sizes = np.array([picture_size(library_of(context.canvas.snapshot), s) for s in specs])
            aspects = (sizes[:, 1] / sizes[:, 0])[rows[is_picture, PICTURE].astype(np.int64)]
            direction[is_picture] *= aspects[:, None]
        rows[is_picture, PICTURE] += len(self.pictures)
        self.pictures += specs

        radii = np.where(is_near, 1 / np.maximum(rows[:, NEARNESS], 1 / _FAR), _FAR)[:, None]
        halves = np.abs(rows[:, ARM]) + np.where(is_picture[:, None], np.abs(direction), radii)
        windows = context.windows[groups] + np.tile(context.shifts[groups], 2)
        rows[:, 0:2] = np.maximum(rows[:, CENTRE] - halves, windows[:, :2])
        rows[:, 2:4] = np.minimum(rows[:, CENTRE] + halves, windows[:, 2:])
        return rows


def _table(specs: Sequence[Spec[lights.LightSource]]) -> tuple[list[lights.Decal], Array]:
    """Each kind of light, in its entity's space."""
    pictures: list[lights.Decal] = []
    table = np.zeros((len(specs), COLUMNS))
    table[:, CONE], table[:, DIRECTION] = _EVERY_WAY, (0, 1)
    table[:, FALLOFF], table[:, PICTURE] = 2, -1
    for row, given in zip(table, specs, strict=True):
        spec = cast(lights.Light, given.value)
        row[COLOR], row[FLICKER] = np.multiply(light_of(spec.color), spec.intensity), spec.flicker
        if isinstance(spec, lights.SpotLight | lights.DirectionalLight):
            turn = math.radians(spec.direction_deg)
            row[DIRECTION] = math.cos(turn), math.sin(turn)
        if isinstance(spec, lights.WideLight):
            row[KIND] = SKY if spec.kind == "sky" else AMBIENT
        elif isinstance(spec, lights.DirectionalLight):
            row[KIND], row[SIZE] = SUN + spec.shadows, math.tan(math.radians(spec.size_deg / 2))
        elif isinstance(spec, lights.Decal):
            row[KIND], row[NEARNESS] = DECAL, 1 / spec.radius
            if spec.has_picture:
                row[ARM], row[DIRECTION] = (spec.radius, 0), (0, spec.radius)
                row[PICTURE] = len(pictures)
                pictures.append(spec)
        else:
            row[KIND], row[NEARNESS] = LAMP + spec.shadows, 1 / spec.radius
            row[FALLOFF], row[SIZE] = spec.falloff, spec.size
        if isinstance(spec, lights.LineLight):
            row[ARM.start] = spec.length / 2
        if isinstance(spec, lights.SpotLight) and spec.spread_deg < 360:
            edge = math.radians(spec.spread_deg / 2)
            row[CONE] = math.cos(edge), math.cos(edge * (1 - spec.softness)) + 1e-6
    return pictures, table


def _wavering(ids: Array, time_s: float) -> Array:
    """From 0 to 1: a smooth noise of each lamp's own."""

    def chance(beat: Array) -> Array:
        bits = (ids * 7919 + beat).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        bits = (bits ^ bits >> np.uint64(31)) * np.uint64(0xC2B2AE3D27D4EB4F)
        return np.asarray((bits >> np.uint64(40)) / 2**24)

    beats, share = np.divmod(time_s * _FLICKER_HZ + ids * 0.618 % 1, 1)
    share = share * share * (3 - 2 * share)
    mixed: Array = chance(beats) * (1 - share) + chance(beats + 1) * share
    return mixed
