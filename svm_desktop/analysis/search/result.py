"""What a search found, as plain data: one entry for each finished cell."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np

from svm_desktop.analysis.search.plan import Candidate, Cell, ParameterGrid, SearchPlan
from svm_desktop.analysis.search.preparations import selection_in, without_selection
from svm_desktop.analysis.tasks.metrics import METRICS, Metric
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import NUMBERS, Settings

_SAME_SCORE = 1e-9  # As a share of the score, which may be in any unit.


@dataclass(frozen=True, eq=False)
class CellScores:
    """Arrays with one entry for each cell, in the order in which the cells finished.

    `values` maps each axis to the cells' values on it. `held_out` maps a metric to (cells, folds)
    and `training` to (cells,), the mean over the folds, as is `support`. A cell that failed has
    NaN scores and its reason in `failures`, which is "" for the others.
    """

    values: Mapping[str, Floats] = field(default_factory=dict)
    held_out: Mapping[str, Floats] = field(default_factory=dict)
    training: Mapping[str, Floats] = field(default_factory=dict)
    support: Floats = field(default_factory=lambda: np.empty(0))
    converged: Bools = field(default_factory=lambda: np.empty(0, dtype=bool))
    failures: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.failures)

    @cached_property
    def index(self) -> dict[Cell, int]:
        rows = zip(*(values.tolist() for values in self.values.values()), strict=True)
        return {Cell(zip(self.values, row, strict=True)): at for at, row in enumerate(rows)}

    def within(self, grids: Iterable[ParameterGrid]) -> Ints:
        """The places of those cells of the grids that have finished."""
        wanted = {cell for grid in grids for cell in grid.cells()}
        return np.array([at for cell, at in self.index.items() if cell in wanted], dtype=np.intp)

    def take(self, places: Ints) -> CellScores:
        return CellScores(
            {name: values[places] for name, values in self.values.items()},
            {name: scores[places] for name, scores in self.held_out.items()},
            {name: scores[places] for name, scores in self.training.items()},
            self.support[places],
            self.converged[places],
            tuple(self.failures[place] for place in places),
        )

    def joined(self, more: CellScores) -> CellScores:
        if not len(self):
            return more
        return CellScores(
            {name: np.append(old, more.values[name]) for name, old in self.values.items()},
            {name: np.vstack([old, more.held_out[name]]) for name, old in self.held_out.items()},
            {name: np.append(old, more.training[name]) for name, old in self.training.items()},
            np.append(self.support, more.support),
            np.append(self.converged, more.converged),
            self.failures + more.failures,
        )


@dataclass(frozen=True, eq=False)
class SearchResult:
    """One candidate's cells. `settings` holds whatever the cells do not vary.

    `rows` were searched, out of `all_rows` with a label: fewer means a stratified sample.
    `note` says how the folds were adapted to the data, if they were, and `preparation_notes` how
    the steps were. `grids` holds the plan's grid and then the finer ones; after a cancel, some of
    their cells are not among `cells`.
    """

    settings: Settings
    plan: SearchPlan
    rows: int
    all_rows: int
    note: str = ""
    seconds: float = 0.0
    cells: CellScores = field(default_factory=CellScores)
    grids: tuple[ParameterGrid, ...] = ()
    preparation_notes: tuple[str, ...] = ()

    @property
    def candidate(self) -> Candidate:
        return Candidate.of(self.settings)

    @cached_property
    def axes(self) -> tuple[str, ...]:
        return tuple(self.plan.grid_for(self.settings.kernel))

    @property
    def shown_axis(self) -> str | None:
        """The axis that the heatmap sets against the first at the outset, or None for a curve."""
        return self.axes[1] if self.axes[1:] else None

    @property
    def metric(self) -> Metric:
        return METRICS[self.plan.score]

    @property
    def is_sample(self) -> bool:
        return self.rows < self.all_rows

    @cached_property
    def missing(self) -> int:
        """How many cells of the grids have not finished."""
        return len({cell for grid in self.grids for cell in grid.cells()} - {*self.cells.index})

    @cached_property
    def fold_scores(self) -> Floats:
        """(cells, folds). NaN also where a fold lacks the classes that the score needs."""
        return self.cells.held_out[self.plan.score] if len(self.cells) else np.empty((0, 0))

    @cached_property
    def scores(self) -> Floats:
        """Each cell's mean held-out score."""
        return mean_of_known(self.fold_scores)

    @cached_property
    def best(self) -> int | None:
        return self.best_among(np.arange(len(self.cells)))

    def best_among(self, places: Ints) -> int | None:
        """The winning cell. Ties go to a fit that converged, then to the smoother model."""
        scores = self.metric.sign * self.scores[places]
        if np.isnan(scores).all():
            return None
        top = np.nanmax(scores)
        tied = places[scores >= top - _SAME_SCORE * abs(top)]
        if self.cells.converged[tied].any():
            tied = tied[self.cells.converged[tied]]
        sizes = [np.abs(self.cells.values[name][tied]) for name in self.axes]
        return int(tied[_smoothest(*sizes)])

    @property
    def best_score(self) -> float:
        """Optimistic, since the cell won by this very score."""
        return np.nan if self.best is None else float(self.scores[self.best])

    def mean_at_best(self, name: str) -> float:
        """The winning cell's held-out score by another metric than the one that ranked it."""
        return (
            np.nan
            if self.best is None
            else float(mean_of_known(self.cells.held_out[name][self.best]))
        )

    def can_rank_by(self, name: str) -> bool:
        return not len(self.cells) or name in self.cells.held_out

    @property
    def failure(self) -> str:
        """Why no cell has a score; "" if one has, or if none has finished."""
        if self.best is not None or not len(self.cells):
            return ""
        reason = next(filter(None, self.cells.failures), "no fold could be scored.")
        return reason[0].upper() + reason[1:]

    @property
    def best_cell(self) -> Cell:
        if self.best is None:
            raise InputError(f"No cell of the search has a score. {self.failure}")
        return self.cell(self.best)

    @property
    def best_settings(self) -> Settings:
        return self.best_cell.applied_to(self.settings)

    @cached_property
    def standard_errors(self) -> Floats:
        """Of each cell's mean over its folds; 0 where fewer than two have a score."""
        counts = (~np.isnan(self.fold_scores)).sum(axis=1)
        # Summed without squaring, which an error in an extreme unit would not survive.
        spread = np.hypot.reduce(np.nan_to_num(self.fold_scores - self.scores[:, None]), axis=1)
        return spread / np.sqrt(np.maximum(counts * (counts - 1), 1))

    @cached_property
    def near_best(self) -> Bools:
        """The cells within one standard error of the best."""
        if self.best is None:
            return np.zeros(len(self.cells), dtype=bool)
        return self.is_near_best(self.scores)

    def is_near_best(self, scores: Floats) -> Bools:
        behind = self.metric.sign * (self.best_score - scores)
        return behind <= self.standard_errors[self.best] + _SAME_SCORE * abs(self.best_score)

    def shares_cells_with(self, other: SearchResult) -> bool:
        """Whether, on one dataset, a cell of one would score the same in the other."""

        def fixed(result: SearchResult) -> tuple[object, ...]:
            settings = fixed_settings(result.settings, result.axes)
            return settings, result.axes, result.plan.folds, result.rows

        return fixed(self) == fixed(other)

    def cell(self, index: int) -> Cell:
        return Cell({name: float(values[index]) for name, values in self.cells.values.items()})

    def held(self, shown: Iterable[str]) -> Cell:
        """The values at which a picture of the `shown` axes holds the others: the best cell's."""
        names = [name for name in self.axes if name not in shown]
        if self.best is None:
            return Cell(
                {name: self.grids[0][name][len(self.grids[0][name]) // 2] for name in names}
            )
        return Cell({name: self.best_cell[name] for name in names})

    def shown_slice(self, shown: Mapping[str, tuple[float, ...]]) -> ParameterGrid:
        """A grid with these values on the shown axes, and the `held` one on any other."""
        values = {**shown, **{name: (value,) for name, value in self.held(shown).items()}}
        return ParameterGrid({name: values[name] for name in self.axes})


def _smoothest(c: Floats, *outer: Floats) -> int:
    """A cell that no other undercuts both on the first axis and on the others, taken in order.

    Along a ridge, where less of one needs more of the other, it is the middle one: the ends are
    the extremes, with every row a support vector or an all but hard margin.
    """
    order = np.lexsort((c, *outer[::-1]))
    lowest_before = np.minimum.accumulate(c[order])[:-1]
    ridge = order[np.r_[True, c[order][1:] < lowest_before]]
    return int(ridge[(len(ridge) - 1) // 2])


def fixed_settings(settings: Settings, axes: Iterable[str]) -> Settings:
    """Only what decides a cell's score besides the cell itself, for comparing."""
    fixed = set(settings.numbers_in_use) - set(axes)
    defaults = {name: getattr(Settings, name) for name in NUMBERS if name not in fixed}
    return replace(settings.for_machines(), **defaults)


def mean_of_known(values: Floats) -> Floats:
    """The mean along the last axis, leaving out NaN; NaN where nothing else is left."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=-1) / (~np.isnan(values)).sum(axis=-1)


def compares_preparations(results: Sequence[SearchResult]) -> bool:
    searched = {result.settings.steps for result in results}
    return len(searched) > 1 or any(result.plan.preparations for result in results)


def leaders(results: Sequence[SearchResult]) -> list[SearchResult]:
    """The candidates that could win, simplest first.

    Among preparations, those within one standard error of the best score count as its equals:
    the best of so many is partly luck. Among kernels alone, the best score stands.
    """
    ordered = _by_score(results)
    if not compares_preparations(results) or ordered[0].best is None:
        return ordered[:1]
    near = ordered[0].is_near_best(np.array([result.best_score for result in ordered]))
    return sorted(compress(ordered, near), key=_complexity)


def ranked(results: Iterable[SearchResult]) -> list[SearchResult]:
    """The winner, which is the simplest of the `leaders`, and then the others by their scores."""
    ordered = _by_score(results)
    winner = leaders(ordered)[:1]
    return winner + [result for result in ordered if result not in winner]


def _by_score(results: Iterable[SearchResult]) -> list[SearchResult]:
    def rank(result: SearchResult) -> tuple[float, ...]:
        score = np.nan_to_num(result.metric.sign * result.best_score, nan=-np.inf)
        return -float(f"{score:.9g}"), *_complexity(result)

    return sorted(results, key=rank)


def _complexity(result: SearchResult) -> tuple[float, ...]:
    """First how many steps change the values, then the kernel's parameters, then the features."""
    steps = result.settings.steps
    kept = selection.k if (selection := selection_in(steps)) else np.inf
    return len(without_selection(steps)), len(result.settings.numbers_in_use), kept
