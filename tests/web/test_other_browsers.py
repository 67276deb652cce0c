"""Play, input and colour in the engines other than Chromium's."""

from pathlib import Path

import pytest

import tailrace
from tailrace.testing import Cluster
from tests.web import webdriver
from tests.web.stage import STRIPES, Stage, eventually, stripes

CAMERA_HEIGHT = 16

# Notes the middle of each stripe in `colors`, whenever a frame of video is drawn.
NOTE_VIDEO_COLORS = f"""(() => {{
    const {{ drawImage }} = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.drawImage = function (image, ...place) {{
        drawImage.call(this, image, ...place);
        if (image instanceof ImageBitmap) return;
        const {{ width, height }} = this.canvas;
        const row = this.getImageData(0, height >> 1, width, 1).data;
        window.colors = Array.from({{ length: {len(STRIPES)} }}, (_, index) => {{
            const x = Math.floor(width / 2 + (index - 5.5) * height / {CAMERA_HEIGHT});
            return [...row.subarray(4 * x, 4 * x + 3)];
        }}).flat();
    }};
    return true;
}})()"""


@pytest.mark.parametrize("browser", [webdriver.firefox, webdriver.webkit])
def test_it_plays_h264_in_true_colours_and_sends_keys_and_clicks(
    web_cluster: Cluster, web_client: tailrace.Client, tmp_path: Path, browser
) -> None:
    box = {"name": "box", "position": [0, -5], "shape": {"kind": "box", "size": [2, 2]}}
    entities, camera = [*stripes(height=4), box], {"height": CAMERA_HEIGHT}
    stage = Stage(web_client, tmp_path, "stripes", entities=entities, camera=camera)
    with browser(tmp_path) as window:
        window.open(web_cluster.web_url + stage.path)
        eventually(lambda: window.evaluate("document.body.dataset.state ?? ''"), "playing")
        window.evaluate(NOTE_VIDEO_COLORS)

        width, height = window.evaluate("[innerWidth, innerHeight]")
        move = {"type": "pointerMove", "x": width // 2 + height // 4, "y": height * 3 // 4}
        click = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        window.perform({"type": "pointer", "id": "mouse", "actions": [move, *click]})
        clicked = [pytest.approx([CAMERA_HEIGHT / 4, -CAMERA_HEIGHT / 4], abs=0.1)] * 2
        eventually(lambda: [it["position"] for it in stage.presses()], clicked)

        # It sets the box spinning, so that video follows the still picture.
        press = [{"type": kind, "value": "s"} for kind in ("keyDown", "keyUp")]
        window.perform({"type": "key", "id": "keyboard", "actions": press})
        eventually(stage.keys, [("KeyS", True), ("KeyS", False)])

        eventually(lambda: window.evaluate("'colors' in window"), True)
        true_colors = [channel for color in STRIPES for channel in color]
        assert window.evaluate("colors") == pytest.approx(true_colors, abs=4)
        assert window.evaluate("document.body.dataset.codec") == "h264"
