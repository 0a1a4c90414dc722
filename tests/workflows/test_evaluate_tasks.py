"""The Evaluate page of a regression and of a detector, by mouse and keys."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from scipy.stats import linregress, pearsonr
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR, OneClassSVM

from svm_desktop.data.roles import ColumnRoles
from svm_desktop.data.splits import k_fold
from svm_desktop.project import edits
from svm_desktop.project.state import new_project
from svm_desktop.views.evaluate.page import EvaluatePage
from tests.datasets import load_sample
from tests.monkey.clipping import layout_faults
from tests.real_data import real_file
from tests.workflows.actions import change_settings, open_project, open_tab, push_button
from tests.workflows.test_significance import exported, run_test, tabs


@pytest.fixture
def page(app):
    return app.shell.feature(EvaluatePage)


def evaluate(app, table, label, task="regression", normal=None, roles=(), **settings):
    roles = dict(roles)
    features = tuple(name for name in table if name not in (label, *roles.values()))
    project = new_project(table, replace(ColumnRoles(label, features), **roles), "Rows")
    open_project(app, edits.set_task(project, task, normal), **settings)
    app.page("Evaluate")
    app.settle()


def measurements():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(90, 3)), columns=list("abc"))
    table["<b>yield"] = 20 + 4 * table.a - 2 * table.b + random.normal(0, 0.5, 90)
    table.loc[40, "<b>yield"] += 15
    return table


def held_out_by_scikit_learn(app):
    project = app.project
    X, y = project.table[list(project.roles.features)], project.table[project.roles.label]
    svr = make_pipeline(StandardScaler(), SVR(C=project.settings.C))
    oracle = TransformedTargetRegressor(svr, transformer=StandardScaler())
    folds = list(k_fold(project.dataset(), 5, 0))
    return y.to_numpy(), cross_val_predict(oracle, X, y, cv=folds)


def point(chart, position):
    pixel = chart.frame.to_pixels(np.array([position], dtype=float))[0]
    return chart.mapFromScene(chart.frame.mapToScene(QPointF(*pixel)))


def click_at(app, chart, position, **options):
    QTest.mouseMove(chart.viewport(), point(chart, position))
    app.click(chart.viewport(), point(chart, position), **options)


def drag_box(app, chart, *corners):
    app.drag(chart.viewport(), [point(chart, at) for at in np.linspace(*corners, 4)])


def test_each_task_has_its_own_tabs_and_only_classes_have_probabilities(app, page):
    app.sample("Iris")
    app.page("Evaluate")
    open_tab(app, page, "Calibration")
    push_button(app, "Turn probabilities on")
    app.task("as normal or unusual", normal="setosa")
    assert tabs(page) == ["Scores", "Curves", "Why", "Permutation test", "Models"]
    assert page.novelty.content.isVisible() and "probability" not in app.canvas.maps
    app.task("as normal or unusual", normal="all rows")
    assert (
        tabs(page) == ["Scores", "Why", "Models"]
        and "No row is known" in page.novelty.content.note.text()
    )
    app.task("as classes")
    assert page.scores.content.isVisible() and "probability" in app.canvas.maps
    app.sample("Wave")
    assert tabs(page) == ["Scores", "Residuals", "Confidence", "Why"]
    app.page("Evaluate")
    app.settle()
    names = [row[0] for row in page.regression.content.models.rows]
    assert names == ["This SVM", "Ridge regression", "Guessing the mean"]


def test_points_are_held_out_predictions_and_select_their_rows(app, page):
    evaluate(app, measurements(), "<b>yield", C=10)
    pane, (y, predicted) = page.regression.content, held_out_by_scikit_learn(app)
    assert float(pane.facts.value_of("Slope")) == pytest.approx(
        linregress(y, predicted).slope, 0.01
    )
    bias = float(pane.facts.value_of("Bias").replace("−", "-"))
    assert bias == pytest.approx(np.mean(predicted - y), abs=0.01)
    assert len(pane.models.rows) == 5 and "…" not in np.ravel(pane.models.rows)
    assert not layout_faults(app.window)
    click_at(app, pane.chart, (y[40], predicted[40]))
    assert app.workspace.selection.tolist() == [40] and pane.chart.hint.text().startswith("Row 41:")
    lowest = y.argmin()
    click_at(
        app, pane.chart, (y[lowest], predicted[lowest]), keys=Qt.KeyboardModifier.ShiftModifier
    )
    assert set(app.workspace.selection) == {40, lowest}

    open_tab(app, page, "Residuals")
    chart, residuals = page.residuals.content.chart, y - predicted
    assert chart.hint.text() == "2 held-out rows selected."
    app.choose(page.residuals.content.against, "a")
    app.settle()
    a = np.sort(app.project.table.a)
    edge = a[np.diff(a[60:80]).argmax() + 60 :][:2].mean()
    drag_box(app, chart, (edge, residuals.max() * 1.03), (a[-1] + 0.1, -residuals.max()))
    assert app.workspace.selection.tolist() == np.flatnonzero(app.project.table.a > edge).tolist()
    for expected in np.argsort(-np.abs(residuals))[:2]:
        QTest.keyClick(chart, Qt.Key.Key_Right)
        assert app.workspace.selection.tolist() == [expected]
    before = chart.viewport().grab().toImage()
    app.workspace.select(np.array([3]))
    assert chart.hint.text().startswith("Row 4:") and chart.viewport().grab().toImage() != before


def test_a_test_files_points_leave_the_tables_selection_alone(app, page, tmp_path):
    table = measurements()
    evaluate(app, table.iloc[:60], "<b>yield")
    table.iloc[60:].to_csv(tmp_path / "later.csv", index=False)
    app.will_pick_file(tmp_path / "later.csv")
    app.menu("Data", "Score on a test file")
    app.settle()
    chart = page.regression.content.chart
    click_at(app, chart, chart.points.positions[7])
    assert chart.hint.text().startswith("Test row 8:") and not len(app.workspace.selection)


def test_groups_chosen_features_and_the_permutation_test_of_a_number(app, page, tmp_path):
    table = measurements().assign(batch=np.arange(90) // 3)
    evaluate(app, table, "<b>yield", roles={"group": "batch"}, steps=("select:k=2",))
    open_tab(app, page, "Groups")
    groups = exported(app, page.groups.content.export, tmp_path / "groups.csv")
    assert groups.measured.tolist() == pytest.approx(table.groupby("batch")["<b>yield"].mean())
    assert "RMSE of 30 held-out groups" in page.groups.content.summary.text()
    open_tab(app, page, "Chosen features")
    chosen = page.chosen.content.table.frame.iloc[:2]
    assert chosen.direction.tolist() == ["rises with target", "falls with target"]
    expected = [pearsonr(table[name], table["<b>yield"])[0] for name in "ab"]
    assert chosen.correlation.tolist() == pytest.approx(expected, abs=1e-3)
    assert (
        run_test(app, page, 19) == "p = 0.05" and "RMSE" in page.permutation.content.result.text()
    )


@pytest.mark.parametrize("case", ["three rows", "a wild target", "no support vector"])
def test_awkward_regressions_fill_every_pane(app, page, case):
    table = measurements().iloc[: 3 if case == "three rows" else 20].copy()
    table.loc[1, "<b>yield"] = 1e200 if case == "a wild target" else 0
    evaluate(app, table, "<b>yield", epsilon=50 if case == "no support vector" else 0.1)
    for title in tabs(page)[:4]:
        open_tab(app, page, title)
        app.window.grab()
    assert np.isfinite(page.regression.content.chart.rows.pixels).all()
    assert not {"–", "…", "nan"} & {row[1] for row in page.regression.content.models.rows}
    assert run_test(app, page, 5).startswith("p = ")


def test_a_detector_counts_and_selects_the_unusual_rows_of_each_class(app, page):
    X, y = load_sample("iris")
    evaluate(app, X.assign(species=y), "species", "novelty", "versicolor", gamma=0.05, nu=0.2)
    f = np.empty(150)
    for train, test in k_fold(app.project.dataset(), 5, 0):
        normal = X.iloc[train[y[train] == "versicolor"]]
        oracle = make_pipeline(StandardScaler(), OneClassSVM(gamma=0.05, nu=0.2, tol=1e-6))
        f[test] = oracle.fit(normal).decision_function(X.iloc[test])
    pane, names = page.novelty.content, ["versicolor", "setosa", "virginica"]
    expected = [["50", str((f[y == name] < 0).sum())] for name in names]
    assert [row[1:3] for row in pane.classes.rows] == expected
    app.click(
        pane.classes.viewport(), pane.classes.visualItemRect(pane.classes.item(2, 0)).center()
    )
    assert app.workspace.selection.tolist() == np.flatnonzero((y == "virginica") & (f < 0)).tolist()
    drag_box(app, pane.chart, (f.min() * 1.02, -0.55), (f.max(), -1.45))
    assert app.workspace.selection.tolist() == list(range(50))
    open_tab(app, page, "Curves")
    assert page.curves.content.roc.legend.entries[1][1].endswith("for others")
    assert run_test(app, page, 19) == "p = 0.05" and "AUC" in page.permutation.content.result.text()
    open_tab(app, page, "Scores")
    assert not layout_faults(app.window)


@pytest.mark.full
def test_concrete_is_curved_so_that_the_straight_baselines_lose(app, page):
    evaluate(app, pd.read_csv(real_file("regression/concrete.csv")), "compressive_strength", C=10)
    (y, predicted), rows = held_out_by_scikit_learn(app), page.regression.content.models.rows
    svm, ridge, pls, _, guess = (float(row[1]) for row in rows)
    assert svm == pytest.approx(np.sqrt(np.mean((y - predicted) ** 2)), abs=0.01)
    assert 10 < min(ridge, pls) < max(ridge, pls) + 0.01 < 11 and guess == pytest.approx(
        y.std(), 0.01
    )
    worst = np.abs(y - predicted).argmax()
    click_at(app, page.regression.content.chart, (y[worst], predicted[worst]))
    assert app.workspace.selection.tolist() == [worst]


@pytest.mark.full
def test_importance_finds_the_band_of_fat_in_tecator(app, page):
    table = pd.read_csv(real_file("regression/tecator.csv")).drop(columns=["water", "protein"])
    evaluate(app, table, "fat", C=32, gamma=2**-8, epsilon=0.02)
    change_settings(app, steps=("savgol:window=15,order=2,derivative=2",))
    open_tab(app, page, "Why")
    found = page.why.importance.content._source.importance.value
    assert (
        page.why.importance.content.spectrum.isVisible()
        and 920 <= int(found.names[found.ranking[0]]) <= 936
    )
