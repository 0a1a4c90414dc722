"""Which two columns to look at first, before there is a model to ask."""

from itertools import combinations

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints

_CANDIDATES = 6


def telling_pair(numbers: Floats, labels: Ints) -> tuple[int, int]:
    """The pair whose slice classifies the most rows rightly.

    The nearest class mean stands in for the model. In a slice, other columns are at their mean.
    """
    codes = np.unique(labels, return_inverse=True)[1]
    members = np.eye(codes.max() + 1)[codes]
    with np.errstate(all="ignore"):
        centred = numbers - np.nansum(numbers, axis=0) / (~np.isnan(numbers)).sum(axis=0)
        values = np.nan_to_num(centred / np.sqrt(np.nansum(centred**2, axis=0)), posinf=0, neginf=0)
    means = members.T @ values / members.sum(axis=0)[:, None]
    offsets = (means**2).sum(axis=1) / 2
    explained = (means[codes] ** 2).sum(axis=0)
    candidates = np.argsort(-explained, kind="stable")[:_CANDIDATES].tolist()

    def hits(pair: tuple[int, int]) -> int:
        return int(((values[:, pair] @ means[:, pair].T - offsets).argmax(axis=1) == codes).sum())

    return max(combinations(sorted(candidates), 2), key=hits)
