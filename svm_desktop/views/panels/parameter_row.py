"""One numeric parameter: its symbol, a slider and a number field."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from svm_desktop.contracts.parameters import NUMBERS
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.slider import ParameterSlider
from svm_desktop.views.widgets.text import describe, emphasise, plain_label
from svm_desktop.workspace.workspace import Workspace


class ParameterRow(QWidget):
    def __init__(self, name: str, workspace: Workspace) -> None:
        super().__init__()
        number = NUMBERS[name]
        self._name, self._workspace = name, workspace
        self.slider = ParameterSlider(number)
        self.field = NumberField(number.symbol, number.help)
        describe(self.slider, f"{number.symbol} slider", number.help)
        symbol = plain_label(number.symbol)
        emphasise(symbol)
        symbol.setFixedWidth(self.fontMetrics().height())
        hbox(symbol, self.slider, self.field, parent=self, spacing=4)
        self.slider.moved.connect(self.change)
        self.field.entered.connect(self.change)
        self.field.refused.connect(workspace.refused)

    def show_value(self, value: float | None) -> None:
        self.field.set_value(value)
        if value is not None:
            self.slider.show_value(value)

    def change(self, value: float | str, gesture: object = None) -> None:
        self._workspace.edit_settings(
            f"Change {NUMBERS[self._name].symbol}", gesture, **{self._name: value}
        )
