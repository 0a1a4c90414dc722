"""The steps that run along each unbroken stretch of the axis: savgol and baseline."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np

from svm_desktop.analysis.preparation.axis import AxisStep, axis_of
from svm_desktop.analysis.preparation.cache import SLOW_RESULTS, digest
from svm_desktop.analysis.preparation.steps import Training, check_columns
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import InputError, StepError
from svm_desktop.contracts.steps import Step, make_step
from svm_desktop.contracts.wording import counted, format_value
from svm_desktop.data.features import Features, Schema
from svm_desktop.data.spectra import stretches_between

FEWEST_FOR_BASELINE = 4


@dataclass(frozen=True, eq=False)
class StretchFilter(AxisStep):
    """`breaks` are the places among the `columns` at which a new stretch begins."""

    breaks: Ints

    @property
    def stretches(self) -> list[slice]:
        return stretches_between(self.breaks, len(self.columns))

    def output_schema(self, schema: Schema) -> Schema:
        check_columns(all(part.start < part.stop for part in self.stretches))
        return super().output_schema(schema)


@dataclass(frozen=True, eq=False)
class SavitzkyGolay(StretchFilter):
    name: ClassVar[str] = "savgol"
    is_linear: ClassVar[bool] = True

    window: int
    order: int
    derivative: int

    def window_and_order(self, length: int) -> tuple[int, int]:
        """In a stretch that is too short: the longest odd window, and an order that fits it."""
        window = self.window if self.window <= length else length - 1 + length % 2
        return window, min(self.order, window - 1)

    def filtered(self, stretch: Floats) -> Floats:
        from scipy.signal import savgol_filter  # Slow to load.

        if self.derivative:  # A flat row must give exactly 0, or `snv` would magnify the rounding.
            stretch = stretch * (np.ptp(stretch, axis=1, keepdims=True) > 0)
        window, order = self.window_and_order(stretch.shape[1])
        rows = savgol_filter(stretch, window, order, self.derivative, mode="nearest")
        if half := window // 2:
            ends = _end_weights(window, order, self.derivative)
            rows[:, :half] = stretch[:, :window] @ ends[:, :half]
            rows[:, -half:] = stretch[:, -window:] @ ends[:, -half:]
        return rows

    def apply(self, rows: Floats) -> Floats:
        for part in self.stretches:
            rows[:, part] = self.filtered(rows[:, part])
        return rows

    def output_schema(self, schema: Schema) -> Schema:
        make_step(self.name, window=self.window, order=self.order, derivative=self.derivative)
        return super().output_schema(schema)


@lru_cache(maxsize=8)
def _end_weights(window: int, order: int, derivative: int) -> Floats:
    """The polynomial fit at the ends (mode "interp") as a matrix, which is quicker to apply."""
    from scipy.signal import savgol_filter

    return savgol_filter(np.eye(window), window, order, derivative)


@dataclass(frozen=True, eq=False)
class BaselineRemoval(StretchFilter):
    """A stretch that is too short for a baseline, or flat, is its own baseline."""

    name: ClassVar[str] = "baseline"
    is_slow: ClassVar[bool] = True

    smoothness: float

    def apply(self, rows: Floats) -> Floats:
        for part in self.stretches:
            for row in rows[:, part]:
                key = self.name, self.smoothness, digest(row)
                if (baseline := SLOW_RESULTS.get(key)) is None:
                    baseline = self._baseline(row)
                    SLOW_RESULTS.put(key, baseline, baseline.nbytes)
                row -= baseline
        return rows

    def _baseline(self, row: Floats) -> Floats:
        from pybaselines import Baseline  # Slow to load.

        if len(row) < FEWEST_FOR_BASELINE or row.min() == row.max():
            return row.copy()
        # It says so when it has converged early, and advises on settings that users do not have.
        warnings.filterwarnings("ignore", "almost all baseline points", module="pybaselines")
        try:
            return Baseline().arpls(row, lam=self.smoothness)[0]
        except (np.linalg.LinAlgError, ValueError) as error:
            raise InputError(
                "The step “baseline” finds no baseline with a smoothness of "
                f"{format_value(self.smoothness)}; choose one between 100 and 1e9."
            ) from error


def fit_savgol(step: Step, x: Features, training: Training) -> SavitzkyGolay:
    axis = axis_of(x, training, step, fewest=3)
    fitted = SavitzkyGolay(
        axis.columns, axis.breaks, step["window"], step["order"], step["derivative"]
    )
    lengths = [part.stop - part.start for part in axis.stretches]
    if fitted.window_and_order(max(lengths))[1] < fitted.derivative:
        raise StepError(
            f"The step “savgol” cannot take derivative {fitted.derivative} of "
            f"{counted(max(lengths), 'point')} in a row; keep a wider range of the spectrum.",
            step.text,
        )
    if (shortest := min(lengths)) < fitted.window:
        window, order = fitted.window_and_order(shortest)
        where = "a stretch of the spectrum" if len(lengths) > 1 else "the spectrum"
        lowered = f" and order {order}" if order < fitted.order else ""
        training.notes.append(
            f"The window of “savgol”, {fitted.window}, is longer than {where} with "
            f"{counted(shortest, 'point')}, so a window of {window}{lowered} is used there."
        )
    return fitted


def fit_baseline(step: Step, x: Features, training: Training) -> BaselineRemoval:
    axis = axis_of(x, training, step, fewest=FEWEST_FOR_BASELINE)
    if (shortest := min(part.stop - part.start for part in axis.stretches)) < FEWEST_FOR_BASELINE:
        training.notes.append(
            f"A stretch of the spectrum with {counted(shortest, 'point')} is too short for "
            "“baseline”, and becomes 0."
        )
    return BaselineRemoval(axis.columns, axis.breaks, step["smoothness"])
