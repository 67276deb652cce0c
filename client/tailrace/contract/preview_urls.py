"""Previews' URLs on a gateway, and their signatures. `docs/guide/previews.md` has the rules."""

import base64
import hmac
import json
from collections.abc import Mapping
from urllib.parse import quote, urlencode

from tailrace.contract.errors import InvalidArgument
from tailrace.contract.preview_wire import preview_spec_to_wire
from tailrace.contract.tokens import expiry
from tailrace.v1 import preview_pb2
from tailrace_scene.core.problems import unknown
from tailrace_scene.core.view import parse_viewport
from tailrace_scene.preview_spec import DEFAULT_VIEWPORT, SUFFIXES, PreviewSpec

_WHOLE = "tick", "until_tick", "fps", "seed", "quality"
_VIEW = "size", "pixel_ratio", "safe_area", "touch"
_SHOWN = "camera", "overrides", "template", "hud", "field", "depth"
_KEYS = *_VIEW, *_WHOLE, *_SHOWN, "v", "expires", "by", "sig"
_SIGNATURE_LENGTH = 22  # 132 bits


def preview_address(
    kind: str,
    name: str,
    spec: PreviewSpec,
    token: str,
    expires_in_s: float | None = None,
    v: str = "",
) -> str:
    """A path and query. `kind` is "scene" or "session". With a token, it is signed."""
    form = "png" if spec.format == "png16" else spec.format
    suffix = next(suffix for suffix, named in SUFFIXES.items() if named == form)
    folder = "/preview/session/" if kind == "session" else "/preview/"
    query = _query(spec) | ({"v": v} if v else {})
    if expires_in_s is not None:
        query["expires"] = str(expiry(expires_in_s))
    if token:
        query["by"] = token.rpartition(".")[0]
        query["sig"] = signature(token, f"{folder}{name}{suffix}", query)
    path = f"{folder}{quote(name, safe='')}{suffix}"
    return f"{path}?{urlencode(query, quote_via=quote)}" if query else path


def signature(token: str, path: str, query: Mapping[str, str]) -> str:
    """Sign a path and query in decoded form, so that a proxy may reorder or escape them."""
    pairs = sorted((key, value) for key, value in query.items() if key != "sig")
    message = f"{quote(path)}?{urlencode(pairs, quote_via=quote)}"
    digest = hmac.digest(token.encode(), message.encode(), "sha256")
    return base64.urlsafe_b64encode(digest).decode()[:_SIGNATURE_LENGTH]


def _query(spec: PreviewSpec) -> dict[str, str]:
    view, wire, default = spec.viewport, preview_spec_to_wire(spec), PreviewSpec()
    if view.elements:
        raise InvalidArgument("a preview's address cannot hold a viewport's own elements")
    is_sized = (view.width, view.height) != (DEFAULT_VIEWPORT.width, DEFAULT_VIEWPORT.height)
    query = {
        "size": f"{view.width:.12g}x{view.height:.12g}" if is_sized else "",
        "pixel_ratio": f"{view.pixel_ratio:.12g}" if view.pixel_ratio != 1 else "",
        "safe_area": ",".join(f"{inset:.12g}" for inset in view.safe_area) * any(view.safe_area),
        "touch": "1" if view.touch else "",
        **{key: str(vars(spec)[key]) for key in _WHOLE if vars(spec)[key] != vars(default)[key]},
        "camera": wire.camera_json,
        "overrides": _compact(wire.overrides_json),
        "template": spec.template or "",
        "hud": "" if spec.hud else "0",
        "field": spec.field or "",
        "depth": "16" if spec.format == "png16" else "",
    }
    return {key: value for key, value in query.items() if value}


def _compact(text: str) -> str:
    return text and json.dumps(json.loads(text), separators=(",", ":"), ensure_ascii=False)


def read_address(kind: str, file: str, query: Mapping[str, str]) -> preview_pb2.PreviewRequest:
    """The request that a path's last part and its query stand for. The server checks the rest."""
    for key in query:
        if key not in _KEYS:
            raise InvalidArgument(unknown("parameter", key, _KEYS))
    name, dot, suffix = file.rpartition(".")
    if (form := SUFFIXES.get(dot + suffix.lower())) is None or not name:
        raise InvalidArgument(f"a preview's name ends in one of {', '.join(SUFFIXES)}")
    if _flag(query, "depth", {"8": False, "16": True}, False):
        if form != "png":
            raise InvalidArgument("only a .png takes depth=16")
        form = "png16"
    try:
        viewport = parse_viewport(
            query.get("size", f"{DEFAULT_VIEWPORT.width}x{DEFAULT_VIEWPORT.height}"),
            query.get("pixel_ratio", "1"),
            query.get("safe_area", "0,0,0,0"),
            touch=_flag(query, "touch", {"0": False, "1": True}, False),
        )
        tick, until_tick, fps, seed, quality = (whole_number(query, key) for key in _WHOLE)
        hud = _flag(query, "hud", {"0": False, "1": True}, True)
        field = query.get("field")
        spec = PreviewSpec(
            viewport, form, tick or 0, until_tick, fps, seed or 0, None, {}, hud, field, quality
        )
    except ValueError as error:
        raise InvalidArgument(str(error)) from None
    request = preview_spec_to_wire(spec)
    request.template = query.get("template", "")
    request.camera_json, request.overrides_json = (
        query.get("camera", ""),
        query.get("overrides", ""),
    )
    if kind == "session":
        request.session_id = name
    else:
        request.scene = name
    return request


def whole_number(query: Mapping[str, str], key: str) -> int | None:
    if (text := query.get(key)) is None:
        return None
    if not (text.isascii() and text.isdigit() and len(text) <= 20):
        raise InvalidArgument(f'{key} must be a whole number, not "{text[:40]}"')
    return int(text)


def _flag(query: Mapping[str, str], key: str, meanings: dict[str, bool], default: bool) -> bool:
    if key in query and query[key] not in meanings:
        raise InvalidArgument(f'{key} is {" or ".join(meanings)}, not "{query[key][:40]}"')
    return meanings[query[key]] if key in query else default
