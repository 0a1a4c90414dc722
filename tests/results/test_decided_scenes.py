"""The picture of a threshold and a confidence agrees with what the model answers."""

import numpy as np
import pandas as pd
import pytest

from svm_desktop.analysis.decision_rule import is_uncertain
from svm_desktop.analysis.picture.surface import PixelGrid
from svm_desktop.project import edits
from svm_desktop.project.view import ViewSettings
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scene import build_scene
from tests.datasets import noise_table
from tests.results.test_advice import project_of

GRID = PixelGrid(-3, 4, -3, 4, 61, 47)
PLANE = ViewSettings("features", "x1", "x2")


def fitted(project, **settings):
    return fit_project(edits.set_settings(project, **settings))


@pytest.mark.parametrize(
    ("sizes", "settings"),
    [
        ((90, 60), {"positive": "b", "min_sensitivity": 0.95, "confidence": 0.9}),
        ((90, 60), {"positive": "a", "min_specificity": 0.3, "confidence": 0.6}),
        ((90, 60), {"confidence": 0.55, "multiclass": "ovr"}),
        ((50, 50, 50), {"confidence": 0.9}),
    ],
)
def test_each_cell_has_the_class_and_the_doubt_of_a_row_there(sizes, settings):
    fit = fitted(project_of(*noise_table(sizes, columns=2, apart=1.5)), **settings)
    surface, model = build_scene(fit, PLANE).surface(GRID), fit.model
    x, y = np.meshgrid(GRID.xs, GRID.ys)
    rows = pd.DataFrame({"x1": x.ravel(), "x2": y.ravel()})
    codes = np.searchsorted(model.classes, model.predict(rows))
    assert (surface.classes.ravel() == codes).all()
    doubtful = is_uncertain(model.predict_set(rows), codes)
    assert 0 < doubtful.mean() < 1 and (surface.uncertain.ravel() == doubtful).all()
    if "positive" in settings:
        line = pd.DataFrame(np.concatenate(surface.threshold), columns=["x1", "x2"])
        assert model.decision_function(line) == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("view", [PLANE, ViewSettings("principal"), ViewSettings("margin")])
@pytest.mark.parametrize("wish", [0.6, None])
def test_a_scene_that_is_decided_anew_equals_a_fresh_one(view, wish):
    project = project_of(*noise_table((90, 60), apart=1.5))
    first = fitted(project, positive="b", min_sensitivity=0.95, confidence=0.9)
    other = first.for_project(
        edits.set_settings(first.project, min_sensitivity=wish, confidence=wish)
    )
    before, fresh = build_scene(first, view), build_scene(other, view)
    scene = before.redecided(other)
    surface, expected = scene.decided(before.surface(GRID)), fresh.surface(GRID)
    assert scene.agreement == fresh.agreement
    assert np.array_equal(surface.classes, expected.classes)
    assert np.array_equal(surface.uncertain, expected.uncertain)
    assert (surface.threshold is None) == (wish is None)
    assert before.redecided(fitted(first.project, C=4)) is None


def test_the_band_of_a_curve_is_the_interval():
    X, _ = noise_table((120,), columns=1)
    project = project_of(X, np.sin(2 * X["x1"]).rename("height") + X["x1"].to_numpy()[::-1] / 5)
    fit = fitted(edits.set_task(project, "regression"), confidence=0.9)
    surface = build_scene(fit, ViewSettings("curve", "x1")).surface(GRID)
    edges = np.column_stack([line[:, 1] for line in surface.uncertain_edges])
    assert edges == pytest.approx(
        fit.model.predict_interval(pd.DataFrame({"x1": GRID.xs})), abs=1e-4
    )
