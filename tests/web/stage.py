"""The scene that the browser tests play, and ways to see it from both ends."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import pytest
from playwright.sync_api import Page, expect

import tailrace
from tests.waiting import attempts

T = TypeVar("T")
Point = tuple[float, float]
OpenPage = Callable[..., Page]

PROBES = Path(__file__).with_name("probes.py")
PATIENCE_S = 20.0
CAMERA_HEIGHT = 4.0
BOX_START = (-1.0, 0.5)
BACKGROUND = (16, 32, 96)
STRIPES = [
    *((red, green, blue) for red in (0, 255) for green in (0, 255) for blue in (0, 255)),
    *((255, 136, 0), (16, 32, 96), (128, 128, 128), (10, 10, 10)),
]

# Notes each whole frame that reaches the page in `noted`, as [format, width, height].
NOTE_FRAMES = """
    window.noted = [];
    window.WebSocket = class extends WebSocket {
        constructor(url) {
            super(url);
            this.addEventListener("message", async ({ data }) => {
                if (typeof data === "string") return;
                const { ENCODINGS, parseFrame } = await import("/static/stream/wire.js");
                const { encoding, width, height, more } = parseFrame(data);
                const format = Object.keys(ENCODINGS).find((key) => ENCODINGS[key] === encoding);
                if (!more) noted.push([format, width, height]);
            });
        }
    };
"""

# The middle and the area of the canvas's orange, as shares of the canvas.
_FIND_BOX = """canvas => {
    const { data, width, height } = canvas.getContext("2d")
        .getImageData(0, 0, canvas.width, canvas.height);
    let count = 0, sumX = 0, sumY = 0;
    for (let pixel = 0; pixel < width * height; pixel++) {
        if (data[4 * pixel] < 136) continue;
        count++;
        sumX += (pixel % width) + 0.5;
        sumY += Math.floor(pixel / width) + 0.5;
    }
    return [sumX / count / width, sumY / count / height, count / width / height];
}"""


class Stage:
    """A live session of one orange box, a unit square, that floats where it is put."""

    def __init__(
        self,
        client: tailrace.Client,
        folder: Path,
        name: str,
        *scripts: dict[str, object],
        **keys: object,
    ) -> None:
        self._log = folder / "heard.jsonl"
        self._log.touch()
        self.scene = client.put_scene(
            {
                "format": 1,
                "name": name,
                "tick_hz": 30,
                "background": "rgb({}, {}, {})".format(*BACKGROUND),
                "physics": {"gravity": [0, 0]},
                "camera": {"height": CAMERA_HEIGHT},
                "scripts": [
                    {"use": "Grab"},
                    {"use": "Spin"},
                    {"use": "Witness", "params": {"path": str(self._log)}},
                    *scripts,
                ],
                "entities": [
                    {
                        "name": "box",
                        "position": list(BOX_START),
                        "color": "#ff8800",
                        "shape": {"kind": "box", "size": [1, 1]},
                        "collider": {},
                        "body": {"kind": "dynamic"},
                    }
                ],
                **keys,
            }
        )
        self.session = client.create_session(self.scene)
        self.path = f"/session/{self.session.id}"

    def box(self) -> Point:
        return self.session.state().entities["box"].position

    def heard(self, *kinds: str) -> list[dict[str, Any]]:
        """What the world has heard of these kinds, in order."""
        whole_lines = self._log.read_text().split("\n")[:-1]
        by_number = {event["number"]: event for event in map(json.loads, whole_lines)}
        return [event for _, event in sorted(by_number.items()) if event["kind"] in kinds]

    def keys(self) -> list[tuple[str, bool]]:
        return [(event["code"], event["down"]) for event in self.heard("key")]

    def presses(self) -> list[dict[str, Any]]:
        return [event for event in self.heard("pointer") if event["action"] != "move"]


def stripes(height: float) -> list[dict[str, object]]:
    """Entities in the colours of STRIPES, each a unit wide, side by side about the origin."""
    shape = {"kind": "box", "size": [1, height]}
    return [
        {"position": [index - 5.5, 0], "shape": shape, "color": "rgb({}, {}, {})".format(*color)}
        for index, color in enumerate(STRIPES)
    ]


def eventually(read: Callable[[], T], expected: object, patience_s: float = PATIENCE_S) -> None:
    """Poll until what is read equals what is expected."""
    for _ in attempts(patience_s):
        if (found := read()) == expected:
            break
    assert found == expected, f"{found!r} never became {expected!r}"


def expect_state(page: Page, state: str) -> None:
    expect(page.locator("body")).to_have_attribute("data-state", state)


def use_tool(page: Page, name: str) -> None:
    """Click one of the toolbar's controls, after bringing the toolbar out."""
    if "open" not in (page.locator("#top").get_attribute("class") or ""):
        page.get_by_role("button", name="Toolbar").click()
    page.locator("#toolbar").get_by_label(name).click()


def on_screen(page: Page, point: Point) -> Point:
    """Where a camera at the origin, fitted by height, shows a point of the world."""
    assert page.viewport_size is not None
    width, height = page.viewport_size["width"], page.viewport_size["height"]
    scale = height / CAMERA_HEIGHT
    return width / 2 + point[0] * scale, height / 2 - point[1] * scale


def expect_box_drawn(page: Page, point: Point) -> None:
    """The canvas shows the box at this point of the world, and at its true size."""
    assert page.viewport_size is not None
    width, height = page.viewport_size["width"], page.viewport_size["height"]

    def drawn() -> tuple[float, float, float]:
        x, y, area = page.locator("canvas").evaluate(_FIND_BOX)
        return x * width, y * height, (area * width * height) ** 0.5

    eventually(drawn, pytest.approx((*on_screen(page, point), height / CAMERA_HEIGHT), abs=2))


def frame_size(page: Page) -> tuple[int, int]:
    width, height = page.locator("canvas").evaluate("canvas => [canvas.width, canvas.height]")
    return width, height


def last_frame(page: Page) -> tuple[str, int, int]:
    """Needs NOTE_FRAMES."""
    kind, width, height = page.evaluate("noted.at(-1) ?? ['', 0, 0]")
    return kind, width, height


def pass_ticks(stage: Stage, count: int) -> None:
    until = stage.session.state().tick + count
    eventually(lambda: stage.session.state().tick >= until, True)


def drag_box(page: Page, stage: Stage, start: Point, end: Point) -> None:
    """Drag the box by its middle, and let go once it has come to rest."""
    page.mouse.move(*on_screen(page, start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, end), steps=4)
    eventually(stage.box, pytest.approx(end, abs=1e-4))
    page.mouse.up()
