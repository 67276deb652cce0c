"""The tank in Chromium, through a link with 100 ms of round trip, while a pointer stirs it."""

import math
import shutil
import statistics
from collections.abc import Iterator
from urllib.parse import urlsplit

from playwright.sync_api import Browser, sync_playwright

import tailrace.testing
from benchmarks.figures import Figure
from benchmarks.shaper import Shaper
from tailrace_cli.sources import EXAMPLES

_ROUND_TRIP_MS = 100
_WARM_UP_MS, _TIMED_MS = 4000, 12_000

# Times each input from its sending to the drawing of the first frame that reflects it.
_STIR = """async ([warmUpMs, timedMs]) => {
    const { Meter } = await import("/static/player/meter.js");
    const began = performance.now() + warmUpMs, waiting = [], latencies = [], frames = [];
    Meter.prototype.sent = (sequence) => waiting.push([sequence, performance.now()]);
    Meter.prototype.shown = ({ inputSequence, width, height, tick }, bytes) => {
        const now = performance.now();
        if (now > began) frames.push({ bytes, width, height, tick });
        while (waiting[0]?.[0] <= inputSequence) {
            const [, sentAt] = waiting.shift();
            if (now > began) latencies.push(now - sentAt);
        }
    };
    const canvas = document.querySelector("tailrace-player").shadowRoot.querySelector("canvas");
    for (let type = "pointerdown"; performance.now() < began + timedMs; type = "pointermove") {
        const angle = performance.now() / 500;
        const clientX = innerWidth * (0.5 + 0.2 * Math.cos(angle));
        const clientY = innerHeight * (0.5 + 0.35 * Math.sin(angle));
        canvas.dispatchEvent(new PointerEvent(type, { clientX, clientY }));
        await new Promise((resolve) => setTimeout(resolve, 10 + 50 * Math.random()));
    }
    return [latencies, frames];
}"""


def _play(browser: Browser, url: str, size: tuple[int, int]) -> tuple[float, float, float, str]:
    """The p95 latency in ms, frames and ticks a second, and words on the rest."""
    with browser.new_context(viewport={"width": size[0], "height": size[1]}) as context:
        page = context.new_page()
        page.goto(url)
        page.locator("body[data-state=playing]").wait_for(state="attached")
        latencies, frames = page.evaluate(_STIR, [_WARM_UP_MS, _TIMED_MS])
        page.evaluate("document.querySelector('tailrace-player').remove()")
    fps = len(frames) * 1000 / _TIMED_MS
    tick_hz = (frames[-1]["tick"] - frames[0]["tick"]) * 1000 / _TIMED_MS
    mbit_s = sum(frame["bytes"] for frame in frames) * 8e-3 / _TIMED_MS
    width, height = statistics.mode((frame["width"], frame["height"]) for frame in frames)
    detail = f"median {statistics.median(latencies):.0f} ms, {fps:.0f} fps of {tick_hz:.0f} ticks"
    p95_ms = statistics.quantiles(latencies, n=20)[-1]
    return p95_ms, fps, tick_hz, f"{detail}, {mbit_s:.2f} Mbit/s, {width}x{height}"


def measure() -> Iterator[Figure]:
    with tailrace.testing.cluster() as cluster, sync_playwright() as playwright:
        cluster.connect().put_scene(EXAMPLES["tank"])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with Shaper(urlsplit(cluster.web_url).netloc, 2e6, _ROUND_TRIP_MS / 1000) as link:
            url = f"http://{link.address}/play/tank"
            for codec, size in ("h264", (844, 390)), ("h264", (1280, 720)), ("jpeg", (844, 390)):
                p95_ms, _, _, detail = _play(browser, f"{url}?codec={codec}", size)
                name = f"2 Mbit/s, {codec} at {size[0]}x{size[1]}: input to frame, p95"
                yield Figure(name, p95_ms, "ms", _ROUND_TRIP_MS + 120, detail=detail)

            link.bits_per_s = math.inf
            _, fps, _, detail = _play(browser, url, (480, 270))
            name = "No limit, h264 at 480x270: frames"
            yield Figure(name, fps, "/s", at_least=57, detail=detail)
