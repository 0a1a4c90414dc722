"""Tabs between the parts of a tool, which a lesson can choose by name."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QTabBar

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import quoted_names
from svm_desktop.views.widgets.text import tooltip


class PartTabs(QTabBar):
    """`parts` maps each name to a title and a tooltip."""

    def __init__(self, parts: Mapping[str, tuple[str, str]]) -> None:
        super().__init__(expanding=False, drawBase=False)
        self._names = list(parts)
        self.setAccessibleName("Part")
        for title, tip in parts.values():
            self.setTabToolTip(self.addTab(title), tooltip(tip))

    @property
    def part(self) -> str:
        return self._names[self.currentIndex()]

    def choose(self, name: Any) -> None:
        if name not in self._names:
            raise InputError(f"“part” must be one of {quoted_names(self._names)}, not {name!r}.")
        self.setCurrentIndex(self._names.index(name))
