import numpy as np
import pytest

from svm_desktop.solver.folds import own_held_out_values
from svm_desktop.solver.kernels import Kernel
from tests.solver.oracle import blobs, fit


@pytest.mark.parametrize(
    ("shape", "kernel"),
    [
        ((200, 3, 4), Kernel("rbf", 0.3)),
        ((300, 120, 3), Kernel("rbf", 0.01)),
        ((5400, 2, 2, 4.0), Kernel("rbf", 0.3)),
        ((2400, 3, 2), Kernel("linear")),
    ],
)
def test_each_value_is_that_of_a_machine_which_never_saw_the_rows_fold(shape, kernel):
    x, codes = blobs(*shape)
    folds, penalties = np.arange(len(x)) % 4 - 1, np.linspace(2, 4, shape[2])
    found = own_held_out_values(fit(x, codes, kernel, penalties), x, codes, penalties, folds)
    assert np.isnan(found[folds < 0]).all()
    for fold in range(3):
        model = fit(x[folds != fold], codes[folds != fold], kernel, penalties)
        for code in range(shape[2]):
            rows, own = (folds == fold) & (codes == code), [code in s for s in model.strategy.sides]
            assert np.quantile(abs(found[rows] - model.values(x[rows])[:, own]), 0.98) < 0.02


def test_a_fold_starts_soundly_after_one_whose_cache_has_grown():
    x, codes = blobs(7000, 12, 2, 1.0)
    kernel, penalties, folds = Kernel("rbf", 0.3), np.full(2, 5.0), np.arange(len(x)) % 5
    found = own_held_out_values(fit(x, codes, kernel, penalties), x, codes, penalties, folds)
    last = fit(x[folds < 4], codes[folds < 4], kernel, penalties)
    assert found[folds == 4] == pytest.approx(last.values(x[folds == 4]), abs=0.02)


def test_folds_that_stall_give_no_values():
    x, codes = blobs(100)
    model = fit(x * 1e9, codes, Kernel("linear"))
    assert own_held_out_values(model, x * 1e9, codes, np.ones(2), np.arange(100) % 2) is None
