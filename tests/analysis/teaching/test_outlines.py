"""The Gaussians' ellipses and a tree's boxes, against the rows and scikit-learn's own tree."""

import numpy as np
import pytest

from svm_desktop.analysis.baselines.classifiers import fit_generative
from svm_desktop.analysis.baselines.forests import fit_forest
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.picture.planes import principal_plane
from svm_desktop.analysis.picture.surface import PixelGrid
from svm_desktop.analysis.teaching.outlines import outlines
from svm_desktop.contracts.parameters import Settings

GRID = PixelGrid(-4, 4, -4, 4, 10, 10)


def fitted(fit, width, **options):
    random = np.random.default_rng(0)
    y = np.arange(120) % 2
    x = random.normal(size=(120, width)) @ random.normal(size=(width, width)) + y[:, None]
    dataset = make_dataset(x, y)
    model = fit(dataset, Settings(), **options)
    encoded = model.preparation.transform(dataset.features)
    return model, principal_plane(encoded)[0], encoded, y


@pytest.mark.parametrize("width", [2, 5])
def test_an_ellipse_lies_so_many_deviations_from_its_projected_class(width):
    model, plane, x, y = fitted(fit_generative, width)
    found = outlines(model, plane, GRID)
    assert [outline.code for outline in found] == [0, 0, 1, 1]
    for outline, deviations in zip(found, (1, 2, 1, 2), strict=True):
        placed = plane.project(x[y == outline.code])
        precision = np.linalg.inv(0.99 * np.cov(placed.T, bias=True) + 0.01 * np.eye(2))
        offsets = outline.points - placed.mean(axis=0)
        assert (offsets @ precision * offsets).sum(axis=1) == pytest.approx(deviations**2)


@pytest.mark.parametrize("width", [2, 5])
def test_two_places_share_a_leaf_just_when_no_cut_parts_them(width):
    model, plane, *_ = fitted(fit_forest, width, trees=1)
    (tree,), cuts = model.trees, np.array([each.points for each in outlines(model, plane, GRID)])
    pairs = np.random.default_rng(1).uniform(-4, 4, (2, 500, 2))
    leaves = [tree.apply(plane.encode(places)) for places in pairs]

    def straddle(line, ends):
        along, offsets = line[1] - line[0], ends - line[0]
        sides = along[..., 0] * offsets[..., 1] - along[..., 1] * offsets[..., 0]
        return sides[0] * sides[1] < 0

    paths, walls = pairs[:, :, None], cuts.transpose(1, 0, 2)[:, None]
    parted = (straddle(paths, walls) & straddle(walls, paths)).any(axis=1)
    assert (parted == (leaves[0] != leaves[1])).all() and 0 < parted.mean() < 1
