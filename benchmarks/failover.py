"""The longest gap between the live tank's frames, when a process is killed or stopped."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import psutil

import tailrace.testing
from benchmarks.figures import Figure
from tailrace_cli.sources import EXAMPLES

_CASES = (
    ("kill", "sim-server", 3),
    ("stop", "sim-server", 0.5),
    ("kill", "render-worker", 2),
    ("stop", "render-worker", 0.5),
)
_TICKS_BEFORE = (40, 75, 110)  # so that the fault falls early and late between checkpoints


def measure() -> Iterator[Figure]:
    with (
        tailrace.testing.cluster(sims=2, workers=2, gateways=0) as cluster,
        ThreadPoolExecutor(1) as pool,
    ):
        client = cluster.connect()
        scene = client.put_scene(EXAMPLES["tank"])
        for verb, role, most_s in _CASES:
            gaps_s = []
            for ticks in _TICKS_BEFORE:
                with client.create_session(scene) as session:
                    frames = session.join(tailrace.Viewport(844, 390)).frames(encoding="h264")
                    workers = {worker: psutil.Process(worker.pid) for worker in cluster.workers}
                    for worker in workers.values():
                        worker.cpu_percent()
                    next(frame for frame in frames if frame.tick >= ticks)
                    drawing = max(workers, key=lambda worker: workers[worker].cpu_percent())
                    victim = cluster.owner_of(session) if role == "sim-server" else drawing
                    ending, last, since = (
                        pool.submit(getattr(cluster, verb), victim),
                        time.monotonic(),
                        0,
                    )
                    while since < 20:
                        next(frames)
                        gaps_s.append(-last + (last := time.monotonic()))
                        since += ending.done()
                cluster.restart(victim)
            signal = "SIGKILL" if verb == "kill" else "SIGTERM"
            yield Figure(f"Longest gap in frames: {signal} to the {role}", max(gaps_s), "s", most_s)
