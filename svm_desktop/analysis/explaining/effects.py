"""Partial dependence: the mean response when every row is given the same value of one feature."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from svm_desktop.analysis.explaining.response import Response, check_dense
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.features import Features, TextColumn

MOST_CATEGORIES = 12
_POINTS = 40
_TAIL = 0.01  # A few far values must not squeeze the curve.
_MOST_ROWS, _FEWEST_ROWS = 500, 20
_MOST_WORK = 1e10


@dataclass(frozen=True, eq=False)
class Effect:
    """`mean` is the response at each value of `grid`, averaged over `row_count` training rows.

    `observed` are all the training rows' own values. Of a text column, both hold places among
    its `categories`, the commonest first, and `left_out` counts the categories not among them.
    """

    response: Response
    feature: str
    grid: Floats
    mean: Floats
    observed: Floats
    row_count: int
    categories: tuple[str, ...] = ()
    left_out: int = 0


def effect_of(
    response: Response, training: Features, feature: str, progress: Progress = SILENT
) -> Effect:
    """`training` holds the rows that the model learned from, as the user gave them."""
    check_dense(training)
    if feature in response.model.preparation.free_text:
        raise InputError(
            f"“{feature}” is free text, which has no curve; select a row to see its words lit."
        )
    schema, is_text = training.schema, feature in training.schema.text
    at = (schema.text if is_text else schema.numeric).index(feature)
    categories: tuple[str, ...] = ()
    left_out = 0
    if is_text:
        text = training.texts[at]
        used = len(text.words_in_use())
        commonest = np.argsort(-text.word_counts(), kind="stable")[: min(used, MOST_CATEGORIES)]
        categories, left_out = tuple(text.words[c] for c in commonest), used - len(commonest)
        places = text.places_among(categories)
        observed, grid = places[places >= 0].astype(float), np.arange(float(len(categories)))
    else:
        observed = training.numbers[~np.isnan(training.numbers[:, at]), at]
        grid = _grid(observed)
    if not len(grid):
        raise InputError(f"“{feature}” is empty in every training row, so it has no effect.")
    most = np.clip(response.rows_within(_MOST_WORK / len(grid)), _FEWEST_ROWS, _MOST_ROWS)
    rows = np.random.default_rng(response.model.settings.seed).permutation(len(training))[:most]

    def changed(numbers: Ints) -> Features:
        points, x = numbers // len(rows), training.take(rows[numbers % len(rows)])
        if is_text:
            column = TextColumn(categories, points)
            return replace(x, texts=(*x.texts[:at], column, *x.texts[at + 1 :]))
        x.numbers[:, at] = grid[points]
        return x

    values = response.of_many(len(grid) * len(rows), changed, progress)
    mean = values.reshape(len(grid), -1).mean(axis=1)
    return Effect(response, feature, grid, mean, observed, len(rows), categories, left_out)


def _grid(observed: Floats) -> Floats:
    distinct = np.unique(observed)
    if len(distinct) <= _POINTS:
        return distinct
    low, high = np.quantile(observed, [_TAIL, 1 - _TAIL], method="nearest")
    return np.linspace(low, high, _POINTS) if low < high else distinct[[0, -1]]
