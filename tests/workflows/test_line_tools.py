"""The side view, the forces and the losses, on the user's own model."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPicture
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSlider

from svm_desktop.contracts.errors import InputError
from svm_desktop.project.starters import generated_project
from svm_desktop.views.learn.explorer import Explorer
from tests.workflows.actions import change_settings, open_project, open_tool, press
from tests.workflows.lessons.linear_lessons import click_chart


def test_each_figure_is_true_to_one_of_three_scaled_machines(app):
    open_project(app, generated_project("blobs", size=60), kernel="linear")
    project, view, fit = app.project, app.workspace.view, app.trainer.current

    tool = open_tool(app, "The margin from the side")
    scene = app.canvas.shown
    length = fit.model.expansions.machines[scene.machine].weight_norm
    unit = app.canvas.frame.pixels_per_unit[0] / scene.plane.scales[0]
    assert np.hypot(*tool.layer.arrow()) == pytest.approx(length * unit, rel=0.01)
    QTest.keyClick(app.named("Length of w", QSlider), Qt.Key.Key_PageUp)
    app.settle()
    factor = tool.facts["length"] / length
    assert factor == pytest.approx(2, rel=0.03)
    assert np.hypot(*tool.layer.arrow()) == pytest.approx(factor * length * unit, rel=0.01)
    assert app.canvas.shown.rows.f == pytest.approx(factor * scene.rows.f)
    press(app, "Back to the trained model")
    assert app.canvas.source is app.trainer
    nearest = np.abs(tool.ramp.f).argmin()
    click_chart(app, tool.chart, tool.chart.positions[nearest])
    assert app.workspace.selection.tolist() == [project.ids[tool.ramp.problem.rows[nearest]]]

    tool = open_tool(app, "Forces that balance")
    forces, pushes = tool.layer.shown.forces, np.diff(tool.layer.arrows(), axis=1)[:, 0]
    assert pushes.sum(axis=0) == pytest.approx([0, 0], abs=1e-6)
    lengths = np.hypot(*pushes.T)
    assert lengths / lengths.max() == pytest.approx(
        scene.rows.alpha[forces.rows] / forces.alpha.max()
    )
    click_chart(app, tool.balance, (forces.alpha[0] / 2, 1))
    assert app.workspace.selection.tolist() == [project.ids[forces.rows[0]]]

    tool = open_tool(app, "Three losses")
    assert tool.facts["total_hinge"] == pytest.approx(np.nansum(scene.rows.slack))
    assert tool.facts["hinge"] == pytest.approx(scene.rows.slack[forces.rows[0]])
    app.page("Model")
    app.settle()
    assert app.project is project and app.workspace.view == view
    assert app.canvas.source is app.trainer


def test_an_edit_ends_what_was_set_by_hand(app):
    change_settings(app, kernel="linear")
    tool = open_tool(app, "The margin from the side")
    tool.set_option("b", 1.5)
    app.settle()
    assert app.canvas.shown.fit.model.intercept == 1.5
    change_settings(app, C=0.1)
    assert app.canvas.shown.fit.model is app.trainer.current.model
    assert tool.facts["b"] == app.trainer.current.model.intercept


STATES = {
    "margin": {"lines": True, "optimal": False, "band": False, "line": [[0.0, 1.0], [1.0, 0.0]]},
    "side_view": {"width": False, "length": 2.0, "b": 0.5},
    "support": {"hidden": True},
    "forces": {"arrows": False},
    "playback": {"speed": 3, "race": True, "rate": 0.001, "passes": 900, "step": 800},
    "loss": {"logistic": False},
}


def test_options_give_back_a_tools_state_and_reset_forgets_it(app):
    change_settings(app, kernel="linear")
    for name, state in STATES.items():
        tool = app.shell.feature(Explorer).open(name)
        app.settle()
        first = tool.options()
        for option, value in state.items():
            tool.set_option(option, value)
        app.settle()
        assert tool.options() == first | state and set(tool.options()) <= set(tool.OPTIONS)
        tool.reset()
        app.settle()
        assert tool.options() == first
        for option in tool.OPTIONS:
            with pytest.raises(InputError):
                tool.set_option(option, "nonsense")
        assert all(tool.elements.lend(element) for element in tool.ELEMENTS)
        tool.elements.show_only(None)


def test_playback_keeps_its_axis_titles_clear_of_long_numbers(app):
    change_settings(app, C=30_000.0)
    panel = open_tool(app, "Playback").panel
    press(app, "To the end")
    for chart in (panel.box, panel.bars, panel.objectives):
        axis, picture = chart.getAxis("left"), QPicture()
        with QPainter(picture) as painter:
            numbers = [box for box, _, _ in axis.generateDrawSpecs(painter)[2]]
        title = axis.label.mapRectToParent(axis.label.boundingRect())
        margin = axis.label.document().documentMargin()
        assert numbers and title.right() - margin < min(box.left() for box in numbers)
