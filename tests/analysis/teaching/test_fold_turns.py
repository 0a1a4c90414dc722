from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.analysis.teaching.fold_turns import take_turns, validation_curve
from svm_desktop.data.splits import Validation
from tests.analysis.teaching.cases import fitted


def test_each_turn_learns_its_own_scaling():
    fit = fitted("wine", gamma=0.5)
    plan, x = plan_split(fit.dataset, Validation(), 0), fit.dataset.features.numbers
    peer = make_pipeline(StandardScaler(), SVC(gamma=0.5))
    right = (
        cross_val_predict(peer, x, fit.dataset.target, cv=list(plan.folds)) == fit.dataset.target
    )
    assert not right.all()
    for turn in take_turns(plan, fit.model.settings):
        assert turn.right.tolist() == right[turn.test].tolist()
        scaled = turn.model.preparation.transform(fit.dataset.features.take(turn.train))
        assert scaled.mean(axis=0) == pytest.approx(0, abs=1e-9)


def test_a_hard_margin_that_no_gamma_allows_gives_an_empty_curve():
    fit = fitted("moons")
    twins = [np.flatnonzero(fit.dataset.target == code)[:5] for code in (0, 1)]
    dataset = fit.dataset.take(np.concatenate(twins))
    dataset = replace(dataset, features=dataset.features.take(np.tile(np.arange(5), 2)))
    plan = plan_split(dataset, Validation(folds=2), 0)
    assert not len(validation_curve(plan, replace(fit.model.settings, C=np.inf)).gammas)
