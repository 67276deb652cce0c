"""Placed elements and their parts, as the messages that a client shows."""

from tailrace.v1 import hud_pb2, view_pb2
from tailrace_scene.core.color import Rgba, rgba
from tailrace_scene.core.view import Point, ScreenRect
from tailrace_scene.features.text.typesetting.assets import Assets
from tailrace_scene.features.text.typesetting.system_fonts import SYSTEM_PREFIX
from tailrace_scene.features.ui.elements import Gauge, Input, Key, List, Slider, Stick
from tailrace_scene.features.ui.layout.placed import Placed
from tailrace_scene.features.ui.paint.parts import (
    Box,
    Clipped,
    Held,
    Modules,
    Paint,
    Picture,
    Sides,
    Words,
)
from tailrace_scene.features.ui.paint.words import setting_of

_MOTIONS = {
    "still": hud_pb2.HUD_MOTION_UNSPECIFIED,
    "knob": hud_pb2.HUD_MOTION_KNOB,
    "level": hud_pb2.HUD_MOTION_LEVEL,
}


def element_message(
    element: Placed, paint: Paint, covered: bool, in_frame: int, assets: Assets
) -> hud_pb2.HudElement:
    spec, (a, b, c, d, e, f) = element.spec, element.to_screen
    width, height = element.width, element.height
    shown = [part for part in paint.parts[in_frame:] if not isinstance(part, Held | Clipped)]
    if isinstance(spec, Input):
        shown = [part for part in shown if not isinstance(part, Words)]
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
    if isinstance(spec, Input):
        message.field.CopyFrom(_field(element, spec, paint.opacity, assets))
    if isinstance(spec, List):
        _, top, _, depth = element.inner
        bars = (part for part in shown if isinstance(part, Box) and part.role == "knob")
        message.travel.CopyFrom(
            _rect((0, top, 0, depth - next((it.rect[3] for it in bars), depth)))
        )
        message.range.CopyFrom(hud_pb2.HudRange(value=element.value, max=element.scroll_max))
        rect = _rect(element.inner)
        message.list.CopyFrom(
            hud_pb2.HudList(rect=rect, pitch=spec.pitch, pressable=spec.pressable)
        )
    return message


def row_message(
    key: str, index: int, size: Point, pitch: float, text: str, row: Paint, opacity: float
) -> hud_pb2.HudElement:
    """`key` is its list's."""
    return hud_pb2.HudElement(
        key=f"{key}:{index}",
        parent=key,
        kind="row",
        to_screen=view_pb2.Affine(a=1, d=1, f=index * pitch),
        width=size[0],
        height=size[1],
        corner_radius=row.radius,
        parts=[_part(part, opacity) for part in row.parts if isinstance(part, Box | Words)],
        text=text,
    )


def follower_message(key: str) -> hud_pb2.HudElement:
    return hud_pb2.HudElement(key=key, kind="follower", to_screen=view_pb2.Affine(a=1, d=1))


def _field(element: Placed, spec: Input, opacity: float, assets: Assets) -> hud_pb2.HudField:
    return hud_pb2.HudField(
        rect=_rect(element.inner),
        placeholder=spec.placeholder,
        max_length=spec.max_length,
        clear_on_submit=spec.clear_on_submit,
        revision=element.change.revision or 0,
        font_ids=setting_of(spec, assets).font_ids,
        font_size=spec.font_size,
        color=_color(rgba(element.color), opacity),
        align=spec.align,
    )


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
