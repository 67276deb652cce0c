"""Making, describing, pausing, copying and ending sessions."""

import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from tailrace.v1 import session_pb2 as pb
from tests.contract.stubs import VIEW, await_true, key, move, position, refused, resize, tape
from tests.contract.witness import witness_scene

NEED_A_WORLD = {
    "Step": lambda api, session: api.step(session, 1),
    "GetState": lambda api, session: api.state(session),
    "SetPaused": lambda api, session: api.pause(session),
    "Join": lambda api, session: api.join(session),
    "Watch": lambda api, session: api.watch(session).next(),
    "GetFrame": lambda api, session: api.frame(session),
    "ReadFrame": lambda api, session: list(
        api.sessions.ReadFrame(pb.ReadFrameRequest(session_id=session, view=VIEW))
    ),
    "ReadField": lambda api, session: list(
        api.sessions.ReadField(pb.ReadFieldRequest(session_id=session, name="any"))
    ),
    "ReadClip": lambda api, session: list(
        api.sessions.ReadClip(pb.ReadClipRequest(session_id=session, clip_id="any"))
    ),
    "FindEntities": lambda api, session: list(
        api.sessions.FindEntities(pb.FindEntitiesRequest(session_id=session))
    ),
    "Raycast": lambda api, session: api.sessions.Raycast(pb.RaycastRequest(session_id=session)),
    "GetLayout": lambda api, session: api.sessions.GetLayout(
        pb.GetLayoutRequest(session_id=session, view=VIEW)
    ),
}
NEED_NO_WORLD = {
    "GetSession": lambda api, session: api.describe(session),
    "SaveRecording": lambda api, session: api.recording(session),
    "ForkSession": lambda api, session: api.fork(session),
    "CloseSession": lambda api, session: api.end(session),
}


def codes(calls, api, session):
    found = dict.fromkeys(calls, "OK")
    for name, call in calls.items():
        try:
            call(api, session)
        except grpc.RpcError as error:
            found[name] = error.code().name
    return found


def test_a_new_session_describes_itself(api):
    scene, before_s = api.put(witness_scene()), time.time()
    made = api.create(scene="witness", mode=pb.MODE_STEPPED, seed=2**64 - 1)
    assert (made.scene, made.mode, made.seed) == (scene, pb.MODE_STEPPED, 2**64 - 1)
    assert (made.tick, made.status, made.viewers) == (0, pb.STATUS_IDLE, 0)
    assert made.server == api.owner_address
    assert before_s - 0.001 <= made.create_time.ToMilliseconds() / 1000 <= time.time() + 0.001
    assert api.describe(made.id) == made


def test_the_seed_decides_the_digest(api):
    scene = api.put(witness_scene()).revision
    sessions = [api.create(scene=scene, mode=pb.MODE_STEPPED, seed=seed) for seed in (7, 7, 8)]
    first, again, other = (api.step(session.id, 5).digest for session in sessions)
    assert first == again != other


def test_a_repeated_request_id_returns_its_session_at_any_server(api):
    fields = {"scene": api.put(witness_scene()).revision, "request_id": uuid.uuid4().hex}
    request = pb.CreateSessionRequest(mode=pb.MODE_STEPPED, **fields)
    with ThreadPoolExecutor() as pool:
        racing = pool.map(lambda stub: stub.CreateSession(request), [api.owner, api.sessions] * 2)
        (session,) = {response.session.id for response in racing}
    api.step(session, 3)
    again = api.create(mode=pb.MODE_STEPPED, **fields)
    assert (again.id, again.tick) == (session, 3)


def test_a_request_id_cannot_make_a_second_kind_of_session(direct):
    fields = {"scene": direct.put(witness_scene()).revision, "request_id": uuid.uuid4().hex}
    direct.create(seed=1, **fields)
    with refused("INVALID_ARGUMENT", "request_id"):
        direct.create(seed=2, **fields)


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({}, "INVALID_ARGUMENT"),
        ({"scene": "no-such-scene"}, "NOT_FOUND"),
        ({"recording_asset_id": "0" * 64}, "NOT_FOUND"),
        ({"scene": "witness", "mode": 9}, "INVALID_ARGUMENT"),
        ({"scene": "witness", "request_id": "x" * 65}, "INVALID_ARGUMENT"),
    ],
)
def test_a_wrong_request_makes_no_session(direct, fields, code):
    direct.put(witness_scene())
    with refused(code):
        direct.create(**fields)


def test_a_script_that_cannot_start_leaves_no_session(direct):
    scene = direct.put({"format": 1, "scripts": [{"use": "ContractFalseStart"}]}, "false-start")
    with refused("ABORTED", "off before the gun"):
        direct.create(scene=scene.revision)
    listed = direct.sessions.ListSessions(pb.ListSessionsRequest()).sessions
    assert scene not in [session.scene for session in listed]


def test_pages_list_the_clusters_sessions_in_order_of_id(api):
    ours = {api.start() for _ in range(5)}
    pages = [api.sessions.ListSessions(pb.ListSessionsRequest(page_size=2))]
    while token := pages[-1].next_page_token:
        request = pb.ListSessionsRequest(page_size=2, page_token=token)
        pages.append(api.sessions.ListSessions(request))
    listed = [session.id for page in pages for session in page.sessions]
    assert {len(page.sessions) for page in pages[:-1]} == {2}
    assert listed == sorted(set(listed))
    assert ours <= set(listed)


def test_every_call_on_a_closed_session_is_not_found(api):
    session, calls = api.start(), NEED_A_WORLD | NEED_NO_WORLD
    api.end(session)
    assert codes(calls, api, session) == dict.fromkeys(calls, "NOT_FOUND")
    assert codes(calls, api, "") == dict.fromkeys(calls, "NOT_FOUND")


def test_closing_a_session_ends_its_streams(api):
    session = api.start()
    viewer, feed = api.join(session), api.watch(session)
    feed.next()
    api.end(session)
    assert viewer.ending() == feed.ending() == grpc.StatusCode.NOT_FOUND


def test_a_script_that_raises_fails_its_own_session_and_tells_its_viewers(api):
    session, bystander = api.start(), api.start()
    viewer, feed = api.join(session, player=2), api.watch(session)
    feed.next()
    api.step(session, 4)
    with refused("ABORTED", "the witness was told to fail"):
        api.step(session, 1, key("Escape"))

    assert viewer.ending() == feed.ending() == grpc.StatusCode.ABORTED
    assert "contract_scripts.py" in viewer.responses.details()
    described = api.describe(session)
    assert (described.status, described.tick) == (pb.STATUS_FAILED, 4)
    assert "the witness was told to fail" in described.cause
    assert codes(NEED_A_WORLD, api, session) == dict.fromkeys(NEED_A_WORLD, "ABORTED")
    assert codes(NEED_NO_WORLD, api, session) == dict.fromkeys(NEED_NO_WORLD, "OK")
    assert api.step(bystander, 1).tick == 1


def test_a_live_session_runs_only_while_it_has_a_viewer(api):
    session = api.start(pb.MODE_UNSPECIFIED)
    idle = api.describe(session)
    assert (idle.mode, idle.status, idle.tick) == (pb.MODE_LIVE, pb.STATUS_IDLE, 0)

    viewer = api.join(session, spectate=True)
    assert viewer.next("session").status == pb.STATUS_RUNNING
    await_true(lambda: api.state(session).tick > 2)
    viewer.leave()
    assert api.describe(session).status == pb.STATUS_IDLE


def test_a_live_session_is_stepped_only_while_it_is_paused(api):
    session = api.start(pb.MODE_LIVE)
    viewer = api.join(session)
    with refused("FAILED_PRECONDITION", "pause"):
        api.step(session, 1)

    paused = api.pause(session)
    assert paused.status == pb.STATUS_PAUSED
    viewer.await_session(lambda told: told.status == pb.STATUS_PAUSED)
    assert api.step(session, 3).tick == paused.tick + 3

    assert api.pause(session, False).status == pb.STATUS_RUNNING
    await_true(lambda: api.state(session).tick > paused.tick + 3)


def test_a_stepped_session_cannot_be_paused(api):
    with refused("FAILED_PRECONDITION"):
        api.pause(api.start())


def test_a_fork_has_the_waiting_inputs_and_free_seats(api):
    session = api.start()
    viewer = api.join(session)
    api.step(session, 3)
    viewer.input(1, move(4))
    twin = api.fork(session, wait_for=[viewer.at(1)])
    assert (twin.tick, twin.mode, list(twin.players)) == (3, pb.MODE_STEPPED, [])

    assert api.join(twin.id).welcome.player == 1
    ours, theirs = api.step(session, 2), api.step(twin.id, 2)
    assert ours == theirs
    assert (tape(theirs), position(theirs, "door")) == (4, (1, 0))


def test_a_fork_at_an_earlier_tick_has_nothing_that_came_later(api):
    session = api.start()
    earlier = api.step(session, 2, resize(), move(1))
    api.step(session, 2, move(2))
    twin = api.fork(session, tick=2).id
    assert api.state(twin) == earlier
    assert tape(api.step(twin, 2)) == 1
    assert api.fork(session, tick=0).tick == 0
    with refused("OUT_OF_RANGE"):
        api.fork(session, tick=5)


def test_a_repeated_request_id_forks_once(api):
    session, request_id = api.start(), uuid.uuid4().hex
    first = api.fork(session, request_id=request_id)
    api.step(session, 1)
    again = api.fork(session, request_id=request_id)
    assert (again.id, again.tick) == (first.id, 0)


def test_a_recording_carries_on_from_its_last_tick_with_its_seed(api):
    session = api.create(scene=api.put(witness_scene()).revision, mode=pb.MODE_STEPPED, seed=7).id
    last = api.step(session, 70, resize(), move(5))
    recording = api.recording(session)

    opened = api.create(recording_asset_id=api.put_asset(recording), mode=pb.MODE_STEPPED, seed=1)
    assert opened.seed == 7
    assert api.state(opened.id) == last
    with refused("INVALID_ARGUMENT"):
        api.create(recording_asset_id=api.put_asset(recording[:-30]))
