"""The real loader meets a library that is not there, or no display."""

import os
import subprocess
import sys

import pytest

from svm_desktop.views import system_check

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these libraries are Linux's")

START = "import sys; from svm_desktop.cli import main; sys.exit(main([]))"


def complaint(**environment):
    kept = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and "SESSION" not in k}
    command, environment = [sys.executable, "-c", START], kept | environment
    ended = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 1
    (line,) = ended.stderr.splitlines()
    return line


@pytest.mark.parametrize("library", ["libEGL.so.1", "libxcb-cursor.so.0"])
def test_a_library_that_does_not_load_gets_one_sentence(library, tmp_path):
    (tmp_path / library).touch()
    line = complaint(QT_QPA_PLATFORM="xcb", LD_LIBRARY_PATH=str(tmp_path))
    assert line.startswith(f"svm-desktop: error: The window needs {library}, which this system")


def test_no_display_gets_one_sentence():
    assert "There is no display" in complaint(QT_QPA_PLATFORM="")


@pytest.mark.parametrize(
    ("manager", "ending"),
    [
        ("apt-get", "sudo apt-get install -y libegl1 libxcb-icccm4"),
        ("dnf", "sudo dnf install 'libEGL.so.1()(64bit)' 'libxcb-icccm.so.4()(64bit)'"),
        ("another", "with its package manager."),
    ],
)
def test_one_line_installs_all_that_is_missing(manager, ending, monkeypatch):
    monkeypatch.setattr(system_check.shutil, "which", lambda name: name == manager)
    monkeypatch.setattr(system_check, "load_error", lambda name: "EGL" in name or "icccm" in name)
    reason = "libEGL.so.1: cannot open shared object file: No such file or directory"
    assert system_check._remedy(reason).endswith(ending)
