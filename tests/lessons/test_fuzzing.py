import re
import subprocess
import sys


def test_mutated_lessons_open_or_name_a_line(pytestconfig):
    command = [sys.executable, "-m", "tests.lessons.fuzzing", "600"]
    printed = subprocess.check_output(command, cwd=pytestconfig.rootpath, text=True, timeout=600)
    refused, opened = map(int, re.findall(r"\d+", printed))
    assert refused > 200 and opened > 50
