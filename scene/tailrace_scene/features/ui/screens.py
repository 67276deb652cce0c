"""Screens: the elements over the world, in a variant for each shape of view."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from tailrace_scene.core import limits
from tailrace_scene.core.values import Name, NonNegative, Part, Positive
from tailrace_scene.features.ui.elements import (
    Button,
    Element,
    Input,
    List,
    Slider,
    Stick,
    walk_elements,
)


class When(Part):
    """The views that a variant is for. An aspect is width over height."""

    min_aspect: NonNegative | None = None
    """The least aspect of the view."""
    max_aspect: NonNegative | None = None
    """The greatest aspect of the view."""
    min_height: NonNegative | None = None
    """The least height of the view, in CSS pixels."""
    max_height: NonNegative | None = None
    """The greatest height of the view, in CSS pixels."""

    @model_validator(mode="after")
    def _ranges_rise(self) -> Self:
        for what, low, high in (
            ("aspect", self.min_aspect, self.max_aspect),
            ("height", self.min_height, self.max_height),
        ):
            if low is not None and high is not None and low > high:
                raise ValueError(f"min_{what} is above max_{what}")
        return self


class Design(Part):
    """The size that a variant was laid out at. It scales to fit the safe rectangle."""

    width: Positive | None = None
    """The width that it was laid out for."""
    height: Positive | None = None
    """The height that it was laid out for."""


class Insets(Part):
    """The space at each edge that the game area leaves free for this screen."""

    top: NonNegative = 0
    """The space at the top."""
    right: NonNegative = 0
    """The space at the right."""
    bottom: NonNegative = 0
    """The space at the bottom."""
    left: NonNegative = 0
    """The space at the left."""


def _within_limits(elements: object) -> object:
    """Checks the count of elements, before a model is made for any."""
    level, count = [{"children": elements}], 0
    for _ in range(limits.ELEMENT_DEPTH_MAX + 1):
        lists = (item.get("children") for item in level if isinstance(item, dict))
        level = [child for found in lists if isinstance(found, list | tuple) for child in found]
        count += len(level)
        if count > limits.ELEMENTS_MAX:
            raise ValueError(f"a variant has at most {limits.ELEMENTS_MAX} elements")
        if not level:
            return elements
    raise ValueError(f"elements nest at most {limits.ELEMENT_DEPTH_MAX} deep")


def _named_apart(elements: tuple[Element, ...]) -> tuple[Element, ...]:
    counts = Counter(element.name for element in walk_elements(elements) if element.name)
    for name, count in counts.items():
        if count > 1:
            raise ValueError(f'{count} elements of this variant are named "{name}"')
    return elements


class Screen(Part):
    """One variant of a screen. Later screens lie over earlier ones."""

    name: Name
    """The screen's name, which all its variants share."""
    variant: Name = "default"
    """The name of this variant."""
    visible: bool = True
    """Whether it shows at the start."""
    modal: bool = False
    """While it shows, earlier screens and the world take no pointers or presses."""
    touch_only: bool = False
    """Shows it only to those who play by touch."""
    device: Literal["controller", "display", "any"] | None = None
    """Whether it is for phones that are controllers, for screens that show the world, or for both.
    By default it is for both, but in a scene that has a screen for controllers only a modal one is.
    """
    when: When = When()
    """The views that this variant is for."""
    design: Design = Design()
    """The size that it was laid out at."""
    insets: Insets = Insets()
    """The space that the game area leaves free for it."""
    elements: Annotated[
        tuple[Element, ...], BeforeValidator(_within_limits), AfterValidator(_named_apart)
    ] = ()
    """Its elements. Later ones lie over earlier ones."""


def control_names(screens: Sequence[Screen]) -> list[str]:
    """The names of the elements that an input can name."""
    elements = (item for screen in screens for item in walk_elements(screen.elements))
    kinds = Button | Slider | Stick | Input | List
    return sorted({item.name for item in elements if isinstance(item, kinds)})


def _variants_apart(screens: tuple[Screen, ...]) -> tuple[Screen, ...]:
    for (name, variant), count in Counter((item.name, item.variant) for item in screens).items():
        if count > 1:
            raise ValueError(
                f'the screen "{name}" has {count} variants named "{variant}"; '
                "give each its own with the key variant"
            )
    return screens


Screens = Annotated[
    tuple[Screen, ...], Field(max_length=limits.SCREENS_MAX), AfterValidator(_variants_apart)
]
