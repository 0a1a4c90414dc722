"""Offscreen tests never load Qt's X11 plugin, so one start is made on a real X server."""

import os
import shutil
import subprocess
import sys

import pytest

from svm_desktop.contracts.resources import resource_path

_OPEN_THEN_QUIT = """
"$PYTHON" -m svm_desktop "$TABLE" &
app=$!
trap 'kill -9 $app 2>/dev/null' EXIT
for try in $(seq 900); do
    window=$(xdotool search --onlyvisible --name "^iris.csv" 2>/dev/null) && break
    kill -0 $app || exit 1
    sleep 0.2
done
xdotool getwindowname "$window" || exit 1
while kill -0 $app 2>/dev/null; do
    xdotool windowfocus "$window" key ctrl+q 2>/dev/null
    sleep 0.5
done
wait $app
"""


@pytest.mark.skipif(
    not shutil.which("xvfb-run") or not shutil.which("xdotool"), reason="needs Xvfb"
)
def test_the_app_opens_a_file_on_x11_and_quits_cleanly(tmp_path):
    folders = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"), str(tmp_path))
    given = {"PYTHON": sys.executable, "TABLE": str(resource_path("samples", "iris.csv"))}
    run = subprocess.run(
        ["xvfb-run", "-a", "timeout", "400", "bash", "-c", _OPEN_THEN_QUIT],
        env={**os.environ, **folders, **given, "QT_QPA_PLATFORM": "xcb", "LC_ALL": "C.UTF-8"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    assert run.stdout.startswith("iris.csv")
    assert "Traceback" not in run.stdout + run.stderr
