"""Decision values over a plane."""

import numpy as np

from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver.ensemble import Ensemble


def plane_values(
    ensemble: Ensemble,
    origin: Floats,
    across: Floats,
    up: Floats,
    xs: Floats,
    ys: Floats,
    progress: Progress = SILENT,
) -> Floats:
    line = origin + np.outer(xs, across)
    return np.stack([ensemble.values(line + y * up, progress.quiet()).T for y in ys], axis=1)
