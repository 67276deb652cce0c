"""Fields: grids of numbers laid over a rectangle of the world."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from tailrace_scene import limits
from tailrace_scene.model.references import LayerName
from tailrace_scene.model.values import Color, Number, Part, Positive, Rect, SortOrder

Side = Annotated[int, Field(ge=1, le=limits.FIELD_SIDE_MAX)]


class Grid(Part):
    """Cells over a rectangle. A value stands at its cell's centre."""

    cells: tuple[Side, Side]
    """Columns and rows."""
    rect: Rect
    """[x0, y0, x1, y1] in the world."""

    @property
    def cell_size(self) -> tuple[float, float]:
        x0, y0, x1, y1 = self.rect
        return (x1 - x0) / self.cells[0], (y1 - y0) / self.cells[1]


class Distance(Part):
    """The signed distance to the nearest shape, negative inside."""

    layers: Annotated[tuple[LayerName, ...], Field(min_length=1)]
    """The layers whose shapes count."""
    far: Positive = 4
    """The largest value that a cell holds."""
    reach: Positive | None = None
    """Cells further than this from every shape hold far, which is much cheaper."""


class FieldDraw(Part):
    """How a field is drawn in its rectangle."""

    sort_order: SortOrder = -1
    range: tuple[Number, Number] = (-1, 1)
    """The values at the two ends of the colour ramp."""
    colors: Annotated[tuple[Color, ...], Field(min_length=2, max_length=8)] = (
        "#b3401c",
        "#f6efe2",
        "#14507d",
    )
    """The ramp's evenly spaced stops."""
    contours: Positive | None = None
    """Draws a line at each multiple of this value."""

    @model_validator(mode="after")
    def _range_rises(self) -> Self:
        if self.range[1] - self.range[0] < limits.SIZE_MIN:
            raise ValueError("range must be [low, high], with high above low")
        return self


class ScalarField(Grid):
    """A number for each cell: a distance, or else whatever scripts paint."""

    distance: Distance | None = None
    """Redraws the field from shapes each tick."""
    initial: Number = 0
    """The value that a painted field starts with."""
    draw: FieldDraw | None = None
    """Without this key the field is not drawn."""
