"""The spectra view of 5,000 × 2,000 values: the GUI thread's share, and the wait for an image."""

import statistics
import time

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from svm_desktop.analysis.picture.curves import curves_image
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.project import edits
from svm_desktop.project.state import new_project
from svm_desktop.views.spectra.controller import SpectraView
from svm_desktop.workspace.workspace import new_document
from tests.benchmarks.measuring import duration
from tests.workflows.standalone import open_window

_ROWS, _POINTS, _FRAMES = 5000, 2000, 15


def _project():
    random, axis = np.random.default_rng(0), np.linspace(4000, 400, _POINTS)
    peaks = np.exp(-(((axis - random.uniform(400, 4000, (12, 1))) / 60) ** 2))
    kinds = np.arange(_ROWS) % 3
    heights = random.normal(1, 0.1, (_ROWS, 12)) + np.eye(12)[kinds]
    values = heights @ peaks + random.normal(0, 0.01, (_ROWS, _POINTS))
    names = [f"{position:.1f}" for position in axis]
    table = pd.concat([pd.DataFrame(values, columns=names), pd.Series(kinds, name="kind")], axis=1)
    project = new_project(table, ColumnRoles("kind", tuple(names)), "spectra")
    return edits.set_settings(project, kernel="linear", steps=("snv",))


def _thread_seconds(work, then=lambda: None):
    times = []
    for _ in range(_FRAMES):
        start = time.thread_time()
        work()
        times.append(time.thread_time() - start)
        then()
    return statistics.median(times)


def run(report):
    with open_window() as (app, _):
        app.workspace.open(new_document(_project()))
        plot, random = app.shell.feature(SpectraView).rows, np.random.default_rng(0)
        port = plot.viewport()

        def somewhere():
            return port.rect().center() + QPoint(*random.integers(-100, 100, 2).tolist())

        actions = {
            "hover": lambda: QTest.mouseMove(port, somewhere()),
            "zoom": lambda: plot.frame.zoom(0.99),
            "pan": lambda: plot.frame.pan(random.normal(0, 3, 2)),
            "select a row": lambda: app.workspace.select(random.integers(0, _ROWS, 1)),
            "select half": lambda: app.workspace.select(random.integers(0, _ROWS, 3500)),
        }
        report.note("The GUI thread's time for each action and its repaint:")
        report.table("showing", *actions)
        for subject in ("means", "rows"):
            app.workspace.select(np.empty(0, dtype=np.intp))
            app.workspace.set_view(spectra=subject)
            app.settle()
            times = [
                _thread_seconds(lambda act=act: (act(), port.repaint()), lambda: app.pause(0.02))
                for act in actions.values()
            ]
            report.row(subject, *map(duration, times))
        app.settle()
        rows, colours = plot.lower.spectra.rows, np.zeros((_ROWS, 3), dtype=int)
        image = _thread_seconds(lambda: curves_image(rows, colours, plot.frame.grid))
        report.note(f"A new image of every row takes {duration(image)}, in a job.")
