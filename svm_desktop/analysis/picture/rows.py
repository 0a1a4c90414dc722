"""What a model makes of each row: its class, f, α, ξ and role."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from svm_desktop.analysis.model import Model
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.labels import NO_LABEL


class Role(IntEnum):
    """Named as for classes. In every task, α is 0 for OUTSIDE and at its bound for INSIDE."""

    UNUSED = 0
    OUTSIDE = 1
    FREE = 2
    INSIDE = 3
    WRONG_SIDE = 4


@dataclass(frozen=True, eq=False)
class RowResults:
    """One entry per row. `f`, `alpha`, `slack` and `role` are those of the row's `machine`.

    `predicted` is in the task's encoding. A row that its machine did not train on has NaN for
    `alpha` and `slack`. `wrong` marks training rows that the whole model misclassifies.
    `flagged` are those or, for a detector, the rows that it finds unusual.
    """

    predicted: np.ndarray
    wrong: Bools
    machine: Ints
    f: Floats
    alpha: Floats
    slack: Floats
    role: Ints
    flagged: Bools

    @property
    def is_support(self) -> Bools:
        return self.role >= Role.FREE

    @cached_property
    def novelty_ranks(self) -> Ints:
        """From 1 for the least f. Rows on the boundary all have f = 0, and the lonelier of them
        need the greater α to stay there."""
        f = np.where(self.role == Role.FREE, 0.0, self.f)
        return np.lexsort((-np.nan_to_num(self.alpha), f)).argsort() + 1

    def take(self, rows: Ints) -> RowResults:
        return RowResults(*(getattr(self, field.name)[rows] for field in fields(self)))


def row_results(model: Model, x: Floats, codes: Ints, progress: Progress = SILENT) -> RowResults:
    """`x` and `codes` are every row of the dataset that the model was fitted to.

    With several machines, a row reports the one in which it matters most: where it is bounded,
    else where it is free, and among those where y·f is least. A row with no label counts as one
    of its predicted class.
    """
    if not len(model.classes):
        return _without_classes(model, x, codes, progress)
    signs = model.strategy.signs
    predicted, machine = np.empty((2, x.shape[0]), dtype=np.intp)
    f = np.empty(x.shape[0])
    support_rows, support_machines, levels = _support_entries(model)
    for rows in model.batches(x.shape[0]):
        part = progress.part(rows.start / x.shape[0], rows.stop / x.shape[0])
        values = model.expansions.values(x[rows], part)
        predicted[rows] = model.classify(values)
        y = signs[np.where(codes[rows] == NO_LABEL, predicted[rows], codes[rows])]
        margins = np.where(y == 0, np.inf, np.arctan(y * values))  # Within ±2, in the order of y·f.
        here = (support_rows >= rows.start) & (support_rows < rows.stop)
        margins[support_rows[here] - rows.start, support_machines[here]] -= 4.0 * levels[here]
        machine[rows] = margins.argmin(axis=1)
        f[rows] = values[np.arange(len(values)), machine[rows]]
    return _described(model, codes, predicted, machine, f)


def reclassified(rows: RowResults, model: Model, codes: Ints) -> RowResults:
    """The rows of a two-class model whose threshold has moved."""
    predicted = model.classify(rows.f[:, None])
    wrong = (codes != NO_LABEL) & (predicted != codes)
    return replace(rows, predicted=predicted, wrong=wrong, flagged=wrong)


def signed_weights(model: Model, rows: RowResults) -> Floats:
    """β of each row of a model with one machine: α with the sign that it has in f."""
    beta = rows.alpha.copy()
    beta[_support_entries(model)[0]] = model.expansions.machines[0].coef
    return beta


def _without_classes(model: Model, x: Floats, target: np.ndarray, progress: Progress) -> RowResults:
    """One machine, whose f is the task's output. No row is `wrong`; a bounded one is INSIDE."""
    outputs, trained = model.outputs(x, progress), model.task.trains_on(target)
    alpha, role = np.where(trained, 0.0, np.nan), np.where(trained, Role.OUTSIDE, Role.UNUSED)
    rows, _, levels = _support_entries(model)
    alpha[rows], role[rows] = np.abs(model.expansions.machines[0].coef), Role.OUTSIDE + levels
    slack = np.where(trained, model.task.slack(target, outputs, model.settings), np.nan)
    if model.converged:
        slack[trained & (role != Role.INSIDE)] = 0.0  # The rest is the tolerance.
    predicted, none = model.task.predictions(outputs), np.zeros(x.shape[0], dtype=np.intp)
    # A free support vector lies on the boundary, so the sign of its f is only rounding.
    flagged = (predicted < 0) & (role != Role.FREE) & (not model.task.is_numeric)
    f, wrong = outputs[:, 0], none.astype(bool)
    return RowResults(predicted, wrong, none, f, alpha, slack, role, flagged)


def results_in_machine(
    model: Model, x: Floats, codes: Ints, predicted: Ints, machine: int, progress: Progress = SILENT
) -> RowResults:
    """The same, with every row seen by one machine."""
    f = model.expansions.only(machine).values(x, progress)[:, 0]
    return _described(model, codes, predicted, np.full(x.shape[0], machine), f)


def support_roles(model: Model, row_count: int, machine: int | None) -> Ints:
    """Roles from the multipliers alone, for an unfinished fit: bounded rows count as INSIDE."""
    rows, machines, levels = _support_entries(model)
    chosen = np.ones(len(rows), dtype=bool) if machine is None else machines == machine
    roles = np.full(row_count, Role.OUTSIDE, dtype=np.intp)
    np.maximum.at(roles, rows[chosen], Role.OUTSIDE + levels[chosen])
    return roles


def _support_entries(model: Model) -> tuple[Ints, Ints, Ints]:
    """Every non-zero α: its row, its machine, and 1 if it is free or 2 if it is bounded."""
    machines = model.expansions.machines
    rows = model.training_rows[np.concatenate([machine.support for machine in machines])]
    owners = np.repeat(np.arange(len(machines)), [len(machine.support) for machine in machines])
    bounded = np.concatenate([machine.bounded for machine in machines])
    return rows, owners, 1 + bounded.astype(np.intp)


def _described(model: Model, codes: Ints, predicted: Ints, machine: Ints, f: Floats) -> RowResults:
    labelled = codes != NO_LABEL
    y = np.where(labelled, model.strategy.signs[codes, machine], 0)
    alpha = np.where(y == 0, np.nan, 0.0)
    role = np.where(y == 0, Role.UNUSED, Role.OUTSIDE).astype(np.intp)
    rows, owners, levels = _support_entries(model)
    own = owners == machine[rows]
    alpha[rows[own]] = np.abs(np.concatenate([m.coef for m in model.expansions.machines]))[own]
    role[rows[own]] = Role.OUTSIDE + levels[own]
    role[(role == Role.INSIDE) & (y * f < 0)] = Role.WRONG_SIDE
    slack = np.where(y == 0, np.nan, np.maximum(0.0, 1 - y * f))
    if model.converged:
        slack[(role == Role.OUTSIDE) | (role == Role.FREE)] = 0.0  # The rest is the tolerance.
    wrong = labelled & (predicted != codes)
    return RowResults(predicted, wrong, machine, f, alpha, slack, role, wrong)
