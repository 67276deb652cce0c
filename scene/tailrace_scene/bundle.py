"""A scene in the form that servers accept: one resolved JSON document, named by its hash.

On disk and in uploads, a bundle is a ZIP file whose `scene.json` is that document.
"""

import hashlib
import io
import zipfile
import zlib

from tailrace_scene import limits
from tailrace_scene.model.scene import Scene
from tailrace_scene.problems import Problem, SceneError

BUNDLE_SUFFIX = ".tbundle"
_DOCUMENT = "scene.json"


def content_id(content: bytes) -> str:
    """The name of an asset or of a scene's revision."""
    return hashlib.sha256(content).hexdigest()


def scene_document(scene: Scene) -> bytes:
    """Scenes that differ only in spelling, or in defaults written out, give the same bytes."""
    return scene.model_dump_json(exclude_defaults=True).encode()


def pack_bundle(scene: Scene) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same scene always packs to the same bytes.
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), scene_document(scene), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def document_in_bundle(bundle: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(bundle)) as archive, archive.open(_DOCUMENT) as entry:
            document = entry.read(limits.SCENE_BYTES_MAX + 1)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError, OSError):
        message = "not a whole bundle; make one with `tailrace bundle`"
        raise SceneError([Problem("", message)]) from None
    if len(document) > limits.SCENE_BYTES_MAX:
        message = f"unpacks to more than the limit of {limits.SCENE_BYTES_MAX // limits.MIB} MiB"
        raise SceneError([Problem("", message)])
    return document
