import re
import subprocess
import sys

import pytest


@pytest.mark.full
def test_mutated_projects_end_in_a_result_or_a_clear_error(pytestconfig):
    rounds = 600
    run = subprocess.run(
        [sys.executable, "-m", "tests.project.file.fuzzing", str(rounds)],
        cwd=pytestconfig.rootpath,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert run.returncode == 0, run.stderr
    refused, opened = map(int, re.findall(r"\d+", run.stdout))
    assert refused > rounds / 2 and opened > rounds / 20
