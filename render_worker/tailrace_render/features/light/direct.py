"""The light that comes straight from lamps."""

from collections.abc import Hashable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tailrace_render.core.canvas import Canvas
from tailrace_render.core.damage.region import Damage
from tailrace_render.core.gl.objects import Surface
from tailrace_render.core.projection import Projection
from tailrace_render.features.light.decals import draw_decals
from tailrace_render.features.light.lamps import (
    ABSORPTION,
    CENTRE,
    CONE,
    DECAL,
    FALLOFF,
    KIND,
    LAMP,
    PICTURE,
    RECT,
    SHADED_LAMP,
    SHADED_SUN,
    Lamps,
)
from tailrace_render.features.light.shadows import Shadows
from tailrace_render.features.light.underwater import Underwater
from tailrace_runtime.arrays import Array

_SOURCE = Path(__file__).with_suffix(".glsl")
_LAYOUT = "rect:4 place:4 color:4 cone:4 fading:4"


class _Inputs(NamedTuple):
    lamps: tuple[tuple[bytes, Hashable], ...]
    """Each one's row, and the content of its shadows."""
    others: tuple[Hashable, ...]


class Direct:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas, self._water = canvas, canvas.shared(Underwater)
        self._lamps = lamps = canvas.shared(Lamps).rows.copy()
        is_near = lamps[:, KIND] >= LAMP
        lamps[is_near, ABSORPTION] = self._water.absorption_at(lamps[is_near, CENTRE])
        is_shaded = (lamps[:, KIND] == SHADED_LAMP) | (lamps[:, KIND] == SHADED_SUN)
        self._variants = variants = np.where(is_near, "SHAPED", "SUN").astype(object)
        for power in 1, 2, 3, 4:
            is_plain = is_near & (lamps[:, FALLOFF] == power) & (lamps[:, CONE.start] < -1)
            variants[is_plain] = f"POWER {power}"
        self._shadows: dict[int, Surface] = {}
        shadows = Shadows(canvas)
        for row in np.flatnonzero(is_shaded).tolist():
            if (shadow := shadows.of(lamps[row])) is not None:
                self._shadows[row] = shadow

    def leaning(self, axis: str, grid: Projection) -> Surface:
        """The light that a surface gains by facing along the axis "x" or "y". See direct.glsl."""
        return self.on(f"lean_{axis}", grid, f"LEAN {axis}", with_decals=False)

    def on(self, name: str, grid: Projection, *defines: str, with_decals: bool) -> Surface:
        lamps, (x0, y0, x1, y1) = self._lamps, grid.rect
        left, bottom, right, top = lamps[:, RECT].T
        wanted = (left < x1) & (right > x0) & (bottom < y1) & (top > y0)
        wanted &= with_decals | (lamps[:, KIND] != DECAL)
        shadows = {row: shadow.content for row, shadow in self._shadows.items()}
        inputs = _Inputs(
            tuple((lamps[n].tobytes(), shadows.get(n)) for n in np.flatnonzero(wanted).tolist()),
            (*self._canvas.shared(Lamps).pictures, self._water.inputs),
        )
        last = self._canvas.kept_inputs(name, grid)
        draw = partial(self._draw_changes, grid, wanted, defines, last, inputs)
        return self._canvas.keep(name, grid, inputs, draw)

    def _draw_changes(
        self,
        grid: Projection,
        wanted: Array,
        defines: tuple[str, ...],
        last: _Inputs | None,
        now: _Inputs,
        target: Surface,
    ) -> None:
        """The light of still lamps on still walls stays as it is."""
        rects = grid.in_pixels(self._lamps[:, RECT] - grid.origin * 2)
        for area in _damage(grid, last, now).areas():
            meets = ((rects[:, :2] <= area[2:]) & (rects[:, 2:] >= area[:2])).all(axis=1)
            with target.within(area):
                self._draw(grid, wanted & meets, target, *defines)

    def _draw(self, grid: Projection, wanted: Array, target: Surface, *defines: str) -> None:
        lamps, gl = self._lamps, self._canvas.gl
        instances = lamps[:, : FALLOFF + 1].copy()
        instances[:, RECT] = np.clip(instances[:, RECT], grid.rect[:2] * 2, grid.rect[2:] * 2)
        sides = instances[wanted, 2:4] - instances[wanted, 0:2]
        self._canvas.add_cost(2 * sides.prod(axis=1).sum() / grid.pixel_size**2)
        instances[:, : CENTRE.stop] -= grid.origin * 3
        is_picture, is_submerged = lamps[:, PICTURE] >= 0, lamps[:, ABSORPTION].any(axis=1)
        target.framebuffer.use()
        alpha = 0 if defines else 1  # with LEAN, the only define, lamps add to alpha too
        target.framebuffer.clear(color=(0, 0, 0, alpha), viewport=target.framebuffer.scissor)
        self._add(grid, instances, wanted & ~is_picture & ~is_submerged, *defines)
        self._water.draw(grid)
        self._add(grid, instances, wanted & ~is_picture & is_submerged, "SUBMERGED", *defines)
        if (wanted & is_picture).any():
            gl.blend("additive")
            draw_decals(self._canvas, grid, lamps[wanted & is_picture])

    def _add(self, grid: Projection, instances: Array, wanted: Array, *defines: str) -> None:
        if not wanted.any():
            return
        gl, to_clip = self._canvas.gl, grid.to_clip
        variants = self._variants
        gl.blend("additive")
        unshaded = wanted.copy()
        for row, shadow in self._shadows.items():
            if wanted[row]:
                unshaded[row] = False
                shadow.smooth(False)
                shadow.texture.use(0)
                to_shadow = shadow.to_uv.a, shadow.to_uv.d, *shadow.to_uv(*grid.origin)
                shader = gl.shader(_SOURCE, _LAYOUT, "SHADED", variants[row], *defines)
                shader.draw(instances[row : row + 1], to_clip=to_clip, to_shadow=to_shadow)
        for variant in sorted(set(variants[unshaded])):
            shader = gl.shader(_SOURCE, _LAYOUT, variant, *defines)
            shader.draw(instances[unshaded & (variants == variant)], to_clip=to_clip)


def _damage(grid: Projection, last: _Inputs | None, now: _Inputs) -> Damage:
    if last is None or last.others != now.others:
        return Damage.whole(grid.size)
    both = set(last.lamps) & set(now.lamps)
    # Sums of half floats depend on their order.
    if [it for it in last.lamps if it in both] != [it for it in now.lamps if it in both]:
        return Damage.whole(grid.size)
    changed = [np.frombuffer(it[0])[RECT] for it in last.lamps + now.lamps if it not in both]
    damage = Damage(grid.size)
    damage.add(grid.in_pixels(np.array(changed) - grid.origin * 2))
    return damage
