"""The checks of `make lint` let additions through, and catch breaks."""

import copy
import json
import shutil
from dataclasses import dataclass
from typing import Annotated, Literal

import pytest
import typer

from tools.baselines import ROOT, command_names, names, proto, python_names, schema, stored
from tools.baselines import web_names as web
from tools.baselines.__main__ import main
from tools.baselines.promise import broken


def edited(source, folder, file, old, new):
    """A copy of a folder, with one change."""
    shutil.copytree(source, folder)
    text = (folder / file).read_text()
    assert old in text
    (folder / file).write_text(text.replace(old, new, 1))
    return folder


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("uint32 fps = 9;", "uint32 fps = 9; bool sepia = 999;", None),
        ("uint32 fps = 9;", "", "deleted"),
        ("uint32 fps = 9;", "uint32 rate = 9;", "changed name"),
        ("uint32 fps = 9;", "float fps = 9;", "changed type"),
        ("rpc PreviewBatch(", "rpc PreviewMany(", '"PreviewBatch" on service'),
    ],
)
def test_the_proto_may_only_grow(tmp_path, old, new, complaint):
    protos = edited(ROOT / "proto", tmp_path / "proto", "tailrace/v1/preview.proto", old, new)
    found = "\n".join(proto.breaks(protos))
    assert complaint in found if complaint else not found


def step(ticks: int = 1, *, mode: Literal["a", "b"] = "a") -> int: ...


@pytest.mark.parametrize(
    ("signature", "complaint"),
    [
        ("(ticks: int | str = 1, n: int = 0, *, mode: Literal['a', 'b', 'c'] = 'a') -> int", None),
        ("(count: int = 1, *, mode: Literal['a', 'b'] = 'a') -> int", "step(ticks): is gone"),
        ("(ticks: int = 2, *, mode: Literal['a', 'b'] = 'a') -> int", "its default was 1"),
        ("(ticks: int, *, mode: Literal['a', 'b'] = 'a') -> int", "is now required"),
        ("(*, ticks: int = 1, mode: Literal['a', 'b'] = 'a') -> int", "no longer has position 0"),
        ("(ticks: int = 1, *, mode: Literal['a'] = 'a') -> int", "no longer takes 'b'"),
        ("(ticks: int = 1, *, n: int, mode: Literal['a', 'b'] = 'a') -> int", "new, and required"),
        ("(ticks: int = 1, *, mode: Literal['a', 'b'] = 'a') -> int | None", "may now give None"),
    ],
)  # fmt: skip
def test_a_function_may_take_more_and_give_no_more(signature, complaint):
    scope = dict(globals())
    exec(f"def step{signature}: ...", scope)
    old, new = (python_names.describe({"step": it}) for it in (step, scope["step"]))
    found = "\n".join(broken(old, new))
    assert complaint in found if complaint else not found


def test_a_class_may_gain_members_and_lose_only_private_ones():
    @dataclass(frozen=True)
    class Before:
        tick: int
        _cache: int

    @dataclass(frozen=True)
    class After:
        tick: int
        digest: str

    before, after = (python_names.describe({"State": it}) for it in (Before, After))
    assert broken(before, after) == []
    assert broken(after, before) == ["State.digest: is gone"]


def command_with(*flags, default=1, **keys):
    app = typer.Typer(add_completion=False)

    @app.command()
    def run(port: Annotated[int, typer.Option(*flags, **keys)] = default): ...

    return command_names.describe(app)


@pytest.mark.parametrize(
    ("flags", "keys", "complaint"),
    [
        (("--port", "-p"), {"envvar": "PORT", "max": 99}, None),
        (("--listen",), {"envvar": "PORT", "max": 9}, "tailrace(--port): is gone"),
        (("--port",), {"max": 9}, "no longer has $PORT"),
        (("--port",), {"envvar": "PORT", "max": 8}, "must now be at most 8"),
        (("--port",), {"envvar": "PORT", "max": 9, "default": 2}, "its default was 1"),
    ],
)
def test_a_flag_keeps_its_name_variable_range_and_default(flags, keys, complaint):
    old, new = command_with("--port", envvar="PORT", max=9), command_with(*flags, **keys)
    found = "\n".join(broken(old, new))
    assert complaint in found if complaint else not found


def test_a_route_that_goes_is_a_break(monkeypatch):
    whole, before = web.application, web.web_names()

    def without_health(*arguments):
        app = whole(*arguments)
        app.routes[:] = [route for route in app.routes if route.path != "/healthz"]
        return app

    monkeypatch.setattr(web, "application", without_health)
    assert broken(before, web.web_names()) == ["GET /healthz: is gone"]
    assert broken(web.web_names(), before) == []


def test_an_attribute_of_the_player_that_is_renamed_is_a_break(monkeypatch, tmp_path):
    before = web.web_names()
    static = edited(web._STATIC, tmp_path / "static", "embed/settings.js", '"codec",', '"coding",')
    monkeypatch.setattr(web, "_STATIC", static)
    assert broken(before, web.web_names()) == ["<tailrace-player> attribute codec: is gone"]


def test_the_baseline_has_names_of_every_kind():
    assert names.promised().keys() >= {
        "tailrace.Session.step(ticks)",
        "tailrace.aio.Viewer.press(element)",
        "tailrace.script.World.entity",
        "tailrace.testing.Process.address",
        "pytest tailrace_client",
        "tailrace up(--web-port)",
        "$TAILRACE_SECRET",
        "GET /preview/*(size)",
        "metric tailrace_sessions",
        "expression clamp of 3",
        "script Stir(radius)",
    }


def keys_of(document, part):
    return document["$defs"][part]["properties"]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda it: keys_of(it, "Circle").update(dents={"type": "integer"}), None),
        (lambda it: keys_of(it, "Camera")["fit"]["enum"].append("width"), None),
        (lambda it: it["properties"]["tick_hz"].update(maximum=10**6), None),
        (lambda it: keys_of(it, "Circle").pop("radius"), "<circle>.radius: is gone"),
        (lambda it: keys_of(it, "Slider").pop("step"), "<slider>.step: is gone"),
        (lambda it: keys_of(it, "Camera")["fit"]["enum"].remove("cover"), "no longer takes cover"),
        (lambda it: keys_of(it, "Collider")["friction"].update(default=9), "its default was"),
        (lambda it: it["properties"]["tick_hz"].update(maximum=30), "its maximum was"),
        (lambda it: it["properties"]["name"].update(type="integer"), "no longer takes string"),
        (lambda it: it["required"].append("name"), "scene.name: is now required"),
    ],
)
def test_the_schema_may_only_accept_more(change, complaint):
    old = json.loads(schema.BASELINE.read_text())
    change(new := copy.deepcopy(old))
    found = "\n".join(schema.narrowed(old, new))
    assert complaint in found if complaint else not found


@pytest.fixture
def baselines(monkeypatch, tmp_path):
    """A copy for the command to write to. Fresh stored data is one file, named "fresh"."""
    folder = shutil.copytree(ROOT / "baselines", tmp_path / "baselines")
    for kind in proto, names, schema:
        monkeypatch.setattr(kind, "BASELINE", folder / kind.BASELINE.name)
    monkeypatch.setattr(stored, "BASELINES", folder)
    monkeypatch.setattr(stored, "_make", lambda made: (made / "fresh").touch())
    return folder


def test_the_command_writes_nothing_over_a_break_unless_forced(baselines, capsys):
    promised = json.loads(names.BASELINE.read_text()) | {"tailrace.old": {"kind": "function"}}
    names.BASELINE.write_text(json.dumps(promised))
    for arguments in ["--check"], []:
        with pytest.raises(SystemExit, match="break a release"):
            main(arguments)
        assert "tailrace.old: is gone" in capsys.readouterr().err
    assert "tailrace.old" in names.promised()
    main(["--force"])
    assert "tailrace.old" not in names.promised()


def test_stored_data_is_added_for_a_new_format_and_replaced_only_on_request(baselines, monkeypatch):
    newest = stored.current_format()
    main(["--force"])
    assert list(baselines.glob("*/fresh")) == []
    main(["--force", "--replace-stored"])
    assert list(baselines.glob("*/fresh")) == [stored.folder_of(newest) / "fresh"]
    monkeypatch.setattr(stored, "current_format", lambda: newest + 1)
    main([])
    assert (stored.folder_of(newest + 1) / "fresh").exists()
