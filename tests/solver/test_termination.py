"""Every fit ends: with a hard margin or its refusal, a stall, an overflow or Cancel."""

import pickle

import numpy as np
import pytest

from svm_desktop.contracts.errors import KernelOverflowError
from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.solver import Kernel, OverlapError, training
from tests.solver.oracle import assert_optimal, blobs, fit, raw, standardised, strategy_of

XOR = np.array([[1.0, 1], [-1, -1], [1, -1], [-1, 1]]), np.array([0, 0, 1, 1])


@pytest.mark.parametrize("gap", [2.0, 1e-4])
def test_the_hard_margin_is_as_wide_as_the_gap_between_the_classes(gap):
    x = np.array([[0, 0], [0, 1], [-1, 3], [gap, 0], [gap, 1], [2 + gap, -1]])
    (machine,) = fit(x, np.repeat([0, 1], 3), Kernel("linear"), np.inf).machines
    assert machine.status == "converged"
    assert 2 / machine.weight_norm == pytest.approx(gap, rel=2e-3)
    assert not machine.bounded.any()


def test_xor_has_a_hard_margin_in_feature_space_only():
    assert_optimal(fit(*XOR, Kernel("poly", 1.0, 2), np.inf), *XOR, np.inf)
    with pytest.raises(OverlapError, match="finite C"):
        fit(*XOR, Kernel("linear"), np.inf)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_one_row_in_two_classes_has_no_hard_margin_and_the_error_names_the_pair(kernel):
    x, codes = blobs(90, classes=3, distance=40)
    x[np.flatnonzero(codes == 2)[0]] = x[np.flatnonzero(codes == 1)[0]]
    with pytest.raises(OverlapError) as refusal:
        fit(x / 40, codes, Kernel(kernel), np.inf)
    assert strategy_of(codes).sides[pickle.loads(pickle.dumps(refusal.value)).machine] == (2, 1)


def test_thousands_of_overlapping_rows_have_no_linear_hard_margin():
    with pytest.raises(OverlapError):
        fit(*blobs(9000, 5), Kernel("linear"), np.inf)


def test_separable_classes_in_uneven_units_are_not_called_overlapping():
    x, codes = standardised("breast_cancer")
    assert_optimal(fit(x, codes, Kernel("linear"), np.inf), x, codes, np.inf)
    (machine,) = fit(*raw("breast_cancer"), Kernel("linear"), np.inf).machines
    assert machine.status == "stalled"


@pytest.mark.parametrize(("scale", "c"), [(1e9, 1.0), (1.0, 1e300)])
def test_a_fit_beyond_the_digits_of_float64_stalls_and_says_so(scale, c):
    x, codes = blobs(300)
    expansions = fit(x * scale, codes, Kernel("linear"), c)
    assert expansions.machines[0].status == "stalled"
    assert not expansions.converged
    assert np.isfinite(expansions.values(x)).all()


@pytest.mark.parametrize("kernel", [Kernel("poly", 1e3, 100), Kernel("linear"), Kernel("rbf")])
def test_an_overflow_is_refused(kernel):
    x, codes = blobs(20)
    with pytest.raises(KernelOverflowError):
        fit(x * (1 if kernel.name == "poly" else 1e200), codes, kernel)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
def test_identical_rows_go_to_the_larger_class(kernel):
    expansions = fit(np.ones((10, 2)), np.repeat([0, 1], [3, 7]), Kernel(kernel))
    assert expansions.converged
    assert expansions.values(np.ones((1, 2))).item() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("shape", [(3000, 8), (9000, 3), (6000, 8, 12)])
def test_snapshots_are_feasible_unfinished_and_never_change(shape, monkeypatch):
    monkeypatch.setattr(training, "SNAPSHOT_SECONDS", 0.0)
    x, codes = blobs(*shape)
    seen, fractions = [], []
    progress = Progress(
        lambda fraction, _: fractions.append(fraction),
        lambda partial: seen.append((partial, partial.values(x[:5]))),
    )
    final = fit(x, codes, Kernel("rbf", 0.3), 10, progress=progress)
    assert seen
    assert fractions == sorted(fractions)
    for partial, values in seen:
        assert not partial.converged
        assert np.array_equal(partial.values(x[:5]), values)
        assert all(abs(machine.coef.sum()) < 1e-6 for machine in partial.machines)
    assert np.array_equal(final.values(x[:5]), fit(x, codes, final.kernel, 10).values(x[:5]))


@pytest.mark.parametrize("shape", [(3000, 8), (20_000, 8), (6000, 8, 12)])
def test_cancel_stops_a_running_fit(shape, monkeypatch):
    monkeypatch.setattr(training, "SNAPSHOT_SECONDS", 0.0)
    progress = Progress(on_partial=lambda _: progress.cancel())
    with pytest.raises(Cancelled):
        fit(*blobs(*shape), Kernel("rbf", 0.3), 10, progress=progress)
