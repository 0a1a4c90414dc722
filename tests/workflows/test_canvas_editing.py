import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QLineEdit, QToolButton

from svm_desktop.views.workbench.edit_menu import EditMenu
from svm_desktop.views.workbench.toolbox import Toolbox
from tests.workflows.actions import unlock


def places(app):
    return app.project.table[["x", "y"]].to_numpy()


def use(app, tool):
    app.click(app.named(tool, QToolButton))


def test_dragging_a_row_moves_it_retrains_on_the_way_and_undoes_as_one(app):
    before, row = app.project, int(places(app)[:, 0].argmax())
    models = set()

    def record():
        app.settle()
        models.add(app.canvas.renderer.rendering.scene.fit.model)

    app.drag_canvas(places(app)[row], (-1.0, 0.9), during=record)
    app.settle()
    assert len(models) >= 4
    assert places(app)[row] == pytest.approx([-1.0, 0.9], abs=0.03)
    assert app.trainer.current.rows.wrong[row]
    app.keys("Ctrl+Z")
    assert app.project is before
    app.keys("Ctrl+Y")
    assert places(app)[row] == pytest.approx([-1.0, 0.9], abs=0.03)


def test_axes_stay_still_through_edits(app):
    ranges = app.canvas.frame.ranges
    app.drag_canvas((0.9, 1.2), (2.0, -1.2))
    app.keys("Del")
    app.settle()
    assert len(app.project.table) < 200
    assert app.canvas.frame.ranges == ranges


def test_box_and_lasso_select_the_rows_inside(app):
    x, y = places(app).T
    app.drag_canvas((-2.2, 1.2), (0.0, -1.2))
    sure = np.abs(x) > 0.02
    assert np.array_equal(app.workspace.selected(app.project)[sure], (x < 0)[sure])
    use(app, "Lasso")
    app.drag_canvas((-1.2, -1.2), (1.2, 1.2), (2.0, 1.2), (2.0, -1.2))
    sure = np.abs(x - y) > 0.03
    assert np.array_equal(app.workspace.selected(app.project)[sure], (x > y)[sure])


def test_shift_click_adds_to_the_selection_and_a_click_on_nothing_clears_it(app):
    first, second = places(app)[:, 0].argmax(), places(app)[:, 0].argmin()
    app.click_canvas(places(app)[first])
    app.click_canvas(places(app)[second], keys=Qt.KeyboardModifier.ShiftModifier)
    assert app.workspace.selection.tolist() == sorted([first, second])
    app.click_canvas((1.8, 1.1))
    assert not len(app.workspace.selection)


def test_classes_drawn_on_a_blank_canvas_train_and_can_be_erased(app):
    app.sample("New blank canvas")
    assert "add points" in app.canvas.status_layer.caption.text
    app.drag_canvas((15, 20), (15, 80))
    app.settle()
    assert "only one class" in app.canvas.status_layer.caption.text
    assert "Choose another" in app.canvas.status_layer.caption.text
    app.choose(app.shell.feature(Toolbox).classes, "B")
    app.drag_canvas((85, 20), (85, 80))
    use(app, "Add")
    app.keys("3")
    app.click_canvas((50, 50))
    app.settle()
    assert app.project.table.iloc[-1].tolist() == [pytest.approx(50, abs=0.5)] * 2 + ["C"]
    assert app.trainer.current.model.predict([[10, 50], [90, 50]]).tolist() == ["A", "B"]
    use(app, "Erase")
    app.drag_canvas((50, 30), (50, 70), steps=1)
    app.settle()
    assert app.trainer.current.model.classes.tolist() == ["A", "B"]


def test_the_context_menu_relabels_and_excluded_rows_teach_nothing(app):
    row = int(places(app)[:, 0].argmax())
    app.click_canvas(places(app)[row], button=Qt.MouseButton.RightButton)
    app.menu(app.shell.feature(EditMenu).row_menu, "Relabel as", "A")
    app.settle()
    assert app.project.table["class"].iloc[row] == "A"
    assert row in app.trainer.current.model.support
    app.keys("X")
    app.settle()
    fit = app.trainer.current
    assert row not in fit.model.training_rows
    assert fit.model.classes[fit.rows.predicted[row]] == "B"


def test_a_new_class_shows_as_typed(app):
    app.menu("Data", "New class")
    dialog = app.window.findChild(QInputDialog)
    app.type_into(dialog.findChild(QLineEdit), "<b>&")
    use(app, "Add")
    app.click_canvas((1.7, 1.0))
    app.settle()
    assert "<b>&" in [text for _, text in app.canvas.legend.entries]
    assert "<b>&" in app.trainer.current.model.classes


def test_a_row_added_among_many_features_lies_in_the_plane(app):
    app.sample("Penguins")
    unlock(app)
    view, plane = app.workspace.view, app.canvas.shown.plane
    left, right, bottom, top = app.canvas.frame.ranges
    learned = app.trainer.current.model.preparation
    use(app, "Add")
    app.click_canvas(((left + right) / 2, (bottom + top) / 2))
    app.settle()
    new = app.project.table.iloc[-1]
    encoded = learned.transform(app.trainer.current.dataset.features)[-1]
    assert encoded == pytest.approx(plane.encode(np.array([new[view.x], new[view.y]])))


def test_editing_is_off_with_the_reason_where_a_position_is_not_a_row(app):
    use(app, "Brush")
    before = app.project
    brush = app.named("Brush", QToolButton)
    app.choose(app.shell.pages.view_bar.kind, "Margin view")
    app.settle()
    assert not brush.isEnabled() and not brush.isVisible()
    assert "feature plane" in brush.toolTip()
    start = app.canvas.rows.markers.positions[0]
    app.drag_canvas(start, start + 0.3)
    assert app.project is before
