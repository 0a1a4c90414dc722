"""A drop-down list of the classes that were graded."""

from __future__ import annotations

from PySide6.QtWidgets import QHBoxLayout, QWidget

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.contracts.wording import format_value
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.widgets.choice import Choice
from svm_desktop.views.widgets.flow import captioned


def sought_class(dataset: Dataset) -> int | None:
    """Of two classes the rarer, which is usually the one looked for; of more, None for all."""
    sizes = dataset.class_sizes
    return int(sizes[1] <= sizes[0]) if len(sizes) == 2 else None


class ClassChoice(Choice):
    def __init__(self, name: str, tip: str, all_title: str) -> None:
        super().__init__(name, tip, letters=12)
        self._all_title = all_title
        self._names: list[str] = []

    def code_among(self, evaluation: Evaluation) -> int | None:
        """The chosen class, or None for all. The choice lasts while the classes do."""
        dataset = evaluation.fit.dataset
        names = [format_value(label) for label in dataset.classes]
        if names != self._names:
            self._names = names
            self.set_options([(None, self._all_title), *enumerate(names)])
            self.set_value(sought_class(dataset))
        return self.value

    def in_row(self, rest: QWidget) -> QHBoxLayout:
        row = QHBoxLayout()
        row.setSpacing(8)
        row.addWidget(captioned(self.accessibleName(), self))
        row.addWidget(rest, 1)
        return row
