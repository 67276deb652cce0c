"""The Join stream."""

import itertools

import grpc
import pytest

from tailrace.v1 import input_pb2, view_pb2
from tailrace.v1 import session_pb2 as pb
from tests.contract.stubs import (
    PATIENCE_S,
    VIEWPORT,
    JoinStream,
    key,
    move,
    position,
    refused,
    resize,
    step_request,
    tape,
)

Code = grpc.StatusCode


def test_viewers_take_the_free_seats_and_then_spectate(api):
    session = api.start()
    viewers = [api.join(session, spectate=True), *(api.join(session) for _ in range(3))]
    assert [viewer.welcome.player for viewer in viewers] == [0, 1, 2, 0]
    assert len({viewer.welcome.viewer_id for viewer in viewers} - {""}) == 4
    viewers[0].await_session(lambda told: (told.viewers, list(told.players)) == (4, [1, 2]))
    assert position(api.step(session, 1), "door") == (2, 0)


def test_the_welcome_comes_first_and_the_session_next(api):
    session = api.start()
    stream = api.open(JoinStream, api.sessions.Join)
    hello = pb.Hello(session_id=session, viewport=VIEWPORT, player=2, viewer_id="mine")
    stream.send(pb.JoinRequest(hello=hello))
    assert next(stream.responses).welcome == pb.Welcome(viewer_id="mine", player=2, may_play=True)
    assert next(stream.responses).session == api.describe(session)


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"player": 1}, "ALREADY_EXISTS"),
        ({"player": 3}, "INVALID_ARGUMENT"),
        ({"viewport": None}, "INVALID_ARGUMENT"),
        ({"viewer_id": "x" * 65}, "INVALID_ARGUMENT"),
    ],
)
def test_a_wrong_hello_takes_no_seat(api, fields, code):
    session = api.start()
    api.join(session)
    with refused(code):
        api.join(session, **fields)
    assert api.describe(session).viewers == 1


def test_a_stream_has_one_hello_and_it_comes_first(api):
    for requests in [], [pb.JoinRequest(leave=pb.Leave())]:
        with refused("INVALID_ARGUMENT", "hello"):
            list(api.sessions.Join(iter(requests), timeout=PATIENCE_S))
    session = api.start()
    viewer = api.join(session)
    viewer.send(pb.JoinRequest(hello=pb.Hello(session_id=session, viewport=VIEWPORT)))
    assert viewer.ending() == Code.INVALID_ARGUMENT


def test_a_step_waits_for_inputs_that_are_sent_after_it(api):
    session = api.start()
    viewer = api.join(session)
    request = step_request(session, 1, move(3), wait_for=[viewer.at(2)])
    call = api.sessions.Step.future(request, timeout=PATIENCE_S)
    viewer.input(1, move(1))
    viewer.await_acknowledged(1)
    assert api.state(session).tick == 0
    viewer.input(2, move(2))
    assert tape(call.result().state) == 123


def test_a_step_whose_inputs_never_come_runs_no_tick(api):
    session = api.start()
    viewer = api.join(session)
    with refused("DEADLINE_EXCEEDED"):
        api.step(session, 1, wait_for=[viewer.at(1)], timeout=0.1)

    request = step_request(session, 1, wait_for=[viewer.at(1)])
    call = api.sessions.Step.future(request, timeout=PATIENCE_S)
    viewer.leave()
    with refused("NOT_FOUND", "viewer"):
        call.result()
    assert api.state(session).tick == 0


def test_a_sequence_number_already_received_is_passed_over(api):
    session = api.start()
    viewer = api.join(session)
    for sequence, digit in (1, 1), (2, 2), (1, 8), (2, 9), (3, 3):
        viewer.input(sequence, move(digit))
    assert tape(api.step(session, 1, wait_for=[viewer.at(3)])) == 123


@pytest.mark.parametrize(
    ("sequence", "message"),
    [(3, move(9)), (0, move(9)), (2, input_pb2.Input()), (2, resize(9000, 10))],
    ids=["gap", "no number", "empty", "too wide"],
)
def test_a_wrong_input_ends_the_stream_and_those_before_it_stay(api, sequence, message):
    session = api.start()
    viewer = api.join(session)
    viewer.input(1, move(1))
    viewer.input(sequence, message)
    assert viewer.ending() == Code.INVALID_ARGUMENT
    assert api.join(session, viewer_id=viewer.welcome.viewer_id).welcome.sequence == 1
    assert tape(api.step(session, 1)) == 1


@pytest.mark.parametrize("end", [JoinStream.cut, JoinStream.stop_sending])
def test_a_stream_that_ends_without_a_leave_keeps_its_seat_for_a_resume(api, end):
    session = api.start()
    first = api.join(session, viewer_id="mine")
    first.input(1, move(1))
    first.await_acknowledged(1)
    end(first)
    first.ending()
    with refused("ALREADY_EXISTS"):
        api.join(session, player=1)

    second = api.join(session, viewer_id="mine", viewport=None)
    assert second.welcome == pb.Welcome(
        viewer_id="mine", player=1, sequence=1, resumed=True, may_play=True
    )
    second.input(1, move(1))
    second.input(2, move(2))
    state = api.step(session, 1, wait_for=[second.at(2)])
    assert (tape(state), position(state, "door")) == (12, (1, 0))


def test_a_resume_ends_the_viewers_older_stream(api):
    session = api.start()
    older, newer = api.join(session, viewer_id="mine"), api.join(session, viewer_id="mine")
    assert older.ending() == Code.FAILED_PRECONDITION
    newer.input(1, move(5))
    assert tape(api.step(session, 1, wait_for=[newer.at(1)])) == 5


def test_a_leave_frees_the_seat_after_the_inputs_before_it(api):
    session = api.start()
    viewer = api.join(session, viewer_id="mine")
    viewer.input(1, move(4))
    viewer.leave()
    state = api.step(session, 1)
    assert (tape(state), position(state, "door")) == (4, (1, 1))
    assert api.join(session, viewer_id="mine").welcome == pb.Welcome(
        viewer_id="mine", player=1, may_play=True
    )


def test_a_spectator_may_only_resize_and_the_world_never_hears_of_it(api):
    session, untouched = api.start(), api.start()
    spectator = api.join(session, spectate=True)
    spectator.input(1, resize(50, 50))
    spectator.await_acknowledged(1)
    spectator.input(2, key("KeyW"))
    assert spectator.ending() == Code.PERMISSION_DENIED
    assert api.step(session, 1) == api.step(untouched, 1)


def test_a_pointer_is_read_against_the_frame_that_the_player_saw(api):
    session = api.start()
    viewer = api.join(session)
    viewer.input(1, key("KeyC"))
    viewer.input(2, resize(400, 200))
    api.step(session, 1, wait_for=[viewer.at(2)])

    viewer.input(3, move(1, x=120, y=20, seen=input_pb2.SeenFrame(tick=0, viewport_version=0)))
    assert position(api.step(session, 1, wait_for=[viewer.at(3)]), "mark") == pytest.approx((2, 3))
    viewer.input(4, move(1, x=120, y=20))
    assert position(api.step(session, 1, wait_for=[viewer.at(4)]), "mark") == pytest.approx((96, 4))


def test_a_stream_may_not_pile_up_more_inputs_than_one_tick_takes(direct):
    session = direct.start()
    viewer = direct.join(session)
    direct.step(session, 1)
    direct.step(session, 0, *[move(1)] * 4095)
    viewer.input(1, move(2))
    viewer.input(2, move(3))
    assert viewer.ending() == Code.RESOURCE_EXHAUSTED
    assert position(direct.step(session, 1), "tape") == (111112, 4096)


def test_a_refusal_in_the_midst_of_a_burst_is_told_or_may_be_retried(api):
    hello = pb.Hello(session_id=api.start(), viewport=VIEWPORT, viewer_id="mine")
    gap = pb.JoinRequest(input=pb.SequencedInput(sequence=2, input=move(1)))
    # A server that forwards can lose the cause in a write of its own.
    allowed = {Code.INVALID_ARGUMENT} | ({Code.UNAVAILABLE} if api.is_forwarded else set())
    for _ in range(10):
        requests = itertools.chain([pb.JoinRequest(hello=hello)], itertools.repeat(gap))
        with pytest.raises(grpc.RpcError) as caught:
            list(api.sessions.Join(requests, timeout=PATIENCE_S))
        assert caught.value.code() in allowed


def test_a_session_takes_256_viewers(direct):
    session = direct.start()
    hello = pb.Hello(session_id=session, viewport=view_pb2.Viewport(width=1, height=1))
    for _ in range(256):  # each keeps its place, since it does not leave
        list(direct.sessions.Join(iter([pb.JoinRequest(hello=hello)]), timeout=PATIENCE_S))
    with refused("RESOURCE_EXHAUSTED", "256"):
        direct.join(session, spectate=True)


def test_a_large_audience_hears_of_the_last_arrival_and_the_last_to_leave(api):
    session = api.start()
    first, *others = (api.join(session, spectate=True) for _ in range(20))
    first.await_session(lambda told: told.viewers == 20)
    others[0].leave()
    first.await_session(lambda told: told.viewers == 19)
