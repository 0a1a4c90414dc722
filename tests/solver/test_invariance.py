"""What must not change a model: order, names, threads, idle rows and the starting point."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svm_desktop.contracts.budget import Budget
from svm_desktop.solver import Kernel, OverlapError, WarmStart
from tests.solver.oracle import assert_optimal, blobs, fit, strategy_of

GAUSSIAN = Kernel("rbf", 0.5)
PLANE = np.random.default_rng(1).uniform(-6, 6, size=(4000, 2))


def regions(x, codes, kernel, c, strategy):
    return strategy_of(codes, strategy).classify(fit(x, codes, kernel, c, strategy).values(PLANE))


@pytest.mark.parametrize("strategy", ["ovo", "ovr"])
@pytest.mark.parametrize("kernel", [GAUSSIAN, Kernel("linear"), Kernel("sigmoid", 0.3)])
@pytest.mark.parametrize("c", [1e-4, 10])
def test_renaming_classes_and_reordering_rows_changes_no_region(strategy, kernel, c):
    x, codes = blobs(403, classes=5)
    names, order = np.array([3, 0, 4, 1, 2]), np.random.default_rng(2).permutation(len(x))
    changed = regions(x[order], names[codes[order]], kernel, c, strategy)
    assert np.array_equal(changed, names[regions(x, codes, kernel, c, strategy)])


@pytest.mark.parametrize("name", ["linear", "poly", "rbf", "sigmoid"])
def test_a_row_alone_gets_the_values_that_it_gets_in_a_batch(name):
    x, codes = blobs(300, 21, classes=3)
    expansions = fit(x, codes, Kernel(name, 0.05))
    alone = np.vstack([expansions.values(row[None]) for row in x[:40]])
    assert np.array_equal(alone, expansions.values(np.asfortranarray(x))[:40])
    assert expansions.values(x[:0]).shape == (0, 3)


@pytest.mark.parametrize("shape", [(6000, 2), (1500, 2, 6)])
def test_threads_and_other_fits_at_the_same_time_change_nothing(shape):
    x, codes = blobs(*shape, distance=3)

    def values(threads):
        return fit(x, codes, GAUSSIAN, budget=Budget(threads)).values(PLANE)

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(values, [1, 2, 3, 5])
    assert all(np.array_equal(first, other) for other in others)


def test_rows_with_no_multiplier_can_be_removed_or_dragged():
    x, codes = blobs(300)
    whole = fit(x, codes, GAUSSIAN, tolerance=1e-9)
    assert not whole.machines[0].bounded.all()
    reduced = fit(x[whole.support], codes[whole.support], GAUSSIAN, tolerance=1e-9)
    np.testing.assert_allclose(reduced.values(PLANE), whole.values(PLANE), atol=1e-6)

    x[((2 * codes - 1) * whole.values(x)[:, 0]).argmax()] += 0.02
    dragged = fit(x, codes, GAUSSIAN, start=WarmStart(whole, np.arange(len(x))))
    assert dragged.machines[0].steps == 0
    np.testing.assert_allclose(dragged.values(PLANE), whole.values(PLANE), atol=1e-8)


def test_a_warm_start_saves_steps():
    x, codes = blobs(600, classes=3)
    old = fit(x, codes, GAUSSIAN)
    x[old.support[0]] += 0.05
    start = WarmStart(old, np.arange(len(x))[::-1])
    warm, cold = (fit(x[::-1], codes[::-1], GAUSSIAN, start=s) for s in (start, None))
    assert sum(m.steps for m in warm.machines) < sum(m.steps for m in cold.machines) / 3


@given(
    seed=st.integers(0, 1000),
    name=st.sampled_from(["linear", "rbf", "poly"]),
    strategy=st.sampled_from(["ovo", "ovr"]),
    log_cs=st.tuples(st.integers(-8, 12), st.integers(-8, 12)),
    gamma=st.sampled_from([0.01, 0.3, 0.5, 1.0]),
)
def test_a_warm_start_survives_any_edit(seed, name, strategy, log_cs, gamma):
    random = np.random.default_rng(seed)
    x, codes = blobs(260, classes=3, seed=seed)
    x /= x.std()
    old = fit(x[:230], codes[:230], Kernel(name, 0.5), 2.0 ** log_cs[0], strategy)
    kept = random.permutation(260)[: random.integers(40, 260)]
    places = np.full(260, -1)
    places[kept] = np.arange(len(kept))
    x, codes = x[kept], codes[kept]
    x[:5] += 1
    codes[:9] = np.arange(9) % 3
    c = 2.0 ** log_cs[1] * random.uniform(0.5, 2, size=3)
    new = fit(x, codes, Kernel(name, gamma), c, strategy, start=WarmStart(old, places[:230]))
    assert_optimal(new, x, codes, c, strategy)


def test_a_warm_start_neither_hides_nor_invents_an_overlap():
    x, codes = blobs(100, distance=12)
    rows, linear = np.arange(100), Kernel("linear")
    hard = fit(x, codes, linear, np.inf)
    mixed = np.where(rows < 10, 1 - codes, codes)
    with pytest.raises(OverlapError):
        fit(x, mixed, linear, np.inf, start=WarmStart(hard, rows))
    start = WarmStart(fit(x, mixed, linear, 1e12), rows)
    assert_optimal(fit(x, codes, linear, np.inf, start=start), x, codes, np.inf)
