"""Files, named by their content and stored in pieces, so that a large one holds nothing up."""

import asyncio
import contextlib
import secrets
from collections.abc import Iterable

from tailrace.contract.errors import Error, NotFound
from tailrace.contract.tokens import Grant
from tailrace_runtime.store.commands import SCENES, key, operation
from tailrace_runtime.store.connection import Store
from tailrace_scene.core.files.keys import content_id

_PIECE_BYTES = 1024 * 1024
_SWEEP_PERIOD_S, _SWEPT_MAX = 20.0, 256


class AssetStore:
    """An asset that no scene or session uses is removed after an hour."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def put(self, content: bytes, uploader: str = "", asset_id: str = "") -> str:
        """`uploader` is an author's name, or empty for anyone else. Give the ID if it is known."""
        is_small = len(content) <= _PIECE_BYTES
        asset_id = asset_id or (
            content_id(content) if is_small else await asyncio.to_thread(content_id, content)
        )
        await self._store.check_room(len(content))
        home, count = secrets.token_hex(12), max(-(-len(content) // _PIECE_BYTES), 1)
        upload = asset_id, uploader, home, count
        if known := await self._store.run(operation(SCENES, "begin_upload", *upload)):
            home = known[0].decode()
        for index, piece in enumerate(_pieces(home, count)):
            # A replica that took over may lack a piece, and uploading again mends that.
            if not (known and await self._store.run(("EXISTS", piece))):
                part = content[index * _PIECE_BYTES : (index + 1) * _PIECE_BYTES]
                await self._store.run(("SET", piece, part))
        if not known:
            await self._store.run(operation(SCENES, "finish_upload", *upload))
        return asset_id

    async def get(self, asset_id: str) -> bytes:
        home, count = await self._store.run(("HMGET", _asset(asset_id), "home", "pieces"))
        pieces = _pieces(home.decode(), int(count)) if home else []
        parts = [await self._store.run(("GET", piece)) for piece in pieces]
        if not parts or None in parts:
            raise _no_such_asset(asset_id)
        return parts[0] if len(parts) == 1 else await asyncio.to_thread(b"".join, parts)

    async def check_readable(self, asset_ids: Iterable[str], reader: Grant) -> None:
        """Raise NotFound unless the reader may use them. Knowing a hash is not enough.

        What an author uploads is theirs alone, and an author can use nothing else.
        """
        if reader.has("administer") or not (asset_ids := list(asset_ids)):
            return
        fields = [f"by:{reader.sub}"] + ["by:"] * reader.has("play", "preview")
        found = await self._store.run_all([("HMGET", _asset(it), *fields) for it in asset_ids])
        for asset_id, uploads in zip(asset_ids, found, strict=True):
            if not any(uploads):
                raise _no_such_asset(asset_id)

    async def sweep(self) -> None:
        """Delete the content of the assets that have been removed, or whose time is up."""
        while trash := await self._store.run(operation(SCENES, "sweep_assets", _SWEPT_MAX)):
            for entry in trash:
                home, count = entry.decode().split()
                await self._store.run_all([("UNLINK", it) for it in _pieces(home, int(count))])
            await self._store.run(("ZREM", key(SCENES, "trash"), *trash))

    async def keep_sweeping(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_PERIOD_S)
            with contextlib.suppress(Error):
                await self.sweep()


def _no_such_asset(asset_id: str) -> NotFound:
    return NotFound(f'no asset has the ID "{asset_id[:80]}"')


def _asset(asset_id: str) -> str:
    return key(SCENES, "asset", asset_id)


def _pieces(home: str, count: int) -> list[str]:
    return [key(f"piece.{home}.{index}", "content") for index in range(count)]
