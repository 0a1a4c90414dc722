"""A modal question, for when work could be lost."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget


def ask(
    parent: QWidget,
    question: str,
    detail: str = "",
    *,
    safe: str | None = None,
    risky: str,
    neither: str = "Cancel",
) -> str | None:
    """The answer that was chosen; None for `neither`, which Escape chooses too."""
    box = QMessageBox(QMessageBox.Icon.Warning, "SVM Desktop", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setInformativeText(detail)
    role = QMessageBox.ButtonRole
    escape = box.addButton(neither, role.RejectRole)
    answers = {box.addButton(risky, role.DestructiveRole): risky}
    default = escape
    if safe is not None:
        answers[default := box.addButton(safe, role.AcceptRole)] = safe
    box.setDefaultButton(default)
    box.setEscapeButton(escape)
    box.exec()
    box.deleteLater()
    return next((text for button, text in answers.items() if button is box.clickedButton()), None)
