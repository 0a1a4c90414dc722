"""The Learn page's widget: the contents, or a tool under its heading and its notices."""

from __future__ import annotations

from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QWidget

from svm_desktop.views.learn.contents import Contents
from svm_desktop.views.learn.tool import Blocker, QuickFix, TeachingTool
from svm_desktop.views.shell.notices import Notice, NoticeCard
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.buttons import IconButton
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import STRETCH, FlowLayout, hbox, vbox
from svm_desktop.views.widgets.text import describe, emphasise, menu_text, plain_label

_WIDEST_CARD_LINES = 30


class LearnPage(QWidget):
    fix_chosen = Signal(object)
    contents_chosen = Signal()

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.blocker: Blocker | None = None
        self.contents, self._open_tool = Contents(appearance), QWidget()
        tip = "List all the lessons and tools."
        self.to_contents = IconButton(
            appearance, "chevron-left", "Contents", tip, self.contents_chosen.emit
        )
        self.to_contents.setText("Contents")
        self.to_contents.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.chooser = ComboBox("Tool", "Choose what to look into.", letters=19)
        emphasise(self.chooser, 1.1)
        self.back = QPushButton("Back to my data")
        describe(self.back, "Back to my data", "Close this example and return to your own work.")
        self._appearance = appearance
        self.heading = QWidget()
        self._temporary = _Tinted(appearance)
        self.example_note, self._why = plain_label(wrap=True), plain_label(wrap=True)
        self._fixes: list[QPushButton] = []
        self._card: QWidget | None = None
        self.body = QScrollArea(widgetResizable=True)
        self.body.setFrameShape(QFrame.Shape.NoFrame)
        self.body.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.body.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._lay_out()
        self.show_temporary(None)
        self.show_contents()

    def show_contents(self) -> None:
        self._open_tool.hide()
        self.contents.show()

    def show_tool(self, tool: TeachingTool) -> None:
        self.contents.hide()
        self._open_tool.show()
        self.chooser.set_value(tool.name)
        self.body.takeWidget()
        self.body.setWidget(tool.widget)
        scroll_bar = self.body.verticalScrollBar().sizeHint().width()
        self.body.setMinimumWidth(tool.widget.minimumSizeHint().width() + scroll_bar)

    def show_blocker(self, blocker: Blocker | None) -> None:
        self.blocker = blocker
        if self._card is not None:
            self._card.hide()
            self._card.deleteLater()
        self._card = None if blocker is None else self._card_for(blocker)
        self.body.setVisible(self._card is None)
        if self._card is not None:
            self._column.insertWidget(2, self._card)

    def show_temporary(self, name: str | None, reason: Blocker | None = None) -> None:
        """`reason` is why the tool does not apply to the user's work, if it opened on this."""
        self._temporary.setVisible(name is not None)
        self.example_note.setText(f"This is an example: {name}")
        why = "Your work is set aside, and edits here are not kept."
        if reason is not None:
            why = f"Your work is set aside, since the tool does not suit it. {reason.text}"
        self._why.setText(why)
        for button in self._fixes:
            button.hide()
            button.deleteLater()
        tip = "Go back to your own work, and do this there."
        self._fixes = [self._fix_button(fix, tip) for fix in (reason.fixes if reason else ())]
        for before, button in pairwise([self.back, *self._fixes]):
            self._ways_back.addWidget(button)
            self.setTabOrder(before, button)

    def _lay_out(self) -> None:
        emphasise(self.example_note)
        self._ways_back = FlowLayout()
        self._ways_back.addWidget(self.back)
        parts = (self.example_note, self._why, self._ways_back)
        vbox(*parts, parent=self._temporary, spacing=3, margins=(11, 6, 6, 6))
        self._column = vbox(parent=self._open_tool, margins=(8, 4, 6, 4))
        hbox(self.to_contents, self.chooser, STRETCH, parent=self.heading)
        self._column.addWidget(self.heading)
        self._column.addWidget(self._temporary)
        self._column.addWidget(self.body, 1)
        self._column.addStretch()
        vbox(self.contents, self._open_tool, parent=self)

    def _card_for(self, blocker: Blocker) -> QWidget:
        card = NoticeCard(Notice(blocker.text, warning=False), self._appearance)
        card.setMaximumWidth(self.fontMetrics().height() * _WIDEST_CARD_LINES)
        card.box.setContentsMargins(14, 10, 10, 10)
        card.box.setSpacing(8)
        for fix in blocker.fixes:
            button = self._fix_button(fix, "You can go back afterwards; no work is lost.")
            card.box.addWidget(button, 0, Qt.AlignmentFlag.AlignLeft)
        return card

    def _fix_button(self, fix: QuickFix, tip: str) -> QPushButton:
        button = QPushButton(menu_text(fix.title))
        describe(button, fix.title, tip)
        button.clicked.connect(lambda: self.fix_chosen.emit(fix))
        return button


class _Tinted(QWidget):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._appearance.theme
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), mix(theme.base, theme.accent, 0.12))
            painter.fillRect(0, 0, 3, self.height(), theme.accent)
