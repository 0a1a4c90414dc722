import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from svm_desktop.analysis.picture.rows import Role
from svm_desktop.analysis.teaching.explanation import explain, intercept_estimates
from tests.analysis.teaching.cases import fitted, separable


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
@pytest.mark.parametrize("strategy", ["ovo", "ovr", "thrifty"])
def test_the_terms_come_largest_first_and_sum_to_f(kernel, strategy):
    fit = fitted("penguins", kernel=kernel, multiclass=strategy)
    values = fit.model.expansions.values(fit.x)
    for row in range(0, len(fit.x), 43):
        for machine in (None, 1):
            told = explain(fit.model, fit.x[row], machine)
            assert told.terms.sum() + told.intercept == pytest.approx(values[row, told.machine])
            assert (np.diff(np.abs(told.terms)) <= 0).all()
            assert told.predicted == fit.rows.predicted[row]


def test_each_term_belongs_to_its_row():
    fit = fitted("moons", gamma=2.0)
    point = np.array([0.3, -0.2])
    told = explain(fit.model, point)
    assert told.kernel_values == pytest.approx(
        rbf_kernel(fit.x[told.rows], [point], gamma=2.0)[:, 0]
    )
    signs = np.where(fit.dataset.target[told.rows] == 1, 1, -1)
    assert told.coef == pytest.approx(fit.rows.alpha[told.rows] * signs)


def test_with_several_classes_the_winners_closest_contest_is_explained():
    fit = fitted("iris")
    expansions = fit.model.expansions
    leads = fit.model.strategy.lead(expansions.values(fit.x), fit.rows.predicted)
    for row in range(0, len(fit.x), 7):
        told = explain(fit.model, fit.x[row])
        assert told.predicted in fit.model.strategy.sides[told.machine]
        assert abs(told.f) == pytest.approx(leads[row])


def test_a_row_inside_the_margin_is_marked_and_keeps_its_class():
    fit = fitted("moons")
    for row in np.flatnonzero(np.abs(fit.rows.f) < 0.9):
        told = explain(fit.model, fit.x[row])
        assert told.inside_margin and told.predicted == (fit.rows.f[row] > 0)
    for row in np.flatnonzero(fit.rows.role == Role.FREE):
        told = explain(fit.model, fit.x[row])
        assert told.on_margin and not told.inside_margin


@pytest.mark.parametrize("make", [lambda: fitted("breast_cancer"), separable])
def test_b_is_the_mean_over_the_free_support_vectors(make):
    fit = make()
    votes = intercept_estimates(fit.model, fit.x, 0)
    assert sorted(votes.rows) == np.flatnonzero(fit.rows.role == Role.FREE).tolist()
    assert votes.values.mean() == pytest.approx(fit.model.intercept, abs=1e-6)
