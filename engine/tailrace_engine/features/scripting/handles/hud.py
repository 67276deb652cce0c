"""The handle that scripts hold on the screens, for everyone or for one player."""

from numbers import Real

from tailrace.contract.scripts import Color
from tailrace.script import Entity
from tailrace_engine.features.scripting.checks import (
    check_any_given,
    check_color,
    check_name,
    check_number,
    check_point,
)
from tailrace_engine.features.scripting.context import ScriptContext
from tailrace_engine.features.scripting.handles.entity import check_entity
from tailrace_engine.features.ui.hud import Hud
from tailrace_scene.core.normal_names import normal
from tailrace_scene.core.problems import unknown
from tailrace_scene.core.view import Point
from tailrace_scene.features.ui.elements import (
    Box,
    Element,
    Gauge,
    Qr,
    Stick,
    Worded,
    check_qr_text,
    check_text,
)
from tailrace_scene.features.ui.layout.changes import Change


class HudHandle:
    """Implements `tailrace.script.Hud`."""

    __slots__ = ("_context", "_hud", "_player")

    def __init__(self, context: ScriptContext, hud: Hud, player: int) -> None:
        self._context, self._hud, self._player = context, hud, player

    def set_text(self, element: str, text: object) -> None:
        is_code = any(isinstance(item, Qr) for item in self._named(element))
        checked = check_qr_text(str(text)) if is_code else check_text(str(text))
        self._change(element, Change(text=checked), "text", Worded, Qr)

    def set_value(self, element: str, value: float) -> None:
        self._change(element, Change(value=check_number("value", value)), "value", Gauge)

    def set_transform(
        self,
        element: str,
        *,
        offset: Point | None = None,
        rotation_deg: float | None = None,
        scale: float | Point | None = None,
    ) -> None:
        check_any_given("set_transform", offset=offset, rotation_deg=rotation_deg, scale=scale)
        factors = (scale, scale) if isinstance(scale, int | float | Real) else scale
        change = Change(
            offset=None if offset is None else check_point("offset", offset),
            rotation_deg=None
            if rotation_deg is None
            else check_number("rotation_deg", rotation_deg),
            scale=None if factors is None else check_point("scale", factors),
        )
        self._change(element, change)

    def set_style(
        self,
        element: str,
        *,
        color: Color | None = None,
        background: Color | None = None,
        opacity: float | None = None,
    ) -> None:
        check_any_given("set_style", color=color, background=background, opacity=opacity)
        color = None if color is None else check_color("color", color)
        background = None if background is None else check_color("background", background)
        if opacity is not None:
            opacity = min(max(check_number("opacity", opacity), 0.0), 1.0)
        kinds = (Box,) if color is None else (Worded, Gauge, Stick, Qr)
        self._change(
            element, Change(color=color, background=background, opacity=opacity), "color", *kinds
        )

    def set_held(self, element: str, entity: Entity | str) -> None:
        path = entity if isinstance(entity, str) else check_entity("what is held", entity).path
        self._context.entities.paths.find(path)
        if not any(item.holds for item in self._named(element)):
            raise ValueError(f'"{element}" needs the key holds, which says what part to fit')
        self._change(element, Change(held=path))

    def show(self, element: str, visible: bool = True) -> None:
        self._change(element, Change(visible=bool(visible)))

    def hide(self, element: str) -> None:
        self.show(element, False)

    def enable(self, element: str, enabled: bool = True) -> None:
        self._change(element, Change(enabled=bool(enabled)))

    def show_screen(self, screen: str, visible: bool = True) -> None:
        names = dict.fromkeys(item.name for item in self._context.scene.screens)
        if (screen := check_name("a screen's name", screen)) not in names:
            raise LookupError(unknown("screen", str(screen), names))
        self._hud.show_screen(self._player, screen, bool(visible))

    def hide_screen(self, screen: str) -> None:
        self.show_screen(screen, False)

    def _change(self, name: str, change: Change, what: str = "", *kinds: type[Box]) -> None:
        elements = self._named(name)
        if kinds and not any(isinstance(element, kinds) for element in elements):
            raise ValueError(f'"{name}" is of the kind {elements[0].kind}, which has no {what}')
        self._hud.change(self._player, normal(name), change)

    def _named(self, name: str) -> list[Element]:
        if (name := check_name("an element's name", name)) not in self._hud.elements:
            raise LookupError(unknown("element", str(name), self._hud.elements))
        return self._hud.elements[name]
