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
from svm_desktop.analysis.advice.leakage import leaking_columns, leaking_counters
from svm_desktop.analysis.advice.outliers import flattening_outliers
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.evaluation.held_out import HeldOut, cross_validate, svm_learner
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import (
    counted,
    format_number,
    format_percent,
    format_value,
    quoted_names,
    shortlist,
)
from svm_desktop.data.editing.columns import DeclareMissing
from svm_desktop.data.suspicious import by_value, describe_suspicious, find_suspicious
from svm_desktop.project.data_edits import add_column_edit
from svm_desktop.project.edits import (
    add_group_column,
    drop_test_rows,
    set_cells,
    set_features,
    set_group,
    set_validation,
)
from svm_desktop.project.state import Project
from svm_desktop.results.advice import Advice, score_advice, stall_advice
from svm_desktop.results.fit import Fit
from svm_desktop.results.groupings import Grouping, likely_groupings
from svm_desktop.results.order_check import order_advice, scores_own_rows
from svm_desktop.results.overlap import find_overlap
from svm_desktop.results.scoring import Evaluation

_REPLICATE_GAIN = 0.03
_TRIAL_GROUPS = 30
_ENOUGH_GROUPS = 500  # So many tested groups give a score to within about four points.
_CELLS_NAMED = 3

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


def checks_for(evaluation: Evaluation) -> list[Check]:
    return [check for check in _CHECKS if check.applies(evaluation)]


def all_advice(evaluation: Evaluation, progress: Progress = SILENT) -> list[Advice]:
    """Faults of the data come first, since they put the scores themselves in doubt."""
    found = [*stall_advice(evaluation.fit), *data_advice(evaluation, progress)]
    return [*found, *score_advice(evaluation)]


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


def _columns(
    fit: Fit, find: Callable[[Dataset, Progress], list[str]], progress: Progress
) -> list[str]:
    return _cached(fit, find, partial(find, fit.dataset, progress))


def _leave_out(kind: str, fit: Fit, names: list[str], fault: str, unless: str) -> Advice | None:
    kept = [name for name in fit.project.roles.features if name not in names]
    if not names or not kept:
        return None
    it = "it" if len(names) == 1 else "them"
    return Advice(
        kind,
        f"{quoted_names(names)} {fault}; leave {it} out unless {unless.format(it=it)}.",
        f"Leave {it} out",
        partial(set_features, features=kept),
        flatters=True,
        instruction=f"To do so, remove {it} from the file.",
    )


_KNOWN_BEFORE = "new rows will have {it} before their class is known"


def _counters(evaluation: Evaluation, progress: Progress) -> Advice | None:
    """They start left out, but may have been ticked since, or be in an older project."""
    names = _columns(evaluation.fit, leaking_counters, progress)
    fault = f"{'counts' if len(names) == 1 else 'count'} the rows, whose classes come in runs"
    if names and len(names) == len(evaluation.fit.project.roles.features):
        text = f"{quoted_names(names)} {fault}, and there is no other feature to learn from."
        return Advice("counters", text, flatters=True)
    return _leave_out("counters", evaluation.fit, names, fault, "you measured {it}")


def _leakage(evaluation: Evaluation, progress: Progress) -> Advice | None:
    fit = evaluation.fit
    counters = _columns(fit, leaking_counters, progress) if _is_imported(evaluation) else []
    names = [name for name in _columns(fit, leaking_columns, progress) if name not in counters]
    fault = f"{'gives' if len(names) == 1 else 'each give'} the label away"
    return _leave_out("leakage", fit, names, fault, _KNOWN_BEFORE)


def _joint_leakage(evaluation: Evaluation, progress: Progress) -> Advice | None:
    fit = evaluation.fit
    names = _columns(fit, jointly_leaking_columns, progress)
    return _leave_out("joint leakage", fit, names, "together spell the label", _KNOWN_BEFORE)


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
    ids, one = project.ids[outliers.rows], len(outliers.rows) == 1
    values = np.unique(project.table[outliers.column].iloc[outliers.rows]).tolist()
    others = f", like {counted(more, 'other column')}" if more else ""
    text = (
        f"“{outliers.column}” is {' or '.join(map(format_value, values))} {_places(project, ids)} "
        f"but otherwise {format_number(outliers.low, 3)} to {format_number(outliers.high, 3)}, "
        f"so scaling flattens it{others}."
    )
    cells = "the cell" if one else f"the {len(ids):,} cells"
    empty = partial(set_cells, ids=ids, values={outliers.column: None})
    if outliers.column in project.computed:  # Its cells are fixed.
        empty = partial(add_column_edit, edit=DeclareMissing((outliers.column,), tuple(values)))
    instruction = f"Correct or empty {cells} in the file."
    return Advice("outliers", text, f"Empty {cells}", empty, instruction=instruction)


def _places(project: Project, ids: Ints) -> str:
    """As the table numbers these rows and, where that is known, as their file does."""

    def numbered(noun: str, numbers: Ints) -> str:
        listed = shortlist([str(number) for number in numbers], _CELLS_NAMED)
        return f"{noun}{'s' * (len(numbers) > 1)} {listed}"

    lines, rows = project.source.lines, numbered("row", ids + 1)
    if lines is None or ids.max() >= len(lines):
        return f"in {rows}"
    return f"on {numbered('line', lines[ids])} of the file ({rows})"


def _overlap(evaluation: Evaluation, progress: Progress) -> Advice | None:
    fit, plain, test = evaluation.fit, evaluation.plain, evaluation.fit.project.test
    assert test is not None
    table = fit.project.test_table
    labels = table[fit.project.roles.label]
    find = partial(find_overlap, fit.project, fit.dataset, table, labels, progress)
    if (overlap := _cached(fit, test, find)) is None:
        return None
    correct = np.zeros(len(labels), dtype=bool)
    correct[plain.rows] = plain.predicted == plain.target
    advice = partial(Advice, "overlap", overlap.describe("test row", correct), flatters=True)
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
    text = (
        f"{counted(grouping.repeated, 'row')} are {kind} that fall in different "
        f"folds; kept together they score {about}{format_percent(together.accuracy)}, "
        f"not {format_percent(plain.accuracy)}."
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
    """The score with these groups kept whole, if it is clearly lower than `plain`.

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
            correct = (plain.predicted == plain.target)[np.isin(plain.rows, together.rows)]
            if len(correct) and correct.mean() - together.accuracy < _REPLICATE_GAIN / 2:
                return None
    except SvmError:
        return None
    lower = plain.accuracy > max(together.interval[1], together.accuracy + _REPLICATE_GAIN)
    return together if lower else None


def _is_imported(evaluation: Evaluation) -> bool:
    return evaluation.fit.project.is_imported


_CHECKS = (
    Check("a column that gives the label away", _leakage),
    Check("columns that together spell the label", _joint_leakage, _is_imported),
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
