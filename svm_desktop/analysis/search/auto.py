"""Plans that compare preparations: Auto, and the curve over the number of features.

Their lists follow from the features alone. No label is looked at, so a nested score may use one
list in every fold.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import product

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.search.plan import Candidate, SearchPlan, Steps, quick_grid
from svm_desktop.analysis.search.preparations import (
    FeatureSelection,
    selection_in,
    without_selection,
)
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.analysis.tasks.choosing import TASK_TYPES
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.steps import make_step, parse_step
from svm_desktop.data.features import Features
from svm_desktop.data.spectra import Spectrum, find_spectrum

FEWEST_FEATURES_FOR_A_CURVE = 4

_KERNELS = ("linear", "rbf")
_OWN_KERNELS = {"novelty": ("rbf",)}  # A linear detector encloses nothing.
_KEPT_STEPS = ("crop", "cut", "words")
_FEWEST_POINTS = 20
_WINDOW, _POINTS_FOR_A_WINDOW = 15, 6
_WIDE_FROM = 50
_WIDE_COLUMNS_A_ROW, _WIDE_POINTS_A_ROW = 0.2, 10
_AUTO_COUNTS = (10, 30, 100, 300)
_CURVE_COUNTS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
_SKEWED_FROM, _SKEW_LEFT_BY_LOGARITHM = 1.0, 2 / 3
_ROWS_FOR_SKEW = 1000


def auto_plan(features: Features, settings: Settings, base: SearchPlan) -> SearchPlan:
    """`base` gives the score, the folds and the sample.

    Of the user's steps only the ranges and `words` stay: they say which input counts.
    """
    kept = tuple(text for text in settings.steps if parse_step(text).name in _KEPT_STEPS)
    suitable = _suitable_preparations(features, can_select_features(settings))
    preparations, grid = tuple(kept + steps for steps in suitable), quick_grid(settings.task)
    kernels = _OWN_KERNELS.get(settings.task, _KERNELS)
    return replace(base, grid=grid, refine=False, kernels=kernels, preparations=preparations)


def can_select_features(settings: Settings) -> bool:
    """Features are ranked by what they tell of a target, which a detector's rows all share."""
    return TASK_TYPES[settings.task].needs_labels


def selection_plan(
    dataset: Dataset, settings: Settings, by: str, base: SearchPlan, progress: Progress = SILENT
) -> SearchPlan:
    """From one feature up to all that the other steps leave, with the settings' own kernel."""
    others = without_selection(settings.steps)
    width = dataset.prepared(replace(settings, steps=others), progress)[1].shape[1]
    fewer = [
        (*others, FeatureSelection(count, by).step) for count in _CURVE_COUNTS if count < width
    ]
    grid = quick_grid(settings.task)
    return replace(base, grid=grid, refine=False, kernels=(), preparations=(*fewer, others))


def selection_curve(
    results: Iterable[SearchResult], candidate: Candidate, by: str
) -> list[SearchResult]:
    """The scored results that differ from a candidate only in how many features they keep.

    They ascend in that number, so one that keeps all comes last.
    """
    others, points = without_selection(candidate.steps), {}
    for result in results:
        steps, kernel = result.candidate
        kept = selection_in(steps)
        alike = (without_selection(steps), kernel) == (others, candidate.kernel)
        if alike and result.best is not None and (kept is None or kept.by == by):
            points[kept.k if kept else np.inf] = result
    return [points[count] for count in sorted(points)]


def _suitable_preparations(features: Features, selects: bool) -> list[Steps]:
    rows, width = len(features), len(features.schema.unpacked)
    spectrum = find_spectrum(features.schema.numeric)
    measured = features.numbers if spectrum is None else features.numbers[:, spectrum.columns]
    corrections = _corrections(spectrum) if spectrum and len(spectrum) >= _FEWEST_POINTS else []
    # Neighbouring points of a spectrum repeat each other, so it takes more of them to be wide.
    is_wide = width >= max(
        _WIDE_FROM, rows * (_WIDE_POINTS_A_ROW if corrections else _WIDE_COLUMNS_A_ROW)
    )
    counts = [count for count in _AUTO_COUNTS if selects and is_wide and 2 * count <= width]
    selections: list[Steps] = [(), *((FeatureSelection(count, "ftest").step,) for count in counts)]
    scales: list[Steps] = [(), *(_logarithm(measured) if features.sparse is None else [])]
    return [scale + selection for scale, selection in product(scales, selections)] + corrections


def _corrections(spectrum: Spectrum) -> list[Steps]:
    """For scatter, for the baseline, and for both."""
    window = min(_WINDOW, max(len(spectrum) // _POINTS_FOR_A_WINDOW, 5) | 1)
    derivatives = [make_step("savgol", window=window, derivative=order).text for order in (1, 2)]
    alone: list[Steps] = [(text,) for text in ("snv", "msc", *derivatives)]
    return alone + [("snv", derivative) for derivative in derivatives]


def _logarithm(numbers: Floats) -> list[Steps]:
    """Where no value is negative, most columns have a long upper tail, and it shortens that."""
    least = np.fmin.reduce(numbers, axis=None, initial=np.inf)
    if not 0 <= least < np.inf:
        return []
    offset, sample = float(least == 0), numbers[:: 1 + len(numbers) // _ROWS_FOR_SKEW]
    before, after = _typical_skew(sample), _typical_skew(np.log2(sample + offset))
    helps = before > _SKEWED_FROM and abs(after) < _SKEW_LEFT_BY_LOGARITHM * before
    return [(make_step("log", offset=offset).text,)] if helps else []


def _typical_skew(numbers: Floats) -> float:
    """The median skewness of the columns that vary."""
    counts = (~np.isnan(numbers)).sum(axis=0)
    with np.errstate(all="ignore"):
        centred = numbers - np.nansum(numbers, axis=0) / counts
        squares = centred * centred
        second, third = (
            np.nansum(terms, axis=0) / counts for terms in (squares, squares * centred)
        )
        skews = third / second**1.5
    known = skews[np.isfinite(skews)]
    return float(np.median(known)) if len(known) else 0.0
