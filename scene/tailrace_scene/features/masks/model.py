"""The keys of a mask, and the component that holds all of an entity's visibility keys."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from tailrace_scene.core.values import Name, Part, Share


class Mask(Part):
    """Shows the entity and its tree only where one child's tree would be drawn."""

    by: Name
    """The child that is the mask. It is not drawn itself."""
    channels: Literal["alpha", "all"] = "alpha"
    """Which of its channels count. all also multiplies the colours, as through stained glass."""
    strength: Share = 1
    """How strongly it hides, from 0, which hides nothing, to 1."""
    invert: bool = False
    """Shows what lies outside the mask instead."""


def _as_keys(value: object) -> object:
    return {"by": value} if isinstance(value, str) else value


MaskOrName = Annotated[Mask, BeforeValidator(_as_keys, json_schema_input_type=Mask | str)]


class Visibility(Part):
    """The keys of an entity that hide, fade, clip, shift or sort its tree, as one component."""

    visible: bool = True
    opacity: float = 1
    y_sort: bool = False
    scissor: tuple[float, float, float, float] | None = None
    parallax: tuple[float, float] | None = None
    parallax_origin: tuple[float, float] = (0, 0)
    mask: Mask | None = None
