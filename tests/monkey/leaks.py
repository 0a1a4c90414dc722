"""Opens and trains over and over, and prints what the process holds as it goes.

python -m tests.monkey.leaks [ROUNDS]
"""

import gc
import os
import sys
import threading
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication, QEvent, QObject
from PySide6.QtWidgets import QApplication

from svm_desktop.project.state import Project
from svm_desktop.results.fit import Fit
from svm_desktop.workspace.jobs import Job
from tests.monkey.files import blobs
from tests.workflows.standalone import open_window


class ResourceUsage(NamedTuple):
    threads: int
    qt_objects: int
    results: int
    python_objects: int
    megabytes: float


def resource_usage(app):
    """Threads and memory are as the system counts them, where it tells."""
    app.settle()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    everything, process = gc.get_objects(), Path("/proc/self")
    threads, megabytes = threading.active_count(), 0.0
    if process.exists():
        threads = len(list((process / "task").iterdir()))
        pages = int((process / "statm").read_text().split()[1])
        megabytes = round(pages * os.sysconf("SC_PAGE_SIZE") / 2**20, 1)
    owned = app.window.findChildren(QObject) + app.workspace.findChildren(QObject)
    return ResourceUsage(
        threads,
        len({*owned, *QApplication.allWidgets()}),
        sum(type(each) in (Project, Fit, Job) for each in everything),
        len(everything),
        megabytes,
    )


def open_and_train(app, folder, rounds, rows):
    """Tables of two shapes by turns, each until it is drawn and scored."""
    for turn in range(rounds):
        path = folder / f"table {turn % 2}.csv"
        if not path.exists():
            blobs(rows, *[(2, 2), (20, 3)][turn % 2]).to_csv(path, index=False)
        app.shell.documents.open_file(path)
        app.settle()
        assert app.trainer.current.project.source.path == path


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with open_window() as (app, folder):
        for done in range(20, int([*sys.argv, 200][1]) + 1, 20):
            open_and_train(app, folder, 20, rows=2000)
            print(f"After {done} rounds: {resource_usage(app)}", flush=True)
