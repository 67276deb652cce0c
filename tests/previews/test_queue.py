"""The cache, and the queue's bounds and deadlines."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

import tailrace
from tailrace import PreviewRequest, Viewport
from tailrace_runtime.store.connection import Store
from tailrace_runtime.store.previews import DepthLimits, Jobs, Requests
from tests.metrics import metric
from tests.previews.levels import LEVEL, SLOW, fresh_seed
from tests.served import start, until

NOISE = {"format": 1, "fields": {"n": {"cells": [256, 256], "rect": [0, 0, 1, 1], "initial": "x"}}}
"""As npy, a preview of it has 256 KiB."""


def depth(database):
    return database.xlen("tailrace:{previews}:preview-queue")


def noise(client, seed):
    return client.preview(NOISE, field="n", format="npy", seed=seed)


def test_the_cache_goes_by_content_and_not_by_name(client):
    seed, stored = fresh_seed(), client.put_scene(LEVEL)
    first = client.preview("level", Viewport(64, 40), seed=seed)
    again = [client.preview(scene, Viewport(64.0, 40.0), seed=seed) for scene in (stored, LEVEL)]
    assert not first.cached
    assert {(item.cached, item.etag, item.data) for item in again} == {
        (True, first.etag, first.data)
    }
    client.put_scene(LEVEL | {"background": "white"})
    changed = client.preview("level", Viewport(64, 40), seed=seed)
    assert (changed.cached, changed.etag == first.etag) == (False, False)
    assert tuple(changed.pixels[20, 2]) == (255, 255, 255, 255)


def test_identical_requests_draw_once_and_sizes_of_one_tick_simulate_once(cluster, client):
    def counts():
        jobs = metric(cluster.workers, "tailrace_preview_jobs_total", outcome="made")
        return jobs, metric(cluster.sims, "tailrace_preview_ticks_total")

    seed, (jobs, ticks) = fresh_seed(), counts()
    views = [Viewport(64, 40)] * 6 + [Viewport(32, 32), Viewport(120, 63)]
    with ThreadPoolExecutor(len(views)) as threads:
        made = list(threads.map(lambda view: client.preview(SLOW, view, tick=6, seed=seed), views))
    assert [(item.width, item.height) for item in made] == [view.frame_size for view in views]
    assert counts() == (jobs + 3, ticks + 6)
    client.preview(SLOW, Viewport(9, 9), tick=8, seed=seed)  # it carries on from tick 6
    assert counts() == (jobs + 4, ticks + 8)


def test_the_cache_keeps_to_its_budget_and_drops_what_was_used_longest_ago(client, database):
    seeds = [fresh_seed() for _ in range(12)]
    for seed in seeds:
        noise(client, seed)
        assert noise(client, seeds[0]).cached
    sizes = [database.strlen(key) for key in database.scan_iter("tailrace:{previews}:preview:*")]
    assert 1.5 * 2**20 < sum(sizes) <= 2 * 2**20
    assert [noise(client, seed).cached for seed in (seeds[-1], seeds[1])] == [True, False]


def test_previews_give_their_memory_up_to_sessions(client, database):
    with start(client) as session:
        for _ in range(8):
            noise(client, fresh_seed())
        # Redis counts its clients' buffers, which shrink some seconds after a preview has passed.
        until(lambda: max(int(it["tot-mem"]) for it in database.client_list()) < 2**17)
        used, cached = (
            database.info("memory")["used_memory"],
            database.get("tailrace:{previews}:preview-bytes"),
        )
        # New sessions are refused at 85%, which is put well within the cache.
        database.config_set("maxmemory", int((used - int(cached) / 4) / 0.85))
        try:
            with start(client) as second:
                assert second.step(3).digest == session.step(3).digest
            assert len(database.keys("tailrace:{previews}:preview:*")) < 4
        finally:
            database.config_set("maxmemory", 0)
    again = PreviewRequest(NOISE, field="n", format="npy")  # a batch waits until there is room
    until(lambda: all(result.preview.cached for result in client.previews([again])))


def test_cached_previews_stay_out_of_the_append_only_file(client, database):
    before = database.info("persistence")["aof_current_size"]
    size = len(noise(client, fresh_seed()).data)
    assert database.info("persistence")["aof_current_size"] - before < size / 10


def test_a_job_stops_at_its_deadline_unless_someone_else_waits(cluster, client, database):
    def ticks():
        return metric(cluster.sims, "tailrace_preview_ticks_total")

    def one_ran_until_its_deadline():
        before = ticks()
        with pytest.raises(tailrace.DeadlineExceeded):
            client.preview(SLOW, tick=10_000, seed=fresh_seed(), timeout_s=0.3)
        return ticks() > before

    def no_other_world_runs():
        before = ticks()  # worlds take turns, so another would add its own
        client.preview(SLOW, tick=3, seed=fresh_seed())
        return ticks() == before + 3

    until(one_ran_until_its_deadline)
    until(lambda: depth(database) == 0)
    until(no_other_world_runs)
    before, seed = ticks(), fresh_seed()

    with ThreadPoolExecutor(1) as thread:
        with cluster.frozen(cluster.workers[0]):
            patient = thread.submit(client.preview, SLOW, tick=8, seed=seed)
            until(lambda: depth(database))
            with pytest.raises(tailrace.DeadlineExceeded):
                client.preview(SLOW, tick=8, seed=seed, timeout_s=0.1)
        assert patient.result().tick == 8
    assert ticks() == before + 8


def test_a_full_queue_says_when_to_retry_and_a_batch_does(cluster, client, database, web):
    stored = client.put_scene(LEVEL)
    cached = client.preview(stored)
    requests = [PreviewRequest(stored, seed=fresh_seed()) for _ in range(20)]
    with ThreadPoolExecutor(13) as threads:
        with cluster.frozen(cluster.workers[0]):
            queued = [threads.submit(client.preview, stored, seed=fresh_seed()) for _ in range(12)]
            until(lambda: depth(database) == 12)
            with pytest.raises(tailrace.ResourceExhausted, match="queue") as refusal:
                client.preview(stored, seed=fresh_seed())
            assert 0 < refusal.value.retry_after_s <= 30
            answer = web.get(client.preview_url(stored, seed=fresh_seed()))
            assert (answer.status_code, int(answer.headers["retry-after"]) > 0) == (429, True)
            assert client.preview(stored).data == cached.data
            refused = metric(cluster.sims, "tailrace_previews_total", outcome="refused")
            batch = threads.submit(list, client.previews(requests))
            until(
                lambda: metric(cluster.sims, "tailrace_previews_total", outcome="refused") > refused
            )
        assert {item.result().data for item in queued} == {cached.data}
        assert [result.preview.data for result in batch.result()] == [cached.data] * 20


def test_a_queue_that_moves_slowly_turns_away_those_at_its_back(cluster):
    async def crowd():
        async with Store(f"{cluster.redis_url}?db=1") as store:
            requests, jobs, depth_limits = (
                Requests(store),
                Jobs(store),
                DepthLimits(usual=9, slow=3),
            )
            for key in "abcdef":
                assert await requests.submit(key, b"order", depth_limits) == "queued"
            assert [entry.key for entry in await jobs.take(1)] == ["a"]
            await requests.shed(depth_limits, 60, b"too soon")
            await requests.shed(depth_limits, 0, b"later")
            assert await requests.answers() == dict.fromkeys("def", b"later")
            with pytest.raises(tailrace.ResourceExhausted):
                await requests.submit("g", b"order", depth_limits)
            assert await requests.submit("b", b"order", depth_limits) == "joined"

    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, crowd()).result()
