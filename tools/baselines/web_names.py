"""The gateway's public routes with their parameters, the player element, and the metrics."""

import re
from unittest.mock import Mock

from tailrace.contract import preview_urls
from tailrace_gateway.gateway import application
from tools.baselines import ROOT
from tools.baselines.promise import Promise

_STATIC = ROOT / "gateway/tailrace_gateway/static"
_PRIVATE_PATHS = "/api", "/static"
_PLAYER_PATHS = "/play/", "/live/", "/match/", "/session/"
_ELEMENT = "<tailrace-player>"


def web_names() -> dict[str, Promise]:
    return _routes() | _element() | _metrics()


def _routes() -> dict[str, Promise]:
    player_options = _words("pages/address.js", r"const OPTIONS = \[([^;]*)\];")
    found = {}
    for route in application(Mock(), Mock(), Mock(), None, Mock()).routes:
        if route.path.startswith(_PRIVATE_PATHS):
            continue
        name = "GET " + re.sub(r"\{[\w:]+\}", "*", route.path)
        found[name] = Promise("route")
        if route.path.startswith("/preview/"):
            found |= {f"{name}({key})": Promise("parameter") for key in preview_urls._KEYS}
        elif route.path.startswith(_PLAYER_PATHS):
            found |= {f"{name}({key})": Promise("parameter") for key in player_options}
    return found


def _element() -> dict[str, Promise]:
    code = "embed/element.js"
    attributes = _words("embed/settings.js", r"const SETTINGS = \[([^;]*)\];")
    attributes += _words(code, r"observedAttributes = \[\.\.\.SETTINGS(.*)\]")
    methods = _words(code, r"^  (?!\w+Callback)(\w+)\(.*\) \{$")
    kinds = {
        "attribute": attributes,
        "property": _words(code, r"^  get (\w+)\("),
        "method": methods,
        "event": _words(code, r'new (?:Custom)?Event\("(\w+)"'),
    }
    return {
        f"{_ELEMENT} {kind} {name}": Promise(kind)
        for kind, names in kinds.items()
        for name in names
    }


def _metrics() -> dict[str, Promise]:
    folders = "client", "gateway", "render_worker", "runtime", "sim_server"
    sources = (path.read_text() for folder in folders for path in (ROOT / folder).rglob("*.py"))
    found = re.findall(r'\b(Counter|Gauge|Histogram)\(\s*"(tailrace_\w+)"', "\n".join(sources))
    return {f"metric {name}": Promise(kind.lower()) for kind, name in found}


def _words(file: str, pattern: str) -> list[str]:
    """If the code is reshaped so that nothing matches, its names are reported as gone."""
    found = re.findall(pattern, (_STATIC / file).read_text(), re.MULTILINE)
    return re.findall(r"[\w-]+", " ".join(found))
