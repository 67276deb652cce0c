"""Keeps bitmaps in one texture, so that a batch of words or images is one draw."""

import numpy as np

from tailrace_render.core.gl.objects import Gl, Surface
from tailrace_render.core.quads.shelves import Shelves
from tailrace_render.features.text.bitmaps import WordsBitmap
from tailrace_render.features.ui.plan import Batch
from tailrace_render.features.ui.quads import SHEET_PLACE, QuadBitmap, quad_shader
from tailrace_scene.core import limits
from tailrace_scene.features.text.typesetting.assets import Assets

_SIDE_PX = 2048
_SHARED_PIXELS_MAX = 512 * 512  # a larger bitmap has a texture of its own
_SHELF_STEP_PX = 8
_KEYS_BYTES_MAX = 32 * limits.MIB
_OWN_BYTES_KEPT_MAX = 96 * limits.MIB  # of one frame's; the rest are freed as soon as drawn


class _Packing:
    """Where the atlas's bitmaps are. None is ever removed: a full atlas starts afresh."""

    def __init__(self) -> None:
        self.places: dict[QuadBitmap, tuple[int, int]] = {}
        self.token = object()
        self._shelves = Shelves(_SIDE_PX)
        self._keys_bytes = 0

    def add(self, bitmap: QuadBitmap) -> tuple[int, int] | None:
        width, height = bitmap.size
        corner = self._shelves.take(width, height + -height % _SHELF_STEP_PX)
        if corner is None or self._keys_bytes > _KEYS_BYTES_MAX:
            return None
        self._keys_bytes += bitmap.typeset.size_bytes if isinstance(bitmap, WordsBitmap) else 800
        self.places[bitmap] = corner[:2]
        return corner[:2]


class Painter:
    """Draws the batches of one frame."""

    def __init__(self, gl: Gl, target: Surface, assets: Assets) -> None:
        self._gl, self._target, self._assets = gl, target, assets
        self._atlas = gl.surface("hud/atlas", (_SIDE_PX, _SIDE_PX), 4, "f1")
        self._own_bytes = 0

    def draw(self, batch: Batch) -> None:
        try:
            self._draw(batch)
        except BaseException:  # a draw that is given up may leave places that hold no pixels
            self._atlas.content = None
            raise

    def _draw(self, batch: Batch) -> None:
        if not isinstance(self._atlas.content, _Packing):
            self._atlas.content = _Packing()
        packing, start = self._atlas.content, 0
        if batch.packed_for is not packing.token:
            batch.packed_for = packing.token
            for index, bitmap in batch.bitmaps:
                width, height = bitmap.size
                if width * height > _SHARED_PIXELS_MAX or max(width, height) > _SIDE_PX:
                    self._draw_rows(batch, start, index, self._atlas)
                    self._draw_alone(batch, index, bitmap)
                    start, batch.packed_for = index + 1, None
                    continue
                place = packing.places.get(bitmap) or self._add(packing, bitmap)
                if place is None:
                    self._draw_rows(batch, start, index, self._atlas)
                    self._atlas.content = packing = _Packing()
                    start, batch.packed_for, place = index, None, self._add(packing, bitmap)
                batch.rows[index, SHEET_PLACE] = place
        self._draw_rows(batch, start, len(batch.rows), self._atlas)

    def _add(self, packing: _Packing, bitmap: QuadBitmap) -> tuple[int, int] | None:
        place = packing.add(bitmap)
        if place is not None:
            pixels = bitmap.pixels(self._assets)
            rgba = np.repeat(pixels, 4 // pixels.shape[2], axis=2)
            self._atlas.texture.write(rgba, (*place, *bitmap.size))
        return place

    def _draw_alone(self, batch: Batch, index: int, bitmap: QuadBitmap) -> None:
        channels = bitmap.channels if isinstance(bitmap, WordsBitmap) else 4
        surface = self._gl.surface(bitmap, bitmap.size, channels, "f1")
        if surface.content is None:
            surface.texture.write(np.ascontiguousarray(bitmap.pixels(self._assets)))
            surface.texture.swizzle = "RRRR" if channels == 1 else "RGBA"
            surface.content = bitmap
        self._draw_rows(batch, index, index + 1, surface)
        self._own_bytes += surface.bytes
        if self._own_bytes > max(_OWN_BYTES_KEPT_MAX, surface.bytes):
            self._gl.context.finish()  # or the driver keeps each until the frame is read
            self._gl.discard(bitmap, surface)

    def _draw_rows(self, batch: Batch, start: int, end: int, sheet: Surface) -> None:
        if start < end:
            self._target.framebuffer.use()
            sheet.texture.use(0)
            self._gl.blend("premultiplied")
            shader = quad_shader(self._gl, batch.shading.name)
            shader.draw(batch.rows[start:end], frame_size=self._target.texture.size, bitmaps=0)
