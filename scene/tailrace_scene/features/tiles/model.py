"""Layers of tiles."""

from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from tailrace_scene.core.drawable import AnimationLength, Drawable
from tailrace_scene.core.files.keys import checked_file
from tailrace_scene.core.references import AtlasName, check_in_atlas
from tailrace_scene.core.values import NonNegative, Share, Size
from tailrace_scene.features.materials.model import Blend, Filter
from tailrace_scene.features.tiles.cells import CHUNKS_MAX, FRAME_BITS, Cells, chunk_codes
from tailrace_scene.features.tiles.solids import unpack_solids

CellsFile = Annotated[str, checked_file(Cells.unpack)]
SolidsFile = Annotated[str, checked_file(unpack_solids)]

CELL_MAX = 2**24  # columns or rows from the first, either way
_ChunkPlace = Annotated[int, Field(ge=-CELL_MAX, le=CELL_MAX)]


class Tiles(Drawable):
    """Frames of an atlas on a grid, which runs right and down from the entity. Each stands on its
    cell's bottom left corner, and is tinted by the entity's colour."""

    key = "tiles"
    takes_material = is_merged = True

    atlas: AtlasName
    """The atlas that has the tiles' frames."""
    cell: Size
    """The grid's width and height, in pixels."""
    rows: tuple[tuple[str | None, ...], ...] | None = None
    """The name of each cell's frame, row by row from the top. null is an empty cell."""
    cells: CellsFile | None = None
    """The packed cells, which are set in place of rows when a Tiled map is read."""
    solids: SolidsFile | None = None
    """The packed collision shapes of its tiles, which are set when a Tiled map is read."""
    changed: Annotated[
        tuple[tuple[_ChunkPlace, _ChunkPlace, str], ...], Field(max_length=CHUNKS_MAX)
    ] = ()
    """The packed cells that a script has changed. They are set by `entity.tiles`."""
    grid: Literal["orthogonal", "isometric", "staggered", "hexagonal"] = "orthogonal"
    """The kind of grid, as in Tiled."""
    stagger_axis: Literal["x", "y"] = "y"
    """On a staggered or hexagonal grid, the axis that is staggered, as in Tiled."""
    stagger_index: Literal["odd", "even"] = "odd"
    """On a staggered or hexagonal grid, which rows or columns are shifted."""
    side: NonNegative = 0
    """A hexagon's flat side, in pixels."""
    order: Literal["right-down", "right-up", "left-down", "left-up"] = "right-down"
    """The order in which the tiles of an orthogonal grid are drawn."""
    filter: Filter | None = None
    """How its pixels are sampled, as for a sprite."""
    opacity: Share = 1
    """From 0, which is invisible, to 1."""
    blend: Blend = "alpha"
    """How it blends with what is behind it."""

    @model_validator(mode="after")
    def _has_known_tiles(self, info: ValidationInfo) -> Self:
        if (self.rows is None) == (self.cells is None):
            raise ValueError("tiles need rows" if self.rows is None else "with rows, give no cells")
        for name in dict.fromkeys(name for row in self.rows or () for name in row):
            if name is not None:
                check_in_atlas(info, self.atlas, "frame", name)
        if info.context is not None:
            highests = [int((chunk_codes(text) & FRAME_BITS).max()) for _, _, text in self.changed]
            if self.cells is not None:
                highests.append(Cells.unpack(info.context.files.content(self.cells)).highest)
            highest = max(highests, default=0)
            if highest > len(info.context.atlases[self.atlas].frames):
                raise ValueError(f'a cell has frame {highest}, which "{self.atlas}" lacks')
        return self

    def changing_s(self, length_s: AnimationLength) -> float:
        return length_s(self.atlas, None)
