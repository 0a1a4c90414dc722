"""Choosing a table to export, its rows and how it is spelled."""

from __future__ import annotations

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QPushButton, QWidget

from svm_desktop.contracts.wording import counted
from svm_desktop.data.reading import TextForm
from svm_desktop.project.state import Project
from svm_desktop.views.widgets.choice import Choice
from svm_desktop.views.widgets.text import describe, plain_label

TABLES = {
    "predictions": (
        "Predictions",
        "Your columns, then each row's predicted class, f, α, ξ, role and any probabilities.",
    ),
    "data": ("Data", "Your columns alone, with your edits."),
    "support": ("Support vectors", "The rows that the model rests on, with their coefficients αy."),
    "held_out": (
        "Held-out predictions",
        "Each row as predicted by a model that did not train on it.",
    ),
    "scores": ("Scores", "Held-out scores, overall and for each class."),
}
_FORMS = {
    TextForm(",", "."): "Commas:  1.5,2.5",
    TextForm(";", ","): "Semicolons:  1,5;2,5",
    TextForm(";", "."): "Semicolons:  1.5;2.5",
    TextForm("\t", "."): "Tabs:  1.5 ⇥ 2.5",
    TextForm("\t", ","): "Tabs:  1,5 ⇥ 2,5",
}


class TableDialog(QDialog):
    """`no_model` says why only the data is on offer, if so."""

    def __init__(self, parent: QWidget, project: Project, selected: int, no_model: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a table")
        self._has_test_file, self._selected, self._no_model = bool(project.test), selected, no_model
        kinds = [(name, TABLES[name][0]) for name in (["data"] if no_model else TABLES)]
        own = project.source.form
        forms = {own: _FORMS.get(own, f"As the data came in:  1{own.decimal}5{own.separator}2")}
        rows = [(False, "All rows"), (True, f"The {counted(selected, 'selected row')}")]
        self.kind = Choice("Table", "What the file will hold.", kinds, letters=28)
        self.rows = Choice(
            "Rows", "Select rows first to export only those.", rows[: 1 + bool(selected)]
        )
        self.form = Choice(
            "Separator",
            "The separator and decimal mark. The first choice is the one that the data came in.",
            (forms | _FORMS).items(),
        )
        self._about = plain_label(muted=True, wrap=True)
        self._about.setMinimumHeight(3 * self.fontMetrics().height())
        layout = QFormLayout(self)
        layout.addRow("&Table", self.kind)
        layout.addRow("", self._about)
        layout.addRow("&Rows", self.rows)
        layout.addRow("&Separator", self.form)
        layout.addRow(export_buttons(self))
        self.kind.chosen.connect(self._follow_kind)
        self._follow_kind()

    def _follow_kind(self) -> None:
        kind = self.kind.value
        self._about.setText(f"{TABLES[kind][1]} {self._no_model}")
        of_the_table = kind != "scores" and not (kind == "held_out" and self._has_test_file)
        self.rows.setEnabled(of_the_table and self._selected > 0)
        if not of_the_table:
            self.rows.set_value(False)


def export_buttons(dialog: QDialog, *others: QPushButton) -> QDialogButtonBox:
    # Qt forgets a default button that is chosen before it belongs to the dialog.
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, dialog)
    # These come first: one that is added after the default is set drops Cancel from the Tab order.
    for other in others:
        buttons.addButton(other, QDialogButtonBox.ButtonRole.ActionRole)
    export = buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
    describe(export, "Export…", "Choose where to save it.")
    export.setDefault(True)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons
