"""Starts a fit from an earlier one, after rows, labels, C or γ have changed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.solver.compiling import compiled, inner
from svm_desktop.solver.expansions import KernelExpansions
from svm_desktop.solver.kernels import Kernel
from svm_desktop.solver.layout import Layout
from svm_desktop.solver.problem import COEF, GRADIENT, HIGH, LOW, PENDING, Y

_GAMMA_RATIO = 4.5


class Seeds(NamedTuple):
    """Machine m starts with `coef` at `rows` of the layout, over `starts[m]:starts[m + 1]`."""

    starts: Ints
    rows: Ints
    coef: Floats
    bounded: Bools


def no_seeds(machine_count: int) -> Seeds:
    starts = np.zeros(machine_count + 1, dtype=np.intp)
    return Seeds(starts, starts[:0], np.empty(0), np.empty(0, dtype=bool))


@dataclass(frozen=True, eq=False)
class WarmStart:
    """`rows[k]` is the position in the new x of the ensemble's k-th training row; −1 if gone.

    A start changes how long a fit takes, not the optimum that it finds.
    """

    expansions: KernelExpansions
    rows: Ints

    def suits(self, kernel: Kernel, machine_count: int) -> bool:
        """Whether the old coefficients are likely to be nearer the optimum than zeros."""
        old = self.expansions.kernel
        return (
            len(self.expansions.machines) == machine_count
            and (old.name, old.degree) == (kernel.name, kernel.degree)
            and 1 / _GAMMA_RATIO < old.form.scale / kernel.form.scale < _GAMMA_RATIO
        )

    def seeds(self, layout: Layout) -> Seeds:
        order, machines = layout.order, self.expansions.machines
        places = np.full(layout.size + 1, -1)  # Rows that are gone read the last entry.
        places[order.source[order.real]] = np.flatnonzero(order.real)
        counts = [len(machine.support) for machine in machines]
        return Seeds(
            np.cumsum([0, *counts]),
            places[self.rows[np.concatenate([machine.support for machine in machines])]],
            np.concatenate([machine.coef for machine in machines])
            * np.repeat(layout.signs, counts),
            np.concatenate([machine.bounded for machine in machines]),
        )


@inner
def follows_c(bounded: int, support: int, stretch: float) -> bool:
    """Whether to scale a solution along with C, which is best while many rows are at C."""
    return stretch < 1 or (bounded > 0.3 * support and stretch < 100)


@inner
def plant(seeds: Seeds, machine: int, spans: Ints, state: Floats) -> None:
    """Put a machine's old coefficients into its new problem, but for rows that changed side."""
    first, last = seeds.starts[machine], seeds.starts[machine + 1]
    bounded, stretch = 0, 1.0
    for e in range(first, last):
        i = _place(seeds, e, spans, state)
        if i >= 0 and seeds.bounded[e]:
            bounded, stretch = bounded + 1, (state[HIGH, i] - state[LOW, i]) / abs(seeds.coef[e])
    follows = follows_c(bounded, last - first, stretch)
    for e in range(first, last):
        i = _place(seeds, e, spans, state)
        if i >= 0:
            limit = state[HIGH, i] - state[LOW, i]
            alpha = min(abs(seeds.coef[e]) * (stretch if follows else 1.0), limit)
            state[COEF, i] = state[Y, i] * (limit if follows and seeds.bounded[e] else alpha)
    restart(state)


@inner
def _place(seeds: Seeds, e: int, spans: Ints, state: Floats) -> int:
    row, i = seeds.rows[e], -1
    if spans[0] <= row < spans[1]:
        i = row - spans[0]
    elif spans[2] <= row < spans[3]:
        i = row - spans[2] + spans[1] - spans[0]
    return i if i >= 0 and seeds.coef[e] * state[Y, i] > 0 else -1


@compiled
def restart(state: Floats) -> None:
    """Go on from coefficients that were put in from outside, and that lie within the box."""
    balance(state)
    for i in range(state.shape[1]):
        state[GRADIENT, i], state[PENDING, i] = state[Y, i], state[COEF, i]


@inner
def balance(state: Floats) -> None:
    """Restore Σβ = 0 by taking from the heavier class, from its free rows first."""
    excess = size = 0.0
    for i in range(state.shape[1]):
        excess, size = excess + state[COEF, i], size + abs(state[COEF, i])
    for bounded_too in range(2):
        for i in range(state.shape[1]):
            coef = state[COEF, i]
            wanted = coef * excess > 0 and abs(excess) > 1e-14 * size
            if wanted and (bounded_too or state[LOW, i] < coef < state[HIGH, i]):
                taken = coef if abs(coef) < abs(excess) + 1e-14 * size else excess
                state[COEF, i], excess = coef - taken, excess - taken
