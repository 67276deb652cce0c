"""Jobs that carry their snapshot, which spares the worker a call to a sim server."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

import tailrace
from tailrace import Viewport
from tests.metrics import metric
from tests.previews.levels import fresh_seed
from tests.served import until
from tests.worlds import box

SPECKS = [{"shape": box(0.1, 0.1), "position": [9, n]} for n in range(100)]
SIGN = {
    "format": 1,
    "name": "sign",
    "entities": [{"name": "sign", "shape": box(2, 2), "color": "#0000ff"}, *SPECKS],
}


def job_for(cluster, client, database, scene, change=lambda key: None, **settings):
    """The preview, and the snapshot that waited in the queue with its job."""
    with ThreadPoolExecutor(1) as thread:
        with cluster.frozen(cluster.workers[0]):
            waiting = thread.submit(client.preview, scene, Viewport(64, 40), **settings)
            until(lambda: database.xlen("tailrace:{previews}:preview-queue"))
            (key,) = database.keys("tailrace:{previews}:preview-job:*")
            snapshot = database.hget(key, "snapshot")
            change(key)
        return waiting.result(), snapshot


def test_a_small_worlds_snapshot_goes_with_its_job_but_need_not_arrive(cluster, client, database):
    def made(**settings):
        before = metric(cluster.sims, "tailrace_preview_worlds_total")
        found = job_for(cluster, client, database, "sign", seed=fresh_seed(), **settings)
        assert metric(cluster.sims, "tailrace_preview_worlds_total") == before + 1
        return found

    client.put_scene(SIGN)
    before = database.info("persistence")["aof_current_size"]
    first, snapshot = made(overrides={"sign": {"color": "#00ff00"}})
    assert tuple(first.pixels[20, 32]) == (0, 255, 0, 255)
    assert database.info("persistence")["aof_current_size"] - before < len(snapshot) / 2

    lost, _ = made(change=lambda key: database.hdel(key, "snapshot"))
    assert tuple(lost.pixels[20, 32]) == (0, 0, 255, 255)


def test_a_cached_preview_makes_no_world(cluster, client):
    seed, stored = fresh_seed(), client.put_scene(SIGN)
    client.preview(stored, seed=seed)
    other = cluster.add("sim-server", "--only", "previews")  # which has no snapshot of it
    try:
        with tailrace.connect(other.address, token=cluster._stack.credentials().token) as there:
            there.preview(stored, seed=fresh_seed())
            before = metric(cluster.sims, "tailrace_preview_worlds_total")
            assert there.preview(stored, seed=seed).cached
            assert metric(cluster.sims, "tailrace_preview_worlds_total") == before
    finally:
        cluster.stop(other)


def test_a_worker_that_lacks_a_snapshots_image_fetches_it(client, tmp_path):
    Image.new("RGB", (3, 3), (12, 34, 56)).save(tmp_path / "new.png")
    scene = {"format": 1, "pixels_per_unit": 1, "entities": [{"sprite": {"image": "new.png"}}]}
    (tmp_path / "pictured.json").write_text(json.dumps(scene))
    stored = client.put_scene(tmp_path / "pictured.json")
    for _ in "lacks it", "has it":
        made = client.preview(stored, Viewport(64, 40), seed=fresh_seed())
        assert tuple(made.pixels[20, 32]) == (12, 34, 56, 255)


@pytest.mark.parametrize(
    ("keys", "settings"),
    [
        ({"scripts": [{"use": "Grab"}]}, {}),
        ({}, {"overrides": {"sign": {"scripts": [{"use": "Grab"}]}}}),
        ({}, {"tick": 1}),
    ],
)
def test_scripts_and_ticks_run_only_for_a_job_whose_crashes_are_counted(
    cluster, client, database, keys, settings
):
    _, snapshot = job_for(cluster, client, database, SIGN | keys, seed=fresh_seed(), **settings)
    assert snapshot is None
