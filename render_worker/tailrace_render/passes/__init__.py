"""The steps of a picture. `renderer.py` lists them in order."""

from collections.abc import Callable
from dataclasses import dataclass

from tailrace_render.canvas import Canvas
from tailrace_render.gl import Surface


@dataclass(frozen=True)
class Pass:
    """It runs only if something reads what it writes."""

    reads: tuple[str, ...]
    writes: str
    run: Callable[[Canvas], Surface]
