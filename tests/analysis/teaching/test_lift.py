import numpy as np
import pytest

import svm_desktop as svm
from svm_desktop.analysis.teaching.lift import UPRIGHT, lifted, lifted_plane, rising
from svm_desktop.data.generators import GeneratorSettings, generate

SQUARE = {"kernel": "poly", "degree": 2, "coef0": 0, "scaling": "none"}


def points(shape):
    table = generate(GeneratorSettings(shape, 120, 0.15, 1))
    return table[["x", "y"]].to_numpy(), table["class"].to_numpy()


@pytest.mark.parametrize("shape", ["circles", "xor", "moons"])
def test_the_explicit_map_with_a_linear_kernel_is_the_polynomial_kernel(shape):
    x, y = points(shape)
    implicit = svm.fit(x, y, gamma=1, **SQUARE)
    explicit = svm.fit(lifted(x), y, kernel="linear", scaling="none")
    fresh = np.random.default_rng(0).uniform(-1.5, 1.5, (200, 2))
    expected = explicit.decision_function(lifted(fresh))
    assert implicit.decision_function(fresh) == pytest.approx(expected, abs=0.02)
    assert lifted_plane(implicit.expansions, 0).w == pytest.approx(
        explicit.expansions.weights(0), abs=0.01
    )


@pytest.mark.parametrize("gamma", [1, 0.3])
def test_the_plane_gives_each_machines_own_values(gamma):
    x, y = points("blobs")
    expansions = svm.fit(x, y, gamma=gamma, **SQUARE).expansions
    for machine, f in enumerate(expansions.values(x).T):
        cut = lifted_plane(expansions, machine)
        assert cut.values(x) == pytest.approx(f, abs=1e-9)
        assert rising(x, 2.5, 1) @ cut.normal(2.5) + cut.b == pytest.approx(f, abs=1e-9)


@pytest.mark.parametrize("shape", ["circles", "xor"])
@pytest.mark.parametrize("level", [-1, 0, 1])
def test_what_is_drawn_lies_on_its_level(shape, level):
    x, y = points(shape)
    model = svm.fit(x, y, gamma=1, **SQUARE)
    cut = lifted_plane(model.expansions, 0)
    curve, corners = np.concatenate(cut.curve(level, 2)), cut.outline(level, 2)
    assert model.decision_function(curve) == pytest.approx(level, abs=1e-8)
    assert len(corners) >= 3
    assert corners @ cut.normal(2) + cut.b == pytest.approx(level, abs=1e-8)
    edges = np.roll(corners, -1, axis=0) - corners
    turns = np.cross(edges, np.roll(edges, -1, axis=0)) @ cut.normal(2)
    assert len(set(np.sign(turns))) == 1


def test_the_picture_is_a_rotation_and_starts_flat():
    assert np.allclose(UPRIGHT @ UPRIGHT.T, np.eye(3))
    assert np.linalg.det(UPRIGHT) ** 2 == pytest.approx(1)
    assert rising(np.array([3.0, 4.0]), 5, 0) == pytest.approx([-0.6, -0.8, 0])
    assert rising(np.array([3.0, 4.0]), 5, 1)[2] == pytest.approx(1)
