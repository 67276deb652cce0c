"""The project that is being tested. The test kit's clients may read any of its files."""

from pathlib import Path

pytest_root: Path | None = None
"""The pytest plugin sets it."""


def project_root() -> Path:
    return (pytest_root or Path.cwd()).resolve()
