"""What a preview shows of a scene, and in what form."""

import dataclasses
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar, get_args

from tailrace_scene.core import limits
from tailrace_scene.core.files.keys import Files
from tailrace_scene.core.normal_names import normal
from tailrace_scene.core.problems import SceneError, unknown
from tailrace_scene.core.references import Declared
from tailrace_scene.core.values import Number, Part, Positive, Vector
from tailrace_scene.core.view import Viewport, ViewSpec, check_viewport
from tailrace_scene.features.camera.lens import Fit, Turn
from tailrace_scene.readers.parts import validate_part

P = TypeVar("P", bound=Part)

Format = Literal["png", "jpeg", "webp", "mp4", "gif", "npy", "png16"]

DEFAULT_VIEWPORT = Viewport(512, 320)
SUFFIXES: dict[str, Format] = {
    ".png": "png",
    ".jpg": "jpeg",
    ".jpeg": "jpeg",
    ".webp": "webp",
    ".mp4": "mp4",
    ".gif": "gif",
    ".npy": "npy",
}

_CLIP_S = 3
_CLIP_FPS = {"mp4": 30, "gif": 20}
_GIF_FPS_MAX = 50  # browsers slow down a frame that lasts under 20 ms


class CameraOverrides(Part):
    """Keys that replace the camera's own in a preview."""

    position: Vector | None = None
    height: Positive | None = None
    aspect: Positive | None = None
    fit: Fit | None = None
    turn: Turn | None = None
    rotation_deg: Number | None = None
    zoom: Positive | None = None


def read_keys(model: type[P], keys: object, where: str) -> P:
    """Validate a mapping as a model. Raises ValueError, worded as a scene's errors are."""
    if not isinstance(keys, Mapping):
        raise ValueError(f"{where}: must be a mapping of keys to values")
    try:
        return validate_part(model, keys, Declared({}, None, Files({})))
    except SceneError as error:
        raise ValueError(str(SceneError(error.problems, where))) from None


@dataclass(frozen=True)
class PreviewSpec:
    """A preview's settings: its view, format, ticks and overrides.

    Making one raises ValueError, with the cause, if its settings are wrong.
    """

    viewport: Viewport = DEFAULT_VIEWPORT
    format: Format = "png"
    tick: int = 0
    until_tick: int | None = None
    fps: int | None = None
    seed: int = 0
    camera: CameraOverrides | None = None
    overrides: Mapping[str, object] = dataclasses.field(default_factory=dict)
    hud: bool = True
    field: str | None = None
    quality: int | None = None
    template: str | None = None

    def __post_init__(self) -> None:
        check_viewport(self.viewport)
        if isinstance(self.field, str):
            object.__setattr__(self, "field", normal(self.field))
        if self.format not in get_args(Format):
            raise ValueError(unknown("format", str(self.format), get_args(Format)))
        _check_whole("tick", self.tick, 0, limits.STEP_TICKS_MAX)
        _check_whole("until_tick", self.until_tick, self.tick, limits.STEP_TICKS_MAX)
        _check_whole("fps", self.fps, 1, limits.CLIP_FPS_MAX)
        _check_whole("seed", self.seed, 0, 2**64 - 1)
        _check_whole("quality", self.quality, 1, 100)
        if not self.is_clip and (self.until_tick, self.fps) != (None, None):
            raise ValueError(f"a range of ticks needs a clip, mp4 or gif, and not {self.format}")
        if self.quality is not None and self.format not in ("jpeg", "webp"):
            raise ValueError(f"only jpeg and webp take a quality, and not {self.format}")
        if self.template and self.field:
            raise ValueError("a field has no screens, and so takes no template")
        if self.format in ("npy", "png16") and not self.field:
            raise ValueError(f"{self.format} holds numbers, so it needs a field")

    @property
    def view_spec(self) -> ViewSpec:
        """A spectator's."""
        return ViewSpec(self.viewport, hud="drawn" if self.hud or self.template else "none")

    @property
    def is_clip(self) -> bool:
        return self.format in _CLIP_FPS

    @property
    def frame_rate(self) -> int:
        """Of a clip, in frames a second."""
        asked = self.fps or _CLIP_FPS[self.format]
        return min(asked, _GIF_FPS_MAX) if self.format == "gif" else asked

    def ticks(self, tick_hz: int) -> Sequence[int]:
        """The tick that each frame shows. Raises ValueError if the frames are too many."""
        if not self.is_clip:
            return [self.tick]
        span = _CLIP_S * tick_hz if self.until_tick is None else self.until_tick + 1 - self.tick
        frames = math.ceil(span * self.frame_rate / tick_hz)
        if frames > limits.CLIP_FRAMES_MAX:
            raise ValueError(
                f"a clip has at most {limits.CLIP_FRAMES_MAX:,} frames, not {frames:,}"
            )
        return [self.tick + frame * tick_hz // self.frame_rate for frame in range(frames)]

    def canonical(self) -> str:
        """Text that is the same for equal specs, for use in a cache key."""
        view = self.viewport
        sizes = map(float, (view.width, view.height, view.pixel_ratio, *view.safe_area))
        camera = self.camera.model_dump(exclude_none=True) if self.camera else {}
        plain = {"viewport": [*sizes, view.touch, dict(view.elements)], "camera": camera}
        return json.dumps(vars(self) | plain, sort_keys=True, default=dict)


def _check_whole(name: str, value: object, least: int, most: int) -> None:
    if value is not None and not (isinstance(value, int) and least <= value <= most):
        raise ValueError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
