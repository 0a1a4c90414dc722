"""What `svm-desktop train` prints, for people and for programs."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

from svm_desktop.analysis.evaluation.class_report import (
    CLASS_MEASURES,
    class_table,
    format_measure,
)
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.evaluation.operating_point import conformal_coverage, operating_point
from svm_desktop.analysis.evaluation.permutation import PermutationTest
from svm_desktop.analysis.evaluation.reliability import HeldOutProbabilities
from svm_desktop.analysis.search.description import candidate_name, weights_note
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.analysis.tasks.estimates import Estimate
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.analysis.wishes import class_to_find, format_wish, found_class
from svm_desktop.contracts.parameters import KERNELS, NUMBERS
from svm_desktop.contracts.wording import counted, format_number, quoted_names
from svm_desktop.results.advice import Advice
from svm_desktop.results.fit import Fit
from svm_desktop.results.group_results import group_summary
from svm_desktop.results.headline import score_text, training_score
from svm_desktop.results.scoring import Evaluation
from svm_desktop.results.significance import permutation_summary

# The metrics' own names are too long for the column.
_SHORT_TITLES = {"rejected": "Held-out rejected", "answered_accuracy": "Right if answered"}


@dataclass(frozen=True, eq=False)
class TrainingSummary:
    """`evaluation` is None where the rows are too few to hold any out.

    `searches` has one result for each candidate, with the winner first.
    """

    fit: Fit
    searches: tuple[SearchResult, ...] = ()
    evaluation: Evaluation | None = None
    probabilities: HeldOutProbabilities | None = None
    advice: tuple[Advice, ...] = ()
    permutation_test: PermutationTest | None = None

    @property
    def search(self) -> SearchResult | None:
        return self.searches[0] if self.searches else None

    def facts(self) -> dict[str, Any]:
        """Plain JSON: what is undefined or infinite is null."""
        project, model = self.fit.project, self.fit.model
        headline = model.task.metrics[0]
        facts = {
            "task": model.task.name,
            "rows": len(model.training_rows),
            "label": project.roles.label,
            "classes": model.classes.tolist(),
            "features": list(model.preparation.schema.unpacked),
            "left_out": self._left_out(),
            "steps": list(project.settings.steps),
            "selected": model.selected,
            "kernel": project.settings.kernel,
            **{name: _finite(value) for name, value in self._parameters().items()},
            "support_vectors": len(model.support),
            "converged": bool(model.converged),
            f"training_{headline}": training_score(self.fit),
            headline: None,
        }
        if self.evaluation is not None:
            facts |= _held_out_facts(self.evaluation) | self._decision_facts(self.evaluation)
        if self.search is not None:
            facts[f"optimistic_{headline}"] = self.search.mean_at_best(headline)
            facts["tuned_by"] = self.search.plan.score
        if self.probabilities is not None:
            facts |= self.probabilities.scores
        if self.permutation_test is not None:
            facts["p_value"] = self.permutation_test.p_value
        return facts | {"advice": self._advice_texts()}

    def lines(self) -> list[str]:
        pairs = [*self._model_pairs(), *self._score_pairs()]
        pairs += [("Advice", text) for text in self._advice_texts()]
        lines = ["", *(f"{name:<19}{text}" for name, text in pairs)]
        if self.evaluation is not None and len(self.fit.model.classes):
            lines += ["", *_class_lines(self.evaluation.held_out)]
        return lines

    def _decision_estimates(self, evaluation: Evaluation) -> list[Estimate]:
        held_out, conformal = evaluation.held_out, conformal_coverage(evaluation.held_out)
        found = found_class(self.fit.project.settings, self.fit.dataset)
        point = () if found is None else operating_point(held_out, found).estimates
        return [*point, *(conformal.estimates if conformal else ())]

    def _decision_facts(self, evaluation: Evaluation) -> dict[str, Any]:
        facts: dict[str, Any] = {}
        if (positive := class_to_find(self.fit.project.settings, self.fit.dataset)) is not None:
            facts |= {"positive": positive, "threshold": self.fit.model.rule.threshold}
        for each in self._decision_estimates(evaluation):
            facts[f"{each.name}_interval"] = list(map(_finite, each.interval))
            facts |= {} if each.name == "auc" else {each.name: _finite(each.value)}
        return facts

    def _decision_pairs(self, evaluation: Evaluation) -> list[tuple[str, str]]:
        settings, rule, pairs = self.fit.project.settings, self.fit.model.rule, []
        if (positive := class_to_find(settings, self.fit.dataset)) is not None:
            pairs.append(("Class to find", quoted_names([positive])))
        if (share := settings.least_share) is not None:
            noun = "specificity" if settings.min_sensitivity is None else "sensitivity"
            aim = f"for a {noun} of {format_wish(share)}; each fold chose its own"
            pairs.append(("Threshold", f"f = {format_number(rule.threshold)}, {aim}"))
        for each in self._decision_estimates(evaluation):
            if each.name == "coverage" and settings.confidence and rule.limits is not None:
                reach = f", or ± {format_number(rule.limits[0])}" * self.fit.model.task.is_numeric
                pairs.append(("Confidence", format_wish(settings.confidence) + reach))
            if each.name != "auc":
                title = _SHORT_TITLES.get(each.name, each.metric.title)
                pairs.append((title, f"{each.text} (95 % interval {each.interval_text})"))
        return pairs

    def _advice_texts(self) -> list[str]:
        return [f"{advice.text} {advice.instruction}".rstrip() for advice in self.advice]

    def _parameters(self) -> dict[str, float]:
        settings = self.fit.project.settings
        values = {name: getattr(settings, name) for name in settings.numbers_in_use}
        if "gamma" in values:
            values["gamma"] = self.fit.model.expansions.kernel.gamma
        return values

    def _left_out(self) -> dict[str, str]:
        project = self.fit.project
        roles = (project.roles.label, project.roles.group, *project.free_text)
        return {name: why for name, why in project.source.left_out.items() if name not in roles}

    def _model_pairs(self) -> list[tuple[str, str]]:
        project, model = self.fit.project, self.fit.model
        features = f"{project.feature_count:,}"
        for name, words in model.preparation.free_text.items():
            features += f", “{name}” as {counted(len(words.vocabulary), 'word')}"
        if left_out := [f"“{name}” ({why})" for name, why in self._left_out().items()]:
            features += f"; left out: {', '.join(left_out)}"
        numbers = [
            f"{NUMBERS[name].symbol} = {format_number(value)}"
            for name, value in self._parameters().items()
        ]
        state = "converged" if model.converged else "NOT converged"
        return [
            self._task_pair(),
            ("Features", features),
            *self._step_pairs(),
            ("Model", ", ".join([f"{KERNELS[project.settings.kernel].title} kernel", *numbers])),
            ("Support vectors", f"{len(model.support):,} of {len(model.training_rows):,}, {state}"),
        ]

    def _task_pair(self) -> tuple[str, str]:
        label, model = self.fit.project.roles.label, self.fit.model
        if label is None:
            return "Task", "novelty detection, with every row taken as normal"
        if not len(model.classes):
            target = self.fit.dataset.target[model.training_rows]
            low, high = format_number(target.min()), format_number(target.max())
            return "Target", f"“{label}”, a number from {low} to {high}"
        classes = counted(len(model.classes), "class", "classes")
        return "Label", f"“{label}”, {classes}: {quoted_names(model.classes)}"

    def _step_pairs(self) -> list[tuple[str, str]]:
        project, selected = self.fit.project, self.fit.model.selected
        pairs = [("Steps", ", then ".join(project.settings.steps))] * bool(project.settings.steps)
        if len(selected) < project.feature_count:
            pairs.append(("Selected", f"{len(selected):,}: {quoted_names(selected)}"))
        return pairs

    def _score_pairs(self) -> list[tuple[str, str]]:
        shown, headline = partial(score_text, self.fit.project), self.fit.model.task.metrics[0]
        pairs = [("On training rows", shown(headline, training_score(self.fit)))]
        if (search := self.search) is not None:
            sample = f", on a sample of {counted(search.rows, 'row')}" if search.is_sample else ""
            best = shown(search.plan.score, search.best_score)
            if note := weights_note(search):
                pairs.append(("Tuning", note))
                best += f" {search.metric.noun}"
            pairs += self._candidate_pairs()
            pairs.append(("Winning cell", f"{best}, optimistic{sample}"))
        if self.evaluation is None:
            return pairs
        held_out = self.evaluation.held_out
        interval = f"95 % interval {held_out.estimate.interval_text}"
        interval += f"; {self.evaluation.qualifier}" if self.evaluation.qualifier else ""
        if held_out.skill:
            pairs.append(("By guessing", shown(headline, held_out.guessing)))
        title = _SHORT_TITLES.get(headline, f"Held-out {held_out.metric.noun}")
        pairs += [
            ("Scored by", self.evaluation.method),
            (title, f"{shown(headline, held_out.score)} ({interval})"),
        ]
        scores = _scores(held_out) | (self.probabilities.scores if self.probabilities else {})
        pairs += [
            (METRICS[name].title, shown(name, value))
            for name, value in scores.items()
            if name != headline
        ]
        pairs += self._decision_pairs(self.evaluation)
        test = self.permutation_test
        remarks = {
            "Note": held_out.rank_note,
            "By group": group_summary(self.evaluation),
            "Significance": "" if test is None else permutation_summary(test, self.evaluation),
        }
        return pairs + [(name, text) for name, text in remarks.items() if text]

    def _candidate_pairs(self) -> list[tuple[str, str]]:
        if len(self.searches) < 2:
            return []
        texts = [
            f"{candidate_name(each.candidate)}: "
            + (each.failure if each.best is None else each.metric.format(each.best_score))
            for each in self.searches
        ]
        return [("Candidates", "each at its best cell, so optimistic"), *(("", t) for t in texts)]


def _scores(held_out: HeldOut) -> dict[str, float]:
    """A detector that met only normal rows has no score but its headline."""
    return held_out.scores if held_out.skill else {held_out.estimate.name: held_out.score}


def _held_out_facts(evaluation: Evaluation) -> dict[str, Any]:
    held_out, headline = evaluation.held_out, evaluation.held_out.estimate.name
    facts: dict[str, Any] = {name: _finite(value) for name, value in _scores(held_out).items()}
    facts[f"{headline}_interval"] = list(map(_finite, held_out.interval))
    if held_out.skill:
        facts[f"guessing_{headline}"] = held_out.guessing
    facts |= {"scored_by": evaluation.method, "scored_rows": held_out.row_count}
    if len(held_out.classes):
        facts["confusion"] = held_out.confusion.tolist()
    return facts | ({"auc_note": held_out.rank_note} if held_out.rank_note else {})


def _class_lines(held_out: HeldOut) -> list[str]:
    table = class_table(held_out)
    formats = {name: partial(format_measure, name) for name in CLASS_MEASURES}
    return table.to_string(index=False, formatters=formats, na_rep="–", col_space=12).splitlines()


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
