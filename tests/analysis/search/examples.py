"""Small problems, and results with scores written by the test."""

import numpy as np

from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.search.plan import Cell, ParameterGrid, SearchPlan
from svm_desktop.analysis.search.result import CellScores, SearchResult
from svm_desktop.contracts.parameters import Settings

SMALL = SearchPlan(grid=ParameterGrid(C=(0.25, 4, 64), gamma=(1 / 16, 1, 16)), refine=False)


def rings(rows=120, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 2))
    return x, np.where(np.hypot(*x.T) + random.normal(0, 0.2, rows) > 1.15, "out", "in")


def ring_dataset(rows=120):
    return make_dataset(*rings(rows))


def at(c, gamma=None):
    return Cell(C=c) if gamma is None else Cell(C=c, gamma=gamma)


def result_with(plan, score_of, kernel="rbf", finer=()):
    """`score_of` takes a cell's values, and gives its score in each fold."""
    grids = (plan.grid_for(kernel), *finer)
    cells = list(dict.fromkeys(cell for grid in grids for cell in grid.cells()))
    folds = np.array([score_of(*cell.values()) for cell in cells], dtype=float)
    scores = CellScores(
        {name: np.array([cell[name] for cell in cells]) for name in grids[0]},
        {"accuracy": folds},
        {"accuracy": np.ones(len(cells))},
        np.ones(len(cells)),
        np.ones(len(cells), dtype=bool),
        ("",) * len(cells),
    )
    return SearchResult(Settings(kernel=kernel), plan, 100, 100, cells=scores, grids=grids)


def planted(rows, columns, shift=1.5, seed=0):
    """Noise, but for the first ten columns, in which the two classes lie `shift` apart."""
    x, y = np.random.default_rng(seed).normal(size=(rows, columns)), np.arange(rows) % 2
    x[:, :10] += shift * y[:, None]
    return x, y


def ripples(rows):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 2))
    return x, 20 + 5 * np.sin(2 * x[:, 0]) + x[:, 1] + random.normal(0, 0.5, rows)


def strays(rows):
    """Every third row is −1, and scattered more widely than the normal ones, which are 1."""
    y = np.where(np.arange(rows) % 3, 1, -1)
    return np.random.default_rng(0).normal(size=(rows, 2)) * np.where(y > 0, 1, 3)[:, None], y
