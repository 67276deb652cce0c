"""Who is listed as serving."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

from tailrace_runtime.revocations import Revocations
from tailrace_runtime.store.connection import Store
from tailrace_runtime.store.members import Load, Members
from tailrace_runtime.store.revocations import RevocationStore

URL = "https://play.example.com"


def test_gateways_with_one_address_leave_one_by_one(tailrace_cluster):
    async def come_and_go():
        async with Store(f"{tailrace_cluster.redis_url}?db=1") as store:
            replicas = [Members(store, "gateway", URL) for _ in range(2)]
            server, seen = Members(store, "sim-server", "127.0.0.1:7450"), []
            for replica in replicas:
                await replica.heartbeat(Load())
            for replica in replicas:
                await replica.leave()
                await server.heartbeat(Load())
                seen.append(list(server.loads("gateway")))
            return seen

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(asyncio.run, come_and_go()).result() == [[URL], []]


def test_a_long_list_is_read_less_often_and_a_revocation_still_comes_at_once(tailrace_cluster):
    async def beat(url):
        async with Store(url) as store:
            others = [Members(store, "render-worker", f"host{n}") for n in range(100)]
            for other in others:
                await other.heartbeat(Load())
            server = Members(store, "sim-server", "here", revocations := Revocations())
            lists = []
            server.listeners.append(lambda: lists.append(time.monotonic()))
            await server.heartbeat(Load())
            count = len(server.loads("render-worker"))
            await RevocationStore(store, Revocations()).revoke("someone", None)
            await server.heartbeat(Load())
            assert revocations.seen
            while len(lists) < 2:
                await server.heartbeat(Load())
            return count, lists[1] - lists[0]

    count, apart_s = asyncio.run(beat(f"{tailrace_cluster.redis_url}?db=2"))
    assert count > 64 and apart_s > count / 400
