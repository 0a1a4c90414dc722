"""The solver's answers, held against the optimality conditions, SVC and known values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from libsvm.svmutil import svm_train
from sklearn.svm import SVC

from svm_desktop.contracts.budget import MIB, Budget
from svm_desktop.solver import Kernel
from tests.solver.oracle import (
    assert_optimal,
    blobs,
    decision_values,
    fit,
    kernel_values,
    raw,
    standardised,
    strategy_of,
)

REAL = ["breast_cancer", "heart_scale", "svmguide3", "wine"]


def kernel_for(name, x):
    return Kernel(name, 1 / x.shape[1])


@pytest.mark.parametrize("name", REAL)
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
def test_real_sets_meet_the_optimality_conditions(name, kernel):
    x, codes = standardised(name)
    for c in (0.1, 1, 10, 100, 1000):
        assert_optimal(fit(x, codes, kernel_for(kernel, x), c), x, codes, c)


@pytest.mark.parametrize("name", ["breast_cancer", "heart_scale"])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("c", [0.1, 1, 100])
def test_decision_values_agree_with_svc(name, kernel, c):
    x, codes = standardised(name)
    ours = fit(x, codes, kernel_for(kernel, x), c, tolerance=1e-7)
    peer = SVC(kernel=kernel, C=c, gamma="auto", coef0=1, tol=1e-7).fit(x, codes)
    np.testing.assert_allclose(ours.values(x)[:, 0], peer.decision_function(x), atol=1e-2)


def test_class_weights_and_many_classes_agree_with_svc():
    x, codes = blobs(240, 3, classes=4)
    weights = np.array([1.0, 5.0, 0.2, 2.0])
    ours = fit(x, codes, Kernel("rbf", 0.4), weights, tolerance=1e-7)
    peer = SVC(gamma=0.4, class_weight=dict(enumerate(weights)), tol=1e-7).fit(x, codes)
    np.testing.assert_allclose(
        strategy_of(codes).scores(ours.values(x)), peer.decision_function(x), 0, 1e-4
    )


def test_the_known_answer_for_heart_scale():
    x, codes = raw("heart_scale")
    (machine,) = fit(x, codes, Kernel("rbf", 1 / 13)).machines
    assert machine.dual == pytest.approx(100.877, abs=1e-3)
    assert (len(machine.support), machine.bounded.sum()) == (132, 107)


def test_the_dual_and_the_support_vectors_are_libsvms():
    x, codes = standardised("breast_cancer")
    kernel = kernel_for("rbf", x)
    (machine,) = fit(x, codes, kernel, tolerance=1e-7).machines
    peer = svm_train(codes, x, "-q -e 1e-7")
    support, coef = np.array(peer.get_sv_indices()) - 1, np.ravel(peer.get_sv_coef())
    dual = abs(coef).sum() - coef @ kernel_values(kernel, x[support], x[support]) @ coef / 2
    assert machine.dual == pytest.approx(dual, abs=1e-3)
    assert set(machine.support) == set(support)
    assert set(machine.support[machine.bounded]) == set(support[abs(coef) == 1])


def test_raw_breast_cancer_closes_its_gap_at_every_c_of_the_slider():
    x, codes = raw("breast_cancer")
    for c in [100.0, *2.0 ** np.arange(-15, 16)]:
        assert_optimal(fit(x, codes, Kernel("linear"), c), x, codes, c)


def test_the_reported_figures_are_those_of_the_machine():
    x, codes = blobs(200)
    expansions = fit(x + 50, codes, Kernel("linear"), 3.0)
    (machine,), w = expansions.machines, expansions.weights(0)
    slack = np.maximum(1 - (2 * codes - 1) * ((x + 50) @ w + machine.intercept), 0)
    primal = w @ w / 2 + 3 * slack.sum()
    assert machine.weight_norm == pytest.approx(np.linalg.norm(w))
    assert machine.dual == pytest.approx(np.abs(machine.coef).sum() - w @ w / 2)
    assert machine.gap == pytest.approx(1 - machine.dual / primal, abs=1e-5)


def test_a_kernel_with_no_feature_space_reports_no_margin_or_gap():
    (machine,) = fit(*blobs(60), Kernel("sigmoid", 0.5)).machines
    assert machine.weight_norm is machine.gap is None


def test_with_no_free_row_b_is_the_middle_of_an_interval_that_other_rows_bound_too():
    x, codes = np.array([[0.0], [1.0], [2.0]]), np.array([0, 1, 1])
    (machine,) = fit(x, codes, Kernel("linear"), 0.1).machines
    # w = 0.1. The second row allows b ≤ 0.9 and the third, with α = 0, needs b ≥ 0.8.
    assert machine.intercept == pytest.approx(0.85)


@pytest.mark.parametrize("kernel", [Kernel("linear"), Kernel("poly"), Kernel("rbf", 2.0)])
def test_noisy_points_converge_at_the_top_of_the_slider(kernel):
    x, codes = blobs(1000)
    assert_optimal(fit(x, codes, kernel, 32768), x, codes, 32768)


@pytest.mark.parametrize(
    ("shape", "kernel", "memory"),
    [
        ((9000, 3, 2, 4.0), Kernel("rbf", 0.3), 768),  # A sample first, then shrinking.
        ((5200, 12, 2, 1.0), Kernel("rbf", 0.3), 64),  # More free rows than the cache holds.
        ((5200, 12, 2, 1.0), Kernel("rbf", 0.3), 768),  # The same, so the cache grows.
        ((6000, 10, 3, 1.5), Kernel("linear"), 768),  # A start from the primal.
        ((400, 900, 3, 3.0), Kernel("rbf", 1e-3), 768),  # One shared matrix.
        ((90, 2000, 2, 3.0), Kernel("linear"), 768),
        (
            (600, 4, 50, 3.0),
            Kernel("rbf", 0.2),
            768,
        ),  # More machines than one solution buffer holds.
    ],
)
def test_every_route_through_the_solver_ends_at_the_optimum(shape, kernel, memory):
    x, codes = blobs(*shape)
    expansions = fit(x, codes, kernel, 5.0, budget=Budget(2, memory * MIB))
    assert_optimal(expansions, x, codes, 5.0)


@given(
    rows=st.integers(4, 300),
    features=st.integers(1, 6),
    classes=st.integers(2, 4),
    strategy=st.sampled_from(["ovo", "ovr", "thrifty"]),
    name=st.sampled_from(["linear", "poly", "rbf", "sigmoid"]),
    log_c=st.integers(-15, 15),
    log_gamma=st.integers(-15, 1),
    on_a_lattice=st.booleans(),
)
def test_any_small_problem_is_solved(
    rows, features, classes, strategy, name, log_c, log_gamma, on_a_lattice
):
    x, codes = blobs(rows, features, classes, seed=rows)
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    x = x.round() if on_a_lattice else x  # Many duplicates, with conflicting labels.
    c = 2.0**log_c * np.arange(1, classes + 1)
    expansions = fit(x, codes, Kernel(name, 2.0**log_gamma), c, strategy)
    assert_optimal(expansions, x, codes, c, strategy)
    np.testing.assert_allclose(expansions.values(x), decision_values(expansions, x, x), 1e-6, 1e-4)
