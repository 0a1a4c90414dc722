"""The canvas and the table of a predicted number and of a detector, by mouse and on pixels."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QSlider, QStyle, QToolButton

from svm_desktop.data.roles import ColumnRoles
from svm_desktop.project import edits
from svm_desktop.project.starters import blank_project, generated_project, sample_project
from svm_desktop.project.state import as_playground, new_project
from svm_desktop.project.view import LAYERS
from svm_desktop.views.canvas.maps import prediction_scale
from svm_desktop.views.canvas.mouse_tools import BRUSH_PIXELS
from svm_desktop.views.spectra.controller import SpectraView
from svm_desktop.views.workbench.toolbox import Toolbox
from tests.workflows.actions import canvas_image, open_project


def drawn(app):
    app.settle()
    return app.canvas.renderer.rendering


def slide(app, name, pixels, during):
    slider = app.shell.panels.model.rows[name].findChild(QSlider)
    handle = slider.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength)
    ends = slider.minimum(), slider.maximum(), slider.value(), slider.width() - handle
    start = QStyle.sliderPositionFromValue(*ends) + handle // 2
    points = [QPoint(start + pixels * step // 3, slider.height() // 2) for step in range(4)]
    app.drag(slider, points, during=during)


def column(app, title):
    if not app.shell.table.solver_columns.isChecked():
        app.click(app.shell.table.solver_columns)
    rows = app.shell.table.rows
    app.wait(lambda: title in map(rows.title, range(rows.columnCount())))
    app.pause(0.15)
    return rows.values(list(map(rows.title, range(rows.columnCount()))).index(title))[rows.order]


def test_the_tube_follows_its_slider_and_the_curve_a_dragged_point(app):
    open_project(app, generated_project("wave", 30), C=100, gamma=2, epsilon=0.1)
    radii = []

    def record():
        lower, upper = drawn(app).surface.margins
        radii.append((upper - lower)[0, 1] / 2)

    slide(app, "epsilon", 15, record)
    table, model = app.project.table, drawn(app).scene.fit.model
    radius = app.project.settings.epsilon * table["y"].std(ddof=0)
    assert (np.diff(radii) > 0).all() and radii[-1] == pytest.approx(radius)
    xs = np.sort(table["x"])
    x = xs[np.diff(xs).argmax()] + np.diff(xs).max() / 2
    image, centre = canvas_image(app), model.predict(pd.DataFrame({"x": [x]}))[0]
    base = QColor(app.canvas.appearance.theme.base)
    shades = [
        image.pixelColor(app.canvas.point_of((x, centre + k * radius)))
        for k in (-1.3, -0.6, 0.6, 1.3)
    ]
    assert shades[0] == base == shades[3] and shades[1] == shades[2] != base

    row, heights = int(table["x"].argmax()), []
    start, end = table.iloc[row].to_numpy(), (table["x"].max(), -table["y"].iloc[row] / 2 + 0.7)
    app.drag_canvas(
        start, end, during=lambda: heights.append(drawn(app).surface.boundary[0][-1, 1])
    )
    assert len(set(heights)) >= 2
    assert app.project.table.iloc[row].to_numpy() == pytest.approx(end, abs=0.03)
    table, model = app.project.table, drawn(app).scene.fit.model
    residuals = table["y"].to_numpy() - model.predict(table)
    assert column(app, "residual") == pytest.approx(residuals)
    assert (column(app, "β") * residuals >= 0).all() and column(app, "β").sum() == pytest.approx(
        0, abs=1e-6
    )


def test_points_drawn_around_the_curve_take_their_height_as_the_target(app):
    open_project(app, blank_project("regression"))
    toolbox = app.shell.feature(Toolbox)
    assert not toolbox.classes.isVisible() and not toolbox.target.isVisible()
    app.drag_canvas((10, 20), (90, 80))
    app.click(app.named("Add", QToolButton))
    app.click_canvas((20, 90))
    model, table = drawn(app).scene.fit.model, app.project.table
    assert table.iloc[-1].tolist() == pytest.approx([20, 90], abs=0.4)
    middle = model.predict(pd.DataFrame({"x": [50]}))[0]
    assert (
        abs((app.canvas.point_of((50, middle)) - app.canvas.point_of((50, 50))).y()) < BRUSH_PIXELS
    )
    starts, ends = app.canvas.geometry_layer.slack_lines.transpose(1, 0, 2)
    gaps = ends[:, 1] - model.predict(pd.DataFrame({"x": ends[:, 0]}))
    assert np.abs(gaps) == pytest.approx(0.1 * table["y"].std(ddof=0), rel=0.02)
    assert starts[-1].tolist() == table.iloc[-1].tolist()
    app.click(app.named("Erase", QToolButton))
    app.click_canvas((20, 90))
    assert len(app.project.table) == len(table) - 1


def test_the_map_has_the_colour_of_the_prediction_and_new_rows_the_typed_target(app):
    project = as_playground(sample_project("diabetes"))
    project = edits.set_features(project, project.roles.features[2:4])
    open_project(app, project)
    app.workspace.set_view(layers=frozenset())
    model, target = drawn(app).scene.fit.model, project.table["progression"]
    view, (left, right, bottom, top) = app.workspace.view, app.canvas.frame.ranges
    corners = np.array([[49, 25], [1, 25], [1, 49]]) / 50 * [right - left, top - bottom] + [
        left,
        bottom,
    ]
    predicted = model.predict(pd.DataFrame(corners, columns=[view.x, view.y]))
    scale = prediction_scale("", (target.min(), target.max()), app.canvas.appearance.theme)
    image = canvas_image(app)
    for corner, colour in zip(corners, scale.paint(predicted).tolist(), strict=True):
        found = image.pixelColor(app.canvas.point_of(corner))
        assert found.getRgb() == pytest.approx(QColor(colour).getRgb(), abs=2)
    bar = app.canvas.row_colour_bar.scale_shown
    assert (bar.low, bar.high, bar.tints) == (scale.low, scale.high, scale.colours)
    app.click(app.named("Add", QToolButton))
    app.type_into(app.shell.feature(Toolbox).target, "123,5")
    app.click_canvas(corners[0])
    assert app.project.table["progression"].iloc[-1] == 123.5


def test_a_region_with_no_label_shrinks_with_nu_and_the_table_ranks_its_rows(app):
    open_project(app, blank_project("novelty"), nu=0.2)
    app.settle()
    assert not app.shell.feature(Toolbox).classes.isVisible()
    app.drag_canvas((30, 30), (70, 40), (50, 70), (35, 40))
    areas = []
    slide(app, "nu", 24, lambda: areas.append(drawn(app).surface.classes.mean()))
    assert (np.diff(areas) < 0).all()
    model, table, image = drawn(app).scene.fit.model, app.project.table, canvas_image(app)
    assert model.predict(pd.DataFrame({"x": [50, 95], "y": [48, 95]})).tolist() == [1, -1]
    inside, outside = (image.pixelColor(app.canvas.point_of(at)) for at in ((50, 48), (95, 95)))
    assert inside.saturation() > 2 * outside.saturation()
    assert column(app, "rank").tolist() == list(range(1, len(table) + 1))
    assert column(app, "f") == pytest.approx(np.sort(model.decision_function(table)), abs=2e-3)
    assert "not held out" in app.shell.table.note.toolTip()
    app.choose(app.shell.table.filter, "Unusual")
    assert {*column(app, "predicted")} == {"unusual"}
    assert len(app.shell.table.rows.order) == app.canvas.rows.markers.wrong.sum()


def test_other_classes_keep_their_colours_and_are_shown_as_not_trained_on(app):
    app.sample("Iris")
    app.workspace.set_view(map="decision", layers=frozenset(LAYERS))
    app.task("as normal or unusual", normal="setosa")
    app.workspace.set_view(layers=app.workspace.view.layers | {"errors"})
    app.settle()
    markers, bar = app.canvas.rows.markers, app.shell.pages.view_bar
    assert np.array_equal(markers.colours, app.project.colours)
    assert np.array_equal(markers.hollow, markers.colours > 0) and markers.wrong[50:].all()
    assert bar.map.currentText() == "Normal region" and not bar.machine.isVisible()
    assert [text for _, text in app.canvas.legend.entries][-1] == "unusual"
    app.task("as classes")
    app.settle()
    assert bar.map.currentText() == "Decision values" and not app.shell.table.note.toolTip()


def test_spectra_of_a_number_are_averaged_by_thirds(app):
    random = np.random.default_rng(0)
    fat, axis = random.permutation(30) + 0.5, np.arange(900, 960, 2)
    values = np.outer(fat, np.exp(-((axis - 930) ** 2) / 50)) + random.normal(size=(30, 30))
    table = pd.DataFrame(values, columns=list(map(str, axis))).assign(fat=fat)
    project = new_project(table, ColumnRoles("fat", tuple(table.columns[:-1])), "meat")
    open_project(app, edits.set_task(project, "regression"), kernel="linear")
    view = app.shell.feature(SpectraView)
    expected = [values[fat // 10 == third].mean(axis=0) for third in range(3)]
    assert view.rows.lower.spectra.means.values == pytest.approx(np.array(expected))
    assert "10.5 to 19.5" in [text for _, text in view.rows.legend.entries]
    app.choose(view.subject, "Each row")
    app.settle()
    assert np.array_equal(view.rows.lower.colours.choices.argsort(), fat.argsort())
    app.choose(view.subject, "Weights")
    app.settle()
    bars = view.bands.bands.bars
    assert abs(axis[bars.values.argmax()] - 930) <= 6 and bars.sides[0][1] == "higher fat"
