"""Time from starting the process to the first window and the first boundary, cold and warm.

The cold start goes on until the solver is compiled, and times the longest pause of the window.
"""

import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

from tests.benchmarks.measuring import duration

_REPORTING_START = """
from svm_desktop.cli import main
from svm_desktop.views.canvas.surface_layers import LineLayer
from svm_desktop.solver.readiness import READINESS
from PySide6.QtCore import QTimer
import os, time

draw, said = LineLayer.draw, []

def announce(layer, painter):
    draw(layer, painter)
    if not said:
        said.append(print("window", flush=True))
    if layer._surface is not None and len(said) == 1:
        said.append(print("boundary", flush=True))
        tick(time.perf_counter(), 0.0)

def tick(last, longest):
    now = time.perf_counter()
    if READINESS.stage == "open":
        print(max(longest, now - last), flush=True)
        os._exit(0)
    QTimer.singleShot(10, lambda: tick(now, max(longest, now - last)))

LineLayer.draw = announce
main([])
"""


def run(report):
    report.table("start", "first window", "first boundary", "compiled solver", "longest pause")
    with TemporaryDirectory() as home:
        folders = ("NUMBA_CACHE_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")
        environment = {**os.environ, **dict.fromkeys(folders, home)}
        for name in ("cold: the solver compiles", "warm"):
            began = time.perf_counter()
            command = [sys.executable, "-c", _REPORTING_START]
            with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
                lines = [(line, time.perf_counter() - began) for line in process.stdout]
            report.row(name, *(duration(at) for _, at in lines), duration(float(lines[-1][0])))
