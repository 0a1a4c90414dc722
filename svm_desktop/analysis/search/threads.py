"""Runs a search's walks side by side on this computer, within the budget."""

from __future__ import annotations

import queue
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from svm_desktop.analysis.fitting import formulation_for
from svm_desktop.analysis.search.walks import Folds, Outcomes, Walk, WalkScores, score_walk
from svm_desktop.contracts.budget import SMALLEST_MEMORY, Budget, current_budget
from svm_desktop.contracts.progress import Progress
from svm_desktop.solver import matrix_fits, single_threaded_blas

T = TypeVar("T")

_POLL_SECONDS = 0.02


class ThreadRunner:
    def __init__(self, folds: Folds) -> None:
        whole, dataset = current_budget(), folds.dataset
        largest = max((part.train for part in folds.parts), key=len)
        formulation = formulation_for(folds.settings, dataset.take(largest))
        # Fewer walks at once, each with more threads, where their matrices would not all fit.
        self._lanes = min(whole.threads, whole.memory // SMALLEST_MEMORY)
        while self._lanes > 1 and not matrix_fits(
            formulation, Budget(1, whole.memory // self._lanes)
        ):
            self._lanes -= 1
        self._budget = Budget(whole.threads // self._lanes, whole.memory // self._lanes)
        self._folds = folds

    def run(self, walks: Sequence[Walk], progress: Progress) -> Outcomes:
        """In the order in which they finish. Closing the iterator stops those under way."""
        ended: queue.SimpleQueue[Future[WalkScores]] = queue.SimpleQueue()
        inner, waiting = Progress(), {}
        with single_threaded_blas(), ThreadPoolExecutor(self._lanes) as pool:
            try:
                for walk in walks:
                    future = pool.submit(score_walk, self._folds, walk, self._budget, inner)
                    future.add_done_callback(ended.put)
                    waiting[future] = walk
                for future in as_they_end(ended, len(walks), progress):
                    yield waiting.pop(future), future.result()
            finally:
                inner.cancel()
                pool.shutdown(cancel_futures=True)


def as_they_end(ended: queue.SimpleQueue[T], count: int, progress: Progress) -> Iterator[T]:
    """Takes `count` futures from the queue, and heeds Cancel while it waits."""
    while count:
        progress.check()
        try:
            future = ended.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            continue
        count -= 1
        yield future
