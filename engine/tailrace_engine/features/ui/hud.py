"""What scripts and players have changed on the screens, for everyone or for one player."""

from collections.abc import Iterator, Set
from dataclasses import replace

from pydantic import TypeAdapter

from tailrace_engine.core.signal import Signal
from tailrace_engine.core.system import Phase, System
from tailrace_runtime.arrays import Arrays, bytes_array
from tailrace_runtime.sections.viewing import ChangesSection, ScreensSection
from tailrace_runtime.snapshot import Section
from tailrace_scene.core.files.keys import font_ids
from tailrace_scene.core.view import Point, Viewport
from tailrace_scene.features.match.invitation import Invitation, with_invitation
from tailrace_scene.features.ui.elements import Element, walk_elements
from tailrace_scene.features.ui.layout.arrangement import Arrangement, Arranger
from tailrace_scene.features.ui.layout.changes import UNCHANGED, Change, Changes, entity_of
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
        followers = tuple(element for element in scene.all_elements() if element.follows)
        self.following = {item.name for item in walk_elements(followers) if item.name}
        """The names of the elements that follow entities, and of their descendants."""
        self.pressed = Signal[int, str]()
        """Emitted with a player, and the sound of the button that they have pressed."""
        self._arranger = Arranger(scene.screens)
        self._screens: ScreensSection | None = None
        if scene.screens:
            self._screens = ScreensSection.of(scene.screens, font_ids(scene.font), self._arranger)
        self._scene = scene
        self.show_invitation(Invitation())
        self._own = {EVERYONE: Changes()}
        self._held_in_scene = {item.holds.entity for item in scene.all_elements() if item.holds}
        self._held: list[str] | None = None
        self._entities: list[int] | None = None
        self._seen: dict[int, Changes] = {}
        self._sections: dict[int, ChangesSection] = {}

    def show_invitation(self, invitation: Invitation) -> None:
        """Fill in the join code for viewers. Scripts' layouts keep the placeholders."""
        if self._scene.join_code and self._scene.screens:
            screens = with_invitation(self._scene.screens, invitation)
            fonts = font_ids(self._scene.font)
            self._screens = ScreensSection.of(screens, fonts, Arranger(screens))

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
            if owner != player and old is UNCHANGED:
                continue
            new = change.over(old) if owner == player else old.without(change)
            if new != old:
                self._keep(owner, replace(own, elements={**own.elements, element: new}))

    def fill_field(self, player: int, element: str, text: str) -> None:
        """Sets the text of an input, so that it replaces what a browser has in it."""
        owners = self._own if player == EVERYONE else [player]
        changes = [self.changes(owner).elements.get(element, UNCHANGED) for owner in owners]
        if any(change.text != text for change in changes):
            every = (own.elements.get(element, UNCHANGED) for own in self._own.values())
            revision = 1 + max(change.revision or 0 for change in every)
            self.change(player, element, Change(text=text, revision=revision))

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

    def changed_entities(self) -> list[int]:
        """The IDs of those whose copies of elements have changes of their own, for anyone."""
        if self._entities is None:
            names = {name for own in self._own.values() for name in own.elements}
            self._entities = sorted(set(map(entity_of, names)) - {0})
        return self._entities

    def forget_entities(self, ids: Set[int]) -> None:
        for owner, own in list(self._own.items()):
            kept = {name: it for name, it in own.elements.items() if entity_of(name) not in ids}
            if len(kept) < len(own.elements):
                self._keep(owner, replace(own, elements=kept))

    def forget(self, player: int) -> None:
        self._own.pop(player, None)
        self._seen.pop(player, None)
        self._held = self._entities = None

    def save(self) -> Arrays:
        return {"changes": bytes_array(_SAVED.dump_json(self._own))} if self._screens else {}

    def load(self, saved: Arrays) -> None:
        # What is the same stays the same object, so that a checkpoint redraws nothing.
        if self._screens and (text := saved["changes"].tobytes()) != _SAVED.dump_json(self._own):
            self._own, self._seen = {EVERYONE: Changes(), **_SAVED.validate_json(text)}, {}
            self._held = self._entities = None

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
        self._own[owner], self._held, self._entities = changes, None, None
        if owner == EVERYONE:
            self._seen.clear()
        self._seen.pop(owner, None)
