"""The elements of a screen. Lengths are in pixels of the screen's design size."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from tailrace_scene.core import limits
from tailrace_scene.core.files.keys import Fonts, ImageFile
from tailrace_scene.core.references import OneShotName
from tailrace_scene.core.values import (
    Color,
    Name,
    NonNegative,
    Number,
    Part,
    Positive,
    Share,
    ShownText,
    Size,
    Vector,
)
from tailrace_scene.features.ui.element_keys import Column, Follows, Holds, Stack
from tailrace_scene.features.ui.lengths import Length, Sides
from tailrace_scene.features.ui.texts import COLUMNS_MAX, TYPED_LENGTH_MAX, Rows, check_qr_text

Anchor = Literal[
    "top-left", "top", "top-right",
    "left", "center", "right",
    "bottom-left", "bottom", "bottom-right",
]  # fmt: skip

OWN_VALUE_KINDS = ("slider", "input", "list")
"""The controls of which each player has a value of their own."""


class Box(Part):
    """The keys that every element has."""

    # Elements are only ever validated within a screen. A validator for each kind, which holds
    # those of all the others, would add half a second to the start of every process.
    model_config = ConfigDict(defer_build=True)

    BLOCKS: ClassVar[bool] = False

    name: Name | None = None
    """The name that scripts and clients find it by, in every variant."""
    anchor: Anchor = "top-left"
    """Puts this point of the element on the same point of its parent. A stack ignores it."""
    offset: Vector = (0, 0)
    """Moves it right and down from its anchor."""
    size: tuple[Length, Length] = ("fill", "fill")
    """Its width and height. Each is a number, a share of the parent such as 50%, or fill."""
    max_size: Size | None = None
    """The greatest width and height that it may have."""
    within: Literal["safe", "view", "game"] = "safe"
    """A top-level element's parent: the safe rectangle, the whole view or the game area."""
    rotation_deg: Number = 0
    """Counter-clockwise, about its centre."""
    scale: tuple[Number, Number] = (1, 1)
    """Scales it about its centre."""
    opacity: Share = 1
    """Multiplies the opacity of each thing drawn for it and for its children."""
    visible: bool = True
    """Whether it and its children show."""
    enabled: bool = True
    """A disabled control is dimmed and takes no input. Its children are disabled too."""
    background: Color = "transparent"
    """The colour that fills its box."""
    corner_radius: NonNegative = 0
    """The radius of its box's corners."""
    border_width: NonNegative = 0
    """The width of its border, which is drawn inside the box."""
    border_color: Color = "#ffffff40"
    """The colour of its border."""
    padding: Sides = (0, 0, 0, 0)
    """The space round its children, its text and what it holds. One number, or two or four as in
    CSS.
    """
    blocks_pointer: bool | None = None
    """Stops pointers from reaching what lies under it. By default controls and backgrounds do."""
    label: ShownText = ""
    """What a screen reader says for it, if not its text."""
    stack: Stack | None = None
    """Lays its children out in a row or a column."""
    holds: Holds | None = None
    """Draws an entity tree inside it."""
    follows: Follows | None = None
    """Shows a top-level element on entities, as for a name or a health bar."""
    children: "tuple[Element, ...]" = ()
    """The elements inside it."""

    @model_validator(mode="after")
    def _top_level_keys_stay_there(self) -> Self:
        if any(child.within != "safe" for child in self.children):
            raise ValueError("within is for top-level elements, and a child here has it")
        if any(child.follows for child in self.children):
            raise ValueError("follows is for top-level elements, and a child here has it")
        return self

    @model_validator(mode="after")
    def _followers_only_show(self) -> Self:
        if self.follows is None:
            return self
        if any(isinstance(length, str) for length in self.size):
            raise ValueError("an element that follows has no parent, so its size is two numbers")
        if any(item.BLOCKS or item.holds for item in (self, *walk_elements(self.children))):
            raise ValueError("an element that follows can have no controls and hold no entities")
        return self


class Worded(Box):
    """The keys of the elements that have text."""

    text: ShownText = ""
    """The text to show."""
    color: Color = "white"
    """The colour of the text."""
    font: Fonts | None = None
    """A font file, or a list of them, to try before the scene's."""
    font_size: Annotated[Positive, Field(le=1000)] = 16
    """The font's size."""
    bold: bool = False
    """Makes the built-in font and the system's bold. A scene's own font is used as it is."""
    line_height: Annotated[Positive, Field(le=10)] = 1.25
    """The height of a line, as a multiple of the font size."""
    align: Literal["left", "center", "right"] = "center"
    """How its lines are aligned horizontally."""
    vertical_align: Literal["top", "center", "bottom"] = "center"
    """Where the text goes between the top and the bottom of its box."""
    overflow: Literal["wrap", "shrink"] = "wrap"
    """What text does when it is too long. wrap breaks lines, and shrinks only if they do not fit.
    shrink breaks only at newlines.
    """


class Panel(Box):
    """A box that groups others."""

    kind: Literal["panel"]


class Text(Worded):
    """Words in a box."""

    kind: Literal["text"]
    size: tuple[Length, Length] = ("fill", 32.0)
    """Its width and height. Each is a number, a share of the parent such as 50%, or fill."""


class Button(Worded):
    """A button. When it is pressed, scripts get an input event with its name."""

    BLOCKS = True

    kind: Literal["button"]
    name: Name
    """The name that scripts and clients find it by, in every variant."""
    size: tuple[Length, Length] = (120.0, 44.0)
    """Its width and height. Each is a number, a share of the parent such as 50%, or fill."""
    background: Color = "#2b6cb0"
    """The colour that fills its box."""
    corner_radius: NonNegative = 10
    """The radius of its box's corners."""
    padding: Sides = (4, 8, 4, 8)
    """The space round its text. One number, or two or four as in CSS."""
    sound: OneShotName | None = None
    """A sound that the player who presses it hears."""


class Key(Worded):
    """An on-screen key, which is down while it is touched."""

    BLOCKS = True

    kind: Literal["key"]
    code: Annotated[str, Field(min_length=1, max_length=limits.KEY_CODE_LENGTH_MAX)]
    """The key code that scripts receive, such as Space."""
    size: tuple[Length, Length] = (64.0, 64.0)
    """Its width and height. Each is a number, a share of the parent such as 50%, or fill."""
    background: Color = "#ffffff30"
    """The colour that fills its box."""
    corner_radius: NonNegative = 32
    """The radius of its box's corners."""


class Image(Box):
    """A picture."""

    kind: Literal["image"]
    image: ImageFile
    """An image file."""
    images: dict[Name, ImageFile] = Field(default_factory=dict)
    """Other image files, by name, that a script can show in its place."""
    size: tuple[Length, Length] = (64.0, 64.0)
    """Its width and height. Each is a number, a share of the parent such as 50%, or fill."""
    fit: Literal["stretch", "contain", "cover"] = "stretch"
    """stretch fills the box; contain shows the whole picture; cover crops it to fill the box."""
    slice: Sides = (0, 0, 0, 0)
    """For 9-slice: the image's pixels at each edge that keep their size as the middle stretches."""
    slice_scale: Positive = 1
    """The size that each of those pixels is drawn at."""
    filter: Literal["linear", "nearest"] = "linear"
    """How its pixels are sampled."""


class Qr(Box):
    """A QR code. It is the largest square that fits, with its quiet zone inside that."""

    kind: Literal["qr"]
    text: Annotated[ShownText, AfterValidator(check_qr_text)] = ""
    """What it encodes, such as a link. With none, only its box shows."""
    size: tuple[Length, Length] = (160.0, 160.0)
    """Its width and height. Each is a number, a share of the parent such as 50%, or fill."""
    color: Color = "black"
    """The colour of the modules. Cameras need it much darker than the background."""
    background: Color = "white"
    """The colour that fills its box."""


class Gauge(Box):
    """The keys of the elements that have a value."""

    value: Number = 0
    """Its value at the start."""
    min: Number = 0
    """The value at its left end."""
    max: Number = 1
    """The value at its right end."""
    color: Color = "#4fd1c5"
    """The colour of the filled part."""
    track_color: Color = "#ffffff30"
    """The colour of the part that is not filled."""

    @model_validator(mode="after")
    def _range_rises(self) -> Self:
        if self.max - self.min < limits.SIZE_MIN:
            raise ValueError("max must be above min")
        return self

    def allowed(self, value: float) -> float:
        return min(max(value, self.min), self.max)


class Progress(Gauge):
    """A bar that fills from the left."""

    kind: Literal["progress"]
    size: tuple[Length, Length] = (160.0, 12.0)
    """Its width and height. Each is a number, a share of the parent such as 50%, or fill."""
    corner_radius: NonNegative = 6
    """The radius of its box's corners."""


class Slider(Gauge):
    """A slider. Each player has their own value, and scripts get an input event when it changes."""

    BLOCKS = True

    kind: Literal["slider"]
    name: Name
    """The name that scripts and clients find it by, in every variant."""
    size: tuple[Length, Length] = (200.0, 44.0)
    """Its width and height. Each is a number, a share of the parent such as 50%, or fill."""
    step: Positive | None = None
    """Values are min plus a multiple of this."""

    def allowed(self, value: float) -> float:
        value = super().allowed(value)
        if self.step is not None:
            value = round(self.min + round((value - self.min) / self.step) * self.step, 12)
        return super().allowed(value)

    @staticmethod
    def knob_radius(width: float, height: float) -> float:
        """The knob's centre runs from this far in at the left to this far in at the right."""
        return min(height / 4, width / 4)


class Stick(Box):
    """An on-screen thumb stick."""

    BLOCKS = True

    kind: Literal["stick"]
    name: Name
    """The name that scripts and clients find it by, in every variant."""
    size: tuple[Length, Length] = (128.0, 128.0)
    """Its width and height. Each is a number, a share of the parent such as 50%, or fill."""
    background: Color = "#ffffff20"
    """The colour that fills its box."""
    corner_radius: NonNegative = 1000
    """The radius of its box's corners."""
    color: Color = "#ffffff90"
    """The colour of the knob."""
    keys: Literal["arrows", "wasd"] | None = None
    """The keys that tilting it also holds down."""

    KNOB_SHARE: ClassVar[float] = 0.4
    """The knob's size, as a share of the stick's. At full tilt the knob touches the edge."""


class Input(Worded):
    """A field for a line of text. Each player has their own, and scripts get each change."""

    BLOCKS = True

    kind: Literal["input"]
    name: Name
    """The name that scripts and clients find it by, in every variant."""
    size: tuple[Length, Length] = (240.0, 44.0)
    """Its width and height. Each is a number, a share of the parent such as 50%, or fill."""
    background: Color = "#00000080"
    """The colour that fills its box."""
    corner_radius: NonNegative = 8
    """The radius of its box's corners."""
    border_width: NonNegative = 1
    """The width of its border, which is drawn inside the box."""
    padding: Sides = (4, 12, 4, 12)
    """The space round its text. One number, or two or four as in CSS."""
    align: Literal["left", "center", "right"] = "left"
    """How its text is aligned horizontally."""
    placeholder: ShownText = ""
    """Shown faintly while it is empty."""
    max_length: Annotated[int, Field(ge=1, le=TYPED_LENGTH_MAX)] = 200
    """The most characters that a player can type in it."""
    clear_on_submit: bool = False
    """Empties it when it is submitted, as for a chat."""


class List(Worded):
    """Rows of text that scroll. Each player scrolls their own. With no rows, its text shows."""

    BLOCKS = True

    kind: Literal["list"]
    name: Name
    """The name that scripts and clients find it by, in every variant."""
    size: tuple[Length, Length] = (240.0, 200.0)
    """Its width and height. Each is a number, a share of the parent such as 50%, or fill."""
    align: Literal["left", "center", "right"] = "left"
    """How its text is aligned horizontally."""
    rows: Rows = ()
    """Its rows at the start. Each is a text, or a list with a text for each column."""
    columns: Annotated[tuple[Column, ...], Field(max_length=COLUMNS_MAX)] = ()
    """Its columns. Cells beyond these have the width fill."""
    row_height: Annotated[Positive, Field(ge=1)] = 44
    """The height of a row."""
    row_gap: NonNegative = 0
    """The space between rows."""
    row_background: Color = "transparent"
    """The colour that fills each row."""
    pressable: bool = False
    """Its rows can be pressed. Scripts get a press with the row's index."""
    starts_at: Literal["top", "bottom"] = "top"
    """At the bottom, it stays there as rows are added, until the player scrolls up."""

    @property
    def pitch(self) -> float:
        return self.row_height + self.row_gap


Element = Annotated[
    Panel | Text | Button | Key | Image | Qr | Progress | Slider | Stick | Input | List,
    Field(discriminator="kind"),
]


def walk_elements(elements: tuple[Element, ...]) -> Iterator[Element]:
    for element in elements:
        yield element
        yield from walk_elements(element.children)


def keyed_elements(
    elements: tuple[Element, ...], key: str, parent: Element | None = None
) -> Iterator[tuple[str, Element, Element | None]]:
    """Every element of a tree, with its key in the file and its parent."""
    for index, element in enumerate(elements):
        yield f"{key}[{index}]", element, parent
        yield from keyed_elements(element.children, f"{key}[{index}].children", element)
