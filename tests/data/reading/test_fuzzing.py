import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
@pytest.mark.parametrize(
    ("first", "count"), [(0, 50), pytest.param(50, 350, marks=pytest.mark.full)]
)
def test_damaged_files_end_in_a_table_or_a_clear_error(first, count):
    run = subprocess.run(
        [sys.executable, "-m", "tests.data.reading.fuzzing", str(first), str(count)],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # Each thread reserves address space.
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr[-2000:]
