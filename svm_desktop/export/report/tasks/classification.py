"""What the report says of a classifier."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from svm_desktop.analysis.evaluation.class_report import CLASS_MEASURES, class_table, format_measure
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.evaluation.operating_point import OperatingPoint, operating_point
from svm_desktop.analysis.tasks.classification import class_weights
from svm_desktop.analysis.tasks.estimates import Estimate
from svm_desktop.analysis.tasks.metrics import format_share
from svm_desktop.analysis.wishes import format_wish, found_class
from svm_desktop.contracts.wording import (
    format_percent,
    format_value,
    label_texts,
    listed,
    typeset_number,
)
from svm_desktop.export.report.prose import with_interval
from svm_desktop.export.report.table import Facts, ReportTable, Tile, shortened
from svm_desktop.export.report.tasks.task import TaskReport
from svm_desktop.results.fit import Fit
from svm_desktop.results.scoring import Evaluation

_MOST_CONFUSED, _MOST_LISTED = 30, 8
_PREVALENCES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


class ClassificationReport(TaskReport):
    kind = "classification"
    reference = "svc"

    def purpose(self) -> str:
        return f"to predict “{self.label}”"

    def outcome_sentences(self) -> Iterator[str]:
        sizes, names = self.fit.dataset.class_sizes, label_texts(self.model.classes.tolist())
        if len(sizes) > _MOST_LISTED:
            yield f"There were {len(sizes):,} classes, of {sizes.min():,} to {sizes.max():,} each."
            return
        each = [
            f"“{name}” (n = {size:,}; {format_percent(size / sizes.sum())})"
            for name, size in zip(names, sizes, strict=True)
        ]
        yield f"The classes were {listed(each)}."
        if (code := found_class(self.settings, self.fit.dataset)) is not None:
            yield f"“{names[code]}” was the positive class."

    def output(self) -> str:
        parts = ["A class", "its decision value"]
        parts += ["probabilities"] * (self.model.calibration is not None)
        parts += ["a conformal set"] * (self.model.rule.limits is not None)
        return f"{listed(parts)}." + " See Methods, Decision threshold." * self._is_binary

    def imbalance(self) -> str:
        if self.settings.class_weight is None or self.settings.hard_margin:
            return "The classes were neither weighted nor resampled."
        return f"C was weighted by class, {_weighting(self.fit)}; the classes were not resampled."

    def tiles(self, held_out: HeldOut) -> list[Tile]:
        tiles = [(format_percent(held_out.guessing), "by guessing", "always the largest class")]
        if (point := self._point(held_out)) is not None:
            code = found_class(self.settings, held_out.plan.dataset) or 0
            name = label_texts(held_out.classes.tolist())[code]
            shown = {
                f"sensitivity for “{name}”": point.sensitivity,
                "specificity": point.specificity,
                "AUC": point.auc,
            }
            tiles[:0] = [(e.text, noun, f"95 % CI {e.interval_text}") for noun, e in shown.items()]
        return tiles

    def estimates(self, held_out: HeldOut) -> list[Estimate]:
        point = self._point(held_out)
        found = [*(point.estimates if point else ()), held_out.estimate]
        return [each for each in found if each.name != "auc" or not np.isnan(each.value)]

    def metric_sentences(self, held_out: HeldOut) -> Iterator[str]:
        measures = ["accuracy", "balanced accuracy"]
        if self._is_binary:
            measures[:0] = ["sensitivity", "specificity", "the predictive values (PPV and NPV)"]
        auc = "the area under the receiver operating characteristic curve (AUC)"
        yield f"The measures were {listed([*measures, auc])}."
        if len(held_out.mixed_folds) > 1:
            yield "The AUC was averaged over the folds; other measures pooled their predictions."

    def score_sentences(self, held_out: HeldOut) -> Iterator[str]:
        shown = partial(with_interval, self.fit.project)
        if (point := self._point(held_out)) is not None:
            yield (
                f"Held-out sensitivity was {shown(point.sensitivity, '95 % CI ')}, specificity "
                f"{shown(point.specificity)} and the AUC {shown(point.auc)}."
            )
            aimed = point.specificity if self.settings.min_specificity else point.sensitivity
            if held_out.has_threshold and aimed.value < (wish := self.settings.least_share or 0):
                yield f"The {aimed.name} fell short of the {format_wish(wish)} that was aimed for."
            yield (
                f"At the held-out prevalence of {format_percent(point.prevalence)}, the PPV was "
                f"{shown(point.ppv)} and the NPV {shown(point.npv)}."
            )
        balanced = format_share(held_out.scores["balanced_accuracy"])
        yield (
            f"Held-out accuracy was {shown(held_out.estimate, '' if point else '95 % CI ')} and "
            f"balanced accuracy {balanced}; always predicting the largest class gave an accuracy "
            f"of {format_percent(held_out.guessing)}."
        )
        if held_out.has_threshold:
            yield f"At the default threshold, accuracy was {held_out.undecided.estimate.text}."

    @property
    def _is_binary(self) -> bool:
        return len(self.model.classes) == 2

    def _point(self, held_out: HeldOut) -> OperatingPoint | None:
        code = found_class(self.settings, held_out.plan.dataset)
        return None if code is None else operating_point(held_out, code)

    def data_table(self) -> ReportTable:
        model, dataset, sizes = self.model, self.fit.dataset, self.fit.dataset.class_sizes
        vectors = np.bincount(dataset.target[model.support], minlength=len(sizes))
        classes = [
            [name, f"{size:,}", format_percent(size / sizes.sum()), f"{count:,}"]
            for name, size, count in zip(
                label_texts(model.classes.tolist()), sizes, vectors, strict=True
            )
        ]
        return ReportTable("Classes", ["Class", "Rows", "Share", "Support vectors"], classes)

    def model_sentences(self) -> Iterator[str]:
        yield self.imbalance()
        if len(self.model.classes) > 2:
            yield f"Classes were separated {_multiclass_form(self.fit)}."

    def model_facts(self) -> Facts:
        facts = []
        if self.settings.class_weight is not None:
            facts.append(("Class weights", _weighting(self.fit)))
        if len(self.model.classes) > 2:
            facts.append(("Classes", _multiclass_form(self.fit)))
        return facts

    def machine_table(self) -> ReportTable:
        model, lines = self.model, []
        for at, machine in enumerate(model.expansions.machines):
            bounded = int(machine.bounded.sum())
            margin = typeset_number(2 / machine.weight_norm) if machine.weight_norm else "–"
            counts = [f"{len(machine.support) - bounded:,}", f"{bounded:,}"]
            lines.append(
                [model.machine_name(at), *counts, typeset_number(machine.intercept), margin]
            )
        header = ["Machine", "Free vectors", "Bounded vectors", "b", "Margin width"]
        return shortened(ReportTable("Machines", header, lines))

    def score_tables(self, evaluation: Evaluation) -> list[ReportTable]:
        held_out = evaluation.held_out
        lines = class_table(held_out).to_dict("records")
        classes = [
            [
                name,
                f"{line['rows']:,}",
                *(format_measure(name, line[name]) for name in CLASS_MEASURES),
            ]
            for name, line in zip(label_texts(held_out.classes.tolist()), lines, strict=True)
        ]
        header = ["Class", "Rows", *map(str.capitalize, CLASS_MEASURES)]
        return [ReportTable("By class", header, classes), *self._by_prevalence(held_out)]

    def _by_prevalence(self, held_out: HeldOut) -> Iterator[ReportTable]:
        if not held_out.has_threshold or (point := self._point(held_out)) is None:
            return
        shown = partial(with_interval, self.fit.project)
        restated = {share: point.at_prevalence(share) for share in _PREVALENCES}
        yield ReportTable(
            "Predictive values at other prevalences",
            ["Prevalence", "PPV (95 % CI)", "NPV (95 % CI)"],
            [[format_wish(share), shown(at.ppv), shown(at.npv)] for share, at in restated.items()],
            note="By Bayes' rule, assuming that sensitivity and specificity stay as they are. "
            "Their CIs are combined on the log likelihood ratio (the MOVER method).",
        )

    def confusion_rows(self, held_out: HeldOut) -> list[tuple[str, list[tuple[int, float]]]]:
        """Each true class with its counts and their shares. Too many classes to read give none."""
        matrix = held_out.confusion
        if len(matrix) > _MOST_CONFUSED:
            return []
        shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
        return [
            (name, list(zip(counts.tolist(), parts.tolist(), strict=True)))
            for name, counts, parts in zip(
                label_texts(held_out.classes.tolist()), matrix, shares, strict=True
            )
        ]


def _weighting(fit: Fit) -> str:
    if not isinstance(fit.model.settings.class_weight, Mapping):
        return "in inverse proportion to class size"
    weights = zip(
        fit.model.classes,
        class_weights(fit.model.settings, fit.dataset.classes, fit.dataset.target),
        strict=True,
    )
    return listed([f"{typeset_number(by)} for “{format_value(name)}”" for name, by in weights])


def _multiclass_form(fit: Fit) -> str:
    strategy = fit.model.strategy
    machines = f"by {len(strategy.sides)} two-class machines"
    if strategy.name == "ovo":
        return f"one against one {machines}, with tied votes going to the largest summed f"
    if strategy.name == "ovr":
        return f"one against the rest {machines}, of which the largest f decides"
    last = format_value(fit.model.classes[-1 if strategy.last is None else strategy.last])
    return f"one against the rest {machines}, with “{last}” taking whatever none of them claims"
