"""Nobody passes for another user, and a join code opens one session."""

import json
import ssl

import jwt
import pytest

import tailrace
from tests.security.keys import SECRET, token
from tests.served import party, start
from tests.tls_socket import exchange


def joined(session):
    return [line[1:3] for line in session.step().scripts["Party"]["joined"]]


def test_a_ticket_gives_the_name_and_the_user_and_its_holder_can_choose_no_user(cluster, client):
    session = start(client, party())

    def holding(ticket):
        return cluster.connect(token=ticket).session(session.id)

    named, bare = session.ticket(name="Zoë", user="u-17"), session.ticket()
    for ticket in named, bare:
        with pytest.raises(tailrace.PermissionDenied, match="which user"):
            holding(ticket).join(user="u-18")
    holding(named).join(name="Other"), holding(bare).join(name="Own")
    claims = {"sub": "site", "scope": "player", "session": session.id, "user": 19}
    holding(jwt.encode(claims, SECRET)).join()
    assert joined(session) == [["Zoë", "u-17"], ["Own", None], ["Player 3", "19"]]


def test_a_page_cannot_name_a_user_whatever_its_token(secured, client):
    hello = {"sessionId": start(client, party()).id, "user": "u-17"}
    [error] = exchange(
        secured.cluster.web_url.replace("http", "ws") + "/api/stream",
        ssl.create_default_context(cafile=secured.ca),
        [f"join {json.dumps({'hello': hello})}"],
        subprotocols=["tailrace", token("guests", "administer")],
    )
    assert "only a ticket can say which user" in error


def test_a_code_gives_anyone_a_ticket_for_its_session_alone(cluster, client, web):
    scene = client.put_scene(party(keys={"join_code": True}))
    site, rival = (cluster.connect(token=token(name, "play")) for name in ("site", "rival"))
    session, other = site.create_session(scene), site.create_session(scene)
    code = session.info().code
    found = web.post("/api/join", params={"code": code}).json()
    guest = cluster.connect(token=found["ticket"])
    assert (
        guest.session(found["session"]["id"]).join().player == 1 and found["session"]["seed"] == "0"
    )
    with pytest.raises(tailrace.PermissionDenied):
        guest.session(other.id)
    with pytest.raises(tailrace.NotFound):
        rival.session_by_code(code)
    watcher = cluster.connect(token=session.ticket(spectate=True))
    assert watcher.session(session.id).info().code is None
    assert site.join_or_create(scene).id != rival.join_or_create(scene).id

    guesses = [
        web.post("/api/join", params={"code": "AAAAAA"}, headers={"x-forwarded-for": f"10.0.0.{n}"})
        for n in range(20)
    ]
    refusals = [guess for guess in guesses if guess.status_code == 429]
    assert guesses[0].status_code == 404 and int(refusals[0].headers["retry-after"]) <= 6
