"""The strip that chooses which rows are held out."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from svm_desktop.contracts.errors import InputError
from svm_desktop.data.dates import holds_dates
from svm_desktop.data.order import FILE_ORDER
from svm_desktop.data.reading import Imported
from svm_desktop.data.reading.options import without_option_names
from svm_desktop.data.splits import METHODS
from svm_desktop.project.edits import set_order, set_settings, set_test, set_validation
from svm_desktop.project.state import Project, SeparateTest
from svm_desktop.views.importing.table_reader import read_batch
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import FlowLayout, captioned
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.text import describe

_TEST = "test"
_BY_ORDER = {"kfold": "kfold by order", "holdout": "holdout by order"}
_FIELDS = {
    "folds": ("Folds", "This many parts of the rows are held out, each in turn."),
    "repeats": ("Repeats", "Split the rows again this many times, for a steadier score."),
    "share": ("% held out", "The share of the rows that is set aside for the test."),
    "seed": ("Seed", "Decides how the rows are split. The same seed gives the same folds."),
}
_IN_USE = {
    "kfold": ("folds", "repeats", "seed"),
    "holdout": ("share", "seed"),
    _BY_ORDER["kfold"]: ("folds",),
    _BY_ORDER["holdout"]: ("share",),
}


class ValidationBar(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._workspace = shell, shell.workspace
        self.method = ComboBox(
            "Score by",
            "Which rows score the model. Filling, encoding and scaling are learned without them.",
            [
                *METHODS.items(),
                *((key, f"{METHODS[method]} by order") for method, key in _BY_ORDER.items()),
                (_TEST, "Test file…"),
            ],
            letters=18,
        )
        self.order = ComboBox(
            "Order",
            "What tells earlier rows from later ones. Scoring, tuning and calibration then train "
            "on earlier rows and test on later ones.",
            letters=10,
        )
        self._order_holder = captioned("Order", self.order)
        self.fields = {name: NumberField(*texts) for name, texts in _FIELDS.items()}
        self.other_file = QPushButton("Another file…")
        describe(self.other_file, "Another file", "Score on a different test file.")
        self._holders = {}
        layout = FlowLayout(self)
        layout.addWidget(captioned("Score by", self.method))
        layout.addWidget(self._order_holder)
        for name, field in self.fields.items():
            field.setFixedWidth(field.fontMetrics().horizontalAdvance("0000") + 12)
            field.entered.connect(partial(self._set_number, name))
            field.refused.connect(self._workspace.refused)
            self._holders[name] = captioned(field.accessibleName(), field)
            layout.addWidget(self._holders[name])
        layout.addWidget(self.other_file)
        self.method.chosen.connect(self._set_method)
        self.order.chosen.connect(self._set_order)
        self.other_file.clicked.connect(self.ask_for_test)
        self._workspace.project_changed.connect(self._refresh)

    def ask_for_test(self) -> None:
        if path := self._shell.dialogs.to_open("Score on a test file", ["All files (*)"]):
            read_batch(self._shell, path, partial(self._take_test, path.name))

    def _take_test(self, name: str, imported: Imported) -> None:
        project = self._workspace.project
        label = project.roles.label
        if project.needs_label and label not in imported.frame and label not in project.computed:
            text = f"“{name}” has no column “{label}”, so it can give no score; Predict takes it."
            self._workspace.refused.emit(InputError(text))
            return
        self._edit(partial(set_test, test=SeparateTest(name, imported.frame)))
        self._shell.notices.show_message(
            " ".join([f"{name}:", imported.summary, *map(without_option_names, imported.notes)])
        )
        self._shell.pages.show("evaluate")

    def _set_method(self, method: str) -> None:
        if method == _TEST:
            self._refresh()
            self.ask_for_test()
        else:
            self._edit(partial(_with_method, choice=method))

    def _set_order(self, order: str | None) -> None:
        self._edit(partial(set_order, order=order))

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
        method, order = validation.method, project.roles.order
        if order is not None:
            method = _BY_ORDER.get(method, _BY_ORDER["kfold"])
            columns = [(name, name) for name in _order_columns(project)]
            self.order.set_options([(None, "none"), (FILE_ORDER, "the file's own"), *columns])
            self.order.set_value(order)
        method = method if project.test is None else _TEST
        self.method.set_value(method)
        self._order_holder.setVisible(order is not None)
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


def _with_method(project: Project, choice: str) -> Project:
    """A method by order starts with the first column of dates, or else with the file's order."""
    if choice in METHODS:
        return set_order(set_validation(project, method=choice), None)
    method = next(method for method, key in _BY_ORDER.items() if key == choice)
    order = project.roles.order
    if order is None:
        order = next(iter(_date_columns(project)), FILE_ORDER)
    return set_order(set_validation(project, method=method), order)


def _order_columns(project: Project) -> list[str]:
    """Dates first, then numbers."""
    roles, types = project.roles, project.table.dtypes
    numbers = [name for name, dtype in types.items() if dtype.kind in "iuf"]
    names = dict.fromkeys([*_date_columns(project), *numbers, roles.order or roles.label])
    return [name for name in names if name is not None and name != roles.label]


def _date_columns(project: Project) -> list[str]:
    left_out = project.source.left_out
    return [
        name
        for name, reason in left_out.items()
        if name in project.table
        and name != project.roles.label
        and (reason == "date" or holds_dates(project.table[name]))
    ]
