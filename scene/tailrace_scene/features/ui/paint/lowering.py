"""Lowers an element of any kind to the primitive parts that are drawn."""

from collections.abc import Hashable, Iterator

from tailrace_scene.core import limits
from tailrace_scene.core.cache import cached_in, sized_cache
from tailrace_scene.core.color import rgba
from tailrace_scene.core.files.images import image_size
from tailrace_scene.core.files.keys import file_id
from tailrace_scene.core.view import Point
from tailrace_scene.features.text.typesetting.assets import Assets
from tailrace_scene.features.ui.elements import (
    Element,
    Gauge,
    Image,
    List,
    Progress,
    Qr,
    Slider,
    Stick,
    Worded,
)
from tailrace_scene.features.ui.layout.placed import Placed
from tailrace_scene.features.ui.paint.lists import list_parts
from tailrace_scene.features.ui.paint.parts import (
    CLEAR,
    Box,
    Clipped,
    Held,
    Modules,
    Paint,
    Part,
    Picture,
    Words,
)
from tailrace_scene.features.ui.paint.qr import qr_parts
from tailrace_scene.features.ui.paint.words import word_parts

DISABLED_OPACITY = 0.4
_TRACK_SHARE = 0.55  # a slider's track is this thick, beside the radius of its knob
_NO_SIDES = 0.0, 0.0, 0.0, 0.0

# An entry keeps its element alive, so that no other can take the id() in its key.
_paints = sized_cache(32 * limits.MIB)
_image_sizes = sized_cache(2 * limits.MIB)


def paint_of(element: Placed, assets: Assets, tilt: Point = (0, 0)) -> Paint:
    """An element's Paint. `tilt` is for a stick."""
    return _paint_and_element(element, assets, tilt)[0]


def _paint_key(element: Placed, assets: Assets, tilt: Point) -> Hashable:
    spec, change, _, _, _, width, height, opacity, enabled, is_clients = element
    changed = change.text, change.value, change.color, change.background, change.image, change.rows
    return id(spec), changed, width, height, opacity, enabled, is_clients, tilt, assets.font_ids


@cached_in(_paints, _paint_key)
def _paint_and_element(
    element: Placed, assets: Assets, tilt: Point
) -> tuple[tuple[Paint, Element], int]:
    spec, _, _, _, _, width, height, opacity, enabled, _ = element
    radius = min(spec.corner_radius, width / 2, height / 2)
    is_seen = opacity > 0 and min(width, height) >= limits.SIZE_MIN
    parts = tuple(filter(_shows, _parts(element, radius, assets, tilt))) if is_seen else ()
    size_bytes = 800 + sum(map(_size_bytes, parts))
    dimming = DISABLED_OPACITY if spec.BLOCKS and not enabled else 1
    paint = Paint(parts, opacity * dimming, radius, size_bytes)
    rows_bytes = sum(50 + 4 * len(cell) for row in element.rows for cell in row)
    return (paint, spec), size_bytes + 4 * len(element.text) + rows_bytes


def _size_bytes(part: Part) -> int:
    if isinstance(part, Words):
        return part.typeset.size_bytes
    if isinstance(part, Clipped):
        return sum(row.size_bytes for _, row in part.rows)
    return 400 + (len(part.rows) ** 2 if isinstance(part, Modules) else 0)


@cached_in(_image_sizes, lambda image, _: image)
def _image_size(image: str, assets: Assets) -> tuple[tuple[int, int], int]:
    return image_size(assets.read(image)), 400


def _shows(part: Part) -> bool:
    if isinstance(part, Box) and not (part.fill[3] or (part.border_width and part.border_color[3])):
        return False
    return min(part.rect[2:]) >= limits.SIZE_MIN


def _parts(element: Placed, radius: float, assets: Assets, tilt: Point) -> Iterator[Part]:
    spec, whole = element.spec, (0.0, 0.0, element.width, element.height)
    held = [Held(whole)] if spec.holds is not None else []
    if element.is_clients:
        yield from held
        return

    framed: list[Part] = []
    if isinstance(spec, Image):
        framed.append(_picture(element, spec, radius, assets))
    elif isinstance(spec, Progress):
        framed += _progress(element, spec, radius)
    framed += held
    border_width = min(spec.border_width, element.width / 2, element.height / 2)
    box = Box(whole, radius, rgba(element.background), border_width, rgba(spec.border_color))
    yield from (
        (box._replace(border_width=0), *framed, box._replace(fill=CLEAR)) if framed else (box,)
    )

    if isinstance(spec, Slider):
        yield from _slider(element, spec)
    elif isinstance(spec, Stick):
        yield _stick_knob(element, tilt)
    elif isinstance(spec, Qr):
        yield from qr_parts(element)
    elif isinstance(spec, List) and element.rows:
        yield from list_parts(element, spec, assets)
    elif isinstance(spec, Worded):
        yield from word_parts(element, spec, assets)


def _share(element: Placed, spec: Gauge) -> float:
    return (element.value - spec.min) / (spec.max - spec.min)


def _progress(element: Placed, spec: Progress, radius: float) -> Iterator[Box]:
    yield Box((0, 0, element.width, element.height), radius, rgba(spec.track_color))
    length = element.width * _share(element, spec)
    inset = max(radius - length / 2, 0)  # keeps a short bar inside the track's round end
    yield Box((0, inset, length, element.height - 2 * inset), radius - inset, rgba(element.color))


def _slider(element: Placed, spec: Slider) -> Iterator[Box]:
    knob = Slider.knob_radius(element.width, element.height)
    travel, thickness, middle = element.width - 2 * knob, knob * _TRACK_SHARE, element.height / 2
    along, color, cap = travel * _share(element, spec), rgba(element.color), thickness / 2
    yield Box(
        (knob - cap, middle - cap, travel + thickness, thickness), cap, rgba(spec.track_color)
    )
    yield Box((knob - cap, middle - cap, along + thickness, thickness), cap, color, role="level")
    yield Box((along, middle - knob, 2 * knob, 2 * knob), knob, color, role="knob")


def _stick_knob(element: Placed, tilt: Point) -> Box:
    width, height = element.width * Stick.KNOB_SHARE, element.height * Stick.KNOB_SHARE
    x = (element.width - width) / 2 * (1 + tilt[0])
    y = (element.height - height) / 2 * (1 - tilt[1])
    return Box((x, y, width, height), min(width, height) / 2, rgba(element.color), role="knob")


def _picture(element: Placed, spec: Image, radius: float, assets: Assets) -> Picture:
    image = file_id(spec.images.get(element.change.image or "", spec.image))
    width, height = element.width, element.height
    size = _image_size(image, assets)
    rect, source = (0.0, 0.0, width, height), (0.0, 0.0, float(size[0]), float(size[1]))
    slices = edges = _NO_SIDES
    if any(spec.slice):
        top, bottom = _slices(spec.slice[0], spec.slice[2], size[1])
        left, right = _slices(spec.slice[3], spec.slice[1], size[0])
        # As with CSS's border-image, edges that do not fit all shrink alike.
        spans = (width, left + right), (height, top + bottom)
        scale = min(spec.slice_scale, *(room / span for room, span in spans if span), 1e9)
        slices = top, right, bottom, left
        edges = top * scale, right * scale, bottom * scale, left * scale
    elif spec.fit == "contain":
        scale = min(width / size[0], height / size[1])
        shown_x, shown_y = size[0] * scale, size[1] * scale
        rect = (width - shown_x) / 2, (height - shown_y) / 2, shown_x, shown_y
        radius = min(radius, shown_x / 2, shown_y / 2)
    elif spec.fit == "cover":
        scale = max(width / size[0], height / size[1])
        shown_x, shown_y = min(width / scale, size[0]), min(height / scale, size[1])
        source = (size[0] - shown_x) / 2, (size[1] - shown_y) / 2, shown_x, shown_y
    return Picture(image, rect, radius, source, slices, edges, spec.filter == "nearest")


def _slices(before: float, after: float, pixels: int) -> tuple[int, int]:
    """An image's slices in whole pixels, which leave at least one in the middle."""
    squeeze = min((pixels - 1) / (before + after), 1) if before + after else 1
    return int(before * squeeze), int(after * squeeze)
