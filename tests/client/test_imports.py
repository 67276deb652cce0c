"""What importing the SDK costs. pytest loads its plugin in every project that has it installed."""

import subprocess
import sys

import pytest

import tailrace

ENGINE = {"numba", "moderngl", "redis"}


def loaded_by(program, *arguments):
    program += "\nimport sys; print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return set(run.stdout.split())


@pytest.mark.parametrize(
    "program", ["import tailrace; tailrace.Viewport(1, 1)", "import tailrace._pytest_plugin"]
)
def test_importing_loads_nothing_heavy(program):
    assert not loaded_by(program) & {"grpc", "numpy", "pydantic", *ENGINE}


def test_playing_through_the_sdk_loads_no_engine(tailrace_address, session):
    program = """
import sys, tailrace.aio, tailrace.script, tailrace.testing
from tailrace import *
with connect(sys.argv[1]) as client:
    client.put_scene({"format": 1, "name": "imports"})
    client.session(sys.argv[2]).join(Viewport(8, 8)).frame().pixels
"""
    loaded = loaded_by(program, tailrace_address, session.id)
    assert "grpc" in loaded
    assert not loaded & {"pytest", *ENGINE}


def test_an_unknown_name_is_an_attribute_error():
    assert not hasattr(tailrace, "conect")
