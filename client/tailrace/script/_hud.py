"""What scripts can change of the UI."""

from collections.abc import Iterable
from typing import Protocol

from tailrace.contract.scripts import Color
from tailrace.script._entity import Entity
from tailrace.script._handle import Handle
from tailrace_scene.core.view import Point


class Hud(Handle, Protocol):
    """Changes the UI: `world.hud` for everyone, or `player.hud` for one player.

    Each method acts on the element of that name in every variant of every screen. Where a change
    for everyone and a change for one player conflict, the later one wins.
    """

    def of(self, entity: Entity) -> "Hud":
        """Return a `Hud` that changes only this entity's copies of the elements that follow.

        Its `show`, on an element with the key `follows`, gives the entity a copy if it has none.
        """

    def set_text(self, element: str, text: object) -> None:
        """Set an element's text to `str(text)`. That includes a QR code's, and an input's value."""

    def set_value(self, element: str, value: float) -> None:
        """Set the value of a progress bar or a slider, or scroll a list to a row's index."""

    def set_rows(self, element: str, rows: Iterable[object]) -> None:
        """Replace a list's rows. Each is a value, or a sequence with a value for each column."""

    def set_image(self, element: str, image: str | None) -> None:
        """Show one of an element's `images`, by its name, or with None its `image` again."""

    def set_transform(
        self,
        element: str,
        *,
        offset: Point | None = None,
        rotation_deg: float | None = None,
        scale: float | Point | None = None,
    ) -> None:
        """Move, turn or scale an element from where its layout puts it.

        Its children go with it, and its neighbours stay. `offset` is to the right and down.
        """

    def set_style(
        self,
        element: str,
        *,
        color: Color | None = None,
        background: Color | None = None,
        opacity: float | None = None,
    ) -> None:
        """Change an element's colour, its background, or its opacity from 0 to 1."""

    def set_held(self, element: str, entity: Entity | str) -> None:
        """Show another entity, with its descendants, in an element that has the key `holds`."""

    def show(self, element: str, visible: bool = True) -> None:
        """Show an element and its children, or with False hide them."""

    def hide(self, element: str) -> None:
        """Hide an element and its children."""

    def enable(self, element: str, enabled: bool = True) -> None:
        """Let a control take input, or with False disable it."""

    def show_screen(self, screen: str, visible: bool = True) -> None:
        """Show a whole screen by its name, or with False hide it."""

    def hide_screen(self, screen: str) -> None:
        """Hide a whole screen."""
