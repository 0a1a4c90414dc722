"""Rows that repeat each other, exactly or as replicates of one sample do."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver import single_threaded_blas

_MOST_REPLICATES = 12
_PROBED_ROWS = 200
_COMMON = 0.25  # By chance, about a tenth of all rows have a neighbour that stands out.
_FEWEST_SAMPLES = 10
_DISTANCES_AT_ONCE = 1_000_000


@single_threaded_blas()
def replicate_groups(dataset: Dataset, progress: Progress = SILENT) -> Ints:
    """A number for each row, shared by labelled rows that are copies or replicates."""
    rows = dataset.labelled
    _, x = dataset.prepared(Settings(scaling="standard"))
    # Equal rows, and all but surely no others, have equal projections on a random direction.
    projections = np.einsum("ij,j->i", x, np.random.default_rng(0).normal(size=x.shape[1]))
    _, first, copies = np.unique(projections, return_index=True, return_inverse=True)
    groups = len(rows) + np.arange(len(dataset.target))
    groups[rows] = _replicates(x[first], progress)[copies]
    return pd.factorize(groups)[0]


def _replicates(x: Floats, progress: Progress) -> Ints:
    alone = np.arange(len(x))
    if len(x) < 2 * _FEWEST_SAMPLES:
        return alone
    probed = np.random.default_rng(0).permutation(len(x))[:_PROBED_ROWS]
    if len(np.unique(_close_pairs(x, probed, progress)[0])) < _COMMON * len(probed):
        return alone
    ends = _close_pairs(x, alone, progress)
    links = coo_array((np.ones(len(ends[0]), dtype=bool), ends), shape=(len(x), len(x)))
    count, groups = connected_components(links, directed=True, connection="strong")
    return groups if count >= _FEWEST_SAMPLES else alone


def _close_pairs(x: Floats, rows: Ints, progress: Progress) -> tuple[Ints, Ints]:
    """Each of `rows` with its neighbours up to a sudden jump in distance, if there is one."""
    jump = max(2.0, 16 ** (1 / x.shape[1]))  # In few dimensions, small jumps are common.
    squares = np.einsum("ij,ij->i", x, x)
    size = max(1, _DISTANCES_AT_ONCE // len(x))
    pairs = []
    for start in range(0, len(rows), size):
        progress.check()
        block = rows[start : start + size]
        distances = np.maximum(squares[block, None] + squares - 2 * x[block] @ x.T, 1e-12)
        distances[np.arange(len(block)), block] = np.inf
        nearest = np.sort(np.partition(distances, _MOST_REPLICATES)[:, :_MOST_REPLICATES])
        before_jump = np.where(nearest[:, 1:] > jump**2 * nearest[:, :-1], nearest[:, :-1], 0.0)
        near, far = np.nonzero(distances <= before_jump.max(axis=1, keepdims=True))
        pairs.append(np.stack([block[near], far]))
    near, far = np.concatenate(pairs, axis=1)
    return near, far
