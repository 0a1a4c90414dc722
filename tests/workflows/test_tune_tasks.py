"""The Tune page for regression and for a detector, by mouse."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor

from svm_desktop.views.tune import TuneController
from svm_desktop.workspace.scores import Scores
from tests.workflows.actions import push_button
from tests.workflows.test_tune import click_cell, click_tab, said


@pytest.fixture
def page(app):
    return app.shell.feature(TuneController).page


def search(app, page, *ranges):
    app.page("Tune")
    app.choose(page.controls.grid, "Own ranges")
    rows = page.controls.first_range, page.controls.kernel_range, page.controls.last_range
    for row, texts in zip(rows, ranges, strict=False):
        for field, text in zip(row.fields, texts.split(), strict=True):
            app.type_into(field, text)
    app.click(page.controls.run)
    app.settle()
    return page.selection.result


def brightness(page, index):
    data = page.heatmap.heatmap_data
    return QColor(int(data.scale.paint(data.values)[index])).green()


def test_regression_shows_any_two_axes_and_applies_the_least_error(app, page):
    app.sample("Wave")
    result = search(app, page, "0.125 32 3", "0.125 8 3", "0.03125 0.5 3")
    assert page.selection.index == result.scores.argmin()
    assert "held-out RMSE (optimistic)" in page.footer.detail.text()
    assert brightness(page, result.best) > brightness(page, result.scores.argmax()) + 50

    app.choose(page.pair, "γ, ε")
    app.settle()
    held = page.selection.result.best_cell["C"]
    assert "at the best cell's C = " in page.heatmap.getAxis("bottom").labelText.replace(
        "&#x27;", "'"
    )
    click_cell(app, page, held, 0.125, 0.5)
    shown = app.canvas.renderer.rendering.scene.fit.model.settings
    assert (shown.C, shown.gamma, shown.epsilon) == (held, 0.125, 0.5)

    before, corner = len(page.selection.result.cells), page.heatmap.point_of(page.selection.index)
    app.drag(page.heatmap.viewport(), [corner, corner + QPoint(30, 30), corner + QPoint(60, 90)])
    app.settle()
    added = {name: set(new[before:]) for name, new in page.selection.result.cells.values.items()}
    assert added["C"] == {held} and len(added["epsilon"]) > 3

    click_tab(app, page, "Gallery")
    app.wait(lambda: all(picture.thumbnail for picture in page.gallery.pictures.values()))
    push_button(app, "Apply")
    assert app.project.settings == page.selection.result.best_settings
    assert app.shell.feature(Scores).current.nested is not None


def test_a_detector_is_tuned_only_against_other_classes(app, page):
    app.sample("Arc with strays")
    result = search(app, page, "0.03125 0.5 3", "0.125 8 3")
    assert result.axes == ("nu", "gamma") and not page.pair.isVisible()
    assert page.controls.score.currentText() == "Balanced accuracy"
    assert page.selection.index in np.flatnonzero(result.scores == result.scores.max())
    click_cell(app, page, 0.5, 8)
    push_button(app, "Apply")
    assert (app.project.settings.nu, app.project.hand_tuned) == (0.5, True)

    app.page("Model")
    app.task("as classes")
    app.page("Tune")
    assert page.invitation.isVisible() and not said(page) and not page.searches.results
    assert page.controls.score.currentText() == "Accuracy" and "C" in page.controls.plan().grid
    app.keys("Ctrl+Z")
    app.settle()
    assert page.heatmap.isVisible() and page.selection.result is result and not page.searches.stale

    app.page("Model")
    app.task("as normal or unusual", normal="all rows")
    app.menu("Model", "Search for")
    app.settle()
    assert page.placeholder.isVisible() and "nothing to tune against" in page.placeholder.text()
    assert not page.controls.run.isVisible() and not page.searches.busy
