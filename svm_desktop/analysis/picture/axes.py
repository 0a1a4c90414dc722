"""Which two columns to look at first."""

from itertools import combinations

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints

_CANDIDATES = 6


def telling_pair(numbers: Floats, labels: Ints) -> tuple[int, int]:
    """Among the columns that part the classes best alone, the two that do so best together."""
    codes = np.unique(labels, return_inverse=True)[1]
    members = np.eye(codes.max() + 1)[codes]
    with np.errstate(all="ignore"):
        centred = numbers - np.nansum(numbers, axis=0) / (~np.isnan(numbers)).sum(axis=0)
        values = np.nan_to_num(centred / np.sqrt(np.nansum(centred**2, axis=0)), posinf=0, neginf=0)
    means = members.T @ values / members.sum(axis=0)[:, None]
    explained = (means[codes] ** 2).sum(axis=0)
    candidates = np.argsort(-explained, kind="stable")[:_CANDIDATES].tolist()

    def discriminant_hits(pair: tuple[int, int]) -> int:
        points, centres = values[:, pair], means[:, pair]
        within = points - centres[codes]
        spread = (within.T @ within + 1e-9 * np.eye(2)) / len(codes)
        pulls = np.linalg.solve(spread, centres.T)
        offsets = np.log(members.sum(axis=0)) - (centres.T * pulls).sum(axis=0) / 2
        nearest = (points @ pulls + offsets).argmax(axis=1)
        return int((nearest == codes).sum())

    return max(combinations(candidates, 2), key=discriminant_hits)
