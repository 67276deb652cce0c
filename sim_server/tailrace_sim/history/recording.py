"""A history as one ZIP file: a manifest, the scene, the journal and up to two checkpoints."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveInt, TypeAdapter, ValidationError

from tailrace.contract.errors import InvalidArgument
from tailrace_scene.core import limits
from tailrace_scene.features.match.model import ParamValue
from tailrace_scene.readers.bundle import Bundle
from tailrace_sim.history.history import History
from tailrace_sim.history.records import Record, group_by_tick

FORMAT = 2


@dataclass(frozen=True)
class _Manifest:
    """The archive's `recording.json`."""

    format: int
    seed: Annotated[int, Field(ge=0, lt=2**64)]
    period: PositiveInt
    first_tick: NonNegativeInt
    last_tick: Annotated[int, Field(ge=0, lt=2**53)]
    checkpoints: list[PositiveInt]
    failure: str
    failed_by_tick: NonNegativeInt
    revision: str | None = None
    """Given in place of the scene and its files."""
    params: dict[str, ParamValue] | None = None


class SceneLeftOut(InvalidArgument):
    """The recording only names its scene, which the cluster that it came from has."""

    revision = ""


_MANIFEST = TypeAdapter(_Manifest)
_RECORD = TypeAdapter(Record)


def write_recording(history: History, *, with_scene: bool = True) -> bytes:
    """It keeps two checkpoints at most: where a replay starts, and where a saved game does."""
    ticks = sorted({history.first_tick, max(history.checkpoints, default=0)} - {0})
    manifest = _Manifest(
        FORMAT,
        history.seed,
        history.period,
        history.first_tick,
        history.last_tick,
        ticks,
        history.failure,
        history.failed_by_tick,
        None if with_scene else history.bundle.revision,
        history.params or None,
    )
    lines = (_RECORD.dump_json(record, exclude_none=True) + b"\n" for record in history.records())
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(
            "recording.json", _MANIFEST.dump_json(manifest, indent=2, exclude_none=True)
        )
        if with_scene:
            history.bundle.write(archive)
        archive.writestr("journal.jsonl", b"".join(lines))
        for tick in ticks:
            archive.writestr(f"checkpoints/{tick}", history.checkpoints[tick])
    return packed.getvalue()


def read_recording(content: bytes, scene: Bundle | None = None) -> History:
    """Raises InvalidArgument, with the cause. After SceneLeftOut, call again with that scene."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # zipfile stops at an entry's stated size, so that is safe to go by.
            if sum(entry.file_size for entry in archive.infolist()) > limits.RECORDING_BYTES_MAX:
                limit_mib = limits.RECORDING_BYTES_MAX // limits.MIB
                raise InvalidArgument(f"the recording unpacks to over the limit of {limit_mib} MiB")
            return _read(archive, scene)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except KeyError as error:
        cause = error.args[0]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        cause = str(error)
    raise InvalidArgument(f"not a whole Tailrace recording ({cause})")


def _read(archive: zipfile.ZipFile, scene: Bundle | None) -> History:
    text = archive.read("recording.json")
    stated = json.loads(text)
    if isinstance(stated, dict) and (found := stated.get("format")) not in range(1, FORMAT + 1):
        raise InvalidArgument(
            f"the recording has format {found}, and this Tailrace reads up to {FORMAT}"
        )
    manifest = _MANIFEST.validate_json(text)
    if manifest.revision and scene is None:
        left_out = SceneLeftOut(
            "the recording does not hold its scene, since its token may not read scenes' files; "
            "open it on the cluster that it came from, and save it there as an administrator"
        )
        left_out.revision = manifest.revision
        raise left_out
    ticks = {manifest.first_tick, *manifest.checkpoints} - {0}
    if len(ticks) > 2 or not all(
        manifest.first_tick <= tick <= manifest.last_tick for tick in ticks
    ):
        raise ValueError("its checkpoints lie outside its ticks")
    if (
        max(manifest.last_tick, manifest.failed_by_tick) - max(ticks, default=0)
        > limits.STEP_TICKS_MAX
    ):
        raise ValueError("it runs too far past its last checkpoint")
    inputs, digests = group_by_tick(
        map(_RECORD.validate_json, archive.read("journal.jsonl").splitlines())
    )
    return History(
        scene or Bundle.read(archive),
        manifest.seed,
        manifest.period,
        manifest.first_tick,
        manifest.last_tick,
        {tick: archive.read(f"checkpoints/{tick}") for tick in ticks},
        inputs,
        digests,
        manifest.failure,
        manifest.failed_by_tick,
        manifest.params or {},
    )
