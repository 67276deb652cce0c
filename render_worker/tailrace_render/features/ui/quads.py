"""From a part to instances of `quads.glsl`, in the frame's pixels."""

import enum
import math
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tailrace_render.core.gl.objects import Gl, Shader
from tailrace_render.core.projection import Area, Projection, is_area, shared_area
from tailrace_render.features.text.bitmaps import Bitmap, PictureBitmap, WordsBitmap
from tailrace_render.features.ui.modules import ModulesBitmap
from tailrace_scene.core import limits
from tailrace_scene.core.color import Rgba
from tailrace_scene.core.view import Affine, Point, ScreenRect
from tailrace_scene.features.ui.paint.parts import CLEAR, Box, Modules, Picture, Words

QuadBitmap = Bitmap | ModulesBitmap

SHEET_PLACE = slice(28, 30)
"""The columns that say where in its texture a quad's bitmap starts."""

_SOURCE = Path(__file__).with_suffix(".glsl")
_LAYOUT = "area:4 axes:4 origin:2 shape:4 fill:4 border:4 to_texel:4 pixel:2 sheet:4"
_FLAT_AREA_MIN_PX = 40 * 40  # for less, more quads cost more than a simpler shader saves
_PICTURE_PIXELS_MAX = 4096 * 4096
_SUBPIXELS = 4  # words that move are drawn anew at this many places in a pixel
_GRID_SIDE = 128  # cells, each way, by which quads are told to lie apart
_NO_TEXELS = 0.0, 0.0, 0.0, 0.0


class Shading(enum.IntEnum):
    """The shaders in `quads.glsl`, in the order that an element usually wants them."""

    FLAT = 0
    BOX = 1
    PICTURE = 2
    BORDERED = 3
    COPY = 4


class Quad(NamedTuple):
    shading: Shading
    cells: int
    """A bit for each cell that it touches, of a grid over the frame."""
    row: bytes
    """An instance, as float32."""
    bitmap: QuadBitmap | None = None


class Shape(NamedTuple):
    """A rounded rectangle on the frame. An upright one has its edges between pixels."""

    area: Area
    """The pixels of the frame that it may touch."""
    to_own: Affine
    """From the frame to a space with the shape's centre at (0, 0)."""
    half: Point
    radius: float
    is_upright: bool

    @classmethod
    def of(cls, view: Projection, rect: ScreenRect, radius: float) -> "Shape | None":
        """None if it is out of view."""
        (a, b, c, d, _, _), (left, top, width, height) = view.to_pixels, rect
        e, f = view.to_pixels(left, top)
        x0, y0, span_x, span_y = Affine(a, b, c, d, e, f).bounds(width, height)
        x1, y1 = x0 + span_x, y0 + span_y
        is_upright = _is_upright(view.to_pixels) and min(span_x, span_y) >= 1
        if is_upright:
            x0, y0, x1, y1 = (math.floor(edge + 0.5) for edge in (x0, y0, x1, y1))
            span_x, span_y = x1 - x0, y1 - y0
            if abs(a) > abs(b):
                width, height = span_x / abs(a), span_y / abs(d)
            else:
                width, height = span_y / abs(b), span_x / abs(c)
        area = _seen(view, x0, y0, x1, y1, margin=0 if is_upright else 1)
        if area is None:
            return None
        to_own = Affine(a, b, c, d, (x0 + x1) / 2, (y0 + y1) / 2).inverse()
        radius = min(radius, width / 2, height / 2)
        return cls(area, to_own, (width / 2, height / 2), radius, is_upright)

    @property
    def pixel(self) -> Point:
        """The size of a pixel across its left and right edges, and across its top and bottom."""
        a, b, c, d, _, _ = self.to_own
        return math.hypot(a, c), math.hypot(b, d)

    def core(self, border_width: float = 0) -> Area | None:
        """Of an upright shape: pixels that are clear of its corners and its border."""
        inset, (half_x, half_y) = max(self.radius, border_width), self.half
        to_frame = self.to_own.inverse()
        e, f = to_frame(border_width - half_x, inset - half_y)
        inner = 2 * (half_x - border_width), 2 * (half_y - inset)
        x, y, width, height = to_frame._replace(e=e, f=f).bounds(*inner)
        left, top, right, bottom = self.area
        x0, y0 = max(math.ceil(x - 1e-6), left), max(math.ceil(y - 1e-6), top)
        x1, y1 = min(int(x + width + 1e-6), right), min(int(y + height + 1e-6), bottom)
        is_large = x1 > x0 and (x1 - x0) * (y1 - y0) >= _FLAT_AREA_MIN_PX
        return (x0, y0, x1, y1) if self.is_upright and is_large else None

    def rim(self, core: Area) -> list[Area]:
        """The rest of its area."""
        (left, top, right, bottom), (x0, y0, x1, y1) = self.area, core
        bands = (left, top, right, y0), (left, y1, right, bottom)
        sides = (left, y0, x0, y1), (x1, y0, right, y1)
        return [area for area in (*bands, *sides) if area[0] < area[2] and area[1] < area[3]]

    def row(
        self,
        area: Area,
        fill: Rgba,
        border_width: float = 0,
        border: Rgba = CLEAR,
        to_texel: tuple[float, float, float, float] = _NO_TEXELS,
        texels: tuple[int, int] = (0, 0),
    ) -> bytes:
        """Colours are premultiplied. `to_texel` is a scale and then a shift, from its own space."""
        geometry = *area, *self.to_own[:4], *self.to_own(*area[:2])
        outline = *self.half, self.radius, border_width
        numbers = *geometry, *outline, *fill, *border, *to_texel, *self.pixel, 0, 0, *texels
        return array("f", numbers).tobytes()


def quad_shader(gl: Gl, shading: str) -> Shader:
    return gl.shader(_SOURCE, _LAYOUT, shading)


def quads_of(
    part: Box | Picture | Modules | Words, opacity: float, view: Projection
) -> Iterator[Quad]:
    """`view` is from the element's own space."""
    if isinstance(part, Box):
        return _box(part, opacity, view)
    if isinstance(part, Words):
        return _words(part, opacity, view)
    return _picture(part, opacity, view)


def moved_quad(quad: Quad, shift_px: tuple[int, int], size: tuple[int, int]) -> Quad | None:
    """None if it leaves a frame of that size. All else in a row is relative to its area."""
    row, (right, down) = array("f", quad.row), shift_px
    x0, y0, x1, y1 = (
        int(edge) + shift for edge, shift in zip(row, (right, down) * 2, strict=False)
    )
    seen = shared_area((x0, y0, x1, y1), (0, 0, *size))
    row[:4] = array("f", (x0, y0, x1, y1))
    return quad._replace(cells=_cells(seen, size), row=row.tobytes()) if is_area(seen) else None


def _box(box: Box, opacity: float, view: Projection) -> Iterator[Quad]:
    if (shape := Shape.of(view, box.rect, box.radius)) is None:
        return
    fill, border = _premultiplied(box.fill, opacity), _premultiplied(box.border_color, opacity)
    width, pixel = box.border_width, shape.pixel
    if width and shape.is_upright and math.isclose(*pixel, rel_tol=0.01):
        width = max(math.floor(width / pixel[0] + 0.5), 1) * pixel[0]  # whole pixels, to be crisp
    core = shape.core(width)
    if core is not None and fill[3]:
        yield Quad(Shading.FLAT, _cells(core, view.size), shape.row(core, fill))
    shading = Shading.BORDERED if width else Shading.BOX
    for area in [shape.area] if core is None else shape.rim(core):
        yield Quad(shading, _cells(area, view.size), shape.row(area, fill, width, border))


def _words(words: Words, opacity: float, view: Projection) -> Iterator[Quad]:
    a, b, c, d, e, f = view.to_pixels
    is_level = _is_upright(view.to_pixels) and abs(a) > abs(b)
    e, f = round(e * _SUBPIXELS) / _SUBPIXELS, round(f * _SUBPIXELS**2) / _SUBPIXELS**2
    left, top, width, height = words.rect
    x, y, width, height = Affine(a, b, c, d, *Affine(a, b, c, d, e, f)(left, top)).bounds(
        width, height
    )
    if (area := _seen(view, x, y, x + width, y + height, margin=1)) is None:
        return
    x0, y0, x1, y1 = area
    size = x1 - x0, y1 - y0
    bitmap = WordsBitmap(size, words.typeset, Affine(a, b, c, d, e - x0, f - y0), is_level)
    shape = Shape(area, Affine(1, 0, 0, 1, -x0, -y0), (size[0] + 1, size[1] + 1), 0, True)
    fill = _premultiplied(words.color, opacity)
    row = shape.row(area, fill, to_texel=(1, 1, 0, 0), texels=size)
    yield Quad(Shading.COPY, _cells(area, view.size), row, bitmap)
    if words.typeset.has_color:
        untinted = _premultiplied((1, 1, 1, words.color[3]), opacity)
        row = shape.row(area, untinted, to_texel=(1, 1, 0, 0), texels=size)
        yield Quad(Shading.COPY, _cells(area, view.size), row, bitmap._replace(in_color=True))


def _picture(picture: Picture | Modules, opacity: float, view: Projection) -> Iterator[Quad]:
    radius = picture.radius if isinstance(picture, Picture) else 0
    if (shape := Shape.of(view, picture.rect, radius)) is None:
        return
    (half_x, half_y), (a, b, c, d, _, _) = shape.half, view.to_pixels
    spans = 2 * half_x * math.hypot(a, b), 2 * half_y * math.hypot(c, d)
    width, height = (min(span, limits.FRAME_SIDE_MAX_PX) for span in spans)
    pixels_max = min(_PICTURE_PIXELS_MAX, 4 * view.size[0] * view.size[1] + 512 * 512)
    squeeze = math.sqrt(pixels_max / max(width * height, pixels_max))
    texels = max(round(width * squeeze), 1), max(round(height * squeeze), 1)
    to_texel = texels[0] / half_x / 2, texels[1] / half_y / 2, texels[0] / 2, texels[1] / 2
    bitmap: QuadBitmap
    if isinstance(picture, Picture):
        bitmap, tint = PictureBitmap(texels, picture), _premultiplied((1, 1, 1, 1), opacity)
    else:
        bitmap, tint = ModulesBitmap(texels, picture.rows), _premultiplied(picture.color, opacity)
    core = shape.core() if math.dist(texels, spans) < 0.01 else None
    pieces = [(Shading.PICTURE, area) for area in (shape.rim(core) if core else [shape.area])]
    for shading, area in [*pieces, (Shading.COPY, core)] if core else pieces:
        row = shape.row(area, tint, to_texel=to_texel, texels=texels)
        yield Quad(shading, _cells(area, view.size), row, bitmap)


def _cells(area: Area, size: tuple[int, int]) -> int:
    (x0, y0, x1, y1), (width, height) = area, size
    left, right = x0 * _GRID_SIDE // width, (x1 - 1) * _GRID_SIDE // width
    top, bottom = y0 * _GRID_SIDE // height, (y1 - 1) * _GRID_SIDE // height
    row = ((2 << right) - (1 << left)).to_bytes(_GRID_SIDE // 8)
    return int.from_bytes(row * (bottom - top + 1)) << top * _GRID_SIDE


def _is_upright(matrix: Affine) -> bool:
    """It turns by whole quarters, if at all."""
    straight, across = abs(matrix.a * matrix.d), abs(matrix.b * matrix.c)
    kept, lost = (matrix[:4:3], matrix[1:3]) if straight > across else (matrix[1:3], matrix[:4:3])
    return max(map(abs, lost)) < 1e-9 * min(map(abs, kept))


def _seen(view: Projection, x0: float, y0: float, x1: float, y1: float, margin: int) -> Area | None:
    left, top = max(math.floor(x0) - margin, 0), max(math.floor(y0) - margin, 0)
    right = min(math.ceil(x1) + margin, view.size[0])
    bottom = min(math.ceil(y1) + margin, view.size[1])
    return (left, top, right, bottom) if left < right and top < bottom else None


def _premultiplied(color: Rgba, opacity: float) -> Rgba:
    red, green, blue, alpha = color
    alpha *= opacity
    return red * alpha, green * alpha, blue * alpha, alpha
