"""How a table differs from the one that was imported."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaln

from svm_desktop.analysis.advice.outliers import wild_values
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.steps import parse_step, range_ends
from svm_desktop.contracts.wording import counted
from svm_desktop.data.editing.columns import DeclareMissing, Formula, Recode
from svm_desktop.data.editing.conditions import MEMBERSHIPS, Condition, rows_meeting
from svm_desktop.data.editing.replaying import inputs_of, replay
from svm_desktop.data.labels import numeric_labels
from svm_desktop.data.roles import ID, MODEL_RESULT, ROW_COUNTER
from svm_desktop.data.spectra import find_spectrum
from svm_desktop.project.state import Project

_MANY_COLUMNS = 10
_FEW_VALUES = 2  # A column may well have two missing codes, or two misspellings.


class HandChoice(NamedTuple):
    """`what` is a sentence. `log_ways` is the logarithm of the number of such choices."""

    what: str
    log_ways: float


@dataclass(frozen=True, eq=False)
class Changes:
    """Rows are named by id. `cells` has a line for each edited cell that is not a label.

    `whole_classes` are the rows of classes that were merged or removed entirely, which changes
    the question and picks no rows. Of a numeric target, they are the mended rows whose value was
    wild, which shows without any model.

    Of the `columns_offered`, which started as features, the model uses `columns_kept`.
    `choices` are the other things that were picked by hand among very many.
    """

    cells: pd.DataFrame
    labels: pd.DataFrame
    added: Ints
    deleted: Ints
    excluded: Ints
    columns_kept: int
    columns_offered: int
    whole_classes: Ints
    choices: tuple[HandChoice, ...] = ()

    @cached_property
    def rows(self) -> Ints:
        """Every row that was picked out for a change."""
        moved = np.concatenate((self.labels["id"], self.deleted, self.excluded))
        parts = (self.cells["id"], self.added, np.setdiff1d(moved, self.whole_classes))
        return np.unique(np.concatenate(parts)).astype(np.intp)

    @property
    def keeps_few_columns(self) -> bool:
        return self.columns_offered >= max(_MANY_COLUMNS, 2 * self.columns_kept)

    def row_phrases(self) -> list[str]:
        counts = [
            (len(self.excluded), "row", "excluded"),
            (len(self.deleted), "row", "deleted"),
            (len(self.labels), "row", "relabelled"),
            (len(self.added), "row", "added"),
            (len(self.cells), "cell", "edited"),
        ]
        return [f"{counted(count, noun)} {verb}" for count, noun, verb in counts if count]

    def phrases(self) -> list[str]:
        picked = f"{self.columns_kept:,} of {self.columns_offered:,} columns kept"
        return self.row_phrases() + [picked] * (self.columns_kept < self.columns_offered)


def changes_of(project: Project) -> Changes:
    """Drawn and generated points are there to be changed, so nothing counts for them."""
    none, differences = np.empty(0, dtype=np.intp), _differences(project)
    is_label = differences["column"] == project.roles.label
    cells, labels = differences[~is_label], differences[is_label]
    if (imported := project.source.rows) is None:
        return Changes(cells, labels, none, none, none, 0, 0, none)
    gone = np.ones(imported, dtype=bool)
    all_ids = project.raw_table.index.to_numpy(dtype=np.intp)
    for ids in (all_ids, project.final_ids):
        gone[ids[ids < imported]] = False
    offered = set(project.table.columns) - {*project.reasons_left_out, *project.roles.reserved}
    fair = project.all_rows.index[rows_meeting(fair_conditions(project), project.all_rows)]
    excluded = np.setdiff1d(fair, project.ids[~project.is_excluded]).astype(np.intp)
    return Changes(
        cells,
        labels,
        added=project.ids[project.ids >= imported],
        deleted=np.flatnonzero(gone),
        excluded=excluded[excluded < imported],
        columns_kept=len(offered.intersection(project.roles.features)),
        columns_offered=len(offered),
        whole_classes=_new_labels_of_whole_classes(project).index.to_numpy(dtype=np.intp),
        choices=_hand_choices(project, offered),
    )


def _hand_choices(project: Project, offered: Collection[str]) -> tuple[HandChoice, ...]:
    """`offered` are the columns that started as features."""
    found = (
        HandChoice("Many values were merged or declared missing by hand.", _regroupings(project)),
        HandChoice("A small part of the spectrum was picked by hand.", _windows(project)),
        HandChoice("A formula combines columns picked by hand.", _formulas(project, offered)),
    )
    return tuple(choice for choice in found if choice.log_ways > 0)


def log_subsets(kept: int, offered: int) -> float:
    """The logarithm of the number of ways to keep that many."""
    return 0.0 if kept == offered else -math.log(offered + 1) - betaln(offered - kept + 1, kept + 1)


def _regroupings(project: Project) -> float:
    """Each value that is gone could have joined any that remains, or the missing cells.

    The values of a numeric target count too, since each names a row or a few.
    """
    named: Counter[str] = Counter()
    for edit in project.column_edits:
        if isinstance(edit, DeclareMissing | Recode):
            values = edit.names if isinstance(edit, Recode) else edit.values
            named.update(dict.fromkeys(edit.inputs, len(values)))
    target = project.roles.label if project.has_numeric_target else None
    used, total = project.sources_of(target, *project.roles.features) if named else set(), 0.0
    for name in (name for name, count in named.items() if count > _FEW_VALUES and name in used):
        left, raw = project.all_rows[name].nunique(), project.raw_table
        gone = min(named[name], raw[name].nunique() - left) if name in raw else named[name]
        total += gone * math.log(left + 1) * (gone > _FEW_VALUES)
    return total


def _windows(project: Project) -> float:
    """Where at most half of the axis is left, each range is one of about n²/2."""
    steps = [
        step for step in map(parse_step, project.settings.steps) if step.name in ("crop", "cut")
    ]
    if not steps or (spectrum := find_spectrum(project.roles.features)) is None:
        return 0.0
    kept = np.ones(len(spectrum), dtype=bool)
    for step in steps:
        low, high = range_ends(step)
        kept &= ((low <= spectrum.positions) & (spectrum.positions <= high)) == (
            step.name == "crop"
        )
    return len(steps) * math.log(len(kept) ** 2 / 2) if kept.mean() <= 0.5 else 0.0


def _formulas(project: Project, offered: Collection[str]) -> float:
    """A feature that takes k of many columns is one of C(m, k) sets, with 2ᵏ choices of sign."""
    computed = {edit.name for edit in project.column_edits if isinstance(edit, Formula)}
    given = set(offered) - computed
    if len(given) < _MANY_COLUMNS:
        return 0.0
    used = computed.intersection(project.roles.features)
    sizes = (len(project.sources_of(name) & given) for name in used)
    return sum(log_subsets(k, len(given)) + k * math.log(2) for k in sizes if 1 < k < len(given))


def fair_conditions(project: Project) -> tuple[Condition, ...]:
    """Those that say whom the model is for. The others pick rows, as excluding them by hand does.

    A condition picks rows if it asks about an id, about single values of a measurement, or about
    something that only a labelled row can tell. One on the label itself takes whole classes,
    unless the label is a number.
    """
    telling = (ID, ROW_COUNTER, MODEL_RESULT)
    ids = {name for name, why in project.source.left_out.items() if why in telling}

    def picks_rows(condition: Condition) -> bool:
        name, cells = condition.column, project.all_rows[condition.column]
        if name == project.roles.label:
            return project.has_numeric_target
        by_value = condition.operator in MEMBERSHIPS and cells.nunique() > cells.count() / 2
        return by_value or name in project.label_relatives or bool(project.sources_of(name) & ids)

    return tuple(condition for condition in project.conditions if not picks_rows(condition))


def as_imported(project: Project) -> Project:
    """Every row as it was imported, less a final test. Merged and removed classes stay so."""
    table, labels = (
        _restored(project, list(project.raw_table)),
        _new_labels_of_whole_classes(project),
    )
    if len(labels):
        table = table.drop(labels.index[labels.isna()])
        if (merged := labels.dropna().index).size:
            name = str(labels.name)
            kept = pd.concat([table[name].drop(merged), project.raw_table.loc[merged, name]])
            table = table.assign(**{name: kept.sort_index()})
    conditions = fair_conditions(project)
    return replace(
        project, raw_table=table, conditions=conditions, excluded=frozenset(), originals=None
    )


def _new_labels_of_whole_classes(project: Project) -> pd.Series:
    """By id, for the classes whose rows all got one other label, or all left; those have NaN."""
    label = project.roles.label
    if label is None or (project.originals is None and not project.excluded):
        return pd.Series()
    needed = inputs_of(project.column_edits, [label, *(c.column for c in project.conditions)])
    restored = _restored(project, [name for name in project.raw_table if name in needed])
    restored = replay(project.column_edits, restored)
    old = restored[label][rows_meeting(project.conditions, restored)].dropna()
    new = project.table[label][~project.is_excluded].reindex(old.index)
    if project.has_numeric_target:
        alike = pd.Series(wild_values(numeric_labels(old)), old.index)
    else:
        alike = new.groupby(old).transform("nunique", dropna=False) == 1
    relabelled = (new != old) & (label not in project.computed)
    return new[alike & (new.isna() | relabelled)]


def _restored(project: Project, columns: list[str]) -> pd.DataFrame:
    raw = project.raw_table
    table = raw.loc[raw.index < (project.source.rows or 0), columns]
    if project.originals is not None:
        originals = project.originals.drop(project.final_ids, errors="ignore")
        since_added = table[table.columns.difference(originals.columns)]  # Such as groups.
        restored = originals.join(since_added)[table.columns]
        table = pd.concat([table.drop(restored.index, errors="ignore"), restored]).sort_index()
    return table


def _differences(project: Project) -> pd.DataFrame:
    """The id, column, old and new value of each cell that is not as it was imported."""
    old = pd.DataFrame() if project.originals is None else project.originals
    old, raw = old[old.index.isin(project.raw_table.index)], project.raw_table
    before, after = old.to_numpy(object), raw.loc[old.index, old.columns].to_numpy(object)
    rows, columns = np.nonzero((before != after) & ~(pd.isna(before) & pd.isna(after)))
    return pd.DataFrame(
        {
            "id": old.index.to_numpy(dtype=np.intp)[rows],
            "column": old.columns[columns],
            "old": before[rows, columns],
            "new": after[rows, columns],
        }
    )
