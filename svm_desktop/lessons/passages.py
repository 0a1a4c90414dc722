"""A lesson's text as prose and formulas, checked against the figures that its step knows."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from svm_desktop.lessons.language import quoted_figures
from svm_desktop.lessons.toml_file import TomlTable, unknown
from svm_desktop.lessons.typesetting import typeset

LONGEST_TEXT = 3000
_MOST_FORMULAS = 6
_FORMULA_LINE = re.compile(r"^[ \t]*\$ (.*)$", re.MULTILINE)
_VALUE = re.compile(r"\\value(\{[^{}]*\})")


@dataclass(frozen=True)
class Formula:
    r"""LaTeX, in which `\value{name:style}` quotes a figure."""

    source: str

    def latex(self, figure: Callable[[str, str], str]) -> str:
        """`figure(name, style)` gives a figure's LaTeX."""

        def value(found: re.Match[str]) -> str:
            name, colon, style = found[1][1:-1].partition(":")
            return figure(name, colon + style)

        return _VALUE.sub(value, self.source)


Passage = tuple[str | Formula, ...]
"""Prose and formulas in turn. It is empty where there is no text."""


@dataclass(frozen=True)
class PassageReader:
    """Format 1 `has_latex` nowhere: its formulas stay in the prose."""

    figures: Collection[str]
    has_latex: bool

    def read(self, table: TomlTable, key: str, default: str | None = None) -> Passage:
        text = table.text(key, LONGEST_TEXT, default)
        pieces = _FORMULA_LINE.split(text) if self.has_latex else [text]
        if len(pieces) // 2 > _MOST_FORMULAS:
            raise table.error(key, f"A text may have up to {_MOST_FORMULAS} formulas.")
        passage: list[str | Formula] = []
        for at, piece in enumerate(map(str.strip, pieces)):
            if at % 2:
                passage.append(self._formula(table, key, piece))
            elif piece:
                for written, name in quoted_figures(piece):
                    self.check_figure(table, key, name, written)
                passage.append(piece)
        return tuple(passage)

    def check_figure(self, table: TomlTable, key: str, name: str, written: str = "") -> None:
        if name not in self.figures:
            raise table.error(key, unknown(name, "a figure of this step", self.figures), written)

    def _formula(self, table: TomlTable, key: str, source: str) -> Formula:
        for quote in _VALUE.findall(source):
            _, name = next(quoted_figures(quote), (quote, quote[1:-1]))
            self.check_figure(table, key, name, f"\\value{quote}")
        formula = Formula(source)
        with table.errors_at(key, source):
            typeset(formula.latex(lambda *_: r"{\color{#000000}\text{1}}"))
        return formula
