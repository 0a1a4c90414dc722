from itertools import islice, pairwise

import numpy as np
import pytest

from svm_desktop.solver import Kernel, smo_steps
from tests.solver.oracle import blobs, fit, kernel_values


def steps_for(x, codes, kernel, penalties, tolerance=1e-3):
    k = kernel_values(kernel, x, x)
    return list(islice(smo_steps(k, 2.0 * codes - 1, penalties[codes], tolerance), 50_000))


@pytest.mark.parametrize("kernel", [Kernel("linear"), Kernel("poly", 0.2), Kernel("rbf", 0.5)])
@pytest.mark.parametrize(("distance", "c"), [(2, 0.01), (2, 3.0), (9, np.inf)])
def test_the_textbook_and_the_compiled_solver_reach_the_same_optimum(kernel, distance, c):
    x, codes = blobs(60, distance=distance)
    x -= x.mean(axis=0)
    penalties = c * np.array([1.0, 2.0])
    last = steps_for(x, codes, kernel, penalties, 1e-7)[-1]
    fast = fit(x, codes, kernel, penalties, tolerance=1e-7)
    assert last.converged
    assert last.dual == pytest.approx(fast.machines[0].dual, rel=1e-8)
    assert last.primal == pytest.approx(last.dual, rel=1e-5)
    np.testing.assert_allclose(last.f, fast.values(x)[:, 0], atol=1e-4)


def test_each_step_moves_one_pair_along_its_segment_and_raises_the_dual():
    x, codes = blobs(60)
    y = 2 * codes - 1
    for earlier, step in pairwise(steps_for(x, codes, Kernel("rbf", 0.5), np.array([1.0, 3.0]))):
        pair = list(step.pair)
        assert set(np.flatnonzero(step.alpha != earlier.alpha)) == set(pair)
        assert (step.before, step.after) == (tuple(earlier.alpha[pair]), tuple(step.alpha[pair]))
        assert earlier.dual < step.dual <= step.primal
        for point in (*step.segment, step.unclipped, step.after):
            assert y[pair] @ point == pytest.approx(y[pair] @ step.before, abs=1e-12)
        for end in np.array(step.segment):  # Each end touches a bound, from inside the box.
            assert min(*end, *(step.box - end)) == pytest.approx(0, abs=1e-12)
        ends = np.sort(step.segment, axis=0)
        np.testing.assert_allclose(step.after, np.clip(step.unclipped, *ends), atol=1e-12)
