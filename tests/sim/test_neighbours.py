"""A live match beside work that is held up until the test has seen the match go on."""

import contextlib
import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from PIL import Image

import tailrace.testing
from tailrace import Viewport
from tests.metrics import MONITORED, metric
from tests.served import DRY_POND, SCRIPTS, VIEW, mishap, start, until

HUGE = Viewport(2048, 1536)


@pytest.fixture(scope="module")
def cluster():
    settings = MONITORED | {"TAILRACE_SCRIPT_TIMEOUT": "600"}
    with tailrace.testing.cluster(gateways=0, scripts=SCRIPTS, env=settings) as made:
        yield made
        assert "Traceback" not in made.log()


@pytest.fixture
def client(cluster):
    with cluster.connect() as client:
        yield client


@pytest.fixture
def threads():
    threads = ThreadPoolExecutor(2)
    yield threads
    threads.shutdown(wait=False)


@pytest.fixture
def goes_on(client):
    """Returns once the match has run more ticks, and its viewer has had their frames."""
    with start(client, DRY_POND, "live") as match, match.join(VIEW) as viewer:
        frames = viewer.frames()

        def wait():
            tick = match.info().tick + 10
            assert next(frame for frame in frames if frame.tick > tick)

        wait()
        yield wait


def lingering(folder, at):
    script = {"use": "Linger", "params": {"folder": str(folder), "at": at}}
    return DRY_POND | {"name": "lingering", "scripts": [*DRY_POND["scripts"], script]}


@pytest.mark.parametrize("place", ["a tick", "a start", "a preview"])
def test_a_match_goes_on_while_anothers_script_does_not_return(
    client, goes_on, threads, tmp_path, place
):
    scene = lingering(tmp_path, 0 if place == "a start" else 3)

    def run():
        if place == "a preview":
            return client.preview(scene, VIEW, tick=9).data
        return start(client, scene).step(9).digest

    held = threads.submit(run)
    try:
        until((tmp_path / "began").exists)
        goes_on()
        assert not held.done()
    finally:
        (tmp_path / "end").touch()
    result = held.result()
    assert result == (
        client.preview(DRY_POND, VIEW, tick=9).data if place == "a preview" else run()
    )


def test_a_script_that_is_blocked_for_good_fails_its_session_and_its_preview(threads):
    settings = {"TAILRACE_SCRIPT_TIMEOUT": "0.5"}
    with tailrace.testing.cluster(gateways=0, scripts=SCRIPTS, env=settings) as cluster:
        client, cause = cluster.connect(), r"mishaps.py:\d+: ScriptTimeout: .* after 0.5 s"
        preview = threads.submit(client.preview, mishap("sleep"), tick=9)
        session = start(client, mishap("sleep"))
        with pytest.raises(tailrace.SessionFailed, match=f"at tick 5, .*{cause}"):
            session.step(9)
        with pytest.raises(tailrace.SessionFailed, match=cause):
            preview.result()
        assert session.fork().state().tick == 4
        assert client.preview(DRY_POND, tick=9).tick == 9


def children(cluster):
    own = psutil.Process(cluster.workers[0].pid).children()
    return [it for it in own if "tailrace_render.serving.children.main" in it.cmdline()]


@contextlib.contextmanager
def frozen(processes):
    assert processes
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            process.resume()


def test_pictures_beside_a_match_are_the_same_and_hold_up_none_of_its_frames(
    cluster, client, threads, request, tmp_path
):
    noise = np.random.default_rng(1).integers(0, 256, (800, 800, 4), np.uint8)
    Image.fromarray(noise).save(tmp_path / "noise.png")  # which takes several messages
    sprite = {"position": [0, 3], "sprite": {"image": "noise.png", "size": [4, 4]}}
    entities = [*DRY_POND["entities"], sprite]
    scene = client.put_scene(DRY_POND | {"name": "noisy", "entities": entities}, root=tmp_path)
    viewer, seeds = client.create_session(scene, mode="stepped").watch(VIEW), itertools.count()
    pictures = (
        lambda: viewer.frame().data,
        lambda: client.preview(scene, VIEW, format="gif", until_tick=6, seed=next(seeds)).data,
    )

    def child_draws():
        return metric(cluster.workers, "tailrace_child_draws_total")

    until(lambda: not metric(cluster.workers, "tailrace_streams"))
    before = child_draws()
    alone = [draw() for draw in pictures]
    assert child_draws() == before

    goes_on = request.getfixturevalue("goes_on")
    assert pictures[0]() == alone[0]
    with frozen(children(cluster)):
        held = [threads.submit(draw) for draw in pictures]
        until(lambda: child_draws() >= before + 3)
        goes_on()
        assert not any(item.done() for item in held)
    assert [item.result() for item in held] == alone


def test_a_huge_stream_holds_up_no_other_and_outlives_the_child_that_draws_it(
    cluster, client, goes_on, threads
):
    session = start(client, DRY_POND)
    viewer = session.watch(HUGE)
    frames = viewer.frames(encoding="raw")
    first = next(frames)
    with frozen(drawing := children(cluster)):
        session.step(5)
        held = threads.submit(next, frames)
        goes_on()
        assert not held.done()
    assert held.result().data != first.data

    for child in drawing:
        child.kill()
    session.step(5)
    last = next(frame for frame in frames if frame.tick == 10)
    assert last.data == viewer.frame().data
