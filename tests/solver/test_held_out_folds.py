import numpy as np
import pytest

from svm_desktop.solver import Kernel, own_held_out_values
from tests.solver.oracle import blobs, classification, fit, strategy_of


def held_out(x, codes, kernel, penalties, folds):
    model = fit(x, codes, kernel, penalties)
    return own_held_out_values(model, x, classification(codes, penalties), 1.0, folds)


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
    found = held_out(x, codes, kernel, penalties, folds)
    assert np.isnan(found[folds < 0]).all()
    for fold in range(3):
        model = fit(x[folds != fold], codes[folds != fold], kernel, penalties)
        for code in range(shape[2]):
            rows = (folds == fold) & (codes == code)
            own = [code in sides for sides in strategy_of(codes).sides]
            assert np.quantile(abs(found[rows] - model.values(x[rows])[:, own]), 0.98) < 0.02


def test_a_fold_starts_soundly_after_one_whose_cache_has_grown():
    x, codes = blobs(7000, 12, 2, 1.0)
    kernel, penalties, folds = Kernel("rbf", 0.3), np.full(2, 5.0), np.arange(len(x)) % 5
    found = held_out(x, codes, kernel, penalties, folds)
    last = fit(x[folds < 4], codes[folds < 4], kernel, penalties)
    assert found[folds == 4] == pytest.approx(last.values(x[folds == 4]), abs=0.02)


def test_folds_that_stall_give_no_values():
    x, codes = blobs(100)
    assert held_out(x * 1e9, codes, Kernel("linear"), np.ones(2), np.arange(100) % 2) is None
