"""Held-out results for whole groups, each from its replicates together."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import compress
from weakref import WeakKeyDictionary

import numpy as np

from svm_desktop.analysis.evaluation.held_out import HeldOut, score_folds
from svm_desktop.contracts.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class GroupScores:
    """`held_out` has an entry for each time that a group was tested, under the group's first row.

    For each entry, `sizes` counts the replicates and `agreeing` those that were predicted as the
    whole group was, and `spread` is the standard deviation of their first output. `mixed` counts
    the groups that are left out, as their classes differ. A numeric target is averaged instead.
    """

    held_out: HeldOut
    sizes: Ints
    agreeing: Ints
    spread: Floats
    mixed: int


_KNOWN: WeakKeyDictionary[HeldOut, GroupScores | None] = WeakKeyDictionary()


def score_groups(held_out: HeldOut) -> GroupScores | None:
    """None unless some tested group has replicates, all with one label. It is worked out once."""
    if held_out not in _KNOWN:
        _KNOWN[held_out] = _scored(held_out)
    return _KNOWN[held_out]


def _scored(held_out: HeldOut) -> GroupScores | None:
    """A group is held out whole, so one model gave all its outputs, and they can be averaged. To
    average a mixed group class by class would use the very labels that are to be predicted.
    """
    groups, task = held_out.plan.test_rows.groups, held_out.plan.dataset.task
    if groups is None:
        return None
    keys = held_out.fold * (groups.max() + 1) + groups[held_out.rows]
    _, first, entry, sizes = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    pure = np.bincount(entry, held_out.target != held_out.target[first[entry]]) == 0
    plan = held_out.plan
    if task.is_numeric and not pure.all():
        pure[:], means = True, plan.test_rows.target.copy()
        means[held_out.rows] = (np.bincount(entry, held_out.target) / sizes)[entry]
        plan = replace(plan, test_rows=replace(plan.test_rows, target=means))
    if not (sizes[pure] > 1).any():
        return None
    outputs = np.column_stack([np.bincount(entry, each) / sizes for each in held_out.outputs.T])
    agrees = held_out.predicted == task.predictions(outputs)[entry]
    agreeing = np.bincount(entry[agrees], minlength=len(sizes))
    mixed = len(np.unique(groups[held_out.rows[first[~pure]]]))
    spread = _spread(held_out.outputs[:, 0], outputs[:, 0], entry, sizes)
    first, outputs = first[pure], outputs[pure]
    target, fold = plan.test_rows.target[held_out.rows[first]], held_out.fold[first]
    guesses = np.tile(plan.test_rows.task.guess(target), (len(target), 1))
    if task.is_numeric:  # As for rows, it is the mean of the fold's training rows.
        guesses = np.array([task.guess(plan.dataset.target[train]) for train, _ in plan.folds])[
            fold
        ]
    scored = replace(
        held_out,
        plan=plan,
        rows=held_out.rows[first],
        fold=fold,
        outputs=outputs,
        scores=score_folds(task, target, outputs, fold),
        guessing_scores=score_folds(task, target, guesses, fold),
    )
    if held_out.rules and (plain := score_groups(held_out.undecided)) is not None:
        rules = compress(held_out.rules, np.isin(np.unique(held_out.fold), fold))
        scored = replace(scored, rules=tuple(rules), _undecided=plain.held_out)
    return GroupScores(scored, sizes[pure], agreeing[pure], spread[pure], mixed)


def _spread(values: Floats, means: Floats, entry: Ints, sizes: Ints) -> Floats:
    """NaN for one row, and for a class that a fold never saw."""
    with np.errstate(all="ignore"):
        deviations = values - means[entry]
        unit = np.abs(deviations).max() or 1.0
        return np.sqrt(np.bincount(entry, (deviations / unit) ** 2) / (sizes - 1)) * unit
