"""The pytest plugin, in a project of someone else's, pointed at a running cluster."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.contract.witness import witness_scene

SCRIPTS = Path(__file__).parents[1] / "scripts" / "contract_scripts.py"

THEIR_TESTS = """
import pytest
import tailrace.testing

@pytest.fixture
def session(tailrace_client):
    scene = tailrace_client.put_scene("theirs.json")
    return tailrace_client.create_session(scene, mode="stepped")

def test_passes(session):
    frame = session.watch(tailrace.Viewport(20, 10)).frame()
    tailrace.testing.assert_matches_golden(frame, "golden/theirs.png")

def test_open(session):
    session.join().pointer_down(5, 5)
    session.fork().step(3)
    assert session.step(70).tick == 0

def test_inside(session):
    with session:
        assert session.step(11).tick == 0

def test_after(session):
    with session:
        state = session.step(12)
    assert state.tick == 0

def test_needs_processes(tailrace_cluster):
    pass
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory, tailrace_cluster):
    folder = tmp_path_factory.mktemp("project")
    (folder / "pytest.ini").write_text(
        f"[pytest]\ntailrace_scripts = {shlex.quote(str(SCRIPTS))}\n"
    )
    (folder / "theirs.json").write_text(json.dumps(witness_scene(name="theirs")))
    (folder / "test_theirs.py").write_text(THEIR_TESTS)
    options = ["--tailrace-address", tailrace_cluster.address, "--tailrace-update"]
    run = subprocess.run(
        [sys.executable, "-m", "pytest", *options, "--junit-xml", "report.xml"],
        cwd=folder,
        env={key: value for key, value in os.environ.items() if not key.startswith("TAILRACE_")},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (run.returncode, run.stderr) == (1, ""), run.stdout
    (folder / "output").write_text(run.stdout)
    return folder


def test_only_a_test_that_needs_processes_is_skipped_for_a_running_cluster(project):
    cases = ElementTree.parse(project / "report.xml").iter("testcase")
    assert {case.get("name"): [item.tag for item in case] for case in cases} == {
        "test_passes": [],
        "test_open": ["failure"],
        "test_inside": ["failure"],
        "test_after": ["failure"],
        "test_needs_processes": ["skipped"],
    }


def test_the_update_flag_writes_a_golden(project):
    assert (project / "golden" / "theirs.png").read_bytes().startswith(b"\x89PNG")


def test_a_tests_sessions_are_closed_after_it(project, client):
    assert client.scene("theirs") not in [info.scene for info in client.sessions()]


def test_only_failed_tests_leave_recordings_and_each_has_all_its_sessions(project):
    folders = (project / "tailrace-failures").iterdir()
    assert {folder.name: len(list(folder.glob("*.trec"))) for folder in folders} == {
        "test_theirs.py_test_open": 2,
        "test_theirs.py_test_inside": 1,
        "test_theirs.py_test_after": 1,
    }


@pytest.mark.parametrize(("test", "tick"), [("test_open", 70), ("test_inside", 11)])
def test_the_command_in_a_failures_report_verifies_its_recording(project, test, tick):
    lines = (project / "output").read_text().splitlines()
    command = next(line for line in lines if line.startswith("tailrace replay") and test in line)
    run = subprocess.run(
        [sys.executable, "-m", "tailrace_cli", *shlex.split(command)[1:], "--json"],
        cwd=project,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    report = json.loads(run.stdout)
    assert (report["outcome"], report["tick"]) == ("verified", tick)
