"""Kicking and revoking, on every server and with no restart."""

import uuid

import jwt
import pytest

import tailrace
from tailrace._blocking import connect_with
from tests.security.keys import SECRET, token
from tests.served import party, start, tailrace_in_process, until

REFUSED = tailrace.Unauthenticated, tailrace.PermissionDenied


@pytest.fixture
def match(cluster, client):
    """A site's token and client, and a live session of its own."""
    text = token(f"site {uuid.uuid4().hex[:6]}", "play")
    site = cluster.connect(token=text)
    return text, site, site.create_session(client.put_scene(party()))


def joining(cluster, session, ticket):
    return cluster.connect(token=ticket).session(session.id).join()


def check_put_out(viewer, session, players):
    with pytest.raises(REFUSED):
        viewer.receive(timeout_s=60)
    until(lambda: session.info().players == players, 20)  # sooner than a seat is held for


def is_refused_everywhere(cluster, web, text):
    credentials = cluster.connect()._inner._connection.credentials
    for sim in cluster.sims:
        try:
            connect_with([sim.address], type(credentials)(text, credentials.tls), 5).close()
            return False
        except tailrace.Unauthenticated:
            pass
    return web.get("/api/progress", headers={"authorization": f"Bearer {text}"}).status_code == 401


def test_a_kick_frees_the_seat_and_spends_a_ticket_that_was_the_players_own(cluster, web, match):
    _, _, session = match
    own, common = session.ticket(user="rude"), session.ticket()
    viewers = [joining(cluster, session, ticket) for ticket in (own, common, common)]
    session.kick(player=1), session.kick(player=2)
    for viewer in viewers[:2]:
        check_put_out(viewer, session, (3,))
    until(lambda: is_refused_everywhere(cluster, web, own))
    with pytest.raises(tailrace.NotFound, match="seat 1 is empty"):
        session.kick(player=1)
    again = joining(cluster, session, session.ticket(user="rude"))
    assert (again.player, joining(cluster, session, common).player) == (1, 2)


def test_a_kicked_player_leaves_the_world_even_in_a_fork(client):
    session = start(client, party())
    session.join(user="forked")
    session.step()
    fork = session.fork()
    fork.kick(player=1)
    fork.step()
    fork.join()
    assert len(fork.step().scripts["Party"]["joined"]) == 2


def test_revoking_a_ticket_leaves_its_twin(cluster, web, match):
    _, site, session = match
    tickets = [session.ticket(), session.ticket()]
    viewers = [joining(cluster, session, ticket) for ticket in tickets]
    with pytest.raises(tailrace.PermissionDenied):
        cluster.connect(token=token("rival", "play")).revoke(tickets[0])
    with pytest.raises(tailrace.InvalidArgument, match="nothing to revoke"):
        site.revoke(tickets[0][:-9])
    site.revoke(tickets[0])
    check_put_out(viewers[0], session, (2,))
    until(lambda: is_refused_everywhere(cluster, web, tickets[0]))
    until(lambda: "refused GetCluster: UNAUTHENTICATED" in cluster.log())


def test_a_sites_revoked_user_can_join_only_others_sessions_until_it_is_lifted(
    cluster, client, match
):
    _, site, session = match
    user = f"cheat {uuid.uuid4().hex[:6]}"
    viewers = [joining(cluster, session, session.ticket(user=user)), session.join(user=user)]
    site.revoke(user=user)
    for viewer in viewers:
        check_put_out(viewer, session, ())
    with pytest.raises(REFUSED):
        joining(cluster, session, session.ticket(user=user))
    elsewhere = start(client, party())
    viewer = elsewhere.join(user=user)
    client.revoke(user=user)
    check_put_out(viewer, elsewhere, ())
    site.revoke(user=user, lift=True), client.revoke(user=user, lift=True)

    def may_join():
        try:
            return session.join(user=user).player
        except tailrace.PermissionDenied:
            return None

    until(may_join)


def test_a_revoked_token_takes_its_tickets_and_addresses_and_a_name_takes_all(
    cluster, client, web, match, secured, monkeypatch
):
    text, _, session = match
    name = jwt.decode(text, SECRET, ["HS256"])["sub"]
    viewer, seen = joining(cluster, session, session.ticket()), client.session(session.id)
    replacement = token(name, "play", "preview")
    address = cluster.connect(token=replacement).preview_url(seen)
    client.revoke(text)
    check_put_out(viewer, seen, ())
    until(lambda: is_refused_everywhere(cluster, web, text))
    assert web.get(address).status_code == 200

    monkeypatch.setenv("TAILRACE_TOKEN", token("ops", "administer"))
    monkeypatch.setenv("TAILRACE_TLS_CA", str(secured.ca))
    tailrace_in_process(
        "revoke", "--name", name, "--server", f"https://{cluster.address}", check=True
    )
    until(lambda: is_refused_everywhere(cluster, web, replacement))
    assert web.get(address).status_code == 401


def test_a_token_follows_only_its_own_sessions(client, match):
    _, site, session = match
    start(client, party()).close()
    session.close()
    events = [(it.kind, it.session.id) for it in site.follow_sessions(wait=False)]
    assert events == [("started", session.id), ("closed", session.id)]
