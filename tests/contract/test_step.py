"""Step, GetState and ReadField."""

import math

import numpy as np
import pytest

from tailrace.v1 import input_pb2, state_pb2
from tailrace.v1 import session_pb2 as pb
from tests.contract.stubs import (
    MIB,
    PATIENCE_S,
    await_true,
    key,
    move,
    position,
    refused,
    resize,
    step_request,
    tape,
)

LONG_TICKS = 2000  # 40 s while Space is held, and a moment once it is let go


def test_a_step_applies_the_inputs_that_it_carries_in_order(api):
    session = api.start()
    state = api.step(session, 2, resize(), move(3), move(1), move(2, x=120, y=20))
    assert (state.tick, tape(state)) == (2, 312)
    assert position(state, "mark") == pytest.approx((2, 3))
    assert api.state(session) == state


def test_a_step_of_no_ticks_leaves_its_inputs_for_the_next_and_those_go_first(api):
    session = api.start()
    waiting = api.step(session, 0, resize(), move(1))
    assert (waiting.tick, tape(waiting)) == (0, 0)
    assert tape(api.step(session, 1, move(2))) == 12


def test_a_resize_joins_an_empty_seat_and_the_player_stays(api):
    session = api.start()
    api.step(session, 1, resize(), player=2)
    state = api.step(session, 5, move(6), player=2)
    assert (position(state, "door"), tape(state)) == ((1, 0), 6)


@pytest.mark.parametrize(
    ("player", "wrong"),
    [
        (1, input_pb2.Input()),
        (1, key("")),
        (1, move(2, x=math.nan)),
        (1, move(2, y=math.inf)),
        (1, input_pb2.Input(pointer=input_pb2.Pointer(x=1, y=1))),
        (1, resize(0, 100)),
        (2, move(2)),
        (3, resize()),
    ],
    ids=["empty", "no code", "nan", "inf", "no action", "no width", "no viewport", "no seat"],
)
def test_a_step_with_one_wrong_input_applies_nothing(direct, player, wrong):
    session, untouched = direct.start(), direct.start()
    request = step_request(session, 1, resize(), move(1))
    request.inputs.add(player=player, input=wrong)
    with refused("INVALID_ARGUMENT"):
        direct.sessions.Step(request)
    assert direct.step(session, 1) == direct.step(untouched, 1)


def test_a_step_of_over_a_million_ticks_is_refused(api):
    session = api.start()
    with refused("INVALID_ARGUMENT", "1,000,000"):
        api.step(session, 1_000_001)
    assert api.state(session).tick == 0


def test_a_player_may_have_4096_inputs_waiting_for_one_tick(api):
    session = api.start()
    api.step(session, 1, resize())
    api.step(session, 0, *[move(1)] * 4096)
    with refused("RESOURCE_EXHAUSTED", "4096"):
        api.step(session, 0, move(2))
    assert position(api.step(session, 1, resize(), player=2), "tape") == (111111, 4096)
    assert tape(api.step(session, 1, move(2))) == 111112


def test_a_retry_never_steps_twice(api):
    session, request_id = api.start(), "x" * 64
    first = api.step(session, 3, resize(), move(7), request_id=request_id)
    assert api.step(session, 3, resize(), move(7), request_id=request_id) == first
    after = api.step(session, 1)
    assert (after.tick, tape(after)) == (4, 7)
    with refused("INVALID_ARGUMENT", "64"):
        api.step(session, 1, request_id=request_id + "x")


def test_a_session_remembers_its_last_32_request_ids(api):
    session = api.start()
    for number in range(32):
        api.step(session, 1, request_id=str(number))
    assert api.step(session, 1, request_id="0").tick == 32


def test_steps_on_one_session_run_one_after_another(api):
    request = step_request(api.start(), 100)
    calls = [api.sessions.Step.future(request, timeout=PATIENCE_S) for _ in range(5)]
    assert sorted(call.result().state.tick for call in calls) == [100, 200, 300, 400, 500]


def test_a_cancelled_step_stops_and_its_request_id_runs_only_the_rest(api):
    session = api.start()
    request = step_request(session, LONG_TICKS, resize(), move(7), key("Space"), request_id="long")
    call = api.sessions.Step.future(request)
    await_true(lambda: api.state(session).tick > 0)
    call.cancel()

    stopped = api.step(session, 0, key("Space", down=False))
    assert 0 < stopped.tick < LONG_TICKS
    assert api.step(session, 1).tick == stopped.tick + 1
    finished = api.sessions.Step(request, timeout=PATIENCE_S).state
    assert (finished.tick, tape(finished)) == (LONG_TICKS, 7)


def test_a_step_stops_when_its_deadline_passes(api):
    session = api.start()
    api.step(session, 1, key("Space"))
    with refused("DEADLINE_EXCEEDED"):
        api.step(session, 1_000_000, timeout=0.2)
    stopped = api.step(session, 0)
    assert api.step(session, 1).tick == stopped.tick + 1 < LONG_TICKS


def test_a_long_step_starves_no_other_session(api):
    busy, other = api.start(), api.start()
    call = api.sessions.Step.future(step_request(busy, 1_000_000))
    await_true(lambda: api.state(busy).tick > 0)
    assert api.step(other, 100).tick == 100
    assert not call.done()

    api.end(busy)
    with refused("NOT_FOUND"):
        call.result(PATIENCE_S)


def test_a_state_has_the_named_entities_by_path_and_in_the_world(direct):
    ball = {
        "name": "ball",
        "shape": {"kind": "circle", "radius": 1},
        "body": {"kind": "kinematic", "velocity": [3, 0]},
    }
    torch = {"name": "torch", "position": [2, 0], "rotation_deg": 15}
    room = {"name": "room", "position": [1, 0], "rotation_deg": 90, "children": [torch]}
    entities = [room, {"children": [{"name": "stray"}]}, ball]
    state = direct.step(direct.start(entities=entities, scripts=[]), 30)

    found = {entity.path: entity for entity in state.entities}
    assert list(found) == ["room", "room/torch", "#1/stray", "ball"]
    assert position(state, "room/torch") == pytest.approx((1, 2))
    assert found["room/torch"].rotation_deg == pytest.approx(105)
    assert position(state, "ball") == pytest.approx((1.5, 0))
    assert (found["ball"].velocity.x, found["room"].velocity.x) == (3, 0)


def test_a_filter_leaves_parts_of_a_state_out(api):
    session, only = api.start(), state_pb2.StateFilter
    whole = api.state(session)
    picked = api.step(
        session, 0, filter=only(entities=["box"], omit_digest=True, omit_scripts=True)
    )
    assert picked == state_pb2.State(entities=[whole.entities[-1]])
    assert int(whole.digest, 16)
    assert api.state(
        session, filter=only(omit_entities=True, omit_scripts=True)
    ) == state_pb2.State(digest=whole.digest)
    with refused("NOT_FOUND", "boxx"):
        api.state(session, filter=only(entities=["boxx"]))


def test_a_field_comes_in_chunks_that_join_into_rows_from_the_top(api):
    field = {"cells": [800, 400], "rect": [-4, -2, 4, 2], "distance": {"layers": ["default"]}}
    disc = {"position": [1, 1], "shape": {"kind": "circle", "radius": 0.5}}
    session = api.start(entities=[disc], scripts=[], fields={"gap": field})
    api.step(session, 2)
    parts = list(api.sessions.ReadField(pb.ReadFieldRequest(session_id=session, name="gap")))

    assert {(p.tick, p.width, p.height, p.channels) for p in parts} == {(2, 800, 400, 1)}
    assert max(len(part.chunk) for part in parts) <= MIB
    values = np.frombuffer(b"".join(part.chunk for part in parts), "<f4").reshape(400, 800)
    x, y = np.meshgrid(np.linspace(-3.995, 3.995, 800), np.linspace(1.995, -1.995, 400))
    np.testing.assert_allclose(values, np.minimum(np.hypot(x - 1, y - 1) - 0.5, 4), atol=0.004)
    with refused("NOT_FOUND", "gapp"):
        list(api.sessions.ReadField(pb.ReadFieldRequest(session_id=session, name="gapp")))
