"""The steps that draw the elements which follow entities."""

from tailrace_render.features.ui.plan import Batch, batches_of, placed_quads
from tailrace_render.features.ui.quads import Quad, moved_quad
from tailrace_scene.core.view import Affine
from tailrace_scene.features.text.typesetting.assets import Assets
from tailrace_scene.features.ui.layout.resolved_view import ResolvedView
from tailrace_scene.features.ui.paint.lowering import paint_of


def follower_steps(view: ResolvedView, assets: Assets) -> list[Batch]:
    """Each look is placed once, mid-frame, and moved by whole pixels, so its bitmaps are kept."""
    viewport = view.arrangement.viewport
    size = viewport.frame_size
    ratio_x, ratio_y = size[0] / viewport.width, size[1] / viewport.height
    looks: dict[int, tuple[int, int, list[Quad]]] = {}
    quads: list[Quad | None] = []
    for _, _, (x, y), elements in view.followers:
        if id(elements) not in looks:
            left, top, width, height = elements[0].rect
            middle_x = round(((viewport.width - width) / 2 - left) * ratio_x)
            middle_y = round(((viewport.height - height) / 2 - top) * ratio_y)
            to_middle = Affine(1, 0, 0, 1, middle_x / ratio_x, middle_y / ratio_y)
            placings = (
                placed_quads(to_middle @ element.to_screen, paint_of(element, assets), viewport)
                for element in elements
            )
            own = [quad for placing in placings for part in placing for quad in part]
            looks[id(elements)] = middle_x, middle_y, own
        middle_x, middle_y, own = looks[id(elements)]
        shift = round(x * ratio_x) - middle_x, round(y * ratio_y) - middle_y
        quads += (moved_quad(quad, shift, size) for quad in own)
    return batches_of([quad for quad in quads if quad is not None])
