"""Follows the screens and the sounds of a seat that gets no video."""

import asyncio
import math
from dataclasses import replace

import numpy as np

from tailrace_engine.features.audio.system import Audio
from tailrace_engine.world import World
from tailrace_runtime.audio.listener import LIVE_LEVELS_HZ
from tailrace_runtime.sections.files import FileSection
from tailrace_runtime.sections.viewing import ChangesSection
from tailrace_runtime.snapshot import Key, Section, Snapshot
from tailrace_runtime.sounding import Sounding, Voice
from tailrace_scene.core.view import ViewSpec
from tailrace_scene.features.ui.elements import OWN_VALUE_KINDS, Element, walk_elements
from tailrace_scene.features.ui.layout.changes import Changes
from tailrace_scene.features.ui.layout.variants import variants_for


class SeatWatch:
    """Looks at each tick on the world's thread, and wakes a feed only if the seat would notice it.

    It is a `ViewReader`, so the session need take no snapshots.
    """

    def __init__(self, view_spec: ViewSpec, changed: asyncio.Event) -> None:
        self.latest: Snapshot | None = None
        """The screens, their files and the seat's own voices, as of their last change."""
        self._player, self._is_controller = view_spec.player, view_spec.viewport.controller
        self._changed, self._loop = changed, asyncio.get_running_loop()
        self._files: dict[Key, Section] = {}
        self._screens: list[tuple[str, bool, list[str]]] = []
        """Each variant's screen, whether it shows at first, and its elements that matter."""
        self._changes: Changes | None = None
        self._look: object = None
        self._all_voices: tuple[Voice, ...] = ()
        self._voices: tuple[Voice, ...] = ()
        self._levels_due = math.inf

    def __call__(self, world: World, view: Snapshot) -> None:
        if is_first := self.latest is None:
            self._begin(world)
        sounding = world.get(Audio).sounding()
        looks_new, sounds_new = self._looks_new(view), self._sounds_new(sounding, view.tick)
        if is_first or looks_new or sounds_new:
            # They are heard from the player's hands, wherever in the world they are.
            nowhere = np.full(len(self._voices), complex(math.nan))
            own = sounding and replace(sounding, voices=self._voices, positions=nowhere)
            self.latest = Snapshot(view.tick, {**self._files, **view.sections}, sounding=own)
            self._loop.call_soon_threadsafe(self._changed.set)

    def _begin(self, world: World) -> None:
        files, screens = world.snapshot().all(FileSection), world.scene.screens
        self._files = {(FileSection, name): section for name, section in files.items()}
        for indices in variants_for(screens, controller=self._is_controller).values():
            for screen in (screens[index] for index in indices):
                names = [
                    element.name
                    for element in walk_elements(screen.elements)
                    if element.name and (self._is_controller or _has_own_value(element))
                ]
                self._screens.append((screen.name, screen.visible, names))

    def _looks_new(self, view: Snapshot) -> bool:
        if not self._screens:
            return False
        changes = view.for_player(ChangesSection, self._player).changes
        if changes is self._changes:
            return False
        look = [
            (screen, *map(changes.elements.get, names))
            for screen, visible, names in self._screens
            if changes.screens.get(screen, visible)
        ]
        self._changes, self._look, before = changes, look, self._look
        return look != before

    def _sounds_new(self, sounding: Sounding | None, tick: int) -> bool:
        if sounding is None:
            return False
        before = self._voices
        if sounding.voices is not self._all_voices:
            self._all_voices = sounding.voices
            own = (voice for voice in sounding.voices if voice.player == self._player)
            self._voices = tuple(own) if self._player else ()
        if self._voices == before and tick < self._levels_due:
            return False
        is_playing = any(voice.ends > tick for voice in self._voices)
        period = sounding.scene.tick_hz / LIVE_LEVELS_HZ  # its bus may be fading
        self._levels_due = tick + period if is_playing else math.inf
        return True


def _has_own_value(element: Element) -> bool:
    """It is such a control, or it can hide one."""
    return any(item.kind in OWN_VALUE_KINDS for item in walk_elements((element,)))
