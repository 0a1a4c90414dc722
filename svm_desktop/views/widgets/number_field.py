"""The one field for typing a number: it takes `0,5`, `0.5` and `1e-3` in every locale."""

from __future__ import annotations

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import parse_number, typeset_number
from svm_desktop.views.widgets.text import ALIGN_RIGHT, describe

_HISTORY_KEYS = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)


class NumberField(QLineEdit):
    """After `entered` or `refused` it shows the last value given to `set_value`."""

    entered = Signal(float)
    refused = Signal(object)

    def __init__(self, name: str, tip: str, value: float | None = None) -> None:
        super().__init__()
        self.value = value
        self.setAlignment(ALIGN_RIGHT)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("3.052e-05") + 12)
        describe(self, name, tip)
        self.editingFinished.connect(self._read)
        self.set_value(value)

    def set_value(self, value: float | None) -> None:
        """Typing that is under way is left alone."""
        self.value = value
        if not self.isModified():
            self.setText("" if value is None else typeset_number(value))

    def event(self, event: QEvent) -> bool:
        """Once a number is entered, Undo and Redo are the project's and no longer the text's."""
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and any(map(event.matches, _HISTORY_KEYS))
            and not self.isModified()
        ):
            event.ignore()
            return False
        return super().event(event)

    def _read(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        try:
            self.entered.emit(parse_number(self.text()))
        except InputError as error:
            self.refused.emit(error)
        self.set_value(self.value)
