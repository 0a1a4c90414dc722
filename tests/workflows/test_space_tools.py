"""The tools from Feature space to Compare, by mouse and keys."""

import math
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QSlider

import svm_desktop as svm
from svm_desktop.contracts.errors import InputError
from svm_desktop.project import edits
from svm_desktop.project.starters import generated_project, sample_project
from svm_desktop.project.state import new_project
from svm_desktop.views.learn.explorer import Explorer
from svm_desktop.views.learn.tool_widgets import PartTabs
from svm_desktop.views.plots import Plot
from svm_desktop.workspace.scores import Scores
from tests.workflows.actions import (
    blocker,
    canvas_image,
    change_settings,
    open_project,
    open_tool,
    press,
)

TITLES = [
    "Feature space",
    "Kernel trick",
    "Sum of bumps",
    "Cross-validation",
    "Many classes",
    "Compare",
]
LIFT, KERNEL, BUMPS, FOLDS, CLASSES, COMPARE = TITLES
SQUARE = {"kernel": "poly", "degree": 2, "gamma": 1.0, "coef0": 0.0}


def tab(app, title):
    app.click_tab(app.named("Part", PartTabs), title)
    app.settle()


def point(plot, pixel):
    return plot.mapFromScene(plot.frame.mapToScene(QPointF(*pixel)))


def type_in(app, name, text):
    app.type_into(app.named(name, QLineEdit), text)
    app.settle()


@pytest.mark.parametrize("title", TITLES)
def test_each_part_fits_beside_a_lesson_and_leaving_puts_everything_back(app, title):
    app.window.resize(1280, 720)
    open_project(app, generated_project("blobs", 90), **({} if title in (BUMPS, FOLDS) else SQUARE))
    app.workspace.set_view(kind="margin")
    app.settle()
    project, view, before, maps = (
        app.project,
        app.workspace.view,
        canvas_image(app),
        {*app.canvas.maps},
    )
    explorer = app.shell.feature(Explorer)
    tool = explorer.open(open_tool(app, title).name, chooser=False)
    app.shell.pages.hide_parts({"left"})
    app.settle()
    app.window.resize(960, 720)
    parts = {
        KERNEL: ["Cost", "Series", "Matrix", "Map"],
        FOLDS: ["Against γ"],
        CLASSES: ["Each machine", "Votes"],
    }
    for part in [None, *parts.get(title, [])]:
        if part:
            tab(app, part)
        app.settle()
        assert tool.facts and set(tool.facts) <= set(tool.FACTS)
        assert app.window.width() == 960
        assert not explorer.page.body.verticalScrollBar().maximum()
        for kind in (QAbstractButton, QComboBox, QLineEdit, QSlider):
            for control in tool.widget.findChildren(kind):
                assert not control.isVisible() or (control.accessibleName() and control.toolTip())
    for name in tool.OPTIONS.keys() - {"kept"}:  # A kept model may have any name.
        with pytest.raises(InputError, match=name):
            tool.set_option(name, "nonsense")
    app.window.resize(1280, 720)
    app.shell.pages.hide_parts(set())
    app.page("Model")
    app.settle()
    assert (app.project, app.workspace.view, {*app.canvas.maps}) == (project, view, maps)
    assert canvas_image(app) == before and not tool.facts


@pytest.mark.parametrize("title", [KERNEL, BUMPS, FOLDS, CLASSES, COMPARE])
def test_a_tool_follows_to_a_table_of_other_columns(app, title):
    open_project(app, generated_project("blobs", 60))
    tool = open_tool(app, title)
    if title == KERNEL:
        tab(app, "Map")
    facts = dict(tool.facts)
    open_project(app, sample_project("penguins"))
    assert blocker(app) is None and tool.facts != facts
    assert app.workspace.view.map == "regions"


def test_a_tools_options_bring_its_state_back_and_reset_clears_it(app):
    states = {
        "explain": {"part": "intercept", "hover": False, "label": True, "point": 7},
        "lift": {"rise": 0.5, "planes": False, "height": True, "turn": 30, "tilt": 40},
        "kernel": {"part": "series", "u": [1, 2], "v": [0.5, 1], "constant": False, "terms": 5},
        "classes": {"part": "votes", "place": [0.5, 1], "together": False, "margins": False},
        "folds": {"turn": 3, "tested": False, "reveal": True},
        "bumps": {"line": 0.25, "added": 2},
    }
    open_project(app, generated_project("blobs", 45), **SQUARE)
    for name, state in states.items():
        if name == "bumps":
            change_settings(app, kernel="rbf")
        tool = app.shell.feature(Explorer).open(name)
        app.settle()
        first = tool.options()
        for option, value in state.items():
            tool.set_option(option, value)
        app.settle()
        assert state.items() <= tool.options().items() and {*tool.options()} <= {*tool.OPTIONS}
        assert tool.options() != first
        app.workspace.select(np.empty(0, dtype=np.intp))
        tool.reset()
        app.settle()
        assert tool.options() == first
        tool.elements.show_only(())
        parts = [
            w for kind in (QAbstractButton, QLabel, Plot) for w in tool.widget.findChildren(kind)
        ]
        assert not any(part.isVisible() for part in parts), "a piece is outside every element"
        tool.elements.show_only(None)


def test_folds_along_an_order_train_only_on_earlier_points(app):
    project = generated_project("blobs", 90)
    time = np.random.default_rng(0).permutation(90) + np.where(project.colours == 0, 100, 0)
    roles = replace(project.roles, order="time")
    open_project(app, new_project(project.table.assign(time=time), roles, "Late class"))
    tool = open_tool(app, FOLDS)
    view = tool.map.card.map
    trained = np.isfinite(view.rows.markers.positions[:, 0])
    assert 0 < trained.sum() < 60 and time[trained].max() < time[~trained].min()
    assert np.unique(view.surface.classes).tolist() == [1, 2], "class A comes later"
    assert tool.facts["held_out"] == pytest.approx(app.shell.feature(Scores).current.plain.accuracy)
    row = tool.turn_chart.plotItem.vb.mapViewToScene(QPointF(1, -3))
    QTest.mouseMove(tool.turn_chart.viewport(), tool.turn_chart.mapFromScene(row))
    app.click(tool.turn_chart.viewport(), tool.turn_chart.mapFromScene(row))
    app.settle()
    assert tool.facts["turn"] == 3
    change_settings(app, kernel="linear")
    tab(app, "Against γ")
    assert "best_gamma" not in tool.facts
    press(app, "Use the Gaussian kernel")
    assert tool.facts["best_gamma"] > 0 and "optimistic" in tool.summary.headline.text()


@pytest.mark.parametrize(
    ("part", "job", "fact"),
    [
        ("Taking turns", "Cross-validating", "held_out"),
        ("Against γ", "Scoring each γ", "best_gamma"),
    ],
)
def test_cancelled_folds_show_no_score_until_the_next_change(app, part, job, fact):
    open_project(app, generated_project("moons", 40))
    tool, jobs = open_tool(app, FOLDS), app.workspace.jobs
    tab(app, part)

    def cancel():
        for slot in jobs.slots:
            if slot.running and slot.running.title == job:
                slot.stop()

    jobs.started.connect(cancel)
    change_settings(app, C=4.0)
    jobs.started.disconnect(cancel)
    assert fact not in tool.facts and "Cancelled" in tool.summary.detail.text()
    change_settings(app, C=2.0)
    assert fact in tool.facts


def test_the_axis_of_the_bumps_stands_still_as_the_line_moves_away(app):
    open_project(app, generated_project("circles", 50), C=100.0)
    tool = open_tool(app, BUMPS)
    before = tool.chart.plotItem.viewRange()[1]
    tool.set_option("line", 50)
    app.settle()
    assert np.ptp(tool.chart.numbers()["sum"]) == 0
    assert tool.chart.plotItem.viewRange()[1] == pytest.approx(before)
    change_settings(app, C=0.01)
    assert tool.chart.plotItem.viewRange()[1][1] < before[1]


def test_a_ring_rises_and_the_trained_plane_cuts_it(app):
    moons, tool = app.project, open_tool(app, LIFT)
    assert "polynomial kernel with d = 2" in blocker(app)
    fit, layer, facts = app.trainer.current, tool.layer, tool.facts
    one, two = fit.x.T
    f = facts["w1"] * one**2 + facts["w2"] * two**2 + facts["w3"] * math.sqrt(2) * one * two
    assert f + facts["b"] == pytest.approx(fit.rows.f)
    assert facts["errors"] == 0 and not facts["edge_on"]
    press(app, "Lift")
    app.wait(lambda: tool.facts["rise"] == 1)
    viewport, before = tool.view.viewport(), tool.view.grab().toImage()
    app.drag(viewport, [QPoint(60 + 25 * step, 60 + 4 * step) for step in range(6)])
    assert tool.facts["turned"] > 30 and tool.view.grab().toImage() != before
    camera = layer.camera
    QTest.keyClick(tool.view, Qt.Key.Key_Left)
    assert layer.camera != camera
    press(app, "Edge on")
    pixels = layer.row_pixels(layer.lifted)
    design = np.column_stack([pixels, np.ones(len(pixels))])
    on_screen = design @ np.linalg.lstsq(design, fit.rows.f)[0]
    assert tool.facts["edge_on"] and on_screen == pytest.approx(fit.rows.f, abs=1e-6)
    highest = int(pixels[:, 1].argmin())
    QTest.mouseMove(viewport, point(tool.view, pixels[highest]))
    app.click(viewport, point(tool.view, pixels[highest]))
    app.settle()
    assert app.workspace.selection.tolist() == [highest] and layer.selected.sum() == 1
    press(app, "Back to my data")
    assert app.project is moons
    press(app, "Use that kernel, on centred data")
    assert blocker(app) is None and "x and −x" in tool.summary.detail.text()


def test_a_margin_wider_than_the_picture_leaves_the_rows_drawn(app):
    open_project(app, generated_project("circles"), C=1e-4, **SQUARE)
    tool = open_tool(app, LIFT)
    lifted = tool.layer.lifted
    assert min(len(lifted.cut.outline(level, lifted.reach)) for level in (-1, 1)) == 0
    with_planes = tool.view.grab().toImage()
    press(app, "Plane")
    assert tool.view.grab().toImage() != with_planes


def test_thirty_features_cannot_be_lifted_but_two_of_them_can(app):
    open_project(app, sample_project("breast_cancer"))
    project, tool = app.project, open_tool(app, LIFT)
    assert "30 features" in blocker(app)
    press(app, "Try it on the two plotted columns")
    assert tool.layer.lifted.x.shape == (569, 2)
    app.page("Model")
    assert app.project is project


def test_typed_and_picked_points_give_one_number_by_both_routes(app):
    tool = open_tool(app, KERNEL)
    for name, text in {"u₁": "5", "u₂": "-2", "v₁": "3,0", "v₂": "-1"}.items():
        type_in(app, name, text)
    assert tool.dot_product.explicit.headline.text() == "φ(u)·φ(v) = 324"
    assert tool.dot_product.kernel.headline.text() == "(u·v + 1)² = 324"
    for text, reason in (("five", "not a number"), ("inf", "must lie within")):
        refusals = []
        app.workspace.refused.connect(refusals.append)
        type_in(app, "u₁", text)
        assert reason in str(refusals[0]) and tool.facts["kernel"] == 324
    for row in (3, 8):
        app.click_canvas(app.canvas.shown.positions[row])
        app.settle()
    assert tool.fields.points == pytest.approx(app.trainer.current.x[[3, 8]], abs=0.006)
    assert tool.facts["explicit"] == pytest.approx(tool.facts["kernel"])
    press(app, "Worked example")
    assert tool.facts["explicit"] == pytest.approx(324)


def test_features_grow_and_the_series_closes_in(app):
    tool = open_tool(app, KERNEL)
    tab(app, "Cost")
    type_in(app, "Features N", "30")
    assert tool.facts["explicit_features"] == 2 * 30 + 30 * 29 // 2 + 1
    for text in ("2.5", "11", "0"):
        type_in(app, "Degree d", text)
        assert tool.facts["degree"] == 2
    tab(app, "Series")
    type_in(app, "γ of the series", "1")
    u, v = tool.fields.points
    gaps = []
    for _ in range(8):
        QTest.keyClick(app.named("Terms", QSlider), Qt.Key.Key_Right)
        gaps.append(math.exp(-(u - v) @ (u - v)) - tool.facts["series_sum"])
    assert (np.diff(gaps) < 0).all() and 0 < gaps[-1] < 0.01


def test_the_map_follows_the_row_and_the_matrix_selects_rows(app):
    tool = open_tool(app, KERNEL)
    tab(app, "Map")
    positions = app.canvas.shown.positions
    left, right = positions[:, 0].argmin(), positions[:, 0].argmax()

    def tint(row):
        spot = app.canvas.point_of(positions[row]) + QPoint(0, 22)
        return canvas_image(app).pixelColor(spot * app.canvas.devicePixelRatio()).hsvSaturation()

    for near, far in ((left, right), (right, left)):
        app.click_canvas(positions[near])
        app.settle()
        assert tool.facts["row"] == near + 1 and tint(near) > tint(far) + 30
    share = tool.facts["near_share"]
    change_settings(app, gamma=20.0)
    assert tool.facts["near_share"] < share
    tab(app, "Matrix")
    assert tool.facts["within"] > tool.facts["between"] and app.workspace.view.map == "regions"
    plot = tool.matrix.plot
    corner = point(plot, plot.frame.to_pixels(np.array([0.9, 0.9])))
    QTest.mouseMove(plot.viewport(), corner)
    app.click(plot.viewport(), corner)
    assert sorted(app.project.table.loc[app.workspace.selection, "class"]) == ["A", "B"]


def test_ambiguous_shares_are_those_of_the_view(app):
    tool = open_tool(app, CLASSES)
    assert "only one machine" in blocker(app)
    assert [tool.facts[f"{name}_machines"] for name in tool.cards] == [3, 3, 2]
    table, card = app.project.table, tool.cards["ovr"]
    rest = svm.fit(table[["x", "y"]].to_numpy(), table["class"], kernel="linear", multiclass="ovr")
    for _ in range(2):
        left, right, bottom, top = card.map.frame.ranges
        places = np.random.default_rng(0).uniform([left, bottom], [right, top], (20_000, 2))
        claims = (rest.decision_function(places) > 0).sum(axis=1)
        assert tool.facts["ovr_unclaimed"] == pytest.approx((claims == 0).mean(), abs=0.015)
        assert tool.facts["ovr_ambiguous"] == pytest.approx((claims != 1).mean(), abs=0.015)
        middles = card.hatch.segments.mean(axis=1)
        assert ((rest.decision_function(middles) > 0).sum(axis=1) != 1).mean() > 0.95
        app.drag(card.map.viewport(), [QPoint(90 + 30 * step, 90) for step in range(4)])
        app.settle()
        assert card.map.frame.ranges[0] < left
        assert len({each.map.frame.ranges for each in tool.cards.values()}) == 1
    tab(app, "Each machine")
    titles = [card.title.text() for card in tool.machines.shown]
    assert titles == ["B vs A", "C vs A", "C vs B", "Together"]
    third = tool.machines.shown[2].map
    assert set(np.unique(third.surface.classes)) == {1, 2}
    assert np.array_equal(third.rows.markers.faint, table["class"] == "A")


def test_the_form_of_m_minus_1_machines_trains_saves_and_predicts(app, tmp_path):
    open_project(app, generated_project("blobs", 90), kernel="linear")
    tool = open_tool(app, CLASSES)
    app.choose(app.named("Last class", QComboBox, tool.widget), "A")
    press(app, "Use M − 1 against the rest")
    assert (tool.facts["scheme"], tool.facts["last_class"]) == ("thrifty", "A")
    app.will_pick_file(tmp_path / "thrifty.svmproj")
    app.menu("File", "Save")
    app.settle()
    model, table = svm.load_model(tmp_path / "thrifty.svmproj"), app.project.table
    assert [model.machine_name(at) for at in range(2)] == ["B vs the rest", "C vs the rest"]
    places = table[["x", "y"]] * 3 - 1
    f = np.column_stack(
        [
            svm.fit(table[["x", "y"]], table["class"] == name, kernel="linear").decision_function(
                places
            )
            for name in "BC"
        ]
    )
    expected = np.where(f.max(axis=1) < 0, "A", np.array(["B", "C"])[f.argmax(axis=1)])
    assert model.predict(places).tolist() == expected.tolist() and len(set(expected)) == 3


def test_a_strategy_with_no_solution_says_so_beside_the_others(app):
    project = generated_project("blobs", 60, noise=0.05)
    in_a_row = {"x": project.colours * 2 + project.table["y"].to_numpy() / 5}
    project = edits.set_features(edits.set_cells(project, project.ids, in_a_row), ["x"])
    open_project(app, project, kernel="linear", C=math.inf)
    tool = open_tool(app, CLASSES)
    assert tool.facts["ovo_machines"] == 3 and "ovr_machines" not in tool.facts
    assert "not separable" in tool.cards["ovr"].map.status_layer.caption.text


def test_a_kept_model_stays_while_the_current_one_moves(app):
    tool = open_tool(app, COMPARE)
    first = app.shell.feature(Scores).current.held_out.accuracy
    assert tool.facts["current_accuracy"] == first > tool.facts["logistic_accuracy"]
    press(app, "Keep this model")
    change_settings(app, gamma=3000.0)
    facts = tool.facts
    assert (facts["pinned_accuracy"], facts["best"]) == (first, "pinned")
    assert facts["current_accuracy"] < 0.8 and facts["current_training"] == 1
    assert all(card.map.surface.boundary for card in tool.maps.shown)
    assert len({card.map.frame.ranges for card in tool.maps.shown}) == 1

    def bend(name):
        line = np.concatenate(tool.cards[name].map.surface.boundary)
        return np.linalg.svd(line - line.mean(axis=0), compute_uv=False)[1]

    assert bend("generative") > 20 * bend("logistic")
    press(app, "Logistic regression", "Gaussian per class")
    assert "“Kept” is better by more than chance" in tool.note.text()
    assert "logistic_accuracy" not in tool.facts and "pinned_few" in tool.facts
    app.page("Model")
    assert open_tool(app, COMPARE).facts["pinned_accuracy"] == first
    assert tool.facts["logistic"] and tool.facts["generative"]
    app.choose(tool.kept, "No kept model")
    press(app, "Logistic regression", "Gaussian per class")
    assert [card.title.text() for card in tool.maps.shown] == ["Current SVM"]


@pytest.mark.full(after=1)
@pytest.mark.parametrize("title", [CLASSES, COMPARE])
def test_a_large_table_is_offered_a_subset(app, title):
    open_project(app, generated_project("blobs", 20_001, noise=0.05), kernel="linear")
    tool = open_tool(app, title)
    assert "20,001 " in blocker(app)
    press(app, "Try it on 2,000 of these rows")
    assert blocker(app) is None and any(name.endswith("accuracy") for name in tool.facts)
