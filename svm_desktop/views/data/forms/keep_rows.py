"""A condition on one column, which says what rows the model is for."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import counted, format_value, shortlist
from svm_desktop.data.editing.cells import is_numeric, number_in
from svm_desktop.data.editing.conditions import MEMBERSHIPS, OPERATORS, PRESENCE, Condition
from svm_desktop.data.summaries import CategoryCounts, Histogram
from svm_desktop.project.changes import fair_conditions
from svm_desktop.project.data_edits import set_conditions
from svm_desktop.project.state import Project
from svm_desktop.views.data.category_list import CategoryList
from svm_desktop.views.data.forms.form import Draft, EditForm, typed_values
from svm_desktop.views.data.histogram import HistogramChart
from svm_desktop.views.data.wording import PICKS_ROWS
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.workspace.column_summaries import ColumnSummaries

_BETWEEN = "is between"


class KeepRowsForm(EditForm):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Keep rows by a condition", "Keep these rows")
        self._summaries = shell.feature(ColumnSummaries)
        self._column: str | None = None
        self._numeric = True
        self.hint.setText(
            "Select the column in the list. The model is then for such rows only, "
            "and its report says so."
        )
        self.operator = ComboBox("Condition", "What a row's value must be for the row to be kept.")
        self.fields.addRow("Its value", self.operator)
        self.value = self.add_field("", "Value to compare with", "Put a semicolon between several.")
        self.categories = CategoryList("Categories to choose", picking=True)
        self.chart = HistogramChart(shell.appearance, "Histogram with the limits")
        self.results.addWidget(self.categories, 1)
        self.results.addWidget(self.chart, 1)
        self.operator.chosen.connect(self._show_column)
        self.value.textChanged.connect(self._show_column)
        self.categories.view.selectionModel().selectionChanged.connect(self.preview_soon)
        self._summaries.summarised.connect(self._show_column)

    def start(self) -> None:
        self._column = None

    def follow(self, current: str | None, selected: Sequence[str]) -> None:
        numeric = current is None or is_numeric(self.workspace.project.table[current])
        if (current, numeric) != (self._column, self._numeric):
            self._column, self._numeric = current, numeric
            self.title.setText(f"Keep rows by “{current}”" if current else "Keep rows")
            offered = (_BETWEEN, *OPERATORS) if numeric else (*MEMBERSHIPS, *PRESENCE)
            self.operator.set_options((each, each) for each in offered)
            self.operator.set_value("is at least" if numeric else "is")
            self.value.clear()
            self.categories.view.clearSelection()
        self._show_column()

    def is_blank(self) -> bool:
        return self.operator.value not in PRESENCE and not self._values()

    def show_preview(self, preview: str | None) -> None:
        ask = "" if self._numeric or not self.is_blank() else "Click one or more categories."
        self.outcome.setText(preview or ask)

    def draft(self) -> Draft:
        column, operator, values = self._column, self.operator.value, self._values()
        if column is None:
            raise InputError("Select a column in the list.")
        if operator != _BETWEEN:
            conditions = [Condition(column, operator, values)]
        elif len(values) == 2:
            limits = zip(("is at least", "is at most"), values, strict=True)
            conditions = [Condition(column, end, (value,)) for end, value in limits]
        else:
            raise InputError("Give two numbers, the least and the greatest, such as 18; 65.")
        return Draft(f"Keep rows by {column}", partial(_with_conditions, added=conditions), _kept)

    def _values(self) -> tuple[str, ...]:
        if self._numeric:
            return typed_values(self.value.text(), numbers=True)
        return tuple(self.categories.selected)

    def _show_column(self, *_: object) -> None:
        if self.isHidden():
            return
        column, operator = self._column, self.operator.value
        shown = None if column is None else self._summaries.current(column)
        project, needs_value = self.workspace.project, operator not in PRESENCE
        self.fields.setRowVisible(self.value, self._numeric and needs_value)
        self.value.setPlaceholderText("such as 18; 65" if operator == _BETWEEN else "a number")
        self.categories.setVisible(isinstance(shown, CategoryCounts) and needs_value)
        self.chart.setVisible(isinstance(shown, Histogram))
        if isinstance(shown, CategoryCounts):
            self.categories.show_categories(shown, project)
        elif column is not None and shown is not None:
            limits = list(map(number_in, self._values())) if needs_value else []
            self.chart.show_histogram(column, shown, project, limits)
        self.preview_soon()


def _with_conditions(project: Project, added: Sequence[Condition]) -> Project:
    return set_conditions(project, [*project.conditions, *added])


def _kept(before: Project, after: Project) -> str:
    kept = f"This keeps {len(after.table):,} of {counted(len(before.table), 'row')}"
    sizes = np.bincount(after.colours + 1, minlength=len(after.palette) + 1)[1:]
    classes = zip(after.palette, sizes, strict=True)
    each = shortlist([f"{size:,} of “{format_value(name)}”" for name, size in classes])
    added = set(after.conditions) - set(before.conditions)
    warning = "" if added <= set(fair_conditions(after)) else f" {PICKS_ROWS}"
    return f"{kept}: {each}.{warning}" if each else f"{kept}.{warning}"
