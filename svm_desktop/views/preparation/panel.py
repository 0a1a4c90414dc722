"""The list of steps, from top to bottom as they run, with the scaling in its fixed place."""

from __future__ import annotations

from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from svm_desktop.contracts.parameters import CHOICES
from svm_desktop.contracts.steps import Step
from svm_desktop.project import step_edits
from svm_desktop.project.step_edits import ListedStep, listed_steps
from svm_desktop.views.preparation.offers import offers_for
from svm_desktop.views.preparation.step_row import StepRow
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.buttons import text_button
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import STRETCH, hbox, vbox
from svm_desktop.views.widgets.side_column import caption
from svm_desktop.views.widgets.text import describe, tooltip
from svm_desktop.workspace.workspace import Workspace


class PreparationPanel(QWidget):
    """One step at a time is open, and shows its settings."""

    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__()
        self._workspace, self._appearance = workspace, appearance
        self._open: int | None = None
        self.rows: list[StepRow] = []
        scaling = CHOICES["scaling"]
        self.scaling = ComboBox(scaling.symbol, scaling.help, scaling.options.items())
        self.menu = QMenu("Add a st&ep", self, toolTipsVisible=True)
        self.add = text_button("+ Add a step", flat=True)
        describe(self.add, "Add a step", "Steps run from top to bottom, anew in every fold.")
        self._before, self._after = vbox(spacing=0), vbox(spacing=0)
        line = hbox(caption(scaling.symbol), self.scaling, grow=self.scaling, spacing=6)
        vbox(self._before, line, self._after, hbox(self.add, STRETCH), parent=self, spacing=2)
        self.scaling.chosen.connect(self._set_scaling)
        self.add.clicked.connect(self._show_menu)
        self.menu.aboutToShow.connect(self._fill_menu)
        workspace.opened.connect(self._close_step)
        workspace.project_changed.connect(self._refresh)

    def _set_scaling(self, scaling: str) -> None:
        self._workspace.edit_settings("Change the scaling", scaling=scaling)

    def _show_menu(self) -> None:
        self.menu.popup(self.mapToGlobal(self.rect().bottomLeft()))

    def _fill_menu(self) -> None:
        self.menu.clear()
        offers = offers_for(self._workspace.project)
        for after_scaling, heading in ((False, "Before scaling"), (True, "After scaling")):
            self.menu.addSection(heading)
            for title, step in offers:
                if step.kind.after_scaling == after_scaling:
                    entry = self.menu.addAction(title, partial(self._add, step))
                    entry.setToolTip(tooltip(step.kind.help))

    def _add(self, step: Step) -> None:
        if self._workspace.edit("Add a step", partial(step_edits.add_step, text=step.text)):
            row = [row for row in self.rows if row.kind is step.kind][-1]
            self._open_step(row.place if row.fields else None)
            row.summary.setFocus(Qt.FocusReason.OtherFocusReason)

    def _toggle(self, place: int) -> None:
        self._open_step(None if place == self._open else place)

    def _move(self, place: int, by: int) -> None:
        self._open = place + by
        move = partial(step_edits.move_step, place=place, new_place=place + by)
        self._workspace.edit("Move a step", move)
        self._refresh()
        row = self.rows[place + by]
        again = row.up if by < 0 else row.down
        (again if again.isEnabled() else row.summary).setFocus(Qt.FocusReason.OtherFocusReason)

    def _remove(self, place: int) -> None:
        self._workspace.edit("Remove a step", partial(step_edits.remove_step, place=place))
        self.add.setFocus(Qt.FocusReason.OtherFocusReason)

    def _close_step(self) -> None:
        self._open = None

    def _open_step(self, place: int | None) -> None:
        self._open = place
        self._refresh()

    def _refresh(self) -> None:
        project = self._workspace.project
        entries = listed_steps(project)
        if len(entries) != len(self.rows):
            self._close_step()
        if [entry.step.kind for entry in entries] != [row.kind for row in self.rows]:
            self._replace_rows(entries)
        for row, entry in zip(self.rows, entries, strict=True):
            row.show_step(entry, is_open=row.place == self._open)
        self.scaling.set_value(project.settings.scaling)
        self.add.setVisible(
            bool(entries or step_edits.unused_free_text(project)) or project.feature_count > 2
        )

    def _replace_rows(self, entries: list[ListedStep]) -> None:
        for row in self.rows:
            row.hide()
            row.deleteLater()
        self.rows = [self._new_row(place, entry.step) for place, entry in enumerate(entries)]
        before = [row for row in self.rows if not row.kind.after_scaling]
        after = self.rows[len(before) :]
        for rows, layout in ((before, self._before), (after, self._after)):
            for row in rows:
                layout.addWidget(row)
                row.show()
                row.up.setEnabled(row is not rows[0])
                row.down.setEnabled(row is not rows[-1])
        first, last = ([each for row in rows for each in row.controls] for rows in (before, after))
        # The scaling has its place in the window's Tab order: the others follow it, then it moves.
        for earlier, later in pairwise([self.scaling, *first, self.scaling, *last, self.add]):
            self.setTabOrder(earlier, later)

    def _new_row(self, place: int, step: Step) -> StepRow:
        row = StepRow(step.kind, place, self._workspace, self._appearance)
        row.toggled.connect(partial(self._toggle, place))
        row.moved.connect(partial(self._move, place))
        row.removed.connect(partial(self._remove, place))
        return row
