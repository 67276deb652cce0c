"""What the holder of a ticket can and cannot do to a match."""

import contextlib
import queue
import uuid

import grpc
import numpy as np
import pytest

import tailrace
from tailrace import Viewport
from tailrace._frame import Frame
from tailrace.v1 import input_pb2, session_pb2_grpc, view_pb2
from tailrace.v1 import session_pb2 as pb
from tests.served import VIEW, start, until
from tests.worlds import box

EMPTY = {"format": 1, "name": "match"}
WIRE_VIEW = view_pb2.Viewport(width=160, height=120)
COVER = {
    "name": "cover",
    "modal": True,
    "elements": [{"name": "sheet", "kind": "panel", "within": "view", "background": "#0000ff"}],
}
COVERED = {
    "format": 1,
    "entities": [{"shape": box(99, 99), "color": "#ff0000"}],
    "screens": [
        {"name": "hand", "elements": [{"kind": "text", "text": "ace", "size": [50, 20]}]},
        COVER,
    ],
}


@pytest.fixture
def holding(cluster):
    return lambda session, **role: cluster.connect(token=session.ticket(**role)).session(session.id)


@pytest.fixture
def stubs(secured):
    """One for each sim server, of which one forwards."""
    trust = grpc.ssl_channel_credentials(secured.ca.read_bytes())
    with contextlib.ExitStack() as channels:
        yield [
            session_pb2_grpc.SessionServiceStub(
                channels.enter_context(grpc.secure_channel(sim.address, trust))
            )
            for sim in secured.cluster.sims
        ]


def bearing(ticket):
    return {"metadata": [("authorization", f"Bearer {ticket}")], "timeout": 60}


class Stream:
    def __init__(self, method, ticket, first):
        self.requests = queue.Queue()
        self.requests.put(first)
        self.call = method(iter(self.requests.get, None), **bearing(ticket))
        self.first = next(self.call)

    def ending(self):
        with pytest.raises(grpc.RpcError) as failure:
            list(self.call)
        self.requests.put(None)
        return failure.value.code().name


def join(stub, session, ticket, **fields):
    hello = pb.Hello(session_id=session.id, viewport=WIRE_VIEW, **fields)
    return Stream(stub.Join, ticket, pb.JoinRequest(hello=hello))


def watch(stub, session, ticket, width=160, **fields):
    view = pb.View(viewport=view_pb2.Viewport(width=width, height=120), **fields)
    begin = pb.WatchStart(session_id=session.id, view=view, encoding=view_pb2.ENCODING_RAW)
    return Stream(stub.Watch, ticket, pb.WatchRequest(start=begin))


def colors(frame):
    return {tuple(color) for color in np.unique(frame.pixels.reshape(-1, 4), axis=0).tolist()}


def test_streams_end_when_their_ticket_expires_unless_it_was_renewed(client, stubs):
    session = start(client, EMPTY)
    session.watch(VIEW).frame()  # so that the worker is warm
    brief, lasting = (session.ticket(spectate=True, expires_in_s=life) for life in (4, 600))
    renewal, lapsing, renewed = pb.Renewal(token=lasting), [], []
    for stub in stubs:
        for opening, request in (join, pb.JoinRequest), (watch, pb.WatchRequest):
            lapsing.append(opening(stub, session, brief))
            renewed.append(opening(stub, session, brief))
            renewed[-1].requests.put(request(renewal=renewal))
    assert [stream.ending() for stream in lapsing] == ["UNAUTHENTICATED"] * 4
    session.close()
    assert [stream.ending() for stream in renewed] == ["NOT_FOUND"] * 4


def test_no_other_ticket_keeps_a_seat(client, stubs):
    session, other = start(client, EMPTY), start(client, EMPTY)
    own, lesser = session.ticket(player=1), session.ticket(spectate=True)
    wrong = {lesser: "UNAVAILABLE", other.ticket(player=1): "UNAVAILABLE", "a": "UNAUTHENTICATED"}
    for ticket, ending in wrong.items():
        stream = join(stubs[0], session, own, viewer_id="me")
        stream.requests.put(pb.JoinRequest(renewal=pb.Renewal(token=ticket)))
        assert stream.ending() == ending
    for ticket in lesser, session.ticket(player=2):
        with pytest.raises(grpc.RpcError, match="does not open seat 1"):
            join(stubs[0], session, ticket, viewer_id="me")


def test_a_ticket_is_never_told_the_seed(client, stubs, web):
    session = start(client, EMPTY | {"players": 1}, mode="live", seed=1234)
    ticket = session.ticket()
    stream = join(stubs[0], session, ticket)
    told = [
        next(response.session for response in stream.call if response.HasField("session")),
        stubs[1].GetSession(pb.GetSessionRequest(session_id=session.id), **bearing(ticket)).session,
        stubs[1].SetPaused(pb.SetPausedRequest(session_id=session.id), **bearing(ticket)).session,
    ]
    assert [(each.id, each.seed) for each in told] == [(session.id, 0)] * 3
    page = web.get(f"/api/sessions/{session.id}", headers={"authorization": f"Bearer {ticket}"})
    assert (page.json()["seed"], session.info().seed) == ("0", 1234)
    session.close()
    stream.ending()


def test_a_ticket_pauses_a_game_for_one_but_not_a_match(client, holding):
    match, alone = (start(client, EMPTY | {"players": n}, mode="live") for n in (2, 1))
    holding(alone).pause()
    assert alone.info().status == "paused"
    for attempt in holding(match).pause, holding(match).resume:
        with pytest.raises(tailrace.PermissionDenied, match="one seat"):
            attempt()
    assert match.info().status == "idle"


def test_a_ticket_cannot_see_round_an_opaque_modal_screen(client, holding, stubs):
    session, blue = start(client, COVERED), {(0, 0, 255, 255)}
    assert colors(session.watch(VIEW).frame(hud=False)) == {(255, 0, 0, 255)}
    viewer = holding(session).join(Viewport(160, 120, elements={"sheet": (0, 0, 1, 1)}))
    with pytest.raises(tailrace.PermissionDenied, match="without the screens"):
        viewer.frame(hud=False)
    assert colors(viewer.frame()) == blue
    browser = watch(stubs[0], session, session.ticket(), hud=view_pb2.HUD_MODE_CLIENT)
    assert colors(Frame._from_wire([browser.first.frame])) == blue
    assert "ace" not in str(browser.first.hud)
    session.close()
    browser.ending()


@pytest.mark.parametrize("within", ["safe", "game"])
def test_a_safe_area_does_not_shrink_a_modal_screen_off_the_game(client, holding, within):
    cover = COVER | {"elements": [COVER["elements"][0] | {"within": within}]}
    session = start(client, COVERED | {"screens": [cover], "camera": {"fit": "height"}})
    for safe_area in (0, 0, 119, 159), (20.5, 30, 10.25, 7):
        frame = holding(session, spectate=True).watch(Viewport(160, 120, 1, safe_area)).frame()
        assert colors(frame) == {(0, 0, 255, 255)}
    session.close()


def test_a_seats_ticket_has_that_seats_screens_even_as_a_spectator(client, holding):
    scene = COVERED | {"screens": [COVER | {"visible": False}], "scripts": [{"use": "Blindfold"}]}
    second = holding(session := start(client, scene), player=2)
    second.join(VIEW)
    session.step()
    assert colors(session.watch(VIEW).frame()) == {(255, 0, 0, 255)}
    assert colors(second.watch(VIEW).frame()) == {(0, 0, 255, 255)}


def test_spectators_who_fill_a_session_leave_its_seats_open(client, stubs, holding):
    session = start(client, EMPTY)
    for _ in range(256):  # each keeps its place for a while after its stream has ended
        hello = pb.Hello(session_id=session.id, viewport=WIRE_VIEW, spectate=True)
        ticket = client._inner._connection.credentials.token  # a ticket's rate would be slow
        list(stubs[0].Join(iter([pb.JoinRequest(hello=hello)]), **bearing(ticket)))
    with pytest.raises(tailrace.ResourceExhausted, match="256 viewers"):
        holding(session, spectate=True).watch(VIEW)
    assert [holding(session).join(VIEW).player for _ in range(2)] == [1, 2]


def test_spectators_leave_players_some_of_a_workers_streams(client, stubs, holding):
    session, streams = start(client, EMPTY), []
    ticket = session.ticket(spectate=True)
    with pytest.raises(grpc.RpcError, match="worker is full"):
        for width in range(10, 19):  # the worker takes 8
            streams.append(watch(stubs[0], session, ticket, width))
    assert next(holding(session).join(VIEW).frames()).width == 160
    session.close()
    assert {stream.ending() for stream in streams} == {"NOT_FOUND"}


def renewed(stub, session, old, new):
    stream = join(stub, session, old)
    stream.requests.put(pb.JoinRequest(renewal=pb.Renewal(token=new)))
    key = input_pb2.Input(key={"code": "KeyA", "down": True})
    stream.requests.put(pb.JoinRequest(input=pb.SequencedInput(sequence=1, input=key)))
    next(response for response in stream.call if response.acknowledged)
    return stream


def resumed(stub, session, old, new):
    join(stub, session, old, viewer_id=old[-20:]).call.cancel()
    return join(stub, session, new, viewer_id=old[-20:])


@pytest.mark.parametrize("changed", [renewed, resumed])
def test_a_players_latest_ticket_is_the_one_that_counts(client, stubs, changed):
    session = start(client, EMPTY | {"players": 2})
    for stub in stubs:
        old, new = ([session.ticket(player=seat) for seat in (1, 2)] for _ in range(2))
        streams = [changed(stub, session, *tickets) for tickets in zip(old, new, strict=True)]
        client.revoke(old[0]), client.revoke(new[1])
        until(lambda: session.info().players == (1,), 10)  # sooner than a seat is held for
        session.kick(player=1)
        for stream in streams:
            stream.ending()
        until(lambda new=new: is_refused(stubs[0], session, new[0]), 10)


def is_refused(stub, session, ticket):
    try:
        stub.GetSession(pb.GetSessionRequest(session_id=session.id), **bearing(ticket))
    except grpc.RpcError as error:
        return error.code() == grpc.StatusCode.UNAUTHENTICATED
    return False


@pytest.mark.parametrize("is_away", [False, True])
def test_revoking_frees_a_seat_whichever_server_its_player_came_by(client, stubs, is_away):
    session = start(client, EMPTY | {"players": 4})
    users = [uuid.uuid4().hex for _ in range(4)]
    tickets = [session.ticket(user=user) for user in users]
    streams = [join(stub, session, it) for stub, it in zip(stubs * 2, tickets, strict=True)]
    for stream in streams * is_away:
        stream.call.cancel()
    for ticket, user in zip(tickets[:2], users[2:], strict=True):
        client.revoke(ticket), client.revoke(user=user)
    until(lambda: session.info().players == (), 10)
