"""Whom a request is from. The gateway calls sim servers with that caller's token, not its own."""

from dataclasses import dataclass, field

from starlette.requests import HTTPConnection
from starlette.types import Scope

from tailrace.contract.channels import Headers, bearer
from tailrace.contract.tokens import Grant
from tailrace_runtime.serving.tracing import trace_headers

PROTOCOL = "tailrace"
"""A page cannot give a WebSocket a header, so it offers this protocol and then its token."""


@dataclass(frozen=True)
class Caller:
    token: str = field(repr=False)
    grant: Grant

    @property
    def headers(self) -> Headers:
        return (*bearer(self.token), *trace_headers())


def caller_of(request: HTTPConnection) -> Caller:
    """The caller that the guard authenticated. Only for routes that need a token."""
    caller: Caller = request.scope["auth"]
    return caller


def offered_token(scope: Scope) -> str:
    match scope.get("subprotocols"):
        case [first, token] if first == PROTOCOL:
            return str(token)
    return ""
