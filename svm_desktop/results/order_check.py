"""Advice to validate by order, where shuffled folds flatter the score."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from svm_desktop.analysis.advice.serial_correlation import (
    is_mostly_sorted_by_target,
    is_sorted_by_feature,
    neighbour_ratio,
    order_columns,
    sample_along,
    shuffled_within_classes,
)
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.evaluation.cross_validation import cross_validate, svm_learner
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.order import FILE_ORDER, RowOrder, is_sorted, order_title, read_order
from svm_desktop.data.splits import Validation, split_rows
from svm_desktop.project.edits import set_order
from svm_desktop.project.final_test import put_back, set_aside
from svm_desktop.project.state import Project
from svm_desktop.results.advice import Advice
from svm_desktop.results.fit import Fit
from svm_desktop.results.headline import compared_scores
from svm_desktop.results.scoring import Evaluation

_FEWEST_ROWS = 40
_ALIKE = 0.9
_FEW_KINDS = 6
_SAME_ORDER = 0.99
_LEAST_DROP = 0.1  # Early folds see few conditions, which costs even a sound model some points.


def scores_own_rows(evaluation: Evaluation) -> bool:
    project = evaluation.fit.project
    return project.is_imported and not project.has_test_file


def order_advice(evaluation: Evaluation, progress: Progress) -> Advice | None:
    project = evaluation.fit.project
    advice = _alike_neighbours(evaluation, progress)
    if advice is None and project.roles.order is not None and project.final_test is not None:
        return _scattered_final_test(project, project.roles.order)
    return advice


def _scattered_final_test(project: Project, column: str) -> Advice | None:
    """One that was set aside before the order was chosen has its neighbours in training."""
    whole = put_back(project)
    ranks, final = read_order(whole.table, column).ranks, np.isin(whole.ids, project.final_ids)
    try:
        latest = set_aside(whole)
    except SvmError:
        return None
    # Edits move the start of the latest share a little, so most of the rows must lie before it.
    start = np.nanmin(ranks[np.isin(whole.ids, latest.final_ids)])
    if np.mean(ranks[final] < start) <= 0.5:
        return None
    text = (
        f"The final test is not the latest rows in {order_title(column)}, so the model learns "
        "from their neighbours."
    )
    return Advice(
        "order",
        text,
        "Set the latest rows aside",
        lambda project: set_aside(put_back(project)),
        flatters=project.final_test_is_open,
    )


def _alike_neighbours(evaluation: Evaluation, progress: Progress) -> Advice | None:
    """Raised only where later rows score clearly lower, and the likeness of neighbours is why.

    Forward chaining also trains on fewer rows and on uneven classes. So its score is set against
    the same folds with each class's rows shuffled, which together cost about one cross-validation.
    """
    fit, plain = evaluation.fit, evaluation.plain
    if len(fit.dataset.training_rows) < _FEWEST_ROWS:
        return None
    found = min(_suspect_orders(fit, progress), key=lambda each: each[0], default=None)
    if found is None:
        return None
    _, column, sample = found
    try:
        later = _forward_chained(fit, sample, progress)
        far_below = partial(later.estimate.is_far_worse_than, points=_LEAST_DROP)
        # A score by another order is itself noisy, so only the control has to be far better.
        shuffled = fit.dataset.order is None
        if not (far_below(plain.score) if shuffled else later.estimate.gain_over(plain.score) < 0):
            return None
        if not far_below(_forward_chained(fit, shuffled_within_classes(sample), progress).score):
            return None
    except SvmError:
        return None
    sampled = "a sample of " * (len(sample.target) < len(fit.dataset.training_rows))
    honest, flattered = compared_scores(fit.project, later, plain)
    split = "a random split" if shuffled else "any other order"
    text = (
        f"Neighbouring rows in {order_title(column)} resemble each other, so {split} "
        f"flatters the model: it scores {honest} on {sampled}later rows, "
        f"not {flattered}."
    )
    flag = "--order with no column" if column == FILE_ORDER else f'--order "{column}"'
    edit = partial(set_order, order=column)
    fix = "Validate by order" if fit.dataset.order is None else "Use that order"
    return Advice("order", text, fix, edit, flatters=True, instruction=f"Pass {flag}.")


def _suspect_orders(fit: Fit, progress: Progress) -> Iterator[tuple[float, str, Dataset]]:
    """Each order along which neighbours are alike, after its ratio. Times come first."""
    project, table = fit.project, fit.project.table
    features = project.roles.features
    times, counters = order_columns(table.drop(columns=project.roles.label or []))
    for column in (*times, *counters, FILE_ORDER):
        progress.check()
        try:
            fixed = set_order(project, column)
            dataset = fit.dataset if fixed.roles.features == features else fixed.dataset()
            order = read_order(table, column)
            if _agree(order, fit.dataset.order):
                if column in times:
                    return
                continue
            split_rows(replace(dataset, order=order), Validation(), 0)
            sample = sample_along(dataset, order)
            count, ratio = len(sample.target), neighbour_ratio(sample)
        except SvmError:
            continue
        # By chance, one column's ratio has a standard deviation of 1 / √n.
        if count < _FEWEST_ROWS or ratio > min(_ALIKE, 1 - 3 / math.sqrt(count)):
            continue
        if column in times:
            yield 0, column, sample
            return
        if not is_sorted_by_feature(sample) and not _is_sorted_by_hand(project, order, sample):
            yield ratio, column, sample


def _is_sorted_by_hand(project: Project, order: RowOrder, sample: Dataset) -> bool:
    """By the target, or by kind. Where there are classes, the control allows for that."""
    if len(sample.classes):
        return False
    table, label = project.table, project.roles.label
    words = [name for name in sample.features.schema.text if name in table]
    kinds = table[[*words, *([label] if label and not project.has_numeric_target else [])]]
    along = kinds.iloc[np.argsort(order.ranks, kind="stable")]
    codes = (pd.factorize(column.dropna())[0] for _, column in along.items())
    by_kind = any(0 < each.max(initial=0) < _FEW_KINDS and is_sorted(each) for each in codes)
    return by_kind or is_mostly_sorted_by_target(sample)


def _agree(order: RowOrder, chosen: RowOrder | None) -> bool:
    """Whether both keep the same rows together, in either direction."""
    if chosen is None:
        return False
    ranks = pd.DataFrame({"found": order.ranks, "chosen": chosen.ranks})
    return bool(abs(ranks.corr("spearman").to_numpy()[0, 1]) > _SAME_ORDER)


def _forward_chained(fit: Fit, sample: Dataset, progress: Progress) -> HeldOut:
    settings = fit.project.settings
    plan = plan_split(sample, Validation(), settings.seed)
    return cross_validate(plan, svm_learner(settings), progress)
