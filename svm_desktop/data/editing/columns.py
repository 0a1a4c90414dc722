"""Column edits. Each works row by row and learns nothing, so it needs no place inside the folds."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np
import pandas as pd

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_CLASSES
from svm_desktop.contracts.wording import counted, format_value, quoted_names, shortlist
from svm_desktop.data.editing.cells import as_numbers, as_words, holds_any, is_numeric, number_in
from svm_desktop.data.editing.formulas import check_names, check_words, evaluate, parse_formula

NUMBER, TEXT = "number", "text"
Columns = Mapping[str, pd.Series]


class ColumnEdit:
    """It reads the columns `inputs`, and either changes those or makes the columns `added`."""

    tag: ClassVar[str]

    @property
    def inputs(self) -> tuple[str, ...]:
        raise NotImplementedError

    @property
    def added(self) -> tuple[str, ...]:
        return ()

    def columns_from(self, table: pd.DataFrame) -> Columns:
        """The changed or added columns. Those whose inputs the table lacks are passed over."""
        raise NotImplementedError

    def describe(self) -> str:
        """One sentence, for the Data page and the report."""
        raise NotImplementedError

    def check(self, table: pd.DataFrame) -> None:
        """Refuse an edit that makes no sense for the table that it is first applied to."""
        if absent := [name for name in self.inputs if name not in table]:
            raise InputError(f"The table has no column {quoted_names(absent)}.")
        if any(not name.strip() for name in self.added):
            raise InputError("The new column needs a name.")
        if taken := [name for name in self.added if name in table]:
            raise InputError(f"The table already has a column {quoted_names(taken)}.")


@dataclass(frozen=True)
class DeclareMissing(ColumnEdit):
    tag = "missing"

    columns: tuple[str, ...]
    values: tuple[str | float, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", tuple(map(format_value, self.values)))

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.columns

    def columns_from(self, table: pd.DataFrame) -> Columns:
        words, names = list(map(str, self.values)), _present(self, table)
        # Numbers in one block, so that only the columns that hold such a cell cost time.
        numeric = table[names].select_dtypes("number")
        codes = [number_in(word) for word in words]
        spared = set(numeric.columns[~np.isin(numeric.to_numpy(float), codes).any(axis=0)])
        found = ((name, holds_any(table[name], words)) for name in names if name not in spared)
        return {name: table[name].mask(cells) for name, cells in found if cells.any()}

    def describe(self) -> str:
        counts = "counts" if len(self.values) == 1 else "count"
        return f"In {_named(self.columns)}, {quoted_names(self.values)} {counts} as missing."

    def check(self, table: pd.DataFrame) -> None:
        super().check(table)
        if not self.columns_from(table):
            raise InputError(f"No cell of {_named(self.columns)} is {quoted_names(self.values)}.")


@dataclass(frozen=True)
class Retype(ColumnEdit):
    """Numbers become categories, or the reverse. `decimal` is the mark of the table's file."""

    tag = "retype"

    columns: tuple[str, ...]
    kind: str
    decimal: str = "."

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.columns

    def columns_from(self, table: pd.DataFrame) -> Columns:
        return {
            name: as_words(table[name])
            if self.kind == TEXT
            else as_numbers(table[name], self.decimal)
            for name in _present(self, table)
        }

    def describe(self) -> str:
        treated = f"{_named(self.columns)} {'is' if len(self.columns) == 1 else 'are'} treated as"
        if self.kind == TEXT:
            return f"{treated} categories."
        return f"{treated} numbers, with any word as missing."

    def check(self, table: pd.DataFrame) -> None:
        super().check(table)
        for name, column in self.columns_from(table).items():
            if column.isna().all() and table[name].notna().any():
                raise InputError(
                    f"No cell of “{name}” is a number; rename its categories to numbers first."
                )


@dataclass(frozen=True)
class Recode(ColumnEdit):
    """Categories get new names, all at once. Those of one name merge, and "" is missing."""

    tag = "recode"

    column: str
    names: Mapping[str, str]

    def __post_init__(self) -> None:
        names = {format_value(old): new.strip() for old, new in self.names.items()}
        object.__setattr__(self, "names", {old: new for old, new in names.items() if old != new})

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.column,)

    def renamed(self, word: str) -> str:
        return self.names.get(word, word)

    def columns_from(self, table: pd.DataFrame) -> Columns:
        return {name: as_words(table[name], self.renamed) for name in _present(self, table)}

    def describe(self) -> str:
        sources: dict[str, list[str]] = {}
        for old, new in self.names.items():
            sources.setdefault(new, []).append(old)
        changes = [
            f"{_all_quoted(olds)} become{'s' * (len(olds) == 1)} {f'“{new}”' if new else 'missing'}"
            for new, olds in sources.items()
        ]
        return f"In “{self.column}”, {'; '.join(changes)}."

    def check(self, table: pd.DataFrame) -> None:
        super().check(table)
        if not self.names:
            raise InputError(f"No category of “{self.column}” was given another name.")


@dataclass(frozen=True)
class Cut(ColumnEdit):
    """A new column of classes. A value on a cut belongs to the class above it."""

    tag = "cut"

    column: str
    cuts: tuple[float, ...]
    name: str

    def __post_init__(self) -> None:
        if not 0 < len(self.cuts) < MAX_CLASSES or not all(map(math.isfinite, self.cuts)):
            raise InputError(f"Give from 1 to {MAX_CLASSES - 1} finite numbers to cut at.")
        object.__setattr__(self, "cuts", tuple(sorted(set(map(float, self.cuts)))))

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def added(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def classes(self) -> tuple[str, ...]:
        """From low to high."""
        ends = list(map(format_value, self.cuts))
        between = [f"{low} to under {high}" for low, high in pairwise(ends)]
        return (f"under {ends[0]}", *between, f"{ends[-1]} or more")

    def columns_from(self, table: pd.DataFrame) -> Columns:
        if self.column not in table:
            return {}
        numbers = as_numbers(table[self.column]).to_numpy(float, na_value=np.nan)
        places = np.where(np.isnan(numbers), -1, np.searchsorted(self.cuts, numbers, "right"))
        classes = pd.array(np.array([*self.classes, None], dtype=object), dtype="str")
        return {self.name: pd.Series(classes[places], index=table.index)}

    def describe(self) -> str:
        return f"“{self.name}” divides “{self.column}” into {_all_quoted(self.classes)}."

    def check(self, table: pd.DataFrame) -> None:
        super().check(table)
        column = table[self.column]
        if not is_numeric(column):
            raise InputError(f"“{self.column}” holds categories, so it cannot be cut.")
        if self.columns_from(table)[self.name].nunique() < 2:
            low, high = map(format_value, (column.min(), column.max()))
            raise InputError(
                f"All rows fall in one class, since “{self.column}” runs from {low} to {high}."
            )


@dataclass(frozen=True)
class Formula(ColumnEdit):
    """A new column of numbers. Where a new row gives none, as by dividing by 0, it is empty."""

    tag = "formula"

    name: str
    text: str

    def __post_init__(self) -> None:
        parse_formula(self.text)

    @property
    def inputs(self) -> tuple[str, ...]:
        return parse_formula(self.text).columns

    @property
    def added(self) -> tuple[str, ...]:
        return (self.name,)

    def columns_from(self, table: pd.DataFrame) -> Columns:
        if len(_present(self, table)) < len(self.inputs):
            return {}
        values = evaluate(parse_formula(self.text), table)[0]
        return {self.name: pd.Series(values, index=table.index)}

    def describe(self) -> str:
        return f"“{self.name}” is computed as {self.text.strip().removeprefix('=').strip()}."

    def check(self, table: pd.DataFrame) -> None:
        expression = parse_formula(self.text)
        check_names(expression, table.columns)
        super().check(table)
        check_words(expression, table)
        values, faults = evaluate(expression, table)
        for cause, rows in faults.items():
            first, more = table.index[rows.argmax()] + 1, int(rows.sum()) - 1
            others = f" and {more:,} more" if more else ""
            raise InputError(
                f"The formula {cause} in row {first:,}{others}; "
                "if(test, x, y) can give such rows another value."
            )
        if np.isnan(values).all():
            raise InputError("The formula gives no value, since every row lacks one of its inputs.")


def _present(edit: ColumnEdit, table: pd.DataFrame) -> list[str]:
    return [name for name in edit.inputs if name in table]


def _named(columns: Collection[str]) -> str:
    return quoted_names(columns) if len(columns) <= 5 else counted(len(columns), "column")


def _all_quoted(words: Sequence[str]) -> str:
    return shortlist([f"“{word}”" for word in words], len(words))
