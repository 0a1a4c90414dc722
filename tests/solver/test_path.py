import numpy as np
import pytest

from svm_desktop.contracts.budget import MIB, Budget
from svm_desktop.solver import Kernel, OverlapError, matrix_fits, solve_path
from tests.solver.oracle import blobs, classification, fit

LINEAR, SMALL = Kernel("linear"), Budget(2, 64 * MIB)


@pytest.mark.parametrize(
    ("shape", "strategy", "kernel"),
    [
        ((300, 3, 2), "ovo", Kernel("rbf", 0.3)),
        ((300, 3, 4), "ovo", Kernel("poly", 0.1)),
        ((300, 3, 3), "ovr", LINEAR),
        ((2600, 3, 2), "ovo", LINEAR),
        ((5200, 2, 2, 5.0), "ovo", Kernel("rbf", 0.3)),  # Too large for its matrix.
        ((2800, 3, 28), "ovo", Kernel("rbf", 0.3)),  # Its values come one C at a time.
    ],
)
def test_each_point_is_the_model_that_a_fit_from_nothing_gives(shape, strategy, kernel):
    x, codes = blobs(*shape)
    x_test, weights, cs = x[:50] + 0.1, np.linspace(1, 2, shape[2]), [0.05, 0.2, 3.0, 20.0]
    path = solve_path(x, classification(codes, weights, strategy), kernel, cs, x_test, budget=SMALL)
    for c, point in zip(cs, path, strict=True):
        model = fit(x, codes, kernel, c * weights, strategy)
        assert point.converged
        assert point.support_count == pytest.approx(len(model.support), rel=0.04)
        for found, rows in ((point.test_values, x_test), (point.train_values, x)):
            assert np.quantile(abs(found - model.values(rows)), 0.99) < 0.02


def linear_path(x, codes, cs, **options):
    return solve_path(x, classification(codes), LINEAR, cs, x[:5], **options)


def test_once_no_multiplier_is_at_c_the_same_point_is_repeated():
    x, codes = blobs(100, distance=12)
    small, large, larger, hard = linear_path(x, codes, [1e-3, 10, 100, np.inf], with_training=False)
    assert small is not large
    assert large is larger is hard
    assert hard.train_values is None
    np.testing.assert_allclose(hard.test_values, fit(x, codes, LINEAR, np.inf).values(x[:5]), 1e-2)


def test_an_impossible_hard_margin_fails_in_its_own_turn():
    path = linear_path(*blobs(100), [1, 10, np.inf])
    assert next(path).converged
    assert next(path).converged
    with pytest.raises(OverlapError):
        next(path)


def test_the_matrix_that_must_fit_is_the_largest_machines():
    codes = np.arange(10_000) % 10
    assert matrix_fits(classification(codes), SMALL)
    assert not matrix_fits(classification(codes, strategy="ovr"), SMALL)
