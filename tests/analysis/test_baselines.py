import itertools

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from svm_desktop.analysis.baselines import (
    BASELINES,
    DETECTORS,
    SIMPLE_BASELINES,
    baseline_settings,
    classifiers,
    forests,
    score_baselines,
)
from svm_desktop.analysis.baselines.classifiers import SHRINKAGE
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Cancelled, Progress
from svm_desktop.data.splits import Validation, k_fold
from tests.datasets import load_sample, noise_table

pytestmark = pytest.mark.filterwarnings("error")


def probabilities(name, X, y, weights=None):
    dataset = make_dataset(X, y)
    model = BASELINES[name].learner(Settings(class_weight=weights))(dataset, SILENT)
    assert model.converged
    return np.exp(model.outputs(model.preparation.transform(dataset.features)))


@pytest.mark.parametrize("sample", ["iris", "wine", "breast_cancer"])
@pytest.mark.parametrize("weights", [None, "balanced"])
def test_both_agree_with_scikit_learn(sample, weights):
    X, y = load_sample(sample)
    scaled = StandardScaler().fit_transform(X)
    priors = np.full(y.nunique(), 1 / y.nunique()) if weights else None
    oracles = {
        "logistic": LogisticRegression(class_weight=weights, tol=1e-8, max_iter=1000),
        "generative": QuadraticDiscriminantAnalysis(priors=priors, reg_param=SHRINKAGE),
    }
    for name, oracle in oracles.items():
        expected = oracle.fit(scaled, y).predict_proba(scaled)
        np.testing.assert_allclose(probabilities(name, X, y, weights), expected, atol=2e-3)


@pytest.mark.parametrize("name", list(SIMPLE_BASELINES))
def test_fewer_rows_than_columns_and_a_class_of_one(name):
    X, y = noise_table((6, 6, 1), columns=40, apart=5)
    assert probabilities(name, X, y).argmax(axis=1).tolist() == [0] * 6 + [1] * 6 + [2]


@pytest.mark.parametrize("sizes", [(30, 10), (30, 10, 20)])
def test_the_logistic_weights_zero_the_gradient_of_the_weighted_loss(sizes):
    dataset = make_dataset(*noise_table(sizes, apart=1))
    model = BASELINES["logistic"].learner(Settings(class_weight={"b": 5}))(dataset, SILENT)
    x, truth = model.preparation.transform(dataset.features), np.eye(len(sizes))[dataset.target]
    residuals = (np.exp(model.outputs(x)) - truth) * np.where(truth[:, 1:2], 5, 1)
    np.testing.assert_allclose((x.T @ residuals + model.weights)[:, 1:], 0, atol=2e-3)
    np.testing.assert_allclose(residuals.sum(axis=0), 0, atol=2e-3)


def test_small_and_constant_classes_get_the_density_of_their_shrunk_covariance():
    X, y = noise_table((20, 4, 3, 1), columns=8)
    X[y == "c"] = X[y == "c"].iloc[0].to_numpy()
    dataset = make_dataset(X, y)
    model = BASELINES["generative"].learner(Settings())(dataset, SILENT)
    scaled = StandardScaler().fit_transform(X)
    near = scaled + np.random.default_rng(1).normal(scale=0.25, size=scaled.shape)
    joint = []
    for rows in (scaled[y == name] for name in "abcd"):
        offsets = rows - rows.mean(axis=0)
        covariance = (1 - SHRINKAGE) * offsets.T @ offsets / len(rows) + SHRINKAGE * np.eye(8)
        density = multivariate_normal(rows.mean(axis=0), covariance)
        joint.append(density.logpdf(near) + np.log(len(rows)))
    np.testing.assert_allclose(np.exp(model.outputs(near)), softmax(joint, axis=0).T, atol=1e-9)


@pytest.mark.parametrize("name", list(SIMPLE_BASELINES))
def test_thousands_of_columns_and_nearly_as_many_classes_as_rows(name):
    X, y = np.random.default_rng(0).normal(size=(50, 4000)), np.arange(50) % 40
    assert probabilities(name, X, y).argmax(axis=1).tolist() == y.tolist()


@pytest.mark.parametrize("name", list(SIMPLE_BASELINES))
def test_a_wild_row_still_gets_probabilities(name):
    model = BASELINES[name].learner(Settings())(make_dataset(*noise_table((20, 20))), SILENT)
    np.testing.assert_allclose(np.exp(model.outputs(np.full((1, 5), 1e200))).sum(), 1)


def test_a_logistic_fit_that_runs_out_of_iterations_says_so_without_a_warning(monkeypatch):
    monkeypatch.setattr(classifiers, "_MAX_ITERATIONS", 2)
    dataset = make_dataset(*load_sample("wine"))
    assert not BASELINES["logistic"].learner(Settings())(dataset, SILENT).converged


@pytest.mark.parametrize("name", list(BASELINES))
def test_cancel_is_heeded_in_the_middle_of_a_fit(name, monkeypatch):
    monkeypatch.setattr(forests, "_WORK_AT_ONCE", 0)

    class CancelledLate(Progress):
        def check(self):
            if next(checks) == 8:  # Past those made while scikit-learn loads.
                raise Cancelled

    checks, dataset = itertools.count(), make_dataset(*noise_table([10] * 8))
    with pytest.raises(Cancelled):
        BASELINES[name].learner(Settings())(dataset, CancelledLate())


def outputs_of(name, X, y, **options):
    dataset = make_dataset(X, y)
    model = BASELINES[name].learner(Settings(**options))(dataset, SILENT)
    return model.outputs(model.preparation.transform(dataset.features))


@pytest.mark.parametrize("sample", ["wine", "breast_cancer"])
def test_pls_has_the_fewest_components_that_score_best_on_its_training_rows(sample):
    X, y = load_sample(sample)
    dataset, x = make_dataset(X, y), StandardScaler().fit_transform(X)
    truth, folds = np.eye(y.nunique())[dataset.target], list(k_fold(dataset, 5, 0))
    models = [PLSRegression(k + 1, scale=False) for k in range(min(x.shape[1], 15))]
    held_out = [cross_val_predict(model, x, truth, cv=folds).argmax(axis=1) for model in models]
    best = models[(np.array(held_out) == dataset.target).sum(axis=1).argmax()]
    assert best.n_components > 1
    np.testing.assert_allclose(outputs_of("pls", X, y), best.fit(x, truth).predict(x), atol=1e-2)


def test_the_forest_is_scikit_learns_though_it_grows_in_parts(monkeypatch):
    monkeypatch.setattr(forests, "_WORK_AT_ONCE", 5000)
    X, y = noise_table((30, 10, 20), apart=1)
    oracle = RandomForestClassifier(class_weight={"a": 1, "b": 3, "c": 1}, random_state=4)
    found = outputs_of("forest", X, y, scaling="none", class_weight={"b": 3}, seed=4)
    np.testing.assert_allclose(found, oracle.fit(X, y).predict_proba(X))


@pytest.mark.parametrize("name", ["pls", "forest"])
def test_awkward_tables_get_finite_outputs_without_a_warning(name):
    copies = np.repeat(np.arange(12.0)[:, None], 6, axis=1)
    wide = np.random.default_rng(0).normal(size=(30, 2000))
    for X, y in ((copies, copies[:, 0] > 5), (np.eye(2), [0, 1]), (wide, np.arange(30) % 25)):
        found = outputs_of(name, X * 1e60, y, scaling="none")
        assert np.isfinite(found).all() and np.mean(found.argmax(axis=1) == y) > 0.5


def test_each_fold_gives_the_baselines_its_own_steps(monkeypatch):
    monkeypatch.setattr(forests, "TREES", 3)
    X, y = noise_table((20, 20), columns=50, apart=1)
    plan, sizes, seen = plan_split(make_dataset(X, y), Validation(folds=3), 0), (2, 9, 20), []
    by_fold = [Settings(steps=[f"select:k={k}"]) for k in sizes]
    found = score_baselines(plan, by_fold, Progress(on_partial=seen.append))
    expected = [
        make_pipeline(StandardScaler(), SelectKBest(k=k), LogisticRegression())
        .fit(X.iloc[train], y[train])
        .predict_proba(X.iloc[test])
        for k, (train, test) in zip(sizes, plan.folds, strict=True)
    ]
    np.testing.assert_allclose(np.exp(found["logistic"].outputs), np.vstack(expected), atol=2e-3)
    assert list(map(len, seen)) == [1, 2, 3, 4]


def test_very_many_folds_leave_the_slow_baselines_out():
    plan = plan_split(make_dataset(*noise_table((60, 60))), Validation("loo"), 0)
    assert [name for name, each in BASELINES.items() if each.can_afford(plan)] == [
        *SIMPLE_BASELINES
    ]


@pytest.mark.parametrize("name", list(DETECTORS))
def test_a_detector_rejects_about_nu_of_fresh_normal_rows_and_every_far_one(name):
    x, fresh = np.random.default_rng(0).normal(size=(2, 1500, 3))
    settings = Settings(task="novelty", nu=0.2)
    dataset = make_dataset(x, None, settings=settings)
    model = DETECTORS[name].learner(baseline_settings(settings))(dataset, SILENT)
    assert (model.outputs(fresh) <= 0).mean() == pytest.approx(0.2, abs=0.04)
    assert (model.outputs(fresh + 9) < 0).all()
