"""Scores the missing cells of a grid, and keeps whoever waits informed."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from svm_desktop.analysis.search.cluster import cluster_runner
from svm_desktop.analysis.search.plan import Grid
from svm_desktop.analysis.search.result import CellScores, SearchResult, mean_of_known
from svm_desktop.analysis.search.threads import ThreadRunner
from svm_desktop.analysis.search.walks import Folds, Outcomes, Walk, WalkScores
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import format_seconds

_SECONDS_BEFORE_ESTIMATING = 0.5


class Runner(Protocol):
    def run(self, walks: Sequence[Walk], progress: Progress) -> Outcomes: ...


@dataclass
class Filler:
    """Shared by the grids of one search, so that the data goes out once and time left is whole."""

    runner: Runner
    fold_count: int
    detailed: bool
    progress: Progress
    began: float

    def fill(
        self,
        result: SearchResult,
        grid: Grid,
        span: tuple[float, float],
        title: str,
        publish: Callable[[SearchResult], None],
    ) -> SearchResult:
        """The result with this grid scored. `span` is the part of the whole search that it is."""
        if grid not in result.grids:
            result = replace(result, grids=(*result.grids, grid))
        rows = self._missing_rows(result, grid)
        walks = [walk for row in rows.values() for walk in row]
        row_of = {id(walk): value for value, row in rows.items() for walk in row}
        scored: dict[int, WalkScores] = {}
        began = time.perf_counter() - result.seconds
        publish(result)
        self._report(title, span[0])
        with closing(self.runner.run(walks, self.progress)) as outcomes:
            for walk, scores in outcomes:
                scored[id(walk)] = scores
                value = row_of[id(walk)]
                if all(id(other) in scored for other in rows[value]):
                    cells = _cells(walk, value, [scored[id(other)] for other in rows[value]])
                    seconds = time.perf_counter() - began
                    result = replace(result, cells=result.cells.joined(cells), seconds=seconds)
                    publish(result)
                self._report(title, span[0] + (span[1] - span[0]) * len(scored) / len(walks))
        return result

    def _missing_rows(self, result: SearchResult, grid: Grid) -> dict[float, list[Walk]]:
        rows = {}
        for value in (grid[1][place] for place in coarse_to_fine(len(grid[1]))):
            if c_values := tuple(c for c in grid[0] if (c, value) not in result.cells.index):
                settings = result.settings_at((c_values[0], value))
                rows[value] = [
                    Walk(settings, c_values, fold, result.plan.score, self.detailed)
                    for fold in range(self.fold_count)
                ]
        return rows

    def _report(self, title: str, fraction: float) -> None:
        elapsed = time.perf_counter() - self.began
        if elapsed > _SECONDS_BEFORE_ESTIMATING and 0 < fraction < 1:
            left = max(elapsed * (1 - fraction) / fraction, 1)
            title += f", about {rough_seconds(left)} left"
        self.progress.report(fraction, title)


@contextmanager
def open_filler(
    folds: Folds, detailed: bool, progress: Progress, scheduler: str | None
) -> Iterator[Filler]:
    def filler(runner: Runner) -> Filler:
        return Filler(runner, len(folds.parts), detailed, progress, time.perf_counter())

    if scheduler:
        with cluster_runner(scheduler, folds, progress) as runner:
            yield filler(runner)
    else:
        yield filler(ThreadRunner(folds))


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


def _cells(walk: Walk, value: float, folds: list[WalkScores]) -> CellScores:
    """A cell that failed in one fold has no score at all: the other folds would flatter it."""
    by_cell = zip(*(fold.failures for fold in folds), strict=True)
    failures = tuple(next(filter(None, reasons), "") for reasons in by_cell)
    failed = np.array(list(map(bool, failures)))
    held_out = np.stack([fold.held_out for fold in folds], axis=-1)
    training = mean_of_known(np.stack([fold.training for fold in folds], axis=-1))
    held_out[failed] = training[failed] = np.nan
    return CellScores(
        np.array(walk.c_values),
        np.full(len(failures), value),
        {name: held_out[:, at] for at, name in enumerate(walk.scores)},
        {name: training[:, at] for at, name in enumerate(walk.scores) if walk.detailed},
        np.mean([fold.support for fold in folds], axis=0),
        np.all([fold.converged for fold in folds], axis=0),
        failures,
    )
