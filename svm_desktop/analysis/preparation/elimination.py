"""Recursive feature elimination (Guyon, Weston, Barnhill and Vapnik, 2002).

Each round trains linear machines on the columns that are left, and drops those with the least
w², summed over the machines.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.progress import Progress
from svm_desktop.solver import (
    MOST_DENSE_ROWS,
    TOLERANCE,
    Formulation,
    Kernel,
    WarmStart,
    single_threaded_blas,
    solve_dense,
    train,
)

_C = 1.0
# At the usual tolerance two columns that all but tie may swap, and later rounds then differ.
_TOLERANCE = 1e-6
_MAGNIFICATION = TOLERANCE / _TOLERANCE
_FEW_ROWS = 200
_MOST_CANCELLATION = 1e4


def schedule(width: int) -> Iterator[int]:
    """How many columns each round drops: 100 down to 1,000, 10 down to 100, then 1; and so on
    upward. It is the same for every k, so one ranking serves them all."""
    while width > 1:
        floor = 10 ** (len(str(width - 1)) - 1)
        dropped = min(max(floor // 10, 1), width - floor)
        width -= dropped
        yield dropped


def elimination_ranks(x: Floats, formulation: Formulation, progress: Progress) -> Floats:
    """For each column, how many are dropped before it."""
    width, rounds = x.shape[1], list(schedule(x.shape[1]))
    ranks, left = np.full(width, width - 1.0), np.arange(width)
    with single_threaded_blas():
        machines = _LinearMachines(x, formulation, progress.quiet())
        for done, count in enumerate(rounds):
            progress.report(done / len(rounds), "Eliminating features")
            merits = machines.squared_weights()
            least = np.argpartition(merits, count - 1)[:count]
            least = least[merits[least].argsort()]
            ranks[left[least]] = width - len(left) + np.arange(count)
            machines.drop(least)
            left = _without(left, least)
    return ranks


class _LinearMachines:
    """Wide rows are solved on their Gram matrix, from which dropped columns are subtracted.

    Others are trained on the columns themselves, starting from the last round's solution.
    """

    def __init__(self, x: Floats, formulation: Formulation, progress: Progress) -> None:
        self._columns = np.subtract(x.T, x.mean(axis=0)[:, None], order="C")
        self._formulation, self._progress, self._rows = formulation, progress, len(x)
        # Multiplying p, ε and C alike multiplies β, and so tightens a tolerance that is fixed.
        self._magnified = replace(
            formulation,
            linear=formulation.linear * _MAGNIFICATION,
            epsilon=formulation.epsilon and formulation.epsilon * _MAGNIFICATION,
        )
        self._start: WarmStart | None = None
        self._matrix: Floats | None = None
        self._trace = 0.0
        if self._suits_matrix():
            # A unit vector of kernel values has f = βᵢ + b, and a vector of zeros has f = b.
            self._matrix = np.eye(len(x), 2 * len(x) + 1, len(x))
            self._compute_gram(self._matrix[:, : len(x)])

    def squared_weights(self) -> Floats:
        """Up to a common factor."""
        if self._matrix is not None:
            found = solve_dense(
                self._matrix[None], [self._magnified], [_C * _MAGNIFICATION], self._progress
            )
            if found.solved.all():
                coef = found.values[0, 0, :-1] - found.values[0, 0, -1]
                if coef.shape[1] > self._rows:  # So many machines have a narrower equivalent.
                    coef = np.linalg.qr(coef.T).R.T
                weights = self._columns @ coef
                return np.einsum("ij,ij->i", weights, weights)
        x, kernel = self._columns.T, Kernel("linear")
        trained = train(
            x,
            self._formulation,
            kernel,
            _C,
            start=self._start,
            tolerance=_TOLERANCE,
            progress=self._progress,
        )
        self._start, squares = WarmStart(trained, np.arange(len(x))), np.zeros(x.shape[1])
        for machine in range(len(trained.machines)):
            squares += trained.weights(machine) ** 2
        return squares

    def drop(self, places: np.ndarray) -> None:
        dropped = self._columns[places]
        self._columns = _without(self._columns, places)
        if self._matrix is None or not self._suits_matrix():
            self._matrix = None
            return
        gram = self._matrix[:, : self._rows]
        gram -= dropped.T @ dropped
        if gram.trace() * _MOST_CANCELLATION < self._trace:
            self._compute_gram(gram)

    def _suits_matrix(self) -> bool:
        return self._rows <= max(_FEW_ROWS, min(len(self._columns), MOST_DENSE_ROWS))

    def _compute_gram(self, gram: Floats) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            gram[:] = self._columns.T @ self._columns
        self._trace = float(gram.trace())
        if not np.isfinite(self._trace):  # `train` then says that the values are too large.
            self._matrix = None


def _without(entries: np.ndarray, places: np.ndarray) -> np.ndarray:
    """In place: the last entries move into the gaps, so that the others need no copying."""
    count = len(entries) - len(places)
    stays = np.ones(len(places), dtype=bool)
    stays[places[places >= count] - count] = False
    entries[places[places < count]] = entries[count:][stays]
    return entries[:count]
