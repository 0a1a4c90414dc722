import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QSlider

from svm_desktop.analysis.picture.rows import Role
from svm_desktop.contracts.errors import InputError
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.project.starters import generated_project
from svm_desktop.project.state import new_project
from svm_desktop.project.view import opening_layers
from svm_desktop.views.learn.explorer import Explorer
from svm_desktop.workspace.workspace import new_document
from tests.workflows.actions import (
    blocker,
    canvas_image,
    change_settings,
    open_project,
    open_tool,
    press,
)

TITLES = ["Why this margin", "Only support vectors matter", "Explain a prediction", "Playback"]
MARGIN, SUPPORT, EXPLAIN, PLAYBACK = TITLES
RETRAIN = "Hide the rest and retrain"


@pytest.mark.parametrize("title", TITLES)
def test_leaving_a_tool_puts_everything_back(app, title):
    open_project(app, generated_project("blobs"), kernel="linear")
    app.canvas.frame.set_ranges((-2.0, 1.0, -1.0, 3.0))
    app.settle()
    project, view, before = app.project, app.workspace.view, canvas_image(app)
    tool = open_tool(app, title)
    press(
        app,
        *{SUPPORT: [RETRAIN], PLAYBACK: ["Race gradient descent", "Step forward"]}.get(title, []),
    )
    assert tool.facts and set(tool.facts) <= set(tool.FACTS)
    for kind in (QAbstractButton, QComboBox, QLineEdit, QSlider):
        for control in tool.widget.findChildren(kind):
            assert not control.isVisible() or (control.accessibleName() and control.toolTip())
    app.page("Model")
    app.settle()
    assert app.project is project and app.workspace.view == view
    assert app.canvas.source is app.trainer and not tool.facts
    assert canvas_image(app) == before


def test_each_tool_follows_another_and_survives_a_new_document(app):
    change_settings(app, kernel="linear")
    app.learn(MARGIN)
    for title in [PLAYBACK, EXPLAIN, SUPPORT, MARGIN]:
        app.choose(app.named("Tool", QComboBox), title)
        app.settle()
        tool, first = app.shell.feature(Explorer).tool, app.workspace.document
        press(app, *[RETRAIN] * (title == SUPPORT))
        table = pd.DataFrame({f"{title} x": [0.0, 1, 2], title: [1.0, 0, 2], "class": list("ABB")})
        roles = ColumnRoles("class", tuple(table.columns[:2]))
        open_project(app, new_project(table, roles, title), kernel="linear")
        assert tool.title == title and tool.facts
        assert not first.view.equal_axes
        assert first.view.layers == opening_layers(first.history.project)
        assert app.canvas.shown.fit.project is app.project


def test_a_tool_says_why_there_is_no_model(app):
    open_tool(app, EXPLAIN)
    change_settings(app, kernel="linear", C=np.inf)
    assert "no model" in blocker(app) and "separa" in blocker(app)
    app.trainer.set_automatic(False)
    change_settings(app, C=2.0)
    press(app, "Train it")
    assert blocker(app) is None and app.trainer.current


def test_an_offered_sample_sets_the_work_aside_and_gives_it_back(app):
    own = app.workspace.document
    tool = open_tool(app, MARGIN)
    assert "linear" in blocker(app) and app.workspace.stashed is own and tool.active
    press(app, "Back to my data")
    assert app.workspace.document is own and app.workspace.stashed is None
    press(app, "Try it on two clouds")
    app.page("Model")
    assert app.workspace.document is own


def test_a_sample_offered_within_a_lesson_goes_back_to_the_lesson(app):
    own, scene = app.workspace.document, new_document(generated_project("xor"))
    app.workspace.open_temporary(scene)
    open_tool(app, MARGIN)
    press(app, "Back to my data")
    assert app.workspace.document is scene and app.workspace.stashed is own


def test_dragging_the_line_onto_the_optimum_finds_the_widest_margin(app):
    tool = open_tool(app, MARGIN)
    project, model = app.project, app.trainer.current.model
    assert tool.facts["own_errors"] > 0 and tool.panel.table.row("Margin 2/‖w‖")[0] == "none"
    w = model.expansions.weights(0)
    foot, along = -model.intercept * w / (w @ w), w[::-1] * [1, -1] / np.hypot(*w)
    for handle, side in enumerate((-1, 1)):
        app.drag_canvas(tool.ends[handle], foot + side * along)
    assert tool.facts["own_errors"] == 0
    assert 0.97 < tool.facts["margin_share"] <= 1.002
    assert tool.facts["optimal_margin"] == pytest.approx(2 / np.hypot(*w))
    best = tool.facts["own_margin"]
    press(app, *["Move up"] * 5)
    assert tool.facts["own_margin"] < best
    assert tool.panel.summary.headline.text().endswith("of the widest margin")
    press(app, "Brush")
    app.click_canvas(tool.ends[0])
    assert app.project is project


def test_the_optimal_line_can_be_kept_secret(app):
    tool = open_tool(app, MARGIN)
    press(app, "Use the linear kernel", "The optimal line")
    assert not {"boundary", "margins", "support"} & app.canvas.view.layers
    assert tool.panel.table.row("Cost")[1] == "–"
    press(app, "The optimal line")
    assert "boundary" in app.canvas.view.layers


def test_lengths_and_right_angles_are_true_on_the_screen(app):
    app.sample("Penguins")
    tool = open_tool(app, MARGIN)
    assert "7 features" in blocker(app)
    press(app, "Try it on the two columns in view", "Distance from the origin")
    scene = app.canvas.shown
    row = int(np.nanargmax(scene.rows.slack))
    app.workspace.select(scene.fit.project.ids[[row]])
    app.settle()
    machine = scene.fit.model.expansions.machines[scene.machine]
    pixels = app.canvas.frame.to_pixels
    boundary = pixels(max(app.canvas.renderer.rendering.surface.own_boundary, key=len))
    along = (boundary[-1] - boundary[0]) / np.hypot(*(boundary[-1] - boundary[0]))
    unit = app.canvas.frame.pixels_per_unit[0] / scene.plane.scales[0] / machine.weight_norm
    expected = {
        "origin": abs(machine.intercept),
        "distance": abs(scene.rows.f[row]),
        "slack": scene.rows.slack[row],
    }
    assert {ruler.kind for ruler in tool.ruler_layer.rulers} == set(expected)
    for ruler in tool.ruler_layer.rulers:
        drawn = pixels(ruler.end) - pixels(ruler.start)
        assert np.hypot(*drawn) == pytest.approx(expected[ruler.kind] * unit, rel=0.01)
        assert abs(drawn @ along) < 0.01 * np.hypot(*drawn)
    assert tool.facts["row_distance"] == pytest.approx(expected["distance"] / machine.weight_norm)


def test_hiding_the_other_rows_leaves_the_boundary(app):
    project, fit = app.project, app.trainer.current
    tool = open_tool(app, SUPPORT)
    before = app.canvas.renderer.rendering.surface
    press(app, RETRAIN)
    drawn = np.isfinite(app.canvas.rows.pixels[:, 0])
    assert (drawn == fit.rows.is_support).all()
    assert app.canvas.shown.fit.model is not fit.model and app.project is project
    assert (app.canvas.renderer.rendering.surface.classes == before.classes).mean() > 0.998
    assert tool.original_boundary.renderer.rendering.scene.fit.model is fit.model
    assert tool.summary.headline.text() == "The boundary stayed"
    change_settings(app, C=4.0)
    assert np.isfinite(app.canvas.rows.pixels).all() and not tool.facts["hidden"]


def test_with_no_free_support_vector_the_tool_says_why_b_moved(app):
    table = pd.DataFrame({"x": [-1.0, 1.0, 3.0], "y": 0.0, "class": ["<=50K", "<b>", "<b>"]})
    project = new_project(table, ColumnRoles("class", ("x", "y")), "Three rows")
    open_project(app, project, kernel="linear", C=0.1, scaling="none")
    summary = open_tool(app, SUPPORT).summary
    press(app, RETRAIN)
    assert summary.headline.text() == "Only b moved, by 0.6"
    assert "No support vector is free" in summary.detail.text()
    panel = open_tool(app, EXPLAIN).panel
    assert "+0.600 is the middle" in panel.about_b.text()
    assert panel.sums.value_of("Terms of <=50K") is not None


def test_the_place_under_the_pointer_is_explained_and_a_click_keeps_it(app):
    tool = open_tool(app, EXPLAIN)
    model, viewport = app.trainer.current.model, app.canvas.viewport()
    app.click_canvas((-1.9, -0.9))
    app.settle()
    kept = tool.facts["f"]
    assert kept == pytest.approx(model.decision_function([[-1.9, -0.9]])[0], abs=0.02)
    assert tool.facts["inside_margin"] and "keeps its class" in tool.panel.summary.detail.text()
    QTest.mouseMove(viewport, app.canvas.point_of((1.8, 1.0)))
    app.settle()
    assert tool.facts["f"] == pytest.approx(model.decision_function([[1.8, 1.0]])[0], abs=0.02)
    QTest.mouseMove(viewport, QPoint(2, 2))
    app.settle()
    assert tool.facts["f"] == kept


def test_a_rows_terms_sum_to_its_f_and_lead_to_their_support_vectors(app):
    tool = open_tool(app, EXPLAIN)
    fit, positions = app.trainer.current, app.canvas.shown.positions
    row = int(positions[:, 0].argmax())
    app.click_canvas(positions[row])
    app.settle()
    table = tool.panel.terms
    assert tool.facts["row"] == row + 1
    assert table.terms.numbers[:, 2].sum() + tool.facts["b"] == pytest.approx(
        fit.rows.f[row], abs=0.003
    )
    assert tool.facts["free_vectors"] == (fit.rows.role == Role.FREE).sum()
    app.click(table.viewport(), table.visualRect(table.terms.index(1, 0)).center())
    vector = int(table.terms.index(1, 0).data()) - 1
    assert fit.rows.is_support[vector]
    assert tool.highlight.highlighted[0][0] == pytest.approx(positions[vector])
    assert tool.link_layer.links.ends[1] == pytest.approx(positions[vector])


def test_stepping_highlights_the_pair_and_playing_ends_at_the_model(app):
    tool = open_tool(app, PLAYBACK)
    assert tool.facts["step"] == 0
    press(app, "Step forward", "Step forward", "Step back")
    scene = app.canvas.shown
    highlighted = sorted(position.tolist() for position, _ in tool.highlight.highlighted)
    assert (
        highlighted == sorted(scene.positions[scene.rows.is_support].tolist())
        and len(highlighted) == 2
    )
    assert np.flatnonzero(tool.panel.bars.alpha).tolist() == sorted(tool.panel.bars.highlighted)
    app.choose(app.named("Speed", QComboBox), "1/s")
    press(app, "Play")
    app.wait(lambda: tool.facts["step"] > 1)
    press(app, "Pause")
    assert not tool.facts["playing"] and not tool.facts["finished"]
    app.choose(app.named("Speed", QComboBox), "1,000/s")
    press(app, "Play")
    app.wait(lambda: not tool.facts["playing"])
    app.settle()
    assert tool.facts["finished"] and tool.facts["gap"] < 0.005
    assert app.canvas.shown.rows.f == pytest.approx(app.trainer.current.rows.f, abs=0.02)
    change_settings(app, C=8.0)
    assert tool.facts["dual"] == pytest.approx(
        app.trainer.current.model.expansions.machines[0].dual, rel=1e-4
    )


def test_scrubbing_goes_to_any_step(app):
    tool = open_tool(app, PLAYBACK)
    slider = app.named("Step", QSlider)
    app.drag(slider, [QPoint(x, slider.height() // 2) for x in (6, 20, slider.width() // 2)])
    app.settle()
    assert tool.facts["step"] == pytest.approx(tool.facts["steps"] / 2, abs=4)
    assert app.canvas.shown.fit.model.expansions.machines[0].steps == tool.facts["step"]


def test_the_race_arrives_diverges_and_refuses_nonsense(app):
    tool = open_tool(app, PLAYBACK)
    press(app, "Race gradient descent")
    assert "only a linear model" in tool.descent_panel.note.text()
    press(app, "Use the linear kernel", "To the end")
    assert tool.facts["descent_primal"] == pytest.approx(tool.facts["dual"], rel=0.01)
    assert tool.descent_line.form is not None
    app.type_into(app.named("Learning rate"), "2,5")
    app.settle()
    assert tool.facts["diverged"] and "diverged" in tool.descent_panel.note.text()
    app.type_into(app.named("Passes"), "0")
    assert "whole number" in app.shell.notices.banner.notice.text
    app.type_into(app.named("Passes"), "500")
    press(app, "Good rate")
    assert (tool.facts["passes"], tool.facts["descent_outcome"]) == (500, "arrived")


def test_a_cancelled_recording_can_be_taken_up_again(app):
    tool = open_tool(app, PLAYBACK)
    jobs = app.workspace.jobs

    def cancel():
        for slot in jobs.slots:
            if slot.running and slot.running.title == "Recording SMO":
                slot.stop()

    jobs.started.connect(cancel)
    change_settings(app, C=4.0)
    jobs.started.disconnect(cancel)
    assert "cancelled" in blocker(app) and app.canvas.source is app.trainer
    press(app, "Record again")
    assert tool.facts["steps"] > 0


def test_playback_of_many_rows_offers_a_subset(app):
    open_project(app, generated_project("blobs", size=50_000, noise=0.05), kernel="linear")
    own, tool = app.project, open_tool(app, PLAYBACK)
    assert "50,000" in blocker(app)
    press(app, "Try it on 200 of these rows", "To the end")
    assert len(app.project.ids) == pytest.approx(200, abs=3) and tool.facts["finished"]
    assert app.project.table.equals(own.table.loc[app.project.ids])


def test_options_set_the_scene_and_bad_ones_are_refused(app):
    change_settings(app, kernel="linear")
    explorer = app.shell.feature(Explorer)
    for name, option, value, fact, expected in (
        ("margin", "line", [[0, -9], [1, -9]], "own_errors", 100),
        ("support", "hidden", True, "stayed", True),
        ("explain", "place", [0, 9], "predicted", "A"),
        ("playback", "step", 7, "step", 7),
    ):
        tool = explorer.open(name)
        tool.set_option(option, value)
        app.settle()
        assert tool.facts[fact] == expected
        for each in tool.OPTIONS:
            with pytest.raises(InputError):
                tool.set_option(each, "nonsense")
