import math

import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels, rbf_kernel
from sklearn.preprocessing import PolynomialFeatures

import svm_desktop as svm
from svm_desktop.analysis.picture.planes import principal_plane
from svm_desktop.analysis.picture.surface import PixelGrid
from svm_desktop.analysis.teaching.kernel_trick import (
    explicit_features,
    gaussian_series,
    kernel_map,
    six_features,
    sorted_matrix,
)
from svm_desktop.solver import Kernel

U, V = np.array([5.0, -2.0]), np.array([3.0, -1.0])


def test_six_features_give_the_quadratic_kernel():
    assert six_features(U) @ six_features(V) == pytest.approx(324)
    random = np.random.default_rng(0)
    x = random.normal(size=(80, 2))
    y = (x[:, 0] + x[:, 1] ** 2 + random.normal(0, 0.3, 80)) > 0.5
    implicit = svm.fit(x, y, kernel="poly", degree=2, gamma=1, coef0=1, scaling="none")
    explicit = svm.fit(six_features(x), y, kernel="linear", scaling="none")
    expected = explicit.decision_function(six_features(x))
    assert implicit.decision_function(x) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(("features", "degree"), [(2, 2), (30, 2), (7, 5), (1, 1)])
def test_features_are_counted_as_scikit_learn_builds_them(features, degree):
    built = PolynomialFeatures(degree).fit_transform(np.ones((1, features)))
    assert explicit_features(features, degree) == built.shape[1]


@pytest.mark.parametrize("v", [V, -V / 4, 0 * V])
@pytest.mark.parametrize("gamma", [0.05, 1])
def test_the_series_reaches_the_gaussian(v, gamma):
    series, value = gaussian_series(U, v, gamma), rbf_kernel([U], [v], gamma)[0, 0]
    third = math.exp(-gamma * (U @ U + v @ v)) * (2 * gamma * (U @ v)) ** 2 / 2
    assert series.sums[2] - series.sums[1] == pytest.approx(third, rel=1e-9, abs=0)
    assert (series.value, series.sums[-1]) == pytest.approx((value, value), rel=1e-5, abs=0)
    close = np.abs(series.sums - value) <= 0.01 * value
    assert close[series.needed - 1 :].all()
    assert series.needed == 1 or not close[series.needed - 2]


def test_a_series_that_needs_too_many_terms_says_so_and_does_not_overflow():
    series = gaussian_series(U * 1e3, U * 1e3, 1)
    assert np.isfinite(series.sums).all()
    assert series.needed is None


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
def test_the_map_is_the_kernel_on_a_plane_through_the_row(kernel):
    x = np.random.default_rng(1).normal(size=(40, 4))
    model = svm.fit(x, x[:, 0] > 0, kernel=kernel, gamma=0.3, scaling="none")
    plane, grid = principal_plane(x)[0], PixelGrid(-2, 3, -1, 2, 7, 4)
    cells = np.stack(np.meshgrid(grid.xs, grid.ys), axis=-1).reshape(-1, 2)
    through = plane.encode(cells) + x[5] - plane.encode(plane.project(x[5]))
    expected = pairwise_kernels(x[[5]], through, kernel, filter_params=True, gamma=0.3)
    found = kernel_map(model.expansions, x[5], plane, grid)
    assert found == pytest.approx(expected.reshape(4, 7), abs=1e-5)


def test_the_matrix_is_sorted_keeps_a_rare_class_and_skips_unlabelled_rows():
    random = np.random.default_rng(2)
    codes = random.choice([-1, 0, 2], 5000)
    codes[77] = 1
    x = random.normal(size=(5000, 3)) + 2 * codes[:, None]
    matrix = sorted_matrix(Kernel("rbf", 0.2), x, codes)
    assert len(matrix.rows) < 310 and 77 in matrix.rows
    assert codes[matrix.rows].tolist() == sorted(matrix.codes) and matrix.codes.min() == 0
    assert matrix.values == pytest.approx(rbf_kernel(x[matrix.rows], gamma=0.2))
    assert matrix.within > 10 * matrix.between
