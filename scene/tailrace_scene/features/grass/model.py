"""The keys of grass."""

from typing import Annotated

from pydantic import Field

from tailrace_scene.core.drawable import SIMULATED_S, Drawable, Estimate, Surroundings
from tailrace_scene.core.values import Color, Number, Positive, SortOrder
from tailrace_scene.features.grass import limits

_BLADE_S = 0.15e-6
_BLADE_AND_BODY_S = 0.1e-9
_PATCH_LOAD_S = 500e-6
_BLADE_LOAD_S = 1e-6


class Grass(Drawable):
    """Blades on the upward-facing edges of the entity's shape, sprite or tiles. With merge, or with
    none of those, it grows on the entity's whole tree."""

    key = "grass"
    has_own_colors, is_tinted = True, False
    shows_where_carved = True

    density: Annotated[Positive, Field(le=limits.DENSITY_MAX)] = 12
    """The number of blades in each unit of width."""
    height: Positive | tuple[Positive, Positive] = (0.2, 0.5)
    """The blades' height. A pair is a range that they are drawn from, in tufts."""
    width: Positive = 0.06
    """A blade's width at its root. In a pixel-perfect scene, it is at least a pixel."""
    colors: Annotated[tuple[Color, ...], Field(min_length=1, max_length=8)] = (
        "#3f7d3a",
        "#5a9e45",
        "#7dbb55",
    )
    """Each blade takes one of these colours, and is darker toward its root."""
    max_slope_deg: Annotated[Number, Field(ge=0, le=85)] = 50
    """Ground that is steeper than this stays bare."""
    stiffness: Positive = 5
    """The speed of the wind that bends a blade by 30 degrees."""
    sort_order: SortOrder = 0
    """Added to the entity's sort order."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    """Changing the seed gives other random blades."""

    def estimate(self, surroundings: Surroundings) -> Estimate:
        blades = min(self.density * surroundings.width(), limits.BLADES_MAX)
        tick_s = SIMULATED_S + blades * (_BLADE_S + _BLADE_AND_BODY_S * surroundings.bodies)
        return Estimate(tick_s, _PATCH_LOAD_S + _BLADE_LOAD_S * blades)
