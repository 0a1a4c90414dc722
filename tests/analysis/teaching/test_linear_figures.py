"""The numbers behind the side view, the forces, the losses and the many separating lines."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import hinge_loss, log_loss, zero_one_loss
from sklearn.svm import SVC

from svm_desktop.analysis.teaching.forces import forces_of
from svm_desktop.analysis.teaching.losses import LOSSES
from svm_desktop.analysis.teaching.own_line import separating_lines
from svm_desktop.analysis.teaching.side_view import ramp_of
from svm_desktop.results.fit import fit_project
from tests.analysis.teaching.cases import fitted, problem_of, separable


def test_every_one_of_the_many_lines_separates_and_together_they_span_what_can():
    fit = separable()
    problem = problem_of(fit)
    lines = separating_lines(problem, fit.model.expansions.weights(0), 40)
    normals = (lines[:, 1] - lines[:, 0])[:, ::-1] * [-1, 1]
    f = problem.x @ normals.T - (lines[:, 0] * normals).sum(axis=1)
    assert len(lines) == 40 and (problem.y[:, None] * f > 0).all()
    angles = np.radians(np.arange(360))
    along = problem.x @ [np.cos(angles), np.sin(angles)]
    degrees = (along[problem.y > 0].min(axis=0) > along[problem.y < 0].max(axis=0)).sum()
    assert np.degrees(np.arccos(normals[0] @ normals[-1])) == pytest.approx(degrees, rel=0.1)


def test_overlapping_classes_have_no_separating_line():
    fit = fitted("moons", kernel="linear")
    assert not len(separating_lines(problem_of(fit), fit.model.expansions.weights(0), 40))


def test_a_longer_w_keeps_the_boundary_and_a_shorter_one_breaks_constraints():
    fit = separable()
    problem = problem_of(fit)
    ramp = ramp_of(problem, fit.model.expansions.weights(0), fit.model.intercept)
    assert ramp.f == pytest.approx(fit.rows.f[problem.rows]) and not ramp.broken.any()
    assert ramp.with_length(0.98 * ramp.length).broken.sum() >= 2
    moved = replace(ramp.with_length(2 * ramp.length), b=0.5)
    f = moved.as_model(fit.model, fit.x, 0).expansions.values(problem.x)[:, 0]
    assert f == pytest.approx(2 * (ramp.f - ramp.b) + 0.5)
    assert ramp_of(problem, np.zeros(2), 1.0) is None


def test_the_forces_balance_and_add_up_to_w():
    fit = fitted("moons", kernel="linear")
    forces = forces_of(fit.model, fit.x, 0)
    oracle = SVC(kernel="linear", tol=1e-8).fit(fit.x, fit.dataset.target)
    total = np.abs(oracle.dual_coef_).sum() / 2
    assert [forces.total(1), forces.total(-1)] == pytest.approx([total] * 2, rel=1e-3)
    assert forces.partial_sums[-1] == pytest.approx(oracle.coef_[0], abs=5e-3)


def test_the_losses_are_those_of_the_textbooks():
    f, y = np.random.default_rng(0).normal(size=50) * 2, np.resize([-1, 1], 50)
    means = {name: loss(y * f).mean() for name, loss in LOSSES.items()}
    assert means["hinge"] == pytest.approx(hinge_loss(y, f))
    assert means["logistic"] == pytest.approx(log_loss(y, 1 / (1 + np.exp(-f))) / np.log(2))
    assert means["zero_one"] == pytest.approx(zero_one_loss(y, np.sign(f)))


@pytest.mark.parametrize("tolerance", [1e-8, 1e-30])
def test_a_tight_tolerance_is_met_or_gives_way_to_the_usual_one(tolerance):
    fit = fit_project(replace(fitted("moons").project, tolerance=tolerance))
    assert fit.model.converged
    assert fit.model.expansions.machines[0].violation <= (1e-8 if tolerance == 1e-8 else 1e-3)
