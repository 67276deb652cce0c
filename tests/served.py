"""Scenes and waits for tests against real processes."""

import contextlib
import io
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from tailrace import Viewport
from tailrace_cli.errors import reporting_errors
from tailrace_cli.main import app
from tests.waiting import attempts
from tests.worlds import ball, floor

SCRIPTS = [Path(__file__).with_name("scripts")]
VIEW = Viewport(160, 120)

# A little of every kind of state. Its checkpoints come every 1200 ticks.
GRID = {"cells": [16, 16], "rect": [-4, 0, 4, 8]}
POND = {
    "format": 1,
    "name": "pond",
    "camera": {"position": [0, 3], "height": 8},
    "scripts": [{"use": "Grab"}, {"use": "Stir"}, {"use": "Tally"}, {"use": "LovesSets"}],
    "entities": [floor(elasticity=1) | {"layer": "ground"}, {"name": "tally"}]
    + [ball(f"ball{n}", (0.1 * n, 1 + n), collider={"elasticity": 0.9}) for n in range(4)],
    "fields": {"solid": {**GRID, "distance": {"layers": ["ground"]}}},
    "layers": {"ground": 1},
    "fluids": {"water": {**GRID, "obstacles": "solid"}},
}
# For tests of long histories. Its ticks cost far less, and its checkpoints come as seldom.
DRY_POND = {key: value for key, value in POND.items() if key not in ("fields", "fluids")} | {
    "scripts": [{"use": "Grab"}, {"use": "Tally"}]
}


def mishap(how, at=5):
    return {
        "format": 1,
        "name": how,
        "scripts": [{"use": "Mishap", "params": {"how": how, "at": at}}],
    }


def start(client, scene=POND, mode="stepped", seed=7):
    return client.create_session(client.put_scene(scene), mode=mode, seed=seed)


def act(viewer, turn):
    """The same inputs for the same turn."""
    viewer.key_down("KeyA")
    viewer.pointer_down(20 + turn * 7 % 120, 100)
    viewer.pointer_move(80, 30 + turn % 50)
    viewer.key_up("KeyA")
    if turn % 2:
        viewer.pointer_up()


def until(condition, timeout_s=60):
    for _ in attempts(timeout_s):
        if result := condition():
            return result
    pytest.fail("the condition never held")


def command(*arguments):
    return [sys.executable, "-m", "tailrace_cli", *map(str, arguments)]


def tailrace_cli(*arguments, **options):
    return subprocess.run(
        command(*arguments), capture_output=True, text=True, timeout=300, **options
    )


def tailrace_in_process(*arguments, cwd=".", check=False):
    """As `tailrace_cli`, without a second's imports, and with this process's own hash seed.

    A command that draws takes this thread's OpenGL context from any `Renderer` that has it.
    """
    line, stdout, stderr = [*map(str, arguments)], io.StringIO(), io.StringIO()
    with (
        contextlib.chdir(cwd),
        contextlib.redirect_stdout(stdout),
        contextlib.redirect_stderr(stderr),
        pytest.raises(SystemExit) as ended,
        reporting_errors(),
    ):
        app(line, prog_name="tailrace")
    if isinstance(status := ended.value.code, str):
        print(status, file=stderr)
        status = 1
    assert not (check and status), stderr.getvalue()
    return subprocess.CompletedProcess(line, status or 0, stdout.getvalue(), stderr.getvalue())


def party(players=4, keys=None, **params):
    """A scene of the script `Party`, under a name that no other test has saved anything for."""
    return {
        "format": 1,
        "name": f"party {uuid.uuid4().hex[:8]}",
        "players": players,
        "params": {"rounds": {"default": 3, "min": 1, "max": 9}, "mode": "coop"},
        "leaderboards": {
            "best": {"size": 3},
            "fastest": {"keep": "lowest"},
            "total": {"keep": "total"},
        },
        "scripts": [{"use": "Party", "params": params}],
        **(keys or {}),
    }
