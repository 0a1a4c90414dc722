"""The dual problem knows no classes: regression and novelty detection, against scikit-learn."""

import numpy as np
import pytest
from sklearn.svm import SVC, SVR, OneClassSVM

from svm_desktop.contracts.budget import MIB, Budget
from svm_desktop.contracts.progress import Progress
from svm_desktop.solver import (
    Formulation,
    Kernel,
    OverlapError,
    WarmStart,
    own_held_out_values,
    solve_path,
    train,
    training,
)
from svm_desktop.solver.dual import large
from tests.solver.formulations import epsilon_svr, one_class
from tests.solver.oracle import decision_values, kernel_values

LINEAR, GAUSSIAN = Kernel("linear"), Kernel("rbf", 0.3)
KERNELS = [LINEAR, Kernel("poly", 0.2, 3, 1.0), GAUSSIAN, Kernel("sigmoid", 0.01, coef0=0.0)]
EXACT = 1e-7


def noisy_wave(rows, features=3):
    """x and y, both off centre, and uneven row weights."""
    random = np.random.default_rng(0)
    x = random.normal(1.0, size=(rows, features))
    y = 3 + np.sin(2 * x[:, 0]) + x[:, 1] / 2 + random.normal(scale=0.2, size=rows)
    return x, y, random.uniform(0.2, 3, size=rows)


def peer(kind, kernel, **options):
    shape = {"gamma": kernel.gamma, "degree": kernel.degree, "coef0": kernel.coef0}
    return kind(kernel=kernel.name, **shape, **{"tol": EXACT, **options})


def coefficients(machine, count):
    return np.bincount(machine.support, machine.coef, count)


def assert_optimal_regression(expansions, x, y, epsilon, limits):
    """Only rows on or outside the tube have a β, which pulls f their way and is ±C outside."""
    (machine,) = expansions.machines
    coef, residual = coefficients(machine, len(x)), y - decision_values(expansions, x, x)[:, 0]
    assert machine.status == "converged"
    assert (np.diff(machine.support) > 0).all() and machine.coef.all()
    assert (abs(coef) <= limits).all()
    assert abs(coef.sum()) <= 1e-9 * abs(coef).sum()
    assert np.array_equal(machine.bounded, (abs(coef) == limits)[machine.support])
    assert (np.sign(coef) * residual)[coef != 0].min() >= epsilon - 1.5e-3
    assert abs(residual)[abs(coef) < limits].max() <= epsilon + 1.5e-3


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("epsilon", "c"), [(0.1, 0.05), (0.3, 5.0), (0.0, 1.0)])
@pytest.mark.parametrize("weighted", [False, True])
def test_regression_agrees_with_svr(kernel, epsilon, c, weighted):
    x, y, weights = noisy_wave(250)
    weights = weights if weighted else np.ones(len(x))
    ours = train(x, epsilon_svr(y, epsilon, weights), kernel, c, tolerance=EXACT)
    theirs = peer(SVR, kernel, C=c, epsilon=epsilon).fit(x, y, weights)
    np.testing.assert_allclose(ours.values(x + 0.1)[:, 0], theirs.predict(x + 0.1), atol=1e-3)
    assert set(ours.support) == set(theirs.support_)
    assert_optimal_regression(ours, x, y, epsilon, c * weights)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("nu", [0.03, 0.5, 0.97])
@pytest.mark.parametrize("weighted", [False, True])
def test_novelty_detection_agrees_with_one_class_svm(kernel, nu, weighted):
    x, _, weights = noisy_wave(251)
    x, weights = x + 1, weights if weighted else np.ones(len(x))
    ours = train(x, one_class(len(x), nu, weights), kernel, 1.0, tolerance=EXACT)
    theirs = peer(OneClassSVM, kernel, nu=nu).fit(x, sample_weight=weights)
    expected = theirs.decision_function(x + 0.1)
    np.testing.assert_allclose(ours.values(x + 0.1)[:, 0], expected, atol=1e-5 * np.ptp(expected))
    assert set(ours.support) == set(theirs.support_)
    assert ours.machines[0].coef.sum() == pytest.approx(nu * weights.sum(), rel=1e-12)


@pytest.mark.parametrize(
    ("task", "kernel", "loose"),
    [
        ("regression", LINEAR, 0.5),
        ("regression", GAUSSIAN, 0.5),
        ("novelty", LINEAR, 30),
        ("novelty", GAUSSIAN, 0.5),
    ],
)
def test_the_reported_objectives_are_those_of_the_task(task, kernel, loose):
    x, y, weights = noisy_wave(200)
    is_regression = task == "regression"
    formulation = epsilon_svr(y, 0.1, weights) if is_regression else one_class(200, 0.3, weights)

    def objectives(tolerance):
        (machine,) = train(x, formulation, kernel, 1.0, tolerance=tolerance).machines
        coef, b = coefficients(machine, len(x)), machine.intercept
        f = kernel_values(kernel, x, x) @ coef + b
        half_square = coef @ (f - b) / 2
        if is_regression:
            dual = y @ coef - 0.1 * abs(coef).sum() - half_square
            primal = half_square + weights @ np.maximum(abs(y - f) - 0.1, 0)
        else:
            dual, primal = -half_square, half_square + weights @ np.maximum(-f, 0) + b * coef.sum()
        assert machine.weight_norm**2 == pytest.approx(2 * half_square)
        assert machine.dual == pytest.approx(dual)
        return machine.gap, dual, primal

    gap, optimum, _ = objectives(EXACT)
    assert gap < 1e-6
    # Short of the optimum the gap bounds the distance to it, at least as tightly as w and b do.
    gap, dual, primal = objectives(loose)
    assert 0 < (optimum - dual) / abs(optimum) <= gap <= (primal - dual) / abs(primal) + 1e-9


def test_a_row_of_weight_zero_is_as_good_as_absent():
    x, y, weights = noisy_wave(200)
    weights[150:] = 0
    for whole, part in [
        (epsilon_svr(y, 0.1, weights), epsilon_svr(y[:150], 0.1, weights[:150])),
        (one_class(200, 0.2, weights), one_class(150, 0.2, weights[:150])),
    ]:
        found = train(x, whole, GAUSSIAN, 1.0, tolerance=EXACT).values(x)
        expected = train(x[:150], part, GAUSSIAN, 1.0, tolerance=EXACT).values(x)
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_problem_may_take_any_groups_in_any_order_and_a_group_may_be_empty():
    x, _, weights = noisy_wave(200)
    groups = np.array([0, 1, 3, 4])[np.arange(200) % 4]
    taken, signs = np.array([[4, 0, 1], [3, 2, 0]]), np.array([[1.0, -1, 1], [-1, 1, 1]])
    formulation = Formulation(groups, np.ones(200), weights, taken, signs, np.zeros(2))
    model = train(x, formulation, GAUSSIAN, 1.0, tolerance=EXACT)
    for own, own_signs, f in zip(taken, signs, model.values(x).T, strict=True):
        y = (groups[:, None] == own) @ own_signs
        theirs = peer(SVC, GAUSSIAN).fit(x[y != 0], y[y != 0], weights[y != 0])
        np.testing.assert_allclose(f, theirs.decision_function(x), atol=1e-4)
    again = train(x, formulation, GAUSSIAN, 1.0, start=WarmStart(model, np.arange(200)))
    assert [machine.steps for machine in again.machines] == [0, 0]


def test_a_tube_that_holds_every_row_gives_a_constant():
    x, y, _ = noisy_wave(50)
    model = train(x, epsilon_svr(y, 100), GAUSSIAN, 1.0)
    (point,) = solve_path(x, epsilon_svr(y, 100), GAUSSIAN, [1.0], x)
    assert len(model.support) == point.support_count == 0
    for values in (model.values(x), point.test_values, point.train_values):
        np.testing.assert_allclose(values, (y.min() + y.max()) / 2)


def test_an_infinite_c_keeps_every_row_in_the_tube_or_is_refused():
    x, y, _ = noisy_wave(100)
    assert_optimal_regression(train(x, epsilon_svr(y, 1.5), LINEAR, np.inf), x, y, 1.5, np.inf)
    with pytest.raises(OverlapError):
        train(x, epsilon_svr(y, 0.1), LINEAR, np.inf)


def test_a_sum_may_take_all_that_the_bounds_allow_but_no_more():
    x, _, weights = noisy_wave(50)
    (machine,) = train(x, one_class(50, 1.0, weights), GAUSSIAN, 1.0).machines
    assert np.array_equal(machine.coef, weights)
    with pytest.raises(ValueError, match="bounds"):
        train(x, one_class(50, 1.01, weights), GAUSSIAN, 1.0)


@pytest.mark.parametrize("kernel", [LINEAR, GAUSSIAN])
def test_shuffling_the_rows_changes_no_coefficient(kernel):
    x, y, weights = noisy_wave(301)
    order = np.random.default_rng(1).permutation(len(x))
    for formulation, shuffled in [
        (epsilon_svr(y, 0.1, weights), epsilon_svr(y[order], 0.1, weights[order])),
        (one_class(301, 0.2), one_class(301, 0.2)),
    ]:
        (first,) = train(x, formulation, kernel, 1.0).machines
        (second,) = train(x[order], shuffled, kernel, 1.0).machines
        assert np.array_equal(coefficients(first, 301)[order], coefficients(second, 301))
        assert (first.intercept, first.steps) == (second.intercept, second.steps)


@pytest.mark.parametrize("kernel", KERNELS[:3])
@pytest.mark.parametrize("epsilon", [0.0, 0.2])
def test_each_point_of_a_regression_path_agrees_with_svr(kernel, epsilon):
    x, y, weights = noisy_wave(200)
    cs = [0.01, 0.05, 1.0, 4.0]
    path = solve_path(x, epsilon_svr(y, epsilon, weights), kernel, cs, x[:50] + 0.1)
    for c, point in zip(cs, path, strict=True):
        theirs = peer(SVR, kernel, C=c, epsilon=epsilon).fit(x, y, weights)
        assert point.converged
        assert point.support_count == pytest.approx(len(theirs.support_), abs=3)
        np.testing.assert_allclose(point.test_values[:, 0], theirs.predict(x[:50] + 0.1), atol=0.02)
        np.testing.assert_allclose(point.train_values[:, 0], theirs.predict(x), atol=0.02)


@pytest.mark.parametrize("nu", [0.002, 0.3])  # At the first, no coefficient reaches its bound.
def test_along_a_path_the_sum_grows_with_c(nu):
    x, _, _ = noisy_wave(200)
    expected = peer(OneClassSVM, GAUSSIAN, nu=nu).fit(x).decision_function(x)
    cs = [1.0, 3.0, 1000.0]
    for c, point in zip(cs, solve_path(x, one_class(200, nu), GAUSSIAN, cs, x), strict=True):
        np.testing.assert_allclose(point.test_values[:, 0] / c, expected, atol=5e-3)


@pytest.mark.parametrize("kernel", KERNELS[:3])
@pytest.mark.parametrize(("c", "epsilon"), [(1.0, 0.1), (0.1, 0.3), (4.0, 0.0)])
def test_a_warm_regression_survives_other_rows_targets_and_settings(kernel, c, epsilon):
    x, y, weights = noisy_wave(300)
    old = train(x[:250], epsilon_svr(y[:250], 0.1), kernel, 1.0)
    x, y, weights = x[:19:-1], y[:19:-1] + (np.arange(280) % 9 == 0), weights[20:]
    start = WarmStart(old, np.where(np.arange(250) < 20, -1, 299 - np.arange(250)))
    new = train(x, epsilon_svr(y, epsilon, weights), kernel, c, start=start, tolerance=EXACT)
    theirs = peer(SVR, kernel, C=c, epsilon=epsilon).fit(x, y, weights)
    # LIBSVM keeps kernel values in float32, which shows with the cubic kernel.
    np.testing.assert_allclose(new.values(x)[:, 0], theirs.predict(x), atol=5e-3)
    assert_optimal_regression(new, x, y, epsilon, c * weights)


@pytest.mark.parametrize("nu", [0.05, 0.6])
def test_a_warm_start_meets_a_smaller_or_a_larger_sum(nu):
    x, _, weights = noisy_wave(300)
    start = WarmStart(train(x[:250], one_class(250, 0.2), GAUSSIAN, 1.0), np.arange(250))
    new = train(x, one_class(300, nu, weights), GAUSSIAN, 1.0, start=start, tolerance=EXACT)
    theirs = peer(OneClassSVM, GAUSSIAN, nu=nu).fit(x, sample_weight=weights)
    np.testing.assert_allclose(new.values(x)[:, 0], theirs.decision_function(x), atol=1e-4)


@pytest.mark.parametrize("kernel", KERNELS[:3])
def test_a_tube_that_grows_to_hold_every_row_keeps_nothing_of_its_start(kernel):
    x, y, weights = noisy_wave(150)
    for c in (0.3, 7.0, 100.0):
        start = WarmStart(train(x, epsilon_svr(y, 0.1, weights), kernel, c), np.arange(150))
        model = train(x, epsilon_svr(y, 20, weights), kernel, c, start=start)
        assert not len(model.support)
        np.testing.assert_allclose(model.values(x), (y.min() + y.max()) / 2)


def test_hundreds_of_free_variables_converge_at_a_large_c():
    x, y, _ = noisy_wave(1100, features=10)
    model = train(x, epsilon_svr(y, 0.1), Kernel("rbf", 0.02), 30_000.0)
    assert (~model.machines[0].bounded).sum() > 600
    assert_optimal_regression(model, x, y, 0.1, 30_000.0)


def test_a_detector_s_head_start_is_not_taken_for_a_stall(head_starts):
    x = np.random.default_rng(0).normal(size=(8000, 2))
    assert train(x, one_class(8000, 0.1), Kernel("rbf", 8.0), 1.0).converged
    assert "sample" in head_starts


def test_a_start_from_the_optimum_takes_no_step():
    x, y, weights = noisy_wave(300)
    for formulation in (epsilon_svr(y, 0.1, weights), one_class(300, 0.2, weights)):
        old = train(x, formulation, GAUSSIAN, 2.0, tolerance=EXACT)
        new = train(x, formulation, GAUSSIAN, 2.0, start=WarmStart(old, np.arange(300)))
        assert new.machines[0].steps == 0 < old.machines[0].steps


@pytest.mark.parametrize("kernel", [LINEAR, GAUSSIAN])
def test_held_out_values_are_those_of_scikit_learn_on_each_fold(kernel):
    x, y, weights = noisy_wave(240)
    folds = np.arange(len(x)) % 3
    for formulation, theirs, values in [
        (epsilon_svr(y, 0.1, weights), peer(SVR, kernel), SVR.predict),
        (
            one_class(240, 0.2, weights),
            peer(OneClassSVM, kernel, nu=0.2),
            OneClassSVM.decision_function,
        ),
    ]:
        found = own_held_out_values(train(x, formulation, kernel, 1.0), x, formulation, 1.0, folds)
        for fold in range(3):
            theirs.fit(x[folds != fold], y[folds != fold], weights[folds != fold])
            expected = values(theirs, x[folds == fold])
            np.testing.assert_allclose(found[folds == fold, 0], expected, atol=0.02)


@pytest.fixture
def head_starts(monkeypatch):
    """The names of the large solver's shortcuts that a fit has taken."""
    taken, solve_part, estimate = set(), large.LargeSolver._solve_part, large.estimate_from_primal

    def noted_part(*arguments, is_sample=False):
        taken.add("sample" if is_sample else "shrinking")
        solve_part(*arguments, is_sample=is_sample)

    monkeypatch.setattr(large.LargeSolver, "_solve_part", noted_part)
    monkeypatch.setattr(
        large, "estimate_from_primal", lambda *a: taken.add("primal") or estimate(*a)
    )
    return taken


@pytest.mark.parametrize(
    ("rows", "kernel", "unit", "route"),
    [
        pytest.param(8200, GAUSSIAN, 1, {"sample", "shrinking"}, marks=pytest.mark.full),
        (5200, GAUSSIAN, 1, {"shrinking"}),
        (2100, LINEAR, 1, {"primal"}),
        (2100, LINEAR, 50, {"primal"}),
    ],
)
def test_a_large_regression_agrees_with_svr(rows, kernel, unit, route, head_starts, monkeypatch):
    monkeypatch.setattr(training, "SNAPSHOT_SECONDS", 0.0)
    x, y, weights = noisy_wave(rows)
    y, epsilon, c, snapshots = unit * y, unit * 0.3, unit * 0.5, []
    options = {"budget": Budget(2, 64 * MIB), "progress": Progress(on_partial=snapshots.append)}
    ours = train(x, epsilon_svr(y, epsilon, weights), kernel, c, **options)
    assert route <= head_starts
    assert_optimal_regression(ours, x, y, epsilon, c * weights)
    theirs = peer(SVR, kernel, C=c, epsilon=epsilon, tol=1e-4).fit(x, y, weights)
    np.testing.assert_allclose(
        ours.values(x[:500])[:, 0], theirs.predict(x[:500]), atol=0.01 * unit
    )
    for (machine,) in (snapshot.machines for snapshot in snapshots):
        assert (np.diff(machine.support) > 0).all()


@pytest.mark.parametrize(("rows", "kernel"), [(8200, GAUSSIAN), (2500, LINEAR)])
def test_a_large_novelty_problem_agrees_with_one_class_svm(rows, kernel, head_starts):
    x, _, weights = noisy_wave(rows)
    ours = train(x, one_class(rows, 0.1, weights), kernel, 1.0)
    theirs = peer(OneClassSVM, kernel, nu=0.1, tol=1e-4).fit(x, sample_weight=weights)
    assert ours.converged
    assert "primal" not in head_starts and ("sample" in head_starts) == (kernel is GAUSSIAN)
    np.testing.assert_allclose(
        ours.values(x[:500])[:, 0], theirs.decision_function(x[:500]), atol=0.01
    )
