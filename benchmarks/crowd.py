"""Many small live sessions on a sim server that has one core. Each has a player, and no picture."""

import asyncio
import contextlib
import os
import time
from collections.abc import Iterator

import psutil

import tailrace
import tailrace.testing
from benchmarks.balls import balls_scene
from benchmarks.clocks import cpu_s
from benchmarks.figures import Entrant, Figure

_SESSIONS, _BALLS, _WARM_UP_S, _TIMED_S = 100, 10, 3, 10


async def _crowd(address: str, pid: int) -> tuple[float, float]:
    """The slowest session's ticks a second, and the share of its core that the server took."""
    async with tailrace.aio.connect(address) as client, contextlib.AsyncExitStack() as stack:
        scene = await client.put_scene(balls_scene("balls", _BALLS))
        sessions = [await client.create_session(scene) for _ in range(_SESSIONS)]
        for session in sessions:
            await stack.enter_async_context(await session.join(tailrace.Viewport(844, 390)))

        async def clocks() -> list[tuple[int, float]]:
            return [((await it.state()).tick, time.monotonic()) for it in sessions]

        await asyncio.sleep(_WARM_UP_S)
        firsts, before_s = await clocks(), cpu_s(pid)
        await asyncio.sleep(_TIMED_S)
        share, lasts = (cpu_s(pid) - before_s) / _TIMED_S, await clocks()
    return min((b[0] - a[0]) / (b[1] - a[1]) for a, b in zip(firsts, lasts, strict=True)), share


def measure() -> Iterator[Figure]:
    with tailrace.testing.cluster(workers=0, gateways=0) as cluster:
        pid, core = cluster.sims[0].pid, max(os.sched_getaffinity(0))
        for thread in psutil.Process(pid).threads():
            os.sched_setaffinity(thread.id, {core})
        tick_hz, share = asyncio.run(_crowd(cluster.address, pid))
    yield Figure(
        f"{_SESSIONS} small live sessions on one core: the slowest's ticks",
        tick_hz,
        "/s",
        at_least=59.5,
        ours=Entrant("", share * 100, "% of the core"),
    )
