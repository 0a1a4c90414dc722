"""Remakes the manual's pictures from the real window: python -m tests.manual.screenshots

Names after the command, such as `dragging`, choose among them.
"""

import os
import sys
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QPainter, QPolygonF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QCheckBox, QToolButton

from svm_desktop.contracts.resources import resource_path
from svm_desktop.export.gif import gif_bytes
from svm_desktop.project.starters import generated_project
from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.views.lecturing import text_size
from tests.workflows.actions import open_project, open_tab
from tests.workflows.standalone import open_window

ARROW = ((0, 0), (0, 16), (4, 12.5), (7, 19), (9.5, 18), (6.7, 11.7), (11.5, 11.5))


def first_start(app):
    app.menu("Help", "Getting started")


def learn(app):
    app.page("Learn")


def workbench(app):
    app.sample("Moons")
    app.type_into(app.shell.panels.model.rows["C"].field, "8")
    app.settle()
    app.click_canvas(app.canvas.rows.markers.positions[app.canvas.rows.markers.free][0])


def penguins(app):
    app.sample("Penguins")


def regression(app):
    app.sample("Wave")


def novelty(app):
    app.sample("Arc with strays")


def margin_view(app):
    app.sample("Breast cancer")
    app.choose(app.shell.pages.view_bar.kind, "Margin view")


def data(app):
    app.sample("Penguins")
    app.page("Data")


def spectra(app):
    app.sample("Spectra")
    app.workspace.edit_settings("Prepare", steps=("snv", "savgol:window=9,derivative=2"))


def tuning(app):
    app.sample("Spirals")
    app.menu("Model", "Search for")


def scores(app):
    app.sample("Penguins")
    app.page("Evaluate")


def threshold(app):
    app.sample("Breast cancer")
    app.workspace.edit_settings("Ask", positive="malignant", min_sensitivity=0.99)
    app.page("Evaluate")
    open_tab(app, app.shell.feature(EvaluatePage), "Threshold")


def probabilities(app):
    app.sample("Blobs")
    app.click(app.named("Probabilities", QCheckBox))
    app.settle()
    app.choose(app.shell.pages.view_bar.map, "Probability")


def predicting(app):
    app.sample("Iris")
    app.page("Predict")
    QApplication.clipboard().setText(
        "\t".join(app.project.roles.features)
        + "\n5.0\t3.4\t1.6\t0.3\n6.0\t2.8\t4.4\t1.3\n6.2\t2.9\t4.9\t1.7\n7.1\t\t6.0\t2.2"
    )
    app.click(app.named("Paste rows", QToolButton))


def playback(app):
    app.sample("Moons")
    app.learn("Playback")
    app.settle()
    for _ in range(25):
        app.click(app.named("Step forward", QAbstractButton))


def lesson(app):
    app.learn("3. ")
    app.settle()
    app.click(app.named("Step 4", QAbstractButton))


def presenting(app):
    open_project(app, generated_project("moons", size=80), C=8.0)
    with patch.object(text_size, "screen_size", return_value=app.window.size()):
        app.keys("F5")
    app.settle()
    app.window.resize(1280, 720)


PICTURES = (
    first_start,
    learn,
    workbench,
    penguins,
    regression,
    novelty,
    margin_view,
    data,
    spectra,
    tuning,
    scores,
    threshold,
    probabilities,
    predicting,
    playback,
    lesson,
    presenting,
)


def frame_with_pointer(app, at):
    """A grab has no mouse pointer in it, so one is drawn."""
    image = app.window.grab().toImage().convertedTo(QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(app.canvas.viewport().mapTo(app.window, at))
        painter.setPen(Qt.GlobalColor.white)
        painter.setBrush(Qt.GlobalColor.black)
        painter.drawPolygon(QPolygonF([1.4 * QPointF(*corner) for corner in ARROW]))
    pixels = np.frombuffer(image.constBits(), np.int32).reshape(image.height(), image.width())
    return pixels & 0xFFFFFF


def dragging(app):
    """A support vector goes round a loop, so that the animation repeats with no jump."""
    open_project(app, generated_project("moons", size=60, noise=0.13), C=30.0, gamma=1.0)
    app.keys("Ctrl+T")
    app.settle()
    markers, viewport = app.canvas.rows.markers, app.canvas.viewport()
    own = markers.positions[markers.free & (markers.colours == 0)]
    start = own[np.hypot(*(own - (0.3, 0.1)).T).argmin()]
    turn = np.pi * (1 - np.cos(np.linspace(0, np.pi, 34)))
    loop = np.outer(1 - np.cos(turn), (0.3, -0.2)) + np.outer(np.sin(turn), (0.14, 0.1))
    points, frames = [app.canvas.point_of(at) for at in start + loop], []
    QTest.mouseMove(viewport, points[0])
    QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=points[0])
    for point in points:
        QTest.mouseMove(viewport, point)
        app.settle()
        app.shell.pointer.readout.point_at(None)
        frames.append(frame_with_pointer(app, point))
    QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=points[-1])
    content = gif_bytes(frames.__getitem__, [700] + [100] * (len(frames) - 1))
    assert len(content) < 600_000, len(content)
    resource_path("screenshots", "dragging.gif").write_bytes(content)


def main(names):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    if not names or "dragging" in names:
        with open_window(1100, 620) as (app, _):
            app.shell.appearance.set_colour_scheme("light")
            dragging(app)
            print("dragging.gif")
    for scene in [each for each in PICTURES if not names or each.__name__ in names]:
        with open_window() as (app, _):
            app.shell.appearance.set_colour_scheme("light")
            scene(app)
            app.settle()
            app.wait(lambda app=app: not app.shell.notices.status.cancel.isVisible())
            app.shell.pointer.readout.point_at(None)
            app.window.statusBar().clearMessage()
            path = resource_path("screenshots", f"{scene.__name__.replace('_', '-')}.png")
            assert (
                app.window.grab().toImage().convertedTo(QImage.Format.Format_RGB888).save(str(path))
            )
            print(path.name)


if __name__ == "__main__":
    main(sys.argv[1:])
