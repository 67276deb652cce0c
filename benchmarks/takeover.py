"""How long until the last of a killed sim server's live sessions ticks again, on one survivor."""

import asyncio
import contextlib
import time
from collections.abc import Iterator

import httpx
from prometheus_client.parser import text_string_to_metric_families

import tailrace
import tailrace.testing
from benchmarks.balls import balls_scene
from benchmarks.figures import Figure

_PLAYED_S = 12, 7, 8  # before each kill, so that they fall early and late between checkpoints
_JET = {"position": [-5, 0], "radius": 0.6, "velocity": [6, 0], "color": "cyan"}
_WATER = {"cells": [240, 135], "rect": [-8, -4.5, 8, 4.5], "emitters": [_JET]}
_CASES = (
    ("25 sessions of 50 balls", 25, balls_scene("balls", 50)),
    ("50 sessions of 10 balls", 50, balls_scene("balls", 10)),
    ("five fluids", 5, {"format": 1, "fluids": {"water": _WATER}}),
)


def _load(server: tailrace.testing.Process) -> float:
    families = text_string_to_metric_families(httpx.get(server.metrics_url, trust_env=False).text)
    return next(it.samples[0].value for it in families if it.name == "tailrace_sim_load")


async def _back_at(session: tailrace.aio.Session) -> float:
    restored = (await session.state()).tick
    while True:
        await asyncio.sleep(0.05)
        if (await session.state()).tick > restored:
            return time.monotonic()


async def _kills(count: int, scene: dict[str, object]) -> list[tuple[float, float]]:
    """For each kill, the time until all were back, and the load of the server that died."""
    settings = {"TAILRACE_METRICS": "127.0.0.1:0"}
    async with contextlib.AsyncExitStack() as stack:
        roles = tailrace.testing.cluster(workers=0, gateways=0, env=settings)
        cluster = stack.enter_context(roles)
        client = await stack.enter_async_context(tailrace.aio.connect(cluster.address))
        stored = await client.put_scene(scene)
        sessions = [await client.create_session(stored) for _ in range(count)]
        victim = cluster.sims[0]
        survivor = await asyncio.to_thread(cluster.add, "sim-server")
        both = tailrace.aio.connect([survivor.address, victim.address])
        client = await stack.enter_async_context(both)
        sessions = [await client.session(session.id) for session in sessions]
        for session in sessions:
            await stack.enter_async_context(await session.join())
        found = []
        for played_s in _PLAYED_S:
            await asyncio.sleep(played_s)
            load, killed_at = _load(victim), time.monotonic()
            await asyncio.to_thread(cluster.kill, victim)
            found.append((max(await asyncio.gather(*map(_back_at, sessions))) - killed_at, load))
            await asyncio.to_thread(cluster.restart, victim)
            victim, survivor = survivor, victim
        return found


def measure() -> Iterator[Figure]:
    for name, count, scene in _CASES:
        kills = asyncio.run(_kills(count, scene))
        detail = ", ".join(f"{back_s:.1f} s at a load of {load:.2f}" for back_s, load in kills)
        yield Figure(f"The last of {name} is back", max(kills)[0], "s", 3, detail=detail)
