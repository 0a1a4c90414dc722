from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from svm_desktop.analysis.picture import slices
from svm_desktop.analysis.picture.categories import categories_of, colour_levels
from svm_desktop.analysis.picture.surface import PixelGrid
from svm_desktop.analysis.teaching.shared_plane import model_surface, shared_slice
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.data.features import read_features
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.project import edits
from svm_desktop.project.starters import sample_project
from svm_desktop.project.state import new_project
from svm_desktop.project.view import ViewSettings
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scene import build_scene

NAMES = [f"{400 + 10 * at} nm" for at in range(12)]
X, Y = NAMES[3], NAMES[4]
GRID = PixelGrid(1, 9, 2, 8, 9, 7)
STEPS = {
    "snv": False,
    "msc": False,
    "log": False,
    "baseline": False,
    "normalise": False,
    "savgol:window=5,order=2,derivative=1": False,
    "pca:components=3": False,
    "select:k=4": True,
    "crop:low=420,high=480": True,
    "cut:low=430,high=430": True,
}
"""Whether each leaves the slice a plane with orthogonal axes, for the fast map."""


def fit_with(*steps, names=(*NAMES, "site"), **settings):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(3, 7, (60, 12)), columns=NAMES)
    table["site"] = random.choice(["lab 10", "lab 2", "lab 1"], 60)
    table["kind"] = np.where(table[X] - table[Y] + (table["site"] == "lab 2") > 0.3, "b", "a")
    project = new_project(table, ColumnRoles("kind", tuple(names)), "made")
    return fit_project(edits.set_settings(project, steps=steps, **settings))


def rows_on(grid, fit, x=X):
    across, up = (values.ravel() for values in np.meshgrid(grid.xs, grid.ys))
    return fit.project.table.loc[[5] * len(up)].assign(**{x: across, Y: up})


@pytest.mark.parametrize("step", STEPS)
def test_a_slice_is_the_real_model_whatever_the_steps(step):
    fit = fit_with(step)
    scene = build_scene(fit, ViewSettings("features", X, Y, held_row=5))
    expected = fit.model.decision_function(rows_on(GRID, fit))
    assert scene.surface(GRID).f.ravel() == pytest.approx(expected, abs=1e-5)
    assert np.ptp(expected) > 0.05
    assert (scene.plane is not None) == STEPS[step]
    table = fit.project.table
    assert scene.positions.tolist() == table[[X, Y]].to_numpy().tolist()
    sliced = table.loc[[5] * len(table)].assign(**{name: table[name].to_numpy() for name in (X, Y)})
    assert scene.agreement == (fit.model.predict(sliced) == fit.model.predict(table)).mean()
    placed = scene.place(fit.x, features=fit.dataset.features)
    assert placed.tolist() == scene.positions.tolist()


@pytest.mark.parametrize(
    ("step", "names", "exact"),
    [("log", (X, Y), True), ("select:k=2", NAMES, True), ("pca:components=2", NAMES, False)],
)
def test_a_picture_is_exact_only_if_its_axes_decide_the_prediction(step, names, exact):
    scene = build_scene(fit_with(step, names=names), ViewSettings("features", X, Y))
    assert scene.exact == exact


@pytest.mark.parametrize("steps", [(), ("snv",)])
def test_a_category_axis_shows_the_model_at_each_category(steps):
    fit, grid = fit_with(*steps), PixelGrid(-0.5, 2.5, 2, 8, 30, 7)
    scene = build_scene(fit, ViewSettings("features", "site", Y, held_row=5))
    sites = np.array(["lab 1", "lab 2", "lab 10"])
    rows = rows_on(grid, fit, "site").assign(site=np.tile(sites.repeat(10), 7))
    assert scene.surface(grid).f.ravel() == pytest.approx(fit.model.decision_function(rows))
    across = scene.positions[:, 0]
    assert sites[np.rint(across).astype(int)].tolist() == fit.project.table["site"].tolist()
    assert len(np.unique(across)) == 60 and np.ptp(across - np.rint(across)) > 0.5


def test_a_costly_slice_is_sampled_coarsely_and_can_be_cancelled(monkeypatch):
    fit, grid = fit_with("snv"), PixelGrid(3, 7, 3, 7, 90, 60)
    scene, counted = build_scene(fit, ViewSettings("features", X, Y, held_row=5)), []
    encode = slices.ColumnSlice.encode
    monkeypatch.setattr(slices, "_SECONDS", 0)
    monkeypatch.setattr(
        slices.ColumnSlice, "encode", lambda s, at, *a: counted.append(len(at)) or encode(s, at, *a)
    )
    expected = fit.model.decision_function(rows_on(grid, fit))
    assert scene.surface(grid).f.ravel() == pytest.approx(expected, abs=0.05)
    assert sum(counted) < 100
    (progress := Progress()).cancel()
    with pytest.raises(Cancelled):
        scene.surface(grid, None, progress)


def test_a_step_that_remembers_rows_does_not_lift_the_time_limit(monkeypatch):
    scene = build_scene(fit_with("snv"), ViewSettings("features", X, Y))
    encode, seen = slices.ColumnSlice.encode, set()

    def remembering(sliced, positions, *rest):
        seen.update(map(tuple, positions))
        return encode(sliced, positions, *rest)

    monkeypatch.setattr(slices.ColumnSlice, "encode", remembering)
    # By this clock a new row takes 3 ms, and a remembered one no time.
    monkeypatch.setattr(slices, "time", SimpleNamespace(perf_counter=lambda: 0.003 * len(seen)))
    for _ in range(4):
        before = len(seen)
        scene.surface(PixelGrid(3, 7, 3, 7, 400, 300))
        assert 0 < 0.003 * (len(seen) - before) < 5


def test_models_with_other_steps_share_a_feature_plane_but_no_principal_plane():
    fit, other = fit_with("snv"), fit_with("log", names=NAMES[2:]).model
    scene = build_scene(fit, ViewSettings("features", X, Y, held_row=5))
    shared = shared_slice(scene.columns, fit.model, other, fit.dataset.features)
    predicted = other.classes[model_surface(other, shared, GRID).classes.ravel()]
    assert predicted.tolist() == other.predict(rows_on(GRID, fit)).tolist()
    plane, alike = build_scene(fit, ViewSettings("principal")).plane, fit_with("snv", C=9).model
    assert shared_slice(plane, fit.model, alike, fit.dataset.features) is plane
    with pytest.raises(InputError, match="feature plane"):
        shared_slice(plane, fit.model, other, fit.dataset.features)


def test_the_principal_plane_takes_any_two_components():
    fit = fit_with("snv", names=NAMES)
    scene, oracle = build_scene(fit, ViewSettings("principal", components=(4, 1))), PCA().fit(fit.x)
    assert np.abs(scene.positions) == pytest.approx(np.abs(oracle.transform(fit.x)[:, [4, 1]]))
    assert f"5 ({100 * oracle.explained_variance_ratio_[4]:.1f}" in scene.titles[0]
    fewer = build_scene(fit_with("pca:components=3"), scene.view)
    assert (fewer.component_count, fewer.view.components) == (3, (0, 1))


def test_a_new_row_of_an_unknown_category_has_no_position():
    project = sample_project("penguins")
    fit = fit_project(project)
    scene = build_scene(fit, replace(ViewSettings(), x="island", y="sex"))
    rows = project.table.iloc[:2].assign(island=["Dream", "Atlantis"], sex=None)
    features = read_features(rows, fit.model.preparation.schema)
    known, unknown = scene.place(fit.model.preparation.transform(features), features=features)
    assert np.rint(known).tolist() == [1, 1] and np.isnan(unknown).all()


@pytest.mark.parametrize(
    "names",
    [("-2", "1", "2.5", "10"), ("< 30", "30 to 100", "≥ 100"), ("a", "B", "run 2", "run 10")],
)
def test_categories_stand_in_reading_order(names):
    found, codes = categories_of(pd.Series([*names[::-1], None]))
    assert (found, codes.tolist()) == (names, [*range(len(names))[::-1], -1])


def test_a_few_whole_numbers_are_categories_and_a_measurement_is_a_scale():
    assert colour_levels(pd.Series([3, 1, 2, 1])).names == ("1", "2", "3")
    scale = colour_levels(pd.Series([0.5, np.nan, 8.5, 2.5]))
    assert (scale.span, scale.levels.tolist()) == ((0.5, 8.5), [0, -1, 31, 8])
    assert len(colour_levels(pd.Series(range(40)), nominal=True).names) == 40
