"""What the report says of a model that predicts a number."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from svm_desktop.analysis.evaluation.agreement import agreement
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.picture.outputs import tube_radius
from svm_desktop.analysis.tasks.metrics import format_score
from svm_desktop.analysis.tasks.regression import Regression
from svm_desktop.contracts.wording import (
    typeset_number,
)
from svm_desktop.export.report.prose import with_interval
from svm_desktop.export.report.table import Facts, ReportTable, Tile
from svm_desktop.export.report.tasks.task import TaskReport
from svm_desktop.results.headline import score_text


class RegressionReport(TaskReport):
    kind = "regression"
    reference = "svr"
    label_title = "Target"

    def purpose(self) -> str:
        return f"to predict “{self.label}”"

    def outcome_sentences(self) -> Iterator[str]:
        target = self.fit.dataset.target[self.model.training_rows]
        own = Regression().restricted_to(target)[0]
        least, most, mean, deviation = map(
            typeset_number, (target.min(), target.max(), own.mean, own.deviation)
        )
        yield f"The target ranged from {least} to {most} (mean {mean}, SD {deviation})."

    def output(self) -> str:
        interval = ", with a conformal interval" * (self.model.rule.limits is not None)
        return f"A number in the unit of “{self.label}”{interval}."

    def metric_sentences(self, held_out: HeldOut) -> Iterator[str]:
        yield (
            "The measures were the root mean squared error (RMSE), the mean absolute error (MAE) "
            "and the coefficient of determination (R²), of all held-out predictions together."
        )

    def tiles(self, held_out: HeldOut) -> list[Tile]:
        r2, mae = format_score("r2", held_out.scores["r2"]), self._error(held_out.scores["mae"])
        return [
            (r2, "held-out R²", f"MAE {mae}"),
            (self._error(held_out.guessing), "by guessing", "always the training rows' mean"),
        ]

    def score_sentences(self, held_out: HeldOut) -> Iterator[str]:
        scores, line = held_out.scores, agreement(held_out)
        rmse = with_interval(self.fit.project, held_out.estimate, "95 % CI ")
        yield (
            f"The held-out RMSE was {rmse}, the MAE {self._error(scores['mae'])} and R² "
            f"{format_score('r2', scores['r2'])}; always predicting the training mean gave an "
            f"RMSE of {self._error(held_out.guessing)}."
        )
        if not np.isnan(line.slope):
            yield (
                f"Predicted against measured values had a slope of {typeset_number(line.slope, 3)} "
                f"and a bias (predicted minus measured) of {self._error(line.bias)}."
            )

    def data_table(self) -> ReportTable:
        target = self.fit.dataset.target[self.model.training_rows]
        own = Regression().restricted_to(target)[0]
        measures = {
            "Least": target.min(),
            "Median": np.median(target),
            "Greatest": target.max(),
            "Mean": own.mean,
            "Standard deviation": own.deviation,
        }
        line = [str(self.label), *map(typeset_number, measures.values())]
        return ReportTable("Target", ["Column", *measures], [line])

    def model_sentences(self) -> Iterator[str]:
        if self.settings.scaling != "none":
            yield "The target was standardised for training, and C and ε refer to that scale."
        radius = self._error(tube_radius(self.model))
        yield f"The ε-insensitive loss ignored errors of up to {radius}."

    def model_facts(self) -> Facts:
        return [("Tube", f"± {self._error(tube_radius(self.model))} around the prediction")]

    def more_scores(self, held_out: HeldOut) -> list[tuple[str, str, str]]:
        line = agreement(held_out)
        if np.isnan(line.slope):
            return []
        return [
            ("Slope", "Of predicted against measured values.", typeset_number(line.slope, 3)),
            ("Bias", "The mean of predicted minus measured.", self._error(line.bias)),
        ]

    def _error(self, value: float) -> str:
        return score_text(self.fit.project, "rmse", value)
