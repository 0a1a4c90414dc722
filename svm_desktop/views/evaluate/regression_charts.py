"""Held-out predictions of a number against its measured values, and their residuals."""

from __future__ import annotations

import numpy as np

from svm_desktop.analysis.evaluation.agreement import agreement
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.wording import typeset_number
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.evaluate.row_chart import Guide, Points, RowChart, padded
from svm_desktop.views.theme import Appearance

_MOST_RUNS, _FEWEST_IN_A_RUN = 12, 12
_MOST_COLUMNS_OFFERED = 50

Against = tuple[str, str]
"""("predicted", ""), ("measured", ""), ("row", "") or ("column", its name)."""


class _RegressionChart(RowChart):
    def describe(self, held_out: HeldOut, entry: int) -> str:
        measured, predicted = held_out.target[entry], held_out.predicted[entry]
        return (
            f"measured {typeset_number(measured)}, predicted {typeset_number(predicted)} when held "
            f"out; residual {typeset_number(measured - predicted, 3)}"
        )

    def _points(
        self, held_out: HeldOut, positions: Floats, ranges: Floats, guides: list[Guide]
    ) -> Points:
        errors = np.abs(held_out.target - held_out.predicted)
        colours = np.zeros(len(errors), dtype=np.intp)
        return Points(positions, colours, errors, tuple(ranges.tolist()), tuple(guides))


class PredictedChart(_RegressionChart):
    caption = (
        "Each point is a held-out row. Perfect predictions would lie on the diagonal; "
        "the trend is the least-squares fit of predicted to measured."
    )

    def __init__(self, appearance: Appearance) -> None:
        super().__init__("Predicted against measured", appearance)

    def points_of(self, evaluation: Evaluation) -> Points:
        held_out, name = evaluation.held_out, evaluation.fit.project.roles.label
        self.set_titles(f"measured {name}", f"predicted {name}")
        positions, line = (
            np.column_stack([held_out.target, held_out.predicted]),
            agreement(held_out),
        )
        ends = np.array(padded(positions))
        guides = [Guide("perfect prediction", np.column_stack([ends, ends]))]
        if not np.isnan(line.slope):
            across = np.array([held_out.target.min(), held_out.target.max()])
            fitted = np.column_stack([across, line.intercept + line.slope * across])
            guides.append(Guide(f"trend, slope {typeset_number(line.slope, 3)}", fitted, True))
        return self._points(held_out, positions, np.tile(ends, 2), guides)


class ResidualChart(_RegressionChart):
    caption = (
        "A residual is the measured value less its held-out prediction. A running mean that "
        "strays from 0 shows what the model misses."
    )

    def __init__(self, appearance: Appearance) -> None:
        super().__init__("Residuals", appearance)
        self.against: Against = ("predicted", "")

    @staticmethod
    def choices(evaluation: Evaluation) -> dict[Against, str]:
        """What the residuals can be drawn against, and the title of each."""
        test_rows = evaluation.held_out.plan.test_rows
        columns = test_rows.features.schema.numeric
        return {
            ("predicted", ""): "predicted value",
            ("measured", ""): "measured value",
            ("row", ""): "row" if test_rows.order is None else f"place in {test_rows.order.title}",
            **{("column", c): c for c in columns if len(columns) <= _MOST_COLUMNS_OFFERED},
        }

    def points_of(self, evaluation: Evaluation) -> Points:
        held_out = evaluation.held_out
        self.set_titles(self.choices(evaluation)[self.against], "residual: measured − predicted")
        across, residuals = self._across(evaluation), held_out.target - held_out.predicted
        known = ~np.isnan(across)
        positions = np.column_stack([across, np.where(known, residuals, np.nan)])
        ends, reach = padded(across[known] if known.any() else np.zeros(1)), np.abs(residuals).max()
        guides = [Guide("no error", np.column_stack([ends, (0, 0)]))]
        if len(means := _running_mean(positions[known])) > 2:
            guides.append(Guide("running mean", means, True))
        ranges = np.array([*ends, *padded(np.array([-reach, reach]))])
        return self._points(held_out, positions, ranges, guides)

    def _across(self, evaluation: Evaluation) -> Floats:
        held_out = evaluation.held_out
        (kind, column), test_rows = self.against, held_out.plan.test_rows
        if kind == "column":
            features = test_rows.features
            return features.numbers[held_out.rows, features.schema.numeric.index(column)]
        if kind == "row":
            if test_rows.order is not None:
                return (test_rows.order.ranks[held_out.rows] + 1).astype(float)
            rows = held_out.rows
            ids = rows if held_out.plan.separate else evaluation.fit.project.ids[rows]
            return (ids + 1).astype(float)
        return held_out.predicted if kind == "predicted" else held_out.target


def _running_mean(positions: Floats) -> Floats:
    """The centres of runs of about equally many points. Equal values stay in one run."""
    count = min(len(positions) // _FEWEST_IN_A_RUN, _MOST_RUNS)
    across = positions[:, 0]
    if not count:
        return positions[:0]
    cuts = np.quantile(across, np.linspace(0, 1, count + 1)[1:-1])
    runs = np.searchsorted(cuts, across)
    return np.array([positions[runs == run].mean(axis=0) for run in np.unique(runs)])
