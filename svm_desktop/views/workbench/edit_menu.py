"""The Edit menu: undo, redo, and the commands that act on the selected rows."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.wording import counted, format_value, listed
from svm_desktop.project import edits
from svm_desktop.project.state import Project
from svm_desktop.results.row_labels import shows_classes
from svm_desktop.views.class_styles import class_icon
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.pages import MODEL_PAGE
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.text import menu_text

_Key = QKeySequence.StandardKey
_MOST_NAMED = 8


class EditMenu(QObject):
    """`row_menu` is the context menu of the canvas and the table."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._workspace = shell, shell.workspace
        self._add_history()
        self._add_row_commands()
        self.row_menu = QMenu(shell.window)
        self.row_menu.addActions(self._on_rows)
        shell.pointer.menu_requested.connect(self.row_menu.popup)
        shell.table.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        shell.table.view.customContextMenuRequested.connect(self._pop_up_in_table)
        shell.canvas.rows_erased.connect(self._report_deleted)
        self._workspace.project_changed.connect(self._refresh)
        self._workspace.selection_changed.connect(self._refresh)

    def _add_history(self) -> None:
        commands, workspace = self._shell.commands, self._workspace
        self.undo = commands.add(
            "Edit", 100, "&Undo", workspace.undo, "Undo.", shortcut=_Key.Undo, icon="undo"
        )
        self.redo = commands.add("Edit", 101, "&Redo", workspace.redo, "Redo.", icon="redo")
        self.redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        for order, action in enumerate((self.undo, self.redo), 130):
            commands.add_to_toolbar(action, order)

    def _add_row_commands(self) -> None:
        add, workspace = partial(self._shell.commands.add, "Edit"), self._workspace
        self._relabel = self._shell.commands.submenu(
            "Edit", 300, "Re&label as", "Change the class."
        )
        self._relabel.aboutToShow.connect(self._list_classes)
        self._on_rows = [
            add(200, "&Copy rows", self._copy, "Copy the selected rows.", shortcut=_Key.Copy),
            self._relabel.menuAction(),
            add(
                301,
                "E&xclude from training",
                partial(self._set_excluded, True),
                "Keep the rows and predict them, but learn nothing from them.",
                shortcut="X",
            ),
            add(
                302,
                "&Include in training",
                partial(self._set_excluded, False),
                "Learn from these excluded rows again.",
                shortcut="Shift+X",
            ),
            add(
                303,
                "&Delete rows",
                self._delete,
                "Remove the selected rows from the table.",
                shortcut=_Key.Delete,
            ),
        ]
        add(
            210,
            "Select &all",
            self._shell.table.select_all,
            "Select every row that the table lists.",
            shortcut=_Key.SelectAll,
        )
        add(
            211,
            "Select &none",
            lambda: workspace.select(np.empty(0, dtype=np.intp)),
            "Clear the selection.",
            shortcut="Ctrl+Shift+A",
        )
        tip = "Add a row to fill in, in the table."
        self._shell.commands.add("Data", 101, "New &row", self._add_empty_row, tip)

    def _change_rows(
        self, edit: Callable[..., bool], verb: str, change: Callable[..., Project]
    ) -> bool:
        """Apply a change to the selected rows if they can be seen, and say whether any changed."""
        shell, ids, before = self._shell, self._workspace.selection, self._workspace.project
        on_canvas = shell.canvas.isVisible() and shell.canvas.rows.opacity() == 1
        if on_canvas or shell.table.isVisible():
            edit(f"{verb} {counted(len(ids), 'row')}", partial(change, ids=ids))
        else:
            text = "Nothing was changed, because this page does not show the selected rows."
            show = partial(shell.pages.show, MODEL_PAGE)
            shell.notices.problem(Notice(text, "Show them", show, warning=False))
        return self._workspace.project is not before

    def _set_excluded(self, excluded: bool) -> None:
        rows, change = _named(self._workspace.selection), edits.set_excluded
        verb = "Exclude" if excluded else "Include"
        if self._change_rows(self._workspace.edit, verb, partial(change, excluded=excluded)):
            self._shell.notices.show_message(f"{verb}d {rows}.")

    def _relabel_as(self, label: Hashable, *_: object) -> None:
        rows, change = _named(self._workspace.selection), partial(edits.relabel, label=label)
        if self._change_rows(self._workspace.edit_table, "Relabel", change):
            self._shell.notices.show_message(f"Relabelled {rows}.")

    def _delete(self) -> None:
        ids = self._workspace.selection
        if self._change_rows(self._workspace.edit_table, "Delete", edits.delete_rows):
            self._report_deleted(ids)

    def _report_deleted(self, ids: Ints) -> None:
        """The banner goes with the next change, so its Undo can only be of this one."""
        notices, text = self._shell.notices, f"Deleted {_named(ids)}."
        notices.show_message(f"{text} Undo brings {'it' if len(ids) == 1 else 'them'} back.")
        if self._workspace.project.is_imported:
            notices.problem(Notice(text, "Undo", self._workspace.undo, warning=False))

    def _add_empty_row(self) -> None:
        if self._workspace.edit_table("Add a row", partial(edits.add_rows, count=1, values={})):
            self._shell.table.go_to(self._workspace.project.ids[-1:])

    def _list_classes(self) -> None:
        self._relabel.clear()
        for colour_index, label in enumerate(self._workspace.project.palette):
            action = self._relabel.addAction(
                class_icon(colour_index), menu_text(format_value(label))
            )
            action.triggered.connect(partial(self._relabel_as, label))
        self._relabel.addSeparator()
        self._relabel.addAction("No label").triggered.connect(partial(self._relabel_as, None))

    def _copy(self) -> None:
        decimal = self._workspace.project.source.form.decimal
        self._shell.copier.copy(self._shell.table.selected_frame(), decimal)

    def _pop_up_in_table(self, at: QPoint) -> None:
        self.row_menu.popup(self._shell.table.view.viewport().mapToGlobal(at))

    def _refresh(self) -> None:
        history = self._workspace.document.history
        for action, verb, label in (
            (self.undo, "&Undo", history.undo_label),
            (self.redo, "&Redo", history.redo_label),
        ):
            action.setEnabled(label is not None)
            action.setText(verb if label is None else f"{verb}: {menu_text(label[:60])}")
        for action in self._on_rows:
            action.setEnabled(bool(len(self._workspace.selection)))
        project = self._workspace.project
        self._relabel.menuAction().setVisible(shows_classes(project))
        if project.roles.label in project.computed:
            self._relabel.menuAction().setEnabled(False)


def _named(ids: Ints) -> str:
    """By the numbers that the table shows, if they are few."""
    if len(ids) > _MOST_NAMED:
        return counted(len(ids), "row")
    numbers = listed([str(number) for number in ids + 1])
    return f"row {numbers}" if len(ids) == 1 else f"{len(ids)} rows: {numbers}"
