"""How evenly live sessions load the three primaries of a Redis Cluster."""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from statistics import mean

import tailrace
import tailrace.testing
from benchmarks.figures import Figure
from benchmarks.redis_servers import RedisCluster, redis_cluster

_SESSIONS, _INPUTS_HZ, _TIMED_S = 300, 2, 8
_COUNTS = {"commands": "total_commands_processed", "bytes": "total_net_input_bytes"}
_CPU = {"user": "used_cpu_user", "system": "used_cpu_sys"}


async def _loads(address: str, shards: RedisCluster) -> dict[str, list[float]]:
    def totals() -> list[dict[str, str]]:
        return [node.info("stats") | node.info("cpu") for node in shards.primaries]

    async with tailrace.aio.connect(address) as client, contextlib.AsyncExitStack() as stack:
        scene = await client.put_scene({"format": 1, "tick_hz": 10})
        sessions = [await client.create_session(scene) for _ in range(_SESSIONS)]
        viewers = [await stack.enter_async_context(await it.join()) for it in sessions]
        before, ends_at = totals(), time.monotonic() + _TIMED_S
        while time.monotonic() < ends_at:
            for viewer in viewers:
                await viewer.send("move")
            await asyncio.sleep(1 / _INPUTS_HZ)
        pairs = list(zip(before, totals(), strict=True))
    keys = _COUNTS | _CPU
    return {name: [float(b[key]) - float(a[key]) for a, b in pairs] for name, key in keys.items()}


def measure() -> Iterator[Figure]:
    with (
        redis_cluster(replicas=False) as shards,
        tailrace.testing.cluster(redis=shards.url, workers=0, gateways=0) as cluster,
    ):
        loads = asyncio.run(_loads(cluster.address, shards))
    cpu_s = sum(sum(loads[name]) for name in _CPU)
    yield Figure("Redis's CPU time for a command", cpu_s / sum(loads["commands"]) * 1e6, "µs")
    for name in _COUNTS:
        counts = loads[name]
        title = f"The busiest primary's {name}, over the mean"
        yield Figure(title, max(counts) / mean(counts), "x", 1.25, detail=str(counts))
