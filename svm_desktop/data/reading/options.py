"""What a caller may settle about a file, and what comes back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from svm_desktop.contracts.errors import InputError


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is left at its default is detected."""

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_line: int | Literal["none"] | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    keep_words: tuple[str, ...] = ()


@dataclass(frozen=True)
class TextForm:
    """How a table is spelled as text. An export uses the form that came in."""

    separator: str = ","
    decimal: str = "."


@dataclass(frozen=True, eq=False)
class Imported:
    frame: pd.DataFrame
    form: TextForm
    summary: str
    notes: tuple[str, ...] = ()
    label: str | None = None


class AmbiguousTableError(InputError):
    """The table can be read in several ways that give different values."""

    def __init__(self, message: str, readings: Mapping[str, ReadOptions]) -> None:
        super().__init__(message)
        self.readings = readings
