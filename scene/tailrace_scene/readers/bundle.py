"""A scene in the form that servers accept: a resolved JSON document, and the files that it names.

On disk, in uploads and in recordings, a bundle is a ZIP file with `scene.json` and `files/HASH`.
"""

import io
import zipfile
import zlib
from dataclasses import dataclass, field
from typing import Self

from tailrace_scene.core import limits
from tailrace_scene.core.files.keys import Contents, content_id
from tailrace_scene.core.problems import Problem, SceneError
from tailrace_scene.model.scene import Scene
from tailrace_scene.readers.json_data import read_json
from tailrace_scene.readers.tiled.level import MAP_SUFFIXES
from tailrace_scene.readers.validate import validate_scene

BUNDLE_SUFFIX = ".tbundle"
SCENE_SUFFIXES = ".yaml", ".yml", ".json", *MAP_SUFFIXES, BUNDLE_SUFFIX
_DOCUMENT = "scene.json"
_FILES = "files/"


def scene_document(scene: Scene) -> bytes:
    """A scene as canonical JSON.

    Scenes that differ only in spelling or written-out defaults give the same.
    """
    return scene.model_dump_json(exclude_defaults=True).encode()


@dataclass(frozen=True)
class Bundle:
    """A scene's document, and its files by ID."""

    document: bytes
    files: Contents = field(default_factory=dict)

    @classmethod
    def of(cls, scene: Scene) -> Self:
        return cls(scene_document(scene), scene.files)

    @classmethod
    def read(cls, archive: zipfile.ZipFile) -> Self:
        # zipfile stops at an entry's stated size, so that is safe to go by.
        entries = [entry for entry in archive.infolist() if entry.filename.startswith(_FILES)]
        for size, limit in (
            (archive.getinfo(_DOCUMENT).file_size, limits.SCENE_BYTES_MAX),
            (sum(entry.file_size for entry in entries), limits.FILES_BYTES_MAX),
        ):
            if size > limit:
                message = f"unpacks to more than the limit of {limit // limits.MIB} MiB"
                raise SceneError([Problem("", message)])
        contents = map(archive.read, entries[: limits.FILES_MAX])
        return cls(archive.read(_DOCUMENT), {content_id(content): content for content in contents})

    @property
    def revision(self) -> str:
        return content_id(self.document)

    def write(self, archive: zipfile.ZipFile) -> None:
        # A bare ZipInfo has a fixed date, so the same scene always packs to the same bytes.
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), self.document, zipfile.ZIP_DEFLATED)
        for key, content in sorted(self.files.items()):
            archive.writestr(zipfile.ZipInfo(_FILES + key), content)

    def packed(self) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            self.write(archive)
        return packed.getvalue()

    def scene(self, *, is_stored: bool = False) -> Scene:
        return validate_scene(read_json(self.document), files=self.files, is_stored=is_stored)


def pack_bundle(scene: Scene) -> bytes:
    return Bundle.of(scene).packed()


def unpack_bundle(packed: bytes) -> Bundle:
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            return Bundle.read(archive)
    except SceneError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError, OSError):
        message = "not a whole bundle; make one with `tailrace bundle`"
        raise SceneError([Problem("", message)]) from None
