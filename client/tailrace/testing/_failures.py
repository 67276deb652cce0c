"""Where a failed test leaves its evidence."""

import os
import re
from pathlib import Path

FOLDER_VARIABLE = "TAILRACE_FAILURES"

_NAME_LENGTH_MAX = 150


def failures_folder() -> Path:
    """A folder for the test that is running, made if need be."""
    test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0]
    name = re.sub(r"[^\w.-]+", "_", test)[-_NAME_LENGTH_MAX:].strip("._")
    folder = Path(os.environ.get(FOLDER_VARIABLE) or "tailrace-failures", name)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
