"""The window: a frame of a drag, the GUI thread's longest pause, and 100,000 rows."""

import statistics
import time

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from svm_desktop.project import edits
from svm_desktop.project.starters import generated_project
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scene import build_scene
from svm_desktop.workspace.workspace import new_document
from tests.benchmarks.measuring import MIB, duration, timed
from tests.real_data import real_file
from tests.workflows.driver import LEFT, PLAIN
from tests.workflows.standalone import open_window

_FRAMES = 60


def run(report):
    with open_window() as (app, _):
        shuttle = timed(lambda: _longest_pause(app, "shuttle.csv"), repeats=1)
        pause = _longest_pause(app, "letter.csv")
        report.target("longest pause, letter.csv", 1000 * pause, at_most=50, unit=" ms")
        report.target("peak memory, shuttle.csv", shuttle.peak / MIB, at_most=1024, unit=" MiB")
        _drag_frame(app, report)
        _many_rows(app, report)


def _longest_pause(app, name):
    """From Open until the sharp map: the longest gap between ticks of a 1 ms timer."""
    loop, ticks = QEventLoop(), [time.perf_counter()]

    def tick():
        ticks.append(time.perf_counter())
        fit = app.trainer.current
        if fit and fit.project.source.name == name and not app.canvas.renderer.busy:
            loop.quit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    app.shell.documents.open_file(real_file(name))
    loop.exec()
    timer.stop()
    return np.diff(ticks).max()


def _median(work):
    times = []
    for _ in range(_FRAMES):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def _drag_frame(app, report):
    app.workspace.open(new_document(generated_project("moons", 2000)))
    app.settle()
    canvas, fit = app.canvas, app.trainer.current
    drawing, row = canvas.renderer.rendering, fit.model.support[:1]
    moved = edits.set_cells(fit.project, row, {"x": fit.project.table["x"].iloc[row] + 0.02})
    refitted = fit_project(moved, fit)
    scene, surface = build_scene(refitted, canvas.view), drawing.surface

    def paint():
        canvas.renderer.rendering_changed.emit()
        canvas.viewport().repaint()

    parts = {
        "refit": _median(lambda: build_scene(fit_project(moved, fit), canvas.view)),
        "sharp map and lines": _median(lambda: scene.surface(surface.grid)),
        "painting": _median(paint),
    }
    report.table(*parts, "new boundaries a second in a real drag")
    report.row(*map(duration, parts.values()), f"{_boundaries_a_second(app, row[0]):.0f}")
    print()
    rest = sum(parts.values()) / parts["painting"] - 1
    report.target("the rest of a frame over its painting, 2,000 rows", rest, at_most=1)


def _boundaries_a_second(app, row, seconds=2.0):
    """The pointer moves 125 times a second, as a common mouse does."""
    port, start = app.canvas.viewport(), app.canvas.point_of(app.canvas.rows.markers.positions[row])
    loop, timer, shown, began = QEventLoop(), QTimer(interval=8), set(), time.perf_counter()

    def move():
        turn = 3 * (time.perf_counter() - began)
        QTest.mouseMove(port, start + QPoint(round(60 * np.sin(turn)), round(60 * np.cos(turn))))
        shown.add(app.canvas.renderer.rendering.scene.fit.model)

    QTest.mouseMove(port, start)
    QTest.mousePress(port, LEFT, PLAIN, start)
    timer.timeout.connect(move)
    timer.start()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()
    timer.stop()
    QTest.mouseRelease(port, LEFT, PLAIN, start)
    return len(shown) / seconds


def _many_rows(app, report):
    app.workspace.open(new_document(generated_project("moons", 100_000, noise=0.15)))
    app.settle()
    canvas, table, port = app.canvas, app.shell.table.view, app.canvas.viewport()
    centre, random = port.rect().center(), np.random.default_rng(0)
    header = table.horizontalHeader()

    def somewhere():
        return centre + QPoint(*random.integers(-100, 100, 2).tolist())

    actions = {
        "hover": lambda: QTest.mouseMove(port, somewhere()),
        "click a row": lambda: app.click(port, somewhere()),
        "select half": lambda: app.workspace.select(random.integers(0, 100_000, 70_000)),
        "sort": lambda: app.click(header.viewport(), QPoint(header.sectionPosition(2) + 20, 8)),
        "scroll": lambda: table.verticalScrollBar().setValue(int(random.integers(100_000))),
        "pan": lambda: canvas.frame.pan(random.normal(0, 3, 2)),
    }
    report.note("With 100,000 rows, each action and its repaint:")
    report.table(*actions)
    times = [
        _median(lambda act=act: (act(), QApplication.processEvents())) for act in actions.values()
    ]
    report.row(*map(duration, times))
