"""The headline, the advice and the Evaluate page, by mouse and keys."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svm_desktop.contracts.wording import format_percent
from svm_desktop.data.splits import k_fold
from svm_desktop.export.tables import score_table
from svm_desktop.views.evaluate.headline import Headline
from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.workspace import scores as scoring
from svm_desktop.workspace.scores import Scores
from tests.datasets import drifting_table, noise_table, replicated_table
from tests.workflows.actions import advice, change_settings, open_tab, push_button


@pytest.fixture
def headline(app):
    return app.shell.feature(Headline)


@pytest.fixture
def page(app):
    app.page("Evaluate")
    app.settle()
    return app.shell.feature(EvaluatePage)


@pytest.fixture
def gate(monkeypatch):
    """Holds the scoring until it is opened or cancelled."""
    opened, score = threading.Event(), scoring.score_settings

    def held(fit, progress):
        while not opened.wait(0.005):
            progress.check()
        return score(fit, progress)

    monkeypatch.setattr(scoring, "score_settings", held)
    return opened


def oracle(app, classifier):
    """The true labels, and scikit-learn's held-out predictions on the window's folds."""
    project = app.project
    X, y = project.table[list(project.roles.features)], project.table[project.roles.label]
    folds = list(k_fold(project.dataset(), project.validation.folds, project.settings.seed))
    pipeline = make_pipeline(StandardScaler(), classifier)
    return y.to_numpy(), cross_val_predict(pipeline, X, y, cv=folds)


def accuracy_text(app, classifier):
    return format_percent(np.mean(np.equal(*oracle(app, classifier))))


def type_gamma(app, text):
    app.type_into(app.shell.panels.model.rows["gamma"].field, text)


def bar_names(page):
    (ticks,) = page.why.importance.content.chart.getAxis("left")._tickLevels
    return [name for _, name in ticks]


def click_cell(app, matrix, cell):
    centre = matrix.cells.mapToScene(matrix.cells.box(cell).center())
    QTest.mouseMove(matrix.viewport(), matrix.mapFromScene(centre))
    app.click(matrix.viewport(), matrix.mapFromScene(centre))


def test_the_headline_follows_edits_and_undo(app, headline):
    assert headline.score.text() == accuracy_text(app, SVC())
    assert headline.facts.value_of("By guessing") == format_percent(0.5)
    assert headline.detail.text().startswith("95 % interval")
    type_gamma(app, "500")
    app.settle()
    assert headline.score.text() == accuracy_text(app, SVC(gamma=500))
    assert "overfits" in advice(app)
    app.menu("Edit", "Undo")
    app.settle()
    assert (headline.score.text(), advice(app)) == (accuracy_text(app, SVC()), "")


def test_an_old_score_is_marked_and_scoring_can_be_cancelled_and_taken_up(
    app, headline, page, gate
):
    type_gamma(app, "500")
    cancel = app.wait_for_job("Scoring on held-out rows")
    assert app.trainer.current is not None  # The canvas did not wait.
    assert not headline.score.isEnabled()
    assert page.scores.content.overlay.isVisible() and not page.scores.content.matrix.isEnabled()
    app.click(cancel)
    app.settle()
    assert "cancelled" in headline.detail.text()
    gate.set()
    push_button(app, "Score now")
    assert headline.score.isEnabled()
    assert headline.score.text() == accuracy_text(app, SVC(gamma=500))
    assert not page.scores.content.overlay.isVisible()


def test_another_file_never_shows_the_last_ones_score(app, headline, gate):
    app.menu("File", "Samples", "Iris")
    app.wait_for_job("Scoring on held-out rows")
    assert headline.score.text() == "–"


def test_the_advices_tune_button_ends_in_a_nested_score(app, headline):
    type_gamma(app, "500")
    app.settle()
    app.click(app.named("Search for settings", QPushButton, app.window.right))
    app.settle()
    push_button(app, "Apply")
    evaluation = app.shell.feature(Scores).current
    assert headline.kind.text() == "held out, nested"
    assert headline.score.text() == format_percent(evaluation.nested.accuracy)
    assert headline.facts.value_of("Tuned, optimistic") == format_percent(evaluation.plain.accuracy)
    assert advice(app) == ""


def test_cells_of_the_confusion_matrix_select_their_rows(app, page):
    truth, predicted = oracle(app, SVC())
    matrix = page.scores.content.matrix
    assert matrix.cells.matrix.tolist() == confusion_matrix(truth, predicted).tolist()
    click_cell(app, matrix, (0, 1))
    missed = np.flatnonzero((truth == "A") & (predicted == "B"))
    assert app.workspace.selection.tolist() == missed.tolist() != []
    QTest.keyClick(matrix, Qt.Key.Key_Down)
    found = np.flatnonzero((truth == "B") & (predicted == "B"))
    assert app.workspace.selection.tolist() == found.tolist()
    assert page.scores.content.classes.item(1, 3).text() == format_percent(len(found) / 100)


def test_baselines_meet_the_same_folds_as_those_change(app, page, headline):
    app.type_into(page.validation.fields["folds"], "3")
    app.type_into(page.validation.fields["seed"], "7")
    app.settle()
    assert page.method.text() == "200 rows scored by 3-fold cross-validation."
    assert headline.score.text() == accuracy_text(app, SVC())
    assert page.scores.content.models.item(1, 1).text() == accuracy_text(app, LogisticRegression())


def test_other_ways_to_hold_rows_out_and_a_refusal(app, page):
    app.type_into(page.validation.fields["folds"], "1")
    assert "from 2 to 100" in app.shell.notices.banner.notice.text
    app.choose(page.validation.method, "Hold-out")
    app.type_into(page.validation.fields["share"], "30")
    app.settle()
    assert page.method.text() == "60 rows scored by a 30 % hold-out."
    app.choose(page.validation.method, "Leave one out")
    app.settle()
    assert page.method.text() == "200 rows scored by leaving one row out."


def test_a_test_file_whose_labels_end_in_a_dot(app, page, headline, tmp_path):
    rows = app.project.table[::4]
    rows.assign(**{"class": rows["class"] + "."}).to_csv(tmp_path / "test.csv", index=False)
    app.will_pick_file(tmp_path / "test.csv")
    app.choose(page.validation.method, "Test file…")
    app.wait(lambda: app.project.test is not None)
    app.settle()
    assert (headline.score.text(), headline.kind.text()) == (format_percent(0), "on the test file")
    push_button(app, "Merge them")
    right = app.trainer.current.model.predict(rows) == rows["class"]
    assert headline.score.text() == format_percent(right.mean())
    click_cell(app, page.scores.content.matrix, (0, 0))
    assert not len(app.workspace.selection)


def test_replicates_are_grouped_by_one_click(app, headline, tmp_path):
    X, y, samples = replicated_table()
    X.assign(**{"sample id": samples, "class": y}).to_csv(tmp_path / "replicates.csv", index=False)
    app.open(tmp_path / "replicates.csv")
    push_button(app, "Group by “sample id”")
    assert app.shell.panels.data.group.value == "sample id"
    assert "not clearly better than guessing" in advice(app)


def test_a_rare_class_is_found_weighed_and_read_off(app, headline, tmp_path):
    X, y = noise_table((450, 50), apart=1.2)
    X.assign(label=y.replace("b", "<b>")).to_csv(tmp_path / "rare.csv", index=False)
    app.open(tmp_path / "rare.csv")
    assert "“<b>” has 50 rows of 500" in advice(app)
    app.click(app.named("Train as I edit"))  # Off: a fix trains all the same.
    assert not app.trainer.automatic
    push_button(app, "Ask for 90 % sensitivity")
    assert headline.measure.text() == "Sensitivity to <b>" and "unbalanced" not in advice(app)
    assert float(headline.score.text().split()[0]) >= 80
    app.keys("Ctrl+Z")
    change_settings(app, class_weight="balanced")
    app.trainer.catch_up()
    app.settle()
    truth, predicted = oracle(app, SVC(class_weight="balanced"))
    recall = np.mean(predicted[truth == "<b>"] == "<b>")
    assert headline.facts.value_of("Recall of <b>") == format_percent(recall)


def test_curves_and_importance_are_drawn_when_looked_at(app, page):
    app.sample("Iris")
    assert advice(app) == ""
    open_tab(app, page, "Curves")
    app.choose(page.curves.content.choice, "versicolor")
    app.settle()
    assert [text for _, text in page.curves.content.roc.legend.entries][1].endswith(" versicolor")
    open_tab(app, page, "Why")
    assert [name.startswith("petal") for name in bar_names(page)] == [True, True, False, False]


def test_leaving_one_out_has_no_auc_and_one_click_brings_it_back(app, page, tmp_path):
    X, y = noise_table((20, 20, 20), apart=6)
    X.assign(label=y).to_csv(tmp_path / "few.csv", index=False)
    app.open(tmp_path / "few.csv")
    app.choose(page.validation.method, "Leave one out")
    app.settle()
    assert {row[-1] for row in page.scores.content.models.rows} == {"–"}
    assert "no fold tests two classes" in page.scores.content.note.text()
    auc = score_table(page.scores.content.scores.current).set_index("score").loc["AUC"]
    assert np.isnan(auc["value"]) and page.scores.content.note.text() in auc["measured by"]
    open_tab(app, page, "Curves")
    assert page.curves.content.overlay.message.text() == page.scores.content.note.text()
    app.click(page.curves.content.overlay.button)
    app.settle()
    assert page.curves.content.roc.legend.entries[2][1] == "1.000 for b"


def test_a_spectrum_starts_in_bands_and_can_be_taken_column_by_column(app, page, tmp_path):
    X, y = noise_table((20, 20), columns=60)
    X.iloc[20:, 30:33] += 6
    X.set_axis(range(1000, 1060), axis=1).assign(label=y).to_csv(tmp_path / "ir.csv", index=False)
    app.open(tmp_path / "ir.csv")
    open_tab(app, page, "Why")
    assert (
        page.why.importance.content.spectrum.isVisible()
        and not page.why.importance.content.chart.isVisible()
    )
    page.why.importance.content.spectrum.grab()
    assert page.why.importance.content.spectrum.layer.named[0] in (1030, 1031, 1032)
    app.click(page.why.importance.content.banded)
    app.settle()
    assert bar_names(page)[0] in ("1030", "1031", "1032")


def test_genes_are_not_pooled_and_those_that_cost_nothing_are_not_ranked(app, page, tmp_path):
    X, y = noise_table((15, 15), columns=210)
    X.iloc[15:, :100] += 6
    X.assign(label=y).to_csv(tmp_path / "genes.csv", index=False)
    app.open(tmp_path / "genes.csv")
    open_tab(app, page, "Why")
    assert not page.why.importance.content.banded.isChecked()
    assert page.why.importance.content.overlay.isVisible()
    assert "No single column lowers the score" in page.why.importance.content.overlay.message.text()


def test_too_few_rows_say_why_there_is_no_score(app, page, headline, tmp_path):
    X, y = noise_table((9, 1), apart=9)
    X.assign(label=y).to_csv(tmp_path / "few.csv", index=False)
    app.open(tmp_path / "few.csv")
    assert app.trainer.current is not None
    assert "“b” has only one row" in headline.detail.text()
    assert page.scores.content.overlay.message.text() == headline.detail.text()


def test_a_series_is_validated_by_order_with_one_click_or_from_the_list(app, page, tmp_path):
    bar = page.validation
    assert not bar.order.isVisible()
    drifting_table(300, run=15).to_csv(tmp_path / "series.csv", index=False)
    app.open(tmp_path / "series.csv")
    push_button(app, "Validate by order")
    app.page("Evaluate")
    app.settle()
    assert (
        page.method.text() == "250 rows scored by 5-fold forward chaining in the order of “time”."
    )
    assert "not clearly better than guessing" in advice(app)
    assert not bar.fields["seed"].isVisible()
    app.keys("Ctrl+Z")
    assert (bar.method.currentText(), bar.order.isVisible()) == ("Cross-validation", False)
    app.choose(bar.method, "Hold-out by order")
    assert bar.order.value == "time"
    app.choose(bar.order, "the file's own")
    app.settle()
    assert (
        page.method.text() == "75 rows scored by a hold-out of the latest 25 % in the file's order."
    )
    app.choose(bar.method, "Cross-validation")
    assert app.project.roles.order is None
