"""Makes a format's stored data, by playing `sample/` on a real cluster."""

import contextlib
import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import redis

import tailrace
from tailrace._stack.private_redis import redis_program
from tailrace_runtime.store import migration
from tailrace_runtime.store.commands import key, session_tag
from tailrace_sim.history import envelope, recording
from tools.baselines import BASELINES, ROOT, redis_data

_SAMPLE = Path(__file__).with_name("sample")
_EXAMPLES = ROOT / "examples/tailrace_examples"
_NOT_OF_SCENES = ".py", ".pyc", ".typed"
_TICKS_AFTER_CHECKPOINT = 12
_TICKS_CARRIED_ON = 20
_VIEWPORT = tailrace.Viewport(320, 200, 2, (4, 0, 4, 0), touch=True, elements={"own": (0, 0, 9, 9)})


def current_format() -> int:
    formats = {migration.FORMAT, recording.FORMAT, envelope.FORMAT}
    if len(formats) != 1:
        raise ValueError("Redis, recordings and enveloped values must all have one FORMAT")
    return formats.pop()


def folder_of(number: int) -> Path:
    return BASELINES / f"format-{number}"


def observed(session: tailrace.Session) -> dict[str, object]:
    """What another build must find too. A digest is not among that."""
    state = session.state()
    return {
        "tick": state.tick,
        "place": [state.worldspace, state.room],
        "scripts": dict(state.scripts),
        "entities": {path: [*it.position, *it.velocity] for path, it in state.entities.items()},
        "fields": {name: float(session.field(name).mean()) for name in ("heat", "water.level")},
    }


@contextlib.contextmanager
def made_afresh() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "made")
        folder.mkdir()
        _make(folder)
        yield folder


def _make(folder: Path) -> None:
    if redis_program() is None:
        raise FileNotFoundError("stored data is made on a real Redis; install redis-server")
    shutil.copy(_SAMPLE / "keeper.py", folder)
    _freeze_scenes(folder / "scenes.zip")
    _play(folder)


def _freeze_scenes(path: Path) -> None:
    """In an archive, so that no search and replace can bring them up to date."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, source in (("examples", _EXAMPLES), ("sample", _SAMPLE)):
            for file in sorted(source.rglob("*.*")):
                if file.is_file() and file.suffix not in _NOT_OF_SCENES:
                    entry = zipfile.ZipInfo(f"{name}/{file.relative_to(source).as_posix()}")
                    archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED)


def _play(folder: Path) -> None:
    # So short a history drops the seed's start, and a server that could not read the checkpoints
    # cannot hide that by running the session again from there.
    settings = {"TAILRACE_HISTORY": "0.01", "TAILRACE_JOURNAL_MIB": "0"}
    scripts = [folder / "keeper.py"]
    with (
        tailrace.testing.cluster(workers=0, gateways=0, scripts=scripts, env=settings) as cluster,
        redis.Redis.from_url(cluster.redis_url) as database,
    ):
        client = cluster.connect()
        scene = client.put_scene(_SAMPLE / "everything.yaml")
        session = client.create_session(scene, mode="stepped", seed=7)
        viewer = session.join(_VIEWPORT, name="Zoë", user="kept")
        _send_every_input(session, viewer)
        meta = database.hget(key(session_tag(session.id), "entry"), "meta")
        period = json.loads(envelope.unwrap(b"M", meta))["period"]
        session.step(2 * period + 1)
        _send_every_input(session, viewer)
        session.step(_TICKS_AFTER_CHECKPOINT)
        viewer.key_down("KeyW")  # it is still waiting for its tick

        session.save(folder / "run.trec")
        _write_json(folder / "redis.json", redis_data.dump(database))
        stored = observed(session)
        session.step(_TICKS_CARRIED_ON)
        expected = {"session": session.id, "stored": stored, "later": observed(session)}
        _write_json(folder / "expected.json", expected)


def _send_every_input(session: tailrace.Session, viewer: tailrace.Viewer) -> None:
    session.join(_VIEWPORT, player=2).close()
    viewer.resize(_VIEWPORT)
    viewer.key_down("KeyA")
    viewer.key_up("KeyA")
    viewer.pointer_down(160, 100)
    viewer.pointer_move(170, 90)
    viewer.pointer_up()
    viewer.pointer_down(*_centre(viewer.layout().rect("bell")))
    viewer.pointer_up()
    viewer.wheel(160, 100, delta_y=40)
    viewer.press("bell")
    viewer.slide("dial", 0.5)
    viewer.type("chat", "é")
    viewer.tilt("gamepad.left", 0.5, 0)
    viewer.send("note", {"word": "kept"})
    session.set("marker", rotation_deg=session.state().tick + 1)


def _centre(rect: tuple[float, float, float, float]) -> tuple[float, float]:
    x, y, width, height = rect
    return x + width / 2, y + height / 2


def _write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=1) + "\n")
