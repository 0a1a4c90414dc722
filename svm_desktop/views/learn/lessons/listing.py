"""The lessons on the Learn page: their cards, how far the student is, and where to go on."""

from __future__ import annotations

from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QObject

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import counted
from svm_desktop.lessons.reader import SUFFIX, Heading, bundled_lessons, read_heading
from svm_desktop.views.learn.cards import Card, picture_named
from svm_desktop.views.learn.explorer import Explorer
from svm_desktop.views.learn.lessons.player import LessonPlayer
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import push_button
from svm_desktop.views.widgets.question import ask
from svm_desktop.views.widgets.text import ElidedLabel, emphasise, menu_text, shortened
from svm_desktop.views.widgets.throttle import Throttle


def add_lessons(shell: Shell) -> None:
    player = shell.register(LessonPlayer(shell))
    shell.register(Course(shell))
    shell.documents.openers[SUFFIX] = player.open


class Course(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self.cards: dict[Path, Card] = {}
        self._shell, self._player = shell, shell.feature(LessonPlayer)
        self._contents = shell.feature(Explorer).page.contents
        self._contents.first_shown.connect(self._list_lessons)

    def resume(self) -> None:
        """Open the lesson to go on with or, when all are done, the first."""
        if path := self._next_lesson(self._steps_done()) or next(iter(self._headings), None):
            self._player.open(path)

    @cached_property
    def _headings(self) -> dict[Path, Heading]:
        return {path: _heading(path) for path in bundled_lessons()}

    def _steps_done(self) -> dict[Path, int]:
        of = self._player.progress.of
        return {path: sum(step.done for step in of(each)) for path, each in self._headings.items()}

    def _next_lesson(self, done: dict[Path, int]) -> Path | None:
        """The first unfinished one, counting round from the one that was last worked on."""
        paths, records = list(self._headings), self._player.progress.records
        titles = [heading.title for heading in self._headings.values()]
        last = next((titles.index(r.lesson) for r in reversed(records) if r.lesson in titles), 0)
        in_turn = paths[last:] + paths[:last]
        return next(
            (path for path in in_turn if done[path] < len(self._headings[path].steps)), None
        )

    def _list_lessons(self) -> None:
        for path, heading in self._headings.items():
            beside = path.with_suffix(".svg")
            picture = beside if beside.is_file() else picture_named(path.stem)
            start = partial(self._player.open, path)
            add = self._contents.lessons.add
            self.cards[path] = add(heading.title, heading.summary, picture, start)
        tip = "Your own work is set aside during a lesson, and comes back afterwards."
        self.go_on, self.summary = push_button("", tip, self.resume), ElidedLabel(muted=True)
        emphasise(self.go_on, 1.1)
        self.go_on.setDefault(True)
        tip = "Write your answers to a file for your lecturer."
        self._export = push_button("Export my answers…", tip, self._player.export_answers)
        self._forget = push_button("Start over…", "Forget what you have done.", self._ask_to_forget)
        tip = "Play a lesson that you or your lecturer wrote."
        from_file = push_button("Open a lesson file…", tip, self._choose_file)
        for widget in (self.go_on, self.summary, self._export, self._forget, from_file):
            self._contents.course_bar.addWidget(widget, int(widget is self.summary))
            widget.show()
        self._player.progress.changed.connect(Throttle(self._show_progress, self).request)
        self._show_progress()

    def _show_progress(self) -> None:
        done = self._steps_done()
        following, finished = self._next_lesson(done), 0
        for path, card in self.cards.items():
            steps = len(self._headings[path].steps)
            finished += 0 < steps == done[path]
            card.show_progress(
                _status(done[path], steps), done[path] / (steps or 1), path == following
            )
        has_begun = bool(self._player.progress.records)
        title = "Start the course" if following else "Take the course again"
        summary = "No knowledge of SVMs is needed. Each lesson takes a few minutes."
        if following and any(done.values()):
            title = f"Continue: {shortened(self._headings[following].title, 36)}"
        if any(done.values()):
            summary = f"{finished} of {counted(len(self.cards), 'lesson')} done."
        self.go_on.setText(menu_text(title))
        self.go_on.setAccessibleName(title)
        self.summary.set_text(summary)
        self._export.setVisible(has_begun)
        self._forget.setVisible(has_begun)

    def _choose_file(self) -> None:
        if path := self._shell.dialogs.to_open("Open a lesson", [f"Lessons (*{SUFFIX})"]):
            self._player.open(path)

    def _ask_to_forget(self) -> None:
        question = "Forget your progress and your answers in every lesson?"
        if ask(self._shell.window, question, "This cannot be undone.", risky="Forget"):
            self._player.progress.forget()


def _status(done: int, steps: int) -> str:
    if not steps:
        return "Cannot be read"
    if done == steps:
        return "✓ Done"
    return f"Continue · {done} of {steps}" if done else f"Start · {counted(steps, 'step')}"


def _heading(path: Path) -> Heading:
    try:
        return read_heading(path)
    except InputError as error:  # One that a lecturer has added must not hide the others.
        return Heading(path.stem, str(error), ())
