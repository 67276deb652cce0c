"""A small game under `tailrace up --watch`, for the tests and the benchmark."""

import contextlib
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page

from tests.served import command

SCENE = """\
format: 1
tick_hz: 20
background: "{background}"
camera: {{height: 4}}
scripts: [{{use: Paint}}]
entities:
  - {{name: left, prefab: {prefab}, position: [-1, 0]}}
  - {{name: right, position: [1, 0], shape: {{kind: box, size: [1, 1]}}}}
"""
PREFAB = "format: 1\ncolor: {color}\nshape: {{kind: box, size: [1, 1]}}\n"
SCRIPT = """\
from palette import COLOR
from tailrace.script import Script

class Paint(Script):
    def on_start(self, world):
        world.entity("right").color = COLOR
        {on_start}

    def on_tick(self, world):
        {on_tick}
"""
GOOD = {
    "game.yaml": SCENE.format(background="blue", prefab="parts/box.yaml"),
    "parts/box.yaml": PREFAB.format(color="red"),
    "game.py": SCRIPT.format(on_start="pass", on_tick="pass"),
    "palette.py": 'COLOR = "#ff0000"\n',
}
WINDOW = {"width": 320, "height": 200}

# The background, the prefab's box and the script's box, with each channel rounded to 0 or 1.
COLORS = """() => {
    const canvas = document.querySelector("tailrace-player")?.shadowRoot.querySelector("canvas");
    if (!canvas) return "";
    const at = (x, y) => canvas.getContext("2d")
        .getImageData(canvas.width / 2 + x * canvas.height / 4, y * canvas.height, 1, 1).data;
    const names = ["black", "blue", "lime", "cyan", "red", "magenta", "yellow", "white"];
    const name = ([r, g, b]) => names[4 * (r > 127) + 2 * (g > 127) + (b > 127)];
    return [at(0, 0.9), at(-1, 0.5), at(1, 0.5)].map(name).join(" ");
}"""


def save(path: Path, text: str) -> None:
    """By rename, as many editors do."""
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name(f".{path.name}.swp")
    draft.write_text(text)
    draft.replace(path)


def await_colors(page: Page, colors: str) -> None:
    page.wait_for_function(f"colors => ({COLORS})() === colors", arg=colors, polling=10)


@contextlib.contextmanager
def watching(folder: Path) -> Iterator[dict[str, str]]:
    """Yields the addresses."""
    for name, text in GOOD.items():
        save(folder / name, text)
    line = command("up", "game.yaml", "--scripts", "game.py", "--watch", "--json")
    line += ["--port", "0", "--web-port", "0", "--data", "data"]
    with (
        (folder / "up.log").open("w") as log,
        subprocess.Popen(line, cwd=folder, stdout=subprocess.PIPE, stderr=log) as up,
    ):
        try:
            ready = up.stdout.readline()
            assert ready, (folder / "up.log").read_text()
            yield json.loads(ready)
        finally:
            up.terminate()
    assert up.returncode == 0, (folder / "up.log").read_text()
