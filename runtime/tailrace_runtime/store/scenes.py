"""Scenes and assets: immutable, and named by their content."""

import contextlib
import re
import unicodedata
from dataclasses import dataclass

from pydantic import TypeAdapter

from tailrace.contract.errors import InvalidArgument, NotFound
from tailrace_runtime.store.connection import PREFIX, Store, operation
from tailrace_scene.core import limits
from tailrace_scene.core.files.keys import content_id, file_ids_in
from tailrace_scene.core.normal_names import normal
from tailrace_scene.core.problems import unknown
from tailrace_scene.readers.bundle import Bundle


@dataclass(frozen=True)
class SceneSummary:
    """What is known of a stored scene without parsing it. The revision is its content's hash."""

    name: str
    revision: str
    tick_hz: int
    players: int
    description: str = ""
    has_controllers: bool = False


_SUMMARY = TypeAdapter(SceneSummary)
_REVISION = re.compile("[0-9a-f]{64}")


class SceneStore:
    """Stores assets and scenes' revisions by their hashes, and each scene's name as a pointer."""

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
        if named and _REVISION.fullmatch(summary.name):
            raise InvalidArgument(
                "a scene's name cannot be 64 hexadecimal digits, since that is a revision; "
                "give it a prefix"
            )
        for content in bundle.files.values():
            await self.put_asset(content)
        await self._store.check_room(len(bundle.document))
        files = " ".join(bundle.files)
        revision = summary.revision, bundle.document, _SUMMARY.dump_json(summary), files
        name = (summary.name,) if named else ()
        await self._store.run(operation("put_scene" if named else "put_revision", *name, *revision))

    async def find(self, name_or_revision: str) -> SceneSummary:
        """A revision is found only while its scene is stored, even if sessions still run it."""
        for form in _forms(name_or_revision):
            if found := await self._store.run_batched(operation("find_scene", form)):
                summary, is_stored = _SUMMARY.validate_json(found[0]), found[1]
                if is_stored or await self._store.run(("HEXISTS", f"{PREFIX}scenes", summary.name)):
                    return summary
        names = [scene.name for scene in await self.page("", 1000)]
        raise NotFound(unknown("scene", name_or_revision, names))

    async def keep(self, summary: SceneSummary) -> None:
        """Keep a revision until its scene is deleted, even once a newer one has its name."""
        await self._store.run(operation("keep_revision", summary.name, summary.revision))

    async def page(self, after_name: str, count: int) -> list[SceneSummary]:
        summaries = await self._store.run(operation("list_scenes", after_name, count))
        return [_SUMMARY.validate_json(summary) for summary in summaries]

    async def delete(self, name: str) -> None:
        if not any([await self._store.run(operation("delete_scene", it)) for it in _forms(name)]):
            raise NotFound(f'no scene is named "{name[:80]}"')


def _forms(name: str) -> dict[str, None]:
    """The Unicode forms to look a name up in. Format 1 stored names as they came, not composed."""
    return dict.fromkeys([normal(name), name, unicodedata.normalize("NFD", name)])
