"""A figure as triangles, with a fringe one pixel wide along its edge."""

from typing import NamedTuple

import numpy as np
import shapely

from tailrace_render.core.canvas import TooCostly
from tailrace_runtime.arrays import Array
from tailrace_runtime.sections.art import FigureSpec
from tailrace_scene.core import limits
from tailrace_scene.core.cache import cached_in, sized_cache
from tailrace_scene.core.color import rgba
from tailrace_scene.core.slow_steps import before_slow_step
from tailrace_scene.core.spec import Spec
from tailrace_scene.features.solids.figure import Figure

_MITRE_MAX = 2  # times the fringe's width, at a sharp corner
_CORNER_S, _CORNER_PAIR_S = 2e-5, 5e-9  # to cut a part into triangles

_meshes = sized_cache(64 * limits.MIB)


class Mesh(NamedTuple):
    """Quads as strips of four corners. A triangle repeats its last."""

    spec: FigureSpec
    rect: Array
    corners: Array
    """(n, 4, 5): x, y, how far it moves along each for a pixel's half width, and its coverage."""
    is_contour: Array


@cached_in(_meshes, lambda given: given)
def mesh_of(given: Spec[FigureSpec]) -> tuple[Mesh, int]:
    spec = given.value
    area = inside = shapely.from_wkb(spec.wkb)
    points_in_parts = shapely.get_num_coordinates(shapely.get_parts(area))
    if points_in_parts.max(initial=0) > limits.DRAWN_CORNERS_MAX:
        raise TooCostly(
            f"a fill or a contour goes round at most {limits.DRAWN_CORNERS_MAX:,} corners in one "
            "piece; split the region or the merged tree"
        )
    before_slow_step(
        _CORNER_S * points_in_parts.sum() + _CORNER_PAIR_S * (points_in_parts**2.0).sum()
    )
    contour = inner = np.empty((0, 4, 5))
    if spec.contour is not None:
        core = area.buffer(-spec.contour.width, join_style="mitre", mitre_limit=_MITRE_MAX)
        contour = _corners(Figure(area - core), is_crisp=False)
        if rgba(spec.contour.color)[3] == 1:  # so that the fill does not tinge its outer fringe
            inside = area.buffer(
                -spec.contour.width / 2, join_style="mitre", mitre_limit=_MITRE_MAX
            )
    if spec.is_filled:
        inner = _corners(Figure(inside), is_crisp=spec.is_crisp)
    corners = np.concatenate([inner, contour])
    rect = np.nan_to_num(np.array(area.bounds))
    mesh = Mesh(spec, rect, corners, np.arange(len(corners)) >= len(inner))
    return mesh, 1000 + 2 * len(given.encoded) + corners.nbytes


def _corners(figure: Figure, *, is_crisp: bool) -> Array:
    triangles = figure.triangles[:, [0, 1, 2, 2]]
    body = np.zeros((len(triangles), 4, 5))
    body[..., :2], body[..., 4] = triangles, 1
    if is_crisp or not len(triangles):
        return body
    starts, ends = figure.segments.view(np.complex128).T
    points, places = np.unique(np.r_[starts, ends], return_inverse=True)
    normals = np.tile((ends - starts) * -1j / np.abs(ends - starts), 2)
    sums = np.bincount(places, normals.real) + 1j * np.bincount(places, normals.imag)
    mitres = 2 * sums / np.maximum(np.abs(sums) ** 2, 4 / _MITRE_MAX**2)

    at = np.ascontiguousarray(triangles).view(np.complex128)[..., 0]
    inward = -mitres[np.minimum(points.searchsorted(at), len(points) - 1)]
    body[..., 2], body[..., 3] = inward.real, inward.imag
    first, second = places.reshape(2, -1)
    strips = np.stack([first, second, first, second], axis=1)
    at, moves = points[strips], mitres[strips] * (-1, -1, 1, 1)
    covers = np.broadcast_to([1, 1, 0, 0], at.shape)
    return np.concatenate(
        [body, np.stack([at.real, at.imag, moves.real, moves.imag, covers], axis=2)]
    )
