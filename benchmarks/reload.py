"""How long a save under `tailrace up --watch` takes to show in Chromium."""

import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.figures import Figure
from tests.author.watched import PREFAB, SCENE, await_colors, save, watching

_ROUNDS = 5
_WINDOW = {"width": 1280, "height": 720}


def measure() -> Iterator[Figure]:
    took_s: dict[str, list[float]] = {"scene": [], "prefab": [], "script": []}
    with (
        tempfile.TemporaryDirectory() as folder,
        watching(Path(folder)) as addresses,
        sync_playwright() as playwright,
    ):
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport=_WINDOW, bypass_csp=True)
        page.goto(addresses["play_url"])
        colors = ["blue", "red", "red"]
        await_colors(page, " ".join(colors))
        for number in range(_ROUNDS):
            color = "yellow" if number % 2 else "lime"
            saves = [
                ("scene", "game.yaml", SCENE.format(background=color, prefab="parts/box.yaml")),
                ("prefab", "parts/box.yaml", PREFAB.format(color=color)),
                ("script", "palette.py", f"COLOR = {color!r}\n"),
            ]
            for index, (kind, name, text) in enumerate(saves):
                colors[index] = color
                began = time.monotonic()
                save(Path(folder) / name, text)
                await_colors(page, " ".join(colors))
                took_s[kind].append(time.monotonic() - began)
    for kind, times in took_s.items():
        detail = f"the slowest of {_ROUNDS} took {max(times):.2f} s"
        yield Figure(
            f"A saved {kind} shows in the browser", statistics.median(times), "s", 2, detail=detail
        )
