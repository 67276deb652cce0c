"""Reading scenes on this machine, and sending files to a cluster."""

import io
import json
import logging
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path

from tailrace.contract.connection import Connection
from tailrace.contract.errors import InvalidArgument, ResourceExhausted, Trace, wrong_scene
from tailrace.contract.wire import chunks
from tailrace.v1 import scene_pb2
from tailrace_scene.checks.unused_keys import unused_keys
from tailrace_scene.core import limits
from tailrace_scene.core.problems import SceneError
from tailrace_scene.readers.bundle import Bundle
from tailrace_scene.readers.origins import Origins
from tailrace_scene.readers.scene_file import SceneFile
from tailrace_scene.readers.validate import validate_scene

FilePath = str | os.PathLike[str]


async def put_asset(connection: Connection, content: bytes) -> str:
    response = await connection.call(
        lambda server: server.scenes.PutAsset(
            scene_pb2.PutAssetRequest(chunk=chunk) for chunk, _ in chunks(content)
        )
    )
    return response.asset_id


def read_scene(
    scene: FilePath | Mapping[str, object], root: FilePath | None, project: Path | None
) -> tuple[Bundle, Trace]:
    """Without `root`, a file keeps to the test kit's `project` if it is in it, or to its folder."""
    trace: Trace
    folder = None if root is None else Path(root)
    try:
        if isinstance(scene, Mapping):
            source = None if folder is None else SceneFile(folder / "(dict)", b"", folder)
            origins = Origins()
            model, trace = validate_scene(scene, source=source, origins=origins), origins.traced
            if unused := unused_keys(model):
                logging.getLogger("tailrace").warning(str(trace(SceneError(unused))))
        else:
            source = SceneFile.open(Path(scene), folder or _default_root(Path(scene), project))
            model, trace = source.scene(), source.trace
    except SceneError as error:
        raise wrong_scene(error) from None
    for warning in source.warnings if source else ():
        logging.getLogger("tailrace").warning(warning)
    return Bundle.of(model), trace


def _default_root(file: Path, project: Path | None) -> Path:
    folder = Path(os.path.realpath(str(file.parent).replace("\0", "")))
    return project if project is not None and folder.is_relative_to(project) else folder


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.ASSET_BYTES_MAX:
            limit_mib = limits.ASSET_BYTES_MAX // limits.MIB
            raise ResourceExhausted(f"{path}: is larger than the limit of {limit_mib} MiB")
        return path.read_bytes()
    except OSError as error:
        raise InvalidArgument(f"{path}: cannot be read: {error.strerror}") from None


def write_recording_file(path: Path, content: bytes) -> None:
    path.write_bytes(content)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        first_tick = json.loads(archive.read("recording.json"))["first_tick"]
    if first_tick:
        logging.getLogger("tailrace").warning(
            "%s starts at tick %d, since the session no longer keeps its earlier inputs",
            path,
            first_tick,
        )
