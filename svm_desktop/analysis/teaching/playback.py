"""A recording of textbook SMO, from which the model after any step can be rebuilt."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.teaching.machine_problem import MachineProblem, with_machines
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver import Kernel, Machine, SmoStep, smo_steps

MOST_ROWS = 1000
MOST_STEPS = 10_000
_DROPPED = np.empty(0)


@dataclass(frozen=True, eq=False)
class Recording:
    """`steps` are kept without their α and f, which `alpha_at` and `model_at` give back.

    Entry s of `dual` and `primal` is after s steps. `primal` is NaN for a kernel that has no
    feature space, and infinite while a hard margin has a row on the wrong side.
    """

    problem: MachineProblem
    steps: tuple[SmoStep, ...]
    pairs: Ints
    moved_to: Floats
    dual: Floats
    primal: Floats

    @property
    def converged(self) -> bool:
        return self.steps[-1].converged

    def alpha_at(self, done: int) -> Floats:
        """Each of the problem's rows, after `done` steps."""
        rows, latest = np.unique(self.pairs[:done].ravel()[::-1], return_index=True)
        alpha = np.zeros(len(self.problem.y))
        alpha[rows] = self.moved_to[:done].ravel()[::-1][latest]
        return alpha

    def gap_at(self, done: int) -> float:
        """Primal minus dual, over the primal; NaN where there is no primal."""
        return max(1 - float(self.dual[done] / self.primal[done]), 0.0)

    def model_at(self, done: int, model: Model, x: Floats, machine: int) -> Model:
        """The trained model of encoded table `x`, with this machine as it was then."""
        problem, alpha = self.problem, self.alpha_at(done)
        support, last = np.flatnonzero(alpha), self.steps[done - 1] if done else None
        squared_norm, has_primal = 2 * (alpha.sum() - self.dual[done]), not np.isnan(self.primal[0])
        machines = list(model.expansions.machines)
        machines[machine] = Machine(
            support=np.searchsorted(model.training_rows, problem.rows[support]),
            coef=(alpha * problem.y)[support],
            bounded=(alpha >= problem.limits)[support],
            intercept=last.b if last else 0.0,
            status="converged" if last and last.converged else "running",
            violation=last.violation if last else 2.0,
            steps=done,
            dual=float(self.dual[done]),
            weight_norm=float(np.sqrt(max(squared_norm, 0))) if has_primal else None,
            gap=self.gap_at(done) if has_primal else None,
        )
        return with_machines(model, x, tuple(machines))


def record(
    problem: MachineProblem,
    kernel: Kernel,
    progress: Progress = SILENT,
    most_steps: int = MOST_STEPS,
) -> Recording:
    """Until SMO converges, or for `most_steps`."""
    steps: list[SmoStep] = []
    primal = [problem.primal(0.0, np.zeros(len(problem.y)))]
    matrix = kernel.matrix(problem.x, problem.x)
    for step in islice(smo_steps(matrix, problem.y, problem.limits), most_steps):
        progress.report(len(steps) / most_steps)
        primal.append(problem.primal(2 * (float(step.alpha.sum()) - step.dual), step.f))
        steps.append(replace(step, alpha=_DROPPED, f=_DROPPED))
    return Recording(
        problem,
        tuple(steps),
        np.array([step.pair for step in steps]),
        np.array([step.after for step in steps]),
        np.array([0.0, *(step.dual for step in steps)]),
        np.array(primal) if kernel.has_feature_space else np.full(len(primal), np.nan),
    )
