"""Runs a course on threads: small machines in batches, large ones through `large`."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.budget import Budget
from svm_desktop.contracts.progress import Progress
from svm_desktop.solver.course import Course, work_through
from svm_desktop.solver.large import LargeSolver, largest_update, small_limit, update_on_threads
from svm_desktop.solver.layout import MATRIX_SHARE, Layout
from svm_desktop.solver.log import Solutions, write
from svm_desktop.solver.memory import Memory
from svm_desktop.solver.problem import FINISHED, HANDED_OVER, RUNNING, UPDATE_DUE
from svm_desktop.solver.threads import SLICE, WorkerPool

_BATCHES_PER_THREAD = 8


class Listener:
    """Receives a course's solutions, on the solver's threads."""

    def __init__(self) -> None:
        self.found: list[Solutions] = []

    def take(self, solutions: Solutions) -> None:
        self.found.append(solutions)

    def wants_unfinished(self, machine: int) -> bool:
        return False


def run_course(
    layout: Layout,
    course: Course,
    machines: Ints,
    listener: Listener,
    share_matrix: bool,
    budget: Budget,
    progress: Progress,
) -> None:
    """`share_matrix` computes every kernel value first; otherwise each thread caches rows."""
    largest_first = machines[np.argsort(-layout.sizes[machines], kind="stable")]
    batch_count = 1 if budget.threads == 1 else _BATCHES_PER_THREAD * budget.threads
    batches = [largest_first[k::batch_count].copy() for k in range(min(batch_count, len(machines)))]
    share = int(MATRIX_SHARE * budget.memory) // min(budget.threads, len(machines))
    work = float(np.square(layout.sizes[machines], dtype=float).sum()) * len(course.c_values)
    with Memory(layout, share) as memory, WorkerPool(budget.threads, progress) as crew:
        if share_matrix:
            memory.share_matrix(crew)
        crew.share(batches, lambda batch: _run_batch(course, batch, listener, memory, crew), work)


def _run_batch(
    course: Course, batch: Ints, listener: Listener, memory: Memory, crew: WorkerPool
) -> None:
    desk = memory.desk()
    tally, log, limits = desk.tally, desk.log, (largest_update(crew), small_limit(memory))

    def watch(state: Callable[[], Floats]) -> None:
        machine = int(batch[tally["begun"] - 1])
        if tally["rows"] and listener.wants_unfinished(machine):
            write(log, state(), desk.problem().rows, desk.stock.tally, machine, RUNNING)
            listener.take(log.drain())

    tally["begun"], verdict, until = 0, RUNNING, tally["work"] + SLICE
    while True:
        crew.check()
        outcome = work_through(course, batch, desk.stock, desk.bench, log, verdict, until, *limits)
        verdict = RUNNING
        if log.used[0]:
            listener.take(log.drain())
        if outcome == FINISHED:
            return
        if outcome == UPDATE_DUE:
            update_on_threads(desk.problem(), desk, crew)
        elif outcome == HANDED_OVER:
            verdict = LargeSolver(desk, crew).solve_machine(watch)
        else:
            watch(lambda: desk.problem().state)
            until = tally["work"] + SLICE
