"""Keeps other web sites from using the gateway through a visitor's browser."""

import ipaddress
import re
from collections.abc import Sequence

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HOST_HEADER = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d{1,5})?", re.ASCII)

_CONTENT_SECURITY_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # makes innerHTML throw, so text cannot become markup
)
_RESPONSE_HEADERS = {
    "content-security-policy": "; ".join(_CONTENT_SECURITY_POLICY),
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",  # so that a page never mixes the modules of two releases
}


class Guard:
    """Checks Host and Origin on the way in, and adds the security headers on the way out."""

    def __init__(self, application: ASGIApp, hosts: Sequence[str]) -> None:
        self._application = application
        self._hosts = {"localhost", *(host.lower().strip("[]") for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        answer = self._application if refusal is None else PlainTextResponse(refusal, 403)
        await answer(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        # A site that points its own name at this address is same-origin with it (DNS rebinding).
        if not self._is_ours(host):
            return f'This gateway does not answer to the host name "{host}".\n'

        only_reads = scope["type"] == "http" and scope["method"] in ("GET", "HEAD")
        # Browsers always give an Origin here. A program that gives none could as well forge one.
        origin = headers.get("origin")
        if only_reads or origin is None or origin.lower() in (f"http://{host}", f"https://{host}"):
            return None
        return f'Pages from "{origin}" may not use this gateway.\n'

    def _is_ours(self, host: str) -> bool:
        parts = _HOST_HEADER.fullmatch(host)
        if parts is None:
            return False
        name = parts["ipv6"] or parts["name"]
        try:
            return name in self._hosts or ipaddress.ip_address(name).is_loopback
        except ValueError:
            return False
