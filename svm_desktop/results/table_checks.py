"""Checks for what a table hides: faults that put the held-out score itself in doubt."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from svm_desktop.analysis.advice.joint_leakage import jointly_leaking_columns
from svm_desktop.analysis.advice.leakage import leaking_columns, leaking_counters, row_counters
from svm_desktop.analysis.advice.outliers import flattening_outliers
from svm_desktop.analysis.advice.target import target_copies, target_parts
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.evaluation.cross_validation import cross_validate, svm_learner
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import (
    counted,
    format_value,
    quoted_names,
)
from svm_desktop.data.matrices import MOST_CELLS_UNPACKED
from svm_desktop.data.suspicious import by_value, describe_suspicious, find_suspicious
from svm_desktop.project.edits import (
    add_group_column,
    drop_test_rows,
    set_features,
    set_group,
    set_validation,
)
from svm_desktop.project.state import Project
from svm_desktop.results.advice import ALL_TASKS, Advice, score_advice, unexplained
from svm_desktop.results.fit import Fit
from svm_desktop.results.fit_advice import fit_advice
from svm_desktop.results.groupings import Grouping, likely_groupings
from svm_desktop.results.headline import compared_scores
from svm_desktop.results.order_check import order_advice, scores_own_rows
from svm_desktop.results.overlap import find_overlap
from svm_desktop.results.scoring import Evaluation
from svm_desktop.results.value_advice import skew_advice, wild_cell_advice, wild_target_advice

_REPLICATE_GAIN = 0.03
_TRIAL_GROUPS = 30
_FULLEST_COLUMNS = 100
_ENOUGH_GROUPS = 500  # So many tested groups give a score to within about four points.
_HARM_OF_COUNTERS = {
    "classification": "whose classes come in runs",
    "regression": "along which the target drifts",
    "novelty": "so that later rows will look unusual",
}

_Finder = Callable[[Dataset, Progress], list[str]]
_Found = TypeVar("_Found")
_CACHE: WeakKeyDictionary[Dataset, dict[Hashable, Any]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Check:
    """`subject` completes "The table was checked for …".

    The check is skipped after advice of the kind `explained_by`, which has a better fix for it.
    """

    subject: str
    run: Callable[[Evaluation, Progress], Advice | None]
    applies: Callable[[Evaluation], bool] = lambda _: True
    explained_by: str = ""
    tasks: tuple[str, ...] = ALL_TASKS


def checks_for(evaluation: Evaluation) -> list[Check]:
    task = evaluation.fit.model.task.name
    return [check for check in _CHECKS if task in check.tasks and check.applies(evaluation)]


def all_advice(evaluation: Evaluation, progress: Progress = SILENT) -> list[Advice]:
    """Faults of the data come first, since they put the scores themselves in doubt."""
    found = [*fit_advice(evaluation.fit), *data_advice(evaluation, progress)]
    return unexplained([*found, *score_advice(evaluation)])


def with_leaks(evaluation: Evaluation, found: Iterable[Advice]) -> Evaluation:
    return replace(evaluation, leaks=tuple(advice.text for advice in found if advice.flatters))


def data_advice(evaluation: Evaluation, progress: Progress = SILENT) -> list[Advice]:
    """Some checks take another cross-validation to confirm a fault."""
    found: list[Advice] = []
    for check in checks_for(evaluation):
        explained = any(advice.kind == check.explained_by for advice in found)
        if not explained and (advice := check.run(evaluation, progress)) is not None:
            found.append(advice)
    return found


def missing_code_advice(project: Project) -> list[Advice]:
    """For `train` and the report. The window has it from the Data page, before any score."""
    found = by_value(find_suspicious(project.table[list(project.roles.features)]))
    remedy = "If it stands for a missing value, add --missing {}."
    return [
        Advice(
            "missing code",
            describe_suspicious(group),
            instruction=remedy.format(format_value(code)),
        )
        for code, group in found.items()
        if any(each.count > 1 for each in group)
    ]


def _cached(fit: Fit, key: Hashable, find: Callable[[], _Found]) -> _Found:
    """What follows from the data alone. Fits share a dataset until the data change."""
    known = _CACHE.setdefault(fit.dataset, {})
    if key not in known:
        known[key] = find()
    return known[key]


def _columns(fit: Fit, find: _Finder, progress: Progress) -> list[str]:
    """A sparse column that tells every row's label must be among the most filled."""
    count = min(_FULLEST_COLUMNS, 1 + MOST_CELLS_UNPACKED // len(fit.dataset.target))
    return _cached(fit, find, lambda: find(fit.dataset.with_fullest_unpacked(count), progress))


def _leave_out(kind: str, fit: Fit, names: list[str], fault: str, unless: str) -> Advice | None:
    kept = [name for name in fit.project.roles.features if name not in names]
    if not names or not kept:
        return None
    it = "it" if len(names) == 1 else "them"
    unless = unless.format(it=it)
    if not set(names).isdisjoint(fit.dataset.features.schema.sparse):
        text = f"{quoted_names(names)} {fault}; remove {it} from the file unless {unless}."
        return Advice(kind, text, flatters=True)
    return Advice(
        kind,
        f"{quoted_names(names)} {fault}; leave {it} out unless {unless}.",
        f"Leave {it} out",
        partial(set_features, features=kept),
        flatters=True,
        instruction=f"To do so, remove {it} from the file.",
    )


def _known_before(fit: Fit) -> str:
    answer = "target" if fit.model.task.is_numeric else "class"
    return f"new rows will have {{it}} before their {answer} is known"


def _counter_names(evaluation: Evaluation, progress: Progress) -> list[str]:
    """To a detector any counter is harmful, since every new row's count is unusual."""
    find = leaking_counters if evaluation.fit.model.task.needs_labels else row_counters
    return _columns(evaluation.fit, find, progress) if _is_imported(evaluation) else []


def _counters(evaluation: Evaluation, progress: Progress) -> Advice | None:
    """They start left out, but may have been ticked since, or be in an older project."""
    names, task = _counter_names(evaluation, progress), evaluation.fit.model.task.name
    fault = f"{'counts' if len(names) == 1 else 'count'} the rows, {_HARM_OF_COUNTERS[task]}"
    if names and len(names) == len(evaluation.fit.project.roles.features):
        text = f"{quoted_names(names)} {fault}, and there is no other feature to learn from."
        return Advice("counters", text, flatters=True)
    return _leave_out("counters", evaluation.fit, names, fault, "you measured {it}")


def _leakage(find: _Finder, evaluation: Evaluation, progress: Progress) -> Advice | None:
    fit, counters = evaluation.fit, _counter_names(evaluation, progress)
    names = [name for name in _columns(fit, find, progress) if name not in counters]
    noun = "target" if fit.model.task.is_numeric else "label"
    fault = f"{'gives' if len(names) == 1 else 'each give'} the {noun} away"
    return _leave_out("leakage", fit, names, fault, _known_before(fit))


def _joint_leakage(
    find: _Finder, fault: str, evaluation: Evaluation, progress: Progress
) -> Advice | None:
    fit = evaluation.fit
    return _leave_out(
        "joint leakage", fit, _columns(fit, find, progress), fault, _known_before(fit)
    )


def _outliers(evaluation: Evaluation, progress: Progress) -> Advice | None:
    fit, project = evaluation.fit, evaluation.fit.project
    by_range = project.settings.scaling == "range"
    find = partial(flattening_outliers, fit.dataset, by_range, progress)
    found = _cached(fit, (flattening_outliers, by_range), find)
    # A code that repeats is pointed out as a suspicious value, whose fix serves new rows too.
    codes = find_suspicious(project.table[[each.column for each in found]])
    coded = {code.column for code in codes if code.count > 1}
    if not (found := [each for each in found if each.column not in coded]):
        return None
    # One click empties only what the sentence names. The next column's turn comes after it.
    outliers, more = found[0], len(found) - 1
    others = f", like {counted(more, 'other column')}" if more else ""
    return wild_cell_advice("outliers", project, outliers, f"scaling flattens it{others}")


def _overlap(evaluation: Evaluation, progress: Progress) -> Advice | None:
    fit, plain, test = evaluation.fit, evaluation.plain, evaluation.fit.project.test
    assert test is not None
    table = fit.project.test_table
    labels = table[fit.project.roles.label] if fit.project.needs_label else None
    find = partial(find_overlap, fit.project, fit.dataset, table, labels, progress)
    if (overlap := _cached(fit, test, find)) is None:
        return None
    predicted = np.zeros(len(table), dtype=plain.predicted.dtype)
    predicted[plain.rows] = plain.predicted
    advice = partial(Advice, "overlap", overlap.sentence("test row", predicted), flatters=True)
    if overlap.is_total:
        instruction = "Test on other rows, or leave out --test."
        return advice("Score without the test", set_validation, instruction=instruction)
    drop = partial(drop_test_rows, dropped=overlap.rows)
    return advice("Drop them from the test", drop, instruction="Remove them from the test file.")


def _replicates(evaluation: Evaluation, progress: Progress) -> Advice | None:
    """Raised only where keeping the replicates together really lowers the score."""
    fit, plain = evaluation.fit, evaluation.plain
    find = partial(likely_groupings, fit.project, fit.dataset, progress)
    for grouping in _cached(fit, likely_groupings, find):
        together = _lower_score(fit, plain, grouping.groups, progress)
        if together is not None:
            return _grouping_advice(fit.project, grouping, plain, together)
    return None


def _grouping_advice(
    project: Project, grouping: Grouping, plain: HeldOut, together: HeldOut
) -> Advice:
    about = "about " if len(together.rows) < len(plain.rows) else ""
    kind = "duplicates or replicates" if grouping.stems is None else "replicates, by their ids,"
    honest, flattered = compared_scores(project, together, plain)
    text = (
        f"{counted(grouping.repeated, 'row')} are {kind} that fall in different "
        f"folds; kept together they score {about}{honest}, not {flattered}."
    )
    name, advice = grouping.column, partial(Advice, "replicates", text, flatters=True)
    if name is None:
        edit = partial(add_group_column, groups=grouping.groups + 1)
        instruction = "Add a column that names each row's sample, and pass it as --group."
        return advice("Keep them together", edit, instruction=instruction)
    if name in project.table:
        edit = partial(set_group, group=name)
    else:
        edit = partial(add_group_column, groups=grouping.stems, name=name)
    return advice(f"Group by “{name}”", edit, instruction=f'Pass --group "{name}".')


def _lower_score(fit: Fit, plain: HeldOut, groups: Ints, progress: Progress) -> HeldOut | None:
    """The score with these groups kept whole, if it is clearly worse than `plain`.

    It takes only as many folds as it needs: most groupings are harmless, as the first one shows.
    """
    project, learner = fit.project, svm_learner(fit.project.settings)
    validation = replace(project.validation, repeats=1)
    try:
        plan = plan_split(replace(fit.dataset, groups=groups), validation, project.settings.seed)
        tested = np.cumsum([len(np.unique(groups[fold.test])) for fold in plan.folds])
        trial, enough = np.searchsorted(tested, [_TRIAL_GROUPS, _ENOUGH_GROUPS]) + 1
        for count in (trial, enough) if 2 * trial < min(enough, len(tested)) else (enough,):
            first = replace(plan, folds=tuple(islice(plan.folds, int(count))))
            together = cross_validate(first, learner, progress)
            same = np.isin(plain.rows, together.rows)
            if same.any() and not _gains(plain, same, together):
                return None
    except SvmError:
        return None
    return together if together.estimate.is_far_worse_than(plain.score, _REPLICATE_GAIN) else None


def _gains(plain: HeldOut, entries: Bools, together: HeldOut) -> bool:
    """Whether these entries score better than `together`, by half of what would be reported."""
    score = plain.metric.compute(plain.target[entries], plain.predicted[entries])
    return not plain.metric.sign * (score - together.estimate.bettered_by(_REPLICATE_GAIN / 2)) < 0


def _is_imported(evaluation: Evaluation) -> bool:
    return evaluation.fit.project.is_imported


def _has_two_kinds(evaluation: Evaluation) -> bool:
    """A detector may have no rows but normal ones."""
    return len(evaluation.fit.dataset.strata.names) > 1


_NUMBER, _KINDS = ("regression",), ("classification", "novelty")
_CHECKS = (
    Check("wild values of the target", wild_target_advice, _is_imported, tasks=_NUMBER),
    Check("a strongly skewed target", skew_advice, _is_imported, "wild target", _NUMBER),
    Check(
        "a column that gives the label away",
        partial(_leakage, leaking_columns),
        _has_two_kinds,
        tasks=_KINDS,
    ),
    Check("a column that gives the target away", partial(_leakage, target_copies), tasks=_NUMBER),
    Check(
        "columns that together spell the label",
        partial(_joint_leakage, jointly_leaking_columns, "together spell the label"),
        lambda scored: _is_imported(scored) and _has_two_kinds(scored),
        tasks=_KINDS,
    ),
    Check(
        "columns that add up to the target",
        partial(_joint_leakage, target_parts, "give the target exactly, as a weighted sum"),
        _is_imported,
        "leakage",
        _NUMBER,
    ),
    Check("row counters among the features", _counters, _is_imported),
    Check(
        "wild cells that flatten a column",
        _outliers,
        lambda scored: _is_imported(scored) and scored.fit.project.settings.scaling != "none",
    ),
    Check(
        "test rows that overlap the training rows",
        _overlap,
        lambda scored: scored.plain.plan.separate,
    ),
    Check("repeated or replicate rows", _replicates, lambda scored: not scored.plain.plan.separate),
    Check(
        "neighbouring rows that resemble each other", order_advice, scores_own_rows, "replicates"
    ),
)
