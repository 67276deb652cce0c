"""Draws the arena example's pictures: `python tools/arena_art.py`."""

import math
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

FOLDER = Path(__file__).parents[1] / "examples/tailrace_examples/arena"
CELL = 96
OVERSAMPLING = 4
INK, COAL, FLAME, HEAT = "#0b0d1a", "#3a1420", "#ff6a2b", "#ffe08a"

Points = Sequence[tuple[float, float]]


class Cell:
    """One frame of the sheet. It runs from -1 to 1 each way, and creatures face right."""

    def __init__(self) -> None:
        self.image = Image.new("RGBA", (CELL * OVERSAMPLING,) * 2)
        self._draw = ImageDraw.Draw(self.image)

    def _pixels(self, points: Points) -> list[tuple[float, float]]:
        half = self.image.width / 2
        return [((x + 1) * half, (1 - y) * half) for x, y in points]

    def oval(self, x: float, y: float, width: float, height: float, color: str) -> None:
        corners = (x - width, y + height), (x + width, y - height)
        self._draw.ellipse(self._pixels(corners), color)

    def disc(self, x: float, y: float, radius: float, color: str) -> None:
        self.oval(x, y, radius, radius, color)

    def polygon(self, points: Points, color: str) -> None:
        self._draw.polygon(self._pixels(points), color)

    def line(self, points: Points, width: float, color: str) -> None:
        self._draw.line(self._pixels(points), color, round(width * self.image.width / 2))
        for point in points:
            self.disc(*point, width / 2, color)

    def star(self, tips: int, inner: float, outer: float, turn: float, color: str) -> None:
        angles = (turn + math.pi * index / tips for index in range(2 * tips))
        reaches = [outer, inner] * tips
        corners = zip(angles, reaches, strict=True)
        self.polygon([(math.cos(a) * r, math.sin(a) * r) for a, r in corners], color)

    def eyes(self, x: float, apart: float, radius: float) -> None:
        for side in 1, -1:
            self.disc(x, side * apart, radius * 1.35, INK)
            self.disc(x + radius * 0.15, side * apart, radius, "#fffbe0")


def fighter(step: int) -> Cell:
    """In greys, so that a player's colour can tint it."""
    cell = Cell()
    for side in 1, -1:
        cell.oval(0.22 * step * side, 0.3 * side, 0.3, 0.17, INK)
    cell.line([(0.1, 0), (0.84, 0)], 0.28, INK)
    cell.line([(0.1, 0), (0.84, 0)], 0.14, "#ffffff")
    for side in 1, -1:
        arm = [(-0.05, 0.46 * side), (0.3, 0.4 * side), (0.52, 0.14 * side)]
        cell.line(arm, 0.32, INK)
        cell.line(arm, 0.19, "#b4b4b4")
    cell.line([(-0.5, -0.22), (-0.5, 0.22)], 0.42, INK)
    cell.line([(-0.5, -0.22), (-0.5, 0.22)], 0.28, "#8c8c8c")
    cell.disc(0, 0, 0.47, INK)
    cell.disc(0, 0, 0.4, "#d2d2d2")
    cell.disc(-0.04, 0.03, 0.33, "#ffffff")
    cell.line([(0.17, -0.18), (0.24, 0), (0.17, 0.18)], 0.15, INK)
    return cell


def crawler(step: int) -> Cell:
    cell = Cell()
    for side in 1, -1:
        for index, x in enumerate((-0.35, 0, 0.3)):
            swing = 0.15 * step * side * (-1) ** index
            leg = [(x, 0), (x * 1.3 + swing, 0.62 * side), (x * 1.9 + swing, 0.82 * side)]
            cell.line(leg, 0.17, INK)
            cell.line(leg, 0.07, "#e0452b")
    cell.oval(-0.14, 0, 0.64, 0.54, INK)
    cell.oval(-0.14, 0, 0.57, 0.47, FLAME)
    cell.oval(-0.14, 0, 0.4, 0.2, HEAT)
    for side in 1, -1:
        cell.oval(-0.16, 0.24 * side, 0.42, 0.16, "#9c2420")
    cell.disc(0.46, 0, 0.34, INK)
    cell.disc(0.46, 0, 0.27, "#e0452b")
    cell.eyes(0.58, 0.16, 0.09)
    return cell


def spark(step: int) -> Cell:
    cell = Cell()
    for size, color in (1, "#ff8a1e"), (0.72, "#ffd23e"):
        tail = [(0.3, 0.52), (-0.6, 0.5 + 0.1 * step), (-0.3, 0.2), (-1.2, -0.15 * step)]
        tail += [(-0.3, -0.2), (-0.6, -0.5 + 0.1 * step), (0.3, -0.52)]
        cell.polygon([(0.25 + (x - 0.25) * size * 0.85, y * size) for x, y in tail], color)
        cell.disc(0.25, 0, 0.52 * size, color)
    for side in 1, -1:
        cell.oval(0.45, 0.17 * side, 0.13, 0.08, INK)
    return cell


def spitter(step: int) -> Cell:
    cell = Cell()
    cell.star(8, 0.55, 0.9, 0.12 * step, INK)
    cell.star(8, 0.47, 0.76, 0.12 * step, "#b3216b")
    cell.line([(0, 0), (0.72, 0)], 0.42, INK)
    cell.line([(0, 0), (0.72, 0)], 0.27, "#ff4f8b")
    cell.disc(0, 0, 0.48 + 0.02 * step, "#ff4f8b")
    cell.disc(0.06, 0, 0.3, "#fff0f4")
    cell.oval(0.14, 0, 0.13, 0.19, INK)
    return cell


def brute(step: int) -> Cell:
    cell = Cell()
    for side in 1, -1:
        for radius, color in (0.3, INK), (0.25, FLAME), (0.2, COAL):
            cell.disc(0.42 + 0.14 * step * side, 0.62 * side, radius, color)
    cell.star(9, 0.68, 0.84, 0, INK)
    cell.star(9, 0.63, 0.77, 0, FLAME)
    cell.star(9, 0.57, 0.68, 0, COAL)
    for index in range(6):
        angles = [(index + 0.5 + bend) * math.tau / 6 for bend in (0, 0.2, -0.1)]
        reaches = 0.1, 0.36, 0.58
        crack = [(math.cos(a) * r, math.sin(a) * r) for a, r in zip(angles, reaches, strict=True)]
        cell.line(crack, 0.06, FLAME)
    cell.disc(0, 0, 0.23, FLAME)
    cell.disc(0, 0, 0.15, HEAT)
    cell.eyes(0.5, 0.17, 0.07)
    return cell


def pickup(kind: str) -> Cell:
    cell, color = Cell(), "#8dffc4" if kind == "health" else "#ffffff"
    cell.disc(0, 0, 0.9, color)
    cell.disc(0, 0, 0.76, "#0d3550")
    if kind == "health":
        cell.line([(-0.38, 0), (0.38, 0)], 0.28, color)
        cell.line([(0, -0.38), (0, 0.38)], 0.28, color)
    elif kind == "spread":
        for x, y in (-0.42, 0.3), (0, 0.48), (0.42, 0.3):
            cell.line([(x * 0.25, y * 0.25 - 0.45), (x, y)], 0.16, color)
    elif kind == "rapid":
        bolt = (0.2, 0.62), (-0.38, -0.1), (-0.04, -0.1), (-0.2, -0.62), (0.38, 0.12), (0.04, 0.12)
        cell.polygon(bolt, color)
    else:
        cell.star(8, 0.28, 0.62, 0, color)
    return cell


def sheet() -> Image.Image:
    creatures = fighter, crawler, spark, spitter, brute
    cells = [draw(step) for draw in creatures for step in (-1, 0, 1)]
    cells += map(pickup, ("health", "spread", "rapid", "nova"))
    image = Image.new("RGBA", (CELL * 5, CELL * 4))
    for index, cell in enumerate(cells):
        image.paste(cell.image.reduce(OVERSAMPLING), (index % 5 * CELL, index // 5 * CELL))
    return image


def glow() -> Image.Image:
    distance = np.hypot(*np.mgrid[-1:1:64j, -1:1:64j])
    image = Image.new("RGBA", (64, 64), "white")
    image.putalpha(Image.fromarray((255 * np.clip(1 - distance, 0, 1) ** 2).astype(np.uint8)))
    return image


def flagstones() -> Image.Image:
    """Six courses of stones, which repeat with no seam."""
    rng, course = random.Random(4), 128
    side = 6 * course
    image = Image.new("RGB", (side, side), "#161b30")
    draw = ImageDraw.Draw(image)
    for row in range(6):
        left, top, widths = rng.randrange(side), row * course, [1, 1.5, 1, 1.25, 1.25]
        rng.shuffle(widths)
        for width in widths:
            shade = rng.randint(-3, 4)
            face = 33 + shade, 41 + shade, 68 + shade + rng.randint(-2, 2)
            for x in left % side, left % side - side:
                box = [x + 3, top + 3, x + width * course - 3, top + course - 3]
                draw.rounded_rectangle(box, 12, tuple(part + 7 for part in face))
                draw.rounded_rectangle([box[0], box[1] + 5, *box[2:]], 12, face)
            left += round(width * course)
    return image.reduce(2)


def logo() -> Image.Image:
    """The word, in slanted strokes that run from flame at the top to water at the bottom."""
    a = [[(0, 0), (0.36, 1), (0.44, 1), (0.8, 0)], [(0.14, 0.28), (0.66, 0.28)]]
    r = [[(0.05, 0), (0.05, 1), (0.5, 1), (0.7, 0.84), (0.7, 0.6), (0.5, 0.44), (0.05, 0.44)]]
    r += [[(0.42, 0.44), (0.74, 0)]]
    e = [[(0.7, 1), (0.05, 1), (0.05, 0), (0.7, 0)], [(0.05, 0.52), (0.55, 0.52)]]
    n = [[(0.02, 0), (0.02, 1), (0.72, 0), (0.72, 1)]]
    size, unit = (1800, 540), 280

    def strokes(width: int) -> Image.Image:
        mask = Image.new("L", size)
        draw = ImageDraw.Draw(mask)
        for index, letter in enumerate([a, r, e, n, a]):
            for stroke in letter:
                path = [
                    (150 + (index * 1.12 + x + y * 0.16) * unit, 410 - y * unit) for x, y in stroke
                ]
                draw.line(path, 255, width)
                for point in path:
                    draw.circle(point, width / 2 - 1, 255)
        return mask

    stops = [(255, 244, 190), (255, 190, 70), (255, 96, 56), (150, 245, 255), (40, 150, 235)]
    rows, columns = np.indices(size[::-1])
    waved = rows + 9 * np.sin(columns / 42)
    ramp = [np.interp(waved, (100, 190, 318, 322, 440), part) for part in zip(*stops, strict=True)]
    image = Image.new("RGBA", size, INK)
    shadow = strokes(130).filter(ImageFilter.GaussianBlur(26))
    image.putalpha(Image.composite(Image.new("L", size, 255), shadow, strokes(104)))
    image.paste(Image.fromarray(np.dstack(ramp).astype(np.uint8)), mask=strokes(66))
    return image.reduce(2)


if __name__ == "__main__":
    for draw in sheet, glow, flagstones, logo:
        draw().save(FOLDER / f"{draw.__name__}.png", optimize=True)
