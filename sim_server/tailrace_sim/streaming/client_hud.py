"""A view's screens, for a client that shows them itself."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from tailrace.v1 import hud_pb2, view_pb2
from tailrace_runtime.paints import assets_of, paints_of
from tailrace_runtime.sections.viewing import ScreensSection
from tailrace_runtime.snapshot import Snapshot
from tailrace_runtime.time_slicing import in_time_slices
from tailrace_runtime.views import resolve_view
from tailrace_scene.core import limits
from tailrace_scene.core.cache import cached_in, sized_cache
from tailrace_scene.core.color import Rgba
from tailrace_scene.core.view import ScreenRect, ViewSpec
from tailrace_scene.features.text.typesetting.system_fonts import SYSTEM_PREFIX
from tailrace_scene.features.ui.elements import OWN_VALUE_KINDS, Gauge, Key, Slider, Stick
from tailrace_scene.features.ui.layout.backdrops import full_backdrops
from tailrace_scene.features.ui.layout.coverage import is_inside
from tailrace_scene.features.ui.layout.placed import Placed
from tailrace_scene.features.ui.layout.resolved_view import ResolvedView
from tailrace_scene.features.ui.paint.division import parts_in_frame
from tailrace_scene.features.ui.paint.parts import Box, Held, Modules, Paint, Picture, Sides, Words

_MESSAGE_BYTES_MAX = 2 * limits.MIB  # so that it fits in one response with a chunk of a frame
_MEMORY_PER_BYTE = 4  # a message in memory, beside its size on the wire
_MOTIONS = {
    "still": hud_pb2.HUD_MOTION_UNSPECIFIED,
    "knob": hud_pb2.HUD_MOTION_KNOB,
    "level": hud_pb2.HUD_MOTION_LEVEL,
}


@dataclass(frozen=True, eq=False)
class ClientHud:
    """A view's HUD elements as messages, from which a browser builds its own."""

    size: tuple[float, float]
    modal: bool
    elements: Mapping[str, hud_pb2.HudElement]
    """By key, from back to front."""

    def changes_since(self, sent: "ClientHud | None") -> hud_pb2.Hud:
        """The message that updates a client from `sent`, less its tick and viewport version."""
        known = sent.elements if sent else {}
        hud = hud_pb2.Hud(width=self.size[0], height=self.size[1], modal=self.modal)
        for key, element in self.elements.items():
            if (old := known.get(key)) is not element and old != element:
                hud.elements.append(element)
        if sent is None or list(known) != list(self.elements):
            hud.order.CopyFrom(hud_pb2.HudOrder(keys=self.elements))
        return hud

    def looks_like(self, other: "ClientHud | None") -> bool:
        return other is self or (other is not None and other._content() == self._content())

    def _content(self) -> object:
        return self.size, self.modal, list(self.elements.values())


class _Described(NamedTuple):
    message: hud_pb2.HudElement
    wire_bytes: int


_NO_HUD = ClientHud((0, 0), False, {})
_elements = sized_cache(32 * limits.MIB)
_huds = sized_cache(16 * limits.MIB)


def known_hud(snapshot: Snapshot, view_spec: ViewSpec) -> ClientHud | None:
    """What `describe_hud` would give, if that takes no work."""
    if (ScreensSection, "") not in snapshot.sections:
        return _NO_HUD
    resolved_view = resolve_view(snapshot, view_spec)
    if not resolved_view.arrangement.elements:
        return _NO_HUD
    entry = _huds.get((resolved_view.arrangement, tuple(resolved_view.held)))
    return entry[0] if entry else None


async def describe_hud(snapshot: Snapshot, view_spec: ViewSpec) -> ClientHud:
    if (known := known_hud(snapshot, view_spec)) is not None:
        return known
    resolved_view = resolve_view(snapshot, view_spec)
    arrangement, viewport = resolved_view.arrangement, view_spec.viewport
    paints = await in_time_slices(arrangement, paints_of(arrangement, assets_of(snapshot), {}))
    described = await in_time_slices(arrangement, _describe_from_front(resolved_view, paints))
    elements = {element.key: element for element, _ in reversed(described)}
    hud = ClientHud((viewport.width, viewport.height), arrangement.first_live is not None, elements)
    size_bytes = 500 * len(arrangement.elements)
    size_bytes += _MEMORY_PER_BYTE * sum(element.wire_bytes for element in described)
    _huds[arrangement, tuple(resolved_view.held)] = hud, size_bytes
    return hud


async def describe_without_video(snapshot: Snapshot, view_spec: ViewSpec) -> ClientHud:
    """A controller's HUD, or what a seat at a shared screen has of its own."""
    viewport = replace(view_spec.viewport, shared=False)
    hud = await describe_hud(snapshot, replace(view_spec, viewport=viewport))
    if viewport.controller:
        return hud
    own = {key: item for key, item in hud.elements.items() if item.kind in OWN_VALUE_KINDS}
    return ClientHud(hud.size, hud.modal, own)


def _describe_from_front(resolved_view: ResolvedView, paints: list[Paint]) -> Iterator[_Described]:
    arrangement, in_frame = resolved_view.arrangement, parts_in_frame(resolved_view, paints)
    room, backdrops = _MESSAGE_BYTES_MAX, full_backdrops(arrangement)
    for index in reversed(range(len(paints))):
        element, paint = arrangement.elements[index], paints[index]
        matters = paint.parts or element.spec.BLOCKS or element.spec.label or element.blocks_pointer
        if element.is_clients or not matters:
            continue
        covered = index < (arrangement.first_live or 0)
        in_front = (arrangement.elements[n].rect for n in backdrops if n > index)
        if covered and any(is_inside(element.rect, rect) for rect in in_front):
            continue  # its text is as hidden as its picture
        described = _describe(element, paint, covered, in_frame[index])
        if (room := room - described.wire_bytes) < 0:
            return
        yield described


@cached_in(_elements, lambda element, *rest: (element.key, element.to_screen, *rest))
def _describe(
    element: Placed, paint: Paint, covered: bool, in_frame: int
) -> tuple[_Described, int]:
    message = _element(element, paint, covered, in_frame)
    described = _Described(message, message.ByteSize() + len(element.key) + 8)
    return described, paint.size_bytes + _MEMORY_PER_BYTE * described.wire_bytes


def _element(element: Placed, paint: Paint, covered: bool, in_frame: int) -> hud_pb2.HudElement:
    spec, (a, b, c, d, e, f) = element.spec, element.to_screen
    width, height = element.width, element.height
    shown = (part for part in paint.parts[in_frame:] if not isinstance(part, Held))
    message = hud_pb2.HudElement(
        key=element.key,
        name=spec.name or "",
        kind=spec.kind,
        to_screen=view_pb2.Affine(a=a, b=b, c=c, d=d, e=e, f=f),
        width=width,
        height=height,
        corner_radius=paint.radius,
        parts=[_part(part, paint.opacity) for part in shown],
        text=element.text,
        label=spec.label,
        enabled=element.enabled and not covered,
        covered=covered,
        blocks_pointer=element.blocks_pointer,
        code=spec.code if isinstance(spec, Key) else "",
    )
    if isinstance(spec, Gauge):
        message.range.CopyFrom(hud_pb2.HudRange(value=element.value, min=spec.min, max=spec.max))
    if isinstance(spec, Slider):
        knob = Slider.knob_radius(width, height)
        message.range.step = spec.step or 0
        message.travel.CopyFrom(_rect((knob, height / 2, width - 2 * knob, 0)))
    if isinstance(spec, Stick):
        edge, span = Stick.KNOB_SHARE / 2, 1 - Stick.KNOB_SHARE
        message.travel.CopyFrom(_rect((width * edge, height * edge, width * span, height * span)))
    return message


def _part(part: Box | Picture | Modules | Words, opacity: float) -> hud_pb2.HudPart:
    if isinstance(part, Box):
        box = hud_pb2.HudBox(
            rect=_rect(part.rect),
            corner_radius=part.radius,
            fill=_color(part.fill, opacity),
            border_width=part.border_width,
            border_color=_color(part.border_color, opacity),
            motion=_MOTIONS[part.role],
        )
        return hud_pb2.HudPart(box=box)
    if isinstance(part, Picture):
        image = hud_pb2.HudImage(
            file_id=part.file_id,
            rect=_rect(part.rect),
            corner_radius=part.radius,
            source=_rect(part.source),
            slices=_insets(part.slices),
            edges=_insets(part.edges),
            nearest=part.nearest,
            opacity=opacity,
        )
        return hud_pb2.HudPart(image=image)
    if isinstance(part, Modules):
        color = _color(part.color, opacity)
        modules = hud_pb2.HudModules(rect=_rect(part.rect), rows=part.rows, color=color)
        return hud_pb2.HudPart(modules=modules)
    typeset = part.typeset
    text = hud_pb2.HudText(
        color=_color(part.color, opacity), font_size=typeset.font_size, rtl=typeset.rtl
    )
    for run in typeset.runs:
        text.runs.add(
            text=run.text,
            font_id="" if run.is_missing or run.font_id.startswith(SYSTEM_PREFIX) else run.font_id,
            rtl=run.rtl,
            x=run.x,
            baseline=run.baseline,
            width=run.width,
            space_after=run.space_after,
        )
    return hud_pb2.HudPart(text=text)


def _rect(rect: ScreenRect) -> view_pb2.ScreenRect:
    x, y, width, height = rect
    return view_pb2.ScreenRect(x=x, y=y, width=width, height=height)


def _insets(sides: Sides) -> view_pb2.Insets:
    top, right, bottom, left = sides
    return view_pb2.Insets(top=top, right=right, bottom=bottom, left=left)


def _color(color: Rgba, opacity: float) -> str:
    red, green, blue, alpha = color
    return "#" + bytes(round(part * 255) for part in (red, green, blue, alpha * opacity)).hex()
