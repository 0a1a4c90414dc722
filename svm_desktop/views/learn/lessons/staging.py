"""Arranges the window for a lesson's step, and puts it back afterwards."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from svm_desktop.lessons.stages import Stage
from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.views.learn.explorer import PAGE, Explorer
from svm_desktop.views.shell.pages import MODEL_PAGE, PARTS, VIEW_BAR, Page
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.tune import TuneController
from svm_desktop.views.workbench.toolbox import Toolbox

# What a lesson file may `show`, where that is not the name of a page.
_PAGE_OF = {"boundary": MODEL_PAGE, "calibration": "evaluate"}


class Staging:
    """Lasts from a lesson's start, when it notes how the window was, until `restore`."""

    def __init__(self, shell: Shell) -> None:
        self._shell, self._pages = shell, shell.pages
        self._explorer, self._evaluate = shell.feature(Explorer), shell.feature(EvaluatePage)
        self._page, self._tool = shell.pages.current.name, self._explorer.tool
        self._tab = self._evaluate.tabs.currentIndex()
        self._automatic = shell.trainer.automatic or shell.trainer.too_slow
        self._changed: tuple[Page, Page] | None = None

    def show(self, stage: Stage) -> list[QWidget]:
        """Returns the elements that are to stand under the task."""
        self._undo_page()
        self._pages.hide_parts({*PARTS, VIEW_BAR} - set(stage.panels))
        if stage.show in self._explorer.tools:
            self._explorer.open(stage.show, chooser=False)
        else:
            evaluate = self._evaluate
            tab = evaluate.calibration if stage.show == "calibration" else evaluate.scores
            evaluate.show_tab(tab)
            self._pages.show(_PAGE_OF.get(stage.show, stage.show))
            self._explorer.forget_tool()
        self._shell.feature(Toolbox).use(stage.mouse)
        usual = self._pages.current
        staged = replace(
            usual,
            widget=None if stage.only == () else usual.widget,
            share=usual.share if stage.canvas else 1,
            parts=PARTS if usual.name == PAGE else usual.parts,
        )
        self._changed = (usual, staged)
        if usual.elements is not None:
            usual.elements.show_only(stage.only)
        self._pages.replace(staged)
        if stage.search:
            self._shell.feature(TuneController).tune_if_needed()
        lend = usual.elements.lend if usual.elements else lambda _: []
        return [widget for name in stage.borrowed for widget in lend(name)]

    def restore(self) -> None:
        """All but the page, which the user may have chosen by opening other work."""
        self._undo_page()
        self._explorer.forget_tool()
        self._evaluate.tabs.setCurrentIndex(self._tab)
        self._pages.hide_parts(set())
        self._shell.trainer.set_automatic(self._automatic)

    def return_to_page(self) -> None:
        if self._tool is not None:
            self._explorer.open(self._tool.name)
        self._pages.show(self._page)

    def _undo_page(self) -> None:
        if self._changed is None:
            return
        (usual, staged), self._changed = self._changed, None
        if usual.elements is not None:
            usual.elements.show_only(None)
        if self._pages.named(usual.name) is staged:
            self._pages.replace(usual)
