"""Scores the missing cells of a grid, and keeps whoever waits informed."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, replace

import numpy as np

from svm_desktop.analysis.search.cluster import cluster_executor
from svm_desktop.analysis.search.executor import Executor, ThreadExecutor
from svm_desktop.analysis.search.paths import PathScores, PathTask, SearchFolds
from svm_desktop.analysis.search.plan import PATH_AXIS, Cell, ParameterGrid
from svm_desktop.analysis.search.result import CellScores, SearchResult, mean_of_known
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import format_seconds

_SECONDS_BEFORE_ESTIMATING = 0.5


@dataclass
class GridRunner:
    """Shared by the grids of one search, so that the data goes out once and time left is whole."""

    executor: Executor
    folds: SearchFolds
    detailed: bool
    progress: Progress
    began: float

    def score_grid(
        self,
        result: SearchResult,
        grid: ParameterGrid,
        span: tuple[float, float],
        title: str,
        publish: Callable[[SearchResult], None],
    ) -> SearchResult:
        """The result with this grid scored. `span` is the part of the whole search that it is."""
        if grid not in result.grids:
            result = replace(result, grids=(*result.grids, grid))
        rows = self._missing_paths(result, grid)
        paths = [path for row in rows.values() for path in row]
        row_of = {id(path): first for first, row in rows.items() for path in row}
        scored: dict[int, PathScores] = {}
        began = time.perf_counter() - result.seconds
        publish(result)
        self._report(title, span[0])
        with closing(self.executor.run(paths, self.progress)) as finished:
            for path, scores in finished:
                scored[id(path)] = scores
                first = row_of[id(path)]
                if all(id(other) in scored for other in rows[first]):
                    cells = _cells(path, first, [scored[id(other)] for other in rows[first]])
                    seconds = time.perf_counter() - began
                    result = replace(result, cells=result.cells.joined(cells), seconds=seconds)
                    publish(result)
                self._report(title, span[0] + (span[1] - span[0]) * len(scored) / len(paths))
        return result

    def _missing_paths(
        self, result: SearchResult, grid: ParameterGrid
    ) -> dict[Cell, list[PathTask]]:
        """For each row of cells along C that lacks some, its first such cell and a path a fold."""
        task = self.folds.dataset.task
        taken = task.search_metrics(result.settings) if self.detailed else task.metrics[:1]
        metrics = tuple(dict.fromkeys([*taken, result.plan.score]))
        cells, length, rows = grid.cells(), len(grid[PATH_AXIS]), {}
        for row in coarse_to_fine(len(cells) // length):
            along = cells[row * length : (row + 1) * length]
            if missing := [cell for cell in along if cell not in result.cells.index]:
                settings = missing[0].applied_to(result.settings)
                c_values = tuple(cell[PATH_AXIS] for cell in missing)
                rows[missing[0]] = [
                    PathTask(settings, c_values, fold, metrics, self.detailed)
                    for fold in range(len(self.folds.parts))
                ]
        return rows

    def _report(self, title: str, fraction: float) -> None:
        elapsed = time.perf_counter() - self.began
        if elapsed > _SECONDS_BEFORE_ESTIMATING and 0 < fraction < 1:
            left = max(elapsed * (1 - fraction) / fraction, 1)
            title += f", about {rough_seconds(left)} left"
        self.progress.report(fraction, title)


@contextmanager
def open_runner(
    folds: SearchFolds, detailed: bool, progress: Progress, scheduler: str | None
) -> Iterator[GridRunner]:
    with (
        cluster_executor(scheduler, folds, progress)
        if scheduler
        else nullcontext(ThreadExecutor(folds))
    ) as executor:
        yield GridRunner(executor, folds, detailed, progress, time.perf_counter())


def coarse_to_fine(count: int) -> list[int]:
    """Places in an order that starts in the middle and always takes the widest gap next."""
    places = np.arange(count)
    order, gaps = [count // 2], np.abs(places - count // 2)
    while len(order) < count:
        order.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.abs(places - order[-1]))
    return order


def rough_seconds(seconds: float) -> str:
    """An estimate, written with no more digits than it deserves."""
    if seconds >= 7200:
        return f"{seconds / 3600:.0f} hours"
    return f"{max(seconds, 1):.0f} s" if seconds < 120 else format_seconds(seconds)


def _cells(path: PathTask, first: Cell, folds: list[PathScores]) -> CellScores:
    """A cell that failed in one fold has no score at all: the other folds would flatter it."""
    by_cell = zip(*(fold.failures for fold in folds), strict=True)
    failures = tuple(next(filter(None, reasons), "") for reasons in by_cell)
    failed = np.array(list(map(bool, failures)))
    held_out = np.stack([fold.held_out for fold in folds], axis=-1)
    training = mean_of_known(np.stack([fold.training for fold in folds], axis=-1))
    held_out[failed] = training[failed] = np.nan
    return CellScores(
        {name: np.full(len(failures), value) for name, value in first.items()}
        | {PATH_AXIS: np.array(path.c_values)},
        {name: held_out[:, at] for at, name in enumerate(path.metrics)},
        {name: training[:, at] for at, name in enumerate(path.metrics) if path.detailed},
        np.mean([fold.support for fold in folds], axis=0),
        np.all([fold.converged for fold in folds], axis=0),
        failures,
    )
