"""Fluids: ready-made update graphs."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from tailrace_scene import limits
from tailrace_scene.model.fields import Grid
from tailrace_scene.model.references import FieldName
from tailrace_scene.model.values import Color, NonNegative, Part, Positive, SortOrder, Vector

FluidSide = Annotated[int, Field(ge=4, le=limits.FIELD_SIDE_MAX)]

CELL_SKEW_MAX = 0.02


class Emitter(Part):
    """A soft disc that keeps pushing the fluid, dyeing it, or both."""

    position: Vector
    radius: Positive
    velocity: Vector | None = None
    """In units per second."""
    color: Color | None = None


class FluidDraw(Part):
    """How a fluid is drawn in its rectangle."""

    visible: bool = True
    sort_order: SortOrder = -1
    color: Color = "#1b6fa833"
    """The clear water under the dye."""


class Fluid(Grid):
    """An incompressible fluid that fills its rectangle and carries dye."""

    cells: tuple[FluidSide, FluidSide]
    """Columns and rows. Cells are square."""
    obstacles: FieldName | None = None
    """A distance field on the same grid. The fluid flows round its shapes, which push it."""
    viscosity: NonNegative = 0
    """Kinematic, in square units per second."""
    vorticity: NonNegative = 0
    """Feeds small swirls that the grid would lose. 0 is physical, and 1 is lively."""
    dye_fade: NonNegative = 0
    """Per second: dye falls by a factor of exp(-dye_fade * t)."""
    emitters: Annotated[tuple[Emitter, ...], Field(max_length=256)] = ()
    draw: FluidDraw = FluidDraw()

    @model_validator(mode="after")
    def _square_cells(self) -> Self:
        width, height = self.cell_size
        if abs(width / height - 1) > CELL_SKEW_MAX:
            columns = round(self.cells[0] * width / height)
            raise ValueError(
                f"a fluid's cells must be square, but these are {width:.4g} by {height:.4g} "
                f"units; use cells: [{columns}, {self.cells[1]}], or change rect"
            )
        return self
