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
    format_number,
)
from svm_desktop.export.report.table import Facts, ReportTable, Tile
from svm_desktop.export.report.tasks.task import TaskReport
from svm_desktop.results.headline import score_text


class RegressionReport(TaskReport):
    kind = "regression"
    label_title = "Target"

    def purpose(self) -> str:
        return f"to predict “{self.label}”"

    def tiles(self, held_out: HeldOut) -> list[Tile]:
        r2, mae = format_score("r2", held_out.scores["r2"]), self._error(held_out.scores["mae"])
        return [
            (r2, "held-out R²", f"MAE {mae}"),
            (self._error(held_out.guessing), "by guessing", "always the training rows' mean"),
        ]

    def score_sentences(self, held_out: HeldOut) -> Iterator[str]:
        scores, line = held_out.scores, agreement(held_out)
        yield (
            f"The held-out root mean squared error (RMSE) was {self._error(held_out.score)} (95 % "
            f"interval {held_out.estimate.interval_text}), the mean absolute error "
            f"{self._error(scores['mae'])} and R² {format_score('r2', scores['r2'])}; always "
            f"guessing the training mean gave an RMSE of {self._error(held_out.guessing)}."
        )
        if not np.isnan(line.slope):
            yield (
                f"Predicted against measured values had a slope of {format_number(line.slope, 3)} "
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
        line = [str(self.label), *map(format_number, measures.values())]
        return ReportTable("Target", ["Column", *measures], [line])

    def model_sentences(self) -> Iterator[str]:
        if self.settings.scaling != "none":
            yield "The target was standardised for training, and C and ε refer to that scale."
        yield f"Errors of up to {self._error(tube_radius(self.model))} cost nothing in training."

    def model_facts(self) -> Facts:
        return [("Tube", f"± {self._error(tube_radius(self.model))} around the prediction")]

    def score_facts(self, held_out: HeldOut) -> Facts:
        line = agreement(held_out)
        if np.isnan(line.slope):
            return []
        return [
            ("Slope", f"{format_number(line.slope, 3)}, of predicted against measured"),
            ("Bias", f"{self._error(line.bias)}, the mean of predicted minus measured"),
        ]

    def _error(self, value: float) -> str:
        return score_text(self.fit.project, "rmse", value)
