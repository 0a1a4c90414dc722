import subprocess
import sys


def test_the_child_of_a_bundle_fails_without_a_traceback():
    """An exception that reached a windowed bundle's launcher would open a dialog, and wait."""
    request = b'{"memory": 8000000000, "sheet": null, "rows": true, "suffix": ""}\nno workbook'
    command = [sys.executable, "-m", "svm_desktop", "--sheet-process"]
    ended = subprocess.run(command, input=request, capture_output=True)
    assert (ended.returncode, ended.stderr) == (1, b"")
