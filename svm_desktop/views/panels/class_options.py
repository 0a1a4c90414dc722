"""How classes are weighed, and how more than two are combined."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from functools import partial

from PySide6.QtWidgets import QFormLayout, QWidget

from svm_desktop.contracts.parameters import CHOICES
from svm_desktop.contracts.wording import format_value, typeset_number
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.side_column import caption
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.workspace import Workspace

_WEIGHTS = {None: "Equal", "balanced": "Balanced", "own": "Per class"}


class ClassOptions(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        multiclass = CHOICES["multiclass"]
        self.multiclass = ComboBox(multiclass.symbol, multiclass.help, multiclass.options.items())
        self.last = ComboBox(
            "Last class", "It has no machine, and gets whatever no machine claims."
        )
        self.weights = ComboBox(
            "Weights",
            "A class's weight multiplies its C. Balanced makes every class count the same in "
            "total, which helps a rare one.",
            _WEIGHTS.items(),
        )
        self.weighed = ComboBox(
            "Weighed class", "The class whose weight is beside this.", letters=4
        )
        self.weight = NumberField("Weight", "C is multiplied by this for the class's rows.")
        self.summary = plain_label(muted=True, wrap=True)
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(4)
        self._form.addRow("Classes", self.multiclass)
        self._form.addRow("Last", self.last)
        self._form.addRow(caption("Weights"), self.weights)
        self._own = QWidget()
        own = QFormLayout(self._own)
        own.setContentsMargins(0, 0, 0, 0)
        own.addRow(self.weight, self.weighed)
        self._form.addRow(self._own)
        self._form.addRow(self.summary)
        self.multiclass.chosen.connect(partial(self._set, "how classes combine", "multiclass"))
        self.last.chosen.connect(partial(self._set, "the last class", "last_class"))
        self.weights.chosen.connect(self._choose_weights)
        self.weighed.chosen.connect(self._refresh)
        self.weight.entered.connect(self._set_weight)
        self.weight.refused.connect(workspace.refused)
        workspace.project_changed.connect(self._refresh)

    @property
    def _own_weights(self) -> dict[Hashable, float]:
        weights = self._workspace.project.settings.class_weight
        return dict(weights) if isinstance(weights, Mapping) else {}

    def _set(self, what: str, name: str, value: object) -> None:
        self._workspace.edit_settings(f"Change {what}", **{name: value})

    def _choose_weights(self, kind: str | None) -> None:
        self._set("the weights", "class_weight", self._own_weights if kind == "own" else kind)

    def _set_weight(self, weight: float) -> None:
        self._set("a weight", "class_weight", {**self._own_weights, self.weighed.value: weight})

    def _refresh(self, *_: object) -> None:
        project = self._workspace.project
        settings, many = project.settings, len(project.palette) > 2
        own = isinstance(settings.class_weight, Mapping)
        classes = [(label, format_value(label)) for label in project.palette]
        self.multiclass.set_value(settings.multiclass)
        self.last.set_options([(None, "last by name"), *classes])
        self.last.set_value(settings.last_class)
        self.weights.set_value("own" if own else settings.class_weight)
        self.weighed.set_options(classes)
        self.weight.set_value(self._own_weights.get(self.weighed.value, 1.0))
        self._form.setRowVisible(self.multiclass, many)
        self._form.setRowVisible(self.last, many and settings.multiclass == "thrifty")
        self._form.setRowVisible(self._own, own)
        weights = [(name, w) for name, w in self._own_weights.items() if w != 1]
        self.summary.setText(
            ", ".join(f"{format_value(name)} × {typeset_number(w)}" for name, w in weights)
        )
        self._form.setRowVisible(self.summary, bool(weights))
