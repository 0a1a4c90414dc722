"""A second file joined by an id, and files appended below the table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd
from PySide6.QtWidgets import QPlainTextEdit

from svm_desktop.contracts.errors import InputError, SvmError
from svm_desktop.contracts.wording import counted, quoted_names, shortlist
from svm_desktop.data.editing.joining import Join, make_join, suggest_keys
from svm_desktop.project.appending import append_rows, repeated_rows
from svm_desktop.project.data_edits import add_column_edit
from svm_desktop.project.state import Project
from svm_desktop.views.data.forms.form import Draft, EditForm
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.text import describe

_IDS_LISTED = 200


@dataclass(frozen=True, eq=False)
class OtherFile:
    """`notes` are what the reader assumed of it."""

    name: str
    table: pd.DataFrame
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class _JoinPreview:
    outcome: str
    findings: list[str]


class JoinForm(EditForm):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Join a file", "Join")
        self._file = OtherFile("", pd.DataFrame())
        self._no_suggestion: SvmError | None = None
        self.hint.setText("Each row of the table gets the cells of the file's row with its id.")
        self.key = ComboBox("Id in the table", "The table's column that names each row's sample.")
        self.other_key = ComboBox("Id in the file", "The file's column that holds the same names.")
        for box in (self.key, self.other_key):
            box.setPlaceholderText("choose a column")
            box.chosen.connect(self.preview_soon)
            self.fields.addRow(box.accessibleName(), box)
        self.findings = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        describe(self.findings, "Unmatched and repeated ids", "Ids that do not pair one to one.")
        self.results.addWidget(self.findings, 1)
        self._suggesting = self.workspace.jobs.slot(done=self._set_keys, failed=self._keep_problem)

    def set_file(self, file: OtherFile) -> None:
        table = self.workspace.project.all_rows
        self._file, self._no_suggestion = file, None
        self.title.setText(f"Join “{file.name}”")
        for box, frame in ((self.key, table), (self.other_key, file.table)):
            box.set_options((name, name) for name in frame.columns.tolist())
            box.set_value(None)
        self._suggesting.start(lambda _: suggest_keys(table, file.table, file.name), "Finding ids")

    def is_blank(self) -> bool:
        return self._suggesting.busy

    def draft(self) -> Draft:
        keys = self.key.value, self.other_key.value
        if None in keys:
            untouched = keys == (None, None) and self._no_suggestion
            raise InputError(str(untouched or "Choose the id column of the table and of the file."))
        change = partial(_joined, file=self._file, keys=keys)
        first = next((name for name in self._file.table.columns if name != keys[1]), None)
        return Draft(f"Join {self._file.name}", change, partial(_join_preview, self._file), first)

    def show_preview(self, preview: _JoinPreview | None) -> None:
        self.outcome.setText(preview.outcome if preview else "")
        self.findings.setPlainText("\n\n".join(preview.findings) if preview else "")
        self.findings.setVisible(bool(preview and preview.findings))

    def _set_keys(self, keys: tuple[str, str]) -> None:
        self.key.set_value(keys[0])
        self.other_key.set_value(keys[1])
        self.preview_soon()

    def _keep_problem(self, problem: SvmError) -> None:
        self._no_suggestion = problem
        self.preview_soon()


class AppendForm(EditForm):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Append files", "Append")
        self._files: Sequence[OtherFile] = ()
        self.hint.setText(
            "Their rows go below the table's. They need the same columns as its file."
        )
        self.listing = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        describe(self.listing, "Files to append", "Each file, with its number of rows.")
        self.results.addWidget(self.listing, 1)

    def set_files(self, files: Sequence[OtherFile]) -> None:
        self._files = files
        self.title.setText(f"Append {self._named()}")
        lines = [
            " ".join([f"{file.name}: {counted(len(file.table), 'row')}.", *file.notes])
            for file in files
        ]
        self.listing.setPlainText("\n".join(lines))

    def draft(self) -> Draft:
        return Draft(
            f"Append {self._named()}",
            partial(_appended, files=self._files),
            partial(_grown, self._files),
        )

    def _named(self) -> str:
        files = self._files
        return f"“{files[0].name}”" if len(files) == 1 else counted(len(files), "file")


def _joined(project: Project, file: OtherFile, keys: tuple[str, str]) -> Project:
    return add_column_edit(project, make_join(project.all_rows, file.table, file.name, keys))


def _join_preview(file: OtherFile, before: Project, after: Project) -> _JoinPreview:
    join = after.column_edits[-1]
    assert isinstance(join, Join)
    match = join.match(before.all_rows)
    outcome = (
        f"The file has the ids of {match.matched:,} of the table's {counted(match.rows, 'row')}. "
        f"It adds {quoted_names(join.added)}."
    )
    if after.roles.label != before.roles.label:
        outcome += f" “{after.roles.label}” becomes the label."
    findings = [
        f"{meaning}:\n{shortlist(ids, _IDS_LISTED)}" for meaning, ids in match.findings(file.name)
    ]
    return _JoinPreview(outcome, [*findings, *(f"{file.name}: {note}" for note in file.notes)])


def _appended(project: Project, files: Sequence[OtherFile]) -> Project:
    for file in files:
        project = append_rows(project, file.table, file.name)
    return project


def _grown(files: Sequence[OtherFile], before: Project, after: Project) -> str:
    said = [f"The table grows from {len(before.table):,} to {counted(len(after.table), 'row')}."]
    if added := after.table.columns.difference(before.table.columns).tolist():
        said.append(f"A new column, “{added[0]}”, tells each row's file.")
    start, count = before.source.rows or before.next_id, sum(len(file.table) for file in files)
    if repeats := repeated_rows(before, after.raw_table.loc[start : start + count - 1]):
        said.append(f"It already has {repeats:,} of the new rows; repeats flatter the score.")
    return " ".join(said)
