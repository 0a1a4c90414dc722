"""A numeric column turned into classes at one or more cuts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import counted, format_number, format_value, parse_number
from svm_desktop.data.editing.cells import number_in
from svm_desktop.data.editing.columns import Cut
from svm_desktop.data.summaries import Histogram
from svm_desktop.project.data_edits import add_column_edit
from svm_desktop.project.edits import set_label
from svm_desktop.project.state import Project
from svm_desktop.views.data.forms.form import Draft, EditForm, typed_values
from svm_desktop.views.data.histogram import HistogramChart
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import check_box
from svm_desktop.workspace.column_summaries import ColumnSummaries

_CLASSES_LISTED = 6


class CutForm(EditForm):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Cut a column into classes", "Add the column")
        self._summaries = shell.feature(ColumnSummaries)
        self._column: str | None = None
        self._suggested = False
        self.hint.setText(
            "Type the cut or click the histogram. A value on a cut goes to the class above it."
        )
        tip = "One number makes two classes. Put a semicolon between several."
        self.cuts = self.add_field("Cut at", "Cut at", tip, "such as 18; 65")
        self.name = self.add_field("Name", "Name of the new column", "What to call the new column.")
        tip = "Predict these classes. The number itself is then left out, as it gives them away."
        self.as_label = check_box("Make it the label", tip, run=self.preview_soon)
        self.fields.addRow("", self.as_label)
        self.chart = HistogramChart(shell.appearance, "Histogram with the cuts")
        self.chart.scene().sigMouseClicked.connect(self._move_cut)
        self.results.addWidget(self.chart, 1)
        self.cuts.textChanged.connect(self._draw)
        self._summaries.summarised.connect(self._draw)

    def start(self) -> None:
        self._column = None

    def follow(self, current: str | None, selected: Sequence[str]) -> None:
        if current is not None and current != self._column:
            self._column, self._suggested = current, False
            self.title.setText(f"Cut “{current}” into classes")
            self.name.setText(f"{current} class")
            self.cuts.clear()
            # The cut of the label, or of a table without one, always becomes the label.
            forced = self.workspace.project.roles.label in (None, current)
            self.as_label.setChecked(forced)
            self.as_label.setEnabled(not forced)
            self._draw()
        self.preview_soon()

    def draft(self) -> Draft:
        column = self._column or ""
        if not isinstance(self._summaries.latest(column), Histogram):
            raise InputError("Select a column of numbers in the list.")
        cuts = tuple(map(parse_number, typed_values(self.cuts.text(), numbers=True)))
        edit = Cut(column, cuts, self.name.text().strip())
        change = partial(_with_cut, edit=edit, as_label=self.as_label.isChecked())
        return Draft(f"Cut {column} into classes", change, partial(_class_sizes, edit), edit.name)

    def _legible_cuts(self) -> list[float]:
        cuts = map(number_in, typed_values(self.cuts.text(), numbers=True))
        return [cut for cut in cuts if not np.isnan(cut)]

    def _draw(self, *_: object) -> None:
        if self._column is None or self.isHidden():
            return
        shown = self._summaries.current(self._column)
        self.chart.setVisible(isinstance(shown, Histogram))
        if not isinstance(shown, Histogram):
            return
        if not self._suggested and len(shown.quartiles):
            self._suggested = True
            low, _, median, _, high = shown.quartiles
            self.cuts.setText(format_number(median if median > low else low / 2 + high / 2))
            self.cuts.selectAll()
        self.chart.show_histogram(self._column, shown, self.workspace.project, self._legible_cuts())

    def _move_cut(self, click: Any) -> None:
        """The nearest cut goes to the pointer, rounded to about a hundredth of the axis."""
        box = self.chart.getViewBox()
        if not box.sceneBoundingRect().contains(click.scenePos()):
            return
        digits = 1 - int(np.floor(np.log10(box.viewRect().width() / 2)))
        at = round(box.mapSceneToView(click.scenePos()).x(), digits)
        cuts = sorted(self._legible_cuts(), key=lambda cut: abs(cut - at))[1:]
        self.cuts.setText("; ".join(map(format_value, sorted([*cuts, at]))))


def _with_cut(project: Project, edit: Cut, as_label: bool) -> Project:
    project = add_column_edit(project, edit)
    return set_label(project, edit.name) if as_label else project


def _class_sizes(edit: Cut, before: Project, after: Project) -> str:
    sizes = after.table[edit.name].value_counts()
    lines = [f"{name}: {counted(sizes.get(name, 0), 'row')}" for name in edit.classes]
    return "\n".join(lines[:_CLASSES_LISTED] + ["…"] * (len(lines) > _CLASSES_LISTED))
