"""A small live match's longest gap between frames, while another user sends something heavy.

The other user is a process of its own, so that its work cannot hold up the match's client. The
first row shows what the machine does with no input.
"""

import asyncio
import contextlib
import io
import itertools
import multiprocessing
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

import tailrace
import tailrace.testing
from benchmarks.balls import balls_scene
from benchmarks.clocks import cpu_s
from benchmarks.figures import Figure
from tailrace import Client, Viewport

_GAP_MAX_MS = 250
_VIEW = Viewport(320, 200)
_SCRIPT = """
import time
from tailrace.script import Script

class Ponder(Script):
    def on_tick(self, world):
        until_s = time.monotonic() + 2.5
        while time.monotonic() < until_s:
            pass
"""

Input = Callable[[Client, Path], object]


def _gallery(folder: Path, pattern: str) -> dict[str, object]:
    """A scene that shows some files side by side, and that no cache has seen."""
    sprites = [
        {"position": [n % 6 - 2.5, n // 6 - 1.5], "sprite": {"image": file.name, "size": [1, 1]}}
        for n, file in enumerate(sorted(folder.glob(pattern)))
    ]
    return {"format": 1, "name": f"gallery {time.time_ns()}", "entities": sprites}


def _write_files(folder: Path) -> None:
    (folder / "ponder.py").write_text(_SCRIPT)
    Image.new("1", (8192, 8192)).save(blank := io.BytesIO(), "PNG")
    for n in range(24):  # what follows a PNG's end makes it another file
        (folder / f"blank{n}.png").write_bytes(blank.getvalue() + bytes([n]))
    for n in range(2):
        noise = np.random.default_rng(n).integers(0, 256, (3500, 3500, 4), np.uint8)
        Image.fromarray(noise).save(folder / f"noise{n}.png", compress_level=0)


def _nothing(client: Client, folder: Path) -> None:
    time.sleep(3)


def _thumbnail(client: Client, folder: Path) -> None:
    client.preview(_gallery(folder, "blank*"), root=folder, timeout_s=600)


def _six_thumbnails(client: Client, folder: Path) -> None:
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda _: _thumbnail(client, folder), range(6)))


def _step(client: Client, ticks: int, **keys: object) -> None:
    scene = client.put_scene({"format": 1, "name": "stepped", **keys})
    with client.create_session(scene, mode="stepped") as session:
        session.step(ticks)


def _heap(client: Client, folder: Path) -> None:
    ball = {"shape": {"kind": "circle", "radius": 0.5}, "body": {}, "collider": {}}
    _step(client, 2, entities=[ball] * 1500)


def _slow_script(client: Client, folder: Path) -> None:
    _step(client, 1, scripts=[{"use": "Ponder"}])


def _large_scene(client: Client, folder: Path) -> None:
    shape = {"kind": "circle", "radius": 0.4}
    dots = [{"position": [n % 250, n // 250], "shape": shape} for n in range(50_000)]
    _step(client, 1, entities=dots, description=str(time.time_ns()))


def _upload(client: Client, folder: Path) -> None:
    for file in folder.glob("noise*"):
        with file.open("ab") as end:
            end.write(b"new")
    scene = client.put_scene(_gallery(folder, "noise*"), root=folder)
    with client.create_session(scene, mode="stepped") as session:
        session.watch(_VIEW).frame()


def _large_frame(client: Client, folder: Path) -> None:
    with client.create_session("balls", mode="stepped") as session:
        for encoding in "png", "raw":
            session.watch(Viewport(8192, 4096)).frame(encoding=encoding)


def _large_stream(client: Client, folder: Path) -> None:
    with client.create_session("balls") as session, session.join(Viewport(8192, 4096)) as viewer:
        list(itertools.islice(viewer.frames(encoding="raw"), 2))


INPUTS: dict[str, Input] = {
    "no input": _nothing,
    "a thumbnail of 24 blank 8192² PNGs": _thumbnail,
    "1,500 balls on one spot": _heap,
    "a script that takes 2.5 s": _slow_script,
    "two images of 47 MiB, uploaded and drawn": _upload,
    "a frame of 8192x4096": _large_frame,
    "a stream of 8192x4096": _large_stream,
    "a scene of 50,000 entities": _large_scene,
}


def _send(work: Input, address: str, folder: Path) -> None:
    with tailrace.connect(address) as client:
        work(client, folder)


@contextlib.contextmanager
def _watching(session: tailrace.Session) -> Iterator[list[float]]:
    """When each of its frames has arrived."""
    arrivals: list[float] = []
    flowing, done = threading.Event(), threading.Event()

    def watch() -> None:
        with session.join(_VIEW) as viewer:
            for frame in viewer.frames(encoding="h264"):
                arrivals.append(time.monotonic())
                if frame.tick > 30:
                    flowing.set()
                if done.is_set():
                    return

    with ThreadPoolExecutor(1) as thread:
        watching = thread.submit(watch)
        try:
            assert flowing.wait(120)
            yield arrivals
        finally:
            done.set()
        watching.result()


def _memory_mib(pid: int) -> float:
    """Of a process and its children."""
    total = 0
    for process in (own := psutil.Process(pid)), *own.children():
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 2**20


def gaps(inputs: dict[str, Input], *, has_peer: bool = False) -> Iterator[Figure]:
    """With no peer, every input lands on the match's own sim server."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        _write_files(folder)
        other = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
        defaults = {"TAILRACE_MAX_LOAD": "0.9"}  # which `tailrace.testing` would lift
        cluster = stack.enter_context(
            tailrace.testing.cluster(gateways=0, scripts=[folder / "ponder.py"], env=defaults)
        )
        client = cluster.connect()
        match = client.create_session(client.put_scene(balls_scene("balls", 10)))
        arrivals, epoch = stack.enter_context(_watching(match)), match.info().epoch
        if has_peer:
            cluster.add("sim-server")  # to take the match over, should its own server fall silent
        for name, work in inputs.items():
            first, began_s, peak_mib = len(arrivals) - 1, time.monotonic(), 0.0
            sending = other.submit(_send, work, cluster.address, folder)
            while not sending.done():
                peak_mib = max(peak_mib, _memory_mib(cluster.workers[0].pid))
                time.sleep(0.05)
            sending.result()
            times = [*arrivals[first:], time.monotonic()]
            gap_ms, frames, took_s = np.diff(times).max() * 1000, len(times), times[-1] - began_s
            detail = (
                f"{frames / took_s:.0f} frames a second for {took_s:.1f} s; "
                f"the machine's load is {os.getloadavg()[0]:.1f}"
            )
            yield Figure(f"Longest gap beside {name}", gap_ms, "ms", _GAP_MAX_MS, detail=detail)
            if work is _six_thumbnails:
                yield Figure("The worker's peak memory, with its children", peak_mib, "MiB", 1100)
        if has_peer:
            yield Figure("Takeovers of the match", match.info().epoch - epoch, "", 0)


async def _join_spectators(address: str, pid: int, count: int) -> float:
    """The sim server's CPU time for them to join, one after another."""
    async with tailrace.aio.connect(address) as client, contextlib.AsyncExitStack() as stack:
        session = await client.create_session("balls", mode="stepped")
        before_s = cpu_s(pid)
        for _ in range(count):
            await stack.enter_async_context(await session.watch(_VIEW))
        return cpu_s(pid) - before_s


def spectators() -> Iterator[Figure]:
    with tailrace.testing.cluster(workers=0, gateways=0) as cluster:
        cluster.connect().put_scene(balls_scene("balls", 10))
        _, few_s, many_s = (
            asyncio.run(_join_spectators(cluster.address, cluster.sims[0].pid, count))
            for count in (25, 25, 250)
        )
    detail = f"{many_s * 1000:.0f} ms and {few_s * 1000:.0f} ms of the sim server's CPU"
    yield Figure("Joining 250 spectators, against 25", many_s / few_s, "times", 15, detail=detail)


def measure() -> Iterator[Figure]:
    yield from gaps(INPUTS)
    yield from gaps({"the upload, with a second sim server": _upload}, has_peer=True)
    yield from gaps({"six such thumbnails at once": _six_thumbnails})
    yield from spectators()
