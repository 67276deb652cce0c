"""Polygons, fills, contours and what has been carved, as figures for workers to draw."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import shapely

from tailrace_engine.core.entities import Entities
from tailrace_engine.core.extract.instances import InstanceSections
from tailrace_engine.core.extract.visibility import TreeVisibility
from tailrace_engine.core.silhouettes import members, shape_figure, tree_forms
from tailrace_engine.core.system import Phase, System, WorldError
from tailrace_engine.core.tables.changes import ChangeReader
from tailrace_engine.core.tables.table import Ids, sorted_ids
from tailrace_engine.core.watched_trees import WatchedTrees
from tailrace_runtime.arrays import Array
from tailrace_runtime.sections.art import FigureSpec
from tailrace_runtime.snapshot import Section
from tailrace_scene.core.color import rgba_bytes
from tailrace_scene.core.matrices import apply
from tailrace_scene.core.spec import Spec
from tailrace_scene.features.shapes.style import Style
from tailrace_scene.features.solids.figure import Figure, Geometry, boxes, moved
from tailrace_scene.features.solids.quadtree import Square, leaf_rects

_TOUCHING_PX = 0.02  # things this near each other merge, whatever rounding has done to them
_WHITE = 255, 255, 255, 255
_UNSTYLED = Style()
_STYLES_KEPT_MAX = 64  # for one figure, whose style a script may change in every tick


class DrawnFigure(NamedTuple):
    """One polygon, fill or contour to draw."""

    entity_id: int
    sort_order: int
    tie: float
    color: tuple[int, ...]
    material: int
    group: int
    spec: Spec[FigureSpec]


class FigureExtract(System):
    """The system that puts drawn figures in snapshots."""

    name = "figures"
    phase = Phase.EXTRACT
    reads = ("entities",)

    def __init__(self, entities: Entities, visibility: TreeVisibility) -> None:
        self._visibility, self._sections = visibility, _FigureSections(entities, visibility)

    def extract(self) -> Iterator[tuple[str, Section]]:
        self._visibility.update()
        return self._sections.extract()


class _FigureSections(InstanceSections):
    """InstanceSections for drawn figures."""

    def __init__(self, entities: Entities, visibility: TreeVisibility) -> None:
        super().__init__(entities, visibility, FigureSpec.key)
        self._figures = DrawnFigures(entities, visibility)

    def _is_empty(self) -> bool:
        return not (len(self._entities.polygons) or len(self._entities.styles))

    def _take_changes(self) -> set[int] | None:
        return self._figures.update()

    def _showing(self, ids: Ids | None) -> Ids:
        drawn = self._figures.by_entity
        return sorted_ids(drawn if ids is None else [i for i in ids.tolist() if i in drawn])

    def _columns(self, ids: Ids) -> tuple[dict[str, Array], Array]:
        figures = [item for i in ids.tolist() for item in self._figures.by_entity[i]]
        types = np.int64, np.int64, np.float64, np.uint8, np.int32, np.int64, object
        *arrays, specs = (
            np.array([item[n] for item in figures], kind) for n, kind in enumerate(types)
        )
        names = "ids", "sort_orders", "ties", "colors", "materials", "groups"
        return dict(zip(names, arrays, strict=True)), specs


class DrawnFigures:
    """Works out each entity's drawn figures, and keeps them until an edit or a move changes one."""

    def __init__(self, entities: Entities, visibility: TreeVisibility) -> None:
        self._entities, self._visibility = entities, visibility
        self.by_entity: dict[int, list[DrawnFigure]] = {}
        """As of `update`, for each entity that has any."""
        tables = entities.paints, entities.shapes, entities.polygons, entities.sprites
        self._edits = ChangeReader(visibility.changes, *tables, entities.tiles)
        self._trees = WatchedTrees(entities.paths)
        self._merged: dict[int, tuple[object, Figure]] = {}
        self._pose_dependent: set[int] = set()
        """The entities whose figures depend on where moving things are."""
        self._placed_version = -1
        self._carve_groups: dict[int, int] = {}
        self._specs: WeakKeyDictionary[Figure, dict[tuple[Style, bool], Spec[FigureSpec]]] = (
            WeakKeyDictionary()
        )

    def update(self) -> set[int] | None:
        """Applies edits. Returns the entities whose figures may have changed, or None for any."""
        entities, visibility, changed = self._entities, self._visibility, self._edits.take()
        if changed is None:
            self._trees.clear()
            ids = np.union1d(entities.polygons.ids, entities.styles.ids)
            merged, self._merged, self.by_entity, self._pose_dependent = self._merged, {}, {}, set()
        else:
            changed |= self._trees.take_reached(changed)
            if self._placed_version != entities.transforms.version:
                changed |= self._pose_dependent
            if self._carve_groups is not visibility.carve_groups:
                changed.update(
                    i for i, _ in self._carve_groups.items() ^ visibility.carve_groups.items()
                )
            merged = {i: self._merged.pop(i) for i in changed if i in self._merged}
            self._pose_dependent -= changed
            for entity_id in changed:
                self.by_entity.pop(entity_id, None)
            ids = sorted_ids(changed)
        self._placed_version = entities.transforms.version
        self._carve_groups = visibility.carve_groups
        if len(ids):
            try:
                for figure in self._figures_of(ids, merged):
                    self.by_entity.setdefault(figure.entity_id, []).append(figure)
            except WorldError:
                self._edits.restart()
                raise
        return changed

    def _figures_of(
        self, ids: Ids, merged: Mapping[int, tuple[object, Figure]]
    ) -> Iterator[DrawnFigure]:
        entities, visibility, paints = self._entities, self._visibility, self._entities.paints
        is_styled = entities.styles.rows(ids) >= 0
        has_figure = is_styled | (entities.polygons.rows(ids) >= 0)
        ids, is_styled = ids[has_figure], is_styled[has_figure]
        rows, painted = entities.tree.rows(ids), paints.rows(ids)
        is_seen = (paints.color[painted, 3] > 0) | (paints.material[painted] > 0)
        is_seen = (is_seen | is_styled) & visibility.visible[rows]
        for entity_id, row in zip(ids[is_seen].tolist(), rows[is_seen].tolist(), strict=True):
            if (figure := self._figure_of(entity_id, row, merged.get(entity_id))) is not None:
                yield figure

        for entity_id in (
            ids[~entities.hierarchy.flat[rows]].tolist() if visibility.carve_groups else ()
        ):
            if (group := visibility.carve_groups.get(entity_id)) is not None:
                carved = entities.figures.regions[entity_id].carved
                for leaf in carved.tree.leaves():
                    spec = _leaf_spec(leaf, tuple(carved.from_pixels.tolist()))
                    yield DrawnFigure(entity_id, 0, entity_id, _WHITE, 0, group, spec)

    def _figure_of(
        self, entity_id: int, row: int, merged: tuple[object, Figure] | None
    ) -> DrawnFigure | None:
        entities, visibility, hierarchy = self._entities, self._visibility, self._entities.hierarchy
        style = entities.styles.get(entity_id) or _UNSTYLED
        sort_order, tie, is_filled = int(hierarchy.sort_orders[row]), float(entity_id), True
        figure = shape_figure(entities, entity_id)
        if visibility.merges[row]:
            above = entities.tree.row(entities.tree.parent[row])
            if above is not None and visibility.is_covered(above):
                return None
            self._trees.watch(entity_id)
            if entity_id not in entities.figures.regions:
                figure = self._union(entity_id, merged)
            if not (is_filled := style.fill is not None):  # so it lies over all its tree
                below = hierarchy.subtree(np.array([row]))
                sort_order = int(hierarchy.sort_orders[below].max())
                # Even over the contours within it, which may travel in another section.
                tie = entities.tree.ids[below].max() + 0.5 + 0.25 / (1 + hierarchy.depths[row])
        elif visibility.is_covered(row) or entity_id in entities.figures.regions:
            return None
        elif entities.sprites.row(entity_id) is not None:
            if style.contour is None:
                return None
            is_filled, tie = False, tie + 0.5
        assert figure is not None
        opacity = float(visibility.opacities[row])
        if opacity < 1 and style.contour is not None:
            contour = style.contour.model_copy(
                update={
                    "color": "#" + bytes(_faded(rgba_bytes(style.contour.color), opacity)).hex()
                }
            )
            style = style.model_copy(update={"contour": contour})
        specs = self._specs.setdefault(figure, {})
        if (style, is_filled) not in specs:
            if len(specs) >= _STYLES_KEPT_MAX:
                specs.clear()
            specs[style, is_filled] = _spec(figure, style, is_filled)
        color, material = entities.paints.values(entity_id)
        group, spec = int(visibility.groups[row]), specs[style, is_filled]
        return DrawnFigure(
            entity_id, sort_order, tie, _faded(color, opacity), material, group, spec
        )

    def _union(self, entity_id: int, known: tuple[object, Figure] | None) -> Figure:
        entities = self._entities
        ids, matrices = members(entities, entity_id)
        if entities.hierarchy.moving[entities.tree.rows(np.array(ids, np.int64))].any():
            self._pose_dependent.add(entity_id)
        shapes = [shape_figure(entities, member) for member in ids]
        pictures = [
            entities.sprites.values(member) + entities.tiles.values(member) for member in ids
        ]
        key = (matrices.round(9) + 0.0).tobytes(), shapes, pictures
        if known is None or known[0] != key:
            gap = _TOUCHING_PX / entities.library.art.pixels_per_unit
            try:
                forms = list(tree_forms(entities, entity_id, with_own_shape=True))
            except ValueError as error:
                raise WorldError(f"{entities.paths.path(entity_id)}: {error}") from None
            areas = [
                moved(figure.geometry, matrix) for figure, copies in forms for matrix in copies
            ]
            whole = _grown(shapely.union_all([_grown(area, gap) for area in areas]), -gap)
            known = key, Figure(whole.simplify(gap / 10))
        self._merged[entity_id] = known
        return known[1]


def _faded(color: Sequence[int], opacity: float) -> tuple[int, ...]:
    return *color[:3], int(color[3] * opacity + 0.5)


def _grown(area: Geometry, by: float) -> Geometry:
    return area.buffer(by, join_style="mitre")


def _spec(figure: Figure, style: Style, is_filled: bool) -> Spec[FigureSpec]:
    wkb, fill, contour = figure.geometry.wkb_hex, style.fill, style.contour
    return Spec.of(FigureSpec, FigureSpec(wkb=wkb, is_filled=is_filled, fill=fill, contour=contour))


@functools.lru_cache(16_384)
def _leaf_spec(leaf: Square, matrix: tuple[float, ...]) -> Spec[FigureSpec]:
    area = shapely.MultiPolygon(boxes(apply(np.array(matrix), leaf_rects(leaf))))
    return Spec.of(FigureSpec, FigureSpec(wkb=area.wkb_hex, is_crisp=True))
