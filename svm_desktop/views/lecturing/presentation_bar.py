"""The one row of controls that stays while presenting."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from svm_desktop.contracts.parameters import CHOICES, NUMBERS
from svm_desktop.views.panels.parameter_row import ParameterRow
from svm_desktop.views.shell.pages import VIEW_BAR
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import push_button, text_button
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.text import describe

_PARTS = {
    VIEW_BAR: "&Views and mouse tools",
    "left": "&Data and model",
    "right": "&Results",
    "table": "&Table",
}
_MOST_NUMBERS = 3


class PresentationBar(QToolBar):
    """The kernel and its numbers stand here on the pages that would have had them in a panel."""

    def __init__(self, shell: Shell, leave: QAction, text_sizes: Sequence[QAction]) -> None:
        super().__init__("Presentation", shell.window, movable=False)
        self.setObjectName("presentation")
        self._shell, self._pages = shell, shell.pages
        kernel, workspace = CHOICES["kernel"], shell.workspace
        titles = [(page.name, page.title) for page in shell.pages.pages]
        self.page = ComboBox("Page", "Go to another page.", titles)
        self.kernel = ComboBox(kernel.symbol, kernel.help, kernel.options.items())
        self.rows = {name: ParameterRow(name, workspace) for name in NUMBERS if name != "coef0"}
        self.options = text_button("Show", flat=True)
        describe(self.options, "Show", "Choose the panels, what is drawn, and the size of text.")
        self.leave = push_button(
            "Stop presenting", "Go back to the usual window (Esc).", leave.trigger
        )
        self._model = QWidget()
        self._switches = self._add_menu(text_sizes)
        self._lay_out()
        self.page.chosen.connect(shell.pages.show)
        self.kernel.chosen.connect(
            lambda name: workspace.edit_settings("Change the kernel", kernel=name)
        )
        shell.trainer.changed.connect(self._show_settings)
        shell.window.addToolBar(self)

    def show_page(self, in_lesson: bool) -> None:
        pages = self._pages
        self.page.set_value(pages.current.name)
        has_panel = "left" in pages.current.parts
        self._model.setVisible(has_panel and not pages.allows("left") and not in_lesson)
        for part, action in self._switches.items():
            action.setChecked(pages.allows(part))
        self._show_settings()

    def _add_menu(self, text_sizes: Sequence[QAction]) -> dict[str, QAction]:
        menu = QMenu(self)
        switches = {part: menu.addAction(title) for part, title in _PARTS.items()}
        for part, action in switches.items():
            action.setCheckable(True)
            action.triggered.connect(partial(self._switch, part))
        menu.addSeparator()
        menu.addMenu(self._pages.view_bar.layers)
        menu.addActions(text_sizes)
        self.options.setMenu(menu)
        self.options.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return switches

    def _lay_out(self) -> None:
        model = hbox(self.kernel, parent=self._model, spacing=14, margins=(8, 0, 8, 0))
        for row in self.rows.values():
            model.addWidget(row, 1)
        holder = QWidget()
        holder.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        line = hbox(self.page, parent=holder, margins=(4, 2, 4, 2))
        line.addWidget(self._model, 1)
        line.addStretch()
        line.addWidget(self.options)
        line.addWidget(self.leave)
        self.addWidget(holder)

    def _switch(self, part: str, *_: object) -> None:
        self._pages.switch_part(part, self._switches[part].isChecked())

    def _show_settings(self) -> None:
        if self.isHidden():
            return
        trainer = self._shell.trainer
        settings = trainer.target.settings
        self.kernel.set_value(settings.kernel)
        for name, row in self.rows.items():
            row.setVisible(name in self._wanted(settings.numbers_in_use))
            row.show_value(trainer.number(name))

    def _wanted(self, in_use: Sequence[str]) -> list[str]:
        return [name for name in in_use if name in self.rows][:_MOST_NUMBERS]
