"""Fits whose gradient is built from float32 kernel values, and verified in float64."""

import numba
import numpy as np
import pytest

from svm_desktop.contracts.budget import MIB, Budget
from svm_desktop.solver import Kernel, WarmStart, training
from svm_desktop.solver.dual import batch_plan
from svm_desktop.solver.kernels.forms import embed
from svm_desktop.solver.kernels.singles import Singles, single_rows, usual_error, value_error
from tests.solver.oracle import assert_optimal, blobs, decision_values, fit, kernel_values


def awkward(rows, features, filled):
    """With far-out rows, on which float32 loses most, and with duplicates."""
    x, codes = blobs(rows, features, distance=3)
    x *= np.random.default_rng(1).random(x.shape) < filled
    x[:20] += 25 * (x[:20] != 0)
    x[20:40] = x[:20] * 1.001
    x[40:50] = x[50:60]
    return x, codes


def violation(expansions, x, codes, c):
    (machine,) = expansions.machines
    y, coef = 2.0 * codes - 1, np.zeros(len(x))
    coef[machine.support] = machine.coef
    g = y - decision_values(expansions, x, x)[:, 0]
    return g[coef < np.maximum(c * y, 0)].max() - g[coef > np.minimum(c * y, 0)].min()


@pytest.fixture
def uses(monkeypatch):
    """One entry for each fit that takes float32, which small ones now may too."""
    monkeypatch.setattr(batch_plan, "_SINGLES_FROM_WORK", 0)
    found, original = [], Singles.of
    monkeypatch.setattr(Singles, "of", lambda *given: found.append(1) or original(*given))
    return found


@pytest.mark.parametrize("shape", [(900, 3, 1), (1300, 120, 0.2), (5300, 4, 1)])
@pytest.mark.parametrize("c", [0.1, 10.0])
def test_the_violation_is_that_of_float64(uses, shape, c, monkeypatch):
    monkeypatch.setattr(batch_plan, "_MOST_NOISE", 0.1)  # So that the errors matter.
    x, codes = awkward(*shape)
    kernel = Kernel("rbf", 1 / (shape[1] * shape[2]))
    cold = fit(x, codes, kernel, c, budget=Budget(2, 64 * MIB))
    warm = fit(x[9:], codes[9:], kernel, c, start=WarmStart(cold, np.arange(len(x)).clip(8) - 9))
    assert len(uses) == 2
    for model, rows in ((cold, slice(None)), (warm, slice(9, None))):
        assert_optimal(model, x[rows], codes[rows], c)
        exact = max(violation(model, x[rows], codes[rows], c), 0)
        assert model.machines[0].violation == pytest.approx(exact, abs=1e-9)
        assert exact <= 1e-3


@pytest.mark.parametrize(
    ("spread", "options"), [(1, {"c": 1000.0}), (1, {"tolerance": 1e-6}), (1000, {})]
)
def test_a_large_c_a_fine_tolerance_and_far_rows_keep_to_float64(uses, spread, options):
    x, codes = blobs(600)
    assert fit(x * spread, codes, Kernel("rbf", 0.5), **options).converged
    assert not uses


def test_a_fit_that_stalls_in_float32_is_done_again_in_float64(uses, monkeypatch):
    monkeypatch.setattr(batch_plan, "_MOST_NOISE", np.inf)
    passes, run = [], training.run_plan
    monkeypatch.setattr(training, "run_plan", lambda *a: passes.append(a[1].in_singles) or run(*a))
    x, codes = blobs(520, 1, distance=0)
    model = fit(x, codes, Kernel("rbf", 2000.0), 1000.0)
    assert passes == [True, False]
    assert model.converged
    assert violation(model, x, codes, 1000.0) <= 1e-3


@numba.njit
def values_and_errors(points, singles, rows, out, errors):
    single_rows(singles, rows, rows[: len(rows) // 8], out, rows, 0)
    for row in rows:
        errors[row] = value_error(points, row)


@pytest.mark.full
@pytest.mark.parametrize("shape", [(200, 1, 1), (200, 9, 1), (200, 250, 0.2), (56, 250, 0.2)])
@pytest.mark.parametrize("gamma", [1e-4, 0.1, 1])
def test_no_value_is_further_off_than_its_bound(shape, gamma):
    x, kernel = awkward(200, *shape[1:])[0][: shape[0]], Kernel("rbf", gamma / shape[1])
    points, rows = embed(kernel, x).points, np.arange(len(x))
    assert usual_error(points) < 1e-4
    out, errors = np.empty((len(x), len(x)), np.float32), np.empty(len(x))
    values_and_errors(points, Singles.of(points, rows), rows, out, errors)
    assert (np.abs(out - kernel_values(kernel, x, x)) <= np.minimum.outer(errors, errors)).all()
    assert np.median(errors[40:]) < 1e-3  # Of the rows that are not far out.
