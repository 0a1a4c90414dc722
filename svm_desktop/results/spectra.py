"""A project's spectra as they are drawn: measured or prepared, and what a model makes of them."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from svm_desktop.analysis.evaluation.importance import Importance
from svm_desktop.analysis.explaining.contributions import Contributions
from svm_desktop.analysis.picture.categories import thirds
from svm_desktop.analysis.picture.curves import Curves
from svm_desktop.analysis.preparation.preparer import Preparer
from svm_desktop.analysis.tasks.classification import Classification
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.steps import parse_step
from svm_desktop.data.features import Features, read_features
from svm_desktop.data.labels import NO_LABEL
from svm_desktop.data.spectra import Spectrum, find_spectrum, stretches_between
from svm_desktop.project.state import Project
from svm_desktop.results.fit import Fit
from svm_desktop.results.row_labels import is_trained_on, marker_colours, target_numbers
from svm_desktop.results.weights import linear_weights, response_name, response_sides

_QUANTITIES = {
    **dict.fromkeys(("nm", "μm", "um"), "wavelength"),
    **dict.fromkeys(("cm-1", "cm^-1", "cm⁻¹", "/cm", "1/cm"), "wavenumber"),
    "ppm": "chemical shift",
}


@dataclass(frozen=True, eq=False)
class SpectralAxis:
    """A spectrum's points from left to right, which is the way that the file runs.

    A point is drawn at x = `sign` × its position, so that x always ascends.
    """

    spectrum: Spectrum

    @property
    def sign(self) -> int:
        return -1 if self.spectrum.descending else 1

    @property
    def title(self) -> str:
        unit = self.spectrum.unit
        return f"{_QUANTITIES.get(unit.casefold(), 'position')} ({unit})" if unit else "position"

    @cached_property
    def names(self) -> tuple[str, ...]:
        return self.spectrum.names[:: self.sign]

    @cached_property
    def xs(self) -> Floats:
        return self.sign * self.spectrum.positions[:: self.sign]

    @cached_property
    def stretches(self) -> list[slice]:
        breaks, count = self.spectrum.breaks, len(self.spectrum)
        return stretches_between(breaks if self.sign > 0 else count - breaks[::-1], count)

    @cached_property
    def edges(self) -> Floats:
        """(points, 2): each point reaches halfway to its neighbours, but not into a gap."""
        gaps = np.diff(self.xs)
        usual = float(np.median(gaps)) if len(gaps) else 1.0
        gaps[[stretch.stop - 1 for stretch in self.stretches[:-1]]] = usual
        halves = np.concatenate([[usual], gaps, [usual]]) / 2
        return np.column_stack([self.xs - halves[:-1], self.xs + halves[1:]])

    def curves(self, numbers: Floats) -> Curves:
        """Of rows whose columns are those that the spectrum was found among."""
        values = numbers.take(self.spectrum.columns[:: self.sign], axis=1)
        return Curves(self.xs, values, self.stretches)

    def has(self, names: Collection[str]) -> Bools:
        chosen = set(names)
        return np.array([name in chosen for name in self.names], dtype=bool)

    def ranges(self, chosen: Bools) -> Floats:
        """(ranges, 2): from where to where each unbroken run of chosen points reaches."""
        joined = chosen[1:] & chosen[:-1]
        joined[[stretch.stop - 1 for stretch in self.stretches[:-1]]] = False
        firsts, lasts = chosen & ~np.append(False, joined), chosen & ~np.append(joined, False)
        return np.column_stack([self.edges[firsts, 0], self.edges[lasts, 1]])

    def positions_within(self, left: float, right: float) -> tuple[float, float] | None:
        """Round positions that take in just the points in a range of x, if it has any."""
        positions = self.spectrum.positions
        inside = (left <= self.sign * positions) & (self.sign * positions <= right)
        if not inside.any():
            return None
        first, last = positions[inside][[0, -1]].tolist()
        for digits in range(10):
            low = math.floor(first * 10**digits) / 10**digits
            high = math.ceil(last * 10**digits) / 10**digits
            if low < high and (((low <= positions) & (positions <= high)) == inside).all():
                return low, high
        return first, last

    def nearest(self, x: float) -> int:
        return int(np.abs(self.xs - x).argmin())


@dataclass(frozen=True, eq=False)
class Spectra:
    """`rows` has a curve for each row of the project's table.

    `means` and `deviations` (SD) are of the training rows of each class in `colours`, which are
    places in the palette or, for a numeric target, its thirds from 0. `extremes` are the least and
    the greatest of all rows at each point.
    """

    project: Project
    axis: SpectralAxis
    rows: Curves
    colours: Ints
    means: Curves
    deviations: Floats
    extremes: Floats


def spectral_steps(project: Project) -> list[str]:
    """The steps that act on the measured columns."""
    return [text for text in project.settings.steps if not parse_step(text).kind.after_scaling]


def measured_spectra(project: Project, progress: Progress = SILENT) -> Spectra:
    return _spectra(project, _features(project), progress)


def prepared_spectra(project: Project, progress: Progress = SILENT) -> Spectra:
    """After the steps on the measured columns, as the training rows teach them, but unscaled."""
    features, training = _features(project), _training_rows(project)
    taught = features if training.all() else features.take(training)
    task, target = Classification.from_column(np.zeros(len(taught)))  # These steps see no label.
    preparer = Preparer(taught, task, target, None if taught is features else features)
    prepared = preparer.before_scaling(project.settings, progress.part(0, 0.9))
    return _spectra(project, prepared, progress.part(0.9, 1))


def _features(project: Project) -> Features:
    return read_features(project.table[list(project.roles.features)])


def _training_rows(project: Project) -> Bools:
    """Every row, in a table that has none to train on."""
    training = is_trained_on(project)
    return training if training.any() else ~training


def _axis(project: Project, features: Features) -> SpectralAxis:
    spectrum = find_spectrum(project.roles.features)
    if spectrum is None or not len(spectrum := spectrum.among(features.schema.numeric)):
        raise InputError("No numeric column that is named by a number is in use.")
    return SpectralAxis(spectrum)


def row_kinds(project: Project) -> Ints:
    """Which mean spectrum each row counts towards: its class's, or its third's by the target."""
    if project.has_numeric_target:
        return thirds(np.where(project.is_excluded, np.nan, target_numbers(project)))
    return marker_colours(project)


def _spectra(project: Project, features: Features, progress: Progress) -> Spectra:
    axis, kinds = _axis(project, features), row_kinds(project)
    training = (kinds != NO_LABEL) & ~project.is_excluded
    training = training if training.any() else ~training
    rows, colours = axis.curves(features.numbers), np.unique(kinds[training])
    means, deviations = np.empty((2, len(colours), len(axis.xs)))
    for at, colour in enumerate(colours):
        progress.report(at / len(colours))
        values = rows.values[training & (kinds == colour)]
        known = ~np.isnan(values)
        counts = known.sum(axis=0)
        with np.errstate(all="ignore"):
            means[at] = values.sum(axis=0, where=known) / counts
            squares = np.square(values - means[at]).sum(axis=0, where=known)
            deviations[at] = np.sqrt(squares / np.maximum(counts - 1, 1))
    extremes = np.stack([f.reduce(rows.values, initial=np.nan) for f in (np.fmin, np.fmax)])
    mean_curves = Curves(axis.xs, means, axis.stretches)
    return Spectra(project, axis, rows, colours, mean_curves, deviations, extremes)


@dataclass(frozen=True, eq=False)
class Bars:
    """A value for each of some ranges of the axis; `edges` is (bars, 2).

    `sides` are the classes that a positive and a negative value speak for: a place in the
    palette, or -1 for the rest, and a name.
    """

    title: str
    edges: Floats
    values: Floats
    spread: Floats | None = None
    sides: tuple[tuple[int, str], ...] = ()

    @property
    def clear(self) -> Bools:
        """Which bars stand out from 0. Of n that are only noise, the highest reaches √(2 ln n) SD.

        A bar with no `spread` is exact. The noise is its own spread or, where that is larger,
        the depth of the bars below 0, which chance alone explains.
        """
        if self.spread is None:
            return self.values != 0
        below = self.values[self.values < 0]
        chance = np.sqrt(np.mean(below**2)) if len(below) else 0.0
        reach = math.sqrt(2 * math.log(max(len(self.values), 2)))
        return self.values > np.maximum(self.spread, reach * chance)


@dataclass(frozen=True, eq=False)
class Bands:
    """What a model makes of each part of the spectrum.

    `dropped` are the ranges that `crop` and `cut` leave out, and `selected` those that `select`
    keeps; there are none without that step.
    """

    name: str
    caption: str
    axis: SpectralAxis
    mean: Curves
    dropped: Floats
    selected: Floats
    bars: Bars | None

    def table(self) -> pd.DataFrame:
        """A row for each bar or, without bars, for each point of the mean spectrum."""
        axis, bars = self.axis, self.bars
        if bars is None:
            selected = np.searchsorted(self.selected.ravel(), axis.xs) % 2
            mean = self.mean.values[0]
            return pd.DataFrame(
                {axis.title: axis.sign * axis.xs, "mean": mean, "selected": selected}
            )
        firsts, ends = np.searchsorted(axis.xs, bars.edges).T
        columns = {
            f"first {axis.title}": axis.sign * axis.xs[firsts],
            f"last {axis.title}": axis.sign * axis.xs[ends - 1],
            bars.title: bars.values,
        }
        return pd.DataFrame(columns | ({} if bars.spread is None else {"SD": bars.spread}))


def selected_bands(fit: Fit) -> Bands:
    return _bands(fit, "Selected bands", "", None)


def importance_bands(fit: Fit, importance: Importance) -> Bands:
    axis = _axis(fit.project, fit.dataset.features)
    found, edges = _edges(axis, importance.bands)
    drop, spread = (importance.scale * v[found] for v in (importance.drop, importance.spread))
    beyond = f", beyond the cost of taking it from a row {importance.alike}" * importance.spectral
    caption = (
        f"A bar is what the model loses on held-out rows when that band is shuffled{beyond}. "
        "A whisker is the standard deviation over the shuffles."
    )
    return _bands(fit, "Importance of bands", caption, Bars(importance.title, edges, drop, spread))


def weight_bands(fit: Fit, machine: int | None) -> Bands:
    """Of a linear model. With no one machine, the mean size of all their weights."""
    machines = range(len(fit.model.expansions.machines)) if machine is None else [machine]
    weights = [linear_weights(fit, at) for at in machines]
    first = weights[0]
    values, title, sides, caption = first.values, first.title, first.sides, first.caption
    if machine is None:
        values = np.abs([each.values for each in weights]).mean(axis=0)
        title = "mean size of the weights"
        caption = (
            f"A bar is the mean size of the {len(weights)} machines' weights on each column, "
            "after the steps and the scaling."
        )
    found, edges = _edges(_axis(fit.project, fit.dataset.features), [(n,) for n in first.names])
    bars = Bars(title, edges, values[found], sides=() if machine is None else sides)
    return _bands(fit, "Weights of bands", caption, bars)


def contribution_bands(fit: Fit, shares: Contributions, caption: str) -> Bands:
    found, edges = _edges(_axis(fit.project, fit.dataset.features), shares.bands)
    sides = response_sides(fit, shares.response.machine)
    bars = Bars(f"contribution to {response_name(fit)}", edges, shares.values[found], sides=sides)
    return _bands(fit, "Contributions of bands", caption, bars)


def _edges(axis: SpectralAxis, bands: Sequence[Sequence[str]]) -> tuple[Ints, Floats]:
    """Which of these groups of columns lie on the axis, and from where to where."""
    place = {name: at for at, name in enumerate(axis.names)}
    points = [[place[name] for name in band if name in place] for band in bands]
    edges = [(axis.edges[min(run), 0], axis.edges[max(run), 1]) for run in points if run]
    return np.flatnonzero(list(map(len, points))), np.array(edges).reshape(-1, 2)


def _bands(fit: Fit, name: str, caption: str, bars: Bars | None) -> Bands:
    axis, preparation = _axis(fit.project, fit.dataset.features), fit.model.preparation
    kept = axis.has(preparation.column_weights(np.zeros(len(preparation.feature_names))))
    selected = axis.has(preparation.selected)
    selected &= bool(preparation.ranked) and bool((selected != kept).any())
    sentences = [
        caption,
        "The line is the mean measured spectrum, on a scale of its own.",
        "Tinted ranges are those that selection keeps on all training rows." * int(selected.any()),
        "Grey ranges are cropped or cut." * int(not kept.all()),
    ]
    text, mean = " ".join(filter(None, sentences)), axis.curves(_mean_row(fit))
    return Bands(name, text, axis, mean, axis.ranges(~kept), axis.ranges(selected), bars)


def _mean_row(fit: Fit) -> Floats:
    numbers, rows = fit.dataset.features.numbers, fit.model.training_rows
    mean = np.bincount(rows, minlength=len(numbers)) / len(rows) @ numbers
    gaps = np.flatnonzero(np.isnan(mean))
    mean[gaps] = np.ma.masked_invalid(numbers[np.ix_(rows, gaps)]).mean(axis=0).filled(np.nan)
    return mean[None]
