"""Carries out a plan on threads: small problems in batches, large ones through `LargeSolver`."""

from __future__ import annotations

import sys
from collections.abc import Callable

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.budget import Budget
from svm_desktop.contracts.progress import Progress
from svm_desktop.solver.dual.batch_plan import BatchPlan, advance_batch
from svm_desktop.solver.dual.handover import Handover
from svm_desktop.solver.dual.large import (
    LargeSolver,
    max_small_size,
    max_update_work,
    update_on_threads,
)
from svm_desktop.solver.dual.memory import JobMemory
from svm_desktop.solver.dual.problem import FINISHED, RUNNING, TOO_LARGE, UPDATE_DUE
from svm_desktop.solver.dual.solutions import Solutions, record
from svm_desktop.solver.dual.variables import MATRIX_SHARE, OrderedVariables
from svm_desktop.solver.kernels.simd import padded
from svm_desktop.solver.threads import WORK_SLICE, WorkerPool

_BATCHES_PER_THREAD = 8
_CHEAP_IN_SINGLES = 40  # At a lower cost, even all rows in float32 beat a float64 matrix.
_WORTH_A_SAMPLE, _SAMPLE_DIVISOR = 3e8, 6
_FEW_SUPPORT, _FEW_SUPPORT_AT_START = 0.6, 0.4  # A small sample has a larger share of them.


class ResultCollector:
    """Receives solutions, on the solver's threads."""

    def __init__(self) -> None:
        self.found: list[Solutions] = []

    def add(self, solutions: Solutions) -> None:
        self.found.append(solutions)

    def wants_unfinished(self, problem: int) -> bool:
        return False

    def note_progress(self, problem: int, share: float) -> None:
        """A `share` of the work that the problem had left has been done, with nothing to show."""


def run_plan(
    variables: OrderedVariables,
    plan: BatchPlan,
    problems: Ints,
    collector: ResultCollector,
    share_matrix: bool,
    budget: Budget,
    progress: Progress,
) -> None:
    """`share_matrix` computes every kernel value first, unless few of them will be needed.

    Otherwise each thread caches rows.
    """
    largest_first = problems[np.argsort(-variables.sizes[problems], kind="stable")]
    overlap = np.square(variables.sizes[problems], dtype=float).sum() / variables.size**2
    if share_matrix and len(plan.c_values) == 1 and overlap <= 2:
        share_matrix = not _needs_few_rows(variables, plan, largest_first, budget, progress)
    batch_count = 1 if budget.threads == 1 else _BATCHES_PER_THREAD * budget.threads
    batches = [largest_first[k::batch_count].copy() for k in range(min(batch_count, len(problems)))]
    per_thread = int(MATRIX_SHARE * budget.memory) // min(budget.threads, len(problems))
    work = float(np.square(variables.sizes[problems], dtype=float).sum()) * len(plan.c_values)
    with JobMemory(variables, per_thread) as memory, WorkerPool(budget.threads, progress) as pool:
        if share_matrix:
            memory.share_matrix(pool)
        else:
            memory.cache_rows(plan.in_singles)
        pool.share(batches, lambda batch: _run_batch(plan, batch, collector, memory, pool), work)


def _needs_few_rows(
    variables: OrderedVariables, plan: BatchPlan, problems: Ints, budget: Budget, progress: Progress
) -> bool:
    """Whether there are few support vectors: in the start, or in a sample of the first problems."""
    if variables.size**2 * variables.points.cost < _WORTH_A_SAMPLE:
        return plan.in_singles and variables.points.cost < _CHEAP_IN_SINGLES
    if len(plan.initial.coef):
        return bool(len(plan.initial.coef) < _FEW_SUPPORT_AT_START * variables.sizes.sum())
    lengths, tried = padded(-((plan.starts - plan.stops) // _SAMPLE_DIVISOR)), problems[:3]
    sample, collector = plan._replace(stops=plan.starts + lengths), ResultCollector()
    run_plan(variables, sample, tried, collector, False, budget, progress.quiet())
    support = Solutions.joined(collector.found).summaries["count"].sum()
    return bool(support < _FEW_SUPPORT * lengths[tried].sum())


def _run_batch(
    plan: BatchPlan, batch: Ints, collector: ResultCollector, memory: JobMemory, pool: WorkerPool
) -> None:
    thread = memory.thread_state()
    buffers, stats, out = thread.buffers, thread.stats, thread.solutions
    limits = max_update_work(pool), max_small_size(memory) if plan.may_shrink else sys.maxsize

    def on_pause(state: Callable[[], Floats]) -> None:
        problem = int(batch[stats["started"] - 1])
        if stats["size"] and collector.wants_unfinished(problem):
            record(out, state(), thread.problem().positions, buffers.stats, problem, RUNNING)
            collector.add(out.drain())

    def on_step(share: float) -> None:
        collector.note_progress(int(batch[stats["started"] - 1]), share)

    handover = Handover(memory.variables, thread, pool, on_step)
    stats["started"], status, until = 0, RUNNING, stats["work"] + WORK_SLICE
    while True:
        pool.check()
        outcome = advance_batch(plan, batch, buffers, thread.scratch, out, status, until, *limits)
        status = RUNNING
        if out.used[0]:
            collector.add(out.drain())
        if outcome == FINISHED:
            return
        if outcome == UPDATE_DUE:
            update_on_threads(thread.problem(), thread, pool)
        elif outcome == TOO_LARGE:
            is_first = stats["stage"] == 0 and not len(plan.initial.coef)
            status = LargeSolver(thread, pool, handover).solve(on_pause, is_first)
        else:
            on_pause(lambda: thread.problem().state)
            if stats["size"]:
                handover.review(thread.problem())
            until = stats["work"] + WORK_SLICE
