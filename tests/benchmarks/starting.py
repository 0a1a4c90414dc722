"""Time from starting the process to the first window and the first boundary, cold and warm."""

import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

from tests.benchmarks.measuring import duration

_REPORTING_START = """
from svm_desktop.cli import main
from svm_desktop.views.canvas.surface_layers import LineLayer
import os

draw, said = LineLayer.draw, []

def announce(layer, painter):
    draw(layer, painter)
    if not said:
        said.append(print("window", flush=True))
    if layer._surface is not None:
        print("boundary", flush=True)
        os._exit(0)

LineLayer.draw = announce
main([])
"""


def run(report):
    report.table("start", "first window", "first boundary")
    with TemporaryDirectory() as home:
        folders = ("NUMBA_CACHE_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")
        environment = {**os.environ, **dict.fromkeys(folders, home)}
        for name in ("cold: the solver compiles", "warm"):
            began = time.perf_counter()
            command = [sys.executable, "-c", _REPORTING_START]
            with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
                report.row(name, *(duration(time.perf_counter() - began) for _ in process.stdout))
