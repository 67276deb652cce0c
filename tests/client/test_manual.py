"""Runs the examples of the guides to testing and to the Python client, as they stand there."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.contract.node_client import installed_packages

CLONE = Path(__file__).parents[2]
PAGES_ADDRESS = "localhost:7450"
ORANGE = (255, 136, 0, 255)
ENVIRONMENT = {
    **{key: value for key, value in os.environ.items() if not key.startswith("TAILRACE_")},
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "CLONE": str(CLONE),
}


def blocks(text):
    return re.findall(r"^```\w+\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def file_name(block):
    named = re.match(r"(?:#|//) (\S+\.\w+)\n", block)
    return named and named[1]


GUIDE = (CLONE / "docs/guide/testing.md").read_text()
REFERENCE = (CLONE / "docs/guide/python-client.md").read_text()
COMMANDS = {
    section.partition("\n")[0]: [block for block in blocks(section) if not file_name(block)]
    for section in GUIDE.split("\n## ")[1:]
}
del COMMANDS["Install"]  # tests/packaging installs from a clone
del COMMANDS["Asking the world"]  # it has no commands, and test_queries.py covers its calls
UP = COMMANDS["Against a running cluster"].pop(0)


class Reader:
    """Someone who has saved the guide's files, and has its `tailrace up` running."""

    def __init__(self, folder):
        self.folder, self.address = folder, PAGES_ADDRESS
        self.save_files()

    def save_files(self):
        for block in filter(file_name, blocks(GUIDE)):
            (self.folder / file_name(block)).write_text(block.replace(PAGES_ADDRESS, self.address))

    def run(self, program, *interpreter):
        run = subprocess.run(
            [*interpreter, "-c", program.replace(PAGES_ADDRESS, self.address)],
            cwd=self.folder,
            env=ENVIRONMENT,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert run.returncode == 0, f"{program}\n{run.stdout}\n{run.stderr}"
        return run.stdout

    def follow(self, section, before=""):
        return self.run(before + "".join(COMMANDS[section]), "bash", "-eu")

    def pixel(self, name, x, y):
        return Image.open(self.folder / name).convert("RGBA").getpixel((x, y))


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    reader = Reader(tmp_path_factory.mktemp("puck"))
    command = [*shlex.split(UP), "--port", "0", "--web-port", "0", "--data", "data", "--json"]
    with subprocess.Popen(
        command, cwd=reader.folder, env=ENVIRONMENT, stdout=subprocess.PIPE
    ) as up:
        try:
            reader.address = json.loads(up.stdout.readline())["address"]
            reader.save_files()
            yield reader
        finally:
            up.terminate()


PASS_ONE_TEST = ["A first test", "Against a running cluster", "Failover"]


def test_no_section_of_the_guide_is_left_out_here():
    others = {"Golden images", "When a test fails", "From Node", "With grpcurl"}
    assert COMMANDS.keys() == {*PASS_ONE_TEST, *others}


@pytest.mark.parametrize("section", PASS_ONE_TEST)
def test_the_guides_python_test_passes(reader, section):
    assert " 1 passed in " in reader.follow(section)


def test_the_guide_writes_a_golden_and_then_matches_it(reader):
    assert reader.follow("Golden images").count(" 1 passed in ") == 2
    assert reader.pixel("golden/phone.png", 390, 700) == ORANGE


def test_the_guide_replays_a_failed_test(reader):
    output = reader.follow("When a test fails")
    assert " 1 failed in " in output
    assert "ran ticks 0 to 45" in output
    assert reader.pixel("halfway.png", 640, 360) == ORANGE


def test_the_guides_node_test_passes(reader):
    (reader.folder / "node_modules").symlink_to(installed_packages())
    # They are installed already, so `npm install` only has to find them.
    npm = 'npm() { shift; for name; do test -d "node_modules/$name"; done; }\n'
    assert re.search(r"\bpass 1\n", reader.follow("From Node", before=npm))


def test_the_guides_grpcurl_script_passes(reader):
    if not shutil.which("grpcurl", path=ENVIRONMENT["PATH"]):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("grpcurl is neither on PATH nor beside Python; conda-forge has it")
    assert "rpc Step" in reader.follow("With grpcurl")
    assert Image.open(reader.folder / "glide.png").size == (320, 200)


def test_the_references_examples_run(reader):
    for program in blocks(REFERENCE):
        reader.run(program, sys.executable)
    assert Image.open(reader.folder / "drop.png").size == (780, 1400)
    assert Image.open(reader.folder / "falling.png").size == (320, 200)
