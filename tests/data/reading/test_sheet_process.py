import os
import subprocess
import sys

import pytest

from svm_desktop.contracts.errors import InputError
from svm_desktop.data.reading import import_table, workbook
from tests.data.reading.saved_files import save_workbook


def test_the_child_of_a_bundle_fails_without_a_traceback():
    """An exception that reached a windowed bundle's launcher would open a dialog, and wait."""
    request = b'{"memory": 8000000000, "sheet": null, "rows": true, "suffix": ""}\nno workbook'
    command = [sys.executable, "-m", "svm_desktop", "--sheet-process"]
    ended = subprocess.run(command, input=request, capture_output=True)
    assert (ended.returncode, ended.stderr) == (1, b"")


@pytest.mark.parametrize("as_in_a_bundle", [False, True])
def test_a_library_that_does_not_load_is_blamed_and_not_the_workbook(
    tmp_path, monkeypatch, as_in_a_bundle
):
    path = save_workbook(tmp_path / "sound.xlsx", {"A": [["x", "y"], [1, 2]]})
    (tmp_path / "python_calamine.py").write_text("raise ImportError('DLL load failed')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    if as_in_a_bundle:
        command = [sys.executable, "-m", "svm_desktop", "--sheet-process"]
        monkeypatch.setattr(workbook, "_command", lambda: command)
    with pytest.raises(InputError, match=r"python-calamine does not load \(DLL load failed\)"):
        import_table(path)
