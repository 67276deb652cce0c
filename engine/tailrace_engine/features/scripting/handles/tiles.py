"""The handle that scripts hold on a layer of tiles."""

from numbers import Integral

import numpy as np
import shapely

from tailrace.script import Entity, Vec
from tailrace_engine.features.scripting.checks import check_name, shown
from tailrace_engine.features.scripting.context import ScriptContext
from tailrace_engine.features.tiles.cells import Cell, cell_at, code_at, outline_of, with_code
from tailrace_engine.features.tiles.solids import ColliderEdits, TileColliders, remake_regions
from tailrace_scene.core.problems import unknown
from tailrace_scene.core.spec import Spec
from tailrace_scene.core.view import Point
from tailrace_scene.features.tiles.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y, FRAME_BITS
from tailrace_scene.features.tiles.layer import TileLayer
from tailrace_scene.features.tiles.model import CELL_MAX, Tiles


class TileLayerHandle:
    """Implements `tailrace.script.TileLayer`."""

    __slots__ = ("_context", "_entities", "_entity", "_scale")

    def __init__(self, context: ScriptContext, entity: Entity) -> None:
        self._context, self._entities, self._entity = context, context.entities, entity
        self._scale = context.scene.pixels_per_unit
        self._layer()

    def __getitem__(self, cell: Cell) -> str | None:
        number = code_at(layer := self._layer(), _check_cell(cell)) & FRAME_BITS
        return layer.tileset.names[number - 1] if number else None

    def __setitem__(self, cell: Cell, tile: str | None) -> None:
        self._put(_check_cell(cell), 0 if tile is None else self._code_of(tile))

    def set(
        self,
        cell: Cell,
        tile: str,
        *,
        flip_x: bool = False,
        flip_y: bool = False,
        flip_diagonal: bool = False,
    ) -> None:
        flags = FLIP_X * bool(flip_x) | FLIP_Y * bool(flip_y) | FLIP_DIAGONAL * bool(flip_diagonal)
        self._put(_check_cell(cell), self._code_of(tile) | flags)

    def cells(self, tile: str | None = None) -> list[Cell]:
        cells = self._layer().cells
        columns, rows, codes = cells.within(*cells.extent)
        order = np.lexsort((columns, rows))
        if tile is not None:
            order = order[codes[order] & FRAME_BITS == self._code_of(tile)]
        return list(zip(columns[order].tolist(), rows[order].tolist(), strict=True))

    def cell_at(self, point: Point) -> Cell:
        x, y = self._entity.to_local(point)
        return cell_at(self._layer().spec, (x * self._scale, -y * self._scale))

    def position_of(self, cell: Cell) -> Vec:
        x0, y0, x1, y1 = outline_of(self._layer().spec, _check_cell(cell)).bounds
        return self._entity.to_world(Vec(x0 + x1, -y0 - y1) / (2 * self._scale))

    def _layer(self) -> TileLayer:
        if (row := self._entities.tiles.row(self._entity.id)) is None:
            below = [
                it.path
                for it in self._entity.children
                if self._entities.tiles.row(it.id) is not None
            ]
            hint = f"; its layers are {', '.join(below)}" * bool(below)
            raise LookupError(f"{self._entity.path} has no tiles{hint}")
        return self._entities.library.layer(self._entities.tiles.at(row))

    def _code_of(self, tile: str) -> int:
        numbers = self._layer().tileset.numbers
        if (tile := check_name("a tile's name", tile)) not in numbers:
            raise LookupError(unknown("tile", tile, numbers))
        return numbers[tile] + 1

    def _put(self, cell: Cell, code: int) -> None:
        entities, entity_id, layer = self._entities, self._entity.id, self._layer()
        if (old := code_at(layer, cell)) == code:
            return
        colliders = TileColliders(entities, self._context.editor, entity_id, layer)
        edits, before = colliders.edits(cell, old, code), entities.tiles.values(entity_id)
        entities.tiles.put(entity_id, (Spec.of(Tiles, with_code(layer, cell, code)),))
        if entities.figures.regions:
            outline = outline_of(layer.spec, cell)
            outline = shapely.transform(outline, lambda at: at / (self._scale, -self._scale))
            try:
                remake_regions(entities, entity_id, outline)
            except ValueError:
                entities.tiles.put(entity_id, before)
                raise
        self._edit_colliders(edits)

    def _edit_colliders(self, edits: ColliderEdits) -> None:
        editor, reader, entities = self._context.editor, self._context.keys, self._entities
        for child, shape in edits.reshaped.items():
            if shape is None:
                editor.destroy(np.array([child]))
            else:
                keys = {"shape": shape}
                editor.change(child, reader.changed(editor.describe(child), keys), keys)
        for added in edits.added:
            name = f"collider_{entities.next_id}"
            while entities.paths.child(self._entity.id, name) is not None:
                name += "_2"
            model = reader.entity(None, {"name": name, "color": "transparent", **added})
            editor.spawn([model], self._entity.id)


def _check_cell(cell: Cell) -> Cell:
    try:
        column, row = cell
        if all(isinstance(it, Integral) and abs(it) <= CELL_MAX for it in (column, row)):
            return int(column), int(row)
    except (TypeError, ValueError):
        pass
    raise ValueError(
        f"a cell is two whole numbers within ±{CELL_MAX:,}, (column, row), not {shown(cell)}; "
        "cell_at gives that of a world point"
    )
