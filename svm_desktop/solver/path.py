"""A walk up the values of C at one γ."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver.kernels import Kernel
from svm_desktop.solver.multiclass import Scheme
from svm_desktop.solver.training import train


@dataclass(frozen=True, eq=False)
class PathPoint:
    train_values: Floats
    test_values: Floats
    support_count: int
    converged: bool


def walk_path(
    x: Floats,
    codes: Ints,
    x_test: Floats,
    kernel: Kernel,
    scheme: Scheme,
    class_weights: Floats,
    c_values: Sequence[float],
    progress: Progress = SILENT,
) -> Iterator[PathPoint]:
    for c in c_values:
        model = train(x, codes, kernel, scheme, c * class_weights, progress=progress.quiet())
        yield PathPoint(model.values(x), model.values(x_test), len(model.support), model.converged)
