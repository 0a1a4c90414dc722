import numpy as np
import pytest

from svm_desktop.solver import Kernel
from svm_desktop.solver.kernels import plane
from tests.solver.oracle import blobs, decision_values, fit

ACROSS, UP = np.array([2.0, 0, 1, 0]), np.array([-0.1, 0.3, 0.2, 0])
XS, YS = np.linspace(-1, 2, 21), np.linspace(-6, 3, 13)


def compare(expansions, x, origin, across, up, xs=XS, ys=YS):
    pixels = origin + xs[:, None] * across + ys[:, None, None] * up
    expected = decision_values(expansions, x, pixels.reshape(-1, 4)).T.reshape(-1, len(ys), len(xs))
    maps = plane.plane_values(expansions, origin, across, up, xs, ys)
    np.testing.assert_allclose(maps, expected, rtol=1e-8, atol=1e-9)
    return maps


@pytest.mark.parametrize(
    "kernel",
    [
        Kernel("linear"),
        Kernel("poly", 0.2, 4, -0.5),
        Kernel("poly", 0.01, 15),
        Kernel("rbf", 0.4),
        Kernel("sigmoid", 0.1),
    ],
)
@pytest.mark.parametrize(("classes", "strategy"), [(2, "ovo"), (4, "ovo"), (3, "ovr")])
def test_a_map_holds_the_models_values_at_its_pixels(kernel, classes, strategy):
    x, codes = blobs(120, 4, classes)
    expansions = fit(x, codes, kernel, strategy=strategy)
    compare(expansions, x, x[0], ACROSS, UP)
    compare(expansions, x, x[0], ACROSS, 0 * UP, ys=YS[:1])


def test_a_narrow_gaussian_far_from_the_origin_keeps_its_spikes():
    x, codes = blobs(60, 4)
    x += 1000
    expansions = fit(x, codes, Kernel("rbf", 2.0**15))
    maps = compare(expansions, x, x[0] - 50 * ACROSS, ACROSS, UP, 50 + XS / 200, YS / 100)
    assert np.ptp(maps) > 0.5


def test_a_map_made_in_several_parts_has_no_seams(monkeypatch):
    monkeypatch.setattr(plane, "_ROW_FACTORS", 1)
    x, codes = blobs(120, 4, 3)
    compare(fit(x, codes, Kernel("rbf", 0.4)), x, x[0], ACROSS, UP)
