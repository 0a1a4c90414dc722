"""A step's question: a choice or a number, how it is read, and how an answer is judged."""

from __future__ import annotations

import re
from dataclasses import dataclass

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import parse_number
from svm_desktop.lessons.language import Figures
from svm_desktop.lessons.passages import Passage, PassageReader
from svm_desktop.lessons.toml_file import TomlTable

_MOST_CHOICES = 6
_USUAL_ERROR = 0.02
_WITH_THOUSANDS = re.compile(r"[-−]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_SHARED_KEYS = ("ask", "hint", "why", "predict")


@dataclass(frozen=True)
class Verdict:
    right: bool
    reason: Passage


@dataclass(frozen=True)
class Choice:
    text: Passage
    verdict: Verdict


@dataclass(frozen=True)
class Expected:
    """A number, or the name of the figure that holds it."""

    number: float | str
    verdict: Verdict

    def value(self, figures: Figures) -> float | None:
        found = figures.get(self.number) if isinstance(self.number, str) else self.number
        return None if found is None or isinstance(found, str) else found


@dataclass(frozen=True)
class Question:
    """It has `choices`, or `numbers`: the answer, and then the mistakes that have a reason.

    A `predict`ion is answered before the task and judged after it. `why` is the reason for any
    other wrong number. The numbers of a `percent` are shares, typed from 0 to 100.
    """

    ask: Passage
    hint: Passage
    why: Passage
    predict: bool
    choices: tuple[Choice, ...] = ()
    numbers: tuple[Expected, ...] = ()
    within: float | None = None
    percent: bool = False

    def readings(self, typed: str) -> tuple[float, ...]:
        """What a typed number may mean: “1,001” is a thousand and one, or a little over one."""
        text = typed.strip().removesuffix("%").strip()
        unit = 100 if self.percent or typed.strip().endswith("%") else 1
        if _WITH_THOUSANDS.fullmatch(text):
            texts = [text.replace(",", ""), *[text] * (text.count(",") + text.count(".") == 1)]
            return tuple(parse_number(each) / unit for each in texts)
        above, slash, below = text.partition("/")
        divisor = parse_number(below) if slash else 1
        if divisor == 0:
            raise InputError("A fraction cannot have 0 below its line.")
        return (parse_number(above) / divisor / unit,)

    def judge(self, answer: int | str, figures: Figures) -> Verdict | None:
        """Of a choice's place or a typed number. None while the answer's figure is unknown."""
        if isinstance(answer, int):
            return self.choices[answer].verdict
        if self.numbers[0].value(figures) is None:
            return None
        for expected in self.numbers:
            if (value := expected.value(figures)) is None:
                continue
            usual = 0 if isinstance(value, int) else _USUAL_ERROR * abs(value)  # A count is exact.
            within = usual if self.within is None else self.within
            if any(abs(reading - value) <= within + 1e-9 for reading in self.readings(answer)):
                return expected.verdict
        return Verdict(False, self.why)


def read_question(table: TomlTable, passages: PassageReader) -> Question:
    table.allow(*_SHARED_KEYS, "choices", "answer", "within", "percent", "mistakes")
    ask, why = passages.read(table, "ask"), passages.read(table, "why", "")
    shared = (ask, passages.read(table, "hint", ""), why, table.get("predict", bool, False))
    if ("choices" in table.values) == ("answer" in table.values):
        raise table.error("answer", "A question needs either “choices” or an “answer”.")
    if "choices" in table.values:
        return Question(*shared, _choices(table.allow(*_SHARED_KEYS, "choices"), passages, why))
    numbers = [Expected(_number(table, passages), Verdict(True, ()))]
    for mistake in table.tables("mistakes", _MOST_CHOICES) if "mistakes" in table.values else ():
        verdict = Verdict(False, passages.read(mistake.allow("answer", "why"), "why"))
        numbers.append(Expected(_number(mistake, passages), verdict))
    within = table.number("within") if "within" in table.values else None
    if within is not None and within < 0:
        raise table.error("within", "“within” is the error allowed, so it cannot be negative.")
    return Question(*shared, (), tuple(numbers), within, table.get("percent", bool, False))


def _choices(table: TomlTable, passages: PassageReader, why: Passage) -> tuple[Choice, ...]:
    choices = []
    for choice in table.tables("choices", _MOST_CHOICES):
        right = choice.allow("text", "right", "why").get("right", bool, False)
        reason = passages.read(choice, "why", "") or (() if right else why)
        choices.append(Choice(passages.read(choice, "text"), Verdict(right, reason)))
    if len(choices) < 2 or sum(choice.verdict.right for choice in choices) != 1:
        message = "A question needs two choices or more, and exactly one with “right = true”."
        raise table.error("choices", message)
    return tuple(choices)


def _number(table: TomlTable, passages: PassageReader) -> float | str:
    if isinstance(name := table.values.get("answer"), str):
        passages.check_figure(table, "answer", name)
        return name
    return table.number("answer")
