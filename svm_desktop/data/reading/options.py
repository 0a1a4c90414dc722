"""What a caller may settle about a file, and what comes back."""

from __future__ import annotations

import codecs
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from svm_desktop.contracts.errors import InputError

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
DECIMAL_MARKS = {"point": ".", "comma": ","}
NUMBER, TEXT = "number", "text"


@dataclass(frozen=True, eq=False)
class TrainingSchema:
    """The training table, after which a batch of new rows is read.

    It lends its names to a batch with no header, its width to a LIBSVM file, and its types to
    the columns that the model uses.
    """

    table: pd.DataFrame
    label: str | None
    features: tuple[str, ...]


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is left at its default is detected.

    `header_line` counts from 1. `types` maps a column's name to "number" or "text".
    `keep_words` are values, although they usually mark a missing cell.
    """

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_line: int | Literal["none"] | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    keep_words: tuple[str, ...] = ()
    like: TrainingSchema | None = None

    def __post_init__(self) -> None:
        settled = {
            "separator": (SEPARATORS | {"\\t": "\t"}).get(self.separator or "", self.separator),
            "decimal": DECIMAL_MARKS.get(self.decimal or "", self.decimal),
        }
        for name, value in settled.items():
            object.__setattr__(self, name, value)
        self._check()

    def _check(self) -> None:
        mark = self.separator
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
            raise InputError(
                f"The separator must be one plain character or one of {', '.join(SEPARATORS)}."
            )
        if self.decimal not in (None, *DECIMAL_MARKS.values()):
            raise InputError("The decimal mark must be “.” or “,”.")
        line = self.header_line
        if line not in (None, "none") and (type(line) is not int or line < 1):
            raise InputError("The header line must be a line number, from 1, or “none”.")
        for name, kind in self.types.items():
            if kind not in (NUMBER, TEXT):
                raise InputError(f"The type of “{name}” must be “{NUMBER}” or “{TEXT}”.")
        try:
            codecs.encode("", self.encoding or "utf-8").decode(self.encoding or "utf-8")
        except (LookupError, TypeError, AttributeError, ValueError):
            raise InputError(f"“{self.encoding}” is not the name of a text encoding.") from None


@dataclass(frozen=True)
class TextForm:
    """How a table is spelled as text. An export uses the form that came in."""

    separator: str = ","
    decimal: str = "."


@dataclass(frozen=True, eq=False)
class Imported:
    """`summary` is one line on what was read; `notes` point out what a user should check.

    `label` is the label column where the format names one. `given` holds the options that were
    passed; `found` adds what was detected, and has None for an option that the format lacks.
    `emptied` lists the words that were taken as missing in text columns.
    """

    frame: pd.DataFrame
    form: TextForm
    summary: str
    notes: tuple[str, ...] = ()
    label: str | None = None
    given: ReadOptions = field(default_factory=ReadOptions)
    found: ReadOptions = field(default_factory=ReadOptions)
    emptied: tuple[str, ...] = ()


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
