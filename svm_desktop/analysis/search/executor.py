"""What runs a search's paths, and the executor that runs them on this computer's threads."""

from __future__ import annotations

import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol, TypeVar

from svm_desktop.analysis.search.folds import SearchFolds
from svm_desktop.analysis.search.paths import (
    FinishedPaths,
    PathScores,
    PathTask,
    score_paths,
)
from svm_desktop.contracts.budget import SMALLEST_MEMORY, Budget, current_budget
from svm_desktop.contracts.progress import Progress
from svm_desktop.solver import matrix_fits, single_threaded_blas

T = TypeVar("T")

_POLL_SECONDS = 0.02


class Executor(Protocol):
    def run(self, paths: Sequence[PathTask], progress: Progress) -> FinishedPaths: ...


class ThreadExecutor:
    def __init__(self, folds: SearchFolds) -> None:
        whole, dataset = current_budget(), folds.dataset
        formulation = dataset.formulation(folds.settings)
        # A fold's kernel matrix is this share of the one for all rows.
        share = (max(len(part.train) for part in folds.parts) / len(dataset.labelled)) ** 2
        # Fewer paths at once, each with more threads, where their matrices would not all fit.
        self._workers = min(whole.threads, whole.memory // SMALLEST_MEMORY)
        while self._workers > 1 and not matrix_fits(
            formulation, Budget(1, int(whole.memory / self._workers / min(share, 1)))
        ):
            self._workers -= 1
        self._budget = Budget(whole.threads // self._workers, whole.memory // self._workers)
        self._folds = folds

    def run(self, paths: Sequence[PathTask], progress: Progress) -> FinishedPaths:
        """In the order in which they finish. Closing the iterator stops those under way."""
        ended: queue.SimpleQueue[Future[PathScores]] = queue.SimpleQueue()
        inner, waiting = Progress(), {}
        with single_threaded_blas(), ThreadPoolExecutor(self._workers) as pool:
            try:
                for path in paths:
                    future = pool.submit(score_paths, self._folds, path, self._budget, inner)
                    future.add_done_callback(ended.put)
                    waiting[future] = path
                for future in as_completed(ended, len(paths), progress.check):
                    yield waiting.pop(future), future.result()
            finally:
                inner.cancel()
                pool.shutdown(cancel_futures=True)


def as_completed(ended: queue.SimpleQueue[T], count: int, check: Callable[[], None]) -> Iterator[T]:
    """Takes `count` futures from the queue, and calls `check`, which may raise, while it waits."""
    while count:
        check()
        try:
            future = ended.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            continue
        count -= 1
        yield future
