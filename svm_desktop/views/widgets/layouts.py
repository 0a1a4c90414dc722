"""Box layouts made in one call, and a row of controls that wraps where the window is narrow."""

from __future__ import annotations

from functools import partial
from typing import TypeVar

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QLayoutItem, QVBoxLayout, QWidget

from svm_desktop.views.widgets.text import plain_label

_ACROSS, _DOWN = 6, 3

STRETCH = None
"""As a part of a box layout, empty space."""

BoxPart = QWidget | QLayout | None
Box = TypeVar("Box", bound=QBoxLayout)


def _box(
    kind: type[Box],
    *parts: BoxPart,
    parent: QWidget | None = None,
    grow: BoxPart = None,
    spacing: int = -1,
    margins: tuple[int, int, int, int] = (0, 0, 0, 0),
) -> Box:
    """`grow` is the part that takes the spare room. A spacing of -1 is the style's."""
    layout = kind(parent)  # type: ignore[arg-type]
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for part in parts:
        if part is STRETCH:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part is grow))
        else:
            layout.addWidget(part, int(part is grow))
    return layout


hbox, vbox = partial(_box, QHBoxLayout), partial(_box, QVBoxLayout)


class FlowLayout(QLayout):
    """An item that is aligned right goes to the end of its line, and shrinks to stay on it."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._items: list[QLayoutItem] = []
        self.setContentsMargins(0, 0, 0, 0)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((box.bottom() + 1 for _, box in self._boxes(width)), default=0)

    def minimumSize(self) -> QSize:
        size = QSize(0, 0)
        for item in self._items:
            size = size.expandedTo(item.minimumSize())
        return size

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def setGeometry(self, area: QRect) -> None:
        super().setGeometry(area)
        for item, box in self._boxes(area.width()):
            item.setGeometry(box.translated(area.topLeft()))

    def _boxes(self, width: int) -> list[tuple[QLayoutItem, QRect]]:
        shown = [item for item in self._items if not item.isEmpty()]
        height = max((item.sizeHint().height() for item in shown), default=0)
        boxes, x, y = [], 0, 0
        for item in shown:
            own = min(item.sizeHint().width(), width)
            at_end = bool(item.alignment() & Qt.AlignmentFlag.AlignRight)
            if x and x + (item.minimumSize().width() if at_end else own) > width:
                x, y = 0, y + height + _DOWN
            if at_end:
                own = min(own, width - x)
                x = width - own
            boxes.append((item, QRect(x, y, own, height)))
            x += own + _ACROSS
        return boxes


def captioned(caption: str, control: QWidget) -> QWidget:
    """A control with a word before it, which wrap as one."""
    holder = QWidget()
    hbox(plain_label(caption, muted=True), control, parent=holder, spacing=4)
    return holder
