"""What the elements of a view look like, with the images and fonts that a snapshot carries."""

from collections.abc import Iterator, Mapping

from tailrace_runtime.sections.files import FileSection
from tailrace_runtime.sections.viewing import ScreensSection
from tailrace_runtime.snapshot import Snapshot
from tailrace_scene.core import limits
from tailrace_scene.core.view import Point
from tailrace_scene.features.text.typesetting.assets import Assets
from tailrace_scene.features.ui.layout.arrangement import Arrangement
from tailrace_scene.features.ui.paint.lowering import paint_of
from tailrace_scene.features.ui.paint.parts import Paint


def assets_of(snapshot: Snapshot) -> Assets:
    has_screens = (ScreensSection, "") in snapshot.sections
    font_ids = snapshot.one(ScreensSection).font.tobytes().decode() if has_screens else ""
    return Assets(lambda key: snapshot.one(FileSection, key).read(), tuple(font_ids.split()))


def paints_of(
    arrangement: Arrangement, assets: Assets, sticks: Mapping[str, Point]
) -> Iterator[Paint]:
    """One for each element. Text beyond the view's limit is left out, the rearmost first."""
    excess = sum(len(item.text) for item in arrangement.elements) - limits.SHOWN_TEXT_LENGTH_MAX
    for element in arrangement.elements:
        if excess > 0:
            excess -= len(element.text)
            element = element._replace(change=element.change._replace(text=""))
        yield paint_of(element, assets, sticks.get(element.spec.name or "", (0, 0)))
