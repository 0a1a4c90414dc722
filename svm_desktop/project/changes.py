"""How a table differs from the one that was imported."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.wording import counted
from svm_desktop.project.state import Project

_MANY_COLUMNS = 10


@dataclass(frozen=True, eq=False)
class Changes:
    """Rows are named by id. `cells` has a line for each edited cell that is not a label.

    `whole_classes` are the rows of classes that were merged or removed entirely, which changes
    the question and picks no rows.

    Of the `columns_offered`, which started as features, the model uses `columns_kept`.
    """

    cells: pd.DataFrame
    labels: pd.DataFrame
    added: Ints
    deleted: Ints
    excluded: Ints
    columns_kept: int
    columns_offered: int
    whole_classes: Ints

    @property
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
    for ids in (project.ids, project.final_ids):
        gone[ids[ids < imported]] = False
    offered = set(project.table.columns) - {*project.source.left_out, *project.roles.reserved}
    return Changes(
        cells,
        labels,
        added=project.ids[project.ids >= imported],
        deleted=np.flatnonzero(gone),
        excluded=project.ids[project.is_excluded & (project.ids < imported)],
        columns_kept=len(offered.intersection(project.roles.features)),
        columns_offered=len(offered),
        whole_classes=_new_labels_of_whole_classes(project).index.to_numpy(dtype=np.intp),
    )


def as_imported(project: Project) -> Project:
    """Every row as it was imported, less a final test. Merged and removed classes stay so."""
    table, labels = _restored(project, list(project.table)), _new_labels_of_whole_classes(project)
    if len(labels):
        kept = table[labels.name].drop(labels.index)
        merged = pd.concat([kept, labels.dropna()]).sort_index()
        table = table.loc[merged.index].assign(**{str(labels.name): merged})
    return replace(project, table=table, excluded=frozenset(), originals=None)


def _new_labels_of_whole_classes(project: Project) -> pd.Series:
    """By id, for the classes whose rows all got one other label, or all left; those have NaN."""
    label = project.roles.label
    if label is None or (project.originals is None and not project.excluded):
        return pd.Series()
    old = _restored(project, [label])[label].dropna()
    new = project.table[label][~project.is_excluded].reindex(old.index)
    alike = new.groupby(old).transform("nunique", dropna=False) == 1
    return new[alike & (new.isna() | (new != old))]


def _restored(project: Project, columns: list[str]) -> pd.DataFrame:
    table = project.table.loc[project.ids < (project.source.rows or 0), columns]
    if project.originals is not None:
        originals = project.originals.drop(project.final_ids, errors="ignore")
        since_added = table[table.columns.difference(originals.columns)]  # Such as groups.
        restored = originals.join(since_added)[table.columns]
        table = pd.concat([table.drop(restored.index, errors="ignore"), restored]).sort_index()
    return table


def _differences(project: Project) -> pd.DataFrame:
    """The id, column, old and new value of each cell that is not as it was imported."""
    old = pd.DataFrame() if project.originals is None else project.originals
    old = old[project.positions(old.index.to_numpy(dtype=np.intp)) >= 0]
    before, after = old.to_numpy(object), project.table.loc[old.index, old.columns].to_numpy(object)
    rows, columns = np.nonzero((before != after) & ~(pd.isna(before) & pd.isna(after)))
    return pd.DataFrame(
        {
            "id": old.index.to_numpy(dtype=np.intp)[rows],
            "column": old.columns[columns],
            "old": before[rows, columns],
            "new": after[rows, columns],
        }
    )
