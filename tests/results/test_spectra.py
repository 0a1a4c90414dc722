import numpy as np
import pandas as pd
import pytest
from scipy.signal import savgol_filter
from sklearn.svm import SVC

from svm_desktop.analysis.picture.curves import Curves, curves_image
from svm_desktop.analysis.picture.surface import PixelGrid
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.project import edits
from svm_desktop.project.starters import sample_project
from svm_desktop.project.state import new_project
from svm_desktop.project.view import first_view, fitted_view, view_kinds
from svm_desktop.results.fit import fit_project
from svm_desktop.results.spectra import measured_spectra, prepared_spectra, weight_bands

FALLING = [f"{1800 - 10.5 * at:g}" for at in range(40)]


def project_of(names=FALLING, **settings):
    values = np.random.default_rng(0).normal(size=(30, len(names)))
    values[::2, 1] += 3
    table = pd.DataFrame(values, columns=names).assign(kind=["a", "b"] * 15)
    project = new_project(table, ColumnRoles("kind", tuple(names)), "made")
    return edits.set_settings(project, **settings)


@pytest.mark.parametrize(
    ("names", "offered", "first"),
    [
        (FALLING, True, True),
        ([f"{900 + 2 * at} nm" for at in range(30)], True, True),
        ([str(at) for at in range(30)], True, False),
        ([str(year) for year in range(2001, 2008)], True, False),
        ([str(gene * 7919 % 1009) for gene in range(1, 60)], True, False),
        ([f"x{at}" for at in range(30)], False, False),
    ],
)
def test_spectra_are_offered_for_numbered_columns_and_come_first_on_an_axis(names, offered, first):
    project = project_of(names)
    assert ("spectra" in view_kinds(project)) == offered
    assert (first_view(project).kind == "spectra") == first
    assert fitted_view(first_view(project), sample_project("iris")).kind != "spectra"


def test_class_means_skip_excluded_rows_and_missing_cells():
    project = edits.set_cells(project_of(), np.array([4]), {FALLING[2]: np.nan})
    project = edits.set_excluded(project, np.array([0, 1, 2]), True)
    spectra, by_class = measured_spectra(project), project.table.iloc[3:].groupby("kind")
    assert spectra.axis.names == tuple(FALLING) and len(spectra.rows) == 30
    assert spectra.means.values == pytest.approx(by_class.mean().to_numpy())
    assert spectra.deviations == pytest.approx(by_class.std().to_numpy())


def test_prepared_spectra_are_unscaled_and_break_at_a_cut():
    steps = ("cut:low=1600,high=1700", "savgol:window=5,order=2,derivative=0", "select:k=3")
    project = project_of(steps=steps)
    spectra, values = prepared_spectra(project), project.table[FALLING].to_numpy()
    parts = [savgol_filter(part, 5, 2) for part in (values[:, :10], values[:, 20:])]
    assert spectra.rows.values == pytest.approx(np.hstack(parts))
    assert spectra.rows.stretches == [slice(0, 10), slice(10, 30)]


def test_a_dragged_range_is_round_and_takes_in_the_same_points():
    axis = measured_spectra(project_of()).axis
    assert axis.positions_within(-1792, -1765) == (1768, 1790)
    assert axis.positions_within(-1798, -1791) is None


def test_weights_are_scikit_learns_at_their_own_positions():
    fit = fit_project(project_of(kernel="linear", steps=("crop:low=1500,high=1795", "select:k=5")))
    bands, oracle = weight_bands(fit, 0), SVC(kernel="linear").fit(fit.x, fit.dataset.target)
    used = np.flatnonzero(bands.bars.values)
    found = dict(zip(-bands.bars.edges[used].mean(axis=1), bands.bars.values[used], strict=True))
    names = map(float, fit.model.preparation.feature_names)
    assert found == pytest.approx(dict(zip(names, oracle.coef_[0], strict=True)), abs=5e-3)
    assert [name for _, name in bands.bars.sides] == ["b", "a"] and found[1789.5] < 0
    assert np.diff(bands.selected).sum() == pytest.approx(5 * 10.5)
    assert (-bands.dropped).tolist() == [[1805.25, 1794.75], [1500.75, 1385.25]]


@pytest.mark.parametrize("columns", [7, 300])
def test_spans_are_the_extremes_of_the_drawn_lines(columns):
    random = np.random.default_rng(1)
    xs, values = np.sort(random.uniform(0, 10, 60)), random.normal(size=(4, 60))
    edges = np.linspace(-1, 11, columns + 1)
    low, high = Curves(xs, values, [slice(0, 25), slice(25, 60)]).spans(edges)
    for column in range(columns):
        left, right = edges[column : column + 2]
        at = np.array([left, right, *xs[(left < xs) & (xs < right)]])
        at = at[((xs[0] <= at) & (at <= xs[24])) | ((xs[25] <= at) & (at <= xs[-1]))]
        seen = np.array([np.interp(at, xs, row) for row in values]) if len(at) else [[np.nan]] * 4
        assert low[:, column] == pytest.approx(np.min(seen, axis=1), nan_ok=True)
        assert high[:, column] == pytest.approx(np.max(seen, axis=1), nan_ok=True)


def test_an_image_keeps_a_lone_spike_mixes_colours_and_bridges_no_gap():
    xs = np.delete(np.arange(1000.0), np.s_[400:600])
    values = np.full((3000, 800), 1.25)
    values[7, 150], values[9] = 9, np.nan
    colours = np.tile([[200, 0, 0], [0, 0, 100]], (1500, 1))
    curves = Curves(xs, values, [slice(0, 400), slice(400, 800)])
    image = curves_image(curves, colours, PixelGrid(0, 1000, 0, 10, 10, 20))
    assert image[17, 0].tolist() == pytest.approx([100, 0, 50, 255], abs=1)
    assert image[3, 1, :3].tolist() == [0, 0, 100] and image[3, 1, 3] > 100
    assert not image[:, 4:6].any() and not image[:16, 2:].any() and not image[19].any()
