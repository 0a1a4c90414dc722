"""How long a search of many rows would take, judged from a few paths on small samples."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.search.executor import ThreadExecutor
from svm_desktop.analysis.search.paths import PathTask
from svm_desktop.analysis.search.plan import SearchPlan
from svm_desktop.analysis.search.tuning import folds_for, share_of_first_grid
from svm_desktop.contracts.budget import current_budget
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress

_BYTES_PER_VALUE = 8
_PILOT_ROWS = (1000, 3000)
_PILOT_PATHS = 4
_SAMPLE_ROWS = 4000
_LEAST_GROWING = 0.3


@dataclass(frozen=True)
class TimeEstimate:
    """Rough times for all `rows` and for a sample whose kernel matrix fits the budget."""

    rows: int
    seconds: float
    sample_rows: int
    sample_seconds: float


def is_too_large(dataset: Dataset, plan: SearchPlan) -> bool:
    """Whether a fold's kernel matrix is past the memory budget."""
    share = min((plan.sample or np.inf) / max(len(dataset.labelled), 1), 1)
    rows = round(share * len(dataset.training_rows))
    return _BYTES_PER_VALUE * (rows - rows // plan.folds) ** 2 > current_budget().memory


def estimate_time(
    dataset: Dataset, settings: Settings, plan: SearchPlan, progress: Progress = SILENT
) -> TimeEstimate:
    rows = len(dataset.labelled)
    fitting = int(np.sqrt(current_budget().memory / _BYTES_PER_VALUE))
    sample = min(_SAMPLE_ROWS, fitting // 100 * 100)
    small, large = sizes = [min(size, rows) for size in _PILOT_ROWS]
    steps = progress.part(0, 0.2), progress.part(0.2, 1)
    quick, slow = (
        _whole_search_seconds(dataset, settings, replace(plan, sample=size), step)
        for size, step in zip(sizes, steps, strict=True)
    )
    # A fixed part, which is large with many machines, and a part that grows with the kernel matrix.
    growing = (slow - quick) / max(1 - (small / large) ** 2, _LEAST_GROWING)
    growing = min(max(growing, _LEAST_GROWING * slow), slow)

    def seconds(count: int) -> float:
        return slow - growing + growing * (count / large) ** 2

    return TimeEstimate(rows, seconds(rows), sample, seconds(sample))


def _whole_search_seconds(
    dataset: Dataset, settings: Settings, plan: SearchPlan, progress: Progress
) -> float:
    """Times paths spread evenly over each candidate's grid, and scales up to all of them."""
    folds, _ = folds_for(dataset, settings, plan)
    executor, seconds = ThreadExecutor(folds), 0.0
    candidates = plan.candidates(settings)
    for done, candidate in enumerate(candidates):
        own = plan.for_kernel(candidate.kernel)
        grid, base = own.grid_for(candidate.kernel), candidate.applied_to(settings)
        rows = grid.outer.cells()
        spread = (np.arange(_PILOT_PATHS) + 0.5) * len(rows) // _PILOT_PATHS
        paths = [
            PathTask((rows[int(at)].applied_to(base),), grid.path, 0, dataset.task.metrics, True)
            for at in spread
        ]
        began = time.perf_counter()
        for count, _ in enumerate(executor.run(paths, progress), 1):
            progress.report((done + count / len(paths)) / len(candidates))
        each = (time.perf_counter() - began) / len(paths)
        seconds += each * len(rows) * len(folds.parts) / share_of_first_grid(own)
    return seconds
