"""What a caller may do within its scopes: which sessions and seats, and how much."""

import contextlib
from collections.abc import AsyncIterator
from typing import Any

from cachetools import LRUCache
from google.protobuf.message import Message

from tailrace.contract.errors import PermissionDenied, ResourceExhausted, try_later
from tailrace.contract.tokens import Grant
from tailrace.v1 import session_pb2, view_pb2
from tailrace_runtime.serving import access
from tailrace_runtime.serving.grpc_server import Behaviour, Context, Handler, WrappingInterceptor
from tailrace_runtime.serving.keyring import SERVER, Keyring
from tailrace_runtime.store.connection import Store
from tailrace_runtime.store.rate_limits import RateLimits
from tailrace_runtime.store.sessions import creator_of, no_such_session
from tailrace_scene.core import limits
from tailrace_sim.service.expiry import StreamExpiry

FORWARDED = "tailrace-forwarded"
"""A header with the token of the sim server that passed a call on."""

_BURST_S = 2  # a token may spend this many seconds' calls at once
_HOUR_S = 3600
_LIMITED = (
    "/tailrace.v1.Scene",
    "/tailrace.v1.Session",
    "/tailrace.v1.PlayerService/",
    "/tailrace.v1.PreviewService/",
)


class Authorizer(WrappingInterceptor):
    """An interceptor that checks a call's first message before its handler sees it.

    The runtime's `Access` has already checked that the token's scope allows the method. This checks
    whose session and seat the message names, and the token's rate limits.
    """

    def __init__(self, keyring: Keyring, store: Store) -> None:
        super().__init__()
        self.keyring, self._store = keyring, store
        self._rate_limits = RateLimits(store)
        self._creators = LRUCache[str, str](65_536)  # an ID is never another creator's

    def caller(self, context: Context) -> Grant:
        return access.caller(self.keyring, context.invocation_metadata())

    def is_forwarded(self, context: Context) -> bool:
        token = access.header(context.invocation_metadata(), FORWARDED)
        return bool(token) and self.keyring.verify(token).has(SERVER)

    def wrap(self, method: str, handler: "Handler[Any, Any]", behaviour: Behaviour) -> Behaviour:
        if not self.keyring.secrets or not method.startswith(_LIMITED):
            return behaviour

        async def admitted(request: Any, context: Context, expiry: StreamExpiry | None) -> Any:
            grant, is_counted = self.caller(context), not self.is_forwarded(context)
            if handler.request_streaming:
                return self._admitting(grant, request, is_counted, expiry)
            if not method.endswith("Batch"):  # whose previews are admitted one by one
                await self.admit(grant, request, is_counted=is_counted)
            return request

        async def single(request: Any, context: Context) -> Any:
            return await behaviour(await admitted(request, context, None), context)

        async def stream(request: Any, context: Context) -> AsyncIterator[Any]:
            expiry = StreamExpiry(self.keyring, self.caller(context))
            request = await admitted(request, context, expiry)
            with expiry.watching():
                async with contextlib.aclosing(behaviour(request, context)) as responses:
                    async for response in expiry.limit(responses):
                        yield response

        return stream if handler.response_streaming else single

    async def admit(self, grant: Grant, request: Any, *, is_counted: bool = True) -> None:
        """Raise unless the grant allows the request. A hello is given its ticket's seat."""
        if is_counted and grant.calls_per_second is not None:
            await self._count_call(grant, grant.calls_per_second)
        if grant.has("administer", SERVER):
            return
        if isinstance(request, session_pb2.JoinRequest):
            request = request.hello
            _fit_to_ticket(grant, request)
        elif isinstance(request, session_pb2.WatchRequest):
            request = request.start
        if grant.session and _has(request, "view"):
            if request.view.debug:
                raise PermissionDenied("a ticket does not allow the debug view")
            if request.view.hud == view_pb2.HUD_MODE_NONE:
                raise PermissionDenied("a ticket does not allow a view without the screens")
        if _has(request, "session_id") and request.session_id:
            await self._check_session(grant, request.session_id)

    async def count_upload(self, grant: Grant, size: int) -> None:
        if grant.upload_mib_per_hour is None or not size:
            return
        most = grant.upload_mib_per_hour * limits.MIB
        words = f"the token may upload {grant.upload_mib_per_hour:g} MiB an hour"
        if size > most:
            raise ResourceExhausted(words)
        if wait_s := await self._rate_limits.spend(
            f"uploads:{grant.sub}", size, most / _HOUR_S, most
        ):
            raise try_later(words, wait_s)

    async def _admitting(
        self,
        grant: Grant,
        requests: AsyncIterator[Any],
        is_counted: bool,
        expiry: StreamExpiry | None,
    ) -> AsyncIterator[Any]:
        requests = aiter(requests)
        if (first := await anext(requests, None)) is not None:
            await self.admit(grant, first, is_counted=is_counted)
            yield first
            async for request in requests:
                if expiry is not None:
                    if expiry.is_over:  # even for a caller who reads none of the responses
                        return
                    if request.HasField("renewal"):
                        expiry.renew(request.renewal.token)
                yield request  # a renewal too, for the server that this one forwards to

    async def _count_call(self, grant: Grant, rate: float) -> None:
        if not rate:
            raise ResourceExhausted("the token may make 0 calls a second")
        # A ticket's holders share an account, so that spectators cannot spend a player's.
        holder = f"{grant.session}:{grant.scope}:{grant.player}" if grant.session else ""
        account = f"calls:{holder}:{grant.sub}"
        if wait_s := await self._rate_limits.spend(account, 1, rate, max(rate * _BURST_S, 1)):
            raise try_later(f"the token may make {rate:g} calls a second", wait_s)

    async def _check_session(self, grant: Grant, session_id: str) -> None:
        if grant.has("player", "spectator"):
            if session_id != grant.session:
                raise PermissionDenied("the ticket is for another session")
            return
        creator = self._creators.get(session_id) or await creator_of(self._store, session_id)
        if creator is not None:
            self._creators[session_id] = creator
        if creator != grant.sub:
            raise no_such_session(session_id)


def _has(message: Message, field: str) -> bool:
    return field in message.DESCRIPTOR.fields_by_name


def _fit_to_ticket(grant: Grant, hello: session_pb2.Hello) -> None:
    if grant.has("spectator"):
        if hello.player:
            raise PermissionDenied("the ticket is a spectator's, and opens no seat")
        hello.spectate = True
    elif grant.player and not hello.spectate:
        if hello.player not in (0, grant.player):
            raise PermissionDenied(f"the ticket is for seat {grant.player}")
        hello.player = grant.player
