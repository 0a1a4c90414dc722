"""Plays a lesson: sets up each step, updates its figures, and then restores the user's work."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QObject

from svm_desktop.contracts.errors import InputError, NotSeparableError
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.writing import write_csv
from svm_desktop.export.outcome import ExportResult
from svm_desktop.lessons.figures import LessonState
from svm_desktop.lessons.language import Value
from svm_desktop.lessons.reader import Lesson, LessonStep, bundled_lessons, read_lesson
from svm_desktop.lessons.stages import TOOL_PREFIX
from svm_desktop.views.learn.explorer import Explorer
from svm_desktop.views.learn.lessons.panel import LessonPanel
from svm_desktop.views.learn.lessons.progress import LessonProgress, StepRecord, answered
from svm_desktop.views.learn.lessons.staging import Staging
from svm_desktop.views.shell.exporter import Exporter
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.probabilities import Probabilities
from svm_desktop.workspace.scores import Scores
from svm_desktop.workspace.search import Searches
from svm_desktop.workspace.workspace import Document, new_document


class LessonPlayer(QObject):
    """`lesson` is None between lessons. `figures` are those of the step at `at`, as last shown."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self.lesson: Lesson | None = None
        self.at = 0
        self.figures: dict[str, Value] = {}
        self.progress = LessonProgress(shell.preferences, self)
        self._shell, self._workspace, self._trainer = shell, shell.workspace, shell.trainer
        self._explorer, self._scores = shell.feature(Explorer), shell.feature(Scores)
        self._searches = Searches.of(shell.workspace)
        self._calibrated = shell.feature(Probabilities).calibrated
        self._document: Document | None = None
        self._reading = self._workspace.jobs.slot(done=self._play, failed=shell.notices.problem)
        self._throttle = Throttle(self._update, self, 40)
        self._workspace.opened.connect(self._follow_document)
        self.progress.changed.connect(self._show_progress)
        shell.documents.file_requested.connect(self._reading.cancel)
        tip = "Write what you did and answered in the lessons to a file for your lecturer."
        shell.commands.add("File", 410, "Export my lesson ans&wers…", self.export_answers, tip)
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
        panel.turned.connect(self.turn)
        panel.restarted.connect(lambda: self._go_to(self.at, restart=True))
        panel.left.connect(self.leave)
        panel.card.advanced.connect(self._record_task)
        panel.card.question.judged.connect(self._record_answer)
        panel.card.question.hinted.connect(partial(self._record_help, hint=True))
        panel.card.question.revealed.connect(partial(self._record_help, answer_shown=True))
        return panel

    @property
    def step(self) -> LessonStep:
        assert self.lesson is not None
        return self.lesson.steps[self.at]

    def open(self, path: Path) -> None:
        """Read a lesson, and go on from its first step that is not done."""
        self._reading.start(partial(read_lesson, path, self._explorer.tools), "Opening the lesson")

    def leave(self) -> None:
        self._reading.cancel()
        self._explorer.close()
        self._workspace.close_temporary()  # Which comes round to _follow_document.
        self._staging.return_to_page()

    def turn(self, by: int) -> None:
        """Past the last step comes the next lesson, if there is one."""
        if self.lesson is None or self.at + by < 0:
            return
        if by == 1 and not (self.step.task or self.step.question):
            self.progress.keep(replace(self._record, done=True))
        if self.at + by < len(self.lesson.steps):
            self._go_to(self.at + by, restart=False)
        elif self._following is not None:
            self.open(self._following)
        else:
            self.leave()

    def export_answers(self) -> None:
        table, shell = self.progress.table(), self._shell
        if table.empty:
            text = "There are no answers yet; take a lesson on the Learn page."
            shell.notices.problem(Notice(text, warning=False))
            return
        path = shell.dialogs.to_save("Export my answers", ["Table (*.csv)"], "answers.csv")

        def write(progress: Progress) -> ExportResult:
            assert path is not None
            write_csv(table, path, progress=progress)
            return ExportResult((path,))

        if path is not None:
            shell.feature(Exporter).run(write)

    def _play(self, lesson: Lesson) -> None:
        waiting = [each.number - 1 for each in self.progress.of(lesson.heading) if not each.done]
        at = waiting[0] if waiting else 0
        if self.lesson is None:
            self._staging = Staging(self._shell)
            self._explorer.close()  # First, since it closes any sample that a tool has opened.
        elif self.lesson.path == lesson.path:  # Its author is trying a change.
            at = min(self.at, len(lesson.steps) - 1)
        self.lesson, self.at = lesson, at
        self._go_to(at, restart=True)
        self.panel.next.setFocus()

    def _follow_document(self) -> None:
        """Opening a file ends a lesson, as leaving does. A tool's sample does not."""
        if self.lesson is None or self._workspace.stashed is not None:
            return
        self.lesson = self._document = None
        self.panel.hide()
        self._staging.restore()

    @property
    def _following(self) -> Path | None:
        return dict(pairwise(bundled_lessons())).get(self.lesson.path) if self.lesson else None

    def _go_to(self, at: int, restart: bool) -> None:
        assert self.lesson is not None
        before, self.at = self.step, at
        step = self.step
        is_kept = (
            self._workspace.document is self._document
            and step.setup is before.setup
            and not restart
        )
        if not is_kept:
            self._explorer.close()
            self._document = new_document(step.setup.project, step.setup.view)
            self._workspace.open_temporary(self._document)
            self._trainer.set_automatic(True)
        borrowed = self._staging.show(step.stage)
        self.panel.show_step(self.lesson, at, self._following is not None, borrowed)
        self._show_progress()
        self._start, self._options_are_set = self._workspace.project, False
        self._keeps_tool = is_kept and step.stage.show == before.stage.show
        self.figures = {}
        self._update()

    @property
    def _record(self) -> StepRecord:
        assert self.lesson is not None
        return self.progress.of(self.lesson.heading)[self.at]

    def _record_task(self) -> None:
        if self.panel.card.done and not self._record.done:
            self.progress.keep(replace(self._record, done=True))

    def _record_answer(self, answer: str, right: bool) -> None:
        asked = self.panel.card.question.ask.plain_text()
        self.progress.keep(answered(self._record, asked, answer, right))

    def _record_help(self, **used: bool) -> None:
        self.progress.keep(replace(self._record, **used))  # type: ignore[arg-type]

    def _show_progress(self) -> None:
        if self.lesson is not None:
            self.panel.show_progress(self.progress.of(self.lesson.heading), self.at)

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
        tool, show, options = self._explorer.tool, self.step.stage.show, self.step.stage.options
        is_working = tool is not None and tool.name == show and tool.active
        self.panel.card.controls.borrowed.setEnabled(is_working or show not in self._explorer.tools)
        if tool is None or not is_working:
            return {}
        if not self._options_are_set:
            self._options_are_set = True
            if not self._keeps_tool:
                tool.reset()
            try:
                for name, value in options.values.items():
                    with options.errors_at(name):
                        tool.set_option(name, value)
            except InputError as error:
                self._shell.notices.problem(error)
            self._throttle.request()
            return {}
        return {TOOL_PREFIX + name: value for name, value in tool.facts.items()}
