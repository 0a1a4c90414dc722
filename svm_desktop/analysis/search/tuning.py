"""Whole searches: a grid, finer grids around its best cell, and the same for each candidate."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.search.folds import SearchFolds
from svm_desktop.analysis.search.plan import ParameterGrid, SearchPlan, default_plan
from svm_desktop.analysis.search.refinement import grid_around
from svm_desktop.analysis.search.result import SearchResult, ranked
from svm_desktop.analysis.search.runner import GridRunner, open_runner
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.splits import CannotSplitError, Fold, k_fold, stratified_sample

NOTHING_TO_TUNE = (
    "There is nothing to tune against: with no rows of another class, the best score would go to "
    "a detector that accepts everything."
)
_REFINEMENTS = 2
_SHARE_OF_A_REFINEMENT = 0.18


def search(
    dataset: Dataset,
    settings: Settings,
    plan: SearchPlan | None = None,
    progress: Progress = SILENT,
    scheduler: str | None = None,
) -> SearchResult:
    """The result of the winning candidate. Nothing is published."""
    return ranked(search_candidates(dataset, settings, plan, progress.part(0, 1), scheduler))[0]


def search_candidates(
    dataset: Dataset,
    settings: Settings,
    plan: SearchPlan | None = None,
    progress: Progress = SILENT,
    scheduler: str | None = None,
    *,
    earlier: Sequence[SearchResult] = (),
    detailed: bool = False,
    parts: Sequence[Fold] | None = None,
) -> tuple[SearchResult, ...]:
    """One result for each candidate, all on the same folds, published as their cells finish.

    Cells of `earlier` results on this dataset are reused. A `detailed` search takes every metric,
    on training rows too. `parts` replaces the plan's folds.
    """
    plan = plan or default_plan(settings)
    check_tunable(dataset)
    _check_plan(plan, dataset, settings)
    folds, note = (
        folds_for(dataset, settings, plan)
        if parts is None
        else (SearchFolds(dataset, parts, settings), "")
    )
    sizes = len(folds.dataset.labelled), len(dataset.labelled)
    plans = {kernel: plan.for_kernel(kernel) for kernel in plan.kernels or (settings.kernel,)}
    blanks = []
    for candidate in plan.candidates(settings):
        own = plans[candidate.kernel]
        grids = (own.grid_for(candidate.kernel),)
        blank = SearchResult(candidate.applied_to(settings), own, *sizes, note, grids=grids)
        blanks.append(_resumed(blank, earlier))
    with open_runner(folds, detailed, progress, scheduler) as runner:
        return _search_all(runner, blanks, plan)


def search_finer(
    dataset: Dataset,
    result: SearchResult,
    grid: ParameterGrid,
    progress: Progress = SILENT,
    scheduler: str | None = None,
) -> tuple[SearchResult, ...]:
    """A detailed result with one more grid scored, published as `search_candidates` does."""
    folds, _ = folds_for(dataset, result.settings, result.plan)
    with open_runner(folds, True, progress, scheduler) as runner:
        return runner.score_grids([result], {0: grid}, (0, 1), "Refining")


def check_tunable(dataset: Dataset) -> None:
    """Refuses as for too few rows, since a part of a table may lack what the whole has."""
    dataset.check_trainable()
    if not dataset.task.needs_labels and len(dataset.training_rows) == len(dataset.labelled):
        raise CannotSplitError(NOTHING_TO_TUNE)


def folds_for(dataset: Dataset, settings: Settings, plan: SearchPlan) -> tuple[SearchFolds, str]:
    """The folds of the rows to search, and how they had to adapt."""
    if plan.sample is not None and plan.sample < len(dataset.labelled):
        dataset = dataset.take(stratified_sample(dataset, plan.sample, settings.seed))
    split = k_fold(dataset, plan.folds, settings.seed)
    return SearchFolds(dataset, list(split), settings), split.note


def share_of_first_grid(plan: SearchPlan) -> float:
    """Roughly how much of a search's time passes before it refines."""
    return 1 - _REFINEMENTS * _SHARE_OF_A_REFINEMENT * plan.refine


def _check_plan(plan: SearchPlan, dataset: Dataset, settings: Settings) -> None:
    offered = dataset.task.search_metrics(settings)
    if plan.score not in offered and not (
        settings.has_classes and METRICS[plan.score].needs_weights
    ):
        raise InputError(f"The score must be one of {quoted_names(offered)}.")
    if not plan.suits(settings.task):
        raise InputError(f"The grid's axes are not those of {settings.task}.")


def _search_all(
    runner: GridRunner, blanks: Sequence[SearchResult], plan: SearchPlan
) -> tuple[SearchResult, ...]:
    rounds = _REFINEMENTS if plan.refine else 0
    ends = np.cumsum([0, share_of_first_grid(plan), *[_SHARE_OF_A_REFINEMENT] * rounds]).tolist()
    grids = {place: blank.grids[0] for place, blank in enumerate(blanks)}
    searched = [[grid] for grid in grids.values()]
    results = runner.score_grids(blanks, grids, (ends[0], ends[1]), "Searching")
    for halvings in range(1, rounds + 1):
        grids = {}
        for place, result in enumerate(results):
            # Among this search's own grids, so that reused cells do not change where it looks.
            best = result.best_among(result.cells.within(searched[place]))
            if best is not None:
                grids[place] = grid_around(result, result.cell(best), halvings)
                searched[place].append(grids[place])
        span = ends[halvings], ends[halvings + 1]
        results = runner.score_grids(results, grids, span, "Refining")
    return results


def _resumed(blank: SearchResult, earlier: Sequence[SearchResult]) -> SearchResult:
    """With the cells of an earlier search that lie within the range of this one."""
    old = next((old for old in earlier if old.shares_cells_with(blank)), None)
    if old is None or not old.can_rank_by(blank.plan.score):
        return blank
    first, finished = blank.grids[0], old.cells.index
    kept = [
        grid
        for grid in old.grids[1:]
        if all(
            cell in finished
            and all(values[0] <= cell[name] <= values[-1] for name, values in first.items())
            for cell in grid.cells()
        )
    ]
    grids = tuple(dict.fromkeys([*blank.grids, *kept]))
    cells = old.cells.take(old.cells.within(grids))
    seconds, notes = old.seconds if len(cells) else 0.0, old.preparation_notes
    return replace(blank, cells=cells, grids=grids, seconds=seconds, preparation_notes=notes)
