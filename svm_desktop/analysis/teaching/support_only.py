"""Training again on the support vectors alone, and measuring what that changed."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.tasks.classification import class_weights
from svm_desktop.analysis.teaching.machine_problem import with_machines
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver import TOLERANCE, c_svc, train

# Two fits that each stop at the solver's tolerance of 0.001 can differ by some multiple of it.
UNNOTICEABLE = 0.02


@dataclass(frozen=True, eq=False)
class Retraining:
    """`model` was trained on the table's rows `kept`; it gives every other row α = 0.

    The changes are the largest over all training rows and machines: of f, and of f − b.
    """

    model: Model
    kept: Ints
    f_change: float
    sum_change: float
    changed_predictions: int

    @property
    def stayed(self) -> bool:
        return self.f_change <= UNNOTICEABLE

    @property
    def only_b_moved(self) -> bool:
        return not self.stayed and self.sum_change <= UNNOTICEABLE


def machines_without_free(model: Model) -> list[int]:
    """In these no row lies on a margin plane, so no equation fixes b."""
    return [at for at, machine in enumerate(model.expansions.machines) if machine.bounded.all()]


def retrain_on_support(
    model: Model,
    dataset: Dataset,
    x: Floats,
    progress: Progress = SILENT,
    tolerance: float = TOLERANCE,
) -> Retraining:
    """From scratch, with the model's own preparation, γ and class weights."""
    before, rows = model.expansions, model.training_rows
    codes = dataset.target[rows]
    # In the M − 1 form the last class may have no support vector, yet it must have a row.
    lacking = np.setdiff1d(codes, codes[before.support])
    spare = np.array([np.argmax(codes == code) for code in lacking], dtype=np.intp)
    kept = np.union1d(before.support, spare)
    weights = class_weights(model.settings, dataset.classes, dataset.target)
    fresh = train(
        x[rows[kept]],
        c_svc(codes[kept], model.strategy, weights),
        before.kernel,
        model.settings.C,
        tolerance=tolerance,
        progress=progress.part(0, 0.7),
    )
    machines = tuple(replace(each, support=kept[each.support]) for each in fresh.machines)
    again = with_machines(model, x, machines)
    b_changes = np.atleast_1d(again.intercept - model.intercept)
    f_change, sum_change, changed = 0.0, 0.0, 0
    for batch in model.batches(len(rows)):
        progress.report(0.7 + 0.3 * batch.start / len(rows))
        old, new = (each.values(x[rows[batch]], progress.quiet()) for each in (before, fresh))
        f_change = max(f_change, float(np.abs(new - old).max()))
        sum_change = max(sum_change, float(np.abs(new - old - b_changes).max()))
        changed += int((model.classify(old) != model.classify(new)).sum())
    return Retraining(again, rows[kept], f_change, sum_change, changed)
