"""The files that commands write, and their progress."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image
from rich.console import Console
from rich.progress import track

from tailrace._frame import save_picture
from tailrace_cli.mistakes import Mistake
from tailrace_runtime.arrays import Array
from tailrace_scene.color import rgba
from tailrace_scene.model.fields import FieldDraw

T = TypeVar("T")

PICTURES = (".png", ".jpg", ".jpeg", ".webp")


def check_output(path: Path, suffixes: Sequence[str]) -> None:
    """Refuse now what would otherwise fail after all the work."""
    if path.suffix.lower() not in suffixes:
        raise Mistake(f"{path}: the output must end in one of {', '.join(suffixes)}")
    if not path.parent.is_dir():
        raise Mistake(f"{path}: the folder {path.parent} does not exist")


def with_progress(ticks: Iterable[T], total: int) -> Iterable[T]:
    if not sys.stderr.isatty():
        return ticks
    return track(ticks, "Running", total, console=Console(stderr=True), transient=True)


def save_field(values: Array, path: Path) -> None:
    if path.suffix.lower() == ".npy":
        with path.open("wb") as file:
            np.save(file, values)
    else:
        colors = (np.clip(_colored(values), 0, 1) * 255 + 0.5).astype(np.uint8)
        save_picture(np.array(Image.fromarray(colors).convert("RGBA")), path)


def _colored(values: Array) -> Array:
    """Three or four channels are a colour, two a direction as hue, and one a ramp about zero."""
    if values.ndim == 2:
        ends = [min(values.min(), -1e-30), 0, max(values.max(), 1e-30)]
        stops = np.array([rgba(color)[:3] for color in FieldDraw().colors])
        return np.stack([np.interp(values, ends, channel) for channel in stops.T], axis=-1)
    if values.shape[2] >= 3:
        return values
    speed = np.linalg.norm(values, axis=2, keepdims=True)
    angle = np.arctan2(values[..., 1:], values[..., :1])
    hue: Array = 0.5 + 0.5 * np.cos(angle - np.arange(3) * 2 * np.pi / 3)
    return np.asarray(hue * np.sqrt(speed / max(speed.max(), 1e-30)))
