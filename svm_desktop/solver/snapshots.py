"""Turns logged solutions into machines, and shows them while they learn."""

from __future__ import annotations

import math
import threading
import time

import numpy as np

from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.progress import Progress
from svm_desktop.solver.expansions import KernelExpansions, Machine, Status
from svm_desktop.solver.layout import Layout
from svm_desktop.solver.log import Solutions
from svm_desktop.solver.problem import CONVERGED, RUNNING
from svm_desktop.solver.running import Listener

SNAPSHOT_SECONDS = 0.1

_STATUS: dict[int, Status] = {CONVERGED: "converged", RUNNING: "running"}
_NO_ROWS = np.empty(0, dtype=np.intp)
_NOT_BEGUN = Machine(_NO_ROWS, np.empty(0), _NO_ROWS > 0, 0.0, "running", 2.0, 0, 0.0, None, None)


class Board(Listener):
    """The latest form of every machine. `limits` holds the C of each row of the layout."""

    def __init__(self, x: Floats, layout: Layout, limits: Floats, progress: Progress) -> None:
        super().__init__()
        self._x, self._layout, self._limits = x, layout, limits
        self._progress = progress
        self._is_watched = progress.wants_partials or progress.on_report is not None
        count = len(layout.sizes)
        self.verdicts = np.full(count, RUNNING)
        self._machines, self._done = [_NOT_BEGUN] * count, np.zeros(count)
        self._shown = time.monotonic()
        self._seen = np.full(count, self._shown)
        self._lock = threading.Lock()

    def wants_unfinished(self, machine: int) -> bool:
        return self._is_watched and time.monotonic() - self._seen[machine] >= SNAPSHOT_SECONDS

    def take(self, solutions: Solutions) -> None:
        with self._lock:
            super().take(solutions)
            now = self._seen[solutions.heads["machine"]] = time.monotonic()
            self.verdicts[solutions.heads["machine"]] = solutions.heads["verdict"]
            due = self._is_watched and now - self._shown >= SNAPSHOT_SECONDS
            if due and RUNNING in self.verdicts:
                self._shown, expansions = now, self.expansions()
                self._progress.report(float(np.average(self._done, weights=self._layout.sizes)))
                self._progress.publish(expansions)

    def expansions(self) -> KernelExpansions:
        if self.found:
            self._read(Solutions.joined(self.found))
            self.found.clear()
        used = np.zeros(len(self._x), dtype=bool)
        used[np.concatenate([machine.support for machine in self._machines])] = True
        support, kernel = np.flatnonzero(used), self._layout.embedding.kernel
        return KernelExpansions(kernel, tuple(self._machines), support, self._x[support])

    def _read(self, solutions: Solutions) -> None:
        layout, heads, owners = self._layout, solutions.heads, solutions.owners
        signs, intercepts = layout.signs[heads["machine"]], heads["intercept"]
        if layout.is_linear:  # Undo the centring: b − w·centre.
            along = np.einsum("ij,j->i", layout.points.z[:, :-1], layout.embedding.centre)
            shifts = solutions.coef * along[solutions.rows]
            intercepts = intercepts - np.bincount(owners, shifts, len(heads))
        support = layout.order.source[solutions.rows]
        order = np.argsort(owners * len(self._x) + support)
        bounded = (np.abs(solutions.coef) >= self._limits[solutions.rows])[order]
        support, coef = support[order], (signs[owners] * solutions.coef)[order]
        known, end = layout.embedding.kernel.has_feature_space, 0
        for head, b in zip(heads.tolist(), (signs * intercepts).tolist(), strict=True):
            index, _, verdict, steps, count, _, _, violation, square, dual, primal = head
            own, end = slice(end, end + count), end + count
            gap = min(max(1 - dual / primal, 0.0), 1.0) if primal > 0 else 0.0
            machine = self._machines[index] = Machine(
                support[own],
                coef[own],
                bounded[own],
                b,
                _STATUS.get(verdict, "stalled"),
                violation,
                steps,
                dual,
                math.sqrt(max(square, 0.0)) if known else None,
                gap if known else None,
            )
            self._done[index] = max(self._done[index], _fraction_done(machine))


def _fraction_done(machine: Machine) -> float:
    """The gap closes in the first part of a fit; in the second, the violation falls 2,000-fold."""
    if machine.status != "running":
        return 1.0
    fallen = math.log(2 / min(max(machine.violation, 1e-3), 2.0), 2000)
    return 0.99 * (fallen if machine.gap is None else (fallen + 1 - machine.gap) / 2)
