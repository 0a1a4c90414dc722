import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from svm_desktop.views.workbench.table_lock import TableLock
from tests.workflows.actions import press, unlock


@pytest.fixture
def app(app, tmp_path):
    """Two whole-number columns, one with a gap, and one of fractions."""
    random = np.random.default_rng(0)
    table = pd.DataFrame({"count": random.integers(0, 40, 60), "mass": random.normal(50, 9, 60)})
    table["visits"] = np.append(np.arange(58) % 2 * 3.0, [np.nan] * 2)
    table["kind"] = np.where(table["count"] + table["mass"] > 70, "high", "low")
    table.loc[0, ["count", "mass"]] = 45, 50.123456
    table.to_csv(tmp_path / "measured.csv", index=False)
    app.open(tmp_path / "measured.csv")
    app.workspace.set_view(kind="features", x="count", y="mass")
    app.settle()
    return app


def click_cell(app):
    view = app.shell.table.view
    at = view.visualRect(view.model().index(0, 0)).center()
    app.click(view.viewport(), at)
    return view, at


def drag(app):
    app.drag_canvas((45, 50.1), (30.4, 60))


def use_tool(name):
    def use(app):
        app.menu("Edit", "Tool", name)
        app.drag_canvas((45, 50.1), (44, 50.1), steps=1)

    return use


def type_into_cell(key):
    def retype(app):
        view, at = click_cell(app)
        if key is None:
            QTest.mouseDClick(view.viewport(), Qt.MouseButton.LeftButton, pos=at)
        else:
            QTest.keyClick(view, key)
        for field in view.findChildren(QLineEdit):
            app.type_into(field, "other")

    return retype


def delete(app):
    click_cell(app)
    app.keys("Del")


def relabel(app):
    click_cell(app)
    app.menu("Edit", "Relabel as", "No label")


def test_every_edit_by_hand_waits_for_unlock(app):
    edits = [drag, delete, relabel, lambda app: app.menu("Data", "New row")]
    edits += map(type_into_cell, [Qt.Key.Key_F2, Qt.Key.Key_Return, None])
    edits += map(use_tool, ["Add", "Brush", "Erase"])
    before = app.project
    for edit in edits:
        edit(app)
        app.settle()
        assert app.project is before
        banner = app.shell.notices.banner
        assert "locked" in banner.notice.text
        app.click(banner.button)
        edit(app)
        app.settle()
        assert not app.project.table.equals(before.table)
        press(app, "Lock")
        app.menu("Edit", "Undo")
        app.settle()
        assert app.project is before


def test_a_locked_table_can_be_selected_from_and_excluded(app):
    app.click_canvas((45, 50.1))
    app.keys("X")
    assert app.project.excluded == {0}
    assert app.shell.notices.banner is None


def test_only_imported_tables_have_a_lock_and_each_opens_locked(app, tmp_path):
    button = app.shell.feature(TableLock).button
    unlock(app)
    app.will_pick_file(tmp_path / "saved.svmproj")
    app.menu("File", "Save project")
    app.settle()
    app.sample("Circles")
    assert not button.isVisible() and not app.workspace.locked
    app.open(tmp_path / "saved.svmproj")
    assert button.isVisible() and button.text() == "Unlock" and app.workspace.locked
    unlock(app)
    app.sample("Iris")
    assert app.workspace.locked


def test_whole_numbers_stay_whole_and_a_level_drag_keeps_the_other_column(app):
    unlock(app)
    app.drag_canvas((45, 50.1), (30.3, 50.1))
    assert app.project.table.loc[0, ["count", "mass"]].tolist() == [30, 50.123456]
    press(app, "Brush")
    app.drag_canvas((10, 40), (30, 60))
    added = app.project.table.iloc[60:]
    assert len(added) > 5 and (added[["count", "visits"]] % 1 == 0).all(axis=None)
    assert (added["mass"] % 1 != 0).any()
    assert app.project.table["count"].dtype.kind == "i"


@pytest.mark.parametrize("remove", [delete, use_tool("Erase")])
def test_a_deletion_names_its_rows_and_offers_undo(app, remove):
    unlock(app)
    before = app.project
    remove(app)
    banner = app.shell.notices.banner
    assert (banner.notice.text, banner.button.text()) == ("Deleted row 1.", "Undo")
    app.click(banner.button)
    assert app.project is before
