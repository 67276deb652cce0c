"""What the client raises, and what it says."""

import math
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

import tailrace
from tailrace import Viewport
from tests.contract.stubs import await_true

# Each is given a client, a stepped session and the viewer in its first seat.
MISTAKES = {
    "INVALID_ARGUMENT": [
        lambda client, session, viewer: client.put_scene({"format": 1, "tick_hz": 0}),
        lambda client, session, viewer: client.put_scene("no-such-file.yaml"),
        lambda client, session, viewer: client.create_session({"format": 1}),
        lambda client, session, viewer: client.create_session("witness", mode="turbo"),
        lambda client, session, viewer: client.create_session("witness", seed=-1),
        lambda client, session, viewer: client.open_recording(__file__),
        lambda client, session, viewer: session.step(-1),
        lambda client, session, viewer: session.join(Viewport(0, 100)),
        lambda client, session, viewer: session.join(player=3),
        lambda client, session, viewer: viewer.resize(Viewport(math.nan, 100)),
        lambda client, session, viewer: viewer.pointer_down(math.inf, 0),
        lambda client, session, viewer: viewer.pointer_up(),
        lambda client, session, viewer: viewer.key_down(""),
        lambda client, session, viewer: viewer.frame(encoding="gif"),
    ],
    "NOT_FOUND": [
        lambda client, session, viewer: client.scene("no-such-scene"),
        lambda client, session, viewer: client.session("no-such-session"),
        lambda client, session, viewer: session.field("no-such-field"),
    ],
    "ALREADY_EXISTS": [lambda client, session, viewer: session.join(player=1)],
    "FAILED_PRECONDITION": [
        lambda client, session, viewer: session.pause(),
        lambda client, session, viewer: client.create_session("witness").step(),
    ],
    "OUT_OF_RANGE": [lambda client, session, viewer: session.fork(1)],
    "PERMISSION_DENIED": [lambda client, session, viewer: session.watch().key_down("KeyW")],
}


@pytest.mark.parametrize(
    ("code", "mistake"),
    [
        pytest.param(code, mistake, id=f"{code}-{index}")
        for code, mistakes in MISTAKES.items()
        for index, mistake in enumerate(mistakes)
    ],
)
def test_a_mistake_raises_the_class_of_its_code_and_spoils_nothing(client, session, code, mistake):
    viewer = session.join()
    with pytest.raises(tailrace.Error) as caught:
        mistake(client, session, viewer)
    assert caught.value.code.name == code
    assert type(caught.value) is getattr(tailrace, code.title().replace("_", ""))
    viewer.pointer_move(0, 0, pointer=3)
    assert session.step().entities["tape"].position == (3, 1)


def complaints(client, path, text):
    path.write_text(text)
    with pytest.raises(tailrace.InvalidArgument) as caught:
        client.put_scene(path)
    return str(caught.value).splitlines()


def test_a_wrong_scene_gets_its_file_line_and_key_for_every_problem(client, tmp_path):
    path = tmp_path / "tank.yaml"
    text = "format: 1\ntick_hz: 0\nentities:\n  - name: a\n    postion: [0, 1]\n"
    assert complaints(client, path, text) == [
        f"{path}:2: tick_hz: must be at least 1, not 0",
        f'{path}:5: entities[0]: unknown key "postion"; did you mean "position"?',
    ]


def test_a_problem_that_only_the_server_can_find_gets_its_line_too(client, tmp_path):
    path = tmp_path / "tank.yaml"
    text = (
        "format: 1\n"
        "scripts:\n"
        "  - {use: ContractFalseStart, params: {laps: many}}\n"
        "entities:\n"
        "  - scripts:\n"
        "      - use: ContractWitnes\n"
    )
    first, second = complaints(client, path, text)
    assert first.startswith(f"{path}:3: scripts[0].params: laps: ")
    assert second.startswith(f'{path}:6: entities[0].scripts[0].use: unknown script "ContractW')


def test_problems_that_did_not_fit_in_the_servers_answer_are_owned_up_to(client, tmp_path):
    path = tmp_path / "tank.yaml"
    text = "format: 1\nscripts:\n" + "  - use: ContractWitnes\n" * 50
    *shown, last = complaints(client, path, text)
    assert shown[-1].startswith(f"{path}:{len(shown) + 2}: scripts[{len(shown) - 1}].use: ")
    assert last.startswith("... and more")


def test_a_file_outside_the_root_is_refused(client, tmp_path):
    (tmp_path / "tank.yaml").write_text("format: 1\n")
    with pytest.raises(tailrace.InvalidArgument, match="outside"):
        client.put_scene(tmp_path / "tank.yaml", root=tmp_path / "strangers")


def test_a_failed_script_is_reported_with_its_line_and_can_still_be_saved(session, tmp_path):
    viewer = session.join()
    viewer.key_down("Escape")
    with pytest.raises(tailrace.SessionFailed, match=r"contract_scripts\.py:\d+: RuntimeError"):
        session.step()
    with pytest.raises(tailrace.SessionFailed) as caught:
        viewer.frame()
    assert caught.value.code.name == "ABORTED"
    assert session.info().status == "failed"
    session.save(tmp_path / "failed.trec")
    assert (tmp_path / "failed.trec").stat().st_size


def test_a_timeout_stops_a_step(session):
    with pytest.raises(tailrace.DeadlineExceeded):
        session.step(1_000_000, timeout_s=0.05)
    assert session.step(0).tick < 1_000_000


def test_a_viewer_that_sends_too_much_is_told_the_limit_and_loses_its_seat(session):
    viewer = session.join()
    with pytest.raises(tailrace.ResourceExhausted, match="4096 inputs"):
        for _ in range(10_000):
            viewer.pointer_move(0, 0)
    assert session.info().players == ()


def test_a_session_that_another_client_closes_ends_a_stream_of_frames(tailrace_address, session):
    frames = session.join(Viewport(8, 8)).frames()
    next(frames)
    with tailrace.connect(tailrace_address) as other:
        other.session(session.id).close()
    with pytest.raises(tailrace.NotFound):
        next(frames)


def test_a_closed_viewer_says_so(session):
    with session.join() as viewer:
        pass
    with pytest.raises(tailrace.FailedPrecondition, match="viewer is closed"):
        viewer.key_down("KeyW")


def test_closing_a_client_fails_the_call_that_another_thread_waits_on(tailrace_address, session):
    with ThreadPoolExecutor(1) as pool, tailrace.connect(tailrace_address) as other:
        stepping = pool.submit(other.session(session.id).step, 1_000_000)
        await_true(lambda: session.state().tick > 0)
    with pytest.raises(tailrace.FailedPrecondition, match="client is closed"):
        stepping.result()


def test_a_dead_address_is_named_or_passed_over_for_a_live_one(tailrace_address, scene):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        dead = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(tailrace.Unavailable, match=dead):
            tailrace.connect(dead, retry_s=0)
        with tailrace.connect([dead, tailrace_address]) as client:
            assert client.scene(scene.revision) == scene
