"""The few settings that a step asks for, beside its task, so that no side column is needed."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from svm_desktop.contracts.parameters import CHOICES, NUMBERS
from svm_desktop.lessons.reader import CONTROLS
from svm_desktop.project import edits
from svm_desktop.views.evaluate.probability_switch import ProbabilitySwitch
from svm_desktop.views.panels.parameter_row import ParameterRow
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.choice import Choice
from svm_desktop.views.widgets.text import describe


class Knobs(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._knobs = {name: self._knob(name) for name in CONTROLS}
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        for knob in self._knobs.values():
            layout.addWidget(knob)
        shell.trainer.changed.connect(self._refresh)

    def offer(self, names: tuple[str, ...]) -> None:
        self.setVisible(bool(names))
        for name, knob in self._knobs.items():
            knob.setVisible(name in names)
        self._refresh()

    def _knob(self, name: str) -> QWidget:
        if name in NUMBERS:
            return ParameterRow(name, self._shell.workspace)
        if name in CHOICES:
            choice = Choice(CHOICES[name].symbol, CHOICES[name].help, CHOICES[name].options.items())
            choice.chosen.connect(partial(self._choose, name))
            return choice
        box = QCheckBox("Probabilities")
        describe(box, box.text(), "Say how likely each class is. No prediction changes.")
        box.clicked.connect(self._shell.feature(ProbabilitySwitch).switch)
        return box

    def _choose(self, name: str, value: str) -> None:
        label = f"Change the {CHOICES[name].symbol.lower()}"
        self._shell.workspace.edit(label, lambda old: edits.set_settings(old, **{name: value}))

    def _refresh(self) -> None:
        settings, fit = self._shell.trainer.target.settings, self._shell.trainer.fit
        for name, knob in self._knobs.items():
            value = getattr(settings, name)
            if isinstance(knob, ParameterRow):
                from_data = fit.model.expansions.kernel.gamma if fit else None
                knob.show_value(from_data if value == "scale" else value)
            elif isinstance(knob, Choice):
                knob.set_value(value)
            elif isinstance(knob, QCheckBox):
                knob.setChecked(value)
