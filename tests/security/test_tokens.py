"""What a token or a ticket opens, and how much."""

import json
import logging
import os
import time

import grpc
import jwt
import pytest

import tailrace
from tailrace import PreviewRequest, Viewport
from tailrace.v1 import scene_pb2, scene_pb2_grpc
from tailrace_runtime.serving.logs import _Lines
from tailrace_runtime.store.url import passwords_in, without_password
from tests.security.keys import OLD_SECRET, SECRET, token
from tests.served import POND, VIEW, start, tailrace_cli, until
from tests.worlds import ball


def test_tls_needs_the_right_authority_and_plaintext_is_refused(secured):
    address, bearer = secured.cluster.address, token("a", "play")
    with tailrace.connect(f"https://{address}/", token=bearer, tls_ca=secured.ca) as client:
        assert client.sessions() == []
    for untrusting, advice in (f"https://{address}", "TAILRACE_TLS_CA"), (address, "with https://"):
        with pytest.raises(tailrace.Unavailable, match=advice):
            tailrace.connect(untrusting, token=bearer, retry_s=0)
    with pytest.raises(tailrace.Unauthenticated, match="needs a token"):
        tailrace.connect(address, tls_ca=secured.ca)
    with pytest.raises(tailrace.InvalidArgument, match="not a token"):
        tailrace.connect(address, token=SECRET)


def test_tokens_come_from_the_command_from_any_jwt_library_and_from_the_old_secret(cluster):
    arguments = "token", "site", "--scope", "play,preview", "--expires-in", "2h", "--sessions", 5
    printed = tailrace_cli(*arguments, env=os.environ | {"TAILRACE_SECRET": SECRET}).stdout
    claims = jwt.decode(printed.strip(), SECRET, ["HS256"])
    assert claims.pop("jti")
    assert claims == {
        "sub": "site",
        "scope": "play preview",
        "sessions": 5,
        "exp": pytest.approx(time.time() + 7200, abs=60),
    }
    extras = {"iat": round(time.time()) + 600, "iss": "a site whose clock is fast", "cls": 1}
    foreign = jwt.encode({"sub": "site", "scope": "play", **extras}, SECRET)
    for bearer in printed.strip(), foreign, tailrace.make_token(OLD_SECRET, "site", ["play"]):
        assert cluster.connect(token=bearer).sessions() == []


def test_a_token_sees_and_uses_only_its_own_sessions_on_every_server(secured, client):
    scene = client.put_scene(POND)
    ours, theirs = (secured.cluster.connect(token=token(name, "play", "preview")) for name in "ab")
    session = ours.create_session(scene, mode="stepped")
    twin = session.fork()
    assert {info.id for info in ours.sessions()} == {session.id, twin.id}
    assert (theirs.sessions(), len(client.sessions())) == ([], 2)
    for sim in secured.cluster.sims:  # one of them forwards
        own, other = (
            tailrace.connect(sim.address, token=token(name, "play", "preview"), tls_ca=secured.ca)
            for name in "ab"
        )
        with own, other:
            assert own.session(session.id).join(VIEW).frame().width == 160
            with pytest.raises(tailrace.NotFound):
                other.session(session.id)
            with pytest.raises(tailrace.NotFound):
                other.preview(session)
            assert isinstance(
                next(other.previews([PreviewRequest(session)])).error, tailrace.NotFound
            )


def test_a_ticket_opens_one_role_in_one_session_until_it_expires(cluster, client):
    session, other = start(client), start(client)

    def holding(**role):
        return cluster.connect(token=session.ticket(**role)).session(session.id)

    second = holding(player=2)
    with pytest.raises(tailrace.PermissionDenied, match="seat 2"):
        second.join(VIEW, player=1)
    viewer = second.join(VIEW)
    assert (viewer.player, viewer.frame().width) == (2, 160)
    with pytest.raises(tailrace.PermissionDenied, match="debug"):
        viewer.frame(debug=True)
    assert holding(spectate=True).join(VIEW).player is None
    assert holding().join(VIEW).player == 1
    with pytest.raises(tailrace.PermissionDenied, match="another session"):
        cluster.connect(token=session.ticket()).session(other.id)

    link = session.link(player=2, expires_in_s=0.01)
    assert link.startswith(f"https://{cluster.web_url[8:]}/session/{session.id}?player=2#ticket=")
    ticket = link.partition("#ticket=")[2]
    until(lambda: time.time() > jwt.decode(ticket, options={"verify_signature": False})["exp"])
    with pytest.raises(tailrace.Unauthenticated, match="ticket has expired"):
        cluster.connect(token=ticket)


def test_a_ticket_lasts_no_longer_than_the_token_that_made_it(cluster, client):
    brief = cluster.connect(token=token("brief", "play", expires_in_s=100))
    ticket = brief.create_session(client.put_scene(POND)).ticket(expires_in_s=9999)
    assert jwt.decode(ticket, SECRET, ["HS256"])["exp"] < time.time() + 102


def test_limits_hold_across_servers_and_spare_other_tokens(secured, client):
    scene = client.put_scene({"format": 1})
    limited = token("few", "play", sessions=2)
    clients = [
        tailrace.connect(sim.address, token=limited, tls_ca=secured.ca)
        for sim in secured.cluster.sims
    ]
    first, _ = (each.create_session(scene) for each in clients)
    for attempt in first.fork, lambda: clients[1].create_session(scene):
        with pytest.raises(tailrace.ResourceExhausted, match="limit of 2 sessions"):
            attempt()
    first.close()
    clients[1].create_session(scene)
    for each in clients:
        each.close()

    hasty = token("hasty", "preview", calls_per_second=0.01)
    first, second = (
        tailrace.connect(sim.address, token=hasty, tls_ca=secured.ca)
        for sim in secured.cluster.sims
    )
    with first, second:
        first.preview(scene, Viewport(8, 8))
        with pytest.raises(tailrace.ResourceExhausted, match="calls a second") as refusal:
            second.scenes()
    assert 50 < refusal.value.retry_after_s <= 100
    assert client.scenes()


def test_a_limit_of_0_allows_nothing(cluster, client, tmp_path):
    (session := start(client)).save(tmp_path / "run.trec")
    attempts = {
        "sessions": lambda holder: holder.create_session(session.info().scene),
        "calls_per_second": lambda holder: holder.scenes(),
        "upload_mib_per_hour": lambda holder: holder.open_recording(tmp_path / "run.trec"),
    }
    for limit, attempt in attempts.items():
        with pytest.raises(tailrace.ResourceExhausted, match=" 0 ") as refusal:
            attempt(cluster.connect(token=token("none", "play", **{limit: 0})))
        assert refusal.value.retry_after_s is None
    arguments = "token", "none", "--scope", "play", "--sessions", 0
    printed = tailrace_cli(*arguments, env=os.environ | {"TAILRACE_SECRET": SECRET}).stdout
    assert jwt.decode(printed.strip(), SECRET, ["HS256"])["sessions"] == 0


def test_uploads_are_counted_by_the_byte(secured):
    headers = [("authorization", f"Bearer {token('up', 'play', upload_mib_per_hour=3)}")]
    trust = grpc.ssl_channel_credentials(secured.ca.read_bytes())
    with grpc.secure_channel(secured.cluster.address, trust) as channel:

        def upload(mib):
            chunks = [scene_pb2.PutAssetRequest(chunk=os.urandom(2**20))] * mib
            return scene_pb2_grpc.SceneServiceStub(channel).PutAsset(iter(chunks), metadata=headers)

        upload(2)
        with pytest.raises(grpc.RpcError) as refusal:
            upload(2)
    assert refusal.value.details() == "the token may upload 3 MiB an hour"


def test_the_client_hears_why_a_long_upload_was_refused(cluster, client, tmp_path):
    (tmp_path / "big.trec").write_bytes(os.urandom(12 * 2**20))
    limited = cluster.connect(token=token("small", "play", upload_mib_per_hour=2), retry_s=3)
    with pytest.raises(tailrace.ResourceExhausted, match="2 MiB an hour"):
        limited.open_recording(tmp_path / "big.trec")
    holder = cluster.connect(token=start(client).ticket(), retry_s=3)
    with pytest.raises(tailrace.PermissionDenied):
        holder.open_recording(tmp_path / "big.trec")


def test_a_costly_scene_is_refused_before_it_runs(client):
    crowd = {
        "format": 1,
        "entities": [ball(f"b{n}") | {"scripts": [{"use": "Dawdle"}]} for n in range(500)],
    }
    for attempt in client.put_scene, client.preview:
        with pytest.raises(
            tailrace.ResourceExhausted, match=r"26.1 ms a tick, with 500 bodies.*20 ms"
        ):
            attempt(crowd)


def test_pages_have_a_strict_policy_and_only_listed_origins_may_embed(client, web):
    policy = web.get("/session/x").headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    assert policy.endswith("frame-ancestors https://example.com")
    assert web.get("/").headers["content-security-policy"].endswith("frame-ancestors 'none'")
    session = start(client)
    bearer = {"authorization": f"Bearer {session.ticket()}"}
    for origin, status in ("https://example.com", 200), ("https://example.org", 403):
        assert (
            web.get(f"/api/sessions/{session.id}", headers=bearer | {"origin": origin}).status_code
            == status
        )


def test_logs_are_json_with_the_sessions_id(cluster, client):
    with start(client) as session:
        pass
    lines = [json.loads(line) for line in cluster.log().splitlines()]
    own = [(line["role"], line["message"]) for line in lines if line.get("session") == session.id]
    assert own == [("sim-server", "started from pond for local"), ("sim-server", "closed")]


def test_a_secret_that_strays_into_a_log_line_or_a_traceback_is_masked():
    url = "rediss://user:p%40ss/w@rd@host:1/0?ssl_password=two"
    assert without_password(url) == "rediss://host:1/0?ssl_"
    error = ValueError(f"{token('a', 'play')} and {url}")
    record = logging.LogRecord("a", 40, "", 0, "with %s", (SECRET,), (ValueError, error, None))
    line = json.loads(_Lines("gateway", "json", [SECRET, *passwords_in(url)]).format(record))
    assert (
        line["message"]
        == "with [secret]\nValueError: [secret] and rediss://user:[secret]@host:1/0?ssl_password=[secret]"
    )


@pytest.mark.parametrize(
    ("arguments", "secret", "cause"),
    [
        ("sim-server --listen 0.0.0.0:0", "", "--insecure"),
        ("render-worker --listen [::]:0", "", "--insecure"),
        ("gateway --metrics 0.0.0.0:0", "", "--insecure"),
        ("gateway", "short", "at least 32 characters"),
        ("gateway --tls-cert a.pem", "", "go together"),
        ("token a,b --scope play", SECRET, "no comma"),
        ("token a --scope play --expires-in 99999d", SECRET, "at most 30 years"),
        ("token a --scope paly", SECRET, 'did you mean "play"'),
    ],
)
def test_an_unsafe_or_wrong_start_is_refused(arguments, secret, cause):
    done = tailrace_cli(*arguments.split(), env=os.environ | {"TAILRACE_SECRET": secret})
    assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (1, True, False)
