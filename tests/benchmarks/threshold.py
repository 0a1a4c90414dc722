"""Moving the threshold, against a repaint of the window."""

import itertools

from PySide6.QtCore import QTimer, QTimerEvent
from PySide6.QtWidgets import QApplication

from svm_desktop.project.starters import generated_project
from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.views.widgets.throttle import Throttle
from tests.benchmarks.measuring import duration, ratio, timed
from tests.real_data import real_file
from tests.workflows.actions import change_settings, open_project, open_tab
from tests.workflows.standalone import open_window


def run(report):
    report.table("table", "page", "move", "repaint", "move over repaint", "jobs started")
    ratios, jobs = [], 0
    with open_window() as (app, _):
        for name, positive in (("moons, 2,000 rows", "B"), ("wide/alzheimer.csv", "Impaired")):
            if positive == "B":
                open_project(app, generated_project("moons", 2000))
            else:
                app.open(real_file(name))
            change_settings(app, positive=positive, min_sensitivity=0.9)
            for page in ("Model", "Evaluate"):
                app.page(page)
                if page == "Evaluate":
                    open_tab(app, app.shell.feature(EvaluatePage), "Threshold")
                move, repaint, started = _measured(app)
                report.row(
                    name, page, *map(duration, (move, repaint)), ratio(move / repaint), started
                )
                ratios.append(move / repaint)
                jobs += started
    print()
    report.target("jobs started by moving the threshold", jobs, at_most=0, unit="")
    report.target("the slowest move over a repaint", max(ratios), at_most=1)


def _measured(app):
    """A move is the edit and every refresh that it asks for, without their painting."""
    app.settle()
    shares, busy = itertools.cycle(range(60, 98)), []
    throttles = app.window.findChildren(Throttle)

    def move():
        app.workspace.edit_settings("Move", busy, min_sensitivity=next(shares) / 100)
        for throttle in filter(QTimer.isActive, throttles):
            QApplication.sendEvent(throttle, QTimerEvent(throttle.timerId()))
        busy.append(not app.workspace.jobs.idle)

    moved = timed(move, repeats=30).seconds
    app.settle()
    return moved, timed(app.window.grab, repeats=30).seconds, sum(busy)
