"""The kernel, its formula and only its own parameters."""

from __future__ import annotations

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QVBoxLayout, QWidget

from svm_desktop.analysis.tasks.regression import Regression
from svm_desktop.contracts.parameters import CHOICES, KERNELS, NUMBERS, Settings
from svm_desktop.contracts.wording import typeset_number
from svm_desktop.results.fit import Fit
from svm_desktop.views.panels.class_options import ClassOptions
from svm_desktop.views.panels.parameter_row import ParameterRow
from svm_desktop.views.widgets.buttons import check_box, push_button
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import hbox, vbox
from svm_desktop.views.widgets.side_column import caption
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.trainer import Trainer
from svm_desktop.workspace.workspace import Workspace


class ModelPanel(QWidget):
    """Features add their own settings for classes to the `extras` layout."""

    def __init__(self, workspace: Workspace, trainer: Trainer) -> None:
        super().__init__()
        self._workspace, self._trainer = workspace, trainer
        self._soft_c = Settings.C
        kernel = CHOICES["kernel"]
        self.kernel = ComboBox(kernel.symbol, kernel.help, kernel.options.items())
        self.formula = plain_label()
        self.formula.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.rows = {name: ParameterRow(name, workspace) for name in NUMBERS}
        self.hard = check_box("Hard margin", "C = ∞: no row may lie inside the margin.")
        self.scale = check_box(
            "From the data", "γ = 1 / (features × variance): a fair first guess."
        )
        self.sigma = plain_label(muted=True)
        self.sigma.setToolTip("The Gaussian's width, in scaled units: γ = 1 / (2σ²).")
        self.tube = plain_label(muted=True, wrap=True)
        self.tube.setToolTip("ε in the target's own unit. A smaller error costs nothing.")
        self.classes = ClassOptions(workspace)
        self.extras = QVBoxLayout()
        self.automatic = check_box("Train as I edit", "Off: the model waits until you press Train.")
        self.train = push_button("Train", "Train on the present data and settings.", trainer.train)
        self.seed = plain_label(muted=True, wrap=True)
        self.seed.setToolTip("It decides how rows are split into folds. Evaluate sets it.")
        self._hard_row, self._gamma_row, self._for_classes = QWidget(), QWidget(), QWidget()
        self._lay_out()
        self.kernel.chosen.connect(self._set_kernel)
        self.hard.clicked.connect(
            lambda on: self.rows["C"].change(math.inf if on else self._soft_c)
        )
        self.scale.clicked.connect(self._set_scale)
        self.automatic.clicked.connect(trainer.set_automatic)
        trainer.changed.connect(self._refresh)

    def _lay_out(self) -> None:
        indent = self.fontMetrics().height() + 4
        top, indented = QFormLayout(), (indent, 0, 0, 0)
        top.setHorizontalSpacing(6)
        top.addRow(caption("Kernel"), self.kernel)
        hbox(self.hard, parent=self._hard_row, margins=indented)
        self.tube.setContentsMargins(*indented)
        vbox(self.classes, self.extras, parent=self._for_classes, spacing=4)
        notes = {"C": self._hard_row, "gamma": self._gamma_row, "epsilon": self.tube}
        hbox(self.scale, self.sigma, parent=self._gamma_row, grow=self.scale, margins=indented)
        last = hbox(self.automatic, self.train, grow=self.automatic)
        layout = vbox(top, self.formula, parent=self, spacing=4)
        for name, row in self.rows.items():
            layout.addWidget(row)
            if name in notes:
                layout.addWidget(notes[name])
        layout.addWidget(self._for_classes)
        layout.addLayout(last)
        layout.addWidget(self.seed)

    def _set_kernel(self, kernel: str) -> None:
        self._workspace.edit_settings("Change the kernel", kernel=kernel)

    def _set_scale(self, on: bool) -> None:
        row = self.rows["gamma"]
        row.change("scale" if on else row.field.value or 1.0)

    def _refresh(self) -> None:
        trainer = self._trainer
        settings, fit = trainer.target.settings, trainer.fit
        self.kernel.set_value(settings.kernel)
        self.formula.setText(f"K(u, v) = {KERNELS[settings.kernel].formula}")
        for name, row in self.rows.items():
            row.setVisible(name in settings.numbers_in_use)
            row.show_value(trainer.number(name))
        self._gamma_row.setVisible("gamma" in settings.numbers_in_use)
        self._hard_row.setVisible(settings.has_classes)
        self._for_classes.setVisible(settings.has_classes)
        self.tube.setText(_tube_text(settings, fit))
        self.tube.setVisible(bool(self.tube.text()))
        gaussian, gamma = settings.kernel == "rbf", trainer.number("gamma")
        self.sigma.setText(
            f"σ = {typeset_number((2 * gamma) ** -0.5, 3)}" if gaussian and gamma else ""
        )
        self.scale.setChecked(settings.gamma == "scale")
        self.hard.setChecked(settings.hard_margin)
        if not settings.hard_margin:
            self._soft_c = settings.C
        self.seed.setText(f"Folds are drawn with seed {settings.seed}.")
        self.seed.setVisible(settings.seed != Settings.seed)
        self.automatic.setChecked(trainer.automatic)
        waiting = trainer.current is None and not trainer.busy and trainer.problem is None
        self.train.setVisible(waiting or not trainer.automatic)
        self.train.setEnabled(trainer.current is None and not trainer.busy)


def _tube_text(settings: Settings, fit: Fit | None) -> str:
    if fit is None or "epsilon" not in settings.numbers_in_use:
        return ""
    if not isinstance(task := fit.model.task, Regression):
        return ""
    width = typeset_number(settings.epsilon * task.scale(settings)[1], 3)
    return f"± {width} in {fit.project.roles.label}"
