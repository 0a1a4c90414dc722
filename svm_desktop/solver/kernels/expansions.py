"""Trained machines as plain data, and their decision values."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from svm_desktop.contracts.arrays import Bools, Floats, Ints, Matrix
from svm_desktop.contracts.budget import Budget, current_budget
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver.kernels.forms import Embedding, Kernel, embed
from svm_desktop.solver.kernels.sparsity import as_matrix, dense_if_quicker
from svm_desktop.solver.kernels.sums import SumTerms, gather_terms, kernel_sums
from svm_desktop.solver.kernels.tiles import IDENTITY
from svm_desktop.solver.readiness import entry_point
from svm_desktop.solver.threads import WorkerPool

Status = Literal["converged", "stalled", "running"]

_MOST_WEIGHTS = 50_000_000


@dataclass(frozen=True, eq=False)
class Machine:
    """One solved problem: f(x) = Σ `coef`ᵢ K(xᵢ, x) + `intercept`.

    `support` holds ascending positions among the training rows, `coef` their β (αy in a
    classifier), and `bounded` marks those at a bound. `violation` is by how much the worst pair
    breaks the optimality conditions. `gap` is (primal − `dual`) / |primal|. It and `weight_norm`,
    which is ‖w‖, are None for a kernel with no feature space.
    """

    support: Ints
    coef: Floats
    bounded: Bools
    intercept: float
    status: Status
    violation: float
    steps: int
    dual: float
    weight_norm: float | None
    gap: float | None


@dataclass(frozen=True, eq=False)
class KernelExpansions:
    """Machines that share their support vectors.

    `support` holds the ascending positions of the rows that any machine uses, `vectors` the rows.
    Those are sparse if the training rows were.
    """

    kernel: Kernel
    machines: tuple[Machine, ...]
    support: Ints
    vectors: Matrix

    @property
    def converged(self) -> bool:
        return all(machine.status == "converged" for machine in self.machines)

    @entry_point
    def values(
        self, x: Matrix, progress: Progress = SILENT, *, budget: Budget | None = None
    ) -> Floats:
        """(rows, machines). A row gets the same values, to the last bit, alone as in a batch."""
        embedding, terms = self._expansion
        x = x if isinstance(x, np.ndarray) else as_matrix(x)
        with WorkerPool((budget or current_budget()).threads, progress) as pool:
            return kernel_sums(embedding, terms, self.intercepts, x, pool, progress).T

    def only(self, machine: int) -> KernelExpansions:
        """One machine by itself, with its own support vectors alone."""
        if len(self.machines) == 1:
            return self
        chosen = self.machines[machine]
        support = np.sort(chosen.support)
        vectors = self.vectors[np.searchsorted(self.support, support)]
        return KernelExpansions(self.kernel, (chosen,), support, vectors)

    def weights(self, machine: int) -> Floats:
        """w = Σ βᵢxᵢ, which is the machine's normal if the kernel is linear."""
        coef, vectors = self.machines[machine].coef, self.vectors[self.places[machine]]
        if isinstance(vectors, csr_array):
            return np.asarray(vectors.T @ coef)
        return np.einsum("i,ij->j", coef, vectors)

    @cached_property
    def intercepts(self) -> Floats:
        return np.array([machine.intercept for machine in self.machines], dtype=float)

    @cached_property
    def places(self) -> tuple[Ints, ...]:
        """For each machine, where its support vectors are in `vectors`."""
        return tuple(np.searchsorted(self.support, machine.support) for machine in self.machines)

    @cached_property
    def _expansion(self) -> tuple[Embedding, SumTerms]:
        machines, vectors = np.arange(len(self.machines)), dense_if_quicker(as_matrix(self.vectors))
        normals_fit = len(machines) * vectors.shape[1] <= max(vectors.size, _MOST_WEIGHTS)
        if self.kernel.form.profile == IDENTITY and isinstance(vectors, np.ndarray) and normals_fit:
            # Each machine is one term: K(w, x).
            normals = np.array([self.weights(machine) for machine in range(len(machines))])
            terms = gather_terms(machines, machines, np.ones(len(machines)))
            return embed(self.kernel, normals), terms
        machine_of = np.repeat(machines, [len(places) for places in self.places])
        coef = np.concatenate([machine.coef for machine in self.machines], dtype=float)
        terms = gather_terms(np.concatenate(self.places), machine_of, coef)
        return embed(self.kernel, vectors), terms
