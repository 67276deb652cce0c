"""What the elements of a sight look like, with the images and fonts that a snapshot carries."""

from collections.abc import Mapping

from tailrace_runtime.sections import FileSection, ScreensSection
from tailrace_runtime.snapshot import Snapshot
from tailrace_scene.layout.arrangement import Arrangement
from tailrace_scene.paint.assets import Assets
from tailrace_scene.paint.lowering import paint_of
from tailrace_scene.paint.parts import Paint
from tailrace_scene.view import Point


def assets_of(snapshot: Snapshot) -> Assets:
    has_screens = (ScreensSection, "") in snapshot.sections
    font_id = snapshot.one(ScreensSection).font.tobytes().decode() if has_screens else ""
    return Assets(lambda key: snapshot.one(FileSection, key).content.tobytes(), font_id)


def paints_of(arrangement: Arrangement, assets: Assets, sticks: Mapping[str, Point]) -> list[Paint]:
    """One for each element."""
    return [
        paint_of(element, assets, sticks.get(element.spec.name or "", (0, 0)))
        for element in arrangement.elements
    ]
