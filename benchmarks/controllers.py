"""What four phones, as controllers, add to the servers' CPU for a shared screen."""

import asyncio
import json
import math
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from statistics import median
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect

from benchmarks.balls import balls_scene
from benchmarks.builds import ROOT
from benchmarks.figures import Figure
from benchmarks.gateway_player import Watched, seated

_SCREENS = (1920, 1080), (1280, 720)
_PHONES, _ROUNDS, _WARM_UP_S, _ROUND_S = 4, 5, 1.0, 3.0
_TOUCH_HZ = 60
_PAGE = {"sparseAcknowledgements": True, "audio": True, "minPixelRatio": 1}
_PACER = (ROOT / "gateway/tailrace_gateway/static/player/tilt-pacer.js").read_text()
_PERIOD_MS, _FLICK, _TREMOR = (
    float(re.search(rf"const {name} = ([0-9.]+);", _PACER)[1])
    for name in ("PERIOD_MS", "FLICK", "TREMOR")
)


def _scene() -> dict[str, object]:
    stick = {"kind": "stick", "name": "move", "anchor": "left"}
    fire = {"kind": "key", "code": "Space", "text": "Fire", "anchor": "right"}
    screens = [
        {"name": "hud", "elements": [{"kind": "text", "text": "Round 1"}]},
        {"name": "pad", "device": "controller", "elements": [stick, fire]},
    ]
    return balls_scene("party", 50) | {"players": _PHONES + 1, "screens": screens}


def _thumb(rng: random.Random) -> Iterator[complex]:
    """A tilt for each touch event. It turns twice a second, trembles, and lets go at times."""
    tilt = 0j
    while True:
        heading, turn = rng.uniform(0, math.tau), rng.uniform(-2, 2)
        for frame in range(round(rng.uniform(0.25, 0.8) * _TOUCH_HZ)):
            angle = heading + turn * frame / _TOUCH_HZ
            tilt += 0.25 * (1.2 * complex(math.cos(angle), math.sin(angle)) - tilt)
            seen = tilt + complex(rng.gauss(0, 0.01), rng.gauss(0, 0.01))
            yield seen / max(abs(seen), 1)
        if rng.random() < 0.2:
            tilt = 0j
            yield from [tilt] * (_TOUCH_HZ // 4)


async def _send(socket: ClientConnection, stream: str, **message: object) -> None:
    await socket.send(f"{stream} {json.dumps(message, separators=(',', ':'))}")


async def _steer(socket: ClientConnection, seed: int, sent_at_s: list[float]) -> None:
    """Sends what the page's pacer would."""
    sent, sent_s, sequence, next_s = 0j, -math.inf, 0, time.monotonic()
    for tilt in _thumb(random.Random(seed)):
        next_s += 1 / _TOUCH_HZ
        await asyncio.sleep(next_s - time.monotonic())
        change, is_due = abs(tilt - sent), next_s - sent_s >= _PERIOD_MS / 1000
        if bool(tilt) != bool(sent) or change >= (_TREMOR if is_due else _FLICK):
            sent, sent_s, sequence = tilt, next_s, sequence + 1
            stick = {"stick": {"name": "move", "x": tilt.real, "y": tilt.imag}}
            await _send(socket, "join", input={"sequence": sequence, "input": stick})
            sent_at_s.append(next_s)


async def _phone(url: str, session: str, seed: int, sent_at_s: list[float]) -> None:
    address = f"ws://{urlsplit(url).netloc}/api/stream"
    viewport = {"width": 844, "height": 390, "pixelRatio": 3, "touch": True, "controller": True}
    async with (
        connect(address, origin=url, compression=None, proxy=None) as socket,
        asyncio.TaskGroup() as tasks,
    ):
        await _send(socket, "join", hello={"sessionId": session, "viewport": viewport})
        async for message in socket:
            word, _, text = message.partition(" ")
            body = json.loads(text)
            if word == "error":
                raise RuntimeError(text)
            if "welcome" in body:
                view = {
                    "viewer": {"viewerId": body["welcome"]["viewerId"]},
                    "hud": "HUD_MODE_CLIENT",
                }
                start = {"sessionId": session, "view": view, "encoding": 4, "adaptive": True}
                await _send(socket, "watch", start=start | _PAGE)
                tasks.create_task(_steer(socket, seed, sent_at_s))
            elif word == "watch":
                await _send(socket, "watch", acknowledged=int(body["number"]))


async def _round(
    url: str, session: str, pids: dict[str, int], phones: int, size: tuple[int, int]
) -> tuple[Watched, float]:
    """Also gives the inputs that the phones sent in a second."""
    sent_at_s: list[float] = []
    async with asyncio.TaskGroup() as tasks:
        playing = [tasks.create_task(_phone(url, session, n, sent_at_s)) for n in range(phones)]
        async with seated(url, session, size) as screen:
            watched = await screen.watch(_WARM_UP_S, _ROUND_S, pids, **_PAGE)
        for task in playing:
            task.cancel()
    return watched, sum(at_s > time.monotonic() - _ROUND_S for at_s in sent_at_s) / _ROUND_S


def measure() -> Iterator[Figure]:
    command = [sys.executable, "-P", ROOT / "benchmarks/peers/served_cluster.py"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as own:
        cluster = json.loads(own.stdout.readline())

        def play(phones: int, size: tuple[int, int]) -> tuple[Watched, float]:
            print(json.dumps(_scene()), file=own.stdin, flush=True)
            session = json.loads(own.stdout.readline())
            return asyncio.run(_round(cluster["url"], session, cluster["pids"], phones, size))

        for size in _SCREENS:
            yield _added([(*play(_PHONES, size), play(0, size)[0]) for _ in range(_ROUNDS)], size)


def _added(rounds: list[tuple[Watched, float, Watched]], size: tuple[int, int]) -> Figure:
    # No worker has a part in a controller, so its CPU for a frame shows how fast the machine was.
    def cost(watched: Watched) -> float:
        others = sum(watched.cores.values()) - watched.cores["worker"]
        return others / (watched.cores["worker"] / watched.frame_hz)

    added = median((cost(a) - cost(b)) / (cost(b) + b.frame_hz) for a, _, b in rounds)
    roles = ", ".join(
        f"{role} {1e3 * median(a.cores[role] for a, _, _ in rounds):.0f}"
        f" and {1e3 * median(b.cores[role] for _, _, b in rounds):.0f}"
        for role in rounds[0][0].cores
    )
    detail = (
        f"{median(rate for _, rate, _ in rounds):.0f} inputs and"
        f" {median(a.frame_hz for a, _, _ in rounds):.0f} frames a second;"
        f" ms a second with and without them: {roles}"
    )
    name = f"Four controllers add to all servers' CPU for a screen of {size[0]}x{size[1]}"
    return Figure(name, 100 * added, "%", 10, detail=detail)
