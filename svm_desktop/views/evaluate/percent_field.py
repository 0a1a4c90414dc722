"""A share that is typed as a percentage."""

from __future__ import annotations

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import typeset_number
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.workspace import Workspace


class PercentField(QWidget):
    """`entered` carries the share. Nobody wishes for under 1 %, so in a wish 0.9 means 90 %."""

    entered = Signal(float)

    def __init__(self, name: str, tip: str, workspace: Workspace, *, is_wish: bool = True) -> None:
        super().__init__()
        self.field, self._is_wish = NumberField(name, tip), is_wish
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance("99.999") + 12)
        hbox(self.field, plain_label("%", muted=True), parent=self, spacing=3)
        self.field.entered.connect(self._read)
        self.field.refused.connect(workspace.refused)

    def set_share(self, share: float | None) -> None:
        self.field.set_value(None if share is None else 100 * share)

    def _read(self, number: float) -> None:
        # A wish of 100 % is let through, so that its answer can say what the rows allow.
        low, high = (0.01, 100.0) if self._is_wish else (0.001, 99.999)
        if low <= number <= high:
            self.entered.emit(number if self._is_wish and number < 1 else round(number / 100, 12))
            return
        example = 90 if self._is_wish else 5
        self.field.refused.emit(
            InputError(
                f"The {self.field.accessibleName().lower()} is a percentage between {low:g} and "
                f"{high:g}, such as {example}, not {typeset_number(number)}."
            )
        )
