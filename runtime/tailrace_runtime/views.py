"""What a viewer sees of a snapshot. Sim servers and workers both ask here, and so agree."""

from tailrace_runtime.sections.viewing import (
    CameraSection,
    ChangesSection,
    FollowedSection,
    HeldSection,
    ScreensSection,
)
from tailrace_runtime.snapshot import Snapshot
from tailrace_scene.core.view import ViewSpec
from tailrace_scene.features.ui.layout.arrangement import Arranger
from tailrace_scene.features.ui.layout.changes import Changes
from tailrace_scene.features.ui.layout.resolved_view import ResolvedView

_NO_SCREENS, _NO_CHANGES = Arranger(()), Changes()


def resolve_view(snapshot: Snapshot, view_spec: ViewSpec) -> ResolvedView:
    player = 0 if view_spec.viewport.shared else view_spec.player
    lens = snapshot.for_player(CameraSection, player).lens
    ratio = view_spec.screen_pixel_ratio
    if view_spec.hud == "none" or (ScreensSection, "") not in snapshot.sections:
        return ResolvedView(_NO_SCREENS.solve(_NO_CHANGES, view_spec.viewport), lens, {}, {}, ratio)
    changes = snapshot.for_player(ChangesSection, player).changes
    arrangement = snapshot.one(ScreensSection).arranger.arrange(changes, view_spec.viewport)
    followed = snapshot.one(FollowedSection).followed if arrangement.templates else {}
    roots = snapshot.one(HeldSection).roots
    return ResolvedView(arrangement, lens, roots, changes.sticks, ratio, followed)
