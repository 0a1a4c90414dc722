"""Rows that repeat each other, exactly or as replicates of one sample do."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.special import bdtrc

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.preparation.preparer import Preparer
from svm_desktop.analysis.preparation.sparse_steps import scaling_for
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.features import Features
from svm_desktop.data.matrices import sketched
from svm_desktop.solver import single_threaded_blas

_MOST_REPLICATES = 12
_PROBED_ROWS = 100
_COMMON = 0.25  # By chance, about a tenth of all rows have a neighbour that stands out.
_FEWEST_SAMPLES = 10
_TREE_DIMENSIONS = 10
_CELLS_AT_ONCE = 1_000_000
_COMPARED_PAIRS = 300
_SIGNIFICANCE = 0.005


@single_threaded_blas()
def replicate_groups(dataset: Dataset, progress: Progress = SILENT) -> Ints:
    """A number for each row, shared by training rows that are copies or replicates."""
    rows = dataset.training_rows
    x = sketched(dataset.prepared(_comparable(dataset.features))[1])
    # Equal rows, and all but surely no others, have equal projections on a random direction.
    projections = np.einsum("ij,j->i", x, np.random.default_rng(0).normal(size=x.shape[1]))
    _, first, copies = np.unique(projections, return_index=True, return_inverse=True)
    groups = len(rows) + np.arange(len(dataset.target))
    groups[rows] = _replicates(x[first], progress)[copies]
    return pd.factorize(groups)[0]


def resemble_partners(dataset: Dataset, rows: Features, partners: Ints, share: float = 0.5) -> bool:
    """Whether over this share of `rows` are nearer to their partner, a labelled row of the
    dataset, than to a random row of the partner's class. It is a sign test."""
    random = np.random.default_rng(0)
    compared = random.permutation(len(rows))[:_COMPARED_PAIRS]
    partners, strata = partners[compared], dataset.strata.codes
    order = np.argsort(strata, kind="stable")
    first, end = (np.searchsorted(strata[order], strata[partners], s) for s in ("left", "right"))
    both = np.concatenate([partners, order[random.integers(first, end)]])
    preparer = Preparer(dataset.features.take(both), dataset.task, dataset.target[both])
    preparation, x, _ = preparer.prepare(_comparable(rows))
    own = preparation.transform(rows.take(compared))
    near, far = (
        abs(others - own).sum(axis=1) for others in (x[: len(partners)], x[len(partners) :])
    )
    nearer, decided = np.count_nonzero(near < far), np.count_nonzero(near != far)
    return bool(nearer > share * decided and bdtrc(nearer - 1, decided, 0.5) < _SIGNIFICANCE)


def _comparable(features: Features) -> Settings:
    return Settings(scaling=scaling_for(features))


def _replicates(x: Floats, progress: Progress) -> Ints:
    alone = np.arange(len(x))
    if len(x) < 2 * _FEWEST_SAMPLES:
        return alone
    random = np.random.default_rng(0)
    # Replicates stay close in a random projection, where a k-d tree finds them quickly.
    wide = x.shape[1] > _TREE_DIMENSIONS
    tree = KDTree(x @ random.normal(size=(x.shape[1], _TREE_DIMENSIONS)) if wide else x)
    probed = random.permutation(len(x))[:_PROBED_ROWS]
    near, far = _close_pairs(x, tree, probed, progress)
    back_far, back_near = _close_pairs(x, tree, np.unique(far), progress)
    mutual = np.isin(near * len(x) + far, back_near * len(x) + back_far)
    # The rows of one sample all name each other. On a lattice of whole numbers, chains are common.
    counts = np.bincount(np.append(near, back_far[~np.isin(back_far, probed)]), minlength=len(x))
    broken = near[~mutual | (counts[near] != counts[far])]
    if len(np.setdiff1d(near, broken)) < _COMMON * len(probed):
        return alone
    ends = _close_pairs(x, tree, alone, progress)
    links = coo_array((np.ones(len(ends[0]), dtype=bool), ends), shape=(len(x), len(x)))
    count, groups = connected_components(links, directed=True, connection="strong")
    return groups if count >= _FEWEST_SAMPLES else alone


def _close_pairs(x: Floats, tree: KDTree, rows: Ints, progress: Progress) -> tuple[Ints, Ints]:
    """Each of `rows` with its neighbours up to a sudden jump in distance, if there is one."""
    jump = max(2.0, 16 ** (1 / x.shape[1]))  # In few dimensions, small jumps are common.
    count = _MOST_REPLICATES + 1
    size = max(1, _CELLS_AT_ONCE // (count * max(x.shape[1], 100)))
    pairs = [np.empty((2, 0), dtype=np.intp)]
    for start in range(0, len(rows), size):
        progress.check()
        block = rows[start : start + size]
        # An approximate search is far quicker, and rows before a jump are the easiest to find.
        neighbours = tree.query(tree.data[block], count, eps=1)[1]
        offsets = x[neighbours] - x[block, None]
        distances = np.maximum(np.einsum("ijk,ijk->ij", offsets, offsets), 1e-12)
        distances[neighbours == block[:, None]] = np.inf
        nearest = np.sort(distances)[:, :_MOST_REPLICATES]
        before_jump = np.where(nearest[:, 1:] > jump**2 * nearest[:, :-1], nearest[:, :-1], 0.0)
        near, rank = np.nonzero(distances <= before_jump.max(axis=1, keepdims=True))
        pairs.append(np.stack([block[near], neighbours[near, rank]]))
    near, far = np.concatenate(pairs, axis=1)
    return near, far
