"""Columns from a second table, looked up by an id."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_CELLS, MAX_COLUMNS
from svm_desktop.contracts.wording import counted, quoted_names
from svm_desktop.data.editing.cells import as_numbers, as_words, is_numeric
from svm_desktop.data.editing.columns import ColumnEdit, Columns

_MOST_CANDIDATES = 30
_ROWS_COMPARED = 5000


@dataclass(frozen=True)
class IdMatch:
    """`matched` of the table's `rows` found their id. The rest are lists of ids.

    `unmatched` are in the table alone and `unused` in the second file alone. `repeated` stand on
    several rows of the table, which all get the same cells. `conflicting` stand on several rows of
    the second file that disagree, so their rows get none.
    """

    rows: int
    matched: int
    unmatched: tuple[str, ...]
    unused: tuple[str, ...]
    repeated: tuple[str, ...]
    conflicting: tuple[str, ...]

    def findings(self, file: str) -> list[tuple[str, tuple[str, ...]]]:
        """What each list that is not empty means, with its ids."""
        kinds = {
            f"not in “{file}”, so those rows get empty cells": self.unmatched,
            f"on rows of “{file}” that disagree, so those rows get empty cells": self.conflicting,
            "on several rows of the table, which get the same cells": self.repeated,
            f"only in “{file}”, and not used": self.unused,
        }
        return [
            (f"{counted(len(ids), 'id')} {'is' if len(ids) == 1 else 'are'} {meaning}", ids)
            for meaning, ids in kinds.items()
            if ids
        ]


@dataclass(frozen=True, eq=False)
class Join(ColumnEdit):
    """Each row gets the cells of the row of `table` whose `other_key` equals its own `key`.

    New rows that bring such a column themselves keep their own.
    """

    tag = "join"

    file: str
    key: str
    other_key: str
    table: pd.DataFrame

    def __post_init__(self) -> None:
        if self.other_key not in self.table:
            raise InputError(f"“{self.file}” has no column “{self.other_key}”.")

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.key,)

    @cached_property
    def added(self) -> tuple[str, ...]:
        return tuple(name for name in self.table.columns if name != self.other_key)

    def columns_from(self, table: pd.DataFrame) -> Columns:
        wanted = [name for name in self.added if name not in table]
        if self.key not in table or not wanted:
            return {}
        own, other = _comparable(table[self.key], self.table[self.other_key])
        usable = other.notna() & ~other.duplicated() & ~other.isin(self._conflicts(other))
        found = self.table.loc[usable, wanted].set_axis(other[usable]).reindex(own)
        return dict(found.set_axis(table.index).items())

    def match(self, table: pd.DataFrame) -> IdMatch:
        own, other = _comparable(table[self.key], self.table[self.other_key])
        conflicts, known = self._conflicts(other), own.isin(other.dropna())
        return IdMatch(
            len(own),
            int((known & ~own.isin(conflicts)).sum()),
            unmatched=_distinct(own[~known]),
            unused=_distinct(other[~other.isin(own)]),
            repeated=_distinct(own[known & own.duplicated()]),
            conflicting=_distinct(conflicts[conflicts.isin(own)]),
        )

    def describe(self) -> str:
        keys = quoted_names(dict.fromkeys([self.key, self.other_key]))
        return f"{quoted_names(self.added)} came from “{self.file}”, matched by {keys}."

    def check(self, table: pd.DataFrame) -> None:
        super().check(table)
        if not self.added:
            raise InputError(f"“{self.file}” has no column that the table lacks.")
        width = table.shape[1] + len(self.added)
        if width > MAX_COLUMNS or width * len(table) > MAX_CELLS:
            raise InputError(
                f"The joined table would have {len(table):,} rows of {width:,} columns, past the "
                f"limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells."
            )
        match = self.match(table)
        if not match.matched and match.conflicting:
            raise InputError(
                f"“{self.other_key}” is no id in “{self.file}”: rows that share a value disagree."
            )
        if not match.matched:
            raise InputError(
                f"No id matches: “{self.key}” has {quoted_names(match.unmatched[:2]) or 'none'}, "
                f"but “{self.other_key}” in “{self.file}” has "
                f"{quoted_names(match.unused[:2]) or 'none'}."
            )

    def _conflicts(self, ids: pd.Series) -> pd.Series:
        twice = ids.notna() & ids.duplicated(keep=False)
        versions = ids[twice][~self.table[twice].assign(**{self.other_key: ids}).duplicated()]
        return versions[versions.duplicated()]


def make_join(
    table: pd.DataFrame,
    other: pd.DataFrame,
    file: str,
    keys: tuple[str, str] | None = None,
) -> Join:
    """A column whose name is taken is dropped if it says the same, and otherwise names its file."""
    key, other_key = keys or suggest_keys(table, other, file)
    join = Join(file, key, other_key, other.reset_index(drop=True))
    shared = [name for name in join.added if name in table]
    theirs = join.columns_from(table.drop(columns=set(shared) - {key})) if key in table else {}
    same = [name for name in shared if name in theirs and _agree(table[name], theirs[name])]
    names = {name: f"{name} ({file})" for name in shared}
    return Join(file, key, other_key, join.table.drop(columns=same).rename(columns=names))


def suggest_keys(table: pd.DataFrame, other: pd.DataFrame, file: str) -> tuple[str, str]:
    """The pair of columns that share the most ids, with like names and words before numbers."""
    best, best_score = None, 0.0
    theirs = {name: other[name] for name in _candidates(other, table.columns)}
    theirs = {name: ids for name, ids in theirs.items() if ids.nunique() > ids.count() / 2}
    for key in _candidates(table, other.columns):
        sample = table[key].iloc[:_ROWS_COMPARED].drop_duplicates()
        for other_key, ids in theirs.items():
            own, known = _comparable(sample, ids)
            shared = own.isin(known.dropna()).sum()
            alike = key.casefold() == other_key.casefold()
            # Two columns of whole numbers share values by chance, so they need a common name.
            weight = 4 if alike else 0 if is_numeric(ids) and is_numeric(sample) else 2
            if (score := weight * shared**2 / max(len(sample), 1)) > best_score:
                best, best_score = (key, other_key), score
    if best is None:
        raise InputError(
            f"No column of “{file}” shares its ids with a column of the table; "
            "if the ids are numbers, both columns need the same name."
        )
    return best


def _candidates(table: pd.DataFrame, others: pd.Index) -> list[str]:
    """Columns that could hold ids: those that both tables name, text, and then whole numbers."""
    shared = {name.casefold() for name in others}
    kinds = {name: dtype.kind for name, dtype in table.dtypes.items()}
    names = [name for name in kinds if kinds[name] != "f" or name.casefold() in shared]
    names.sort(key=lambda name: (kinds[name] in "iuf", name.casefold() not in shared))
    named = [name for name in names if name.casefold() in shared and kinds[name] in "iu"]
    return list(dict.fromkeys([*names[:_MOST_CANDIDATES], *named[:_MOST_CANDIDATES]]))


def _comparable(own: pd.Series, other: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Both as words. Against a column of numbers, the text 007 is 7."""

    def spelled(ids: pd.Series, against: pd.Series) -> pd.Series:
        words = as_words(ids, str.strip)
        by_value = is_numeric(against) and not is_numeric(ids)
        return as_words(as_numbers(words)).fillna(words) if by_value else words

    return spelled(own, other), spelled(other, own)


def _agree(own: pd.Series, theirs: pd.Series) -> bool:
    known = theirs.notna()
    return np.array_equal(*(words[known].fillna("") for words in _comparable(own, theirs)))


def _distinct(ids: pd.Series) -> tuple[str, ...]:
    return tuple(ids.dropna().unique())
