"""Permutation importance: what is lost on held-out rows when one of the user's columns, or a band
of them, is shuffled before any preparation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.evaluation.bands import (
    RUNS,
    Band,
    axis_of,
    band_name,
    centred,
    is_spectrum,
    levelled,
    narrow_bands,
    runs_of,
)
from svm_desktop.analysis.evaluation.cross_validation import fold_models, fold_preparations
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.preparation.reduction import Reduction
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.features import Features
from svm_desktop.data.spectra import Spectrum

SHUFFLES, _FEWEST_SHUFFLES = 5, 2
_MOST_ROWS, _MOST_SPECTRA, _FEWEST_SPECTRA = 1500, 300, 40
_FEWEST_PER_STRATUM = 20
_MOST_LEVELS, _FEWEST_PER_LEVEL = 10, 10
_MOST_BANDS, _FEWEST_BANDS = 100, 50
_MOST_COLUMNS_IN_FULL = 200
_MOST_WORK = 3e11  # Multiplications, or roughly ten seconds.
_CELL_WORK, _SLOW_CELL_WORK = 200, 200_000  # Of preparing one cell.


@dataclass(frozen=True, eq=False)
class Importance:
    """An entry for each of `bands`, the columns that were shuffled together, in the table's order.

    `drop` is by the `metric` or, where that is None, the rise in the mean slack. `spread` is its
    standard deviation over the `shuffles`. Unless `banded`, each band is one column, and there may
    be only those that a fold's model is `using`, or only some of those. If `spectral`, the bands
    are narrow and follow the axis, and the last `off_axis` are other columns. `drop` is then net
    of what it costs to take the band from a row that is `alike`.
    """

    bands: tuple[Band, ...]
    drop: Floats
    spread: Floats
    metric: str | None
    shuffles: int
    row_count: int
    column_count: int
    using: int
    banded: bool
    spectral: bool
    off_axis: int = 0
    alike: str = "of the same class"

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(map(band_name, self.bands))

    @property
    def title(self) -> str:
        """What `drop` times `scale` is."""
        if self.metric is None:
            return "slack added when shuffled"
        metric = METRICS[self.metric]
        change = "lost" if metric.greater_is_better else "added"
        return f"{metric.noun} {change} when shuffled" + ", in points" * (self.scale > 1)

    @property
    def explanation(self) -> str:
        """Of a spectrum's bands."""
        loss = "slack" if self.metric is None else "error"
        return (
            f"A band matters if taking it from any other row adds more {loss} than taking it "
            f"from a row {self.alike}."
        )

    @property
    def has_unit(self) -> bool:
        """Whether `drop` is a rise in the error, in the target's unit."""
        return self.metric is not None and METRICS[self.metric].has_unit

    @property
    def scale(self) -> int:
        return 100 if self.metric is not None and METRICS[self.metric].is_share else 1

    @property
    def ranking(self) -> Ints:
        """Largest drop first. Those of exactly 0 have no order, and are left out."""
        order = np.argsort(-self.drop, kind="stable")
        return order[self.drop[order] != 0]


@dataclass(frozen=True)
class _Design:
    """What is shuffled, how often, and on about how many held-out rows."""

    bands: Sequence[Band]
    using: int
    rows: int = _MOST_ROWS
    shuffles: int = SHUFFLES
    spectrum: Spectrum | None = None
    off_axis: int = 0


def permutation_importance(
    held_out: HeldOut, model: Model, banded: bool | None = None, progress: Progress = SILENT
) -> Importance:
    """`banded` shuffles runs of neighbouring columns together. None does so for a spectrum."""
    columns, task = model.preparation.schema.columns, model.task
    if not task.is_numeric and not len(task.classes) and not np.ptp(held_out.target):
        raise InputError("Importance needs held-out rows of both the normal class and another.")
    if model.preparation.schema.sparse and len(columns) == 1:
        raise InputError(
            "A sparse table has too many columns to shuffle one by one; with the linear kernel, "
            "Weights shows those that count most."
        )
    if banded is None:
        banded = is_spectrum(held_out.plan.dataset.features)
    banded = banded and len(columns) > RUNS
    if banded:
        design = _along_the_axis(model) or _Design(runs_of(columns), len(columns))
    else:
        design = _by_column(held_out, model, progress.quiet())
    # Narrow bands and chosen features stand in for each other, so that the loss of one seldom
    # changes a predicted class. The slack shows it all the same.
    spectral = design.spectrum is not None
    by_slack = not task.is_numeric and (spectral or model.preparation.ranked)
    metric = None if by_slack else task.importance_metric
    random = np.random.default_rng(model.settings.seed)
    chosen = _chosen_entries(held_out, design.rows, random)
    rows, test_rows = held_out.rows[chosen], held_out.plan.test_rows
    # Values come from any fold, since a fold of one row has nothing to shuffle.
    donors = [random.permuted(np.tile(rows, (design.shuffles, 1)), axis=1)]
    strata = test_rows.strata.codes[rows]
    if spectral:  # Any graft disturbs a spectrum. One from the row's own class shows how much.
        kinds = _levels(test_rows.target[rows]) if task.is_numeric else strata
        shuffled = np.argsort(kinds + random.random(donors[0].shape), axis=1)
        donors.append(rows[shuffled[:, np.argsort(np.argsort(kinds, kind="stable"))]])
    answers = _answers(held_out, model, design, chosen, np.concatenate(donors), metric, progress)
    if metric is None:
        # Only the kinds of row that a model trains on have a slack.
        shares = task.trains_on(test_rows.target[rows]) / np.bincount(strata)[strata]
        losses = answers @ shares / shares.sum()
    else:
        score = partial(METRICS[metric].compute, test_rows.target[rows])
        losses = -METRICS[metric].sign * np.array(list(map(score, answers)))
    before = losses[:-1, design.shuffles :] if spectral else losses[-1]
    drops = losses[:-1, : design.shuffles] - before
    drop = drops.mean(axis=1)
    drop[np.abs(drop) <= 1e-12 * np.abs(losses).max()] = 0  # Gains that cancel losses.
    sizes = design.shuffles, len(np.unique(rows)), len(columns), design.using
    unit = np.abs(drops).max() or 1.0  # An error's square could overflow.
    spread = (drops / unit).std(axis=1, ddof=1) * unit
    alike = "with a similar target" if task.is_numeric else Importance.alike
    return Importance(
        tuple(design.bands), drop, spread, metric, *sizes, banded, spectral, design.off_axis, alike
    )


def _levels(target: Floats) -> Ints:
    """Equally many rows to each level of a number, in the place of classes."""
    count = int(np.clip(len(target) // _FEWEST_PER_LEVEL, 2, _MOST_LEVELS))
    return np.argsort(np.argsort(target, kind="stable")) * count // len(target)


def _answers(
    held_out: HeldOut,
    model: Model,
    design: _Design,
    chosen: Ints,
    donors: Ints,
    metric: str | None,
    progress: Progress,
) -> np.ndarray:
    """(each band and then none, donors, chosen entries): predictions or, with no metric, slacks."""
    test_rows, rows = held_out.plan.test_rows, held_out.rows[chosen]
    kind = float if metric is None else held_out.predicted.dtype
    answers = np.empty((len(design.bands) + 1, *donors.shape), dtype=kind)
    for fold, (part, _, _, step) in enumerate(fold_models(held_out, model, progress)):
        here = held_out.fold[chosen] == fold
        if not here.any():
            continue
        answer = partial(_slacks if metric is None else _predictions, model, part, step.quiet())
        tested = test_rows.features.take(rows[here]), test_rows.target[rows[here]]
        answers[:, :, here] = answer(*tested)
        own = test_rows.features.take(np.tile(rows[here], len(donors)))
        other = test_rows.features.take(donors[:, here].ravel())
        if design.spectrum is not None:
            own, other = map(part.preparation.filled, (own, other))
            other = levelled(other, own, design.spectrum)
        needed, target = set(part.preparation.needed), np.tile(tested[1], len(donors))
        for index, band in enumerate(design.bands):
            step.report(index / len(design.bands))
            if not needed.isdisjoint(band):
                found = answer(own.with_columns_of(other, set(band)), target)
                answers[index][:, here] = found.reshape(len(donors), -1)
    return answers


def _predictions(
    model: Model, part: Model, progress: Progress, x: Features, target: np.ndarray
) -> np.ndarray:
    outputs = part.outputs(part.preparation.transform(x, progress), progress)
    return model.task.predictions(model.task.widen(outputs, part.task))


def _slacks(model: Model, part: Model, progress: Progress, x: Features, target: Ints) -> Floats:
    """ξ = max(0, 1 − yf), averaged over the machines that the row's class takes part in."""
    if not len(model.task.classes):
        outputs = part.outputs(part.preparation.transform(x, progress), progress)
        return part.task.slack(target, outputs, part.settings)
    signs = model.task.widen(part.strategy.signs.T, part.task, 0).T
    signs = np.pad(signs, ((0, max(int(target.max()) + 1 - len(signs), 0)), (0, 0)))
    encoded, slacks = part.preparation.transform(x, progress), np.empty(len(x))
    for rows in part.batches(len(x)):
        y, f = signs[target[rows]], part.expansions.values(encoded[rows], progress)
        slacks[rows] = np.maximum(np.abs(y) - y * f, 0).sum(axis=1) / np.abs(y).sum(axis=1).clip(1)
    return slacks


def _along_the_axis(model: Model) -> _Design | None:
    """Bands of what no step crops. Where they are costly there are fewer rows, then shuffles."""
    preparation, schema = model.preparation, model.preparation.schema
    if (whole := axis_of(schema)) is None:
        return None
    unreduced = sum(not isinstance(step, Reduction) for step in preparation.steps)
    kept = set(preparation.schemas[unreduced].columns)
    spectrum = whole.among([name if name in kept else "" for name in schema.numeric])
    if not len(spectrum):
        return None
    others = sorted(set(schema.columns) - set(whole.names), key=schema.columns.index)[:RUNS]
    passes = _MOST_WORK / (2 * row_work(model))
    rows = int(np.clip(passes / (_MOST_BANDS * SHUFFLES), _FEWEST_SPECTRA, _MOST_SPECTRA))
    shuffles = int(np.clip(passes / (_MOST_BANDS * rows), _FEWEST_SHUFFLES, SHUFFLES))
    count = int(np.clip(passes / (shuffles * rows), _FEWEST_BANDS, _MOST_BANDS))
    bands = [*narrow_bands(spectrum, count), *((name,) for name in others)]
    return _Design(bands, len(schema.columns), rows, shuffles, spectrum, len(others))


def _by_column(held_out: HeldOut, model: Model, progress: Progress) -> _Design:
    """Each column costs a prediction from all of them, so the work grows with the width squared."""
    columns = model.preparation.schema.columns
    using = set(model.preparation.selected)
    if len(using) < len(model.preparation.schema.unpacked) and not held_out.plan.separate:
        using = using.union(*(each.selected for each in fold_preparations(held_out, progress)))
    using = set(model.preparation.schema.packed(using))
    count = len(using)
    if len(columns) > _MOST_COLUMNS_IN_FULL:
        entries, folds = min(len(held_out.rows), _MOST_ROWS), len(held_out.settings)
        work = SHUFFLES * entries * row_work(model) + 5000 * folds * len(columns)
        count = max(int(_MOST_WORK / work), RUNS)
    names = _most_separating(held_out.plan.dataset, using, count)
    return _Design([(name,) for name in names], len(using))


def row_work(model: Model) -> float:
    """About how many multiplications it takes to predict one row."""
    preparation = model.preparation
    cell = _SLOW_CELL_WORK if any(step.is_slow for step in preparation.steps) else _CELL_WORK
    encoded = len(preparation.feature_names) * len(model.support)
    return len(preparation.schema.columns) * cell + encoded


def _most_separating(dataset: Dataset, among: set[str], count: int) -> list[str]:
    """The text columns, and the `count` numeric ones with the largest F statistic."""
    schema = dataset.features.schema
    places = [at for at, name in enumerate(schema.numeric) if name in among]
    if count < len(places):
        numbers = centred(dataset.labelled_features.numbers[:, places])
        strata = dataset.strata.codes[dataset.labelled]
        if dataset.task.is_numeric:  # Unlike a correlation, levels show a bend too.
            strata = _levels(dataset.target[dataset.labelled])
        members = (numbers[strata == code] for code in np.unique(strata))
        between = sum(rows.sum(axis=0) ** 2 / len(rows) for rows in members)
        total = np.einsum("ij,ij->j", numbers, numbers)
        best = np.argsort(-between / np.where(total > 0, total, 1), kind="stable")[:count]
        among = among.intersection(schema.text).union(schema.numeric[places[at]] for at in best)
    return [name for name in schema.columns if name in among]


def _chosen_entries(held_out: HeldOut, most: int, random: np.random.Generator) -> Ints:
    """All of them, or a sample in proportion to the strata that still holds the rare ones."""
    strata = held_out.plan.test_rows.strata.codes[held_out.rows]
    members = [np.flatnonzero(strata == code) for code in np.unique(strata)]
    share, fewest = most / len(held_out.rows), min(_FEWEST_PER_STRATUM, most // 5)
    drawn = [
        random.permutation(entries)[: max(round(share * len(entries)), fewest)]
        for entries in members
    ]
    return np.sort(np.concatenate(drawn))
