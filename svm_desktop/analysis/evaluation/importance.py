"""Permutation importance: the balanced accuracy lost on held-out rows when a column is shuffled."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.evaluation import metrics
from svm_desktop.analysis.evaluation.held_out import HeldOut, fold_models
from svm_desktop.analysis.model import Model
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.preprocessing import Preprocessor

SHUFFLES = 5
_MOST_ROWS = 1500
_FEWEST_PER_CLASS = 20
BANDS = 20


@dataclass(frozen=True, eq=False)
class Importance:
    """In the table's order. `spread` is the standard deviation of the `drop` over the shuffles."""

    names: tuple[str, ...]
    drop: Floats
    spread: Floats
    row_count: int


def suits_bands(columns: Sequence[str]) -> bool:
    """A spectrum, whose columns are named by numbers, or too many columns for one to be missed."""
    numbered = all(re.fullmatch(r"[\d.,]+", name) for name in columns)
    return len(columns) > (2 if numbered else 10) * BANDS


def permutation_importance(
    held_out: HeldOut, model: Model, banded: bool = False, progress: Progress = SILENT
) -> Importance:
    """`banded` shuffles runs of neighbouring columns together, as suits a spectrum."""
    graded = held_out.plan.graded
    columns = graded.features.schema.columns
    count = min(BANDS, len(columns)) if banded else len(columns)
    bands = [[columns[at] for at in run] for run in np.array_split(range(len(columns)), count)]
    random = np.random.default_rng(model.settings.seed)
    chosen = _chosen_entries(held_out, random)
    rows, folds = held_out.rows[chosen], held_out.fold[chosen]
    # Values come from any fold, since a fold of one row has nothing to shuffle.
    donors = random.permuted(np.tile(rows, (SHUFFLES, 1)), axis=1)
    predicted = np.empty((len(bands), SHUFFLES, len(rows)), dtype=np.intp)
    for fold, (part, _, _, step) in enumerate(fold_models(held_out, model, progress)):
        here = folds == fold
        if not here.any():
            continue
        x = part.preprocessor.transform(graded.features.take(np.tile(rows[here], SHUFFLES)))
        other = part.preprocessor.transform(graded.features.take(donors[:, here].ravel()))
        places = _encoded_places(part.preprocessor)
        for index, band in enumerate(bands):
            step.report(index / len(bands))
            swapped = np.concatenate([places[name] for name in band])
            own, x[:, swapped] = x[:, swapped], other[:, swapped]
            predicted[index][:, here] = part.classify(x, step.quiet()).reshape(SHUFFLES, -1)
            x[:, swapped] = own

    def score(answers: Ints) -> Floats:
        matrix = metrics.confusion(graded.codes[rows], answers, len(graded.classes))
        return metrics.confusion_scores(matrix)["balanced_accuracy"]

    drops = score(held_out.predicted[chosen]) - np.array([score(band) for band in predicted])
    names = tuple(band[0] if len(band) == 1 else f"{band[0]} to {band[-1]}" for band in bands)
    return Importance(names, drops.mean(axis=1), drops.std(axis=1, ddof=1), len(np.unique(rows)))


def _chosen_entries(held_out: HeldOut, random: np.random.Generator) -> Ints:
    """All of them, or a sample in proportion to the classes that still holds the rare ones."""
    share = _MOST_ROWS / len(held_out.rows)
    members = [np.flatnonzero(held_out.codes == code) for code in np.unique(held_out.codes)]
    drawn = [
        random.permutation(entries)[: max(round(share * len(entries)), _FEWEST_PER_CLASS)]
        for entries in members
    ]
    return np.sort(np.concatenate(drawn))


def _encoded_places(learned: Preprocessor) -> dict[str, Ints]:
    """Where each of the user's columns went; a text column has a place for each word."""
    names = [*learned.schema.numeric, *learned.schema.text]
    widths = [1] * len(learned.fill) + [len(column.words) for column in learned.categories]
    return dict(zip(names, np.split(np.arange(learned.width), np.cumsum(widths)[:-1]), strict=True))
