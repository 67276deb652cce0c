"""Previews at plain addresses, fit for an <img> and a CDN."""

import asyncio
import contextlib
import hmac
import math
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace

from cachetools import TTLCache
from starlette.requests import Request
from starlette.responses import Response

from tailrace.contract.connection import Connection, Server
from tailrace.contract.errors import (
    Error,
    InvalidArgument,
    NotFound,
    PermissionDenied,
    Unauthenticated,
)
from tailrace.contract.preview_urls import read_address, signature, whole_number
from tailrace.v1 import preview_pb2
from tailrace_gateway.callers import Caller
from tailrace_runtime.serving.keyring import ANYONE, Keyring

_MEDIA_TYPES: dict[int, str] = {
    preview_pb2.PREVIEW_FORMAT_PNG: "image/png",
    preview_pb2.PREVIEW_FORMAT_PNG16: "image/png",
    preview_pb2.PREVIEW_FORMAT_JPEG: "image/jpeg",
    preview_pb2.PREVIEW_FORMAT_WEBP: "image/webp",
    preview_pb2.PREVIEW_FORMAT_MP4: "video/mp4",
    preview_pb2.PREVIEW_FORMAT_GIF: "image/gif",
    preview_pb2.PREVIEW_FORMAT_NPY: "application/octet-stream",
}
_REVISION = re.compile("[0-9a-f]{64}")
_ETAG = re.compile('"([0-9a-f]{32})"')
_RANGE = re.compile(r"bytes=(\d{0,12})-(\d{0,12})", re.ASCII)
# How long others may keep a preview. A name may point at another revision at any time.
_REVISION_S, _NAME_S, _UNTAGGED_S = 365 * 86_400, 60, 1
_RECENT_BYTES, _RECENT_S, _ENTRY_BYTES = 32 * 2**20, 60, 2000
_CURRENT_S = 1.0  # after this, a sim server is asked whether its scripts still give that picture
_RETRY_S = 5.0
_PATIENT_S = 0.05  # one that takes longer is watched for its browser's leaving

IsCached = Callable[[str], Awaitable[bool]]
"""Takes an ETag, and says whether Redis has that preview. It has none of a deleted scene."""


@dataclass(frozen=True)
class _RenderedPreview:
    data: bytes
    etag: str
    media_type: str
    lasts_s: int
    asked_at: float
    is_private: bool


class Previews:
    def __init__(
        self, connection: Connection, keyring: Keyring, is_cached: IsCached | None
    ) -> None:
        self._connection, self._keyring, self._is_cached = connection, keyring, is_cached
        self._recent: TTLCache[tuple[str, bytes], _RenderedPreview] = TTLCache(
            _RECENT_BYTES, _RECENT_S, getsizeof=lambda made: len(made.data) + _ENTRY_BYTES
        )
        """Of revisions, by address, for when no CDN stands in front."""

    async def of_scene(self, request: Request) -> Response:
        return await self._answer("scene", request)

    async def of_session(self, request: Request) -> Response:
        return await self._answer("session", request)

    async def _answer(self, kind: str, request: Request) -> Response:
        query = dict(request.query_params)
        if len(query) < len(request.query_params.multi_items()):
            raise InvalidArgument("a parameter is given twice")
        caller = self._signer(request.scope["path"], query)
        expires = whole_number(query, "expires")
        if expires is not None and expires <= time.time():
            raise PermissionDenied("the address has expired")
        known = _ETAG.findall(request.headers.get("if-none-match", ""))[:16]
        address = request.scope["path"], request.scope["query_string"]
        made = recent = self._recent.get(address)
        if made is None or not await self._is_current(made):
            asking = read_address(kind, request.path_params["file"], query)
            asking.known_etags.extend([recent.etag] if recent else known)
            try:
                made = await _while_connected(request, self._make(asking, caller))
            except NotFound:  # without the names that it might have meant
                raise NotFound(f"there is no such {kind}") from None
            if made is None:
                return Response(None, 499)
            if recent and recent.etag == made.etag:
                made = replace(made, data=recent.data)
            if made.lasts_s == _REVISION_S and 0 < len(made.data) < _RECENT_BYTES / 16:
                self._recent[address] = made
        headers = {"cache-control": _cache_control(made.lasts_s, expires, caller.grant.exp)}
        if made.is_private:
            headers["cache-control"] = "private, no-cache"
        if made.etag:
            headers["etag"] = f'"{made.etag}"'
        if made.etag in known:
            return Response(None, 304, headers)
        return _whole_or_part(request, made.data, headers, made.media_type)

    async def _is_current(self, made: _RenderedPreview) -> bool:
        if self._is_cached is not None and time.monotonic() - made.asked_at < _CURRENT_S:
            with contextlib.suppress(Error):
                return await self._is_cached(made.etag)
        return False

    async def _make(self, asking: preview_pb2.PreviewRequest, caller: Caller) -> _RenderedPreview:
        async def read(server: Server) -> list[preview_pb2.PreviewResponse]:
            call = server.previews.Preview(asking, metadata=caller.headers)
            try:
                return [chunk async for chunk in call]
            finally:
                call.cancel()

        chunks = await self._connection.call(read, _RETRY_S)
        names = asking.scene, asking.template or asking.scene
        is_revision = all(map(_REVISION.fullmatch, names)) and not chunks[0].owned
        lasts_s = _REVISION_S if is_revision else _NAME_S
        data = b"".join(chunk.data for chunk in chunks)
        etag = chunks[0].etag
        lasts_s = lasts_s if etag else _UNTAGGED_S
        media_type, now = _MEDIA_TYPES[asking.format], time.monotonic()
        return _RenderedPreview(data, etag, media_type, lasts_s, now, chunks[0].private)

    def _signer(self, path: str, query: Mapping[str, str]) -> Caller:
        """The caller who signed an address, which holds their token without its signature."""
        if not self._keyring.secrets:
            return Caller("", ANYONE)
        if "sig" not in query or "by" not in query:
            raise Unauthenticated("a preview's address must be signed; see client.preview_url")
        for token in self._keyring.completions(query["by"]):
            if hmac.compare_digest(signature(token, path, query).encode(), query["sig"].encode()):
                return Caller(token, self._keyring.verify(token))
        raise PermissionDenied("the signature does not fit the address")


async def _while_connected(
    request: Request, work: Awaitable[_RenderedPreview]
) -> _RenderedPreview | None:
    async def until_gone() -> None:
        await asyncio.sleep(_PATIENT_S)
        while (await request.receive())["type"] != "http.disconnect":
            pass
        working.cancel()

    working, watching = asyncio.ensure_future(work), asyncio.create_task(until_gone())
    try:
        await asyncio.wait([working])
        return None if working.cancelled() else working.result()
    finally:
        working.cancel()
        watching.cancel()


def _cache_control(longest_s: int, *ends: float | None) -> str:
    left_s = min((end - time.time() for end in ends if end is not None), default=math.inf)
    age_s = max(math.floor(min(longest_s, left_s)), 0)
    return f"public, max-age={age_s}" + ", immutable" * (longest_s == _REVISION_S)


def _whole_or_part(
    request: Request, data: bytes, headers: dict[str, str], media_type: str
) -> Response:
    """Answer with the whole file or the requested range, without which Safari plays no video."""
    headers["accept-ranges"] = "bytes"
    wanted = _RANGE.fullmatch(request.headers.get("range", ""))
    is_same = request.headers.get("if-range") in (None, headers.get("etag"))
    if not (wanted and any(wanted.groups()) and is_same and "etag" in headers):
        return Response(data, 200, headers, media_type)
    first, last = wanted.groups()
    start = int(first) if first else max(len(data) - int(last), 0)
    end = min(int(last) + 1, len(data)) if first and last else len(data)
    if start >= end:
        return Response(None, 416, {"content-range": f"bytes */{len(data)}"})
    headers["content-range"] = f"bytes {start}-{end - 1}/{len(data)}"
    return Response(data[start:end], 206, headers, media_type)
