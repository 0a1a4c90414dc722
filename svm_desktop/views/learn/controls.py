"""The controls that the tools' panels have in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QLayout,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from svm_desktop.contracts.errors import InputError
from svm_desktop.views.plots import Plot
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.text import describe, emphasise, plain_label


class Verdict(QWidget):
    """A tool's finding: a headline and a sentence or two on a tinted card."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.headline, self.detail = plain_label(wrap=True), plain_label(wrap=True)
        self._appearance, self._warning = appearance, False
        emphasise(self.headline, 1.1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 7, 8, 7)
        layout.setSpacing(2)
        layout.addWidget(self.headline)
        layout.addWidget(self.detail, 1, Qt.AlignmentFlag.AlignTop)

    def say(self, headline: str, detail: str, *, warning: bool = False) -> None:
        self.headline.setText(headline)
        self.detail.setText(detail)
        self._warning = warning
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._appearance.theme
        tone = theme.warning if self._warning else theme.accent
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(mix(theme.paper, tone, 0.14))
            painter.drawRoundedRect(self.rect(), 5, 5)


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


def check_box(title: str, tip: str, on: bool, run: Callable[[], object]) -> QCheckBox:
    box = QCheckBox(title)
    box.setChecked(on)
    describe(box, title, tip)
    box.toggled.connect(lambda: run())
    return box


def stacked(*parts: QWidget | QLayout, growing: QWidget | None = None) -> QWidget:
    """One above the other. `growing` takes the spare height, which otherwise stays below."""
    panel = QWidget()
    layout = QVBoxLayout(panel)
    layout.setContentsMargins(0, 0, 2, 0)
    for part in parts:
        if isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part, int(part is growing))
    if growing is None:
        layout.addStretch(1)
    for plot in panel.findChildren(Plot):
        # Or the page would scroll to give it the 480 pixels that pyqtgraph asks for.
        plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    return panel


def as_flag(name: str, value: Any) -> bool:
    """For `Tool.set_option`, whose values come from a lesson's file."""
    if not isinstance(value, bool):
        raise InputError(f"“{name}” must be true or false, not {value!r}.")
    return value


def as_number(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e100:
        raise InputError(f"“{name}” must be a number, not {value!r}.")
    return float(value)


def as_place(name: str, value: Any) -> tuple[float, float]:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise InputError(f"“{name}” must be a place such as [0.5, 1], not {value!r}.")
    return as_number(name, value[0]), as_number(name, value[1])
