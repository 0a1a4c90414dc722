"""A list of named figures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from svm_desktop.views.widgets.text import plain_label, tooltip


class Fact(NamedTuple):
    name: str
    value: str
    tip: str = ""


class FactList(QWidget):
    """Labels are reused, since the figures change on every frame of a drag."""

    def __init__(self) -> None:
        super().__init__()
        self.facts: Sequence[Fact] = ()
        self._rows: list[tuple[QLabel, QLabel]] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(2)
        self._grid.setColumnStretch(1, 1)

    def show_facts(self, facts: Sequence[Fact]) -> None:
        self.facts = facts
        while len(self._rows) < len(facts):
            self._add_row()
        for at, labels in enumerate(self._rows):
            for column, label in enumerate(labels):
                label.setVisible(at < len(facts))
                if at < len(facts):
                    label.setText(facts[at][column])
                    label.setToolTip(tooltip(facts[at].tip))

    def value_of(self, name: str) -> str | None:
        return next((fact.value for fact in self.facts if fact.name == name), None)

    def _add_row(self) -> None:
        name, value = plain_label(muted=True), plain_label(wrap=True)
        name.setAlignment(Qt.AlignmentFlag.AlignTop)
        name.setMaximumWidth(self.fontMetrics().height() * 9)
        value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop)
        self._grid.addWidget(name, len(self._rows), 0)
        self._grid.addWidget(value, len(self._rows), 1)
        self._rows.append((name, value))
