import os
import subprocess

from tests.contract.node_client import FOLDER, installed_packages


def test_a_node_client_built_from_the_proto_files_plays_a_session(tailrace_address):
    installed_packages()
    run = subprocess.run(
        ["node", "--test", "--test-reporter=tap", "play.test.js"],
        cwd=FOLDER,
        env={**os.environ, "TAILRACE_ADDRESS": tailrace_address},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "# pass 1\n" in run.stdout
