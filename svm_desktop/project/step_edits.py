"""Changes to the list of preparation steps, in which a step may be switched off.

Those that are on make up `Settings.steps`. A step is named by its place in `listed_steps`.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from svm_desktop.contracts.steps import Step, checked_steps, parse_step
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


def _in_order(entries: Iterable[ListedStep]) -> list[ListedStep]:
    return sorted(entries, key=lambda entry: entry.step.kind.after_scaling)


def _with_list(project: Project, entries: list[ListedStep]) -> Project:
    entries = _in_order(entries)
    if entries == listed_steps(project):
        return project
    checked_steps(entry.step.text for entry in entries)  # Those that are off count too.
    steps = tuple(step.text for step, is_on in entries if is_on)
    off = tuple((place, step.text) for place, (step, is_on) in enumerate(entries) if not is_on)
    return replace(project, settings=replace(project.settings, steps=steps), disabled_steps=off)
