"""Models kept under a name. Each holds what is needed to train it again, and no rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from svm_desktop.analysis.search.plan import SearchPlan
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import NUMBERS, TASKS, Settings
from svm_desktop.contracts.wording import format_value, quoted_names
from svm_desktop.project import edits
from svm_desktop.project.state import Project

MOST_KEPT = 200


@dataclass(frozen=True)
class KeptModel:
    """Two are equal if they are the same model, whatever their names.

    `tuned` and `hand_tuned` are as in a Project. The seed is left out, as it deals the folds.
    """

    name: str = field(compare=False)
    label: str | None
    features: tuple[str, ...]
    settings: Settings
    tuned: SearchPlan | None = None
    hand_tuned: bool = False
    disabled_steps: tuple[tuple[int, str], ...] = field(default=(), compare=False)

    @classmethod
    def of(cls, project: Project, name: str = "") -> KeptModel:
        roles, settings = project.roles, project.settings.unseeded
        search = project.tuned, project.hand_tuned
        return cls(name, roles.label, roles.features, settings, *search, project.disabled_steps)

    def other_target(self, project: Project) -> str:
        """A sentence if it predicts something else than the project does; otherwise ""."""
        own, now = self.settings, project.settings
        if self.label != project.roles.label:
            return f"It predicts “{self.label}”." if self.label else "It has no label."
        if own.task != now.task:
            return f"Its task is “{TASKS[own.task].title}”."
        if own.normal_class == now.normal_class:
            return ""
        normal = "every row" if own.normal_class is None else f"“{format_value(own.normal_class)}”"
        return f"It takes {normal} as normal."

    def applied_to(self, project: Project) -> Project:
        """The project with this model. Its rows, groups, weights and validation stay."""
        if self == KeptModel.of(project):
            return project
        if self.label is not None and self.label not in project.table:
            raise InputError(f"This model predicts “{self.label}”, which the table no longer has.")
        settings = replace(self.settings, seed=project.settings.seed)
        if self.other_target(project):
            project = edits.set_label(project, self.label, settings.task)
            project = edits.set_task(project, settings.task, settings.normal_class)
        project = edits.set_features(project, self.features)
        if gone := sorted(set(self.features) - set(project.roles.features)):
            raise InputError(
                f"This model needs {quoted_names(gone)}, which can no longer be a feature."
            )
        return replace(
            project,
            settings=settings,
            tuned=self.tuned,
            hand_tuned=self.hand_tuned,
            disabled_steps=self.disabled_steps,
        )


def with_model(kept: Sequence[KeptModel], model: KeptModel) -> tuple[KeptModel, ...]:
    """A model is kept once, and a name that is taken gets a number."""
    if model in kept:
        return tuple(kept)
    if len(kept) >= MOST_KEPT:
        raise InputError(f"A project keeps at most {MOST_KEPT} models; remove one to keep this.")
    taken, name, number = {each.name for each in kept}, model.name, 1
    while name in taken:
        number += 1
        name = f"{model.name} ({number})"
    return (*kept, replace(model, name=name))


def renamed(kept: Sequence[KeptModel], model: KeptModel, name: str) -> tuple[KeptModel, ...]:
    if not (name := " ".join(name.split())):
        raise InputError("A kept model needs a name.")
    if any(each.name == name and each != model for each in kept):
        raise InputError(f"Another kept model is already called “{name}”.")
    return tuple(replace(each, name=name) if each == model else each for each in kept)


def count_rivals(models: Sequence[KeptModel], nested: bool) -> int:
    """Among how many someone chooses who sees these models' scores.

    A threshold makes no rival. Where scores are `nested`, nor does a search that another repeats.
    """
    rivals: list[KeptModel] = []
    for model in models:
        model = replace(model, settings=model.settings.for_machines())
        if not any(_covers(rival, model, nested) for rival in rivals):
            rivals = [rival for rival in rivals if not _covers(model, rival, nested)] + [model]
    return len(rivals)


def _covers(wider: KeptModel, other: KeptModel, nested: bool) -> bool:
    if wider.features != other.features:
        return False
    searched, within = _searched(other), _searched(wider)
    if nested and searched and within:
        return all(settings in within for settings in searched)
    return wider.settings == other.settings


def _searched(model: KeptModel) -> list[Settings]:
    """Each candidate of the search that chose it, without the numbers that a grid may vary."""
    if model.tuned is None or model.hand_tuned:
        return []
    settings = replace(model.settings, **{name: getattr(Settings, name) for name in NUMBERS})
    return [candidate.applied_to(settings) for candidate in model.tuned.candidates(settings)]
