"""Scenes: immutable revisions, the names that point at them, and who may see each."""

import contextlib
import re
import unicodedata
from dataclasses import dataclass

from pydantic import TypeAdapter

from tailrace.contract.errors import InvalidArgument, NotFound
from tailrace.contract.tokens import Grant
from tailrace_runtime.store.assets import AssetStore
from tailrace_runtime.store.commands import PREVIEWS, SCENES, operation
from tailrace_runtime.store.connection import Store
from tailrace_scene.core import limits
from tailrace_scene.core.files.keys import file_ids_in
from tailrace_scene.core.normal_names import normal
from tailrace_scene.core.problems import unknown
from tailrace_scene.readers.bundle import Bundle


@dataclass(frozen=True)
class SceneSummary:
    """What is known of a stored scene without parsing it. The revision is its content's hash."""

    name: str
    """OWNER/NAME, if it has an owner."""
    revision: str
    tick_hz: int
    players: int
    description: str = ""
    has_controllers: bool = False

    @property
    def owner(self) -> str:
        return self.name.rpartition("/")[0]

    def is_managed_by(self, grant: Grant) -> bool:
        return grant.has("administer") or (bool(self.owner) and self.owner == grant.sub)


@dataclass(frozen=True)
class StoredScene:
    """A revision, with what its name has for all its revisions."""

    summary: SceneSummary
    is_shared: bool
    metadata: str
    """JSON, or empty."""

    @classmethod
    def parse(cls, reply: tuple[bytes, int, bytes]) -> "StoredScene":
        return cls(_SUMMARY.validate_json(reply[0]), bool(reply[1]), reply[2].decode())


@dataclass(frozen=True)
class Deletion:
    """What a scene that has been deleted leaves behind."""

    name: str
    sessions: list[str]


_SUMMARY = TypeAdapter(SceneSummary)
_REVISION = re.compile("[0-9a-f]{64}")
_LAST = b"\xff"  # sorts after all of UTF-8


class SceneStore:
    """Stores scenes' revisions by their hashes, and each scene's name as a pointer."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.assets = AssetStore(store)

    async def with_files(self, document: bytes) -> Bundle:
        """A scene's JSON, with the stored files that it names. Any that is missing is left out."""
        files: dict[str, bytes] = {}
        for key in file_ids_in(document):
            if sum(map(len, files.values())) <= limits.FILES_BYTES_MAX:
                with contextlib.suppress(NotFound):
                    files[key] = await self.assets.get(key)
        return Bundle(document, files)

    async def bundle(self, revision: str) -> Bundle:
        return await self.with_files(await self.assets.get(revision))

    async def put(self, summary: SceneSummary, bundle: Bundle, source_id: str = "") -> None:
        """Store a revision, and point its name at it. `source_id` is its bundle's, if any."""
        if _REVISION.fullmatch(summary.name.rpartition("/")[2]):
            raise InvalidArgument(
                "a scene's name cannot be 64 hexadecimal digits, since that is a revision; "
                "give it a prefix"
            )
        revision = await self._put_parts(summary, bundle, summary.owner)
        naming = summary.name, *revision, source_id, int(bool(summary.owner))
        await self._store.run(operation(SCENES, "put_scene", *naming))
        await self._store.run(operation(PREVIEWS, "keep_previews", f"scene {summary.name}"))

    async def put_unnamed(self, summary: SceneSummary, bundle: Bundle, uploader: str) -> None:
        """Store a revision for the sessions that run it. Nobody can find it."""
        revision = await self._put_parts(summary, bundle, uploader)
        await self._store.run(operation(SCENES, "put_revision", *revision))

    async def find(self, name_or_revision: str, reader: Grant) -> SceneSummary:
        return (await self.describe(name_or_revision, reader)).summary

    async def describe(self, name_or_revision: str, reader: Grant) -> StoredScene:
        """A revision is found only while its scene is stored, even if sessions still run it.

        An author's own scene comes before one of that name with no owner. To anyone else, a private
        scene is as one that does not exist.
        """
        names = _forms(name_or_revision)
        if reader.has("author") and "/" not in name_or_revision:
            names = [f"{reader.sub}/{names[0]}", *names]
        if found := await self._store.run_batched(operation(SCENES, "find_scene", *names)):
            scene = StoredScene.parse(found)
            if scene.is_shared or scene.summary.is_managed_by(reader):
                return scene
        known = [scene.summary.name for scene in await self.page(reader, "", "", 1000)]
        raise NotFound(unknown("scene", name_or_revision, known))

    async def keep(self, summary: SceneSummary) -> None:
        """Keep a revision until its scene is deleted, even once a newer one has its name."""
        await self._store.run(operation(SCENES, "keep_revision", summary.revision))

    async def page(self, reader: Grant, prefix: str, after: str, count: int) -> list[StoredScene]:
        """The scenes that a reader may see, in order of name."""
        own = f"{reader.sub}/"
        if reader.has("administer") or prefix.startswith(own):
            lists = [("scene-names", prefix)]
        else:
            lists = [("listed-names", prefix)] + [("scene-names", own)] * own.startswith(prefix)
        scenes = {}
        for names, start in lists:
            first = f"({after}" if after >= start else f"[{start}"
            listing = names, first, b"(" + start.encode() + _LAST, count
            for reply in await self._store.run(operation(SCENES, "list_scenes", *listing)):
                scene = StoredScene.parse(reply)
                scenes[scene.summary.name] = scene
        return [scenes[name] for name in sorted(scenes)[:count]]

    async def update(self, name: str, is_shared: bool | None, metadata: str) -> None:
        sharing = "" if is_shared is None else int(is_shared)
        for form in _forms(name):
            if await self._store.run(operation(SCENES, "update_scene", form, sharing, metadata)):
                return
        raise no_such_name(name)

    async def delete(self, name: str, *, even_if_deleted: bool = False) -> list[Deletion]:
        """Remove a name and its previews. Sending it again finishes one that was interrupted."""
        deletions = []
        for form in _forms(name):
            was_stored, parts, sessions = await self._store.run(
                operation(SCENES, "delete_scene", form)
            )
            for owner in [f"scene {form}", *map(bytes.decode, parts)] if parts else ():
                owners = owner, f"bundle {owner}"
                await self._store.run_all(
                    [operation(PREVIEWS, "drop_previews", it) for it in owners]
                )
            if was_stored or (even_if_deleted and parts):
                deletions.append(Deletion(form, list(map(bytes.decode, sessions))))
        if not deletions:
            raise no_such_name(name)
        return deletions

    async def purge(self, deletion: Deletion) -> None:
        """Remove a deleted scene's revisions and files now. Close its sessions first."""
        owner = deletion.name.rpartition("/")[0]
        await self._store.run(operation(SCENES, "purge_scene", deletion.name, owner))
        await self.assets.sweep()

    async def _put_parts(
        self, summary: SceneSummary, bundle: Bundle, uploader: str
    ) -> tuple[str, bytes, str]:
        for asset_id, content in (*bundle.files.items(), (summary.revision, bundle.document)):
            await self.assets.put(content, uploader, asset_id)
        return summary.revision, _SUMMARY.dump_json(summary), " ".join(bundle.files)


def no_such_name(name: str) -> NotFound:
    return NotFound(f'no scene is named "{name[:80]}"')


def _forms(name: str) -> list[str]:
    """The Unicode forms to look a name up in. Format 1 stored names as they came, not composed."""
    return list(dict.fromkeys([normal(name), name, unicodedata.normalize("NFD", name)]))
