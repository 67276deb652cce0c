"""The areas that entities' shapes, sprites and tiles take up, as figures."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import shapely

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.geometry.figures import Carving
from tailrace_runtime.arrays import Array
from tailrace_scene.core import limits
from tailrace_scene.core.matrices import compose, has_area, inverse
from tailrace_scene.features.solids.figure import Figure, boundaries, rounded_figure
from tailrace_scene.features.solids.opaque import opaque_pixels
from tailrace_scene.features.solids.region import Region
from tailrace_scene.features.sprites.patches import Patches
from tailrace_scene.model.library import SpriteKind

By = Literal["rect", "shape", "pixels"]

_SQUARE = Figure(shapely.box(0, 0, 1, 1))
_AS_IT_IS = np.array([[1.0, 0, 0, 1, 0, 0]])


class Form(NamedTuple):
    """A figure, and where its copies stand."""

    figure: Figure
    matrices: Array
    """A matrix for each copy."""


def sprite_now(entities: Entities, entity_id: int) -> tuple[SpriteKind, int] | None:
    """An entity's sprite, and which step of its animation it shows."""
    if not (row := entities.sprites.values(entity_id)):
        return None
    (spec, since, played_ms, _), library = row, entities.library
    kind = library.sprite(spec)
    time_ms = played_ms + library.elapsed_ms(entities.clock.now - since) * kind.spec.speed
    return kind, int(kind.timeline.at(time_ms)) if kind.timeline else 0


def forms_of(
    entities: Entities,
    entity_id: int,
    by: By,
    near: Array | None = None,
    *,
    with_shape: bool = True,
) -> Iterator[Form]:
    """The forms of an entity, in its own space.

    Tiles outside the rectangle `near` may be left out.
    """
    library, sprite = entities.library, sprite_now(entities, entity_id)
    shape = shape_figure(entities, entity_id) if with_shape else None
    if shape is not None and (sprite is None or by == "shape"):
        yield _rect_form(shape.rect) if by == "rect" else Form(shape, _AS_IT_IS)
    elif sprite is not None:
        kind, step = sprite
        if by == "pixels":
            yield from _pixel_forms(entities, kind.patches[step])
        else:
            yield _rect_form(np.array(kind.rects[step]))
    if row := entities.tiles.values(entity_id):
        layer = library.layer(row[0])
        near = layer.rect if near is None else near
        if layer.count_about(near) > limits.SILHOUETTE_TILES_MAX:
            raise ValueError(
                f"at most {limits.SILHOUETTE_TILES_MAX:,} tiles can be taken as one area"
            )
        patches = layer.patches(near, float(library.elapsed_ms(entities.clock.now)))
        if by == "pixels":
            yield from _pixel_forms(entities, patches)
        else:
            yield Form(_SQUARE, patches.matrices)


def shape_figure(entities: Entities, entity_id: int) -> Figure | None:
    if (row := entities.shapes.row(entity_id)) is None:
        return None
    box = entities.shapes.box[row].tolist()
    return rounded_figure(*box) if box[2] >= 0 else entities.figures[entity_id]


def members(entities: Entities, entity_id: int) -> tuple[list[int], Array]:
    """The entities of a tree that show an area, and their matrices into its root's space."""
    tree, hierarchy, table = entities.tree, entities.hierarchy, entities.visibility
    root = tree.rows(np.array([entity_id]))
    rows = hierarchy.subtree(root)
    left_out, own = [], table.rows(tree.ids[rows])
    for row in own[own >= 0].tolist():
        member, visibility = int(table.ids[row]), table.at(row).value
        if visibility.mask and (by := entities.paths.child(member, visibility.mask.by)):
            left_out.append(by)
        if not visibility.visible and member != entity_id:
            left_out.append(member)
    if left_out:
        rows = np.setdiff1d(rows, hierarchy.subtree(tree.rows(np.array(left_out))))
    rows = rows[entities.paints.rows(tree.ids[rows]) >= 0]
    if hierarchy.flat[root[0]]:  # it will have this form when it grows
        rows = rows[hierarchy.attached_bodies[rows] == hierarchy.attached_bodies[root[0]]]
        matrices = hierarchy.matrices_in(root[0], rows)
    else:
        rows = rows[~hierarchy.flat[rows]]
        matrices = compose(inverse(hierarchy.matrices[root[0]]), hierarchy.matrices[rows])
    shows = has_area(matrices)
    return tree.ids[rows[shows]].tolist(), matrices[shows]


def tree_forms(
    entities: Entities, entity_id: int, *, with_own_shape: bool, layer: int | None = None
) -> Iterator[Form]:
    """What a tree shows on one layer or all, in its root's space.

    Raises ValueError if that is too intricate.
    """
    edges = 0
    for member, matrix in zip(*members(entities, entity_id), strict=True):
        if layer is not None and entities.tree.layer[entities.tree.row(member)] != layer:
            continue
        with_shape = with_own_shape or member != entity_id
        for figure, matrices in forms_of(entities, member, "pixels", with_shape=with_shape):
            if isinstance(figure, Region):
                figure.check_pieces()
            edges += len(figure.segments) * len(matrices)
            if edges > limits.SILHOUETTE_EDGES_MAX:
                raise ValueError(
                    f"at most {limits.SILHOUETTE_EDGES_MAX:,} edges can be taken as one area"
                )
            yield Form(figure, compose(matrix, matrices))


def make_region(entities: Entities, entity_id: int) -> Carving:
    """A solid region of what an entity's tree shows now. Raises ValueError if that is too large."""
    try:
        forms = list(tree_forms(entities, entity_id, with_own_shape=False))
        # The grid runs through a corner of the first picture, so that its pixels are the art's.
        corners = (matrices[0, 4:] for figure, matrices in forms if isinstance(figure, Region))
        x, y = next(corners, np.zeros(2)).tolist()
        each = (boundaries(figure.segments, matrices) for figure, matrices in forms)
        segments = np.concatenate([np.empty((0, 4)), *each])
        region = Region.within(segments, 1 / entities.library.art.pixels_per_unit, (x, y))
    except ValueError as error:
        raise ValueError(f"{entities.paths.path(entity_id)}: {error}") from None
    return Carving(region, region.emptied())


def _rect_form(rect: Array) -> Form:
    x0, y0, x1, y1 = rect.tolist()
    matrices = [[x1 - x0, 0, 0, y1 - y0, x0, y0]] if x1 > x0 and y1 > y0 else []
    return Form(_SQUARE, np.reshape(matrices, (-1, 6)))


def _pixel_forms(entities: Entities, patches: Patches) -> Iterator[Form]:
    for which in np.unique(patches.which).tolist():
        if min((cutout := patches.cutouts[which]).size) > 0:
            region, to_square = opaque_pixels(cutout, entities.library.read)
            yield Form(region, compose(patches.matrices[patches.which == which], to_square))
