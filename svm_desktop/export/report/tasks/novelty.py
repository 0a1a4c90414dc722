"""What the report says of a detector of the unusual."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks.estimates import Estimate
from svm_desktop.analysis.tasks.metrics import format_score, format_share
from svm_desktop.contracts.column_format import column_texts
from svm_desktop.contracts.wording import (
    format_value,
)
from svm_desktop.export.report.table import Facts, ReportTable, Tile
from svm_desktop.export.report.tasks.task import TaskReport
from svm_desktop.results.detections import detection_table
from svm_desktop.results.scoring import Evaluation

_MOST_UNUSUAL = 10


class NoveltyReport(TaskReport):
    kind = "novelty detection"
    reference = "one_class"
    regulariser = "ν"
    weighed = "bound on α"

    @property
    def activity(self) -> str:
        normal = self.settings.normal_class
        unlike = "unusual rows" if normal is None else f"rows unlike “{format_value(normal)}”"
        return f"Detecting {unlike}"

    @property
    def headline_name(self) -> str:
        return "share of normal rows rejected"

    def purpose(self) -> str:
        if (normal := self.settings.normal_class) is None:
            return "to learn what is normal"
        return f"to learn the class “{format_value(normal)}” of “{self.label}” as normal"

    def outcome_sentences(self) -> Iterator[str]:
        if self.settings.normal_class is None:
            yield "Every training observation was taken to be normal."

    def output(self) -> str:
        return "Normal where the decision value f is positive, and otherwise unusual."

    def estimates(self, held_out: HeldOut) -> list[Estimate]:
        names = ("rejected", "caught", "novelty_auc")
        return [held_out.estimate_of(name) for name in names if not np.isnan(held_out.scores[name])]

    def metric_sentences(self, held_out: HeldOut) -> Iterator[str]:
        yield "False alarms were measured as the share of held-out normal observations rejected."
        if not np.isnan(held_out.scores["caught"]):
            yield "Detection was measured as the share of observations of other classes caught."
        if held_out.skill is not None:
            by_fold = ", averaged over the folds," * (len(held_out.mixed_folds) > 1)
            yield (
                f"The area under the receiver operating characteristic curve (AUC){by_fold} "
                "measured how well the decision value separates the two."
            )

    def baseline_sentences(self) -> Iterator[str]:
        yield "A baseline was set to reject the share ν of its training observations."

    def tiles(self, held_out: HeldOut) -> list[Tile]:
        if np.isnan(held_out.scores["caught"]):
            return [(format_share(self.settings.nu), "asked for by ν", "no other class to catch")]
        caught, auc = held_out.estimate_of("caught"), held_out.scores["novelty_auc"]
        remark = f"95 % CI {caught.interval_text}; AUC {format_score('novelty_auc', auc)}"
        return [(caught.text, "of other rows caught", remark)]

    def score_sentences(self, held_out: HeldOut) -> Iterator[str]:
        if not np.isnan(held_out.score):
            yield (
                f"Of held-out normal observations, {held_out.estimate.text} were rejected (95 % "
                f"CI {held_out.estimate.interval_text})."
            )
        if np.isnan(held_out.scores["caught"]):
            yield "None of another class was tested, so it is not known what the detector catches."
            return
        caught = held_out.estimate_of("caught")
        yield f"Of those of other classes, {caught.text} were caught ({caught.interval_text})."
        if (auc := held_out.skill) is not None:
            yield f"The AUC was {auc.text} ({auc.interval_text})."

    def data_table(self) -> ReportTable:
        fit, trained = self.fit, self.model.training_rows
        f = self.model.outputs(fit.x[trained])[:, 0] if fit.rows is None else fit.rows.f[trained]
        lowest = [at for at in f.argsort(kind="stable")[:_MOST_UNUSUAL] if f[at] < 0]
        numbered = zip(fit.project.ids[trained[lowest]] + 1, column_texts(f[lowest]), strict=True)
        lines = [[f"{number:,}", text] for number, text in numbered]
        return ReportTable("The most unusual training rows", ["Row", "f (not held out)"], lines)

    def model_facts(self) -> Facts:
        normal = self.settings.normal_class
        return [("Normal", "every row" if normal is None else format_value(normal))]

    def score_tables(self, evaluation: Evaluation) -> list[ReportTable]:
        lines = [
            [name, f"{rows:,}", f"{unusual:,}", format_share(share), format_score("auc", auc)]
            for name, rows, unusual, share, auc in detection_table(evaluation).to_numpy().tolist()
        ]
        header = ["Class", "Rows", "Called unusual", "Share", "AUC against normal"]
        return [ReportTable("By class", header, lines)] * (len(lines) > 1)
