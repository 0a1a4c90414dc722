"""The few controls that a step asks for, beside its task, so that no side column is needed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from svm_desktop.contracts.parameters import CHOICES, NUMBERS
from svm_desktop.lessons.stages import CONTROLS, Stage
from svm_desktop.views.evaluate.probability_switch import ProbabilitySwitch
from svm_desktop.views.panels.parameter_row import ParameterRow
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import check_box
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import vbox


class StepControls(QWidget):
    """Settings of the model, and under them the elements that are `borrowed` from a tool."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._controls = {name: self._control(name) for name in CONTROLS}
        self.borrowed = QWidget()
        self._lent = vbox(parent=self.borrowed, spacing=4)
        vbox(*self._controls.values(), self.borrowed, parent=self, spacing=4)
        shell.trainer.changed.connect(self._refresh)

    def show_stage(self, stage: Stage, borrowed: Sequence[QWidget]) -> None:
        for name, control in self._controls.items():
            control.setVisible(name in stage.controls)
            if isinstance(control, ParameterRow):
                control.slider.limit_to(stage.ranges.get(name))
        for widget in borrowed:
            self._lent.addWidget(widget)
            widget.show()
        self.borrowed.setVisible(bool(borrowed))
        self._refresh()

    def _control(self, name: str) -> QWidget:
        if name in NUMBERS:
            return ParameterRow(name, self._shell.workspace)
        if name in CHOICES:
            choice = ComboBox(
                CHOICES[name].symbol, CHOICES[name].help, CHOICES[name].options.items()
            )
            choice.chosen.connect(partial(self._choose, name))
            return choice
        box = check_box("Probabilities", "Say how likely each class is. No prediction changes.")
        box.clicked.connect(self._shell.feature(ProbabilitySwitch).switch)
        return box

    def _choose(self, name: str, value: str) -> None:
        label = f"Change the {CHOICES[name].symbol.lower()}"
        self._shell.workspace.edit_settings(label, **{name: value})

    def _refresh(self) -> None:
        trainer = self._shell.trainer
        for name, control in self._controls.items():
            value = getattr(trainer.target.settings, name)
            if isinstance(control, ParameterRow):
                control.show_value(trainer.number(name))
            elif isinstance(control, ComboBox):
                control.set_value(value)
            elif isinstance(control, QCheckBox):
                control.setChecked(value)
