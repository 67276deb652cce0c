"""Keeps other web sites from using the gateway through a visitor's browser."""

import ipaddress
import re
from collections.abc import Iterable, Sequence

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tailrace._errors import InvalidArgument

_HOST_HEADER = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d{1,5})?", re.ASCII)

_CONTENT_SECURITY_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "font-src 'self'",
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

# Code that is the same for everyone. Any page may load it, and so be told why it cannot play.
_OPEN_PATHS = re.compile(r"/player\.js|/static/.*")
# What an embedded player needs. Its page can neither list sessions nor close them.
_PLAYER_PATHS = re.compile(r"/api/(play|live|stream|sessions/[^/]+|files/[^/]+)")
_ORIGIN = re.compile(r"(?P<scheme>https?)://(?P<host>[^/]+)/?")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def read_origins(texts: Iterable[str]) -> list[str]:
    """As browsers write them. Each text may hold several, with commas between."""
    origins = []
    for text in " ".join(texts).lower().replace(",", " ").split():
        parts = _ORIGIN.fullmatch(text)
        if text == "*":
            origins.append(text)
        elif parts and _HOST_HEADER.fullmatch(parts["host"]):
            host = parts["host"].removesuffix(_DEFAULT_PORTS[parts["scheme"]])
            origins.append(f"{parts['scheme']}://{host}")
        else:
            raise InvalidArgument(
                f'--allow-origin takes * or an origin such as https://example.com, not "{text}"'
            )
    return origins


def is_foreign(headers: Headers) -> bool:
    """Whether a request comes from a page of another origin."""
    # A browser gives an Origin with all that changes something or lets another origin read the
    # answer. A program that gives none could as well forge one.
    origin, host = (headers.get(name, "").lower() for name in ("origin", "host"))
    return origin not in ("", f"http://{host}", f"https://{host}")


class Guard:
    """Checks Host and Origin on the way in, and adds the security headers on the way out."""

    def __init__(self, application: ASGIApp, hosts: Sequence[str], origins: Sequence[str]) -> None:
        self._application = application
        self._hosts = {"localhost", *(host.lower().strip("[]") for host in hosts)}
        self._origins = set(origins)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope)
        is_for_players = bool(_PLAYER_PATHS.fullmatch(scope["path"]))
        is_open = bool(_OPEN_PATHS.fullmatch(scope["path"]))

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _RESPONSE_HEADERS.items():
                    headers.setdefault(name, value)
                # A page of an origin that is not allowed gets only a refusal to read.
                if is_open or is_for_players:
                    headers["access-control-allow-origin"] = "*"
                    headers.add_vary_header("origin")
                if is_open or (self._origins and scope["path"].startswith("/api/files/")):
                    headers["cross-origin-resource-policy"] = "cross-origin"
            await send(message)

        await (refusal or self._application)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        # A site that points its own name at this address is same-origin with it (DNS rebinding).
        if not self._is_ours(host):
            words = f'This gateway does not answer to the host name "{host}".\n'
            return PlainTextResponse(words, 403)

        origin, path = headers.get("origin", "").lower(), scope["path"]
        if not is_foreign(headers) or _OPEN_PATHS.fullmatch(path):
            return None
        if not self._origins & {origin, "*"}:
            words = (
                f"Pages from {origin} may not use this gateway. "
                f"Its operator can start it with --allow-origin {origin}"
            )
        elif _PLAYER_PATHS.fullmatch(path):
            return None
        else:
            words = f"Pages from {origin} may only play."
        return JSONResponse({"code": "PERMISSION_DENIED", "message": words}, 403)

    def _is_ours(self, host: str) -> bool:
        parts = _HOST_HEADER.fullmatch(host)
        if parts is None:
            return False
        name = parts["ipv6"] or parts["name"]
        try:
            return name in self._hosts or ipaddress.ip_address(name).is_loopback
        except ValueError:
            return False
