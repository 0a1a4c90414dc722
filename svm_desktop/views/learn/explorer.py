"""The Learn page: its contents, or the teaching tool that is open."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QWidget

from svm_desktop.contracts.errors import SvmError
from svm_desktop.views.learn.contents import Contents
from svm_desktop.views.learn.quick_fixes import task_blocker
from svm_desktop.views.learn.tool import Blocker, QuickFix, TeachingTool
from svm_desktop.views.shell.notices import Notice, NoticeCard
from svm_desktop.views.shell.pages import MODEL_PAGE, Page
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.buttons import IconButton
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import STRETCH, hbox, vbox
from svm_desktop.views.widgets.text import describe, emphasise, menu_text, plain_label
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.workspace import Document

PAGE = "learn"
_WIDEST_CARD_LINES = 30


class Explorer(QObject):
    """`tool` is the open tool, or None on the contents and on any other page.

    `changed` follows a change of tool, of its blocker or of its facts.
    """

    changed = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self.tools: dict[str, TeachingTool] = {}
        self.tool: TeachingTool | None = None
        self.page = LearnPage(shell.appearance)
        self._shell, self._workspace = shell, shell.workspace
        self._chosen: TeachingTool | None = None
        # The sample on show, and the document to go back to if that was itself temporary.
        self._temporary: tuple[Document, Document | None] | None = None
        self._throttle = Throttle(self._update, self, 15)
        tip = "Lessons, and tools that show why the model is as it is."
        self._tab = Page(PAGE, "Learn", tip, 400, self.page, share=1, parts=())
        shell.pages.add(self._tab)
        shell.pages.changed.connect(self._follow_page)
        self.page.chooser.chosen.connect(self.open)
        self.page.contents_chosen.connect(self.show_contents)
        self.page.fix_chosen.connect(self._apply_fix)
        self.page.back.clicked.connect(self._close_temporary)
        self._workspace.opened.connect(self._reset_for_document)
        self._workspace.project_changed.connect(self._follow_task)
        for signal in (
            shell.trainer.changed,
            self._workspace.view_changed,
            self._workspace.selection_changed,
        ):
            signal.connect(self._request_update)

    def add(self, tool: TeachingTool) -> None:
        self.tools[tool.name] = tool
        self.page.chooser.set_options((name, each.title) for name, each in self.tools.items())
        self.page.contents.tools.add(tool.title, tool.tip, partial(self.open, tool.name))
        tool.facts_changed.connect(self.changed)
        tool.blocker_changed.connect(self._request_update)

    def open(self, name: str, *, chooser: bool = True) -> TeachingTool:
        """Show a tool. A lesson's step does without the `chooser` of other tools."""
        tool = self._chosen = self.tools[name]
        self.page.heading.setVisible(chooser)
        self._shell.pages.replace(
            replace(self._tab, share=tool.share, parts=tool.parts, elements=tool.elements)
        )
        self._shell.pages.show(PAGE)
        return tool

    def forget_tool(self) -> None:
        """The page shows its contents from now on."""
        self._chosen = None
        self.page.show_contents()
        self._shell.pages.replace(self._tab)

    def show_contents(self) -> None:
        self.forget_tool()
        self._shell.pages.show(PAGE)

    def close(self) -> None:
        if self.tool is not None:
            self._shell.pages.show(MODEL_PAGE)

    def _follow_page(self, name: str) -> None:
        wanted = self._chosen if name == PAGE else None
        if wanted is self.tool:
            return
        left, self.tool = self.tool, wanted
        if left is not None:
            left.set_active(False)
        if wanted is None:
            self._close_temporary()
        else:
            self.page.show_tool(wanted)
            self._update()
        self.changed.emit()

    def _follow_task(self) -> None:
        """At once, since an active tool would hear of a model that it cannot read."""
        if self.tool is not None and self._workspace.project.settings.task not in self.tool.tasks:
            self.tool.set_active(False)

    def _request_update(self) -> None:
        if self.tool is not None:
            self._throttle.request()

    def _update(self) -> None:
        tool = self.tool
        if tool is None:
            return
        blocker = task_blocker(tool) or tool.blocker()
        tool.set_active(blocker is None)
        if tool.active:
            tool.refresh()
        blocker = blocker or self._no_model_blocker()
        if blocker != self.page.blocker:
            self.page.show_blocker(blocker)
            self.changed.emit()

    def _no_model_blocker(self) -> Blocker | None:
        trainer = self._shell.trainer
        if trainer.current is not None or trainer.busy:
            return None
        if trainer.problem is not None:
            return Blocker(f"There is no model to look into. {trainer.problem}")
        return Blocker("The model is not up to date.", (QuickFix("Train it", trainer.train),))

    def _apply_fix(self, fix: QuickFix) -> None:
        workspace = self._workspace
        try:
            outcome = fix.apply()
        except SvmError as error:
            self._shell.notices.problem(error)
            return
        if isinstance(outcome, Document):
            borrowed = None if workspace.stashed is None else workspace.document
            self._temporary = (outcome, borrowed if self._temporary is None else self._temporary[1])
            workspace.open_temporary(outcome)

    def _close_temporary(self) -> None:
        if self._temporary is None:
            return
        (_, before), self._temporary = self._temporary, None
        if before is None:
            self._workspace.close_temporary()
        else:
            self._workspace.open_temporary(before)

    def _reset_for_document(self) -> None:
        if self._temporary is not None and self._temporary[0] is not self._workspace.document:
            self._temporary = None
        self.page.show_temporary(
            None if self._temporary is None else self._workspace.project.source.name
        )
        if self.tool is not None:
            self.tool.set_active(False)
            self._throttle.request()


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
        self._temporary_note = plain_label(muted=True, wrap=True)
        self.heading, self._temporary = QWidget(), QWidget()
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

    def show_temporary(self, name: str | None) -> None:
        self._temporary.setVisible(name is not None)
        self._temporary_note.setText(f"Your work is set aside; edits to “{name}” are not kept.")

    def _lay_out(self) -> None:
        hbox(self._temporary_note, self.back, parent=self._temporary, grow=self._temporary_note)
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
            button = QPushButton(menu_text(fix.title))
            describe(button, fix.title, "You can go back afterwards; no work is lost.")
            button.clicked.connect(lambda _=False, fix=fix: self.fix_chosen.emit(fix))
            card.box.addWidget(button, 0, Qt.AlignmentFlag.AlignLeft)
        return card
