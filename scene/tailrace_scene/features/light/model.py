"""Lights, and how a scene is lit."""

import math
from typing import Annotated, Literal, Self, cast

from pydantic import Field, TypeAdapter, model_validator

from tailrace_scene.core import limits
from tailrace_scene.core.drawable import AnimationLength, Drawable
from tailrace_scene.core.references import LayerName
from tailrace_scene.core.values import Color, NonNegative, Number, Part, Positive, Share
from tailrace_scene.features.sprites.model import Pictured

Quality = Literal["low", "medium", "high"]
ToneMap = Literal["none", "reinhard", "filmic"]
Strength = Annotated[NonNegative, Field(le=limits.LIGHT_INTENSITY_MAX)]


class LightSource(Drawable):
    """The keys that every kind of light has."""

    key = "light"
    has_own_colors, is_tinted = True, False

    color: Color = "white"
    """The light's colour."""
    intensity: Strength = 1
    """At 1, white light shows a surface in its own colour."""
    flicker: Share = 0
    """How far it dims at random, as a flame does."""

    def changing_s(self, length_s: AnimationLength) -> float:
        return math.inf if self.flicker else 0

    @classmethod
    def from_json(cls, encoded: str) -> Self:
        return cast(Self, _LIGHT.validate_json(encoded))


class _Fading(LightSource):
    """The keys of the lights that fade with distance."""

    radius: Positive = 5
    """The distance at which it has faded to nothing."""
    falloff: Annotated[Positive, Field(le=16)] = 2
    """It fades as (1 - distance / radius) to this power."""
    size: NonNegative = 0.1
    """The radius of its source, which softens its shadows."""
    shadows: bool = True
    """Whether occluders cast shadows in it."""


class PointLight(_Fading):
    """A light that shines in all directions from its entity."""

    kind: Literal["point"]


class SpotLight(_Fading):
    """A light that shines in a cone."""

    kind: Literal["spot"]
    direction_deg: Number = -90
    """The way that it points, in the entity's space. By default, down."""
    spread_deg: Annotated[Positive, Field(le=360)] = 60
    """The whole width of the cone."""
    softness: Share = 0.3
    """The share of the cone that fades toward its edge."""


class LineLight(_Fading):
    """A light that shines from a line along its entity's X axis."""

    kind: Literal["line"]
    length: Positive
    """The line's length, in units."""


class DirectionalLight(LightSource):
    """A light that shines from far away, as the sun does."""

    kind: Literal["directional"]
    direction_deg: Number = -90
    """The way that it travels, in the entity's space. By default, down."""
    size_deg: Annotated[NonNegative, Field(le=60)] = 2
    """How wide its source looks, which softens its shadows."""
    shadows: bool = True
    """Whether occluders cast shadows in it."""


class WideLight(LightSource):
    """A light with no source point. ambient reaches everywhere, and sky comes from every direction
    that no occluder hides.
    """

    kind: Literal["ambient", "sky"]


class Decal(LightSource, Pictured):
    """Adds a picture to the light, or a soft disc if it names none. It casts no shadows."""

    kind: Literal["decal"]
    radius: Positive = 0.5
    """Half of the decal's width."""


Light = Annotated[
    PointLight | SpotLight | LineLight | DirectionalLight | WideLight | Decal,
    Field(discriminator="kind"),
]
_LIGHT: TypeAdapter[Light] = TypeAdapter(Light)


class Bloom(Part):
    """A haze round what glows, and round what is brightly lit."""

    strength: Strength = 0.3
    """How bright the haze is."""
    radius: Positive = 1
    """How far the haze spreads, in units."""
    threshold: Strength = 1
    """Only the light above this blooms. 1 is white."""


class WaterLight(Part):
    """How light passes through water that has a free surface."""

    clarity: Positive = 3
    """The depth at which white light has taken on the water's colour."""
    caustics: Strength = 1
    """The strength of the caustics: the moving net of light under the surface."""
    shafts: Strength = 1
    """The strength of the rays that slant down from the surface."""
    wavelength: Positive | None = None
    """The size of the caustics and the shafts. By default, an eighth of the longer side of the
    fluid's rect.
    """


class Lighting(Part):
    """How the scene is lit. Without this key nothing is lit, and lights do nothing."""

    ambient: Color = "black"
    """The light that reaches everywhere."""
    occluders: tuple[LayerName, ...] = ()
    """The layers that cast shadows."""
    unlit: tuple[LayerName, ...] = ()
    """The layers that light does not affect, so that they keep their own colours."""
    glowing: tuple[LayerName, ...] = ()
    """The layers that keep their own colours, bloom, and light their neighbours."""
    glow: Strength = 2
    """How much light the glowing layers give, as a multiple of their colours."""
    bounce: Annotated[NonNegative, Field(le=4)] = 0
    """How much of the colour that an occluder shows lights its neighbours. 1 is all of it."""
    penetration: NonNegative = 0.5
    """How far light seeps into an occluder."""
    reach: Positive = 32
    """How far beyond the view occluders still hide the sun and the sky."""
    water: WaterLight = WaterLight()
    """How light passes through water."""
    bloom: Bloom | None = None
    """Adds a haze round bright things."""
    exposure: Strength = 1
    """Multiplies all light, before tone mapping."""
    tone_map: ToneMap = "none"
    """How light above 1 is brought into range. none clips it."""
    quality: Quality = "medium"
    """Trades the detail of the lighting for speed."""

    @model_validator(mode="after")
    def _one_treatment_each(self) -> Self:
        for name in sorted(set(self.unlit) & set(self.glowing)):
            raise ValueError(f'the layer "{name}" is both unlit and glowing; glowing is enough')
        return self
