"""What the window shows for drawn points and for an imported table, and where notices stand."""

from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox

from svm_desktop.project import edits
from svm_desktop.views.shell.notice_cards import Notice
from tests.monkey import screens
from tests.monkey.controls import name_of
from tests.monkey.files import write_files, write_table
from tests.workflows.actions import change_settings, press, unlock

_DRAWING = {"Add", "Brush", "Erase"}


def buttons(app):
    return set(map(name_of, screens.fields_in(app.window, QAbstractButton)))


def table_titles(app):
    rows = app.shell.table.rows
    return [rows.title(at) for at in range(rows.columnCount())]


def test_drawn_points_are_a_playground_and_an_imported_table_is_evidence(app, tmp_path):
    panels = app.shell.panels
    app.click_canvas(app.canvas.rows.markers.positions[0])
    app.settle()
    assert app.shell.pages.current.title == "Model" and buttons(app) >= _DRAWING
    assert table_titles(app) == ["class", "predicted", "x", "y"]
    assert not panels.data.group.isVisible()

    app.open(write_table(tmp_path, "two"))
    app.click_canvas(app.canvas.rows.markers.positions[0])
    app.settle()
    assert not buttons(app) & _DRAWING and "Lasso" in buttons(app)
    assert panels.row.facts.isVisible() and not panels.row.solver_facts.isVisible()
    assert panels.result.facts.isVisible() and not panels.result.solver_facts.isVisible()
    assert table_titles(app) == ["label", "predicted", "x1", "x2"]
    assert not panels.data.group.isVisible()

    press(app, "Solver details")
    assert panels.row.solver_facts.isVisible() and panels.row.solver_facts.value_of("f")
    assert table_titles(app) == ["label", "predicted", "x1", "x2", "f", "α", "ξ", "role"]
    unlock(app)
    assert buttons(app) >= _DRAWING


def test_the_left_panel_sums_up_the_columns_and_leads_to_them(app, tmp_path):
    panel = app.shell.panels.data
    app.open(write_table(tmp_path, "mixed"))
    app.workspace.edit("Features", partial(edits.set_features, features=["x1", "x2", "x3"]))
    app.choose(panel.group, "batch")
    assert (panel.count.text(), panel.summary.text()) == ("3 features", "3 columns left out")
    press(app, "Edit…")
    assert app.shell.pages.current.title == "Data"


def test_a_long_fraction_is_rounded_in_its_cell_and_whole_in_its_editor(app):
    app.workspace.edit(
        "Type", partial(edits.set_cells, ids=app.project.ids[:1], values={"x": 1e-5 / 3})
    )
    app.settle()
    cell = app.shell.table.rows.index(0, table_titles(app).index("x"))
    assert cell.data() == "3e-06" and float(cell.data(Qt.ItemDataRole.EditRole)) == 1e-5 / 3


def test_settings_that_are_on_are_in_sight(app):
    app.sample("Iris")
    change_settings(app, class_weight="balanced", multiclass="ovr", seed=7)
    panel = app.shell.panels.model
    for widget in (panel.classes.weights, panel.classes.multiclass, panel.seed):
        assert widget.visibleRegion().boundingRect() == widget.rect()
    assert panel.classes.weights.currentText() == "Balanced" and "seed 7" in panel.seed.text()
    change_settings(app, class_weight={"setosa": 1, "virginica": 4})
    assert panel.classes.summary.isVisible() and panel.classes.summary.text() == "virginica × 4"


def test_no_notice_moves_the_picture_during_a_drag(app):
    notices, canvas = app.shell.notices, app.canvas
    place, places = canvas.geometry(), []
    notices.problem(Notice("One line.", "Mend it"))
    app.settle()
    assert canvas.geometry() == place

    def complain():
        notices.problem("Several\nlines\nof\ntext.")
        app.pause(0.06)
        places.append(canvas.geometry())

    app.drag_canvas((-2, 1), (-1.5, 0.9), steps=2, during=complain)
    assert places == [place] * 2
    app.wait(lambda: canvas.geometry() != place)
    assert notices.banner.height() >= notices.banner.heightForWidth(notices.banner.width())
    press(app, "Dismiss")
    assert canvas.geometry() == place


def _open(app, path):
    app.open(path)


def _test_on(app, path):
    app.page("Evaluate")
    app.will_pick_file(path)
    app.choose(app.named("Score by", QComboBox), "Test file…")


def _predict(app, path):
    app.page("Predict")
    app.will_pick_file(path)
    press(app, "Open a file…")


@pytest.mark.parametrize("route", [_open, _test_on, _predict])
def test_a_notice_names_its_file(app, tmp_path, route):
    write_files(tmp_path)
    for name in ["ragged.csv", "header only.csv", "empty.csv"] + ["one class.csv"] * (
        route is _open
    ):
        app.shell.notices.dismiss()
        route(app, tmp_path / name)
        app.settle()
        assert name in app.shell.notices.banner.notice.text
