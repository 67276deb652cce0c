"""Draws a context's items in order, through their scissors, masks and depth of field.

A lit picture is drawn in parts that add up to the plain one. In each, what belongs to another part
is black, and still hides what is behind it.
"""

import enum
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from tailrace_render.core.canvas import TooCostly
from tailrace_render.core.drawing.context import DrawContext
from tailrace_render.core.drawing.draw_list import Items, Run, in_order
from tailrace_render.core.drawing.occlusion import hidden_areas, without
from tailrace_render.core.filters.blur import blurred
from tailrace_render.core.filters.cover import copy
from tailrace_render.core.projection import Area, area_round, shared_area
from tailrace_runtime.arrays import Array
from tailrace_runtime.sections.art import OrderSection, Role
from tailrace_scene.core import limits

_MASKING = Path(__file__).with_name("masking.glsl")
_ROUNDING_PX = -1, -1, 1, 1
_ANY_LAYER = np.array([limits.LAYER_COUNT])


class Part(enum.IntEnum):
    LIT = 0
    UNLIT = 1
    GLOWING = 2
    ALL = 3
    NORMALS = 4
    """No layer's part: the normal maps of what is lit."""


class Compositor:
    def __init__(
        self, context: DrawContext, items: Sequence[Items], parts: Array | None = None
    ) -> None:
        """`parts` has one for each layer."""
        self.context, self._gl = context, context.canvas.gl
        self.keeps_alpha_of_light = True
        """Whether what is added, and not laid over, also covers."""
        self._depth = 0
        self._known_meetings: dict[Items, tuple[Sequence[Area], Array]] = {}
        trees: dict[int, list[Items]] = {}
        for item in items:
            trees.setdefault(context.all_clips[item.clip].tree, []).append(item)
        self._add_masked(trees)
        if (order := context.canvas.snapshot.all(OrderSection).get("")) is not None:
            for own in trees.values():
                own[:] = (replace(item, ties=order.reordered(item.ties)) for item in own)
        kinds = None if parts is None else np.r_[parts, Part.ALL]
        self.trees = {tree: in_order(own, kinds) for tree, own in trees.items()}
        """The runs of each masked tree and each mask, by its group. 0 has all else."""
        self.runs = self.trees.get(0, [])
        self._part, self._blur = Part.ALL, 0.0

    def own_runs(self) -> Iterator[Run]:
        """Those of every tree, less the ones that only stand for a masked tree."""
        runs = itertools.chain(*self.trees.values())
        return (run for run in runs if run.items.layers is not _ANY_LAYER)

    @property
    def has_darkening(self) -> bool:
        """Such blends need all that is behind them to be in their target."""
        runs = itertools.chain(*self.trees.values())
        return any(run.items.blend in ("multiply", "min") for run in runs)

    def draw(
        self,
        runs: Sequence[Run] | None = None,
        part: Part = Part.ALL,
        areas: Sequence[Area] | None = None,
    ) -> None:
        """Into the framebuffer in use, within its scissor.

        With `areas`, only there. They must not overlap, nothing may be blurred, and they must cover
        any items that read the target.
        """
        outer, self._part, clips = self._part, part, self.context.all_clips
        planes = itertools.groupby(
            self.runs if runs is None else runs, lambda run: clips[run.items.clip].blur
        )
        for blur, plane in planes:
            if blur > self._blur and not self._gl.is_counting:
                self._draw_blurred(list(plane), blur)
            else:
                self._draw_sharp(list(plane), areas)
        self._part = outer

    def _add_masked(self, trees: dict[int, list[Items]]) -> None:
        if (groups := self.context.groups) is None:
            return
        context, is_mask = self.context, groups.roles == Role.MASK
        masks = {int(groups.parents[n]): n for n in np.flatnonzero(is_mask).tolist()}
        for masked in sorted(masks.keys(), reverse=True):
            if masked in trees:
                clip = int(context.clips[groups.parents[masked]])
                context.include(above := context.all_clips[clip].tree, masked)
                draw = partial(self._draw_masked, masked, masks[masked])
                place = groups.sort_orders[[masked]], groups.ids[[masked]], _ANY_LAYER
                trees.setdefault(above, []).append(Items(draw, np.zeros(1), *place, clip=clip))

    def _draw_sharp(self, runs: Sequence[Run], areas: Sequence[Area] | None = None) -> None:
        gl, clips = self._gl, self.context.all_clips
        target = gl.context.fbo
        whole, within = target.scissor, self._scissor()
        hidden = {} if gl.is_counting else hidden_areas(self.context, runs)
        try:
            for index, run in enumerate(runs):
                items, _, kind, _, is_blitted = run
                draw, blend = items.draw, items.blend
                if self._part == Part.NORMALS:
                    if blend != "premultiplied":  # it does not hide the surface behind it
                        continue
                    is_blitted = False
                if self._part == Part.NORMALS and kind == Part.LIT and items.draw_normals:
                    draw = items.draw_normals
                elif Part.ALL not in (self._part, kind) and kind != self._part:
                    if blend == "additive" and not self.keeps_alpha_of_light:
                        continue
                    if items.draw_black is not None:
                        draw = items.draw_black
                    elif blend not in ("multiply", "min"):
                        blend = "cover" if blend == "additive" else "blacken"
                elif blend == "additive" and not self.keeps_alpha_of_light:
                    blend = "brighten"
                clip = shared_area(clips[items.clip].area, within)
                own = without(areas or [clip], hidden[index]) if index in hidden else areas
                for (x0, y0, x1, y1), shown in self._pieces(run, clip, own):
                    if x0 < x1 and y0 < y1:
                        target.scissor = x0, y0, x1 - x0, y1 - y0
                        gl.blend(blend)
                        if not (is_blitted and items.blitter and items.blitter.draw(shown)):
                            draw(shown)
        finally:
            target.scissor = whole

    def _pieces(
        self, run: Run, clip: Area, areas: Sequence[Area] | None
    ) -> Iterator[tuple[Area, Array]]:
        """Each area that some of a run meets, with those instances."""
        items, instances = run.items, run.instances
        if areas is None or items.reads_target_px is not None:
            yield clip, instances
        elif items.bounds is None:
            yield from ((shared_area(area, clip), instances) for area in areas)
        elif areas:
            meets = self._meetings(items, areas)
            if not meets.any():
                return
            meets = meets.take(run.rows, axis=1)
            for index in np.flatnonzero(meets.any(axis=1)).tolist():
                yield shared_area(areas[index], clip), instances.compress(meets[index], axis=0)

    def _meetings(self, items: Items, areas: Sequence[Area]) -> Array:
        """For each area and each of all the items' instances: whether they may meet."""
        if items not in self._known_meetings or self._known_meetings[items][0] is not areas:
            assert items.bounds is not None
            left, top, right, bottom = self.context.view.in_pixels(items.bounds(items.instances)).T
            x0, y0, x1, y1 = (np.array(areas) + _ROUNDING_PX).T[..., None]
            is_apart = (left > x1) | (top > y1) | (right < x0) | (bottom < y0)
            self._known_meetings[items] = areas, ~is_apart
        return self._known_meetings[items][1]

    def _draw_blurred(self, runs: Sequence[Run], blur: float) -> None:
        canvas, view, clips = self.context.canvas, self.context.view, self.context.all_clips
        target, outer = self._gl.context.fbo, self._blur
        sharp = canvas.target(view)
        sharp.framebuffer.use()
        sharp.framebuffer.clear()
        self._blur = blur
        self._draw_sharp(runs)
        self._blur = outer
        deviation = math.sqrt(blur**2 - outer**2)
        # Clip 0 also has fields and water, and a masked tree is not noted under its clip.
        areas = [
            self.context.area(clips[run.items.clip])
            if run.items.clip and run.items.layers is not _ANY_LAYER
            else (0, 0, *view.size)
            for run in runs
        ]
        spread = _spread(area_round(areas), deviation / view.pixel_size, view.size)
        soft, _ = blurred(canvas, sharp, view.part(spread), deviation)
        target.use()
        whole, area = target.scissor, area_round([clips[run.items.clip].area for run in runs])
        x0, y0, x1, y1 = shared_area(shared_area(area, spread), self._scissor())
        target.scissor = x0, y0, max(x1 - x0, 0), max(y1 - y0, 0)
        try:
            copy(canvas, soft, view, blend="premultiplied")
        finally:
            target.scissor = whole
        canvas.targets_in_use -= {sharp, soft}

    def _draw_masked(self, masked: int, mask: int, _: Array) -> None:
        context, gl = self.context, self._gl
        assert context.groups is not None
        strength, by_all, is_inverted = context.groups.masks[masked].tolist()
        target, area = gl.context.fbo, shared_area(context.area(masked), self._scissor())
        if strength == 1 and not is_inverted:
            area = shared_area(area, context.area(mask))
        x0, y0, x1, y1 = area
        if x0 >= x1 or y0 >= y1:
            return
        if self._depth >= limits.MASK_DEPTH_MAX:
            raise TooCostly(f"masks lie within each other more than {limits.MASK_DEPTH_MAX} deep")
        context.canvas.add_cost(3 * (x1 - x0) * (y1 - y0))
        self._depth += 1
        names = [("mask", self._depth, unit) for unit in range(2)]
        surfaces = [gl.surface(name, context.view.size, 4, "f1") for name in names]
        for surface, tree in zip(surfaces, (masked, mask), strict=True):
            framebuffer = target if gl.is_counting else surface.framebuffer
            framebuffer.use()
            framebuffer.scissor = scissor = x0, y0, x1 - x0, y1 - y0
            if not gl.is_counting:
                framebuffer.clear(viewport=scissor)
            self.draw(self.trees.get(tree, []), self._part if tree == masked else Part.ALL)
        self._depth -= 1
        target.use()
        for unit, surface in enumerate(surfaces):
            surface.texture.use(unit)
        gl.blend("premultiplied")
        gl.shader(_MASKING, "area:4").draw(
            np.array([area]) / (context.view.size * 2) * 2 - 1,
            picture=0,
            mask=1,
            strength=strength,
            by_all=by_all,
            inverted=is_inverted,
        )

    def _scissor(self) -> Area:
        x, y, width, height = self._gl.context.fbo.scissor
        return x, y, x + width, y + height


def _spread(area: Area, deviation_px: float, size: tuple[int, int]) -> Area:
    """Round all of a view that a blur of some area reaches.

    It moves in steps, so that the blur's halved texels stay in place and its targets are reused.
    """
    deviation_px = min(deviation_px, max(size))
    step, reach = 2 ** math.ceil(math.log2(max(deviation_px, max(size) / 32, 2))), 4 * deviation_px
    x0, y0 = (max(math.floor((at - reach) / step), 0) * step for at in area[:2])
    x1, y1 = (math.ceil(min(area[2 + n] + reach, size[n]) / step) * step for n in (0, 1))
    return x0, y0, max(x1, x0 + step), max(y1, y0 + step)
