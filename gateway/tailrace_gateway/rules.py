"""Who may use each route. One that is not listed here is refused to all."""

import re
from dataclasses import dataclass
from typing import Literal

from tailrace_runtime.serving.access import ANY_TOKEN, PLAY, VIEW


@dataclass(frozen=True)
class Rule:
    scopes: tuple[str, ...] | None = None
    """None needs no token. A sim server checks the token again, and which session it may use."""
    sites: Literal["own", "allowed", "any"] = "own"
    """Whose pages may use it: the gateway's, those of --allow-origin too, or anyone's."""
    may_be_framed: bool = False
    """By the allowed origins."""
    is_signed: bool = False
    """Its handler checks a signature in the address."""


_SESSION = "/api/sessions/[^/]+"
_SCENE = "([^/]+/)?[^/]+"  # with its owner, if it has one
_RULES = {
    # Code and pages that are the same for everyone. Any site may load the code, and so be told
    # why it cannot play.
    r"/player\.js|/static/.*": Rule(sites="any"),
    "/|/healthz|/join(/[^/]+)?": Rule(),
    "/api/join": Rule(),  # the code is the credential
    f"/(play|live|match)/{_SCENE}|/session/[^/]+": Rule(may_be_framed=True),
    f"/preview/{_SCENE}": Rule(sites="allowed", is_signed=True),
    "/api/(play|live|match)": Rule(PLAY, "allowed"),
    f"/api/stream|/api/(files|clips)/[^/]+|{_SESSION}": Rule(VIEW, "allowed"),
    "/api/(scenes|progress)": Rule(ANY_TOKEN),
    f"/api/(build|sessions)|{_SESSION}/(recording|ticket|close)": Rule(PLAY),
    f"{_SESSION}/(pause|resume)": Rule((*PLAY, "player")),
}
_PATTERNS = [(re.compile(paths), rule) for paths, rule in _RULES.items()]


def rule_for(path: str) -> Rule | None:
    return next((rule for paths, rule in _PATTERNS if paths.fullmatch(path)), None)
