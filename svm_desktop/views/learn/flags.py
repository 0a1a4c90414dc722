"""The options of a tool that are either on or off."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox

from svm_desktop.views.learn.tool import as_flag
from svm_desktop.views.widgets.buttons import check_box


class Flags:
    """Each may have a check box. One that has none is for lessons, which draw less at first."""

    def __init__(self, changed: Callable[[], object], **defaults: bool) -> None:
        self.values = dict(defaults)
        self._defaults, self._changed = defaults, changed
        self._boxes: dict[str, QCheckBox] = {}

    def __getitem__(self, name: str) -> bool:
        return self.values[name]

    def box(self, name: str, title: str, tip: str) -> QCheckBox:
        box = self._boxes[name] = check_box(title, tip, self[name])
        box.toggled.connect(partial(self.set, name))
        return box

    def set(self, name: str, value: Any) -> None:
        if as_flag(name, value) != self[name]:
            self.values[name] = value
            if name in self._boxes:
                self._boxes[name].setChecked(value)
            self._changed()

    def reset(self) -> None:
        for name, value in self._defaults.items():
            self.set(name, value)
