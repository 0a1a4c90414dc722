"""A trained classifier, from the user's own columns to the user's own labels."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import InputError, UnseenCategoryWarning
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import counted, format_value, quoted_names
from svm_desktop.data.features import read_features
from svm_desktop.data.preprocessing import Preprocessor
from svm_desktop.solver import Calibration, KernelExpansions, MulticlassStrategy

_VALUES_AT_ONCE = 8_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """`training_rows` are the positions, in the table given, of the rows that had a label."""

    settings: Settings
    classes: np.ndarray
    preprocessor: Preprocessor
    expansions: KernelExpansions
    training_rows: Ints
    calibration: Calibration | None = None

    def __repr__(self) -> str:
        vectors = counted(len(self.support), "support vector")
        state = "" if self.converged else ", not converged"
        return f"<Model: {self.settings.kernel}, {len(self.classes)} classes, {vectors}{state}>"

    @property
    def converged(self) -> bool:
        return self.expansions.converged

    @property
    def support(self) -> Ints:
        """Positions of the support vectors in the table that was trained on."""
        return self.training_rows[self.expansions.support]

    @property
    def dual_coef(self) -> Floats:
        """αᵢyᵢ for each of `support`. With more than two classes, one row per machine."""
        machines = self.expansions.machines
        coef = np.zeros((len(machines), len(self.expansions.support)))
        for row, machine, places in zip(coef, machines, self.expansions.places, strict=True):
            row[places] = machine.coef
        return coef[0] if len(self.classes) == 2 else coef

    @property
    def intercept(self) -> float | Floats:
        """b. With more than two classes, one per machine."""
        intercepts = np.array([machine.intercept for machine in self.expansions.machines])
        return float(intercepts[0]) if len(self.classes) == 2 else intercepts

    def predict(self, X: Any) -> np.ndarray:
        """One of the training labels for each row."""
        return self.classes[self.classify(self.encode(X))]

    def decision_function(self, X: Any) -> Floats:
        """Two classes: (n,), positive for `classes[1]`. More: (n, classes), largest wins."""
        x = self.encode(X)
        if len(self.classes) == 2:
            return self.expansions.values(x)[:, 0]
        return self.scores(x)

    def predict_proba(self, X: Any) -> Floats:
        """(n, classes), each row summing to 1. The likeliest class need not be `predict`'s."""
        return self.probabilities(self.encode(X))

    # What follows serves the app and is not part of the scripting interface.

    @cached_property
    def strategy(self) -> MulticlassStrategy:
        return strategy_for(self.settings, self.classes)

    def encode(self, table: Any) -> Floats:
        """Rows as the machines see them: matched by name, filled, encoded and scaled."""
        schema = self.preprocessor.schema
        features = read_features(table, schema)
        unseen = self.preprocessor.unseen(features)
        if unseen.any():
            columns = quoted_names(np.array(schema.text)[unseen.any(axis=0)])
            rows = counted(int(unseen.any(axis=1).sum()), "row")
            warnings.warn(
                f"{columns}: training never saw the category of {rows}, "
                "so the prediction there rests on the other columns.",
                UnseenCategoryWarning,
                stacklevel=3,
            )
        return self.preprocessor.transform(features)

    def classify(self, x: Floats, progress: Progress = SILENT) -> Ints:
        """Class codes of encoded rows."""
        codes = np.empty(len(x), dtype=np.intp)
        for rows, values in self._values_in_batches(x, progress):
            codes[rows] = self.strategy.classify(values)
        return codes

    def scores(self, x: Floats, progress: Progress = SILENT) -> Floats:
        """(rows, classes) of encoded rows, largest for the predicted class."""
        scores = np.empty((len(x), len(self.classes)))
        for rows, values in self._values_in_batches(x, progress):
            scores[rows] = self.strategy.scores(values)
        return scores

    def probabilities(self, x: Floats, progress: Progress = SILENT) -> Floats:
        """(rows, classes) of encoded rows."""
        if self.calibration is None:
            raise InputError("This model has no probabilities; train it with probability=True.")
        shares = np.empty((len(x), len(self.classes)))
        for rows, values in self._values_in_batches(x, progress):
            shares[rows] = self.calibration.probabilities(self.strategy, values, progress)
        return shares

    def _values_in_batches(self, x: Floats, progress: Progress) -> Iterator[tuple[slice, Floats]]:
        for rows in self.batches(len(x)):
            step = progress.part(rows.start / len(x), rows.stop / len(x))
            yield rows, self.expansions.values(x[rows], step)

    def batches(self, row_count: int) -> list[slice]:
        """Runs of rows whose decision values, one per machine, fit in modest memory."""
        size = max(1, _VALUES_AT_ONCE // len(self.expansions.machines))
        return [slice(start, min(start + size, row_count)) for start in range(0, row_count, size)]

    def machine_name(self, machine: int) -> str:
        """The class with positive f comes first."""
        positive, negative = self.strategy.sides[machine]
        other = "the rest" if negative is None else format_value(self.classes[negative])
        return f"{format_value(self.classes[positive])} vs {other}"


def strategy_for(settings: Settings, classes: np.ndarray) -> MulticlassStrategy:
    codes = {format_value(label): code for code, label in enumerate(classes)}
    last = None if settings.last_class is None else codes.get(format_value(settings.last_class))
    return MulticlassStrategy(settings.multiclass, len(classes), last)
