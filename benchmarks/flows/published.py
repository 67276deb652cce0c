"""The papers' figures, which are kept outside the project."""

import os
from pathlib import Path

import numpy as np

FOLDER = (
    Path(os.environ.get("TAILRACE_SAMPLES") or Path(__file__).parents[3] / "shared/samples")
    / "fluid"
)
ABSENT = f"the published figures are not in {FOLDER}; set TAILRACE_SAMPLES to their parent folder"


def table(name: str) -> np.ndarray:
    """Columns by their headings."""
    return np.genfromtxt(
        FOLDER / f"{name}.csv", delimiter=",", names=True, dtype=None, encoding="utf-8"
    )
