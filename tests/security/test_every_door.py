"""Every call and every route, with every kind of caller."""

import importlib
import json
import pkgutil
import re
import ssl

import grpc
import jwt
import pytest
from starlette.routing import Mount, WebSocketRoute

import tailrace.internal
import tailrace.v1
from tailrace_gateway.gateway import application
from tailrace_runtime.serving.keyring import Keyring
from tests.security.keys import SECRET, token
from tests.served import start
from tests.tls_socket import exchange

VIEWING = {
    "GetCluster",
    "WatchCluster",
    "GetSession",
    "Join",
    "Watch",
    "GetFrame",
    "ReadFrame",
    "GetLayout",
    "ReadClip",
}
ANY_TOKEN = {
    "GetCluster",
    "WatchCluster",
    "ServerReflectionInfo",
    "PutAsset",
    "GetScene",
    "ListScenes",
}
PLAYING = {
    "CreateSession",
    "CreateTicket",
    "ListSessions",
    "CloseSession",
    "ForkSession",
    "SetPaused",
    "Step",
    "EditWorld",
    "GetState",
    "FindEntities",
    "Raycast",
    "ReadField",
    "SaveRecording",
    "JoinOrCreate",
    "RedeemCode",
    "GetLeaderboard",
    "FollowSessions",
    "Kick",
}
AUTHORING = {"PutScene", "UpdateScene", "DeleteScene"}
ALLOWED = {
    "preview": ANY_TOKEN | {"Preview", "PreviewBatch"},
    "play": ANY_TOKEN | VIEWING | PLAYING | {"Revoke"},
    "author": ANY_TOKEN | VIEWING | PLAYING | AUTHORING | {"Preview", "PreviewBatch"},
    "player": VIEWING | {"SetPaused"},
    "spectator": VIEWING,
    "server": {
        "Prepare",
        "Take",
        "Link",
        "Simulate",
        "GetAsset",
        "Reserve",
        "RedeemCode",
        "CloseSession",
    },
}
ALLOWED["administer"] = (
    ALLOWED["play"] | ALLOWED["author"] | {"GetAsset", "ExportUser", "EraseUser"}
)


def every_method():
    yield "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
    for package in tailrace.v1, tailrace.internal:
        for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            if found.name.endswith("_pb2"):
                for service in importlib.import_module(
                    found.name
                ).DESCRIPTOR.services_by_name.values():
                    yield from (f"/{service.full_name}/{method.name}" for method in service.methods)


def every_route(routes=None, prefix=""):
    for route in routes or application(None, None, Keyring(), None, None).routes:
        if isinstance(route, Mount) and route.routes:
            yield from every_route(route.routes, route.path)
        elif isinstance(route, Mount):
            yield "GET", f"{route.path}/favicon.svg"
        else:
            method = "WS" if isinstance(route, WebSocketRoute) else min(route.methods)
            yield method, prefix + route.path


@pytest.fixture
def callers(client):
    session = start(client)
    claims = {"sub": "x", "scope": "administer"}
    return {
        **{scope: token("walker", scope) for scope in ("administer", "play", "preview", "author")},
        "player": session.ticket(),
        "spectator": session.ticket(spectate=True),
        "server": Keyring([SECRET]).server_token(),
        "nobody": "",
        "garbled": "a.b.c",
        "forged": jwt.encode(claims, "another secret, which is also long enough"),
        "unsigned": jwt.encode(claims, None, "none"),
        "expired": jwt.encode(claims | {"exp": 1}, SECRET),
        "revoked": token("lost", "administer"),
    }


def status_of(channel, method, bearer):
    """Of a call with one empty message."""
    headers = [("authorization", f"Bearer {bearer}")] if bearer else []
    call = channel.stream_stream(method)(iter([b""]), metadata=headers, timeout=30)
    try:
        next(call, None)
        return grpc.StatusCode.OK
    except grpc.RpcError as failure:
        return failure.code()
    finally:
        call.cancel()


def test_every_call_is_refused_unless_the_callers_scope_allows_it(secured, callers):
    trust = grpc.ssl_channel_credentials(secured.ca.read_bytes())
    sim, worker = secured.cluster.sims[0], secured.cluster.workers[0]
    with (
        grpc.secure_channel(sim.address, trust) as to_sim,
        grpc.secure_channel(worker.address, trust) as to_worker,
    ):
        statuses = {
            (name, method.rpartition("/")[2]): status_of(
                to_worker if "Render" in method else to_sim, method, bearer
            )
            for method in every_method()
            if "Reload" not in method  # it is served only under --watch
            for name, bearer in callers.items()
        }
        assert status_of(to_sim, "/grpc.health.v1.Health/Check", "") == grpc.StatusCode.OK
    assert len(statuses) >= 32 * len(callers)
    refusals = grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.PERMISSION_DENIED
    for (name, method), status in statuses.items():
        if method in ALLOWED.get(name, ()):
            assert status not in (*refusals, grpc.StatusCode.UNIMPLEMENTED), (name, method)
        else:
            assert status == refusals[name in ALLOWED], (name, method)


def test_every_route_is_refused_unless_it_is_open_or_the_callers_scope_allows_it(
    secured, callers, web
):
    def status(method, path, bearer):
        if method != "WS":
            headers = {"authorization": f"Bearer {bearer}"} if bearer else {}
            return web.request(method, re.sub("{.*}", "x", path), headers=headers).status_code
        trust, offered = ssl.create_default_context(cafile=secured.ca), ["tailrace", bearer]
        url = secured.cluster.web_url.replace("http", "ws") + path
        is_let_in = bearer in map(
            callers.get, ("administer", "play", "author", "player", "spectator")
        )
        [error] = exchange(
            url, trust, ["nonsense"] * is_let_in, subprotocols=offered if bearer else None
        )
        code = json.loads(error.removeprefix("error"))["code"]
        return {"UNAUTHENTICATED": 401, "PERMISSION_DENIED": 403}.get(code, 400)

    open_to_all = {
        "/",
        "/play/{scene:path}",
        "/live/{scene:path}",
        "/match/{scene:path}",
        "/session/{session}",
        "/join",
        "/join/{code}",
        "/api/join",
        "/player.js",
        "/healthz",
        "/static/favicon.svg",
    }
    # The others name a session that is not the ticket's.
    for_tickets = {"/api/stream", "/api/files/{id}", "/api/clips/{id}"}
    for_any_token = {"/api/scenes", "/api/progress"}
    for method, path in every_route():
        found = {name: status(method, path, bearer) for name, bearer in callers.items()}
        let_in = {name for name, code in found.items() if code not in (401, 403)}
        if path in open_to_all:
            assert let_in == set(callers), path
        elif path.startswith("/preview"):
            assert not let_in, path  # only a signature opens these
        else:
            wanted = {"administer", "play", "author"} | (
                {"preview"} if path in for_any_token else set()
            )
            assert let_in == wanted | ({"player", "spectator"} if path in for_tickets else set()), (
                path
            )
    assert (
        web.get(
            "/api/unlisted", headers={"authorization": f"Bearer {callers['administer']}"}
        ).status_code
        == 404
    )
