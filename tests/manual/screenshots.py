"""Remakes the manual's pictures from the real window: python -m tests.manual.screenshots"""

import os

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractButton, QApplication, QCheckBox, QToolButton

from svm_desktop.contracts.resources import resource_path
from svm_desktop.views.evaluate.page import EvaluatePage
from tests.workflows.actions import open_tab
from tests.workflows.standalone import open_window


def workbench(app):
    app.sample("Moons")
    app.type_into(app.shell.panels.model.rows["C"].field, "8")
    app.settle()
    app.click_canvas(app.canvas.rows.markers.positions[app.canvas.rows.markers.free][0])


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
    app.learn("5. ")
    app.settle()
    app.click(app.named("Lift", QAbstractButton))
    app.pause(4)


PICTURES = (
    workbench,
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
)


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    for scene in PICTURES:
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
    main()
