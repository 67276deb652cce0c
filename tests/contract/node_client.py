"""Where the Node tests and their packages are."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).with_name("node")


def installed_packages():
    packages = FOLDER / "node_modules"
    if not (packages / "@grpc" / "grpc-js").is_dir():
        pytest.fail(f"run `npm install --no-package-lock` in {FOLDER} first", pytrace=False)
    return packages
