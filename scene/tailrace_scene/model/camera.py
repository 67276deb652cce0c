"""The scene's camera."""

from tailrace_scene.model.values import Part, Positive, Vector
from tailrace_scene.view import Fit, Turn


class Camera(Part):
    """What viewers look at, and how it fits their screens."""

    position: Vector = (0, 0)
    """The world point at the centre of the picture."""
    height: Positive = 10
    """The height that it frames, in units."""
    aspect: Positive = 16 / 9
    """Width over height of the rectangle that contain and cover frame."""
    fit: Fit = "height"
    """height spans the view's height; contain shows the rectangle whole; cover crops it to fill."""
    turn: Turn = "none"
    """portrait turns the picture a quarter clockwise in a view that is taller than wide."""
    follow: str | None = None
    """An entity to look at, by name or path. The room that it is in becomes the game's room."""
