"""A drop-down list of the classes that were graded."""

from __future__ import annotations

from PySide6.QtWidgets import QHBoxLayout, QWidget

from svm_desktop.contracts.wording import format_value
from svm_desktop.project.scoring import Evaluation
from svm_desktop.views.widgets.choice import Choice
from svm_desktop.views.widgets.flow import captioned


class ClassChoice(Choice):
    """Of two classes it starts on the rarer, which is usually the one sought; of more, on all."""

    def __init__(self, name: str, tip: str, all_title: str) -> None:
        super().__init__(name, tip, letters=12)
        self._all_title = all_title
        self._names: list[str] = []

    def code_among(self, evaluation: Evaluation) -> int | None:
        """The chosen class, or None for all. The choice lasts while the classes do."""
        dataset = evaluation.fit.dataset
        names = [format_value(label) for label in dataset.classes]
        if names != self._names:
            self._names, sizes = names, dataset.class_sizes
            self.set_options([(None, self._all_title), *enumerate(names)])
            self.set_value(int(sizes[1] <= sizes[0]) if len(names) == 2 else None)
        return self.value

    def in_row(self, rest: QWidget) -> QHBoxLayout:
        row = QHBoxLayout()
        row.addWidget(captioned(self.accessibleName(), self))
        row.addWidget(rest, 1)
        return row
