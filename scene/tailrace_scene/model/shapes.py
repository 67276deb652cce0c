"""Shapes. Each kind is a rounded box, which is all that the rest of the product knows."""

from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from tailrace_scene.model.values import NonNegative, Part, Positive, Size


class RoundedBox(NamedTuple):
    half_width: float
    half_height: float
    radius: float


class Box(Part):
    """A rectangle, centred on its entity."""

    kind: Literal["box"]
    size: Size
    """The whole width and height."""
    corner_radius: NonNegative = 0
    """At most half of the shorter side."""

    @model_validator(mode="after")
    def _corners_fit(self) -> Self:
        if self.corner_radius > min(self.size) / 2:
            raise ValueError(
                f"corner_radius {self.corner_radius:g} is over half of the shorter side, "
                f"{min(self.size) / 2:g}"
            )
        return self

    def rounded_box(self) -> RoundedBox:
        return RoundedBox(self.size[0] / 2, self.size[1] / 2, self.corner_radius)


class Circle(Part):
    """A disc, centred on its entity."""

    kind: Literal["circle"]
    radius: Positive

    def rounded_box(self) -> RoundedBox:
        return RoundedBox(self.radius, self.radius, self.radius)


class Capsule(Part):
    """A bar with round ends, along its longer side."""

    kind: Literal["capsule"]
    size: Size
    """The whole width and height, ends included."""

    def rounded_box(self) -> RoundedBox:
        return RoundedBox(self.size[0] / 2, self.size[1] / 2, min(self.size) / 2)


Shape = Annotated[Box | Circle | Capsule, Field(discriminator="kind")]
