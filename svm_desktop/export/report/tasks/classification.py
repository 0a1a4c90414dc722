"""What the report says of a classifier."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from svm_desktop.analysis.evaluation.class_report import CLASS_MEASURES, class_table, format_measure
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks.classification import class_weights
from svm_desktop.analysis.tasks.metrics import format_share
from svm_desktop.contracts.wording import (
    format_number,
    format_percent,
    format_value,
    listed,
)
from svm_desktop.export.report.table import Facts, ReportTable, Tile, shortened
from svm_desktop.export.report.tasks.task import TaskReport
from svm_desktop.results.fit import Fit
from svm_desktop.results.scoring import Evaluation

_MOST_CONFUSED = 30


class ClassificationReport(TaskReport):
    kind = "classification"

    def purpose(self) -> str:
        return f"to predict “{self.label}” ({len(self.model.classes)} classes)"

    def tiles(self, held_out: HeldOut) -> list[Tile]:
        return [(format_percent(held_out.guessing), "by guessing", "always the largest class")]

    def score_sentences(self, held_out: HeldOut) -> Iterator[str]:
        balanced = format_share(held_out.scores["balanced_accuracy"])
        yield (
            f"Held-out accuracy was {held_out.estimate.text} (95 % Wilson interval "
            f"{held_out.estimate.interval_text}) and balanced accuracy {balanced}; always "
            f"guessing the largest class gave an accuracy of {format_percent(held_out.guessing)}."
        )
        if not held_out.rank_note and len(held_out.mixed_folds) > 1:
            yield "AUC and the curves were taken in each fold and averaged."

    def data_table(self) -> ReportTable:
        model, dataset, sizes = self.model, self.fit.dataset, self.fit.dataset.class_sizes
        vectors = np.bincount(dataset.target[model.support], minlength=len(sizes))
        classes = [
            [format_value(label), f"{size:,}", format_percent(size / sizes.sum()), f"{count:,}"]
            for label, size, count in zip(model.classes, sizes, vectors, strict=True)
        ]
        return ReportTable("Classes", ["Class", "Rows", "Share", "Support vectors"], classes)

    def model_sentences(self) -> Iterator[str]:
        if self.settings.class_weight is not None and not self.settings.hard_margin:
            yield f"C was weighted by class, {_weighting(self.fit)}."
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
            margin = format_number(2 / machine.weight_norm) if machine.weight_norm else "–"
            counts = [f"{len(machine.support) - bounded:,}", f"{bounded:,}"]
            lines.append(
                [model.machine_name(at), *counts, format_number(machine.intercept), margin]
            )
        header = ["Machine", "Free vectors", "Bounded vectors", "b", "Margin width"]
        return shortened(ReportTable("Machines", header, lines))

    def score_tables(self, evaluation: Evaluation) -> list[ReportTable]:
        classes = [
            [
                line["class"],
                f"{line['rows']:,}",
                *(format_measure(name, line[name]) for name in CLASS_MEASURES),
            ]
            for line in class_table(evaluation.held_out).to_dict("records")
        ]
        header = ["Class", "Rows", *map(str.capitalize, CLASS_MEASURES)]
        return [ReportTable("By class", header, classes)]

    def confusion_rows(self, held_out: HeldOut) -> list[tuple[str, list[tuple[int, float]]]]:
        """Each true class with its counts and their shares. Too many classes to read give none."""
        matrix = held_out.confusion
        if len(matrix) > _MOST_CONFUSED:
            return []
        shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
        return [
            (format_value(label), list(zip(counts.tolist(), parts.tolist(), strict=True)))
            for label, counts, parts in zip(held_out.classes, matrix, shares, strict=True)
        ]


def _weighting(fit: Fit) -> str:
    if not isinstance(fit.model.settings.class_weight, Mapping):
        return "in inverse proportion to class size"
    weights = zip(
        fit.model.classes,
        class_weights(fit.model.settings, fit.dataset.classes, fit.dataset.target),
        strict=True,
    )
    return listed([f"{format_number(by)} for “{format_value(name)}”" for name, by in weights])


def _multiclass_form(fit: Fit) -> str:
    strategy = fit.model.strategy
    machines = f"by {len(strategy.sides)} two-class machines"
    if strategy.name == "ovo":
        return f"one against one {machines}, with tied votes going to the largest summed f"
    if strategy.name == "ovr":
        return f"one against the rest {machines}, of which the largest f decides"
    last = format_value(fit.model.classes[-1 if strategy.last is None else strategy.last])
    return f"one against the rest {machines}, with “{last}” taking whatever none of them claims"
