"""Predicting a class. The target holds each row's place among the sorted classes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np

from svm_desktop.analysis.tasks.task import Task
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_CLASSES
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.wording import format_value, quoted_names
from svm_desktop.data.labels import NO_LABEL, encode_labels, sorted_labels
from svm_desktop.data.splits import Strata
from svm_desktop.solver import Formulation, MulticlassStrategy, c_svc


@dataclass(frozen=True, eq=False)
class Classification(Task):
    """Its outputs are a score for each class, and the largest names the predicted one."""

    name = "classification"
    metrics = ("accuracy", "balanced_accuracy", "f1", "auc")
    skill_metric = "accuracy"
    importance_metric = "balanced_accuracy"
    no_target = NO_LABEL

    classes: np.ndarray

    @classmethod
    def from_column(cls, column: Any, settings: Settings | None = None) -> tuple[Self, Ints]:
        classes, codes = encode_labels(column)
        return cls(classes), codes

    def encode(self, column: Any) -> tuple[Self, Ints]:
        """Labels match by their text. Those that training never saw follow the classes."""
        found, places = sorted_labels(column)
        codes = {format_value(label): code for code, label in enumerate(self.classes)}
        # A column of ids would make the confusion matrix vast, so the last unseen class takes
        # all that are past the limit.
        unseen = [label for label in found if format_value(label) not in codes][:MAX_CLASSES]
        codes |= {format_value(label): len(codes) + at for at, label in enumerate(unseen)}
        recode = [codes.get(format_value(label), len(codes) - 1) for label in found]
        widened = type(self)(np.array([*self.classes, *unseen], dtype=object))
        return widened, np.array([*recode, NO_LABEL], dtype=np.intp)[places]

    def translate(self, target: Ints, source: Self) -> tuple[Self, Ints]:
        return self.encode(source.decode(target))

    def decode(self, target: Ints) -> np.ndarray:
        return self.classes[target]

    def has_target(self, target: Ints) -> Bools:
        return target != NO_LABEL

    def restricted_to(self, target: Ints) -> tuple[Self, Ints]:
        """A class that has no row is dropped, and the codes close up."""
        present = np.unique(target[target != NO_LABEL])
        recode = np.full(len(self.classes) + 1, NO_LABEL, dtype=np.intp)
        recode[present] = np.arange(len(present))
        return type(self)(self.classes[present]), recode[target]

    def check_trainable(self, target: Ints) -> None:
        if len(self.classes) == 1:
            raise InputError(
                f"There is only one class, {quoted_names(self.classes)}; "
                "a classifier needs rows of at least two."
            )

    def strata(self, target: Ints) -> Strata:
        return Strata(self.classes, target)

    def formulation(self, target: Ints, settings: Settings) -> Formulation:
        weights = class_weights(settings, self.classes, target)
        return c_svc(target, strategy_for(settings, self.classes), weights)

    def outputs(self, values: Floats, settings: Settings) -> Floats:
        return strategy_for(settings, self.classes).scores(values)

    def predictions(self, outputs: Floats) -> Ints:
        return outputs.argmax(axis=-1)

    def widen(self, outputs: Floats, restricted: Self, fill: float = -np.inf) -> Floats:
        """A class that the model never saw gets `fill`, and so is never predicted."""
        if len(restricted.classes) == len(self.classes):
            return outputs
        codes = {label: code for code, label in enumerate(self.classes.tolist())}
        wide = np.full((len(outputs), len(self.classes)), fill, dtype=float)
        wide[:, [codes[label] for label in restricted.classes.tolist()]] = outputs
        return wide

    def guess(self, target: Ints) -> Floats:
        """The classes' shares, so that the largest class is always named."""
        sizes = class_sizes(self.classes, target)
        return sizes / sizes.sum()

    @classmethod
    def default_score(cls, settings: Settings) -> str:
        """Ranking by accuracy would choose the cell in which class weights do least."""
        weights = settings.class_weight
        if weights == "balanced":
            return "balanced_accuracy"
        return "weighted_accuracy" if set((weights or {}).values()) - {1} else "accuracy"

    def row_weights(self, target: Ints, settings: Settings) -> Floats:
        present, codes = self.restricted_to(target)
        return class_weights(settings, present.classes, codes)[codes]


def class_sizes(classes: np.ndarray, target: Ints) -> Ints:
    return np.bincount(target[target != NO_LABEL], minlength=len(classes))


def class_weights(settings: Settings, classes: np.ndarray, target: Ints) -> Floats:
    """What each class's C is multiplied by."""
    weights = settings.class_weight
    if weights == "balanced":
        sizes = class_sizes(classes, target)
        return sizes.sum() / (len(sizes) * sizes)
    by_name = {format_value(label): weight for label, weight in (weights or {}).items()}
    return np.array([by_name.get(format_value(label), 1.0) for label in classes])


def strategy_for(settings: Settings, classes: np.ndarray) -> MulticlassStrategy:
    last = None
    if settings.last_class is not None:
        codes = {format_value(label): code for code, label in enumerate(classes)}
        last = codes.get(format_value(settings.last_class))
    return _strategy(settings.multiclass, len(classes), last)


_strategy = lru_cache(maxsize=8)(MulticlassStrategy)  # Each lists its machines only once.
