"""Real data sets with known answers. They are not part of the repository."""

import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("SVM_DESKTOP_DATA", Path(__file__).parents[2] / "shared" / "data"))


def real_file(name):
    """The path of a real data file; the test is skipped where it is absent."""
    path = FOLDER / name
    if not path.exists():
        pytest.skip(f"real data is absent: set SVM_DESKTOP_DATA to a folder that holds {name}")
    return path
