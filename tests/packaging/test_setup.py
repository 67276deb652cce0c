"""What `tools/setup.sh` asks apt for, on machines that lack everything."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "tools/setup.sh"
DEBIANS_BROWSERS = {"chromium", "firefox-esr", "webkit2gtk-driver"}


def asked_for(folder, purpose, *, machine="x86_64", lacking=()):
    """This apt offers nothing until it is updated, and ends the script by failing to install."""
    programs = {
        "uname": f"echo {machine}",
        "id": "echo 0",
        "apt-get": 'case $1 in update) : >updated;; install) echo "$@"; exit 1;; esac',
        "apt-cache": f"""
            [ -e updated ] || exit 0
            case " {" ".join(lacking)} " in *" $2 "*) version="(none)";; *) version=1.0;; esac
            echo "  Candidate: $version"
        """,
    }
    (tools := folder / "tools").mkdir()
    for name, text in programs.items():
        (tools / name).write_text(f"#!/bin/sh\n{text}\n")
        (tools / name).chmod(0o755)
    for name in "bash", "dirname", "env", "grep":
        (tools / name).symlink_to(shutil.which(name))
    variables = {"PATH": str(tools), "PYTHON": "absent"}
    line = [shutil.copy(SCRIPT, tools), purpose]
    return set(
        subprocess.run(line, env=variables, stdout=subprocess.PIPE, text=True).stdout.split()
    )


@pytest.mark.parametrize(
    ("machine", "compiler"), [("x86_64", set()), ("aarch64", {"g++", "python3-dev"})]
)
def test_running_needs_a_compiler_only_on_arm64(tmp_path, machine, compiler):
    packages = asked_for(tmp_path, "run", machine=machine)

    assert "redis-server" in packages
    assert packages & {"g++", "python3-dev", *DEBIANS_BROWSERS} == compiler


@pytest.mark.parametrize("lacking", [set(), {"chromium", "firefox-esr"}])
def test_testing_asks_for_only_the_browsers_that_apt_has(tmp_path, lacking):
    packages = asked_for(tmp_path, "dev", lacking=lacking)

    assert packages & DEBIANS_BROWSERS == DEBIANS_BROWSERS - lacking
