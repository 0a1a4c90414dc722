from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svm_desktop.analysis.picture.surface import PixelGrid
from svm_desktop.analysis.teaching.learning_curve import learning_curve
from svm_desktop.analysis.teaching.shared_plane import model_surface, reencoded_plane
from svm_desktop.contracts.errors import InputError
from svm_desktop.data.features import read_features
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.data.splits import Validation
from svm_desktop.project import edits
from svm_desktop.project.starters import generated_project, sample_project
from svm_desktop.project.state import new_project
from svm_desktop.project.view import ViewSettings
from svm_desktop.results.comparison import compare_model, learning_curve_of, spec_of
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scene import build_scene
from svm_desktop.results.scoring import evaluation_plan


def test_a_kept_model_of_other_features_meets_the_same_folds():
    project = sample_project("wine")
    few = project.roles.features[:3]
    kept = spec_of(edits.set_settings(edits.set_features(project, few), C=8, seed=5))
    fit = fit_project(project)
    ours, theirs = (
        compare_model(spec_of(project), fit).held_out,
        compare_model(kept, fit).held_out,
    )
    assert np.array_equal(ours.rows, theirs.rows) and np.array_equal(ours.fold, theirs.fold)
    oracle = make_pipeline(StandardScaler(), SVC(C=8))
    x, y = project.table[list(few)].to_numpy(), fit.dataset.target
    expected = cross_val_predict(oracle, x, y, cv=list(ours.plan.folds))
    assert (theirs.predicted != expected[theirs.rows]).sum() <= 1
    assert kept.summary(spec_of(project)).startswith("3 features, Gaussian, C = 8")


def test_a_kept_model_may_not_read_the_new_label():
    project = sample_project("penguins")
    with pytest.raises(InputError, match="“island”"):
        compare_model(spec_of(project), fit_project(edits.set_label(project, "island")))


@pytest.mark.parametrize("baseline", [None, "logistic", "generative"])
def test_the_learning_curve_ends_at_the_held_out_score(baseline):
    fit = fit_project(sample_project("penguins"))
    entry = spec_of(fit.project, baseline)
    curve = learning_curve_of(entry, fit)
    assert (np.diff(curve.rows) > 0).all() and curve.rows[0] < 15
    assert curve.rows[-1] == pytest.approx(0.8 * len(fit.x))
    assert curve.held_out[-1] == pytest.approx(compare_model(entry, fit).held_out.accuracy)
    assert curve.held_out[0] < curve.held_out[-1]


def test_the_learning_curve_never_trains_on_the_rows_that_score_it():
    project = edits.set_settings(generated_project("moons", 100), gamma=1e5, C=100)
    noise = np.random.default_rng(0).permutation(project.ids)[:50]
    project = edits.relabel(edits.relabel(project, project.ids, "A"), np.sort(noise), "B")
    curve = learning_curve(evaluation_plan(project, project.dataset()), spec_of(project).learner, 0)
    assert (curve.training == 1).all() and curve.held_out.max() < 0.65


def test_a_curve_survives_a_handful_of_rows_that_are_mostly_alike():
    table = pd.DataFrame({"x": [0.0] * 9 + [1, 2, 3], "class": list("aaaaaabbbbbb")})
    project = new_project(table, ColumnRoles("class", ("x",)), "few")
    project = replace(project, validation=Validation("loo"))
    curve = learning_curve_of(spec_of(project), fit_project(project))
    assert len(curve.rows) and np.isfinite(curve.held_out).all()


@pytest.mark.parametrize("kind", ["features", "principal"])
@pytest.mark.parametrize("baseline", [None, "logistic", "generative"])
def test_a_place_on_the_shared_plane_is_the_same_row_for_every_model(kind, baseline):
    project = sample_project("iris")
    names = project.roles.features
    fit = fit_project(edits.set_settings(project, scaling="range"))
    plane = build_scene(fit, ViewSettings(kind, names[2], names[3])).plane
    other = edits.set_settings(edits.set_features(project, names[1:]), scaling="none")
    model = compare_model(spec_of(other, baseline), fit).model
    carried = reencoded_plane(plane, fit.model.preparation, model.preparation)
    ranges = (1, 7, 0, 2.5) if kind == "features" else (-1.5, 1.5, -1, 1)
    surface = model_surface(model, carried, PixelGrid(*ranges, 60, 40))
    cells = np.stack(np.meshgrid(surface.grid.xs, surface.grid.ys), axis=-1).reshape(-1, 2)
    learned = fit.model.preparation.steps[1]
    rows = pd.DataFrame(plane.encode(cells) / learned.factor + learned.centre, columns=names)
    x = model.preparation.transform(read_features(rows, model.preparation.schema))
    assert np.array_equal(surface.classes.ravel(), model.outputs(x).argmax(axis=1))
    assert len(np.unique(surface.classes)) == 3 and surface.boundary
