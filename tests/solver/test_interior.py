"""The interior-point method: alone, and as the way out of fits that would take too long."""

import numpy as np
import pytest
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR, OneClassSVM

from svm_desktop.contracts.budget import Budget
from svm_desktop.contracts.progress import SILENT, Cancelled, Progress
from svm_desktop.solver import Kernel, solve_path, train
from svm_desktop.solver.dual import handover, memory
from svm_desktop.solver.dual.interior import solve_interior
from svm_desktop.solver.dual.newton_systems import FeatureSystem, KernelSystem
from svm_desktop.solver.dual.problem import COEF, GRADIENT, HIGH, LOW, STATE_ROWS, TUBE
from svm_desktop.solver.threads import WorkerPool
from tests.benchmarks import sets
from tests.solver.formulations import epsilon_svr
from tests.solver.oracle import assert_optimal, blobs, classification, fit, kernel_values
from tests.solver.test_other_tasks import assert_optimal_regression

LINEAR, GAUSSIAN = Kernel("linear"), Kernel("rbf", 0.3)


@pytest.fixture
def systems(monkeypatch):
    """The kind of each system with which the method has found an answer."""
    used = []

    def noted(system, *arguments):
        coef = solve_interior(system, *arguments)
        used.extend([type(system)] * (coef is not None))
        return coef

    monkeypatch.setattr(handover, "solve_interior", noted)
    return used


@pytest.mark.parametrize("task", ["classification", "regression", "novelty"])
@pytest.mark.parametrize("kind", [FeatureSystem, KernelSystem])
def test_the_method_alone_finds_the_optimum_of_libsvm(task, kind):
    x, codes = blobs(300, 6)
    x, y, limits = x + 1, 2.0 * codes - 1, np.linspace(0.5, 2, 300)
    matrix = kernel_values(LINEAR if kind is FeatureSystem else GAUSSIAN, x, x)
    state, options = np.zeros((STATE_ROWS, 300)), {"kernel": "precomputed", "tol": 1e-7}
    if task == "classification":
        state[[LOW, HIGH, GRADIENT]] = -limits * (y < 0), limits * (y > 0), y
        peer = SVC(**options).fit(matrix, y, limits)
    elif task == "regression":
        state[[LOW, HIGH, GRADIENT]], state[TUBE] = (-limits, limits, y + x[:, 0]), 0.2
        peer = SVR(epsilon=0.2, **options).fit(matrix, y + x[:, 0], limits)
    else:
        state[[HIGH, COEF, GRADIENT]] = limits, 0.2 * limits, -matrix @ (0.2 * limits)
        peer = OneClassSVM(nu=0.2, **options).fit(matrix, sample_weight=limits)
    with WorkerPool(1, SILENT) as pool:
        space = np.column_stack([x, y]) if kind is FeatureSystem else np.vstack([matrix, y])
        coef = solve_interior(kind(space, pool), state, 1e-5, lambda _: None)
    assert np.array_equal(np.flatnonzero(coef), np.sort(peer.support_))
    assert coef.sum() == pytest.approx(state[COEF].sum(), abs=1e-9)
    np.testing.assert_allclose(
        matrix @ coef, matrix[:, peer.support_] @ peer.dual_coef_[0], atol=2e-3
    )


@pytest.mark.parametrize(
    ("shape", "kernel", "c", "kind"),
    [
        ((1600, 560, 2, 1.0), LINEAR, 10.0, FeatureSystem),
        ((1240, 620, 2, 1.0), LINEAR, np.inf, None),
        ((1600, 8, 2, 1.0), Kernel("rbf", 0.08), 3e4, KernelSystem),
        pytest.param((2400, 15, 3, 1.0), Kernel("poly", 0.07), 1e3, None, marks=pytest.mark.full),
    ],
)
def test_more_free_rows_than_a_working_set_takes_converge(shape, kernel, c, kind, systems):
    x, codes = blobs(*shape)
    expansions = fit(x, codes, kernel, c, budget=Budget(2))
    assert_optimal(expansions, x, codes, c)
    assert max(np.count_nonzero(~machine.bounded) for machine in expansions.machines) > 512
    assert kind in systems if kind else systems


def test_a_regression_with_hundreds_of_features_converges(systems):
    x, codes = blobs(1200, 540)
    y = x[:, 0] + codes + np.random.default_rng(1).normal(size=len(x))
    expansions = train(x, epsilon_svr(y, 0.1), LINEAR, 5.0)
    assert_optimal_regression(expansions, x, y, 0.1, np.full(len(x), 5.0))
    assert systems


@pytest.mark.parametrize(
    ("shape", "kernel", "c", "handovers"),
    [
        ((3000, 700), LINEAR, 10.0, 1),  # Not the half that shrinking leaves, again and again.
        ((2000, 6), Kernel("rbf", 0.05), 1000.0, 0),  # The rounds are ten times as quick.
    ],
)
def test_a_problem_is_handed_over_no_more_often_than_pays(shape, kernel, c, handovers, systems):
    x, codes = sets.clusters(*shape, wrong=0.1)
    assert fit(scale(x), codes, kernel, c).converged and len(systems) == handovers


@pytest.mark.parametrize(
    ("width", "kernel"),
    [(12, Kernel("poly", 1 / 12)), pytest.param(30, Kernel("rbf", 0.01), marks=pytest.mark.full)],
)
def test_rounds_that_would_stall_are_handed_over_in_time(width, kernel, systems):
    random = np.random.default_rng(0)
    x = random.normal(size=(1000 + 50 * width, width))
    codes = (np.sin(2 * x[:, 0]) + x[:, 1] + random.normal(size=len(x)) > 0).astype(int)
    assert_optimal(fit(x, codes, kernel, 32768.0), x, codes, 32768.0)
    assert systems


def test_a_search_along_c_gives_the_models_of_single_fits(systems):
    x, codes = blobs(1500, 530, distance=1.0)
    *_, last = points = list(solve_path(x, classification(codes), LINEAR, [0.1, 3, 100], x[:50]))
    assert systems
    assert all(point.converged for point in points)
    alone = fit(x, codes, LINEAR, 100)
    assert_optimal(alone, x, codes, 100)
    np.testing.assert_allclose(last.train_values, alone.values(x), atol=0.05)


def test_an_ordinary_fit_does_without_the_method(systems):
    x, codes = blobs(4000, 40, 4, 5.0)
    assert_optimal(fit(x, codes, Kernel("rbf", 0.02), 10), x, codes, 10)
    assert not systems


def test_of_many_optima_a_sparse_one_is_given():
    random = np.random.default_rng(0)
    x, codes = random.normal(size=(10_000, 10)), (random.random(10_000) < 0.05).astype(int)
    expansions = fit(x, codes, LINEAR)
    assert_optimal(expansions, x, codes, 1.0)
    # Every rare row is at its bound, and Σβ = 0 needs as many of the others.
    assert 2 * codes.sum() <= len(expansions.support) <= 2 * codes.sum() + 50


def test_the_method_reports_its_steps_and_can_be_cancelled(monkeypatch):
    fractions, begun = [], []

    def on_report(fraction, _):
        fractions.extend([fraction] * len(begun))
        if len(fractions) == 4:
            progress.cancel()

    monkeypatch.setattr(
        handover, "solve_interior", lambda *a: begun.append(1) or solve_interior(*a)
    )
    progress = Progress(on_report)
    with pytest.raises(Cancelled):
        fit(*blobs(1600, 560, distance=1.0), LINEAR, 10.0, progress=progress)
    assert len(fractions) == 4
    assert fractions == sorted(fractions)
    assert fractions[0] < fractions[-1] < 1


@pytest.mark.parametrize(("distance", "shares"), [(14.0, False), (1.0, True)])
def test_the_whole_matrix_is_computed_only_if_much_of_it_is_needed(distance, shares, monkeypatch):
    shared, share = [], memory.JobMemory.share_matrix
    monkeypatch.setattr(memory.JobMemory, "share_matrix", lambda *a: shared.append(1) or share(*a))
    x, codes = blobs(3300, 200, distance=distance)
    c = 100.0  # Too large for float32, whose rows would be cheaper than any matrix.
    assert_optimal(fit(x, codes, Kernel("rbf", 0.0025), c), x, codes, c)
    assert bool(shared) == shares
