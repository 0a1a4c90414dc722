import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QTableView
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.workspace.scores import ScoreDetails, Scores


def test_real_data(lesson, monkeypatch):
    monkeypatch.setattr("svm_desktop.analysis.baselines.forests.TREES", 8)  # It is not shown.
    app = lesson.app
    lesson.start(14)
    table = app.project.table
    assert table["diagnosis"].value_counts().to_dict() == {"benign": 357, "malignant": 212}
    rows = next(view for view in app.window.findChildren(QTableView) if view.isVisible())
    app.click(rows.viewport(), QPoint(200, 30))
    lesson.answer(50)
    assert "not equally common" in lesson.verdict
    lesson.answer_wrongly_then_rightly(63)

    lesson.next_step()
    assert table["worst area"].max() > 2000
    assert table["worst smoothness"].median() == pytest.approx(0.1, abs=0.04)
    lesson.answer("stay")
    lesson.choose("Scaling", "Standard")
    lesson.assert_wrong()
    lesson.assert_done()
    assert lesson["held_out"] > lesson["start.held_out"] + 0.04

    lesson.next_step()
    lesson.press("Set aside a final test")
    lesson.answer_wrongly_then_rightly("Rows that guide")
    assert lesson["final_rows"] == pytest.approx(569 / 5, abs=1)
    untuned = lesson["held_out"]

    lesson.next_step()
    app.keys("Ctrl+Z")
    lesson.assert_nudged("No final test")
    app.keys("Ctrl+Shift+Z")
    app.settle()
    lesson.press("Start the search", "Apply")
    lesson.assert_task_done()
    assert f"{lesson['nested'] * 100:.1f}" in lesson.panel.card.question.ask.plain_text()
    lesson.answer_wrongly_then_rightly("the nested")
    assert lesson["nested"] <= lesson["best_score"] < untuned + 0.02

    lesson.next_step()
    shown = app.shell.feature(Scores).current.held_out
    true, predicted = shown.classes[shown.target], shown.classes[shown.predicted]
    lesson.answer(((true == "benign") & (predicted == "malignant")).sum())
    assert "false alarms" in lesson.verdict
    lesson.answer_wrongly_then_rightly(((true == "malignant") & (predicted == "benign")).sum())

    lesson.next_step()
    models = app.shell.feature(EvaluatePage).scores.content.models
    assert [at for at in range(models.columnCount()) if not models.isColumnHidden(at)] == [0, 1]
    logistic = app.shell.feature(ScoreDetails).baselines.value["logistic"].accuracy
    assert abs(logistic - lesson["nested"]) * lesson["rows"] < 5.5
    assert round(100 / lesson["rows"], 1) == 0.2
    lesson.answer_wrongly_then_rightly("They are too close")

    lesson.next_step()
    lesson.press("Open the final test")
    lesson.assert_task_done()
    assert f"{lesson['held_out_low'] * 100:.1f}" in lesson.panel.card.question.ask.plain_text()
    lesson.answer_wrongly_then_rightly("Not as a final")
    project, features = app.project, list(app.project.roles.features)
    oracle = make_pipeline(StandardScaler(), SVC(C=lesson["C"], gamma=lesson["gamma"]))
    oracle.fit(project.table[features], project.table["diagnosis"])
    expected = oracle.score(project.final_test[features], project.final_test["diagnosis"])
    assert lesson["held_out_low"] < lesson["held_out"] == pytest.approx(expected)

    lesson.next_step()
    lesson.assert_finished()
    lesson.press("Finish")
    assert lesson.player.lesson is None and app.project.source.name == "Moons"
    assert not any(map(models.isColumnHidden, range(models.columnCount())))
