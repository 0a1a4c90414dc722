import re
import subprocess
import sys

import pytest


@pytest.mark.full
def test_mutated_lessons_open_or_name_a_line(pytestconfig):
    rounds = 600
    command = [sys.executable, "-m", "tests.lessons.fuzzing", str(rounds)]
    printed = subprocess.check_output(command, cwd=pytestconfig.rootpath, text=True, timeout=600)
    refused, opened = map(int, re.findall(r"\d+", printed))
    assert refused > rounds / 3 and opened > rounds / 12
