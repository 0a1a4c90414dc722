"""AUC and the curves are taken in each fold, since folds' decision values share no scale."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svm_desktop.analysis.baselines import SIMPLE_BASELINES, score_baselines
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.evaluation.cross_validation import cross_validate, svm_learner
from svm_desktop.analysis.evaluation.curves import class_curves
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.splits import Validation
from tests.datasets import noise_table


def scored(X, y, groups=None, **validation):
    plan = plan_split(make_dataset(X, y, groups), Validation(**validation), 0)
    return cross_validate(plan, svm_learner(Settings(C=0.1)))


@pytest.mark.parametrize(("size", "folds", "seed"), [(21, 5, 0), (23, 15, 1), (150, 4, 2)])
def test_auc_is_the_mean_over_the_folds(size, folds, seed):
    X, y = noise_table((size, size), apart=1.2, seed=seed)
    found = scored(X, y, folds=folds, repeats=2)

    def expected(classifier):
        pipeline, cv = make_pipeline(StandardScaler(), classifier), list(found.plan.folds)
        return cross_val_score(pipeline, X, y, cv=cv, scoring="roc_auc").mean()

    assert found.scores["auc"] == pytest.approx(expected(SVC(C=0.1)), abs=1e-3)
    logistic = score_baselines(found.plan, Settings(), baselines=SIMPLE_BASELINES)["logistic"]
    assert logistic.scores["auc"] == pytest.approx(expected(LogisticRegression()), abs=1e-3)
    assert (found.guessing_scores["auc"], found.rank_note) == (0.5, "")


@pytest.mark.parametrize("sizes", [(21, 23), (30, 12, 3), (900, 800)])
def test_the_mean_curves_enclose_the_mean_areas(sizes):
    found = scored(*noise_table(sizes, apart=1.2))
    for code, curve in enumerate(class_curves(found)):
        folds = [
            (found.target[found.fold == fold] == code, found.outputs[found.fold == fold, code])
            for fold in np.unique(found.fold[found.target == code])
        ]
        auc = np.mean([roc_auc_score(*fold) for fold in folds])
        precision = np.mean([average_precision_score(*fold) for fold in folds])
        assert (curve.auc, curve.average_precision) == pytest.approx((auc, precision))
        assert np.trapezoid(curve.recall, curve.false_alarms) == pytest.approx(auc, abs=1e-3)
        assert np.trapezoid(curve.precision, curve.recall) == pytest.approx(precision, abs=1e-3)


@pytest.mark.parametrize(("size", "seed"), [(10, 0), (20, 1)])
def test_leaving_one_row_out_gives_no_auc_and_says_why(size, seed):
    found = scored(*noise_table((size, size), apart=2, seed=seed), method="loo")
    assert np.isnan([found.scores["auc"], found.guessing_scores["auc"]]).all()
    assert class_curves(found) == [None, None]
    assert "no fold tests two classes" in found.rank_note


def test_folds_of_one_class_are_left_out_and_counted():
    X, y = noise_table((20, 20), apart=6)
    found = scored(X, y, np.arange(40) // 8, method="loo")
    assert found.scores["auc"] == 1
    assert "1 of the 5 folds" in found.rank_note
