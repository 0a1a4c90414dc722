"""Plays a lesson: sets up each step, updates its figures, and then restores the user's work."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QObject

from svm_desktop.contracts.errors import InputError, NotSeparableError
from svm_desktop.lessons.figures import LessonState
from svm_desktop.lessons.language import Value
from svm_desktop.lessons.reader import (
    SUFFIX,
    Lesson,
    LessonStep,
    bundled_lessons,
    read_heading,
    read_lesson,
)
from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.views.learn.explorer import PAGE, Explorer
from svm_desktop.views.learn.lessons.panel import LessonPanel
from svm_desktop.views.learn.tool import TeachingTool
from svm_desktop.views.shell.pages import MODEL_PAGE, PARTS
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.views.workbench.toolbox import Toolbox
from svm_desktop.workspace.probabilities import Probabilities
from svm_desktop.workspace.scores import Scores
from svm_desktop.workspace.search import Searches
from svm_desktop.workspace.workspace import Document, new_document

# What a lesson file may `show`, where that is not the name of a page.
_PAGE_OF = {"boundary": MODEL_PAGE, "calibration": "evaluate"}


def add_lessons(shell: Shell) -> None:
    player = shell.register(LessonPlayer(shell))
    listed = shell.feature(Explorer).page.contents.lessons
    for path in bundled_lessons():
        listed.add(*_heading(path), partial(player.open, path))

    def ask() -> None:
        if path := shell.dialogs.to_open("Open a lesson", [f"Lessons (*{SUFFIX})"]):
            player.open(path)

    tip = "Play a lesson that you or your lecturer wrote."
    listed.add("Open a lesson file…", tip, ask)
    shell.documents.openers[SUFFIX] = player.open


def _heading(path: Path) -> tuple[str, str]:
    try:
        return read_heading(path)
    except InputError as error:  # One that a lecturer has added must not keep the window shut.
        return path.stem, str(error)


@dataclass(frozen=True)
class _SavedWindowState:
    """What a lesson changes in the window, apart from the document."""

    page: str
    tool: TeachingTool | None
    evaluate_tab: int
    automatic: bool


class LessonPlayer(QObject):
    """`lesson` is None between lessons. `figures` are those of the step at `at`, as last shown."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self.lesson: Lesson | None = None
        self.at = 0
        self.figures: dict[str, Value] = {}
        self._shell, self._workspace, self._trainer = shell, shell.workspace, shell.trainer
        self._explorer, self._scores = shell.feature(Explorer), shell.feature(Scores)
        self._searches = Searches.of(shell.workspace)
        self._calibrated = shell.feature(Probabilities).calibrated
        self._evaluate = shell.feature(EvaluatePage)
        self._document: Document | None = None
        self._throttle = Throttle(self._update, self, 40)
        self._workspace.opened.connect(self._follow_document)
        for signal in (
            self._trainer.changed,
            self._workspace.selection_changed,
            self._explorer.changed,
            self._scores.changed,
            self._searches.changed,
            self._calibrated.changed,
        ):
            signal.connect(self._request_update)

    @cached_property
    def panel(self) -> LessonPanel:
        panel = LessonPanel(self._shell)
        panel.turned.connect(self._turn)
        panel.restarted.connect(lambda: self._go_to(self.at, restart=True))
        panel.left.connect(self.leave)
        return panel

    @property
    def step(self) -> LessonStep:
        assert self.lesson is not None
        return self.lesson.steps[self.at]

    def open(self, path: Path) -> None:
        try:
            lesson = read_lesson(path, self._explorer.tools)
        except InputError as error:
            self._shell.notices.problem(error)
            return
        # The same file again, as its author tries a change: stay at the step.
        is_same = self.lesson is not None and self.lesson.path == path
        at = min(self.at, len(lesson.steps) - 1) if is_same else 0
        if self.lesson is None:
            self._before = _SavedWindowState(
                self._shell.pages.current.name,
                self._explorer.tool,
                self._evaluate.tabs.currentIndex(),
                self._trainer.automatic or self._trainer.too_slow,
            )
            self._explorer.close()  # First, since it closes any sample that a tool has opened.
        self.lesson, self.at = lesson, at
        self._go_to(at, restart=True)
        self.panel.next.setFocus()

    def leave(self) -> None:
        self._explorer.close()
        self._workspace.close_temporary()  # Which comes round to _follow_document.
        if self._before.tool is not None:
            self._explorer.open(self._before.tool.name)
        elif self._before.page == PAGE:
            self._explorer.show_contents()
        self._shell.pages.show(self._before.page)

    def _follow_document(self) -> None:
        """Opening a file ends a lesson, as leaving does. A tool's sample does not."""
        if self.lesson is None or self._workspace.stashed is not None:
            return
        self.lesson = self._document = None
        self.panel.hide()
        self._evaluate.tabs.setCurrentIndex(self._before.evaluate_tab)
        self._shell.pages.hide_parts(set())
        self._trainer.set_automatic(self._before.automatic)

    @property
    def _following(self) -> Path | None:
        return dict(pairwise(bundled_lessons())).get(self.lesson.path) if self.lesson else None

    def _turn(self, by: int) -> None:
        assert self.lesson is not None
        if self.at + by < len(self.lesson.steps):
            self._go_to(self.at + by, restart=False)
        elif self._following is not None:
            self.open(self._following)
        else:
            self.leave()

    def _go_to(self, at: int, restart: bool) -> None:
        assert self.lesson is not None
        shell, before, self.at = self._shell, self.step, at
        step = self.step
        self.panel.show_step(self.lesson, at, self._following is not None)
        shell.pages.hide_parts(set(PARTS) - set(step.panels))
        is_shown = self._workspace.document is self._document
        if restart or not is_shown or step.setup is not before.setup:
            self._explorer.close()
            self._document = new_document(step.setup.project, step.setup.view)
            self._workspace.open_temporary(self._document)
            self._trainer.set_automatic(True)
        if step.show in self._explorer.tools:
            self._explorer.open(step.show, step.panels or None)
        else:
            tab = (
                self._evaluate.calibration if step.show == "calibration" else self._evaluate.scores
            )
            self._evaluate.tabs.setCurrentWidget(tab)
            shell.pages.show(_PAGE_OF.get(step.show, step.show))
        shell.feature(Toolbox).use(step.mouse)
        self._start, self._options_are_set = self._workspace.project, False
        self.figures = {}
        self._update()

    def _request_update(self) -> None:
        if self.lesson is not None:
            self._throttle.request()

    def _update(self) -> None:
        if self.lesson is None:
            return
        step, first = self.step, {n: v for n, v in self.figures.items() if n.startswith("start.")}
        live = self._measure() if self._workspace.document is self._document else {}
        if self._workspace.project is self._start:
            first = {f"start.{name}": value for name, value in live.items()} | first
        self.figures = first | live
        holds = bool(step.until) and all(each.holds(self.figures) for each in step.until)
        self.panel.show_figures(self.figures, holds)

    def _measure(self) -> dict[str, Value]:
        trainer, searches = self._trainer, self._searches
        search = searches.result_for(trainer.target.settings)
        is_whole = search is not None and not (searches.busy or searches.outdated_by(search))
        calibrated = self._calibrated.value
        state = LessonState(
            self._start,
            trainer.target,
            self._workspace.selection,
            trainer.current,
            self._scores.current,
            None if calibrated is None else calibrated.values,
            search if is_whole else None,
            isinstance(trainer.problem, NotSeparableError) and not trainer.busy,
            trainer.previewing,
        )
        return state.figures() | self._tool_figures()

    def _tool_figures(self) -> dict[str, Value]:
        tool, options = self._explorer.tool, self.step.options
        if tool is None or tool.name != self.step.show or not tool.active:
            return {}
        if not self._options_are_set:
            self._options_are_set = True
            try:
                for name, value in options.values.items():
                    with options.errors_at(name):
                        tool.set_option(name, value)
            except InputError as error:
                self._shell.notices.problem(error)
            self._throttle.request()
            return {}
        return {f"tool.{name}": value for name, value in tool.facts.items()}
