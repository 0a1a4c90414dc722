"""The experiments on noise, against scikit-learn."""

import numpy as np
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svm_desktop.analysis.teaching.luck import chosen_features, many_tries, split_copies
from svm_desktop.contracts.progress import SILENT


def oracle(held_out, x, codes, *steps):
    model = make_pipeline(StandardScaler(), *steps)
    return cross_val_score(model, x, codes, cv=list(held_out.plan.folds)).mean()


def test_the_winner_claims_the_best_try_and_each_fold_searches_for_itself():
    trial = many_tries(25, 40, np.random.default_rng(0), SILENT)
    assert len(trial.tries) == 25 and trial.claimed == trial.tries.max()
    winner = SVC(C=trial.model.settings.C, gamma=trial.model.settings.gamma)
    assert trial.claimed == pytest.approx(oracle(trial.sound, trial.points, trial.codes, winner))
    assert len({(fold.C, fold.gamma) for fold in trial.sound.settings}) > 1


def test_features_are_chosen_on_all_the_points_or_in_each_fold():
    trial = chosen_features(300, 40, np.random.default_rng(0), SILENT)
    x, svm = trial.sound.plan.dataset.features.numbers, SVC(kernel="linear")
    assert (trial.points == SelectKBest(k=2).fit_transform(x, trial.codes)).all()
    assert trial.claimed == pytest.approx(oracle(trial.flawed, trial.points, trial.codes, svm))
    assert trial.honest == pytest.approx(oracle(trial.sound, x, trial.codes, SelectKBest(k=2), svm))


def test_only_the_flawed_folds_part_the_copies():
    trial = split_copies(3, 40, np.random.default_rng(0), SILENT)
    for held_out, parted in ((trial.flawed, True), (trial.sound, False)):
        assert all(bool({*a // 3} & {*b // 3}) == parted for a, b in held_out.plan.folds)
    assert trial.claimed > 0.85 and trial.final == pytest.approx(0.5, abs=0.05)
