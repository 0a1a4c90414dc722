"""Ways in which a table's rows may belong together, as replicates of one sample do."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svm_desktop.analysis.advice.replicates import replicate_groups, resemble_partners
from svm_desktop.analysis.dataset import Dataset, number_groups
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.roles import FREE_TEXT, ID, MANY_VALUES
from svm_desktop.data.stems import id_stems, stem_name
from svm_desktop.project.state import Project

_REPLICATE_SHARE = 0.05
_SAME_GROUPING = 0.8
_FEWEST_GROUPS = 6


@dataclass(frozen=True, eq=False)
class Grouping:
    """`repeated` rows share their group with one that a split may now put on the other side.

    `column` holds the groups, or would hold the `stems`. Rows that merely look alike have none.
    """

    groups: Ints
    repeated: int
    column: str | None
    stems: pd.Series | None = None


def likely_groupings(
    project: Project, dataset: Dataset, progress: Progress = SILENT
) -> list[Grouping]:
    """Ids that repeat, the stems of ids, then rows that look alike. No two are much the same."""
    rows, found = dataset.training_rows, list[Grouping]()
    units = np.arange(len(rows)) if dataset.groups is None else dataset.groups[rows]

    def consider(groups: Ints, column: str | None, stems: pd.Series | None = None) -> None:
        progress.check()
        own = groups[rows]
        first = np.unique(units, return_index=True)[1]
        sizes = np.bincount(own[first], minlength=groups.max() + 1)
        repeated = int(np.count_nonzero(sizes[own] > 1))
        if (
            repeated >= _REPLICATE_SHARE * len(rows)
            and np.count_nonzero(sizes) >= max(_FEWEST_GROUPS, 2 * len(dataset.classes))
            and _pair_count(own, units) == len(first)  # The user's own groups must stay whole.
            and not any(_much_the_same(groups, other.groups) for other in found)
            and (column is None or _resemble_each_other(dataset, groups))
        ):
            found.append(Grouping(groups, repeated, column, stems))

    for name in _id_columns(project):
        column = project.table[name]
        consider(number_groups(column), name)
        if column.dtype.kind not in "iu":
            stems = id_stems(column)
            consider(number_groups(stems), stem_name(name), stems)
    alike = replicate_groups(dataset, progress)
    if alike.max() + 1 <= (1 - _REPLICATE_SHARE / 2) * len(alike):
        consider(*_named_like(project, alike, progress))
    return found


def _id_columns(project: Project) -> Iterator[str]:
    for name, reason in project.source.left_out.items():
        is_id = reason in (ID, MANY_VALUES, FREE_TEXT)
        if is_id and name in project.table and name != project.roles.label:
            yield name


def _named_like(project: Project, groups: Ints, progress: Progress) -> tuple[Ints, str | None]:
    """The groups of a column that tells the same, and its name; else these groups."""
    for name, column in project.table.items():
        progress.check()
        if name != project.roles.label and column.dtype.kind != "f":
            named = number_groups(column)
            if _much_the_same(named, groups):
                return named, name
    return groups, None


def _resemble_each_other(dataset: Dataset, groups: Ints) -> bool:
    """If not, no model can recognise a group, and no cross-validation is spent on it."""
    rows = dataset.training_rows[np.argsort(groups[dataset.training_rows], kind="stable")]
    pairs = np.flatnonzero(groups[rows[1:]] == groups[rows[:-1]])
    return resemble_partners(dataset, dataset.features.take(rows[pairs + 1]), rows[pairs])


def _much_the_same(first: Ints, second: Ints) -> bool:
    return bool(min(first.max(), second.max()) + 1 >= _SAME_GROUPING * _pair_count(first, second))


def _pair_count(first: Ints, second: Ints) -> int:
    return len(pd.unique(first * (second.max() + 1) + second))
