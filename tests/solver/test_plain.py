"""The numpy stand-ins give what the compiled code gives, and call none of it."""

from contextlib import contextmanager

import numpy as np
import pytest

from svm_desktop.contracts.errors import KernelOverflowError
from svm_desktop.contracts.progress import Cancelled
from svm_desktop.solver import (
    Kernel,
    MulticlassStrategy,
    c_svc,
    epsilon_svr,
    one_class,
    plain,
    plane_values,
    train,
)
from svm_desktop.solver.readiness import READINESS
from tests.solver.oracle import blobs

KERNELS = [Kernel("linear"), Kernel("poly", 0.2, 3), Kernel("rbf", 0.4)]
X, CODES = blobs(90, 3, classes=4, distance=2)
WEIGHTS = 1 + np.arange(90) % 3 / 2
FORMULATIONS = {
    **{
        name: c_svc(CODES, MulticlassStrategy(name, 4), np.array([1, 2, 0.5, 1]))
        for name in ("ovo", "ovr", "thrifty")
    },
    "regression": epsilon_svr(np.sin(X[:, 0]) + X[:, 1], 0.1).weighted(WEIGHTS),
    "no tube": epsilon_svr(np.sin(3 * X[:, 0]) / 3, 0.0),
    "novelty": one_class(90, 0.25).weighted(WEIGHTS),
}


@contextmanager
def stand_ins_only():
    """What they decline raises Cancelled, rather than wait."""
    READINESS.stage = "abandoned"
    try:
        yield
    finally:
        READINESS.stage = "open"


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.name)
@pytest.mark.parametrize("name", FORMULATIONS)
def test_the_optimum_is_that_of_the_compiled_solver(name, kernel, monkeypatch):
    monkeypatch.setattr(plain, "MOST_STEPS", 10**6)
    x, c = X / 2 + 1, 1.0 if name == "novelty" else 0.3
    expected = train(x, FORMULATIONS[name], kernel, c, tolerance=1e-5)
    with stand_ins_only():
        found = train(x, FORMULATIONS[name], kernel, c, tolerance=1e-5)
        values = found.values(x)
    np.testing.assert_allclose(values, expected.values(x), atol=1e-3)
    for ours, theirs in zip(found.machines, expected.machines, strict=True):
        assert ours.dual == pytest.approx(theirs.dual, rel=1e-5, abs=1e-7)
        assert ours.weight_norm == pytest.approx(theirs.weight_norm, rel=1e-3, abs=1e-3)
        assert 0 <= ours.gap < 1e-3
        if kernel.name == "rbf":
            assert ours.support[ours.bounded].tolist() == theirs.support[theirs.bounded].tolist()


def test_a_hard_margin_and_the_extremes_of_the_tube_and_of_nu():
    x, codes = blobs(40, 2, classes=2, distance=12)
    for formulation, c in [
        (c_svc(codes, MulticlassStrategy("ovo", 2), np.ones(2)), np.inf),
        (epsilon_svr(x[:, 0], 100.0), 1.0),
        (one_class(40, 1.0), 1.0),
    ]:
        expected = train(x, formulation, Kernel("rbf", 0.01), c)
        with stand_ins_only():
            found = train(x, formulation, Kernel("rbf", 0.01), c)
            values = found.values(x)
        np.testing.assert_allclose(values, expected.values(x), atol=5e-3)
        assert found.machines[0].gap < 0.01


@pytest.mark.parametrize("kernel", [*KERNELS, Kernel("sigmoid", 0.05, coef0=-1.0)], ids=str)
@pytest.mark.parametrize("name", ["ovo", "ovr", "thrifty"])
def test_values_maps_and_classes_are_those_of_the_compiled_code(name, kernel):
    model, strategy = train(X, FORMULATIONS[name], kernel, 1.0), MulticlassStrategy(name, 4)
    plane = X[0], np.array([2.0, 0, 0]), np.array([0, 0.6, 0.8]), np.arange(-3, 4.0), np.arange(4.0)

    def results():
        values = model.values(X)
        winners = strategy.classify(values)
        decided = strategy.scores(values), winners, strategy.lead(values, winners)
        return values, *decided, plane_values(model, *plane), kernel.matrix(X[:5], X)

    with stand_ins_only():
        found = results()
    for ours, theirs in zip(found, results(), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-7, atol=1e-7)


def test_what_is_large_slow_or_short_of_digits_is_left_to_the_compiled_solver(monkeypatch):
    monkeypatch.setattr(plain, "MOST_STEPS", 2000)
    many, linear = plain.MOST_ROWS + 1, Kernel("linear")
    with stand_ins_only():
        for x, formulation, c in [
            (np.zeros((many, 1)), one_class(many, 0.5), 1.0),
            (X, FORMULATIONS["ovo"], np.inf),
            (X + 1e8, FORMULATIONS["ovo"], 1.0),
        ]:
            with pytest.raises(Cancelled):
                train(x, formulation, linear, c)
        with pytest.raises(KernelOverflowError):
            train(X * 1e200, FORMULATIONS["ovo"], linear, 1.0)
