"""A new column that is computed from others."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

import pandas as pd

from svm_desktop.contracts.wording import typeset_number
from svm_desktop.data.editing.columns import Formula
from svm_desktop.data.editing.formulas import FUNCTIONS, reference
from svm_desktop.data.summaries import Histogram, summarise
from svm_desktop.project.data_edits import add_column_edit
from svm_desktop.project.state import Project
from svm_desktop.views.data.forms.form import Draft, EditForm
from svm_desktop.views.data.histogram import HistogramChart
from svm_desktop.views.data.wording import summary_line
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import push_button
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.text import menu_text, plain_label, shortened

_EXAMPLE_ROWS = 3
_EXAMPLE_INPUTS = 3


@dataclass(frozen=True)
class _Preview:
    name: str
    histogram: Histogram
    project: Project
    examples: list[str]


class FormulaForm(EditForm):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Add a column by a formula", "Add the column")
        self._current: str | None = None
        self.hint.setText(
            "Use + − * / ^ and brackets. A test such as age >= 18 gives 1 or 0. "
            "Double-click a column in the list to insert its name."
        )
        self.name = self.add_field("Name", "Name of the new column", "What to call the new column.")
        tip = "How to compute each row. Put a name with spaces in square brackets."
        self.formula = self.add_field("Formula", "Formula", tip, "such as weight / height^2")
        self.column = push_button(
            "Insert the column",
            "Insert the name of the column that is selected in the list.",
            lambda: self.insert_column(self._current),
        )
        usages = [(name, f"{each.usage}: {each.help}") for name, each in FUNCTIONS.items()]
        self.function = ComboBox("Insert a function", "The functions that there are.", usages)
        self.function.setPlaceholderText("Insert a function")
        self.function.set_value(None)
        self.function.chosen.connect(self._insert_function)
        self.fields.addRow("", hbox(self.column, self.function, grow=self.function))
        self.examples = plain_label(muted=True, wrap=True)
        self.chart = HistogramChart(shell.appearance, "Histogram of the new column")
        self.results.addWidget(self.examples)
        self.results.addWidget(self.chart, 1)

    def start(self) -> None:
        table = self.workspace.project.table
        names = (f"new column {at}" if at > 1 else "new column" for at in count(1))
        self.name.setText(next(name for name in names if name not in table))
        self.name.selectAll()
        self.formula.clear()

    def follow(self, current: str | None, selected: Sequence[str]) -> None:
        self._current = current
        self.column.setEnabled(current is not None)
        self.column.setText(menu_text(f"Insert “{shortened(current or 'a column', 18)}”"))
        self.preview_soon()

    def insert_column(self, name: str | None) -> None:
        if name is not None:
            self._insert(reference(name))

    def is_blank(self) -> bool:
        return not self.formula.text().strip()

    def draft(self) -> Draft:
        edit = Formula(self.name.text().strip(), self.formula.text())
        change = partial(add_column_edit, edit=edit)
        return Draft(f"Add {edit.name}", change, partial(_preview, edit), edit.name)

    def show_preview(self, preview: _Preview | None) -> None:
        self.outcome.setText(summary_line(preview.histogram) if preview else "")
        self.examples.setText("\n".join(preview.examples) if preview else "")
        self.chart.setVisible(preview is not None)
        if preview is not None:
            self.chart.show_histogram(preview.name, preview.histogram, preview.project)

    def _insert_function(self, name: str) -> None:
        self.function.set_value(None)
        self._insert(f"{name}({self.formula.selectedText()})")
        self.formula.cursorBackward(False)

    def _insert(self, text: str) -> None:
        self.formula.insert(text)
        self.formula.setFocus()


def _preview(edit: Formula, before: Project, after: Project) -> _Preview:
    histogram = summarise(after.table[edit.name], after.colours)
    assert isinstance(histogram, Histogram)
    inputs, examples = edit.inputs[:_EXAMPLE_INPUTS], []
    for row, cells in after.table.iloc[:_EXAMPLE_ROWS][[*inputs, edit.name]].iterrows():
        given = [f"{shortened(name, 20)} = {_cell(cells[name])}" for name in inputs]
        given += ["…"] * (len(edit.inputs) > len(inputs))
        examples.append(f"Row {row + 1:,}: {', '.join(given)} → {_cell(cells[edit.name])}")
    return _Preview(edit.name, histogram, after, examples)


def _cell(value: str | float) -> str:
    if pd.isna(value):
        return "missing"
    return shortened(value, 20) if isinstance(value, str) else typeset_number(value)
