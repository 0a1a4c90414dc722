"""The strip that chooses which rows are held out."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from svm_desktop.contracts.errors import InputError
from svm_desktop.data.reading import Imported
from svm_desktop.data.reading.options import without_option_names
from svm_desktop.data.splits import METHODS
from svm_desktop.project.edits import set_settings, set_test, set_validation
from svm_desktop.project.state import Project, SeparateTest
from svm_desktop.views.importing.table_reader import read_batch
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import FlowLayout, captioned
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.text import describe

_TEST = "test"
_FIELDS = {
    "folds": ("Folds", "The rows are split into this many parts, and each is held out in turn."),
    "repeats": ("Repeats", "Split the rows again this many times, for a steadier score."),
    "share": ("% held out", "The share of each class that is set aside for the test."),
    "seed": ("Seed", "Decides how the rows are split. The same seed gives the same folds."),
}
_IN_USE = {"kfold": ("folds", "repeats", "seed"), "holdout": ("share", "seed")}


class ValidationBar(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._workspace = shell, shell.workspace
        self.method = ComboBox(
            "Score by",
            "Which rows score the model. Filling, encoding and scaling are learned without them.",
            [*METHODS.items(), (_TEST, "Test file…")],
            letters=12,
        )
        self.fields = {name: NumberField(*texts) for name, texts in _FIELDS.items()}
        self.other_file = QPushButton("Another file…")
        describe(self.other_file, "Another file", "Score on a different test file.")
        self._holders = {}
        layout = FlowLayout(self)
        layout.addWidget(captioned("Score by", self.method))
        for name, field in self.fields.items():
            field.setFixedWidth(field.fontMetrics().horizontalAdvance("0000") + 12)
            field.entered.connect(partial(self._set_number, name))
            field.refused.connect(self._workspace.refused)
            self._holders[name] = captioned(field.accessibleName(), field)
            layout.addWidget(self._holders[name])
        layout.addWidget(self.other_file)
        self.method.chosen.connect(self._set_method)
        self.other_file.clicked.connect(self.ask_for_test)
        self._workspace.project_changed.connect(self._refresh)

    def ask_for_test(self) -> None:
        if path := self._shell.dialogs.to_open("Score on a test file", ["All files (*)"]):
            read_batch(self._shell, path, partial(self._take_test, path.name))

    def _take_test(self, name: str, imported: Imported) -> None:
        label = self._workspace.project.roles.label
        if label not in imported.frame:
            text = f"“{name}” has no column “{label}”, so it can give no score; Predict takes it."
            self._workspace.refused.emit(InputError(text))
            return
        self._edit(partial(set_test, test=SeparateTest(name, imported.frame)))
        self._shell.notices.show_message(
            " ".join([imported.summary, *map(without_option_names, imported.notes)])
        )
        self._shell.pages.show("evaluate")

    def _set_method(self, method: str) -> None:
        if method == _TEST:
            self._refresh()
            self.ask_for_test()
        else:
            self._edit(partial(set_validation, method=method))

    def _set_number(self, name: str, value: float) -> None:
        number = int(value) if value.is_integer() else value
        if name == "seed":
            self._edit(partial(set_settings, seed=number))
        else:
            self._edit(
                partial(set_validation, **{name: value / 100 if name == "share" else number})
            )

    def _edit(self, change: Callable[[Project], Project]) -> None:
        self._workspace.edit("Change the scoring", change)

    def _refresh(self) -> None:
        project = self._workspace.project
        validation = project.validation
        method = validation.method if project.test is None else _TEST
        self.method.set_value(method)
        self.method.setItemText(self.method.index_of(_TEST), _test_title(project))
        self.other_file.setVisible(method == _TEST and not project.final_test_is_open)
        values = (
            validation.folds,
            validation.repeats,
            validation.share * 100,
            project.settings.seed,
        )
        for (name, field), value in zip(self.fields.items(), values, strict=True):
            field.set_value(value)
            self._holders[name].setVisible(name in _IN_USE.get(method, ()))


def _test_title(project: Project) -> str:
    return "Final test" if project.final_test_is_open else "Test file…"
