"""Small problems, and results with scores written by the test."""

import numpy as np

from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.search.plan import SearchPlan, cells_of
from svm_desktop.analysis.search.result import CellScores, SearchResult
from svm_desktop.contracts.parameters import Settings

SMALL = SearchPlan(c_values=(0.25, 4, 64), values=(1 / 16, 1, 16), refine=False)


def rings(rows=120, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 2))
    return x, np.where(np.hypot(*x.T) + random.normal(0, 0.2, rows) > 1.15, "out", "in")


def ring_dataset(rows=120):
    return make_dataset(*rings(rows))


def result_with(plan, score_of, kernel="rbf", finer=()):
    """`score_of(c, second)` gives a cell's score in each fold."""
    grids = (plan.grid(kernel), *finer)
    cells = list(dict.fromkeys(cell for grid in grids for cell in cells_of(grid)))
    folds = np.array([score_of(*cell) for cell in cells], dtype=float)
    c, second = np.array(cells).T
    scores = CellScores(
        c,
        second,
        {"accuracy": folds},
        {"accuracy": np.ones(len(c))},
        np.ones(len(c)),
        np.ones(len(c), dtype=bool),
        ("",) * len(c),
    )
    return SearchResult(Settings(kernel=kernel), plan, 100, 100, cells=scores, grids=grids)
