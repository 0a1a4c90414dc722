"""Faults that random use has found, each with what should happen instead."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QComboBox

from svm_desktop.project.file import load_project
from svm_desktop.views.learn.explorer import Explorer
from tests.monkey.files import write_table
from tests.monkey.random_input import RandomInput


def test_a_file_saved_from_within_a_tool_keeps_the_users_own_view(app, tmp_path):
    app.choose(app.named("Kernel", QComboBox), "Linear")
    app.settle()
    own = app.workspace.view
    app.shell.feature(Explorer).open("margin")
    app.settle()
    assert app.workspace.view != own
    app.will_pick_file(tmp_path / "work.svmproj")
    app.keys("Ctrl+S")
    app.settle()
    assert load_project(tmp_path / "work.svmproj").view == own


def test_undo_in_the_middle_of_a_drag_stays_undone(app):
    before = app.project
    app.canvas.setFocus()
    app.keys("A")
    app.click_canvas((0.0, 0.0))
    presses = iter(["Ctrl+Z"] * 2)

    def undo_twice():
        if len(app.project.table) == len(before.table) + 2:
            for keys in presses:
                app.keys(keys)

    app.drag_canvas((0.5, 0.5), (1.0, 0.0), during=undo_twice)
    assert app.project is before


def test_the_slice_is_ticked_while_it_goes_through_the_selected_row(app):
    app.sample("Iris")
    app.menu("View", "Feature plane")
    app.workspace.select(app.project.ids[:1])
    app.menu("View", "Slice through")
    entry = next(e for e in app.shell.commands.menus["View"].actions() if "Slice" in e.text())
    assert entry.isChecked()
    app.workspace.select(app.project.ids[1:2])
    assert not entry.isChecked()


@pytest.mark.full(after=1)
@pytest.mark.parametrize("kernel", ["Gaussian", "Polynomial"])
def test_the_picture_is_the_same_in_any_unit(app, tmp_path, kernel):
    pictures = []
    for table in ("two", "huge values", "tiny values"):
        app.shell.documents.open_file(write_table(tmp_path, table))
        app.settle()
        app.choose(app.named("Kernel", QComboBox), kernel)
        app.settle()
        assert app.canvas.shown.exact
        frame, line = (
            app.canvas.frame,
            np.concatenate(app.canvas.renderer.rendering.surface.boundary),
        )
        size = [frame.width(), frame.height()]
        pictures.append([*app.canvas.rows.pixels / size, frame.to_pixels(line).min(axis=0) / size])
    np.testing.assert_allclose(pictures[1:], [pictures[0]] * 2, atol=0.01)


@pytest.mark.parametrize("notches", [-10, 10])
def test_zooming_ends_before_the_numbers_do(app, notches):
    for _ in range(250):
        RandomInput().wheel(app.canvas, QPoint(300, 200), notches)
    app.settle()
    assert np.isfinite(app.canvas.frame.pixels_per_unit).all()
    app.menu("View", "Reset view")
    app.settle()
    assert app.canvas.renderer.rendering.surface.boundary
