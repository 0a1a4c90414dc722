import io

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from tests.workflows.actions import press


@pytest.fixture
def app(app):
    press(app, "Solver columns")
    return app


def column(app, title):
    rows = app.shell.table.rows
    return [rows.title(at) for at in range(rows.columnCount())].index(title)


def texts(app, title):
    rows = app.shell.table.rows
    cells = [rows.index(row, column(app, title)).data() for row in range(rows.rowCount())]
    return [cell.replace("−", "-") for cell in cells]


def click_cell(app, row, title, **options):
    view = app.shell.table.view
    index = view.model().index(row, column(app, title))
    view.scrollTo(index)
    app.click(view.viewport(), view.visualRect(index).center(), **options)


def click_header(app, title):
    header = app.shell.table.view.horizontalHeader()
    app.click(header.viewport(), QPoint(header.sectionViewportPosition(column(app, title)) + 20, 8))


def retype(app, row, title, text):
    click_cell(app, row, title)
    QTest.keyClick(app.shell.table.view, Qt.Key.Key_F2)
    app.type_into(app.shell.table.view.findChild(QLineEdit), text)
    app.settle()


def test_the_columns_are_the_models(app):
    model, table = app.trainer.current.model, app.project.table
    f, y = model.decision_function(table), np.where(table["class"] == "B", 1, -1)
    alpha = np.zeros(len(table))
    alpha[model.support] = np.abs(model.dual_coef)
    assert texts(app, "predicted") == model.predict(table).tolist()
    for title, expected in (("f", f), ("α", alpha), ("ξ", np.maximum(0, 1 - y * f))):
        assert np.array(texts(app, title), float) == pytest.approx(expected, abs=2e-3)
    wrong_side = np.array(texts(app, "role")) == "bounded, on the wrong side"
    assert np.array_equal(wrong_side, y * f < 0)


def test_sorting_goes_up_then_down_then_back_to_the_files_order(app):
    original = texts(app, "f")
    click_header(app, "f")
    assert texts(app, "f") == sorted(original, key=float)
    click_header(app, "f")
    assert texts(app, "f") == sorted(original, key=float, reverse=True)
    click_header(app, "f")
    assert texts(app, "f") == original


def test_filters(app):
    table, fit = app.shell.table, app.trainer.current
    app.choose(table.filter, "Support vectors")
    assert table.rows.order.tolist() == sorted(fit.model.support)
    app.choose(table.filter, "Misclassified")
    assert 0 < len(table.rows.order) == round(200 * (1 - fit.training_accuracy))
    assert all(map(str.__ne__, texts(app, "class"), texts(app, "predicted")))
    app.choose(table.filter, "Class B")
    assert texts(app, "class") == ["B"] * 100


def test_selection_is_shared_with_the_canvas_in_a_sorted_table(app):
    table, x = app.shell.table, app.project.table["x"]
    click_header(app, "x")
    click_cell(app, 0, "f")
    click_cell(app, 2, "f", keys=Qt.KeyboardModifier.ShiftModifier)
    assert app.workspace.selection.tolist() == sorted(x.nsmallest(3).index)
    app.click_canvas(app.project.table.loc[x.idxmax(), ["x", "y"]].to_numpy(float))
    app.settle()
    assert [index.row() for index in table.view.selectionModel().selectedRows()] == [199]
    assert app.shell.panels.row.facts.value_of(f"Row {x.idxmax() + 1}") == "B"


def test_editing_a_cell_retrains_and_a_word_in_a_number_column_is_refused(app):
    retype(app, 0, "x", "1,25")
    assert app.trainer.current.project.table["x"].iloc[0] == 1.25
    before = app.project
    retype(app, 1, "x", "abc")
    assert app.project is before
    assert "abc" in app.shell.notices.banner.notice.text


def test_copied_rows_paste_into_a_spreadsheet(app):
    click_cell(app, 1, "f")
    click_cell(app, 3, "f", keys=Qt.KeyboardModifier.ControlModifier)
    app.keys("Ctrl+C")
    app.settle()
    copied = pd.read_csv(io.StringIO(QApplication.clipboard().text()), sep="\t")
    assert copied["x"].tolist() == app.project.table["x"].iloc[[1, 3]].tolist()
    assert copied["f"].tolist() == pytest.approx(app.trainer.current.rows.f[[1, 3]])


def test_rows_are_copied_with_the_decimal_mark_that_they_came_in(app, tmp_path):
    app.project.table.to_csv(tmp_path / "commas.csv", sep=";", decimal=",", index=False)
    app.open(tmp_path / "commas.csv")
    click_cell(app, 1, "f")
    app.keys("Ctrl+C")
    app.settle()
    copied = pd.read_csv(io.StringIO(QApplication.clipboard().text()), sep="\t", decimal=",")
    assert copied["x"].tolist() == [app.project.table["x"].iloc[1]]


def test_rows_selected_elsewhere_come_to_the_top_and_one_click_lists_them(app):
    table = app.shell.table
    app.workspace.select(np.array([120, 150, 180]))
    assert table.view.rowAt(2) == 120
    app.click(app.named("List the 3 selected"))
    assert table.rows.order.tolist() == [120, 150, 180]
    assert not table.only_selected.isVisible()


@pytest.mark.parametrize("focus", ["filter", "view", "canvas"])
def test_select_all_and_delete_leave_the_rows_that_the_filter_hides(app, focus):
    table = app.shell.table
    app.choose(table.filter, "Class B")
    (app.canvas if focus == "canvas" else getattr(table, focus)).setFocus()
    app.keys("Ctrl+A")
    app.keys("Del")
    assert app.project.table["class"].tolist() == ["A"] * 100
    assert app.shell.notices.status.message.text().startswith("Deleted 100 rows.")


def test_a_range_in_a_filtered_and_sorted_table_is_the_rows_in_view(app):
    app.choose(app.shell.table.filter, "Class B")
    click_header(app, "x")
    click_cell(app, 0, "f")
    click_cell(app, 4, "f", keys=Qt.KeyboardModifier.ShiftModifier)
    app.keys("X")
    rows = app.project.table
    assert app.project.excluded == set(rows["x"][rows["class"] == "B"].nsmallest(5).index)
    assert app.shell.notices.status.message.text().startswith("Excluded 5 rows: ")


def test_rows_that_a_filter_comes_to_hide_are_not_copied_or_relabelled(app):
    app.keys("Ctrl+A")
    app.choose(app.shell.table.filter, "Class B")
    app.keys("Ctrl+C")
    app.settle()
    copied = pd.read_csv(io.StringIO(QApplication.clipboard().text()), sep="\t")
    assert copied["class"].tolist() == ["B"] * 100
    app.menu("Edit", "Relabel as", "No label")
    app.settle()
    assert app.project.table["class"].dropna().tolist() == ["A"] * 100
    assert not len(app.workspace.selection)


def test_selecting_a_hidden_row_on_the_canvas_lists_it(app):
    table, rows = app.shell.table, app.project.table
    app.choose(table.filter, "Class B")
    app.click_canvas(rows.loc[rows["x"].idxmax(), ["x", "y"]].to_numpy(float))
    assert table.filter.currentText() == "Class B"
    app.click_canvas(rows.loc[rows["x"].idxmin(), ["x", "y"]].to_numpy(float))
    assert table.filter.currentText() == "All rows"
    assert table.rows.listed_ids[table.view.chosen_rows()].tolist() == [rows["x"].idxmin()]


def test_rows_are_not_deleted_from_a_page_that_does_not_show_them(app):
    before = app.project
    click_cell(app, 0, "f")
    app.page("Evaluate")
    app.shell.pages.switch_part("table", False)
    app.menu("Edit", "Delete rows")
    assert app.project is before
    app.click(app.named("Show them"))
    app.menu("Edit", "Delete rows")
    assert len(app.project.table) == 199


def test_news_of_what_was_done_goes_with_the_next_edit(app):
    click_cell(app, 1, "f")
    app.keys("Ctrl+C")
    app.settle()
    assert app.shell.notices.status.message.text() == "Copied 1 row."
    retype(app, 0, "x", "1")
    assert not app.shell.notices.status.message.text()


@pytest.mark.parametrize("entered", [False, True])
def test_a_cell_being_edited_is_not_written_into_a_file_that_opens(app, qtlog, entered):
    opening, as_saved = app.workspace.document, app.project
    app.sample("Circles")
    click_cell(app, 0, "x")
    QTest.keyClick(app.shell.table.view, Qt.Key.Key_F2)
    field = app.shell.table.view.findChild(QLineEdit)
    QTest.keyClicks(field, "77")
    if entered:  # Qt takes the text only at the next turn of its loop.
        app.shell.table.view.itemDelegate().eventFilter(
            field,
            QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Return, Qt.KeyboardModifier.NoModifier),
        )
    app.workspace.open(opening)
    app.settle()
    assert app.project is as_saved
    assert [record.message for record in qtlog.records if "editor" in record.message] == []
