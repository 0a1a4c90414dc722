"""Checks for what a table hides: faults that put the held-out score itself in doubt."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from svm_desktop.analysis.advice.leakage import leaking_columns
from svm_desktop.analysis.advice.replicates import replicate_groups
from svm_desktop.analysis.dataset import number_groups
from svm_desktop.analysis.evaluation.held_out import HeldOut, cross_validate, svm_learner
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import counted, format_percent, quoted_names
from svm_desktop.data.roles import ID, MANY_VALUES
from svm_desktop.project.edits import (
    add_group_column,
    set_features,
    set_group,
)
from svm_desktop.results.advice import Advice, score_advice, stall_advice
from svm_desktop.results.fit import Fit
from svm_desktop.results.scoring import Evaluation

_REPLICATE_SHARE = 0.05
_REPLICATE_GAIN = 0.03
_SAME_GROUPING = 0.8


@dataclass(frozen=True)
class Check:
    """`subject` completes "The table was checked for …"."""

    subject: str
    run: Callable[[Evaluation, Progress], Advice | None]
    applies: Callable[[Evaluation], bool] = lambda _: True


def checks_for(evaluation: Evaluation) -> list[Check]:
    return [check for check in _CHECKS if check.applies(evaluation)]


def all_advice(evaluation: Evaluation, progress: Progress = SILENT) -> list[Advice]:
    """Faults of the data come first, since they put the scores themselves in doubt."""
    found = [*stall_advice(evaluation.fit), *data_advice(evaluation, progress)]
    return [*found, *score_advice(evaluation)]


def data_advice(evaluation: Evaluation, progress: Progress = SILENT) -> list[Advice]:
    """Some checks take another cross-validation to confirm a fault."""
    found = (check.run(evaluation, progress) for check in checks_for(evaluation))
    return [advice for advice in found if advice is not None]


def _leakage(evaluation: Evaluation, progress: Progress) -> Advice | None:
    fit = evaluation.fit
    names = leaking_columns(fit.dataset, progress)
    kept = [name for name in fit.project.roles.features if name not in names]
    if not names or not kept:
        return None
    verb, it = ("gives", "it") if len(names) == 1 else ("each give", "them")
    text = (
        f"{quoted_names(names)} {verb} the label away; leave {it} out unless new rows will have "
        f"{it} before their class is known."
    )
    return Advice("leakage", text, f"Leave {it} out", partial(set_features, features=kept))


def _replicates(evaluation: Evaluation, progress: Progress) -> Advice | None:
    """Raised only where keeping the replicates together really lowers the score."""
    fit, plain = evaluation.fit, evaluation.plain
    for column, groups in _likely_groups(fit, progress):
        repeated = np.count_nonzero(np.bincount(groups)[groups[fit.dataset.labelled]] > 1)
        if repeated < _REPLICATE_SHARE * len(fit.dataset.labelled):
            continue
        together = _scored_in_groups(fit, groups, progress)
        if together is None or plain.accuracy <= max(
            together.interval[1], together.accuracy + _REPLICATE_GAIN
        ):
            continue
        text = (
            f"{counted(int(repeated), 'row')} are duplicates or replicates that fall in different "
            f"folds; kept together they score {format_percent(together.accuracy)}, "
            f"not {format_percent(plain.accuracy)}."
        )
        if column is None:
            edit = partial(add_group_column, groups=groups)
            return Advice("replicates", text, "Keep them together", edit)
        return Advice("replicates", text, f"Group by “{column}”", partial(set_group, group=column))
    return None


def _likely_groups(fit: Fit, progress: Progress) -> Iterator[tuple[str | None, Ints]]:
    """Ids that repeat, then rows that look alike, under a column's name if one tells the same."""
    project, table = fit.project, fit.project.table
    for name, reason in project.source.left_out.items():
        if reason in (ID, MANY_VALUES) and name in table and name != project.roles.label:
            yield name, number_groups(table[name])
    replicates = replicate_groups(fit.dataset, progress)
    count = replicates.max() + 1
    if count > (1 - _REPLICATE_SHARE / 2) * len(table):
        return
    for name, column in table.items():
        progress.check()
        if name != project.roles.label and column.dtype.kind != "f":
            groups = number_groups(column)
            pairs = len(pd.unique(groups * count + replicates))
            if min(count, groups.max() + 1) >= _SAME_GROUPING * pairs:
                yield name, groups
                return
    yield None, replicates


def _scored_in_groups(fit: Fit, groups: Ints, progress: Progress) -> HeldOut | None:
    project = fit.project
    try:
        plan = plan_split(
            replace(fit.dataset, groups=groups), project.validation, project.settings.seed
        )
        return cross_validate(plan, svm_learner(project.settings), progress)
    except SvmError:
        return None


_CHECKS = (
    Check("a column that gives the label away", _leakage),
    Check(
        "duplicates and replicates",
        _replicates,
        lambda scored: not scored.plain.plan.separate and scored.fit.dataset.groups is None,
    ),
)
