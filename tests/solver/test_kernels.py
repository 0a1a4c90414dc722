import numpy as np
import pytest

from svm_desktop.contracts.errors import KernelOverflowError
from svm_desktop.contracts.parameters import KERNELS
from svm_desktop.contracts.progress import SILENT
from svm_desktop.solver import Kernel, WorkerPool
from svm_desktop.solver.kernels.forms import embed
from svm_desktop.solver.kernels.sums import fill_symmetric
from tests.solver.oracle import kernel_values


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize(("rows", "columns", "features"), [(1, 1, 1), (7, 9, 3), (50, 300, 130)])
def test_every_kernel_of_the_parameter_table_follows_its_formula(name, rows, columns, features):
    random = np.random.default_rng(0)
    a, b = random.normal(size=(rows, features)), random.normal(size=(columns, features))
    kernel = Kernel(name, 0.7 / features, 5, -0.4)
    np.testing.assert_allclose(kernel.matrix(a, b), kernel_values(kernel, a, b), 1e-12, 1e-13)


def test_the_gaussian_is_right_to_fourteen_digits_and_falls_to_zero():
    distances = np.append(np.linspace(0, 5, 2001), [20, 1e100, 1e200])[:, None]
    values = Kernel("rbf", 1.0).matrix(np.zeros((1, 1)), distances)[0]
    np.testing.assert_allclose(values[:-3], np.exp(-(distances[:-3, 0] ** 2)), rtol=2e-14)
    assert values[0] == 1
    assert not values[-3:].any()


def test_the_gaussian_keeps_small_distances_among_huge_values():
    times = np.array([[0.0], [1.7e9], [1.7e9 + 1]])
    expected = [[1, 0, 0], [0, 1, np.exp(-1)], [0, np.exp(-1), 1]]
    np.testing.assert_allclose(Kernel("rbf", 1.0).matrix(times, times), expected, atol=1e-6)


def test_the_worked_example_of_the_quadratic_kernel():
    value = Kernel("poly", 1.0, 2, 1.0).matrix(np.array([[5.0, -2]]), np.array([[3.0, -1]]))
    assert value.item() == 324


def test_an_overflow_is_refused():
    with pytest.raises(KernelOverflowError, match="scale"):
        Kernel("poly", 1.0, 200).matrix(np.ones((2, 2)), np.full((2, 2), 1e3))


@pytest.mark.parametrize("name", ["poly", "rbf", "sigmoid"])
@pytest.mark.parametrize("features", [5, 96, 250])
def test_skipping_zeros_changes_no_bit(name, features):
    """The Gaussian finds its zeros wherever a column is mostly one value."""
    random = np.random.default_rng(0)
    x = random.normal(size=(150, features)) * (random.random((150, features)) < 0.15)
    x += random.normal(size=features) * (name == "rbf")
    kernel = Kernel(name, 2 / features)
    assert len(embed(kernel, x).points.nonzeros.starts)
    values = kernel.matrix(x, x)
    np.testing.assert_allclose(values, kernel_values(kernel, x, x), 1e-12, 1e-13)
    assert np.array_equal(values[:, :9], kernel.matrix(x, x[:9]))  # Too few panels to skip in.


@pytest.mark.parametrize(("rows", "features"), [(8, 40), (1048, 3), (1048, 40)])
def test_a_whole_matrix_is_filled_block_by_block(rows, features):
    x, kernel = np.random.default_rng(0).normal(size=(rows, features)), Kernel("rbf", 0.02)
    matrix = np.full((rows, rows), np.nan)
    with WorkerPool(2, SILENT) as pool:
        fill_symmetric(embed(kernel, x).points, matrix, pool)
    np.testing.assert_allclose(matrix, kernel_values(kernel, x, x), 1e-12)
