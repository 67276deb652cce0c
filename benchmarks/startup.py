"""How long `tailrace up` takes to be ready, once kernels are cached."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator

from benchmarks.figures import Figure
from tests.served import command


def measure() -> Iterator[Figure]:
    took_s = []
    for _ in range(4):
        with tempfile.TemporaryDirectory() as data:
            began = time.monotonic()
            line = command("up", "--port", 0, "--web-port", 0, "--data", data, "--json")
            with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as up:
                assert up.stdout.readline()
                took_s.append(time.monotonic() - began)
                up.terminate()
    yield Figure("`tailrace up` is ready", statistics.median(took_s[1:]), "s", 5)
