"""What scripts and players have changed on the screens, for everyone or for one player."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import TypeAdapter

from tailrace_engine.core.signal import Signal
from tailrace_engine.core.system import Phase, System
from tailrace_runtime.arrays import Arrays, bytes_array
from tailrace_runtime.sections.viewing import ChangesSection, ScreensSection
from tailrace_runtime.snapshot import Section
from tailrace_scene.core.files.keys import font_ids
from tailrace_scene.core.view import Point, Viewport
from tailrace_scene.features.ui.elements import Element
from tailrace_scene.features.ui.layout.arrangement import Arrangement, Arranger
from tailrace_scene.features.ui.layout.changes import UNCHANGED, Change, Changes
from tailrace_scene.model.scene import Scene

EVERYONE = 0

_SAVED = TypeAdapter(dict[int, Changes])


class Hud(System):
    """The system that keeps the changes to UI elements and screens, and puts them in snapshots."""

    name = "hud"
    phase = Phase.VIEW
    writes = ("hud",)

    def __init__(self, scene: Scene) -> None:
        self.elements: dict[str, list[Element]] = {}
        """The elements of each name, in every variant."""
        for element in scene.all_elements():
            if element.name is not None:
                self.elements.setdefault(element.name, []).append(element)
        self.pressed = Signal[int, str]()
        """Emitted with a player, and the sound of the button that they have pressed."""
        self._arranger = Arranger(scene.screens)
        self._screens: ScreensSection | None = None
        if scene.screens:
            self._screens = ScreensSection.of(scene.screens, font_ids(scene.font), self._arranger)
        self._own = {EVERYONE: Changes()}
        self._held_in_scene = {item.holds.entity for item in scene.all_elements() if item.holds}
        self._held: list[str] | None = None
        self._seen: dict[int, Changes] = {}
        self._sections: dict[int, ChangesSection] = {}

    def changes(self, player: int) -> Changes:
        """All the changes that a player sees: everyone's, and their own."""
        if player == EVERYONE or player not in self._own:
            return self._own[EVERYONE]
        if player not in self._seen:
            self._seen[player] = self._own[player].over(self._own[EVERYONE])
        return self._seen[player]

    def arrangement(self, player: int, viewport: Viewport) -> Arrangement:
        return self._arranger.arrange(self.changes(player), viewport)

    def change(self, player: int, element: str, change: Change) -> None:
        """Changes an element.

        A change for everyone also replaces what any player had of their own.
        """
        for owner, own in self._reached(player):
            old = own.elements.get(element, UNCHANGED)
            new = change.over(old) if owner == player else old.without(change)
            if new != old:
                self._keep(owner, replace(own, elements={**own.elements, element: new}))

    def show_screen(self, player: int, screen: str, visible: bool) -> None:
        for owner, own in self._reached(player):
            screens = {name: shows for name, shows in own.screens.items() if name != screen}
            screens |= {screen: visible} if owner == player else {}
            if screens != own.screens:
                self._keep(owner, replace(own, screens=screens))

    def tilt(self, player: int, stick: str, tilt: Point) -> None:
        for owner, own in self._reached(player):
            sticks = {name: held for name, held in {**own.sticks, stick: tilt}.items() if any(held)}
            if sticks != own.sticks:
                self._keep(owner, replace(own, sticks=sticks))

    def held_entities(self) -> list[str]:
        """The names and paths of all that any element holds, for anyone."""
        if self._held is None:
            changes = (change for own in self._own.values() for change in own.elements.values())
            self._held = sorted(self._held_in_scene | {item.held for item in changes if item.held})
        return self._held

    def forget(self, player: int) -> None:
        self._own.pop(player, None)
        self._seen.pop(player, None)
        self._held = None

    def save(self) -> Arrays:
        return {"changes": bytes_array(_SAVED.dump_json(self._own))} if self._screens else {}

    def load(self, saved: Arrays) -> None:
        # What is the same stays the same object, so that a checkpoint redraws nothing.
        if self._screens and (text := saved["changes"].tobytes()) != _SAVED.dump_json(self._own):
            self._own, self._seen = {EVERYONE: Changes(), **_SAVED.validate_json(text)}, {}
            self._held = None

    def extract(self) -> Iterator[tuple[str, Section]]:
        if self._screens is None:
            return
        yield "", self._screens
        for player in self._own:
            changes = self.changes(player)
            if player not in self._sections or self._sections[player].changes is not changes:
                self._sections[player] = ChangesSection.of(changes)
            yield str(player or ""), self._sections[player]

    def _reached(self, player: int) -> list[tuple[int, Changes]]:
        if player == EVERYONE:
            return list(self._own.items())
        return [(player, self._own.get(player) or Changes())]

    def _keep(self, owner: int, changes: Changes) -> None:
        self._own[owner], self._held = changes, None
        if owner == EVERYONE:
            self._seen.clear()
        self._seen.pop(owner, None)
