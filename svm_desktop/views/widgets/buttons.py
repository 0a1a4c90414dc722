"""Buttons and check boxes, each made with its accessible name and its tooltip."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QPushButton, QToolButton

from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.text import describe


class IconButton(QToolButton):
    def __init__(
        self, appearance: Appearance, icon: str, name: str, tip: str, run: Callable[[], object]
    ) -> None:
        super().__init__()
        self._appearance, self._icon = appearance, icon
        self.show_as(icon, name, tip)
        self.clicked.connect(lambda: run())
        appearance.changed.connect(self._paint_icon)

    def show_as(self, icon: str, name: str, tip: str) -> None:
        self._icon = icon
        describe(self, name, tip)
        self._paint_icon()

    def _paint_icon(self) -> None:
        self.setIcon(self._appearance.icon(self._icon))


def push_button(title: str, tip: str, run: Callable[[], object]) -> QPushButton:
    button = QPushButton(title)
    describe(button, title, tip)
    button.clicked.connect(lambda: run())
    return button


def check_box(
    title: str, tip: str, on: bool = False, run: Callable[[], object] | None = None
) -> QCheckBox:
    box = QCheckBox(title)
    box.setChecked(on)
    describe(box, title, tip)
    if run is not None:
        box.toggled.connect(lambda: run())
    return box


def cancel_buttons(dialog: QDialog) -> QDialogButtonBox:
    """A box with Cancel alone, which like every other button has no icon."""
    # Qt forgets a default button that is chosen before it belongs to the dialog.
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, dialog)
    buttons.button(QDialogButtonBox.StandardButton.Cancel).setIcon(QIcon())
    return buttons


def export_buttons(dialog: QDialog, *others: QPushButton) -> QDialogButtonBox:
    buttons = cancel_buttons(dialog)
    # These come first: one that is added after the default is set drops Cancel from the Tab order.
    for other in others:
        buttons.addButton(other, QDialogButtonBox.ButtonRole.ActionRole)
    export = buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
    describe(export, "Export…", "Choose where to save it.")
    export.setDefault(True)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def default_button(buttons: QDialogButtonBox) -> QPushButton:
    return next(each for each in buttons.findChildren(QPushButton) if each.isDefault())


def text_button(text: str, *, flat: bool = False) -> QToolButton:
    button = QToolButton(autoRaise=flat)
    button.setText(text)
    return button
