"""Parts of images, as upright pixels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tailrace_scene.core import limits
from tailrace_scene.core.cache import cached_in, sized_cache
from tailrace_scene.core.color import rgba_bytes
from tailrace_scene.core.files.images import decode_image, decoding_s, pixels_of, web_image_pixels
from tailrace_scene.core.files.keys import file_id
from tailrace_scene.core.slow_steps import before_slow_step
from tailrace_scene.features.sprites.atlases import Frame, Page

Bytes = NDArray[np.uint8]
Read = Callable[[str], bytes]
"""Gives a file of the scene, by its ID."""

_pages = sized_cache(256 * limits.MIB)


class Cutout(NamedTuple):
    """A rectangle of an image file, which `pixels` cuts out."""

    file_id: str
    color_key: str | None
    rect: tuple[int, int, int, int]
    rotated: bool
    """`rect` and `rotated` mean what they do in an atlas's Frame."""
    part: tuple[int, int, int, int]
    """(x0, y0, x1, y1) from the top left of the upright rect. What lies outside that is clear."""
    normal_map_id: str | None = None

    @classmethod
    def of(cls, page: Page, frame: Frame, x0: float, y0: float, x1: float, y1: float) -> "Cutout":
        """The cutout for part of an untrimmed frame.

        It keeps a pixel of what was trimmed, for filtering.
        """
        (left, top), (_, _, width, height) = frame.offset, frame.rect

        def kept(edge: float, size: int) -> int:
            return min(max(round(edge), -1), size + 1)

        part = (
            kept(x0 - left, width), kept(y0 - top, height),
            kept(x1 - left, width), kept(y1 - top, height),
        )  # fmt: skip
        normals = page.normal_map and file_id(page.normal_map)
        return cls(file_id(page.image), page.color_key, frame.rect, frame.rotated, part, normals)

    @property
    def size(self) -> tuple[int, int]:
        x0, y0, x1, y1 = self.part
        return x1 - x0, y1 - y0

    def pixels(self, read: Read) -> Bytes:
        """Its pixels, as RGBA with straight alpha. They may be shared, so do not change them."""
        return self._cut(self._page(read))

    def normals(self, read: Read) -> Bytes:
        """The same pixels of its normal map, which it must have, with its own alpha."""
        pixels = self._cut(self._normal_page(read)).copy()
        pixels[..., 3] = self.pixels(read)[..., 3]
        return pixels

    def _cut(self, page: Bytes) -> Bytes:
        x, y, width, height = self.rect
        if self.rotated:
            upright = np.rot90(page[y : y + width, x : x + height])
        else:
            upright = page[y : y + height, x : x + width]
        x0, y0, x1, y1 = self.part
        before_slow_step(decoding_s((x1 - x0) * (y1 - y0), 0) / 2)  # for what the caller does
        rect_is_page = not self.rotated and upright.shape == page.shape
        if rect_is_page and (x0, y0, x1, y1) == (0, 0, page.shape[1], page.shape[0]):
            return page
        pixels = np.zeros((y1 - y0, x1 - x0, 4), np.uint8)
        inside = upright[max(y0, 0) : max(y1, 0), max(x0, 0) : max(x1, 0)]
        pixels[max(-y0, 0) :, max(-x0, 0) :][: inside.shape[0], : inside.shape[1]] = inside
        return pixels

    @cached_in(_pages, lambda self, _: (self.file_id, self.color_key))
    def _page(self, read: Read) -> tuple[Bytes, int]:
        page = _decoded(read(self.file_id))
        if self.color_key is not None:
            stored = _decoded(read(self.file_id), as_stored=True)
            page[(stored[..., :3] == rgba_bytes(self.color_key)[:3]).all(axis=2)] = 0
        page.flags.writeable = False
        return page, page.nbytes

    @cached_in(_pages, lambda self, _: (self.normal_map_id,))
    def _normal_page(self, read: Read) -> tuple[Bytes, int]:
        assert self.normal_map_id is not None
        # Its numbers are no colours, so a profile or a gamma in the file must not change them.
        page = _decoded(read(self.normal_map_id), as_stored=True)
        return page, page.nbytes


def _decoded(content: bytes, *, as_stored: bool = False) -> Bytes:
    pixels = web_image_pixels(content)
    before_slow_step(decoding_s(pixels, len(content)))  # before it costs others their pages
    _pages.make_room(4 * pixels)
    return pixels_of(decode_image(content, as_stored=as_stored))
