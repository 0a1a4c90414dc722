"""Pictures of a predicted number and of a detector, against the model's own answers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from svm_desktop.analysis.picture.rows import Role
from svm_desktop.analysis.picture.surface import PixelGrid
from svm_desktop.project import edits
from svm_desktop.project.starters import generated_project, sample_project
from svm_desktop.project.view import ViewSettings, first_view, fitted_view, view_kinds
from svm_desktop.results.captions import caption
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scene import build_scene
from svm_desktop.results.spectra import Bars


def scene_of(project, **view):
    return build_scene(
        fit_project(project), fitted_view(replace(first_view(project), **view), project)
    )


def grid_around(scene):
    (left, bottom), (right, top) = scene.positions.min(axis=0), scene.positions.max(axis=0)
    return PixelGrid(left, right, bottom, top, 90, 70)


def rows_at(project, row, **columns):
    count = len(next(iter(columns.values())))
    return project.table.loc[[row] * count].assign(**columns)


@pytest.mark.parametrize(("scaling", "epsilon"), [("standard", 0.2), ("none", 6)])
def test_the_curve_is_the_prediction_and_the_tube_is_epsilon_in_the_targets_unit(scaling, epsilon):
    project = generated_project("wave", 80)
    project = edits.set_cells(project, project.ids, {"y": 300 + 40 * project.table["y"]})
    scene = scene_of(edits.set_settings(project, scaling=scaling, C=50, gamma=3, epsilon=epsilon))
    surface, model, y = scene.surface(grid_around(scene)), scene.fit.model, project.table["y"]
    radius = epsilon * (y.std(ddof=0) if scaling == "standard" else 1)
    xs, curve = surface.boundary[0].T
    assert scene.exact and np.array_equal(scene.positions, project.table[["x", "y"]])
    assert curve == pytest.approx(model.predict(pd.DataFrame({"x": xs})), abs=1e-3)
    for edge, side in zip(surface.margins, (-1, 1), strict=True):
        assert edge[:, 1] - curve == pytest.approx(side * radius)
    errors, roles = np.abs(y - model.predict(project.table)) / radius, scene.rows.role
    assert errors[roles == Role.FREE].to_numpy() == pytest.approx(1, abs=0.02)
    assert errors[roles == Role.OUTSIDE].max() < 1.02 and errors[roles == Role.INSIDE].min() > 0.98


@pytest.mark.parametrize("steps", [(), ("snv",)])
def test_a_wider_models_map_and_curve_are_its_predictions_on_the_slice(steps):
    project = edits.set_settings(sample_project("diabetes"), steps=steps)
    scene = scene_of(project, kind="features", held_row=7)
    model, view, surface = scene.fit.model, scene.view, scene.surface(grid := grid_around(scene))
    xs, ys = (each.ravel() for each in np.meshgrid(grid.xs, grid.ys))
    truth = model.predict(rows_at(project, 7, **{view.x: xs, view.y: ys}))
    assert surface.f.ravel() == pytest.approx(truth, abs=1)
    assert sum(map(bool, surface.contours.values())) >= 3
    for level, lines in surface.contours.items():
        for xs, ys in map(np.transpose, lines):
            on_line = model.predict(rows_at(project, 7, **{view.x: xs, view.y: ys}))
            assert on_line == pytest.approx(level, abs=1)

    scene = build_scene(scene.fit, replace(view, kind="curve"))
    xs, curve = scene.surface(grid_around(scene)).boundary[0].T
    assert curve == pytest.approx(model.predict(rows_at(project, 7, **{view.x: xs})), abs=1)
    drawn = model.predict(rows_at(project, 7, **{view.x: project.table[view.x].to_numpy()}))
    gap = np.sqrt(np.mean((drawn - model.predict(project.table)) ** 2))
    assert scene.misplacement == pytest.approx(gap) and "margins" not in scene.layers
    assert "as in row 8" in caption(scene) and "tube" not in caption(scene)


def test_the_residual_view_places_every_row_that_has_a_target():
    project = sample_project("diabetes")
    project = edits.set_excluded(project, project.ids[:1], True)
    project = edits.set_cells(project, project.ids[1:2], {"progression": None})
    scene = scene_of(project, kind="margin")
    predicted = scene.fit.model.predict(project.table)
    expected = np.column_stack([predicted, project.table["progression"] - predicted])
    expected[1] = np.nan
    assert scene.positions == pytest.approx(expected, nan_ok=True)


def test_a_detectors_region_and_marks_are_its_own_verdicts():
    project = generated_project("strays")
    scene = scene_of(project)
    model, surface, rows = scene.fit.model, scene.surface(grid := grid_around(scene)), scene.rows
    xs, ys = (each.ravel() for each in np.meshgrid(grid.xs, grid.ys))
    f = model.decision_function(pd.DataFrame({"x": xs, "y": ys}))
    assert surface.f.ravel() == pytest.approx(f, abs=1e-4)
    assert min(surface.contours) < 0 < max(surface.contours)
    for level, lines in {0: surface.boundary, **surface.contours}.items():
        for line in lines:
            on_line = model.decision_function(pd.DataFrame(line, columns=["x", "y"]))
            assert on_line == pytest.approx(level, abs=0.01 * np.ptp(f))
    clear = rows.role != Role.FREE
    assert np.array_equal(rows.flagged, (model.predict(project.table) < 0) & clear)
    assert 0 < rows.flagged[model.training_rows].mean() <= project.settings.nu


def test_a_view_that_does_not_suit_the_task_falls_back():
    wave, moons = generated_project("wave"), generated_project("moons")
    assert list(view_kinds(wave).values()) == ["Curve", "Residual view"]
    assert fitted_view(ViewSettings("principal"), wave).kind == "curve"
    assert fitted_view(ViewSettings("curve"), moons).kind == "features"
    assert build_scene(fit_project(moons), ViewSettings("curve", "x")) is None


def test_only_bands_that_stand_out_from_the_noise_are_clear():
    values, spread = np.random.default_rng(0).normal(size=100), np.full(100, 0.5)
    values[[20, 60]], spread[60] = 8, 9
    assert np.flatnonzero(Bars("", np.empty((100, 2)), values, spread).clear).tolist() == [20]
