"""What the student has done in each lesson, kept between starts."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import pandas as pd
from PySide6.QtCore import QObject, QSettings, Signal

from svm_desktop.contracts.errors import InputError
from svm_desktop.lessons.reader import Heading, read_heading

_KEY = "lesson_progress"


@dataclass(frozen=True)
class StepRecord:
    """`answers` are all that were given, in order. `right` is None until the first is judged."""

    lesson: str
    number: int
    step: str
    done: bool = False
    question: str = ""
    answers: tuple[str, ...] = ()
    right: bool | None = None
    hint: bool = False
    answer_shown: bool = False


class LessonProgress(QObject):
    """A step is known by its title and its lesson's, so a file may be moved or renamed."""

    changed = Signal()

    def __init__(self, preferences: QSettings, parent: QObject) -> None:
        super().__init__(parent)
        self._preferences = preferences

    @property
    def records(self) -> list[StepRecord]:
        """Read anew each time, since another window may have added to them."""
        try:
            saved = json.loads(str(self._preferences.value(_KEY, "[]")))
            return [StepRecord(**each | {"answers": tuple(each["answers"])}) for each in saved]
        except (ValueError, TypeError, KeyError):
            return []

    def of(self, heading: Heading) -> list[StepRecord]:
        """One for each step of the lesson."""
        known = {(each.lesson, each.number, each.step): each for each in self.records}
        keys = [(heading.title, number, step) for number, step in enumerate(heading.steps, 1)]
        return [known.get(key) or StepRecord(*key) for key in keys]

    def done(self, path: Path) -> tuple[int, int]:
        """How many of a lesson's steps are done, and how many it has."""
        try:
            records = self.of(read_heading(path))
        except InputError:
            return 0, 0
        return sum(record.done for record in records), len(records)

    def keep(self, record: StepRecord) -> None:
        place = (record.lesson, record.number)
        others = [each for each in self.records if (each.lesson, each.number) != place]
        self._preferences.setValue(_KEY, json.dumps([asdict(each) for each in (*others, record)]))
        self.changed.emit()

    def forget(self) -> None:
        self._preferences.remove(_KEY)
        self.changed.emit()

    def table(self) -> pd.DataFrame:
        """A line for each step that was done or tried, for a lecturer's spreadsheet."""
        records = self.records
        lessons = list(dict.fromkeys(record.lesson for record in records))
        records.sort(key=lambda record: (lessons.index(record.lesson), record.number))
        return pd.DataFrame(map(_line, records))


def answered(record: StepRecord, question: str, answer: str, right: bool) -> StepRecord:
    first = right if record.right is None else record.right
    return replace(record, question=question, answers=(*record.answers, answer), right=first)


def _line(record: StepRecord) -> dict[str, str | int]:
    def said(flag: bool | None) -> str:
        return "" if not record.question or flag is None else "yes" if flag else "no"

    return {
        "lesson": record.lesson,
        "step": record.number,
        "title": record.step,
        "done": "yes" if record.done else "no",
        "question": record.question,
        "first answer": "".join(record.answers[:1]),
        "right at first": said(record.right),
        "later answers": " | ".join(record.answers[1:]),
        "hint used": said(record.hint),
        "answer shown": said(record.answer_shown),
    }
