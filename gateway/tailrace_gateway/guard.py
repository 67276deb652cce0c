"""Decides which requests get in, and adds the security headers on the way out."""

import ipaddress
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from prometheus_client import Counter
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket

from tailrace.contract.channels import AUTHORIZATION, token_in
from tailrace.contract.errors import Error, NotFound, PermissionDenied
from tailrace_gateway.callers import Caller, offered_token
from tailrace_gateway.failures import error_response
from tailrace_gateway.origins import HOST_HEADER, is_foreign
from tailrace_gateway.relay import refuse
from tailrace_gateway.rules import Rule, rule_for
from tailrace_runtime.serving.access import require
from tailrace_runtime.serving.keyring import Keyring
from tailrace_runtime.serving.refusals import log_refusal
from tailrace_runtime.serving.tracing import TRACEPARENT, annotate, span

_CONTENT_SECURITY_POLICY = "; ".join(
    (
        "default-src 'none'",
        "script-src 'self'",
        "style-src 'self'",
        "img-src 'self'",
        "media-src 'self'",
        "font-src 'self'",
        "connect-src 'self'",
        "base-uri 'none'",
        "form-action 'none'",
        "require-trusted-types-for 'script'",  # makes innerHTML throw: text cannot become markup
    )
)
_RESPONSE_HEADERS = {
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",  # so that a page never mixes the modules of two releases
}
_PREFLIGHT_HEADERS = {
    "access-control-allow-headers": AUTHORIZATION,
    "access-control-max-age": "7200",
}
_RESPONSES = Counter("tailrace_http_responses", "By the path's first part.", ["route", "status"])


class Guard:
    def __init__(
        self, application: ASGIApp, hosts: Sequence[str], origins: Sequence[str], keyring: Keyring
    ) -> None:
        self._application, self._keyring = application, keyring
        self._hosts = {"localhost", *(host.lower().strip("[]") for host in hosts)}
        self._origins = set(origins)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        rule = rule_for(scope["path"])
        route = scope["path"].split("/")[1] if rule else "other"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._add_headers(MutableHeaders(scope=message), rule or Rule())
                annotate("http.response.status_code", message["status"])
                _RESPONSES.labels(route, message["status"]).inc()
            await send(message)

        try:
            answer = self._own_response(scope, rule)
        except Error as refusal:
            log_refusal(f"{scope['path'][:80]!r}", refusal)
            if scope["type"] == "websocket":  # a page cannot read the status of a refused one
                await refuse(WebSocket(scope, receive, send), refusal)
                return
            answer = error_response(refusal, Headers(scope=scope))
        with self._span(scope, route):
            await (answer or self._application)(scope, receive, send_with_headers)

    @staticmethod
    def _span(scope: Scope, route: str) -> AbstractContextManager[None]:
        """For the routes that call a sim server. The rest of an address may hold a signature."""
        if scope["type"] != "http" or route not in ("api", "preview"):
            return nullcontext()
        parent = Headers(scope=scope).get(TRACEPARENT, "")
        return span(f"{scope['method']} /{route}", parent, "SERVER")

    def _own_response(self, scope: Scope, rule: Rule | None) -> Response | None:
        """The guard's own response, or None to let the request in. Raises Error to refuse it."""
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        # A site that points its own name at this address is same-origin with it (DNS rebinding).
        # With a secret that gains it nothing, and a CDN may use any name.
        if not self._keyring.secrets and not self._is_allowed_host(host):
            words = f'This gateway does not answer to the host name "{host}".\n'
            return PlainTextResponse(words, 403)
        if rule is None:
            if scope["type"] == "http" and rule_for(scope["path"].rstrip("/")):
                path, query = scope["raw_path"].rstrip(b"/"), scope["query_string"]
                return RedirectResponse((path + b"?" * bool(query) + query).decode("latin-1"), 308)
            return error_response(NotFound("there is nothing at this address"), headers)
        if scope.get("method") == "OPTIONS":  # the real request is then told why it is refused
            return Response(None, 204, _PREFLIGHT_HEADERS)
        if words := self._origin_refusal(headers, rule):
            return error_response(PermissionDenied(words), headers)
        if rule.scopes is not None:
            token = token_in(headers.get(AUTHORIZATION, "")) or offered_token(scope)
            grant = self._keyring.verify(token)
            require(grant, rule.scopes, "this")
            scope["auth"] = Caller(token if self._keyring.secrets else "", grant)
        return None

    def _origin_refusal(self, headers: Headers, rule: Rule) -> str:
        is_public = rule.sites == "any" or (rule.is_signed and self._keyring.secrets)
        if is_public or not is_foreign(headers):
            return ""
        origin = headers["origin"].lower()
        if not self._origins & {origin, "*"}:
            return (
                f"Pages from {origin} may not use this gateway. "
                f"Its operator can start it with --allow-origin {origin}"
            )
        return "" if rule.sites == "allowed" else f"Pages from {origin} may only play."

    def _add_headers(self, headers: MutableHeaders, rule: Rule) -> None:
        framers = " ".join(sorted(self._origins)) if rule.may_be_framed else ""
        ancestors = f"frame-ancestors {framers}" if framers else "frame-ancestors 'none'"
        headers["content-security-policy"] = f"{_CONTENT_SECURITY_POLICY}; {ancestors}"
        for name, value in _RESPONSE_HEADERS.items():
            headers.setdefault(name, value)
        # A page of an origin that is not allowed gets only a refusal to read.
        if rule.sites != "own":
            headers["access-control-allow-origin"] = "*"
            if not (rule.is_signed and self._keyring.secrets):
                headers.add_vary_header("origin")
        is_lent = self._origins and rule.sites == "allowed" and rule.scopes is None
        if rule.sites == "any" or rule.is_signed or is_lent or framers:
            headers["cross-origin-resource-policy"] = "cross-origin"

    def _is_allowed_host(self, host: str) -> bool:
        parts = HOST_HEADER.fullmatch(host)
        if parts is None:
            return False
        name = parts["ipv6"] or parts["name"]
        try:
            return name in self._hosts or ipaddress.ip_address(name).is_loopback
        except ValueError:
            return False
