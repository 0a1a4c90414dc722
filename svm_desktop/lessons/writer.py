"""Adds the scene in view to a lesson file as a new step, and leaves the rest of the file alone."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli_w

from svm_desktop.analysis.picture.terms import SPECTRA, TERMS
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.files import atomic_write
from svm_desktop.contracts.parameters import CHOICES, Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import format_value, listed, parse_number
from svm_desktop.lessons.reader import FORMAT, LONGEST_TITLE, Lesson, lesson_from
from svm_desktop.lessons.scene_table import table_text
from svm_desktop.lessons.stages import ToolDescription
from svm_desktop.lessons.step_setup import MAPS, MOST_ROWS
from svm_desktop.lessons.toml_file import MOST_BYTES, load_text, parse_table
from svm_desktop.project.state import Project
from svm_desktop.project.view import ViewSettings, numeric_features

_MOST_CELLS = MOST_BYTES // 4


@dataclass(frozen=True)
class DraftQuestion:
    """With no `wrong` answers, the `right` one is a number. Each of `wrong` has its reason."""

    ask: str
    right: str
    wrong: tuple[tuple[str, str], ...] = ()
    hint: str = ""


@dataclass(frozen=True, eq=False)
class DraftStep:
    title: str
    text: str
    project: Project
    view: ViewSettings
    show: str = "boundary"
    options: Mapping[str, Any] = field(default_factory=dict)
    controls: tuple[str, ...] = ()
    question: DraftQuestion | None = None


def check_scene(project: Project) -> None:
    """Refuse what a lesson would play with another model than the one in view."""
    settings, roles = project.settings, project.roles
    if settings.task not in MAPS or roles.label is None:
        raise InputError("A lesson's scene needs a label, to predict as classes or as a number.")
    if len(project.ids) > MOST_ROWS or len(project.ids) * project.feature_count > _MOST_CELLS:
        raise InputError(
            f"A lesson's scene holds up to {MOST_ROWS:,} rows and {_MOST_CELLS:,} cells; "
            "use fewer, or save this as a project."
        )
    extras = {
        "preparation steps": settings.steps,
        "sparse columns": project.single_features != roles.features and not settings.steps,
        "weights": settings.class_weight or roles.weight,
        "groups or an order of rows": roles.group or roles.order,
        "a threshold or a confidence": settings.needs_held_out,
    }
    if used := [name for name, is_used in extras.items() if is_used]:
        raise InputError(f"A lesson's scene cannot hold {listed(used)}; save this as a project.")


def add_step(
    path: Path,
    draft: DraftStep,
    tools: Mapping[str, ToolDescription],
    *,
    is_new: bool,
    progress: Progress = SILENT,
) -> Lesson:
    """A new lesson takes its title from its file. Nothing is written that would not play."""
    check_scene(draft.project)
    heading = {"format": FORMAT, "title": path.stem[:LONGEST_TITLE]}
    before = tomli_w.dumps(heading) if is_new else load_text(path)
    step = tomli_w.dumps({"step": [_step(draft)]}, multiline_strings=True)
    text = f"{before.rstrip()}\n\n{step}".replace("\r\n", "\n")
    if len(text.encode()) > MOST_BYTES:
        raise InputError(f"This step would take the lesson past its {MOST_BYTES:,} bytes.")
    lesson = lesson_from(parse_table(path.name, text), path, tools, progress)
    with atomic_write(path) as file:
        file.write(text.encode())
    return lesson


def _step(draft: DraftStep) -> dict[str, Any]:
    step = {
        "title": draft.title,
        "text": draft.text,
        "show": draft.show,
        "controls": list(draft.controls),
        "question": draft.question and question_table(draft.question),
        "options": dict(draft.options),
        "model": _model(draft.project.settings),
        "view": _view(draft.view, draft.project),
        "data": {"table": table_text(draft.project)},
    }
    return {key: value for key, value in step.items() if value or key in ("title", "text")}


def question_table(draft: DraftQuestion) -> dict[str, Any]:
    """Raises InputError if it has neither choices nor a number."""
    question: dict[str, Any] = {"ask": draft.ask, "hint": draft.hint}
    if not draft.wrong:
        typed = draft.right.strip()
        percent = typed.endswith("%")
        try:
            answer = parse_number(typed.removesuffix("%")) / (100 if percent else 1)
        except InputError as error:
            message = "Give wrong answers to choose among, or a number as the right answer."
            raise InputError(message) from error
        exact = {"within": 0} if answer.is_integer() and not percent else {}
        return question | {"answer": answer, "percent": percent} | exact
    choices = [{"text": text, "why": why} for text, why in draft.wrong]
    # In the order of the alphabet, so that its place does not give the right one away.
    every: list[dict[str, Any]] = [*choices, {"text": draft.right, "right": True}]
    return question | {"choices": sorted(every, key=lambda choice: choice["text"].casefold())}


def _model(settings: Settings) -> dict[str, Any]:
    names = ("task", *CHOICES, *settings.numbers_in_use, "probability")
    model = {name: getattr(settings, name) for name in names}
    if settings.last_class is not None:
        model["last_class"] = format_value(settings.last_class)
    return model


def _view(view: ViewSettings, project: Project) -> dict[str, Any]:
    task, numeric = project.settings.task, numeric_features(project)
    axes = {axis: name for axis, name in (("x", view.x), ("y", view.y)) if name is not None}
    written: dict[str, Any] = {
        "kind": "principal" if view.kind == SPECTRA else view.kind,
        **{axis: name for axis, name in axes.items() if name in numeric},
        "layers": sorted(view.layers & {*TERMS[task].layers}),
        "equal_axes": view.equal_axes,
    }
    if view.map in MAPS[task]:
        written["map"] = view.map
    if view.machine is not None:
        written["machine"] = [format_value(side) for side in view.machine if side is not None]
    has_its_axes = view.components == ViewSettings.components and {*axes.values()} <= {*numeric}
    if view.ranges is not None and has_its_axes:
        written["ranges"] = [float(f"{end:.6g}") for end in view.ranges]
    return written
