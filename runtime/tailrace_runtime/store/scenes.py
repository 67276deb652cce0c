"""Scenes and assets: immutable, and named by their content."""

import contextlib
from dataclasses import dataclass

from pydantic import TypeAdapter

from tailrace._errors import NotFound
from tailrace_runtime.store.connection import PREFIX, Store, operation
from tailrace_scene import limits
from tailrace_scene.bundle import Bundle
from tailrace_scene.model.files import content_id, file_ids_in
from tailrace_scene.problems import unknown


@dataclass(frozen=True)
class SceneSummary:
    name: str
    revision: str
    tick_hz: int
    players: int


_SUMMARY = TypeAdapter(SceneSummary)


class Scenes:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def put_asset(self, content: bytes) -> str:
        await self._store.check_room(len(content))
        asset_id = content_id(content)
        await self._store.run(operation("put_asset", asset_id, content))
        return asset_id

    async def asset(self, asset_id: str) -> bytes:
        content: bytes | None = await self._store.run(
            ("HGET", f"{PREFIX}asset:{asset_id}", "content")
        )
        if content is None:
            raise NotFound(f'no asset has the ID "{asset_id[:80]}"')
        return content

    async def with_files(self, document: bytes) -> Bundle:
        """A scene's JSON, with the stored files that it names. Any that is missing is left out."""
        files: dict[str, bytes] = {}
        for key in file_ids_in(document):
            if sum(map(len, files.values())) <= limits.FILES_BYTES_MAX:
                with contextlib.suppress(NotFound):
                    files[key] = await self.asset(key)
        return Bundle(document, files)

    async def bundle(self, revision: str) -> Bundle:
        return await self.with_files(await self.asset(revision))

    async def put(self, summary: SceneSummary, bundle: Bundle, *, named: bool = True) -> None:
        """Store a revision and, if `named`, point its name at it."""
        for content in bundle.files.values():
            await self.put_asset(content)
        await self._store.check_room(len(bundle.document))
        files = " ".join(bundle.files)
        revision = summary.revision, bundle.document, _SUMMARY.dump_json(summary), files
        name = (summary.name,) if named else ()
        await self._store.run(operation("put_scene" if named else "put_revision", *name, *revision))

    async def find(self, name_or_revision: str) -> SceneSummary:
        summary = await self._store.run(operation("find_scene", name_or_revision))
        if summary is None:
            names = [scene.name for scene in await self.page("", 1000)]
            raise NotFound(unknown("scene", name_or_revision, names))
        return _SUMMARY.validate_json(summary)

    async def page(self, after_name: str, count: int) -> list[SceneSummary]:
        summaries = await self._store.run(operation("list_scenes", after_name, count))
        return [_SUMMARY.validate_json(summary) for summary in summaries]

    async def delete(self, name: str) -> None:
        if not await self._store.run(operation("delete_scene", name)):
            raise NotFound(f'no scene is named "{name[:80]}"')
