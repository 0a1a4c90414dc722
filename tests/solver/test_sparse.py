"""Sparse rows give what their dense copy gives, in memory that follows the filled cells."""

import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_array, hstack, random_array

from svm_desktop.contracts.budget import MIB, Budget
from svm_desktop.contracts.errors import KernelOverflowError
from svm_desktop.contracts.parameters import KERNELS
from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.solver import (
    Kernel,
    OverlapError,
    WarmStart,
    epsilon_svr,
    one_class,
    own_held_out_values,
    plane_values,
    solve_path,
    train,
)
from svm_desktop.solver.kernels import expansions, sparsity, sums
from svm_desktop.solver.kernels.forms import embed
from tests.solver.oracle import assert_optimal, classification, decision_values, fit, kernel_values

LINEAR, GAUSSIAN = Kernel("linear"), Kernel("rbf", 0.1)


def table(rows, features=600, filled=0.015, classes=2, seed=0):
    """Three full columns and many rare ones, with classes that overlap. One row is empty."""
    random = np.random.default_rng(seed)
    rare = random_array((rows, features), density=filled, rng=random)
    x = hstack([csr_array(random.normal(1, 0.3, (rows, 3))), rare], format="csr")
    x.data[: x.indptr[1]] = 0.0
    x.eliminate_zeros()
    assert embed(LINEAR, x).points.is_sparse
    scores = x @ random.normal(size=x.shape[1]) + random.normal(size=rows)
    return x, scores.argsort().argsort() * classes // rows


def kernel_named(name):
    return Kernel(name, 0.02 if name == "sigmoid" else 0.2, 2, 0.0 if name == "sigmoid" else 1.0)


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize(("features", "filled"), [(600, 0.02), (120_000, 0.04)])
def test_kernel_values_follow_the_formula_in_any_mix_of_sparse_and_dense(name, features, filled):
    """The wider rows have more cells than the hash table holds, and columns that share buckets."""
    x, _ = table(45, features, filled)
    a, b, kernel = x[:26], x[26:], Kernel(name, 1 / (features * filled), 3, -0.4)
    expected = kernel_values(kernel, a.toarray(), b.toarray())
    for pair in ((a, b), (a, b.toarray()), (a.toarray(), b)):
        np.testing.assert_allclose(kernel.matrix(*pair), expected, 1e-11, 1e-12)


@pytest.mark.parametrize("column", [0, 500], ids=["in a full column", "in a rare column"])
def test_the_gaussian_keeps_small_distances_among_huge_values(column):
    x = table(40)[0].toarray()
    x[: 2 if column else None, column] += 1.7e9
    found = GAUSSIAN.matrix(csr_array(x), csr_array(x))
    np.testing.assert_allclose(found, kernel_values(GAUSSIAN, x, x), atol=1e-6)


def test_an_overflow_in_a_rare_column_is_refused():
    x, codes = table(40)
    x.data[-1] = 1e200
    with pytest.raises(KernelOverflowError):
        fit(x, codes, LINEAR)


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize(("classes", "strategy"), [(2, "ovo"), (4, "ovo"), (3, "ovr")])
def test_classifiers_are_optimal_and_equal_the_dense_ones(name, classes, strategy):
    (x, codes), kernel = table(400, classes=classes), kernel_named(name)
    new, dense = table(30, seed=1)[0], x.toarray()
    found = fit(x, codes, kernel, 2.0, strategy)
    assert_optimal(found, dense, codes, 2.0, strategy)
    assert isinstance(found.vectors, csr_array)
    values = found.values(new)
    np.testing.assert_allclose(values, decision_values(found, dense, new.toarray()), atol=1e-9)
    np.testing.assert_allclose(
        values, fit(dense, codes, kernel, 2.0, strategy).values(new), atol=0.02
    )
    assert np.array_equal(values, found.values(new.toarray()))
    assert np.array_equal(values[7:8], found.values(new[7:8]))


@pytest.mark.parametrize("kernel", [LINEAR, GAUSSIAN], ids=["linear", "rbf"])
@pytest.mark.parametrize("task", ["regression", "novelty"])
def test_the_other_tasks_reach_the_dense_optimum(kernel, task):
    x, ranks = table(400, classes=400)
    problem = epsilon_svr(ranks / 100, 0.1) if task == "regression" else one_class(400, 0.2)
    problem = problem.weighted(1.0 + np.arange(400) % 3)
    found, expected = (train(rows, problem, kernel, 1.0) for rows in (x, x.toarray()))
    assert found.converged
    assert found.machines[0].dual == pytest.approx(expected.machines[0].dual, 1e-5)
    np.testing.assert_allclose(found.values(x), expected.values(x), atol=0.01)


@pytest.mark.parametrize(
    ("kernel", "c", "rows"), [(LINEAR, 0.001, 400), (LINEAR, 1000.0, 900), (GAUSSIAN, 1.0, 3000)]
)
def test_extreme_penalties_and_a_small_cache_still_give_the_optimum(kernel, c, rows):
    x, codes = table(rows, 300, 0.03)
    assert_optimal(fit(x, codes, kernel, c, budget=Budget(2, 64 * MIB)), x.toarray(), codes, c)


@pytest.mark.parametrize("kernel", [LINEAR, GAUSSIAN], ids=["linear", "rbf"])
def test_paths_folds_and_warm_starts_equal_the_dense_ones(kernel):
    (x, codes), new = table(240, classes=3), table(20, seed=1)[0]
    problem, dense, cs = classification(codes), x.toarray(), [0.1, 1.0, 30.0]
    for c, point in zip(cs, solve_path(x, problem, kernel, cs, new), strict=True):
        expected = train(dense, problem, kernel, c)
        np.testing.assert_allclose(point.test_values, expected.values(new), atol=0.02)
        np.testing.assert_allclose(point.train_values, expected.values(x), atol=0.02)
    found = train(x, problem, kernel, 1.0, start=WarmStart(expected, np.arange(240)))
    assert_optimal(found, dense, codes, 1.0)
    held_out = [own_held_out_values(found, t, problem, 1.0, np.arange(240) % 3) for t in (x, dense)]
    np.testing.assert_allclose(*held_out, atol=0.02)


@pytest.mark.parametrize("name", KERNELS)
def test_a_map_has_the_values_of_its_points(name):
    (x, codes), random = table(120, classes=3), np.random.default_rng(0)
    found, origin = fit(x, codes, kernel_named(name)), x.mean(axis=0)
    across, up = np.linalg.qr(random.normal(size=(x.shape[1], 2)))[0].T
    xs, ys = np.linspace(-2, 2, 5), np.linspace(-1, 3, 4)
    points = (origin + xs[:, None] * across + ys[:, None, None] * up).reshape(20, -1)
    expected = decision_values(found, x.toarray(), points).T.reshape(3, 4, 5)
    np.testing.assert_allclose(plane_values(found, origin, across, up, xs, ys), expected, atol=1e-9)


def test_cells_out_of_order_or_given_twice_change_nothing_and_are_left_as_they_were():
    x, codes = table(100)
    order = np.lexsort((-x.indices, x.tocoo().row)).repeat(2)
    messy = csr_array((x.data[order] / 2, x.indices[order], 2 * x.indptr), x.shape)
    assert np.array_equal(
        fit(messy, codes, GAUSSIAN).values(messy), fit(x, codes, GAUSSIAN).values(x)
    )
    assert np.array_equal(messy.indices, x.indices[order])


def test_a_hard_margin_is_found_or_refused():
    x, codes = table(100)
    assert fit(x, codes, LINEAR, np.inf).converged
    with pytest.raises(OverlapError):
        fit(x[np.r_[:100, 5]], np.append(codes, 1 - codes[5]), LINEAR, np.inf)


def test_a_linear_fit_shows_its_progress_and_can_be_cancelled():
    x, codes = table(20_000, 2000, 0.01)

    def cancel(*_):
        raise Cancelled

    with pytest.raises(Cancelled):
        fit(x, codes, LINEAR, 100.0, progress=Progress(on_report=cancel))


def test_memory_follows_the_filled_cells():
    x, codes = table(3000, 500_000, 0.0001)  # Dense, it would take 11 GiB.
    tracemalloc.start()
    try:
        found = fit(x, codes, LINEAR)
        margins = np.where(codes == 1, 1, -1) * found.values(x)[:, 0]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 128 * MIB
    np.testing.assert_allclose(margins[found.support[~found.machines[0].bounded]], 1, atol=2e-3)


@pytest.mark.parametrize("name", KERNELS)
def test_rows_with_no_well_filled_column(name):
    x, codes = table(200)
    x = x[:, 3:]
    assert_optimal(fit(x, codes, kernel_named(name)), x.toarray(), codes, 1.0)


@pytest.mark.parametrize("kernel", [LINEAR, GAUSSIAN], ids=["linear", "rbf"])
def test_a_machine_with_no_support_vectors_and_a_table_with_no_rows(kernel):
    x, codes = table(40)
    found = train(x, epsilon_svr(codes, 5.0), kernel, 1.0)
    assert not len(found.support)
    np.testing.assert_allclose(found.values(x), 0.5)
    assert fit(x, codes, kernel).values(x[:0]).shape == (0, 1)


def test_an_unscaled_column_beside_the_cells_takes_few_steps():
    x, codes = table(600, 200, 0.02)
    x.data[x.indices == 0] *= 3000
    found = fit(x, codes, LINEAR)
    assert_optimal(found, x.toarray(), codes, 1.0)
    assert found.machines[0].steps < 100 * len(codes)


@pytest.mark.parametrize("kernel", [LINEAR, GAUSSIAN])
@pytest.mark.parametrize("is_dense", [False, True])
def test_the_caps_on_dense_cells_and_weights_change_no_value(kernel, is_dense, monkeypatch):
    x, codes = table(60, features=300, classes=15)
    x = x.toarray() if is_dense else x
    expected = fit(x, codes, kernel, tolerance=1e-9).values(x)
    monkeypatch.setattr(sparsity, "_MOST_DENSE_CELLS", 2 * 60)
    monkeypatch.setattr(sums, "_WEIGHTS_AT_ONCE", 3000)
    monkeypatch.setattr(expansions, "_MOST_WEIGHTS", 0)
    assert is_dense or embed(kernel, x[:, :20]).dense_columns.tolist() == [0, 1]
    np.testing.assert_allclose(fit(x, codes, kernel, tolerance=1e-9).values(x), expected, atol=1e-6)
