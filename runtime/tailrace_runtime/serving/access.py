"""Who may make each call. One that is not listed here is refused to all."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any

import grpc

from tailrace.contract.channels import AUTHORIZATION, token_in
from tailrace.contract.errors import Error, PermissionDenied
from tailrace.contract.tokens import Grant
from tailrace_runtime.serving.keyring import SERVER, Keyring

ADMINISTER = ("administer",)
AUTHOR = (*ADMINISTER, "author")
PLAY = (*AUTHOR, "play")
PREVIEW = (*AUTHOR, "preview")
ANY_TOKEN = (*PLAY, "preview")
VIEW = (*PLAY, "player", "spectator")
ANY_TOKEN_OR_TICKET = (*VIEW, "preview")

_OPEN = ("/grpc.health.v1.Health/Check", "/grpc.health.v1.Health/Watch")
_SCOPES: dict[str, dict[str, tuple[str, ...]]] = {
    "grpc.reflection.v1alpha.ServerReflection": {"ServerReflectionInfo": ANY_TOKEN},
    "tailrace.v1.ClusterService": {
        "GetCluster": ANY_TOKEN_OR_TICKET,
        "WatchCluster": ANY_TOKEN_OR_TICKET,
    },
    "tailrace.v1.SceneService": {
        "PutScene": AUTHOR,
        "UpdateScene": AUTHOR,
        "DeleteScene": AUTHOR,
        "GetAsset": (*ADMINISTER, SERVER),
        "PutAsset": ANY_TOKEN,
        "GetScene": ANY_TOKEN,
        "ListScenes": ANY_TOKEN,
    },
    "tailrace.v1.SessionService": {
        "CreateSession": PLAY,
        "CreateTicket": PLAY,
        "ListSessions": PLAY,
        "FollowSessions": PLAY,
        "Kick": PLAY,
        "CloseSession": (*PLAY, SERVER),
        "ForkSession": PLAY,
        "Step": PLAY,
        "EditWorld": PLAY,
        "GetState": PLAY,
        "FindEntities": PLAY,
        "Raycast": PLAY,
        "ReadField": PLAY,
        "SaveRecording": PLAY,
        "SetPaused": (*PLAY, "player"),
        "GetSession": VIEW,
        "Join": VIEW,
        "Watch": VIEW,
        "ReadClip": VIEW,
        "GetFrame": VIEW,
        "ReadFrame": VIEW,
        "GetLayout": VIEW,
    },
    "tailrace.v1.PlayerService": {
        "JoinOrCreate": PLAY,
        "RedeemCode": (*PLAY, SERVER),
        "Revoke": (*ADMINISTER, "play"),
        "GetLeaderboard": PLAY,
        "ExportUser": ADMINISTER,
        "EraseUser": ADMINISTER,
    },
    "tailrace.internal.ReservationService": {"Reserve": (SERVER,)},
    "tailrace.v1.PreviewService": {"Preview": PREVIEW, "PreviewBatch": PREVIEW},
    "tailrace.internal.HandoverService": {"Prepare": (SERVER,), "Take": (SERVER,)},
    "tailrace.internal.ReloadService": {"ReloadScripts": ADMINISTER},
    "tailrace.internal.RenderService": {"Link": (SERVER,)},
    "tailrace.internal.PreviewSimulationService": {"Simulate": (SERVER,)},
}


def require(grant: Grant, scopes: tuple[str, ...], what: str) -> None:
    if not grant.has(*scopes):
        holder = f"a {grant.scope}'s ticket" if grant.session else f'the scope "{grant.scope}"'
        raise PermissionDenied(f"{holder} does not allow {what}")


def header(metadata: Iterable[Any] | None, name: str) -> str:
    return next((str(value) for key, value in metadata or () if key == name), "")


def caller(keyring: Keyring, metadata: Iterable[Any] | None) -> Grant:
    return keyring.verify(token_in(header(metadata, AUTHORIZATION)))


class Access(grpc.aio.ServerInterceptor):
    """An interceptor that checks a token's scope, from the headers, before any message is read."""

    def __init__(self, keyring: Keyring, on_refusal: Callable[[str, Error], None]) -> None:
        self._keyring, self._on_refusal = keyring, on_refusal

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        method, handler = handler_call_details.method, await continuation(handler_call_details)
        if handler is None or method in _OPEN:
            return handler
        service, _, name = method[1:].partition("/")
        try:
            grant = caller(self._keyring, handler_call_details.invocation_metadata)
            require(grant, _SCOPES.get(service, {}).get(name, ()), name)
        except Error as refusal:
            self._on_refusal(method, refusal)
            return _refusing(refusal)
        return handler


def _refusing(refusal: Error) -> Any:
    async def refuse(requests: object, context: grpc.aio.ServicerContext[Any, Any]) -> None:
        await context.read()  # a client that is still writing may lose the status
        await context.abort(refusal.code, str(refusal))

    return grpc.stream_stream_rpc_method_handler(refuse)
