"""Opens and closes the teaching tools, on the user's work or on an example."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from svm_desktop.contracts.errors import SvmError
from svm_desktop.views.learn.cards import picture_named
from svm_desktop.views.learn.page import LearnPage
from svm_desktop.views.learn.quick_fixes import example_fix, task_blocker
from svm_desktop.views.learn.tool import Blocker, QuickFix, TeachingTool
from svm_desktop.views.shell.pages import MODEL_PAGE, Page
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.workspace import Document

PAGE = "learn"


class Explorer(QObject):
    """`tool` is the open tool, or None on the contents and on any other page.

    A tool that does not apply to the user's work opens on its example, and `reason` says why.
    `changed` follows a change of tool, of its blocker or of its facts.
    """

    changed = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self.tools: dict[str, TeachingTool] = {}
        self.tool: TeachingTool | None = None
        self.reason: Blocker | None = None
        self.page = LearnPage(shell.appearance)
        self._shell, self._workspace = shell, shell.workspace
        self._chosen: TeachingTool | None = None
        self._is_in_lesson = self._awaits_model = False
        # The sample on show, and the document to go back to if that was itself temporary.
        self._temporary: tuple[Document, Document | None] | None = None
        self._throttle = Throttle(self._update, self, 15)
        tip = "Lessons, and tools that show why the model is as it is."
        self._tab = Page(PAGE, "Learn", tip, 400, self.page, share=1, parts=())
        shell.pages.add(self._tab)
        shell.pages.changed.connect(self._follow_page)
        self.page.chooser.chosen.connect(self.open)
        self.page.contents.first_shown.connect(self._list_tools)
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
        tool.facts_changed.connect(self.changed)
        tool.blocker_changed.connect(self._request_update)

    def open(self, name: str, *, chooser: bool = True) -> TeachingTool:
        """Show a tool. A lesson's step does without the `chooser` of other tools."""
        tool = self._chosen = self.tools[name]
        self._is_in_lesson = not chooser
        self.page.heading.setVisible(chooser)
        self.page.contents.hide()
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

    def _list_tools(self) -> None:
        for name, tool in self.tools.items():
            start = partial(self.open, name)
            self.page.contents.tools.add(tool.title, tool.tip, picture_named(name), start)

    def _follow_page(self, name: str) -> None:
        wanted = self._chosen if name == PAGE else None
        if wanted is self.tool:
            return
        left, self.tool, self._awaits_model = self.tool, wanted, False
        if left is not None:
            left.set_active(False)
        if wanted is None or self.reason is not None:
            self._close_temporary()
        if wanted is not None:
            self.page.show_tool(wanted)
            if not self._is_in_lesson:
                self._find_table_for(wanted)
                # Whether the user's work has a model at all is known only once training ends.
                self._awaits_model = self.reason is None and self._shell.trainer.busy
            self._update()
        self.changed.emit()

    def _find_table_for(self, tool: TeachingTool) -> None:
        """The table on show, or else the user's own, or else the tool's example."""
        if self._blocker_of(tool) is not None:
            self._close_temporary()
        if (blocker := self._blocker_of(tool)) is not None:
            example = example_fix(tool)
            own = tuple(fix for fix in blocker.fixes if fix != example)
            self._apply_fix(example)
            self.reason = replace(blocker, fixes=own)
            self.page.show_temporary(self._workspace.project.source.name, self.reason)

    def _blocker_of(self, tool: TeachingTool) -> Blocker | None:
        return task_blocker(tool) or tool.blocker() or self._no_model_blocker()

    def _follow_task(self) -> None:
        """At once, since an active tool would hear of a model that it cannot read."""
        self._awaits_model = False
        if self.tool is not None and self._workspace.project.settings.task not in self.tool.tasks:
            self.tool.set_active(False)

    def _request_update(self) -> None:
        if self.tool is not None:
            self._throttle.request()

    def _update(self) -> None:
        tool = self.tool
        if tool is None:
            return
        if self._awaits_model and not self._shell.trainer.busy:
            self._awaits_model = False
            self._find_table_for(tool)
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
        if self.reason is not None and fix in self.reason.fixes and self.page.blocker is None:
            self._close_temporary()  # This fix is for the user's own work.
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
        self.reason, self._awaits_model = None, False
        if self._temporary is not None and self._temporary[0] is not self._workspace.document:
            self._temporary = None
        self.page.show_temporary(
            None if self._temporary is None else self._workspace.project.source.name
        )
        if self.tool is not None:
            self.tool.set_active(False)
            self._throttle.request()
