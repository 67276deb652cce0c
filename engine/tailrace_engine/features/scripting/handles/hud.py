"""The handle that scripts hold on the screens, for everyone or for one player."""

import itertools
from collections.abc import Iterable, Mapping
from numbers import Real

from tailrace.contract.scripts import Color
from tailrace.script import Entity
from tailrace_engine.features.scripting.checks import (
    check_any_given,
    check_color,
    check_name,
    check_number,
    check_point,
    shown,
)
from tailrace_engine.features.scripting.context import ScriptContext
from tailrace_engine.features.scripting.handles.entity import check_entity, living_id
from tailrace_engine.features.ui.hud import Hud
from tailrace_scene.core.normal_names import normal
from tailrace_scene.core.problems import unknown
from tailrace_scene.core.view import Point
from tailrace_scene.features.ui.elements import (
    Box,
    Element,
    Gauge,
    Image,
    Input,
    List,
    Qr,
    Stick,
    Worded,
)
from tailrace_scene.features.ui.layout.changes import Change, on_entity
from tailrace_scene.features.ui.texts import (
    ROWS_MAX,
    Cells,
    check_qr_text,
    check_rows,
    check_text,
    one_line,
)


class HudHandle:
    """Implements `tailrace.script.Hud`."""

    __slots__ = ("_context", "_entity", "_hud", "_player")

    def __init__(self, context: ScriptContext, hud: Hud, player: int, entity: int = 0) -> None:
        self._context, self._hud, self._player, self._entity = context, hud, player, entity

    def of(self, entity: Entity) -> "HudHandle":
        return HudHandle(self._context, self._hud, self._player, living_id("entity", entity))

    def set_text(self, element: str, text: object) -> None:
        is_code = any(isinstance(item, Qr) for item in self._named(element))
        checked = check_qr_text(str(text)) if is_code else check_text(str(text))
        if any(isinstance(item, Input) for item in self._named(element)):
            self._hud.fill_field(self._player, self._key(element), one_line(checked))
        else:
            self._change(element, Change(text=checked), "text", Worded, Qr)

    def set_value(self, element: str, value: float) -> None:
        self._change(element, Change(value=check_number("value", value)), "value", Gauge, List)

    def set_rows(self, element: str, rows: Iterable[object]) -> None:
        if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
            raise ValueError(
                f"rows must be a list of texts, or of lists of them, not {shown(rows)}"
            )
        cells = tuple(map(_cells, itertools.islice(rows, ROWS_MAX + 1)))
        self._change(element, Change(rows=check_rows(cells)), "rows", List)

    def set_image(self, element: str, image: str | None) -> None:
        pictures = [item for item in self._named(element) if isinstance(item, Image)]
        names = dict.fromkeys(name for item in pictures for name in item.images)
        name = "" if image is None else check_name("an image's name", image)
        if pictures and image is not None and name not in names:
            advice = f'; list the files that "{element}" can show under its key images'
            raise LookupError(unknown("image", name, names) + ("" if names else advice))
        self._change(element, Change(image=name), "image", Image)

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
        if self._entity:
            raise ValueError("a screen shows for all entities or for none; use show on an element")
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
        self._hud.change(self._player, self._key(name), change)

    def _key(self, name: str) -> str:
        if not self._entity:
            return normal(name)
        if normal(name) not in self._hud.following:
            raise ValueError(f'"{name}" follows no entity, as neither it nor a parent has follows')
        return on_entity(normal(name), self._entity)

    def _named(self, name: str) -> list[Element]:
        if (name := check_name("an element's name", name)) not in self._hud.elements:
            raise LookupError(unknown("element", str(name), self._hud.elements))
        return self._hud.elements[name]


def _cells(row: object) -> Cells:
    if isinstance(row, str | bytes | Mapping) or not isinstance(row, Iterable):
        return (str(row),)
    return tuple(map(str, row))
