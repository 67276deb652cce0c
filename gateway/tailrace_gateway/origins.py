"""The other sites that may embed the player, and the proxies that stand in front."""

import ipaddress
import re
from collections.abc import Iterable

from starlette.datastructures import Headers

from tailrace.contract.errors import InvalidArgument

HOST_HEADER = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d{1,5})?", re.ASCII)

_ORIGIN = re.compile(r"(?P<scheme>https?)://(?P<host>[^/]+)/?")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def read_origins(texts: Iterable[str]) -> list[str]:
    """Normalise origins to the form that browsers send. A text may list several, with commas."""
    origins = []
    for text in " ".join(texts).lower().replace(",", " ").split():
        parts = _ORIGIN.fullmatch(text)
        if text == "*":
            origins.append(text)
        elif parts and HOST_HEADER.fullmatch(parts["host"]):
            host = parts["host"].removesuffix(_DEFAULT_PORTS[parts["scheme"]])
            origins.append(f"{parts['scheme']}://{host}")
        else:
            raise InvalidArgument(
                f'--allow-origin takes * or an origin such as https://example.com, not "{text}"'
            )
    return origins


def read_proxies(text: str) -> list[str]:
    try:
        return [str(ipaddress.ip_network(it)) for it in text.replace(",", " ").split()]
    except ValueError as error:
        raise InvalidArgument(f"--trust-proxy takes such as 10.0.0.0/8: {error}") from None


def is_foreign(headers: Headers) -> bool:
    """Whether a request comes from a page of another origin."""
    # A browser gives an Origin with all that changes something or lets another origin read the
    # answer. A program that gives none could as well forge one.
    origin, host = (headers.get(name, "").lower() for name in ("origin", "host"))
    return origin not in ("", f"http://{host}", f"https://{host}")
