from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import svm_desktop as svm
from svm_desktop.analysis import fitting
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.decision_rule import HeldOutOutputs, decision_rule
from svm_desktop.analysis.evaluation.operating_point import (
    OperatingPoint,
    conformal_coverage,
    operating_point,
)
from svm_desktop.analysis.tasks.estimates import Estimate, Sample, chosen_share_interval
from svm_desktop.analysis.tasks.metrics import wilson_interval
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.data.splits import k_fold
from svm_desktop.project import edits
from svm_desktop.project.state import SeparateTest, new_project
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scoring import evaluate

REPEATS = [40, pytest.param(400, marks=pytest.mark.full)]


def patients(rows, seed, names=("well", "ill"), shares=(0.7, 0.3), apart=1.5):
    random = np.random.default_rng(seed)
    codes = random.choice(len(names), rows, p=shares)
    centres = apart * np.eye(len(names), 4, -1)
    return centres[codes] + random.normal(size=(rows, 4)), np.array(names)[codes]


def evaluation_of(x, y, group=None, **settings):
    table = pd.DataFrame(x, columns=[*"abcd"]).assign(y=y, person=group)
    project = new_project(
        table, ColumnRoles("y", (*"abcd",), None if group is None else "person"), "t"
    )
    return evaluate(fit_project(replace(project, settings=Settings(**settings))))


def assert_about(found, wanted, above=0.0):
    """The mean lies within three standard errors of what was asked, or a little above it."""
    error = 3 * np.std(found, axis=0) / np.sqrt(len(found))
    assert np.all(np.mean(found, axis=0) > wanted - error)
    assert np.all(np.mean(found, axis=0) < wanted + error + above)


@pytest.mark.parametrize("repeats", REPEATS)
@pytest.mark.parametrize(
    ("positive", "wish", "wished"),
    [("ill", "min_sensitivity", "ill"), ("ill", "min_specificity", "well")],
)
def test_fresh_rows_get_the_share_that_was_asked(positive, wish, wished, repeats):
    new_x, new_y = patients(3000, 10_000)
    found = []
    for seed in range(repeats):
        model = svm.fit(*patients(250, seed), positive=positive, **{wish: 0.9})
        found.append(np.mean(model.predict(new_x[new_y == wished]) == wished))
    assert_about(found, 0.9, above=0.025)


@pytest.mark.parametrize("repeats", REPEATS)
@pytest.mark.parametrize(
    ("names", "shares"), [(("a", "b"), (0.8, 0.2)), (("a", "b", "c"), (0.5, 0.3, 0.2))]
)
def test_every_class_of_fresh_rows_is_covered(names, shares, repeats):
    new_x, new_y = patients(4000, 10_000, names, shares)
    found = []
    for seed in range(repeats):
        sets = svm.fit(*patients(300, seed, names, shares), confidence=0.9).predict_set(new_x)
        found.append([sets[new_y == name, code].mean() for code, name in enumerate(names)])
    assert_about(found, 0.9, above=0.02)


@pytest.mark.parametrize("repeats", REPEATS)
def test_fresh_numbers_lie_in_their_intervals(repeats):
    def rows(count, seed):
        x = (random := np.random.default_rng(seed)).normal(size=(count, 2))
        return x, 500 + 30 * np.sin(x[:, 0]) + 10 * random.standard_t(4, count)

    new_x, new_y = rows(4000, 10_000)
    found = []
    for seed in range(repeats):
        model = svm.fit(*rows(150, seed), task="regression", confidence=0.8)
        low, high = model.predict_interval(new_x).T
        found.append(np.mean((low <= new_y) & (new_y <= high)))
    np.testing.assert_allclose((low + high) / 2, model.predict(new_x))
    assert_about(found, 0.8, above=0.015)


def test_the_limits_are_quantiles_of_scikit_learns_held_out_values():
    x, y = patients(200, 0)
    folds = [tuple(fold) for fold in k_fold(make_dataset(x, y), 5, 0)]
    peer = make_pipeline(StandardScaler(), SVC())
    f = cross_val_predict(peer, x, y, cv=folds, method="decision_function")
    lacks = [np.sort(f[y == "ill"]), np.sort(-f[y == "well"])]
    limits = [each[int(np.ceil(0.9 * (len(each) + 1))) - 1] for each in lacks]
    np.testing.assert_allclose(svm.fit(x, y, confidence=0.9).rule.limits, limits, atol=0.01)


def test_the_threshold_goes_on_while_that_costs_nothing():
    f = np.array([-3.0, -2, -1, 1, 2, 3, 4])
    held_out = HeldOutOutputs((f > 0).astype(int), np.column_stack([-f, f]))
    wish = Settings(positive="b", min_sensitivity=0.5)
    assert decision_rule(held_out, wish, np.array(["a", "b"])).threshold == 0


def test_one_rule_gives_the_class_and_the_probabilities_stay():
    x, y = patients(200, 1)
    plain = svm.fit(x, y, probability=True)
    model = svm.fit(x, y, probability=True, positive="ill", min_sensitivity=0.95)
    values = model.decision_function(x)
    assert (model.predict(x) == model.classes[(values > 0).astype(int)]).all()
    assert (model.predict(x) == "ill").sum() > (plain.predict(x) == "ill").sum() + 20
    np.testing.assert_allclose(
        values - model.intercept, plain.decision_function(x) - plain.intercept
    )
    # The threshold's folds serve the sigmoid too, and stop elsewhere within the solver's tolerance.
    np.testing.assert_allclose(model.predict_proba(x), plain.predict_proba(x), atol=2e-4)


def test_a_threshold_and_probabilities_share_their_folds(monkeypatch):
    fits, train = [], fitting.train
    monkeypatch.setattr(fitting, "train", lambda *a, **k: fits.append(1) or train(*a, **k))
    svm.fit(*patients(200, 1), probability=True, positive="ill", min_sensitivity=0.95)
    assert len(fits) == 1 + 5


def test_the_class_to_find_is_the_greater_number_or_the_rarer_word():
    x, y = patients(200, 1)
    assert svm.fit(x, (y == "well") * 1, min_sensitivity=0.9).settings.positive == 1
    with pytest.warns(UserWarning, match="rarer, “ill”"):
        assert svm.fit(x, y, min_sensitivity=0.9).settings.positive == "ill"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"positive": "ill", "min_sensitivity": 0.99}, "12 rows of “ill”.*at most 92 %.*99 such"),
        ({"positive": "ill", "min_specificity": 1}, "48 rows of “well”.*at most 97 %[.]"),
        ({"confidence": 0.95}, "12 rows of “ill” cannot vouch for a confidence of 95 %"),
        ({"min_sensitivity": 90}, "such as 0.9 for 90 %"),
        ({"confidence": float("nan")}, "between 0 and 1"),
        ({"min_sensitivity": 0.9, "min_specificity": 0.9}, "only one wish"),
        ({"positive": "sick"}, "“sick”, but the classes are “ill” and “well”"),
        ({"task": "regression", "min_sensitivity": 0.9}, "A threshold needs classes"),
        ({"task": "novelty", "confidence": 0.9}, "takes no confidence"),
    ],
)
def test_a_wish_that_cannot_be_met_says_what_would_work(options, words):
    with pytest.raises(ValueError, match=words):
        svm.fit(patients(60, 0)[0], ["ill"] * 12 + ["well"] * 48, **options)


def test_three_classes_take_no_threshold_and_each_answer_needs_its_task():
    x, y = patients(90, 0, ("a", "b", "c"), (0.4, 0.3, 0.3))
    with pytest.raises(ValueError, match="needs two classes, and there are 3; merge"):
        svm.fit(x, y, positive="a", min_sensitivity=0.9)
    with pytest.raises(ValueError, match="no confidence"):
        svm.fit(x, y).predict_set(x)
    with pytest.raises(ValueError, match="use predict_set"):
        svm.fit(x, y, confidence=0.8).predict_interval(x)


def test_each_fold_decides_as_a_model_of_its_training_rows_would():
    x, y = patients(150, 2)
    wishes = {"positive": "ill", "min_sensitivity": 0.9, "confidence": 0.8}
    held_out = evaluation_of(x, y, **wishes).held_out
    sets = conformal_coverage(held_out).sets
    for (train, test), part in zip(held_out.plan.folds, held_out.fold_entries, strict=True):
        model = svm.fit(x[train], y[train], **wishes)
        assert (held_out.classes[held_out.predicted[part]] == model.predict(x[test])).all()
        assert (sets[part] == model.predict_set(x[test])).all()
    assert held_out.accuracy == np.mean(held_out.predicted == held_out.target)
    assert held_out.accuracy < held_out.skill.value == held_out.undecided.accuracy


def test_a_test_file_meets_the_threshold_of_the_model_itself():
    project = evaluation_of(*patients(150, 2), positive="ill", min_sensitivity=0.9).fit.project
    x, y = patients(300, 3)
    test = pd.DataFrame(x, columns=[*"abcd"]).assign(y=y)
    fit = fit_project(edits.set_test(project, SeparateTest("later", test)))
    held_out = evaluate(fit).held_out
    assert (held_out.classes[held_out.predicted] == fit.model.predict(test)).all()


def test_the_figures_agree_with_scipy_and_scikit_learn():
    held_out = evaluation_of(*patients(200, 3), positive="ill").held_out
    point, ((hit, missed), (alarm, cleared)) = operating_point(held_out, 0), held_out.confusion
    counts = [(hit, missed), (cleared, alarm), (hit, alarm), (cleared, missed)]
    for estimate, (right, wrong) in zip(point.estimates, counts, strict=False):
        expected = binomtest(right, right + wrong)
        assert estimate.value == pytest.approx(expected.statistic)
        assert estimate.interval == pytest.approx(expected.proportion_ci(method="wilson"), abs=1e-4)
    areas = [
        roc_auc_score(held_out.target[part] == 0, held_out.outputs[part, 0])
        for part in held_out.fold_entries
    ]
    assert point.auc.value == pytest.approx(np.mean(areas))
    restated = point.at_prevalence(point.prevalence)
    assert (restated.ppv.value, restated.npv.value) == pytest.approx(
        (point.ppv.value, point.npv.value)
    )


def test_a_chosen_threshold_widens_the_exact_interval():
    hits, sample = np.arange(120) < 108, Sample(np.arange(120), np.arange(120))
    low, high = chosen_share_interval(sample, hits, 0.0)
    assert (low, high) == pytest.approx(binomtest(54, 60).proportion_ci())
    assert chosen_share_interval(sample, hits, 0.02)[0] < low - 0.1


def test_copies_of_a_person_do_not_narrow_the_intervals():
    x, y = patients(120, 4)
    person = np.repeat(np.arange(120), 4)
    once = operating_point(evaluation_of(x, y).held_out, 0)
    copied = operating_point(evaluation_of(x[person], y[person], person, C=0.25).held_out, 0)
    for single, fourfold in zip(once.estimates, copied.estimates, strict=True):
        assert np.ptp(fourfold.interval) > 0.75 * np.ptp(single.interval)


def test_restated_values_follow_bayes_and_their_intervals_cover():
    def share(name, hits, rows):
        return Estimate(name, hits / rows, tuple(map(float, wilson_interval(hits / rows, rows))), 0)

    random, covered = np.random.default_rng(0), []
    truth = 0.9 * 0.02 / (0.9 * 0.02 + 0.05 * 0.98), 0.95 * 0.98 / (0.95 * 0.98 + 0.1 * 0.02)
    for found, cleared in [
        (54, 95),
        (60, 100),
        *random.binomial([60, 100], [0.9, 0.95], (2000, 2)),
    ]:
        sides = share("sensitivity", found, 60), share("specificity", cleared, 100)
        point = OperatingPoint(*sides, *sides, sides[0], 0.5).at_prevalence(0.02)
        values = point.ppv, point.npv
        if (found, cleared) == (54, 95):
            assert [each.value for each in values] == pytest.approx(truth)
        assert all(each.interval[0] <= each.value <= each.interval[1] for each in values)
        covered.append(
            [e.interval[0] <= t <= e.interval[1] for e, t in zip(values, truth, strict=True)]
        )
    assert np.mean(covered, axis=0) == pytest.approx(0.955, abs=0.02)


@pytest.mark.parametrize("repeats", [pytest.param(300, marks=pytest.mark.full)])
@pytest.mark.parametrize("wish", [{}, {"min_sensitivity": 0.9}])
def test_the_intervals_cover_what_fresh_rows_get(wish, repeats):
    new_x, new_y = patients(8000, 10_000, apart=2)
    new, ill, covered = pd.DataFrame(new_x, columns=[*"abcd"]), new_y == "ill", []
    for seed in range(repeats):
        evaluation = evaluation_of(*patients(200, seed, apart=2), positive="ill", **wish)
        f = evaluation.fit.model.decision_function(new)
        called = f <= 0
        truths = [called[ill], ~called[~ill], ill[called], ~ill[~called], roc_auc_score(ill, -f)]
        pairs = zip(operating_point(evaluation.held_out, 0).estimates, truths, strict=True)
        covered.append([e.interval[0] <= np.mean(truth) <= e.interval[1] for e, truth in pairs])
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.055)
