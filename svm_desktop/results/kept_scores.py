"""Kept models, each trained on a project's rows as they are now and scored on its folds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks.choosing import TASK_TYPES
from svm_desktop.analysis.tasks.metrics import METRICS, format_score
from svm_desktop.analysis.wishes import format_wish
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import counted, listed
from svm_desktop.project.kept import KeptModel
from svm_desktop.project.state import Project
from svm_desktop.results.comparison import ModelSpec
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scoring import (
    Evaluation,
    may_flatter,
    needs_nesting,
    procedure_key,
    ready_to_decide,
    score_nested,
    score_settings,
)

_FINAL_TEST = "The final test is open, and it is for one model only."


@dataclass(frozen=True, eq=False)
class KeptScore:
    """`held_out` is as `Evaluation.held_out`, or None with a sentence in `problem`.

    `kind` says in a word or two how far it can be trusted. `nested` is the search's own result.
    """

    model: KeptModel
    held_out: HeldOut | None = None
    kind: str = "not scored"
    problem: str = ""
    nested: HeldOut | None = None

    @classmethod
    def of(cls, model: KeptModel, evaluation: Evaluation) -> KeptScore:
        fit, held_out = evaluation.fit, evaluation.held_out
        is_nested = held_out is evaluation.nested
        if not held_out.converged:
            kind = "not converged"
        elif may_flatter(fit, fit.project.tuned is not None and not is_nested):
            kind = "optimistic"
        else:
            kind = "nested" if is_nested else "held out"
        return cls(model, held_out, kind, nested=evaluation.nested)


def describe_model(model: KeptModel, others: Sequence[KeptModel] = ()) -> str:
    """Its settings in a line. It counts its features if any of the `others` has different ones."""
    settings = model.settings
    usual = replace(
        settings, steps=(), scaling="standard", multiclass="ovo", last_class=None, class_weight=None
    )
    parts = [ModelSpec(settings, ()).summary(ModelSpec(usual, ()))]
    if any(other.features != model.features for other in others):
        parts.insert(0, counted(len(model.features), "feature"))
    shares = {
        "sensitivity": settings.min_sensitivity,
        "specificity": settings.min_specificity,
        "confidence": settings.confidence,
    }
    if wishes := [f"{format_wish(share)} {noun}" for noun, share in shares.items() if share]:
        parts.append(f"asked for {listed(wishes)}")
    tuned = model.tuned is not None and not model.hand_tuned
    return "Tuned: " * tuned + ", ".join(parts)


def same_folds(one: Project, other: Project) -> bool:
    """Whether any kept model would get the same score in both."""
    return (
        one.same_data(replace(other, roles=replace(other.roles, features=one.roles.features)))
        and (one.validation, one.settings.seed) == (other.validation, other.settings.seed)
        and one.test is other.test
    )


def why_unscored(model: KeptModel, project: Project) -> str:
    """What shows without training, or ""."""
    return model.other_target(project) or _FINAL_TEST * project.final_test_is_open


def score_kept(
    model: KeptModel,
    project: Project,
    progress: Progress = SILENT,
    known: Sequence[KeptScore] = (),
    scheduler: str | None = None,
) -> KeptScore:
    """`known` scores are on the same folds. One of the same search lends its nested result."""
    if problem := why_unscored(model, project):
        return KeptScore(model, problem=problem)
    try:
        own = model.applied_to(project)
        share = 0.1 if needs_nesting(own) else 1.0
        fit = fit_project(own, progress=progress.part(0, 0.2 * share, None))
        step = progress.part(0.2 * share, share)
        plain, nested = ready_to_decide(fit, partial(score_settings, fit), step), None
        if needs_nesting(own):
            nested = _known_nested(own, known) or ready_to_decide(
                fit,
                partial(score_nested, own, plain.plan, scheduler=scheduler),
                progress.part(share, 1),
            )
            nested = nested.decided(own.settings)
        return KeptScore.of(model, Evaluation(fit, plain.decided(own.settings), nested))
    except SvmError as error:
        return KeptScore(model, problem=str(error))


def score_all_kept(
    kept: Sequence[KeptModel],
    project: Project,
    progress: Progress = SILENT,
    known: Sequence[KeptScore] = (),
    scheduler: str | None = None,
) -> list[KeptScore]:
    """In the order of `kept`. Only those that are not `known` are trained."""
    scores: list[KeptScore] = []
    for at, model in enumerate(kept):
        found = next((score for score in known if score.model == model), None)
        step = progress.part(at / len(kept), (at + 1) / len(kept))
        found = found or score_kept(model, project, step, [*known, *scores], scheduler)
        scores.append(replace(found, model=model))
    return scores


def kept_table(project: Project, scores: Sequence[KeptScore]) -> list[list[str]]:
    """The titles, and then a row of text for each model."""
    names = TASK_TYPES[project.settings.task].metrics
    rows = [["Model", "Score is", *(METRICS[name].title for name in names)]]
    for score in scores:
        found = score.held_out
        cells = [format_score(name, found.scores[name]) if found else "–" for name in names]
        rows.append([score.model.name, score.kind, *cells])
    return rows


def _known_nested(project: Project, known: Sequence[KeptScore]) -> HeldOut | None:
    for score in known:
        nested = score.nested
        if nested is None or (project.settings.needs_held_out and not nested.inner):
            continue
        same_search = procedure_key(score.model.applied_to(project)) == procedure_key(project)
        if same_search and score.model.features == project.roles.features:
            return nested
    return None
