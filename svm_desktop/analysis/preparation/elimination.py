"""Recursive feature elimination (Guyon, Weston, Barnhill and Vapnik, 2002)."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.progress import Progress
from svm_desktop.solver import Formulation, Kernel, WarmStart, train

C = 1.0


def schedule(width: int) -> Iterator[int]:
    """How many columns each round leaves."""
    while width > 1:
        width -= max(1, 10 ** (len(str(width - 1)) - 2))
        yield width


def elimination_ranks(x: Floats, formulation: Formulation, progress: Progress) -> Floats:
    ranks, left, start = np.full(x.shape[1], x.shape[1] - 1.0), np.arange(x.shape[1]), None
    for count in schedule(x.shape[1]):
        found = train(
            x[:, left], formulation, Kernel("linear"), C, start=start, progress=progress.quiet()
        )
        start = WarmStart(found, np.arange(len(x)))
        order = sum(found.weights(m) ** 2 for m in range(len(found.machines))).argsort()
        dropped = len(left) - count
        ranks[left[order[:dropped]]] = x.shape[1] - len(left) + np.arange(dropped)
        left = np.delete(left, order[:dropped])
    return ranks
