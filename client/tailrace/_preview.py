"""Previews, as they are asked for and as they come back."""

import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tailrace._frame import Frame
from tailrace._values import Scene
from tailrace.contract.errors import Error, FailedPrecondition, InvalidArgument
from tailrace.v1 import preview_pb2
from tailrace_scene.core.view import Viewport
from tailrace_scene.preview_spec import (
    DEFAULT_VIEWPORT,
    SUFFIXES,
    CameraOverrides,
    Format,
    PreviewSpec,
    read_keys,
)
from tailrace_scene.readers.bundle import Bundle

FilePath = str | os.PathLike[str]


class HasId(Protocol):
    @property
    def id(self) -> str: ...


Source = Scene | FilePath | Mapping[str, object] | HasId | Bundle
"""A stored scene or its name, a file, a dict, or a session."""


@dataclass(frozen=True)
class PreviewRequest:
    """One request for `Client.previews`. Its fields are the arguments of `Client.preview`."""

    scene: Source
    """What to draw: a stored scene or its name, a file, a dict, or a session."""
    viewport: Viewport = DEFAULT_VIEWPORT
    """The size of the view."""
    _: KW_ONLY
    format: Format = "png"
    """"png", "jpeg" and "webp" give a picture, "mp4" and "gif" a clip, and "npy" and "png16" a
    field's numbers.
    """
    tick: int = 0
    """The tick to show, or a clip's first."""
    until_tick: int | None = None
    """A clip's last tick. By default the clip lasts 3 s."""
    fps: int | None = None
    """A clip's frames a second. By default 30, or 20 for a GIF."""
    seed: int = 0
    """The seed of the world's random numbers."""
    camera: Mapping[str, object] | None = None
    """Keys of the scene's camera to change, as in `{"zoom": 2}`."""
    overrides: Mapping[str, object] | None = None
    """Changes to UI elements, screens and entities by name, as in `{"title": "Level 2"}`. An image
    element takes `{"image": ...}`, with a file's bytes or a `pathlib.Path`.
    """
    template: Scene | str | None = None
    """A stored scene or its name. Its screens are drawn over the picture, as for a card."""
    hud: bool = True
    """False leaves out the scene's own elements and insets."""
    field: str | None = None
    """The name of a field to show in place of the picture, at the size of its cells."""
    quality: int | None = None
    """From 1 to 100. JPEG's default is 90, and WebP is lossless without it."""
    root: FilePath | None = None
    """The folder within which a scene file may name others, as for `Client.put_scene`."""
    timeout_s: float | None = None
    """How long to wait for it: 120 s by default, and at most 600."""

    def _spec(self) -> PreviewSpec:
        if not isinstance(self.viewport, Viewport):
            raise InvalidArgument("viewport must be a Viewport, such as Viewport(512, 320)")
        if not isinstance(self.overrides, Mapping | None):
            raise InvalidArgument("overrides: must be a mapping of names to changes")
        if self.hud not in (True, False):
            raise InvalidArgument(f"hud must be True or False, not {self.hud!r}")
        try:
            return PreviewSpec(
                self.viewport,
                self.format,
                _plain(self.tick),
                _plain(self.until_tick),
                _plain(self.fps),
                _plain(self.seed),
                read_keys(CameraOverrides, self.camera, "camera") if self.camera else None,
                self.overrides or {},
                bool(self.hud),
                self.field,
                _plain(self.quality),
                self.template.revision if isinstance(self.template, Scene) else self.template,
            )
        except ValueError as error:
            raise InvalidArgument(str(error)) from None


def _plain(number: Any) -> Any:
    return int(number) if isinstance(number, np.integer) else number


@dataclass(frozen=True)
class Preview(Frame):
    """A picture, a clip or a field from `Client.preview`. Its `data` is the whole file."""

    etag: str = ""
    """A tag that changes whenever the result could. It is empty for a picture of a session."""
    cached: bool = False
    """Whether it came from the cluster's cache."""

    @cached_property
    def pixels(self) -> NDArray[np.uint8]:
        """The picture as RGBA with straight alpha, as (height, width, 4). Of a GIF, it is the first
        frame.
        """
        if self.encoding in ("mp4", "npy", "png16"):
            advice = "save it" if self.encoding == "mp4" else "read .values"
            raise FailedPrecondition(f"{self.encoding} is not a picture; {advice}")
        return np.array(Image.open(io.BytesIO(self.data)).convert("RGBA"))

    @cached_property
    def values(self) -> NDArray[np.float32]:
        """The numbers of a field in "npy" or "png16", as (height, width[, channels]) with row 0 at
        the top.
        """
        if self.encoding == "npy":
            return np.asarray(np.load(io.BytesIO(self.data)), np.float32)
        if self.encoding != "png16":
            raise FailedPrecondition('for numbers, ask for a field as "npy" or "png16"')
        image = Image.open(io.BytesIO(self.data))
        low, high = map(float, image.info["range"].split())
        return np.asarray(low + np.array(image) * ((high - low) / 65535), np.float32)

    def save(self, path: FilePath) -> None:
        """Write its file. A picture is converted if the suffix names another picture format."""
        wanted = SUFFIXES.get(Path(path).suffix.lower())
        own = "png" if self.encoding == "png16" else self.encoding
        if wanted in (own, None):
            Path(path).write_bytes(self.data)
        elif {wanted, self.encoding} <= {"png", "jpeg", "webp"}:
            super().save(path)
        else:
            raise InvalidArgument(f'{path}: this preview is {own}; ask for format="{wanted}"')

    @classmethod
    def _of(cls, chunks: Sequence[preview_pb2.PreviewResponse], encoding: Format) -> Self:
        head, data = chunks[0], b"".join(chunk.data for chunk in chunks)
        return cls(head.tick, head.width, head.height, encoding, data, 0, head.etag, head.cached)


@dataclass(frozen=True)
class PreviewResult:
    """The outcome of one request to `Client.previews`. It has either a preview or an error."""

    index: int
    """Its request's place among those that were given, from 0."""
    request: PreviewRequest
    """The request that it answers."""
    preview: Preview | None
    """The preview, or None if the request failed."""
    error: Error | None
    """Why it failed, or None."""
