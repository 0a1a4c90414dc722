from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from svm_desktop.analysis.picture.planes import principal_plane
from svm_desktop.analysis.picture.rows import Role
from svm_desktop.analysis.picture.surface import PixelGrid
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.project import edits
from svm_desktop.project.starters import generated_project, sample_project
from svm_desktop.project.state import new_project
from svm_desktop.project.view import first_view
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scene import build_scene
from svm_desktop.views.canvas.frame import ranges_around


def scene_of(project, **view):
    return build_scene(fit_project(project), replace(first_view(project), **view))


def surface_of(scene):
    return scene.surface(PixelGrid(*ranges_around(scene.positions, scene.view), 41, 29))


@pytest.mark.parametrize("shape", [(60, 5), (8, 40)])
def test_principal_components_are_scikit_learns(shape):
    x = np.random.default_rng(0).normal(size=shape) * np.arange(1, shape[1] + 1) + 50
    (plane, shares), oracle = principal_plane(x), PCA(2).fit(x)
    assert np.abs(plane.project(x)) == pytest.approx(np.abs(oracle.transform(x)))
    assert shares == pytest.approx(oracle.explained_variance_ratio_)


@pytest.mark.parametrize("multiclass", ["ovo", "ovr", "thrifty"])
def test_a_slice_is_the_real_model_with_the_other_features_held(multiclass):
    project = edits.set_settings(sample_project("penguins"), multiclass=multiclass)
    scene = scene_of(project, kind="features", held_row=300)
    surface, view = surface_of(scene), scene.view
    xs, ys = np.meshgrid(surface.grid.xs, surface.grid.ys)
    rows = project.table.loc[[300] * xs.size].assign(**{view.x: xs.ravel(), view.y: ys.ravel()})
    model = scene.fit.model
    assert model.classes[surface.classes.ravel()].tolist() == model.predict(rows).tolist()


def test_agreement_is_the_share_of_rows_on_their_predicted_colour():
    project = sample_project("wine")
    scene = scene_of(project, kind="features")
    table, model = project.table[list(project.roles.features)], scene.fit.model
    others = table.columns.drop([scene.view.x, scene.view.y])
    sliced = table.assign(**table[others].median())
    assert not scene.exact
    assert scene.agreement == (model.predict(sliced) == model.predict(table)).mean() < 1
    assert scene_of(generated_project("xor")).exact


@pytest.mark.parametrize("kind", ["features", "principal"])
@pytest.mark.parametrize(("size", "seed"), [(80, 0), (300, 1), (1000, 2)])
@pytest.mark.parametrize(("depth", "drawn"), [(0.003, True), (2.5, False)])
def test_a_slice_has_a_margin_only_if_it_agrees_with_the_rows(kind, size, seed, depth, drawn):
    random = np.random.default_rng(seed)
    ill = np.arange(size) % 2 == 1
    table = pd.DataFrame(random.normal(size=(size, 3)) * [6, 5, depth], columns=["u", "v", "w"])
    table["u"] += 12 * ill
    table["kind"] = np.where(ill, "ill", "well")
    project = new_project(table, ColumnRoles("kind", ("u", "v", "w")), "cloud")
    if not drawn:  # The classes now lie either side of the plane, and far from it.
        table = table.assign(u=table["u"] - 12 * ill, w=table["w"] / 10 + np.where(ill, 3, -3))
        project = replace(project, raw_table=table)
    project = edits.set_settings(project, scaling="none", kernel="linear")
    scene = scene_of(project, kind=kind, x="u", y="v")
    assert scene.is_slice
    assert ("margins" in scene.layers) == drawn


def test_margin_agreement_is_the_share_of_the_class_that_a_slice_misplaces_most():
    project = sample_project("breast_cancer")
    scene = scene_of(project, kind="features")
    table, model = project.table[list(project.roles.features)], scene.fit.model
    sliced = table.assign(**table[table.columns.drop([scene.view.x, scene.view.y])].median())
    drawn = np.abs(model.decision_function(sliced))
    true = model.decision_function(table) * np.where(project.colours == 1, 1, -1)
    free = np.abs(true - 1) < 2e-3
    right = np.where(free, np.abs(drawn - 1) <= 0.25, (drawn > 1) == (true > 1))
    shares = [right[(project.colours == colour) & (true > 0)].mean() for colour in (0, 1)]
    assert scene.margin_agreement == pytest.approx(min(shares), abs=0.01)


@pytest.mark.parametrize("kind", ["features", "principal", "margin"])
def test_new_rows_are_placed_as_the_training_rows_are(kind):
    scene = scene_of(sample_project("iris"), kind=kind)
    features = scene.fit.dataset.features.take(np.arange(0, 150, 7))
    assert scene.place(scene.fit.x[::7], features=features) == pytest.approx(scene.positions[::7])


def test_with_many_classes_a_row_is_a_support_vector_if_any_machine_has_it():
    fit = fit_project(edits.set_excluded(sample_project("wine"), np.arange(5), True))
    assert np.flatnonzero(fit.rows.is_support).tolist() == sorted(fit.model.support)
    assert (fit.rows.role[:5] == Role.UNUSED).all()
    assert np.abs(fit.rows.f[fit.rows.role == Role.FREE]) == pytest.approx(1, abs=2e-3)


def test_a_warm_start_after_edits_ends_where_a_cold_one_does():
    project = generated_project("blobs", 90, noise=0.6)
    before = fit_project(project)
    edited = edits.delete_rows(project, before.model.support[:6])
    edited = edits.relabel(edited, before.model.support[6:9], "A")
    edited = edits.add_rows(edited, 2, {"x": [0, 1], "y": [0, 1], "class": "C"})
    edited = edits.set_settings(edited, C=0.3)
    warm, cold = fit_project(edited, before), fit_project(edited)
    assert warm.model.expansions.values(cold.x) == pytest.approx(
        cold.model.expansions.values(cold.x), abs=5e-3
    )


@pytest.mark.parametrize("kind", ["features", "principal", "margin"])
@pytest.mark.parametrize("second", [None, 7.0, np.nan])
def test_one_useful_feature_can_be_drawn(kind, second):
    table = pd.DataFrame({"t": 1.7e9 + np.arange(20.0), "kind": ["a"] * 9 + ["b"] * 11})
    table = table if second is None else table.assign(other=second)
    roles = ColumnRoles("kind", tuple(table.columns.drop("kind")))
    surface = surface_of(scene_of(new_project(table, roles, "one"), kind=kind))
    through_the_rows = surface.classes[len(surface.classes) // 2]
    assert sorted(through_the_rows[[2, -3]]) == [0, 1]
