"""Reads a lesson, and checks all of it that can be checked before it is played."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.resources import resource_path
from svm_desktop.lessons.figures import FIGURES
from svm_desktop.lessons.language import Condition, parse_condition
from svm_desktop.lessons.passages import Passage, PassageReader
from svm_desktop.lessons.questions import Question, read_question
from svm_desktop.lessons.stages import STAGE_KEYS, TOOL_PREFIX, Stage, ToolDescription, read_stage
from svm_desktop.lessons.step_setup import read_data, with_model, with_view
from svm_desktop.lessons.toml_file import TomlTable, load_table
from svm_desktop.project.state import Project
from svm_desktop.project.view import ViewSettings, first_view

SUFFIX = ".toml"
FORMAT = 2
_WORDS = ("title", "text", "task", "until", "nudges", "question", "then")
_SCENE = ("data", "model", "view")
_MOST_STEPS, _MOST_CONDITIONS, _MOST_NUDGES = 40, 10, 6
LONGEST_TITLE = 80


@dataclass(frozen=True, eq=False)
class StepSetup:
    """Steps that `keep` the scene share this very object."""

    project: Project
    view: ViewSettings


@dataclass(frozen=True)
class Nudge:
    """What to say to a student whose try at the task has gone astray."""

    when: tuple[Condition, ...]
    say: Passage


@dataclass(frozen=True, eq=False)
class LessonStep:
    title: str
    text: Passage
    task: Passage
    until: tuple[Condition, ...]
    nudges: tuple[Nudge, ...]
    question: Question | None
    then: Passage
    setup: StepSetup
    stage: Stage


@dataclass(frozen=True)
class Heading:
    """What is known of a lesson before any scene is built. `steps` are their titles."""

    title: str
    summary: str
    steps: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Lesson:
    path: Path
    heading: Heading
    steps: tuple[LessonStep, ...]

    @property
    def title(self) -> str:
        return self.heading.title


def bundled_lessons() -> list[Path]:
    return sorted(resource_path("lessons").glob(f"*{SUFFIX}"))


def read_heading(path: Path) -> Heading:
    return _heading(load_table(path))


def read_lesson(
    path: Path, tools: Mapping[str, ToolDescription], progress: Progress = SILENT
) -> Lesson:
    return lesson_from(load_table(path), path, tools, progress)


def lesson_from(
    top: TomlTable, path: Path, tools: Mapping[str, ToolDescription], progress: Progress = SILENT
) -> Lesson:
    heading = _heading(top)
    steps: list[LessonStep] = []
    for table in top.tables("step", _MOST_STEPS):
        progress.report(len(steps) / len(heading.steps))
        table.allow(*_WORDS, *_SCENE, "keep", *STAGE_KEYS)
        setup = _setup(table, steps[-1].setup if steps else None, heading.title)
        steps.append(_step(table, setup, tools, top.values.get("format", 1)))
    return Lesson(path, heading, tuple(steps))


def _heading(top: TomlTable) -> Heading:
    if top.whole("format", 1, 999, 1) > FORMAT:
        raise top.error("format", "This lesson needs a newer release of SVM Desktop.")
    top.allow("format", "title", "summary", "step")
    return Heading(
        top.text("title", LONGEST_TITLE),
        top.text("summary", 300, ""),
        tuple(step.text("title", LONGEST_TITLE) for step in top.tables("step", _MOST_STEPS)),
    )


def _setup(step: TomlTable, before: StepSetup | None, title: str) -> StepSetup:
    if step.get("keep", bool, False):
        if before is None or any(key in step.values for key in _SCENE):
            message = "“keep” goes on with the step before, so it takes no data, model or view."
            raise step.error("keep", message)
        return before
    if "data" in step.values:
        project = read_data(step.table("data"))
        project = replace(project, source=replace(project.source, name=title))
        before = StepSetup(project, first_view(project))
    elif before is None:
        raise step.error("data", "The first step needs “data”.")
    project = with_model(before.project, step.table("model"))
    return StepSetup(project, with_view(before.view, step.table("view"), project))


def _step(
    step: TomlTable, setup: StepSetup, tools: Mapping[str, ToolDescription], version: int
) -> LessonStep:
    stage = read_stage(step, tools, bare=version > 1)
    facts = tools[stage.show].FACTS if stage.show in tools else ()
    live = [*FIGURES, *(TOOL_PREFIX + name for name in facts)]
    passages = PassageReader([*live, *(f"start.{name}" for name in live)], has_latex=version > 1)
    text = passages.read(step, "text")
    task, then = passages.read(step, "task", ""), passages.read(step, "then", "")
    until = _conditions(step, "until", passages)
    if bool(task) != bool(until) or len(until) > _MOST_CONDITIONS:
        message = f"A “task” goes with from 1 to {_MOST_CONDITIONS} conditions in “until”."
        raise step.error("until" if until else "task", message)
    nudges = _nudges(step, passages) if "nudges" in step.values else ()
    if nudges and not task:
        raise step.error("nudges", "“nudges” help with a “task”, and this step has none.")
    asked = step.table("question")
    question = read_question(asked, passages) if "question" in step.values else None
    if question and question.predict and not task:
        raise asked.error("predict", "A prediction is judged after a “task”, and there is none.")
    if then and not (task or question):
        message = "“then” is shown once a “task” or “question” is done, and this step has none."
        raise step.error("then", message)
    title = step.text("title", LONGEST_TITLE)
    return LessonStep(title, text, task, until, nudges, question, then, setup, stage)


def _nudges(step: TomlTable, passages: PassageReader) -> tuple[Nudge, ...]:
    nudges = []
    for table in step.tables("nudges", _MOST_NUDGES):
        when = _conditions(table.allow("when", "say"), "when", passages)
        if not 0 < len(when) <= _MOST_CONDITIONS:
            message = f"A nudge needs from 1 to {_MOST_CONDITIONS} conditions in “when”."
            raise table.error("when", message)
        nudges.append(Nudge(when, passages.read(table, "say")))
    return tuple(nudges)


def _conditions(table: TomlTable, key: str, passages: PassageReader) -> tuple[Condition, ...]:
    conditions = []
    for text in table.texts(key):
        with table.errors_at(key, text):
            conditions.append(parse_condition(text))
        for name in filter(None, (conditions[-1].figure, conditions[-1].other)):
            passages.check_figure(table, key, name, text)
    return tuple(conditions)
