"""A preview's screens where they are not the scene's own: a template's, and replaced images.

They are put into its snapshots, so the scene's world and scripts run as they always do.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tailrace_runtime.arrays import bytes_array
from tailrace_runtime.sections.files import FileSection
from tailrace_runtime.sections.viewing import ChangesSection, HeldSection, ScreensSection
from tailrace_runtime.snapshot import Section, Snapshot
from tailrace_scene.core import limits
from tailrace_scene.core.files.keys import Contents, file_id, file_ids_in, font_ids
from tailrace_scene.features.ui.elements import Element, Image, Worded
from tailrace_scene.features.ui.layout.arrangement import Arranger
from tailrace_scene.features.ui.layout.changes import Changes
from tailrace_scene.features.ui.screens import Screens
from tailrace_scene.model.scene import Scene


def template_name(name: str) -> str:
    """A template's screen or element is renamed, so that the scene's scripts do not reach it."""
    return f"template: {name}"[: limits.NAME_LENGTH_MAX]


class Card:
    def __init__(
        self, template: Scene | None, images: Mapping[str, str], files: Contents, has_own: bool
    ) -> None:
        """`images` has the reference of each element's new image, and `files` their contents.

        Raises ValueError if the template cannot be used.
        """
        self.images, self._has_own = images, has_own
        self._added = () if template is None else _taken_from(template)
        at_hand = {**(template.files if template else {}), **files}
        wanted = [*map(file_id, images.values())]
        for screen in self._added:
            wanted += file_ids_in(screen.model_dump_json().encode())
        self._files: dict[tuple[type[Section], str], Section] = {
            (FileSection, key): FileSection(bytes_array(at_hand[key]))
            for key in wanted
            if key in at_hand
        }
        self._made: tuple[ScreensSection | None, ScreensSection] | None = None
        nothing = np.zeros(0, np.int64)
        held = HeldSection(bytes_array(b"[]"), np.zeros((0, 6)), nothing, nothing)
        self._bare: dict[tuple[type[Section], str], Section] = {
            (HeldSection, ""): held,
            (ChangesSection, ""): ChangesSection.of(Changes()),
        }

    def on(self, snapshot: Snapshot) -> Snapshot:
        has_own = self._has_own and (ScreensSection, "") in snapshot.sections
        own = snapshot.one(ScreensSection) if has_own else None
        if self._made is None or self._made[0] is not own:
            self._made = own, self._section(own)
        sections = {**snapshot.sections, **self._files, **({} if has_own else self._bare)}
        return replace(snapshot, sections={**sections, (ScreensSection, ""): self._made[1]})

    def _section(self, own: ScreensSection | None) -> ScreensSection:
        screens = tuple(
            screen.model_copy(update={"elements": tuple(map(self._with_image, screen.elements))})
            for screen in (*(own.screens if own else ()), *self._added)
        )
        fonts = tuple(own.font.tobytes().decode().split()) if own else ()
        return ScreensSection.of(screens, fonts, Arranger(screens))

    def _with_image(self, element: Element) -> Element:
        update: dict[str, object] = {"children": tuple(map(self._with_image, element.children))}
        if isinstance(element, Image) and (image := self.images.get(element.name or "")):
            update |= {"image": image, "images": dict.fromkeys(element.images, image)}
        return element.model_copy(update=update)


def _taken_from(template: Scene) -> Screens:
    if not template.screens:
        raise ValueError("template: the scene has no screens")

    def taken(element: Element) -> Element:
        if element.holds or element.follows:
            raise ValueError("template: its elements cannot hold or follow entities")
        update: dict[str, object] = {"children": tuple(map(taken, element.children))}
        if element.name:
            update["name"] = template_name(element.name)
        if isinstance(element, Worded) and template.font:
            fonts = (f"sha256:{it}" for it in (*font_ids(element.font), *font_ids(template.font)))
            update["font"] = tuple(fonts)[: limits.FONTS_LISTED_MAX]
        return element.model_copy(update=update)

    return tuple(
        screen.model_copy(
            update={
                "name": template_name(screen.name),
                "elements": tuple(map(taken, screen.elements)),
            }
        )
        for screen in template.screens
    )
