import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from svm_desktop.data.samples import sample_table
from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.views.predicting.controller import PredictController
from tests.workflows.actions import change_settings, export, open_tab, press


@pytest.fixture
def why(app):
    return app.shell.feature(EvaluatePage).why


@pytest.fixture
def patients(app, tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(90, 3)) * [1, 30, 2], columns=["=1+1", "<b>", "dose"])
    risk = table["=1+1"] - table["<b>"] / 60 + random.normal(size=90) / 2
    table.assign(label=np.where(risk > 0, "ill", "fine")).to_csv(tmp_path / "p.csv", index=False)
    app.open(tmp_path / "p.csv")
    return table


def show(app, why, title):
    app.page("Evaluate")
    open_tab(app, app.shell.feature(EvaluatePage), "Why")
    app.click_tab(why.tabBar(), title)
    app.settle()


def click_row(app, view, row):
    app.click(view.viewport(), view.visualRect(view.model().index(row, 1)).center())
    app.settle()


def test_a_selected_row_is_explained_against_the_threshold(app, why, patients, tmp_path):
    f = app.trainer.current.model.decision_function(patients)
    change_settings(app, positive="ill", min_sensitivity=0.95)
    assert not app.shell.panels.row.why.isVisible()
    click_row(app, app.shell.table.view, 1)
    press(app, "Why?")
    assert why.row.content.chart.isVisible() and not why.row.content.overlay.isVisible()
    predicted = app.trainer.current.model.predict(patients)[1]
    note = why.row.content.note.text()
    assert note.startswith("Row 2:") and "the threshold" in note and f"for {predicted}" in note
    assert "exact" in note and "estimate" not in note
    assert app.workspace.document.log.saw_importance
    table = pd.read_csv(export(app, "Numbers", tmp_path / "row.csv"))
    assert set(table["feature"]) == {"'=1+1", "<b>", "dose"}
    assert table["f so far"].iloc[-1] == pytest.approx(f[1])
    click_row(app, app.shell.table.view, 0)
    assert why.row.content.chart.numbers()["f so far"].iloc[-1] == pytest.approx(f[0])


def test_the_last_bar_counts_every_other_feature(app, why, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(41, 15))).add_prefix("x")
    table.iloc[0, :3] = table.iloc[1:, :3].median()  # These three contribute nothing.
    table.assign(label=np.where(table["x5"] > 0, "a", "b")).to_csv(tmp_path / "t.csv", index=False)
    app.open(tmp_path / "t.csv")
    click_row(app, app.shell.table.view, 0)
    press(app, "Why?")
    assert why.row.content.chart.names[10] == "6 others"


def test_weights_are_named_and_only_a_linear_model_has_them(app, why, patients):
    assert not why.isTabVisible(why.indexOf(why.weights))
    change_settings(app, kernel="linear")
    show(app, why, "Weights")
    oracle = SVC(kernel="linear", C=app.project.settings.C, tol=1e-6)
    weights = oracle.fit(scale(patients), app.project.table["label"]).coef_[0]
    table = why.weights.content.chart.numbers()
    assert why.weights.content.chart.names == list(table["feature"]) == list(patients)
    assert table["weight: change in f per standard deviation"].tolist() == pytest.approx(
        weights, abs=0.01
    )
    change_settings(app, kernel="rbf")
    assert why.effect.content.isVisible()


def test_an_effect_and_a_weight_are_in_the_unit_of_the_target(app, why, tmp_path):
    x = np.random.default_rng(0).uniform(0, 10, (60, 2))
    table = pd.DataFrame({"u": x[:, 0], "v": x[:, 1], "price": 500 + x @ [3, 40]})
    table.to_csv(tmp_path / "prices.csv", index=False)
    app.open(tmp_path / "prices.csv")
    change_settings(app, kernel="linear", epsilon=0.001)
    show(app, why, "Effect")
    app.choose(why.effect.content.feature, "v")
    app.settle()
    curve = why.effect.content.chart.numbers()
    assert list(curve) == ["v", "mean predicted price"]
    assert curve.iloc[:, 1].tolist() == pytest.approx(
        500 + 3 * x[:, 0].mean() + 40 * curve["v"], abs=1
    )
    show(app, why, "Weights")
    assert why.weights.content.chart.numbers().iloc[0, 1] == pytest.approx(
        40 * x[:, 1].std(), rel=0.01
    )


def test_new_rows_are_explained_on_the_predict_page(app):
    app.sample("Penguins")
    app.page("Predict")
    feature, rows = app.shell.feature(PredictController), sample_table("penguins").iloc[::120]
    QApplication.clipboard().setText(rows.to_csv(sep="\t", index=False))
    press(app, "Paste rows", "Why?")
    assert "Select one row" in feature.why.content.overlay.message.text()
    click_row(app, feature.page.results.table_view, 2)
    assert feature.why.content.note.text().startswith("New row 3:")
    assert "speaks for Gentoo" in feature.why.content.note.text()
    app.choose(feature.why.content.machine, "Chinstrap vs Adelie")
    app.settle()
    assert "in Chinstrap vs Adelie" in feature.why.content.note.text()
    press(app, "Type a row")
    app.type_into(feature.page.form.fields["bill_length_mm"], "58")
    app.settle()
    assert feature.why.content.chart.names == ["typical row", "bill_length_mm = 58", "this row"]
