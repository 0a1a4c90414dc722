"""Changes to the list of preparation steps, in which a step may be switched off.

Those that are on make up `Settings.steps`. A step is named by its place in `listed_steps`.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from svm_desktop.contracts.steps import Step, checked_steps, make_step, parse_step
from svm_desktop.data.roles import FREE_TEXT, is_prose
from svm_desktop.project.edits import set_features, set_settings
from svm_desktop.project.state import Project


class ListedStep(NamedTuple):
    step: Step
    is_on: bool = True


def listed_steps(project: Project) -> list[ListedStep]:
    """Every step, on or off, in the order in which they would run."""
    entries = [ListedStep(parse_step(text)) for text in project.settings.steps]
    for place, text in sorted(project.disabled_steps):
        entries.insert(place, ListedStep(parse_step(text), is_on=False))
    return _in_order(entries)


def add_step(project: Project, text: str, place: int | None = None) -> Project:
    """Without a `place`, it goes after the others on its side of the scaling."""
    entries = listed_steps(project)
    entries.insert(len(entries) if place is None else place, ListedStep(parse_step(text)))
    return _with_list(project, entries)


def remove_step(project: Project, place: int) -> Project:
    entries = listed_steps(project)
    del entries[place]
    return _with_list(project, entries)


def move_step(project: Project, place: int, new_place: int) -> Project:
    """No step crosses the scaling: it stops there."""
    entries = listed_steps(project)
    entries.insert(max(new_place, 0), entries.pop(place))
    return _with_list(project, entries)


def change_step(project: Project, place: int, /, **values: object) -> Project:
    entries = listed_steps(project)
    entries[place] = entries[place]._replace(step=entries[place].step.changed(**values))
    return _with_list(project, entries)


def switch_step(project: Project, place: int, is_on: bool) -> Project:
    entries = listed_steps(project)
    entries[place] = entries[place]._replace(is_on=is_on)
    return _with_list(project, entries)


def use_words(project: Project, column: str) -> Project:
    """Where the words are all that there is, the kernel becomes linear, which suits them."""
    if not set(project.roles.features) - {column}:
        project = set_settings(project, kernel="linear")
    return add_step(project, make_step("words", column=column).text)


def unused_free_text(project: Project) -> list[str]:
    """The columns for which the step `words` is worth offering."""
    taken = {*project.roles.reserved, *project.free_text}
    reasons = project.source.left_out.items()
    return [
        name
        for name, why in reasons
        if why == FREE_TEXT and name in project.table and name not in taken
    ]


def unused_prose(project: Project) -> list[str]:
    """Those of them that hold sentences, and not only names."""
    return [name for name in unused_free_text(project) if is_prose(project.table[name])]


def _in_order(entries: Iterable[ListedStep]) -> list[ListedStep]:
    return sorted(entries, key=lambda entry: entry.step.kind.after_scaling)


def _with_list(project: Project, entries: list[ListedStep]) -> Project:
    entries = _in_order(entries)
    if entries == listed_steps(project):
        return project
    checked_steps(entry.step.text for entry in entries)  # Those that are off count too.
    steps = tuple(step.text for step, is_on in entries if is_on)
    off = tuple((place, step.text) for place, (step, is_on) in enumerate(entries) if not is_on)
    changed = replace(project, settings=replace(project.settings, steps=steps), disabled_steps=off)
    if changed.free_text == project.free_text:
        return changed
    # Free text is a feature through its step alone: as categories it would name single rows.
    gone = set(project.free_text).intersection(project.source.left_out)
    return set_features(changed, {*project.roles.features} - gone | {*changed.free_text})
