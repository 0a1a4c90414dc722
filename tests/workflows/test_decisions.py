"""The threshold and the confidence, by mouse and keys."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from sklearn.metrics import precision_score, recall_score

from svm_desktop.contracts.wording import format_percent
from svm_desktop.views.evaluate.headline import Headline
from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.views.predicting.controller import PredictController
from svm_desktop.workspace import jobs
from svm_desktop.workspace.scores import Scores
from tests.datasets import noise_table, replicated_table
from tests.monkey.clipping import layout_faults
from tests.workflows.actions import advice, change_settings, open_tab, press, push_button
from tests.workflows.test_predicting import listed, predict_file
from tests.workflows.test_saving import save


def pane_of(app, title):
    app.page("Evaluate")
    page = app.shell.feature(EvaluatePage)
    open_tab(app, page, title)
    return page.tabs.currentWidget().content


def drag_curve(app, chart, *places):
    box = chart.plotItem.vb
    app.drag(
        chart.viewport(), [chart.mapFromScene(box.mapViewToScene(QPointF(*at))) for at in places]
    )
    app.settle()


def figures(pane):
    return {row[0]: row[1] for row in pane.figures.rows}


def click_cell(app, table, row, column=0):
    app.click(table.viewport(), table.visualItemRect(table.item(row, column)).center())


def type_share(app, share, text):
    app.type_into(share.field, text)
    app.settle()


def column(app, title):
    rows = app.shell.table.rows
    return rows.values([rows.title(at) for at in range(rows.columnCount())].index(title))


def open_table(app, folder, table):
    table.to_csv(folder / "table.csv", index=False)
    app.open(folder / "table.csv")


@pytest.mark.full(after=1)
def test_patients_from_a_sensitivity_to_a_second_test(app, start_window, data_file, tmp_path):
    path = data_file("wide/alzheimer.csv")
    app.open(path)
    assert "sensitivity is" in pane_of(app, "Scores").sensitivity.text()
    pane, headline = pane_of(app, "Threshold"), app.shell.feature(Headline)
    before = figures(pane)
    drag_curve(app, pane.chart, (0.1, 0.6), (0.2, 0.7), (0.3, 0.8), (0.4, 0.9))
    settings = app.project.settings
    assert (settings.positive, settings.min_sensitivity) == ("Impaired", 0.9)

    held_out = app.shell.feature(Scores).current.held_out
    truth, called = held_out.target, held_out.predicted
    assert recall_score(truth, called) == pytest.approx(0.9, abs=0.06)
    shown = figures(pane)
    assert (
        shown["Sensitivity"] == headline.score.text() == format_percent(recall_score(truth, called))
    )
    assert shown["Specificity"] == format_percent(recall_score(truth, called, pos_label=0))
    assert shown["Specificity"] == headline.facts.value_of("Specificity")
    assert shown["PPV"] == format_percent(precision_score(truth, called))
    assert [row[3] for row in pane.figures.rows] == list(before.values())
    extra = int((called > truth).sum() - (held_out.undecided.predicted > truth).sum())
    assert f"{extra} more false alarms" in pane.summary.text()
    click_cell(app, pane.figures, 0)
    assert app.workspace.selection.tolist() == sorted(held_out.rows[called < truth])

    type_share(app, pane.prevalence, "5")
    found, alarms = called[truth == 1].mean() * 0.05, called[truth == 0].mean() * 0.95
    assert figures(pane)[f"PPV at {format_percent(0.05)}"] == format_percent(
        found / (found + alarms)
    )
    app.settle()
    app.pause(0.05)  # The last refresh has only asked for its layout.
    assert not layout_faults(app.window)

    pane = pane_of(app, "Confidence")
    push_button(app, "Ask for 90 % confidence")
    type_share(app, pane.share, "95")
    assert float(figures(pane)["Coverage"].split()[0]) == pytest.approx(95, abs=4)
    click_cell(app, pane.figures, 0)
    assert figures(pane)["Answered"] == format_percent(
        1 - len(app.workspace.selection) / len(truth)
    )
    click_cell(app, pane.outcomes, 1, 2)
    assert str(len(app.workspace.selection)) == pane.outcomes.rows[1][2]
    app.settle()
    app.pause(0.05)  # The last refresh has only asked for its layout.
    assert not layout_faults(app.window)
    predicted, answers = column(app, "predicted").tolist(), column(app, "answer").tolist()
    assert predicted == app.trainer.current.model.predict(pd.read_csv(path)).tolist()
    assert set(answers) == {"Control", "Impaired", "uncertain"}

    save(app, tmp_path / "patients.svmproj")
    again = start_window()
    again.open(tmp_path / "patients.svmproj")
    assert figures(pane_of(again, "Threshold")) == shown
    again.page("Predict")
    predict_file(again, path)
    feature = again.shell.feature(PredictController)
    assert (listed(feature, "predicted"), listed(feature, "answer")) == (predicted, answers)


def test_a_drag_is_one_step_and_the_keys_do_the_same(app):
    pane, plain = pane_of(app, "Threshold"), app.project
    app.choose(pane.curve, "precision-recall")
    app.settle()
    drag_curve(app, pane.chart, (0.5, 0.9), (0.7, 0.9), (1.03, 0.9))
    assert app.project.settings.min_sensitivity == 0.99  # The most that 100 rows vouch for.
    app.keys("Ctrl+Z")
    assert app.project is plain
    app.choose(pane.positive, "A")
    app.choose(pane.wish, "least specificity")
    app.settle()
    type_share(app, pane.share, "0,8")
    settings = app.project.settings
    assert (settings.positive, settings.min_specificity) == ("A", 0.8)
    assert app.window.focusWidget() is pane.share.field
    app.keys("Ctrl+Z")
    assert app.project.settings.min_specificity == 0.9
    press(app, "Redo")
    reached = float(figures(pane)["Sensitivity"].split()[0])
    QTest.keyClick(pane.chart, Qt.Key.Key_PageDown)
    settings = app.project.settings
    assert settings.min_specificity is None
    assert settings.min_sensitivity == pytest.approx(reached / 100 - 0.1)
    QTest.keyClick(pane.chart, Qt.Key.Key_Home)
    app.settle()
    assert pane.wish.value is None and not pane.share.isVisible()
    assert app.canvas.shown.fit.model.rule.threshold == 0


@pytest.mark.parametrize("tab", [None, "Scores", "Threshold", "Confidence", "Calibration"])
def test_moving_the_threshold_starts_no_job(app, monkeypatch, tab):
    change_settings(app, probability=True, positive="B", min_sensitivity=0.9, confidence=0.9)
    if tab is not None:
        pane_of(app, tab)
    started, before = [], column(app, "predicted").tolist()
    monkeypatch.setattr(jobs.JobSlot, "start", lambda *request: started.append(request))
    change_settings(app, min_sensitivity=0.99)
    change_settings(app, confidence=0.98)
    # The recovery copy is written by the clock, whatever is edited.
    started = [work for _, work, *_ in started if "Recovery" not in repr(work)]
    assert started == [] and column(app, "predicted").tolist() != before
    assert set(column(app, "note")) == {""}
    assert app.shell.feature(Scores).current.fit is app.trainer.current
    assert app.canvas.renderer.rendering.scene.fit is app.trainer.current


def test_the_canvas_and_its_readout_follow_the_rule(app):
    change_settings(app, positive="B", min_sensitivity=0.99, confidence=0.98)
    fit = app.trainer.current
    names = {text for _, text in app.canvas.legend.entries}
    assert {"threshold", "f = 0", "uncertain at 98 %"} <= names
    row = int(np.abs(fit.rows.f - fit.model.rule.threshold / 2).argmin())
    assert fit.rows.f[row] < 0
    for view in ("Feature plane", "Margin view"):
        app.choose(app.named("View"), view)
        app.settle()
        app.shell.pointer.readout.point_at(
            app.canvas.frame.to_pixels(app.canvas.shown.positions[row])
        )
        assert "predicted B · uncertain: A or B" in app.shell.pointer.readout.text
        assert app.canvas.renderer.rendering.surface.threshold


def test_a_wish_that_cannot_be_met_says_what_would_work(app, tmp_path):
    X, y = noise_table((40, 12), apart=2)
    open_table(app, tmp_path, X.assign(label=y))
    pane = pane_of(app, "Threshold")
    app.choose(pane.wish, "least sensitivity")
    app.settle()
    type_share(app, pane.share, "150")
    assert "is a percentage between" in app.shell.notices.banner.notice.text
    type_share(app, pane.share, "100")
    assert "ask for at most 92 %" in pane.summary.text() and "at most 92 %" in advice(app)
    push_button(app, "Ask for 92 %")
    assert "cannot vouch" not in advice(app) + pane.summary.text()


def test_three_classes_take_a_confidence_and_no_threshold(app):
    app.sample("Iris")
    assert "A threshold needs two classes" in pane_of(app, "Curves").hint.text()
    change_settings(app, positive="setosa", min_sensitivity=0.9)
    assert "A threshold needs two classes, and there are 3" in advice(app)
    push_button(app, "Remove the threshold")
    pane = pane_of(app, "Confidence")
    type_share(app, pane.share, "99")
    assert "ask for at most 98 %" in pane.summary.text()
    push_button(app, "Ask for 98 %")
    sets = app.trainer.current.model.predict_set(app.project.table)
    assert ((column(app, "answer") == "uncertain") >= (sets.sum(axis=1) != 1)).all()
    assert "versicolor or virginica" in column(app, "candidates")
    assert len(pane.figures.rows) == 6
    app.workspace.select(app.project.ids[column(app, "answer") == "uncertain"][:1])
    app.settle()
    assert app.shell.panels.row.facts.value_of("Answer") == "uncertain"


def test_a_number_gets_an_interval(app, tmp_path):
    X, _ = noise_table((200,), columns=2)
    open_table(app, tmp_path, pd.DataFrame({"x": X["x1"], "y": 5 * X["x1"] + X["x2"]}))
    pane = pane_of(app, "Confidence")
    press(app, "Answer with a confidence of")
    assert float(figures(pane)["Mean width in the folds"]) == pytest.approx(2 * 1.645, rel=0.25)
    click_cell(app, pane.figures, 0)
    assert figures(pane)["Coverage"] == format_percent(1 - len(app.workspace.selection) / 200)
    ends = np.column_stack([column(app, "low"), column(app, "high")])
    assert ends == pytest.approx(app.trainer.current.model.predict_interval(app.project.table))
    reach = app.shell.feature(Headline).facts.value_of("Prediction interval")
    assert float(reach.removeprefix("± ")) == pytest.approx(np.ptp(ends[0]) / 2, abs=0.005)
    assert reach in pane.summary.text()
    app.workspace.select(app.project.ids[:1])
    app.settle()
    shown = app.shell.panels.row.facts.value_of("Interval").replace("−", "-").split(" to ")
    assert list(map(float, shown)) == pytest.approx(ends[0], rel=1e-3)
    app.page("Model")
    app.settle()
    assert "90 % interval" in [text for _, text in app.canvas.legend.entries]


def test_groups_follow_the_threshold(app, tmp_path):
    X, y, samples = replicated_table()
    open_table(app, tmp_path, X.assign(**{"sample id": samples, "class": y}))
    push_button(app, "Group by “sample id”")
    pane = pane_of(app, "Threshold")
    drag_curve(app, pane.chart, (0.8, 0.9), (0.9, 0.95))
    table = pane_of(app, "Groups").table.frame
    assert (table["predicted"] == str(app.project.settings.positive)).mean() > 0.8
