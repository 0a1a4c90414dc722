"""A trained model, from the user's own columns to the user's own labels or numbers."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from svm_desktop.analysis.decision_rule import DecisionRule, HeldOutOutputs, decision_rule
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.analysis.tasks.classification import strategy_for
from svm_desktop.analysis.tasks.task import Task
from svm_desktop.contracts.arrays import Bools, Floats, Ints, Matrix
from svm_desktop.contracts.errors import InputError, PreparationWarning, UnseenCategoryWarning
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import counted, format_value, quoted_names
from svm_desktop.data.features import read_features
from svm_desktop.solver import Calibration, KernelExpansions, MulticlassStrategy

_VALUES_AT_ONCE, _CELLS_AT_ONCE = 8_000_000, 2_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """`training_rows` are the positions, in the table given, of the rows that it learned from.

    The threshold and the conformal answers that the settings ask for come from `held_out`.
    """

    settings: Settings
    task: Task
    preparation: Preparation
    expansions: KernelExpansions
    training_rows: Ints
    calibration: Calibration | None = None
    held_out: HeldOutOutputs | None = None

    def __repr__(self) -> str:
        vectors = counted(len(self.support), "support vector")
        state = "" if self.converged else ", not converged"
        task = f"{len(self.classes)} classes" if self.settings.has_classes else self.task.name
        return f"<Model: {self.settings.kernel}, {task}, {vectors}{state}>"

    @property
    def classes(self) -> np.ndarray:
        """In sorted order. Regression and novelty detection have none."""
        return self.task.classes

    @property
    def converged(self) -> bool:
        return self.expansions.converged

    @property
    def support(self) -> Ints:
        """Positions of the support vectors in the table that was trained on."""
        return self.training_rows[self.expansions.support]

    @property
    def dual_coef(self) -> Floats:
        """β for each of `support`, in f(x) = Σ βᵢK(xᵢ, x) + b; one row per machine if several.

        For classes β is αy. In regression f is the standardised target, unless nothing is scaled.
        """
        machines = self.expansions.machines
        coef = np.zeros((len(machines), len(self.expansions.support)))
        for row, machine, places in zip(coef, machines, self.expansions.places, strict=True):
            row[places] = machine.coef
        return coef[0] if len(coef) == 1 else coef

    @property
    def intercept(self) -> float | Floats:
        """b, less any threshold. With more than two classes, one per machine."""
        intercepts = self.expansions.intercepts - self.rule.threshold
        return float(intercepts[0]) if len(intercepts) == 1 else intercepts

    @property
    def selected(self) -> list[str] | list[int]:
        """The columns of X that the steps keep: their names or, for a bare array, positions."""
        schema, names = self.preparation.schema, self.preparation.selected
        if schema.named:
            return list(names)
        kept = set(names)
        return [at for at, name in enumerate(schema.unpacked) if name in kept]

    def predict(self, X: Any) -> np.ndarray:
        """For each row: a training label, a number in the target's unit, or 1 for normal and −1
        for unusual."""
        return self.task.decode(self.predictions(self.encode(X)))

    def decision_function(self, X: Any) -> Floats:
        """Two classes: (n,), positive for `classes[1]`. More: (n, classes), largest wins.

        Regression: the prediction. Novelty: (n,), positive inside the region of normal rows.
        """
        outputs = self.outputs(self.encode(X))
        return np.ascontiguousarray(outputs[:, -1]) if outputs.shape[1] <= 2 else outputs

    def predict_proba(self, X: Any) -> Floats:
        """(n, classes), each row summing to 1. The likeliest class need not be `predict`'s."""
        return self.probabilities(self.encode(X))

    def predict_set(self, X: Any) -> Bools:
        """(n, classes): the candidates, which hold the true class as often as `confidence` says."""
        self._check_conformal(self.settings.has_classes, "predict_interval")
        return self.rule.sets(self.undecided.outputs(self.encode(X)))

    def predict_interval(self, X: Any) -> Floats:
        """(n, 2): bounds that hold the true number as often as `confidence` says."""
        self._check_conformal(self.task.is_numeric, "predict_set")
        return self.rule.intervals(self.outputs(self.encode(X)))

    # What follows serves the app and is not part of the scripting interface.

    @cached_property
    def strategy(self) -> MulticlassStrategy:
        return strategy_for(self.settings, self.classes)

    @cached_property
    def rule(self) -> DecisionRule:
        return decision_rule(self.held_out, self.settings, self.classes)

    @cached_property
    def undecided(self) -> Model:
        """The machines alone, which part the classes at f = 0."""
        return self if self.held_out is None else replace(self, held_out=None)

    def can_decide(self, settings: Settings) -> bool:
        """Whether it has all that the threshold and confidence of these settings need."""
        return self.held_out is not None or not settings.needs_held_out

    def deciding_as(self, settings: Settings) -> Model:
        """With the threshold and confidence of these settings; itself, if it has them."""
        own = self.settings.deciding_as(settings)
        return self if own == self.settings else replace(self, settings=own)

    def classify(self, values: Floats) -> Ints:
        """The one rule that gives a class, from decision values (rows, machines)."""
        return self.strategy.classify(self._beyond_threshold(values))

    def _beyond_threshold(self, values: Floats) -> Floats:
        return values - self.rule.threshold if self.rule.threshold else values

    def _check_conformal(self, suits_task: bool, other: str) -> None:
        if not self.settings.takes_confidence:
            raise InputError("A detector gives neither sets nor intervals; use predict.")
        if not suits_task:
            raise InputError(f"The task is {self.task.name}, so use {other}.")
        if self.rule.limits is None:
            raise InputError("This model has no confidence; train it with one, as confidence=0.9.")

    def encode(self, table: Any) -> Matrix:
        """Rows as the machines see them: matched by name, and then prepared."""
        schema = self.preparation.schema
        features = read_features(table, schema)
        unseen = self.preparation.unseen(features)
        if unseen.any():
            columns = quoted_names(np.array(schema.text)[unseen.any(axis=0)])
            rows = counted(int(unseen.any(axis=1).sum()), "row")
            warnings.warn(
                f"{columns}: training never saw the category of {rows}, "
                "so the prediction there rests on the other columns.",
                UnseenCategoryWarning,
                stacklevel=3,
            )
        x, doubts = self.preparation.transform_with_doubts(features)
        for doubt in doubts:
            warnings.warn(doubt.sentence, PreparationWarning, stacklevel=3)
        return x

    def outputs(self, x: Matrix, progress: Progress = SILENT) -> Floats:
        """(rows, the task's outputs) of encoded rows, measured from any threshold."""
        return self._from_values(x, self._outputs_of, progress)

    def predictions(self, x: Matrix, progress: Progress = SILENT) -> np.ndarray:
        """Of encoded rows, in the task's encoding."""
        return self._from_values(x, lambda f: self.task.predictions(self._outputs_of(f)), progress)

    def _outputs_of(self, values: Floats) -> Floats:
        return self.task.outputs(self._beyond_threshold(values), self.settings)

    def probabilities(self, x: Matrix, progress: Progress = SILENT) -> Floats:
        """(rows, classes) of encoded rows."""
        if not self.settings.has_classes:
            raise InputError(f"Probabilities need classes, and the task is {self.task.name}.")
        if self.calibration is None:
            raise InputError("This model has no probabilities; train it with probability=True.")
        convert = partial(self.calibration.probabilities, self.strategy, progress=progress)
        return self._from_values(x, convert, progress)

    def _from_values(
        self, x: Matrix, convert: Callable[[Floats], np.ndarray], progress: Progress
    ) -> np.ndarray:
        if not x.shape[0]:
            return convert(np.empty((0, len(self.expansions.machines))))
        parts = []
        for rows in self.batches(x.shape[0]):
            step = progress.part(rows.start / x.shape[0], rows.stop / x.shape[0])
            parts.append(convert(self.expansions.values(x[rows], step)))
        return np.ascontiguousarray(np.concatenate(parts))

    def batches(self, row_count: int, width: int = 1) -> list[slice]:
        """Runs of rows whose decision values, one per machine, fit in modest memory.

        So do their cells, where each row is first made with `width` of them.
        """
        most = min(_VALUES_AT_ONCE // len(self.expansions.machines), _CELLS_AT_ONCE // width)
        size = max(1, most)
        return [slice(start, min(start + size, row_count)) for start in range(0, row_count, size)]

    def machine_name(self, machine: int) -> str:
        """The class with positive f comes first. Without classes, the task's name."""
        if not self.settings.has_classes:
            return self.task.name
        positive, negative = self.strategy.sides[machine]
        other = "the rest" if negative is None else format_value(self.classes[negative])
        return f"{format_value(self.classes[positive])} vs {other}"
