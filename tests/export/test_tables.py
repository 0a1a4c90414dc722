from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.splits import Validation
from svm_desktop.export import tables
from svm_desktop.project.state import SeparateTest
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scoring import evaluate
from tests.export.cases import CLASSES, LABEL, NUMERIC, awkward_table, fit_of, task_table


def test_the_users_columns_stay_intact_when_they_are_named_like_ours():
    table = awkward_table(2).rename(
        columns=dict(zip(NUMERIC, ["predicted", "f", "row", "fold"], strict=True))
    )
    fit = fit_of(table)
    results = {"predicted": fit.rows.predicted, "f": fit.rows.f}
    exports = [
        tables.results_table(fit, results),
        tables.support_table(fit, results),
        tables.held_out_table(evaluate(fit)),
    ]
    for exported in exports:
        assert exported.columns.is_unique
        assert exported.iloc[:, : table.shape[1]].equals(table.loc[exported.index])
        assert exported.index.is_monotonic_increasing
    assert (exports[0]["f 2"] == fit.rows.f).all()


def test_selected_rows_come_in_the_tables_order():
    fit = fit_of(awkward_table())
    assert tables.data_table(fit.project, np.array([9, 2, 5])).index.tolist() == [2, 5, 9]
    outside = np.setdiff1d(fit.project.ids, fit.model.support)
    with pytest.raises(InputError, match="None of the selected rows is a support vector"):
        tables.support_table(fit, {}, outside)


@pytest.mark.parametrize("classes", [2, 3])
def test_support_vectors_and_their_coefficients_rebuild_f(classes):
    whole = fit_of(awkward_table(classes), Settings("linear")).project
    fit = fit_project(replace(whole, raw_table=whole.table.iloc[5:]))  # As after erasing five rows.
    exported = tables.support_table(fit, {})
    x = fit.model.encode(whole.table.iloc[exported["row"] - 1])
    f = fit.x @ x.T @ exported.filter(like="αy").to_numpy() + fit.model.intercept
    np.testing.assert_allclose(f, fit.model.expansions.values(fit.x), atol=1e-9)


def test_the_scores_are_those_of_the_held_out_predictions():
    evaluation = evaluate(fit_of(awkward_table(), validation=Validation(repeats=2)))
    rows, scores = tables.held_out_table(evaluation), tables.score_table(evaluation)
    assert (rows["row"].value_counts() == 2).all()
    assert set(rows["fold"]) == set(range(1, 11))
    true, predicted = rows[LABEL], rows["predicted"]
    assert ((true == predicted) == (rows["correct"] == "yes")).all()
    overall = scores[scores["class"].isna()].set_index("score")["value"]
    assert overall["Accuracy"] == pytest.approx(metrics.accuracy_score(true, predicted))
    recall = scores[scores["score"] == "Recall"].set_index("class")["value"][CLASSES]
    np.testing.assert_allclose(
        recall, metrics.recall_score(true, predicted, labels=CLASSES, average=None)
    )


def test_with_a_test_file_the_held_out_rows_are_its_own():
    test = awkward_table(seed=3, rows=30)
    fit = fit_of(awkward_table(), test=SeparateTest("test.csv", test))
    exported, labelled = tables.held_out_table(evaluate(fit)), test.dropna(subset=LABEL)
    assert exported[test.columns].equals(labelled)
    assert exported["predicted"].tolist() == fit.model.predict(labelled).tolist()


def test_a_regressions_scores_are_those_of_its_held_out_predictions():
    evaluation = evaluate(fit_of(task_table("regression"), Settings(task="regression")))
    rows, scores = tables.held_out_table(evaluation), tables.score_table(evaluation)
    true, predicted, value = rows[LABEL], rows["predicted"], scores.set_index("score")["value"]
    np.testing.assert_allclose(rows["residual"], true - predicted)
    assert value["RMSE"] == pytest.approx(metrics.root_mean_squared_error(true, predicted))
    slope = np.polyfit(true, predicted, 1)[0]
    assert value["Slope of predicted against measured"] == pytest.approx(slope)
    assert "class" not in scores


def test_a_detectors_shares_are_each_of_their_own_rows():
    settings = Settings(task="novelty", nu=0.2, normal_class=CLASSES[2])
    evaluation = evaluate(fit_of(awkward_table(3), settings))
    rows, scores = tables.held_out_table(evaluation), tables.score_table(evaluation)
    unusual = (rows["predicted"] == "unusual").groupby(rows[LABEL]).agg(["mean", "size"])
    assert scores.iloc[0][["value", "rows"]].tolist() == unusual.loc[CLASSES[2]].tolist()
    caught = scores[scores["score"] == "Caught"].set_index("class")[["value", "rows"]]
    np.testing.assert_allclose(caught.loc[CLASSES[:2]], unusual.loc[CLASSES[:2]])
