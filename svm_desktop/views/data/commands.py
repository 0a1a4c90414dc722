"""The commands of the Data page, on the page itself and in the Data menu."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from svm_desktop.analysis.tasks.novelty import Novelty
from svm_desktop.data.reading import Imported
from svm_desktop.data.reading.options import without_option_names
from svm_desktop.project.state import Project
from svm_desktop.results.task_choice import switch_task
from svm_desktop.views.data.forms.combining import AppendForm, JoinForm, OtherFile
from svm_desktop.views.data.forms.cut import CutForm
from svm_desktop.views.data.forms.formula import FormulaForm
from svm_desktop.views.data.forms.keep_rows import KeepRowsForm
from svm_desktop.views.data.forms.values import MissingForm, RenameForm
from svm_desktop.views.data.page import PAGE, DataPage
from svm_desktop.views.importing.table_reader import read_batch, read_other_table
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import push_button

_FILTERS = ("All files (*)",)


class DataCommands(QObject):
    """A table that lacks a label or features opens on the page, which says how to go on."""

    def __init__(self, shell: Shell, page: DataPage) -> None:
        super().__init__(shell.window)
        self._shell, self._page = shell, page
        tip = "Compute a new column from the others by a formula."
        self._add(200, "Add a co&lumn…", partial(page.open_form, FormulaForm), tip, button=True)
        tip = "Turn the selected column's numbers into classes."
        self._add(201, "C&ut into classes…", partial(page.open_form, CutForm), tip)
        self._add(202, "Rename or &merge categories…", self._rename, "Give categories a new name.")
        tip = "Say which number or word stands for a missing value."
        self._add(203, "&Declare missing…", self._declare_missing, tip)
        tip = "Keep the rows that meet a condition."
        self._add(300, "&Keep rows…", partial(page.open_form, KeepRowsForm), tip, button=True)
        tip = "Add the columns of a second file, such as the labels, matched by an id."
        self._add(301, "&Join a file…", self._join, tip, button=True)
        tip = "Add the rows of files that have the same columns."
        self._add(302, "&Append files…", self._append, tip, button=True)
        page.pane.cut_requested.connect(partial(page.open_form, CutForm))
        page.pane.missing_requested.connect(self._declare_missing)
        page.pane.rename_requested.connect(self._rename)
        shell.workspace.opened.connect(self._show_if_needed)
        shell.workspace.project_changed.connect(self._show_needs)
        shell.trainer.changed.connect(self._show_needs)

    def _add(
        self, order: int, text: str, run: Callable[[], object], tip: str, button: bool = False
    ) -> None:
        action = self._shell.commands.add("Data", order, text, run, tip)
        if button:
            self._page.buttons.addWidget(push_button(text.replace("&", ""), tip, run))
        else:  # It acts on the selected column.
            self._page.columns.menu.addAction(action)

    def _declare_missing(self) -> None:
        chosen = self._page.pane.chosen_categories
        self._page.open_form(MissingForm).set_values(chosen)

    def _rename(self) -> None:
        chosen = self._page.pane.chosen_categories
        self._page.open_form(RenameForm).categories.select(chosen)

    def _join(self) -> None:
        if path := self._shell.dialogs.to_open("Join a file", _FILTERS):
            read_other_table(self._shell, path, partial(self._offer_join, path))

    def _offer_join(self, path: Path, imported: Imported) -> None:
        self._page.open_form(JoinForm).set_file(_other_file(path, imported))

    def _append(self) -> None:
        if paths := self._shell.dialogs.to_open_many("Append files", _FILTERS):
            self._read_next(paths, [])

    def _read_next(self, paths: list[Path], files: list[OtherFile]) -> None:
        """One after another, since any of them may need a question answered."""
        if len(files) == len(paths):
            self._page.open_form(AppendForm).set_files(files)
            return
        path = paths[len(files)]
        read_batch(
            self._shell,
            path,
            lambda read: self._read_next(paths, [*files, _other_file(path, read)]),
        )

    def _show_if_needed(self) -> None:
        if self._needs(self._shell.workspace.project):
            self._shell.pages.show(PAGE)

    def _show_needs(self) -> None:
        """The canvas, which tells why there is no model, is out of sight on this page."""
        notices, problem = self._needs(self._shell.workspace.project), self._shell.trainer.problem
        self._page.needs.show_notices(notices or ([Notice(str(problem))] if problem else []))

    def _needs(self, project: Project) -> list[Notice]:
        if project.roles.label is None and project.needs_label:
            text = (
                "No column is the label yet. Select the one to predict and set its role, cut a "
                "number into classes, or join a file that holds the labels."
            )
            change = partial(switch_task, task=Novelty.name)
            detect = partial(self._shell.workspace.edit, "Change the task", change)
            hint = "A detector needs no label: it learns what a normal row looks like."
            return [
                Notice(text, "Join the labels…", self._join),
                Notice(hint, "Find unusual rows", detect, warning=False),
            ]
        if not project.roles.features:
            return [
                Notice("No column is a feature yet. Tick those that the model should learn from.")
            ]
        return []


def _other_file(path: Path, imported: Imported) -> OtherFile:
    return OtherFile(path.name, imported.frame, list(map(without_option_names, imported.notes)))
