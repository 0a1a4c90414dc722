"""Scores the missing cells of a grid, and keeps whoever waits informed."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import compress, groupby
from operator import itemgetter

import numpy as np

from svm_desktop.analysis.search.cluster import cluster_executor
from svm_desktop.analysis.search.executor import Executor, ThreadExecutor
from svm_desktop.analysis.search.folds import SearchFolds
from svm_desktop.analysis.search.paths import PathScores, PathTask
from svm_desktop.analysis.search.plan import PATH_AXIS, Cell, ParameterGrid
from svm_desktop.analysis.search.result import CellScores, SearchResult, mean_of_known
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.time_left import with_time_left

_KERNEL_VALUES_IN_A_TASK, _MOST_PATHS_IN_A_TASK = 300_000, 16


@dataclass
class _Block:
    """Some rows of cells of the result at `place`: a task for each fold, and their `scores`."""

    place: int
    tasks: list[PathTask]
    scores: dict[int, PathScores] = field(default_factory=dict)

    def added_to(self, result: SearchResult, seconds: float) -> SearchResult:
        notes = [note for task in self.tasks for note in self.scores[task.fold].notes]
        return replace(
            result,
            cells=result.cells.joined(self._cells(result.axes)),
            seconds=result.seconds + seconds,
            preparation_notes=tuple(dict.fromkeys([*result.preparation_notes, *notes])),
        )

    def _cells(self, axes: Sequence[str]) -> CellScores:
        """A cell that failed in one fold has no score at all: the other folds would flatter it."""
        task, folds = self.tasks[0], [self.scores[task.fold] for task in self.tasks]
        by_cell = zip(*(fold.failures for fold in folds), strict=True)
        failures = tuple(next(filter(None, reasons), "") for reasons in by_cell)
        failed = np.array(list(map(bool, failures)))
        held_out = np.stack([fold.held_out for fold in folds], axis=-1)
        training = mean_of_known(np.stack([fold.training for fold in folds], axis=-1))
        held_out[failed] = training[failed] = np.nan
        values = {
            name: np.tile(task.c_values, len(task.settings))
            if name == PATH_AXIS
            else np.repeat([float(getattr(own, name)) for own in task.settings], len(task.c_values))
            for name in axes
        }
        return CellScores(
            values,
            {name: held_out[:, at] for at, name in enumerate(task.metrics)},
            {name: training[:, at] for at, name in enumerate(task.metrics) if task.detailed},
            np.mean([fold.support for fold in folds], axis=0),
            np.all([fold.converged for fold in folds], axis=0),
            failures,
        )


@dataclass
class GridRunner:
    """Shared by the grids of one search, so that the data goes out once and time left is whole."""

    executor: Executor
    folds: SearchFolds
    detailed: bool
    progress: Progress

    def score_grids(
        self,
        results: Sequence[SearchResult],
        grids: Mapping[int, ParameterGrid],
        span: tuple[float, float],
        verb: str,
    ) -> tuple[SearchResult, ...]:
        """The results, with the `grids` scored of those at these places. Each row is published.

        All their paths go out together, so no worker waits for a candidate to end. `span` is the
        part of the whole search that this is.
        """
        found, blocks = list(results), []
        for place, grid in grids.items():
            if grid not in found[place].grids:
                found[place] = replace(found[place], grids=(*found[place].grids, grid))
            blocks += [_Block(place, tasks) for tasks in self._missing_tasks(found[place], grid)]
        block_of = {id(task): block for block in blocks for task in block.tasks}
        tasks = [task for block in blocks for task in block.tasks]
        self.progress.publish(tuple(found))
        self.progress.report(span[0], verb)
        since, done, paths = time.perf_counter(), 0, sum(len(task.settings) for task in tasks)
        with closing(self.executor.run(tasks, self.progress)) as finished:
            for task, scores in finished:
                block, done = block_of[id(task)], done + len(task.settings)
                block.scores[task.fold] = scores
                if len(block.scores) == len(block.tasks):
                    now = time.perf_counter()
                    found[block.place], since = block.added_to(found[block.place], now - since), now
                    self.progress.publish(tuple(found))
                self.progress.report(span[0] + (span[1] - span[0]) * done / paths, verb)
        return tuple(found)

    def _missing_tasks(self, result: SearchResult, grid: ParameterGrid) -> Iterator[list[PathTask]]:
        """For the rows of cells along C that lack some, a few rows at a time: a task a fold."""
        task, parts = self.folds.dataset.task, self.folds.parts
        taken = task.search_metrics(result.settings) if self.detailed else task.metrics[:1]
        metrics = tuple(dict.fromkeys([*taken, result.plan.score]))
        finished, lacking, has_path = result.cells.index, [], PATH_AXIS in grid
        for row in _in_viewing_order(grid.outer):
            c_values = grid.path
            if finished:
                cells = (Cell(row, C=c) if has_path else row for c in c_values)
                c_values = tuple(compress(c_values, (cell not in finished for cell in cells)))
            if c_values:
                lacking.append((c_values, row.applied_to(result.settings)))
        # A detailed search is watched as it fills, row by row.
        by_row = self.detailed and has_path
        together = 1 if by_row else _KERNEL_VALUES_IN_A_TASK // len(parts[-1].train) ** 2
        together = min(max(together, 1), _MOST_PATHS_IN_A_TASK)
        for c_values, alike in groupby(lacking, key=itemgetter(0)):
            rows = tuple(settings for _, settings in alike)
            for first in range(0, len(rows), together):
                some = rows[first : first + together]
                yield [
                    PathTask(some, c_values, fold, metrics, self.detailed)
                    for fold in range(len(parts))
                ]


@contextmanager
def open_runner(
    folds: SearchFolds, detailed: bool, progress: Progress, scheduler: str | None
) -> Iterator[GridRunner]:
    with (
        cluster_executor(scheduler, folds, progress)
        if scheduler
        else nullcontext(ThreadExecutor(folds))
    ) as executor:
        yield GridRunner(executor, folds, detailed, with_time_left(progress))


def _in_viewing_order(grid: ParameterGrid) -> list[Cell]:
    """So that a rough picture of the whole comes early."""
    ordered = {name: coarse_to_fine(len(values)) for name, values in grid.items()}
    return ParameterGrid(
        {name: tuple(grid[name][at] for at in places) for name, places in ordered.items()}
    ).cells()


def coarse_to_fine(count: int) -> list[int]:
    """Places in an order that starts in the middle and always takes the widest gap next."""
    places = np.arange(count)
    order, gaps = [count // 2], np.abs(places - count // 2)
    while len(order) < count:
        order.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.abs(places - order[-1]))
    return order
