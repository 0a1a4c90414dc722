"""Saves the page, its tabs, and the open tool's state with a project, and reopens them."""

from __future__ import annotations

import math

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QTabWidget

from svm_desktop.contracts.errors import InputError
from svm_desktop.project.page import MOST_SELECTED, PageState, is_plain
from svm_desktop.views.canvas.frame import Ranges
from svm_desktop.views.learn.explorer import PAGE, Explorer
from svm_desktop.views.learn.tool import TeachingTool
from svm_desktop.views.saving.project_files import ProjectFiles
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.pages import MODEL_PAGE
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.workspace import Document


class SavedPage(QObject):
    """All is put back before the window is next painted, so a hidden answer never shows."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._workspace, self._pages = shell, shell.workspace, shell.pages
        self._explorer = shell.feature(Explorer)
        self._ranges: tuple[TeachingTool, Document, Ranges] | None = None
        shell.canvas.renderer.scene_changed.connect(self._set_ranges)
        self._workspace.saving.connect(self._note)
        shell.documents.shown.connect(self._reopen)
        for signal in (self._pages.changed, self._explorer.changed):
            signal.connect(shell.feature(ProjectFiles).changed)  # For the recovery copy.

    def _note(self) -> None:
        self._workspace.document.page = self._state()

    def _state(self) -> PageState:
        name, tool, workspace = self._pages.current.name, self._explorer.tool, self._workspace
        if tool is None:
            shown = [tabs for tabs in self._tab_widgets() if tabs.isVisible()]
            return PageState(name, tuple(tabs.tabText(tabs.currentIndex()) for tabs in shown))
        options = tool.options() if tool.active else {}
        return PageState(
            name,
            tool=tool.name,
            options={key: value for key, value in options.items() if is_plain(value)},
            selected=tuple(workspace.selection[:MOST_SELECTED].tolist()),
            machine=workspace.view.machine,
            ranges=workspace.view.ranges,
        )

    def _tab_widgets(self) -> list[QTabWidget]:
        widget = self._pages.current.widget
        return [] if widget is None else list(widget.findChildren(QTabWidget))

    def _reopen(self) -> None:
        state = self._workspace.document.page
        if state is None or state.name not in [page.name for page in self._pages.pages]:
            return
        if state.name != PAGE:
            self._pages.show(state.name)
            self._open_tabs(state.tabs)
        elif state.tool in self._explorer.tools:
            self._pages.show(MODEL_PAGE)  # So that a tool which is open already starts afresh.
            self._workspace.select(np.array(state.selected, dtype=np.intp))
            document, tool = self._workspace.document, self._explorer.open(state.tool)
            if tool.active and document is self._workspace.document:
                self._restore(tool, state)
        else:
            self._explorer.show_contents()
            if state.tool is not None:
                self._tell("This project was saved in a tool that this release does not have.")

    def _open_tabs(self, titles: tuple[str, ...]) -> None:
        for tabs in self._tab_widgets():
            for at in range(tabs.count()):
                if tabs.isTabVisible(at) and tabs.tabText(at) in titles:
                    tabs.setCurrentIndex(at)

    def _restore(self, tool: TeachingTool, state: PageState) -> None:
        tool.reset()
        if state.machine is not None:
            tool.override_view(machine=state.machine)
        lost = [name for name, value in state.options.items() if not _set(tool, name, value)]
        if state.ranges is not None:
            left, right, bottom, top = state.ranges
            if all(0 < span < math.inf for span in (right - left, top - bottom)):
                self._ranges = (tool, self._workspace.document, state.ranges)
        canvas = self._shell.canvas
        canvas.renderer.clear()  # A picture that was begun before the options would still arrive.
        canvas.refresh()
        if lost:
            self._tell("Part of the tool's saved state could not be put back. The rest is whole.")

    def _set_ranges(self) -> None:
        """With the first whole picture, since that is when a tool frames its points."""
        scene = self._shell.canvas.shown
        if self._ranges is not None and scene is not None and scene.rows is not None:
            (tool, document, ranges), self._ranges = self._ranges, None
            if tool.active and document is self._workspace.document:
                tool.override_view(ranges=ranges)

    def _tell(self, text: str) -> None:
        self._shell.notices.problem(Notice(text, warning=False))


def _set(tool: TeachingTool, name: str, value: object) -> bool:
    try:
        if name in tool.OPTIONS:
            tool.set_option(name, value)
    except InputError:
        return False
    return name in tool.OPTIONS
