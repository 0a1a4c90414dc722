import pytest
from PySide6.QtWidgets import QInputDialog, QLineEdit

from svm_desktop.project import edits
from svm_desktop.project.starters import sample_project
from svm_desktop.views.evaluate.headline import Headline
from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.views.models.pane import ModelsPane
from svm_desktop.workspace.scores import Scores
from tests.workflows.actions import change_settings, open_project, open_tab, press, push_button


def models_tab(app):
    app.page("Evaluate")
    open_tab(app, app.shell.feature(EvaluatePage), "Models")
    return app.window.findChild(ModelsPane)


def pick(app, pane, row):
    table = pane.table
    app.click(table.viewport(), table.visualItemRect(table.item(row, 0)).center())


def rename(app, name):
    def answer(dialog):
        app.type_into(dialog.findChild(QLineEdit), name)
        dialog.accept()

    app.when_dialog(QInputDialog, answer)
    push_button(app, "Rename…")


def test_models_are_kept_compared_saved_and_brought_back(app, tmp_path):
    open_project(app, sample_project("iris"))
    pane, headline = models_tab(app), app.shell.feature(Headline)
    first = app.shell.feature(Scores).current.held_out
    push_button(app, "Keep this model")
    assert app.window.isWindowModified() and not pane.keep_button.isEnabled()
    rename(app, "<b>Usual")
    change_settings(app, gamma=300.0)
    assert [row[0] for row in pane.table.rows[:2]] == ["This SVM", "<b>Usual"]
    assert pane.table.rows[1][1:3] == ["held out", first.estimate.text]
    assert pane.difference.result.value.value < -0.3
    assert "“<b>Usual” is better by more than chance" in pane.difference.sentence.text()
    app.choose(pane.difference.first, "Logistic regression")
    app.choose(pane.difference.compared_by, "AUC")
    app.settle()
    app.choose(pane.difference.second, "<b>Usual")
    app.settle()
    assert "AUC" in pane.difference.sentence.text() and pane.difference.chart.isVisible()
    assert "cannot tell them apart" in pane.difference.sentence.text()
    assert headline.kind.text() == "held out"

    app.keys("Ctrl+K")
    change_settings(app, kernel="linear")
    assert headline.kind.text() == "possibly optimistic" and "3 models" in headline.caveat.text()
    rows = pane.table.rows
    app.will_pick_file(tmp_path / "iris.svmproj")
    app.menu("File", "Save project")
    app.settle()
    app.sample("Wine")
    assert not app.workspace.kept
    app.open(tmp_path / "iris.svmproj")
    assert models_tab(app).table.rows == rows and not app.window.isWindowModified()
    pick(app, pane, 1)
    push_button(app, "Bring back")
    assert pane.table.rows[0][:3] == ["In use: <b>Usual", "held out", first.estimate.text]
    pick(app, pane, 1)
    push_button(app, "Remove")
    press(app, "Undo")
    assert app.project.settings.kernel == "linear"
    assert [model.name for model in app.workspace.kept] == ["<b>Usual"]
    assert "3 models" in headline.caveat.text()


def test_a_threshold_does_not_make_a_model_lose_to_the_baselines(app):
    app.keys("Ctrl+K")
    app.page("Evaluate")
    app.settle()
    scores = app.shell.feature(EvaluatePage).tabs.currentWidget().content
    plain = scores.models.rows[0]
    change_settings(app, positive="A", min_sensitivity=0.99)
    assert scores.models.rows[0] != plain
    assert scores.models.rows[1] == ["The same at f = 0", *plain[1:]]
    pane, headline = models_tab(app), app.shell.feature(Headline)
    assert pane.table.rows[0][2:4] == [
        headline.score.text(),
        headline.facts.value_of("Specificity"),
    ]
    assert "level in AUC" in pane.difference.sentence.text()
    app.keys("Ctrl+K")
    assert app.workspace.kept[-1].name.endswith("asked for 99 % sensitivity")
    app.choose(pane.difference.compared_by, "Accuracy")
    app.settle()
    assert "lower in accuracy" in pane.difference.sentence.text()
    assert "better" not in pane.difference.sentence.text()


def test_auto_keeps_its_model_and_each_comes_back_as_it_was_chosen(app):
    open_project(app, sample_project("iris"))
    app.keys("Ctrl+K")
    app.page("Tune")
    push_button(app, "Auto")
    plan, pane, headline = app.project.tuned, models_tab(app), app.shell.feature(Headline)
    assert [row[1] for row in pane.table.rows[:2]] == ["held out", "nested"]
    assert pane.table.rows[1][0].startswith("In use: Tuned: ")
    for row, tuned, kind in ((0, None, "held out"), (1, plan, "held out, nested")):
        pick(app, pane, row)
        push_button(app, "Bring back")
        assert (app.project.tuned, headline.kind.text()) == (tuned, kind)


@pytest.mark.full(after=1)
@pytest.mark.parametrize(
    ("label", "task", "normal", "noun"),
    [("body_mass_g", "regression", None, "RMSE"), ("species", "novelty", "Adelie", "AUC")],
)
def test_the_list_outlasts_a_change_of_task(app, label, task, normal, noun):
    open_project(app, sample_project("penguins"))
    app.keys("Ctrl+K")
    app.workspace.edit(
        "Task", lambda old: edits.set_task(edits.set_label(old, label), task, normal)
    )
    app.keys("Ctrl+K")
    change_settings(app, gamma=5.0)
    pane = models_tab(app)
    assert [row[1] for row in pane.table.rows[:3]] == ["held out", "not scored", "held out"]
    assert f"in {noun} than" in pane.difference.sentence.text()
    pick(app, pane, 1)
    push_button(app, "Bring back")
    assert (app.project.roles.label, app.project.settings.task) == ("species", "classification")
    assert [row[1] for row in pane.table.rows[:2]] == ["held out", "not scored"]


@pytest.mark.full
def test_other_folds_score_every_model_again_and_that_can_be_cancelled(app):
    change_settings(app, gamma=300.0)
    app.keys("Ctrl+K")
    change_settings(app, gamma="scale")
    pane = models_tab(app)
    before = pane.table.rows[1]
    app.workspace.edit("Folds", lambda project: edits.set_validation(project, repeats=10))
    app.click(app.wait_for_job("Scoring"))
    app.settle()
    assert "not scored" in [row[1] for row in pane.table.rows]
    push_button(app, "Start again")
    assert {row[1] for row in pane.table.rows} == {"held out", "baseline"}
    assert pane.table.rows[1] != before and len(pane.difference.result.value.by_fold) == 50
