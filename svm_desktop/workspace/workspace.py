"""The open document, and the one route by which it changes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from svm_desktop.analysis.model import Model
from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.errors import SvmError
from svm_desktop.project.edits import set_settings
from svm_desktop.project.history import History
from svm_desktop.project.kept import KeptModel
from svm_desktop.project.page import PageState
from svm_desktop.project.score_log import ScoreLog
from svm_desktop.project.searches import SearchResults
from svm_desktop.project.state import Project
from svm_desktop.project.view import ViewSettings, first_view, fitted_view, marks_of, opening_layers
from svm_desktop.workspace.jobs import Jobs


@dataclass(eq=False)
class Document:
    """A project with everything that should leave and come back with it.

    `trained` is a model with the project that it belongs to, to show without retraining.
    `view_before` holds the user's own values of the view settings that a tool has taken over.
    `searches`, `log` and the `kept` models hold what the user has seen, which Undo does not take
    back. `extras` holds features' own state by name, such as the saved path. `page` is as it
    was when the document was last saved.
    """

    history: History
    view: ViewSettings
    selection: Ints = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    trained: tuple[Project, Model] | None = None
    view_before: dict[str, Any] = field(default_factory=dict)
    searches: SearchResults = field(default_factory=SearchResults)
    log: ScoreLog = field(default_factory=ScoreLog)
    kept: tuple[KeptModel, ...] = ()
    extras: dict[str, Any] = field(default_factory=dict)
    unlocked: bool = False
    page: PageState | None = None

    @property
    def own_view(self) -> ViewSettings:
        return fitted_view(replace(self.view, **self.view_before), self.history.project)


def new_document(
    project: Project, view: ViewSettings | None = None, model: Model | None = None
) -> Document:
    if view is None:
        view = replace(first_view(project), layers=opening_layers(project))
    view = fitted_view(view, project)
    return Document(History(project), view, trained=None if model is None else (project, model))


class Workspace(QObject):
    """Opening a document emits `opened` and then the signals of change.

    On `saving`, whatever is only on the screen is noted in the open document.
    """

    opened = Signal()
    saving = Signal()
    project_changed = Signal()
    view_changed = Signal()
    selection_changed = Signal()
    lock_changed = Signal()
    kept_changed = Signal()
    comparison_logged = Signal()
    refused = Signal(object)
    edit_blocked = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.stashed: Document | None = None
        self.in_gesture = False
        self.jobs = Jobs(self)
        self.jobs.failed.connect(self.refused)

    @property
    def project(self) -> Project:
        return self.document.history.project

    @property
    def view(self) -> ViewSettings:
        return self.document.view

    @property
    def selection(self) -> Ints:
        """Row ids, ascending."""
        return self.document.selection

    @property
    def kept(self) -> tuple[KeptModel, ...]:
        return self.document.kept

    @property
    def locked(self) -> bool:
        """An imported table takes no edit by hand until the user unlocks it."""
        return self.project.is_imported and not self.document.unlocked

    def set_locked(self, locked: bool) -> None:
        self.document.unlocked = not locked
        self.lock_changed.emit()

    def check_unlocked(self) -> bool:
        """Whether the table may be edited by hand. If not, the user is told."""
        if self.locked:
            self.edit_blocked.emit()
        return not self.locked

    def selected(self, project: Project) -> Bools:
        return np.isin(project.ids, self.selection)

    def open(self, document: Document) -> None:
        """Replace the user's work, including any that is stashed."""
        self.stashed = None
        self._show(document)

    def open_temporary(self, document: Document) -> None:
        """Show a document for a while, as a lesson does. The user's own is kept in `stashed`."""
        self.stashed = self.stashed or self.document
        self._show(document)

    def close_temporary(self) -> None:
        if self.stashed is not None:
            self.open(self.stashed)

    def edit(
        self, label: str, change: Callable[[Project], Project], gesture: object = None
    ) -> bool:
        """Apply an undoable edit; edits with the same `gesture` undo as one. False if refused."""

        def marked(before: Project) -> Project:
            edited = change(before)
            return before if edited is before else self.document.searches.marked(before, edited)

        return self._record(label, marked, gesture)

    def bring_back(self, model: KeptModel) -> bool:
        """An undoable edit. Like Undo, it also restores how the settings were chosen."""
        return self._record(f"Bring back {model.name}", model.applied_to)

    def edit_kept(self, change: Callable[[tuple[KeptModel, ...]], tuple[KeptModel, ...]]) -> None:
        try:
            self.document.kept = change(self.kept)
        except SvmError as error:
            self.refused.emit(error)
        else:
            self.kept_changed.emit()

    def _record(
        self, label: str, change: Callable[[Project], Project], gesture: object = None
    ) -> bool:
        try:
            edited = change(self.project)
        except SvmError as error:
            self.refused.emit(error)
            return False
        if edited is not self.project:
            before = self.project
            self.document.history.record(label, edited, gesture)
            self._after_edit(before, in_gesture=gesture is not None)
        return True

    def edit_table(
        self, label: str, change: Callable[[Project], Project], gesture: object = None
    ) -> bool:
        """An edit by hand of measurements or labels, which the lock may refuse."""
        return self.check_unlocked() and self.edit(label, change, gesture)

    def edit_settings(self, label: str, gesture: object = None, /, **changes: Any) -> bool:
        return self.edit(label, partial(set_settings, **changes), gesture)

    def log_opening(self) -> None:
        """The final test's rows were scored by another route than its button."""
        self.document.log = self.document.log.with_opening()
        self.project_changed.emit()

    def log_comparison(self, rivals: int) -> None:
        """So many models' scores were shown side by side."""
        log = self.document.log.with_comparison(self.project, rivals)
        if log is not self.document.log:
            self.document.log = log
            self.comparison_logged.emit()

    def undo(self) -> None:
        before = self.project
        self.document.history.undo()
        self._after_edit(before)

    def redo(self) -> None:
        before = self.project
        self.document.history.redo()
        self._after_edit(before)

    def select(self, ids: Ints) -> None:
        chosen = self.project.ids[np.isin(self.project.ids, ids)]
        if not np.array_equal(chosen, self.selection):
            self.document.selection = chosen
            self.selection_changed.emit()

    def set_view(self, **changes: Any) -> None:
        view = replace(self.view, **changes)
        if "ranges" not in changes and _axes(view) != _axes(self.view):
            view = replace(view, ranges=None)
        view = fitted_view(view, self.project)
        if view != self.view:
            self.document.view = view
            self.view_changed.emit()

    def remember_ranges(self, ranges: tuple[float, float, float, float] | None) -> None:
        """Store the canvas's axis ranges, without a signal."""
        self.document.view = replace(self.view, ranges=ranges)

    def _show(self, document: Document) -> None:
        self.document, self.in_gesture = document, False
        for signal in (
            self.opened,
            self.project_changed,
            self.view_changed,
            self.selection_changed,
            self.lock_changed,
        ):
            signal.emit()

    def _after_edit(self, before: Project, in_gesture: bool = False) -> None:
        document, project = self.document, self.project
        view, selection = document.view, document.selection
        searched = any(len(result.cells) for result in document.searches.results)
        document.log = document.log.after_step(before, project, searched)
        # All three agree before anyone is told of any.
        document.view = fitted_view(view, project)
        if view.layers == opening_layers(before) and marks_of(project) != marks_of(before):
            document.view = replace(document.view, layers=opening_layers(project))
        if project.table is not before.table:
            document.selection = selection[np.isin(selection, project.ids)]
        self.in_gesture = in_gesture
        self.project_changed.emit()
        if document.view != view:
            self.view_changed.emit()
        if len(document.selection) != len(selection):
            self.selection_changed.emit()


def _axes(view: ViewSettings) -> tuple[object, ...]:
    machine = view.machine if view.kind == "margin" else None
    return view.kind, view.x, view.y, view.components, machine
