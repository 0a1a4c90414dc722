"""What a caller may say about a file, in place of what would be detected."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import counted, format_value, parse_number, quoted_names
from svm_desktop.data.reading.cells import is_missing_number, is_number

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
DECIMAL_MARKS = {"point": ".", "comma": ","}
NUMBER, TEXT = "number", "text"
MAX_HEADER_ROWS = 4


@dataclass(frozen=True, eq=False)
class TrainingSchema:
    """The training table, by which a test file or a batch of new rows is read.

    It gives its names to a batch with no header, its width to a LIBSVM file, and its types to
    the columns that the model uses. `options` are those with which it was read. The
    `free_text` columns are read word by word, so their cells need not occur in training.
    """

    table: pd.DataFrame
    label: str | None
    features: tuple[str, ...]
    options: ReadOptions | None = None
    free_text: tuple[str, ...] = ()

    @property
    def types(self) -> dict[str, str]:
        dtypes = self.table.dtypes.items()
        return {name: NUMBER if dtype.kind in "iuf" else TEXT for name, dtype in dtypes}

    def batch_options(self, given: ReadOptions | None = None) -> ReadOptions:
        """The options for new rows, from those of training and those `given` for the batch.

        What cells mean carries over, and so does what becomes of irregular lines and other axes.
        How the file is laid out is detected afresh: a batch is turned like the training table only
        if its first column names the features, and takes its encoding only if it is not Unicode.
        """
        given, trained = given or ReadOptions(), self.options or ReadOptions()
        missing = [code for code in trained.missing if code not in given.keep_words]
        kept = [word for word in trained.keep_words if word not in given.missing]
        pad = trained.pad_short_lines if given.pad_short_lines is None else given.pad_short_lines
        return replace(
            given,
            schema=self,
            missing=(*missing, *given.missing),
            keep_words=tuple(dict.fromkeys([*kept, *given.keep_words])),
            skip_bad_lines=trained.skip_bad_lines or given.skip_bad_lines,
            pad_short_lines=pad,
            interpolate=trained.interpolate or given.interpolate,
        )

    def names_for(self, rows: list[list[str]], used: int) -> list[str]:
        """Names for rows with no header, of whose cells the first `used` are known to count."""
        types, features = self.types, set(self.features)
        choices = [
            list(types),
            [name for name in types if name != self.label],
            [name for name in types if name in features or name == self.label],
            [name for name in types if name in features],
        ]
        fitting = [names for names in choices if used <= len(names) <= len(rows[0])]
        if not fitting:
            raise InputError(
                f"These rows have no header and {counted(used, 'column')}, but the training table "
                f"has {len(types):,}; add a first line that names the columns."
            )

        def mismatches(names: list[str]) -> int:
            return sum(
                is_number(cell) != (types[name] == NUMBER)
                for cells in rows[:20]
                for name, cell in zip(names, cells, strict=False)
                if not is_missing_number(cell)
            )

        return min(fitting, key=mismatches)

    def types_for(self, names: list[str]) -> dict[str, str]:
        """The types of training, but for unused number columns, which must not lose a word."""
        used, offered = {*self.features, self.label}, set(names)
        return {
            name: kind
            for name, kind in self.types.items()
            if name in offered and (name in used or kind == TEXT)
        }

    def known_values(self, name: str, words: list[str]) -> set[str]:
        """Those of these words that were values in the training column, such as a class NA."""
        if not words or name not in self.table:
            return set()
        column = self.table[name]
        return set(column[column.isin(words)].unique())


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is left at its default is detected.

    `header_line` counts from 1. `types` maps a column's name to "number" or "text".
    `keep_words` are values, although they usually mark a missing cell. `missing` holds further
    codes for a missing cell, as text; one that is a number matches however it is written.
    `header_rows` lines, from the header line on, are joined into the names. `transpose` says that
    each sample is a column. A line with too few cells is padded with missing ones if
    `pad_short_lines`; any other that does not fit is refused, unless `skip_bad_lines`.
    `interpolate` brings spectra from many files onto one axis.
    """

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_line: int | Literal["none"] | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    keep_words: tuple[str, ...] = ()
    schema: TrainingSchema | None = None
    missing: tuple[str, ...] = ()
    transpose: bool = False
    skip_bad_lines: bool = False
    pad_short_lines: bool | None = None
    header_rows: int | None = None
    interpolate: bool = False

    def __post_init__(self) -> None:
        characters = {
            "separator": (SEPARATORS | {"\\t": "\t"}).get(self.separator or "", self.separator),
            "decimal": DECIMAL_MARKS.get(self.decimal or "", self.decimal),
        }
        for name, value in characters.items():
            object.__setattr__(self, name, value)
        codes = (format_value(code).strip() for code in self.missing)
        object.__setattr__(self, "missing", tuple(dict.fromkeys(filter(None, codes))))
        self._check()

    def with_type(self, name: str, kind: str) -> ReadOptions:
        return replace(self, types={**self.types, name: kind})

    @property
    def of_training(self) -> ReadOptions:
        """For a batch, the options with which the training table was read."""
        return (self.schema and self.schema.options) or ReadOptions()

    @property
    def missing_numbers(self) -> list[float]:
        numbers = []
        for code in self.missing:
            with suppress(InputError):
                numbers.append(parse_number(code))
        return [number for number in numbers if math.isfinite(number)]

    def _check(self) -> None:
        sep = self.separator
        if sep is not None and (len(sep) != 1 or not sep.isascii() or sep in '"\r\n\0'):
            raise InputError(
                f"The separator must be one plain character or one of {', '.join(SEPARATORS)}."
            )
        if self.decimal not in (None, *DECIMAL_MARKS.values()):
            raise InputError("The decimal mark must be “.” or “,”.")
        line = self.header_line
        if line not in (None, "none") and (type(line) is not int or line < 1):
            raise InputError("The header line must be a line number, from 1, or “none”.")
        if self.header_rows not in (None, *range(1, MAX_HEADER_ROWS + 1)):
            raise InputError(f"A header can have from 1 to {MAX_HEADER_ROWS} rows.")
        for name, kind in self.types.items():
            if kind not in (NUMBER, TEXT):
                raise InputError(f"The type of “{name}” must be “{NUMBER}” or “{TEXT}”.")
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, TypeError, ValueError):
            raise InputError(f"“{self.encoding}” is not the name of a text encoding.") from None

    def check_types(self, names: list[str]) -> None:
        """Refuse a type for an absent column. A batch may lack one, as it shares its options."""
        if self.schema is None and (unknown := sorted(self.types.keys() - set(names))):
            raise InputError(
                f"A type is given for {quoted_names(unknown)}, "
                f"but the columns are {quoted_names(names)}."
            )


class AmbiguousTableError(InputError):
    """The table can be read in several ways that give different values.

    `readings` maps a short description of each to the options that choose it.
    """

    def __init__(self, message: str, readings: Mapping[str, ReadOptions]) -> None:
        super().__init__(message)
        self.readings = readings


def without_option_names(message: object) -> str:
    """A message for the window, where the names of options and flags mean nothing."""
    return re.sub(r" \(option \w+, --[\w-]+\)", "", str(message))
