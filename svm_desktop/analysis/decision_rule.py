"""From a model's outputs to its answers: the threshold, and conformal sets and intervals.

Each is a quantile of the outputs of held-out rows. Of n such rows, the ⌈c(n + 1)⌉-th smallest
nonconformity is at least that of a new row with probability c.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.wording import format_value

_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class HeldOutOutputs:
    """A model's training rows, each with the outputs of a model that did not train on it."""

    target: np.ndarray
    outputs: Floats
    converged: bool = True

    @cached_property
    def nonconformities(self) -> list[Floats]:
        """Sorted: one array for each class, or one of |y − f| for a number."""
        if self.outputs.shape[1] == 1:
            return [np.sort(np.abs(self.target - self.outputs[:, 0]))]
        by_class = enumerate(nonconformity(self.outputs).T)
        return [np.sort(column[self.target == code]) for code, column in by_class]


@dataclass(frozen=True, eq=False)
class DecisionRule:
    """Of two classes, the second is predicted where f is above `threshold`.

    `limits` is the greatest nonconformity that the confidence allows, for each class or for the
    number. It is None where no confidence was asked for.
    """

    threshold: float = 0.0
    limits: Floats | None = None

    def applied(self, outputs: Floats) -> Floats:
        """A machine's outputs, moved so that the largest names the predicted class."""
        return outputs + np.array([1, -1]) * self.threshold if self.threshold else outputs

    def classes_of(self, outputs: Floats) -> Ints:
        return self.applied(outputs).argmax(axis=1)

    def sets(self, outputs: Floats) -> Bools:
        """(rows, classes): each row's candidates, from outputs that no threshold has moved."""
        assert self.limits is not None
        return nonconformity(outputs) <= self.limits

    def intervals(self, outputs: Floats) -> Floats:
        """(rows, 2) around the predicted numbers."""
        assert self.limits is not None
        return outputs + np.array([-1, 1]) * self.limits

    def covers(self, outputs: Floats, target: np.ndarray) -> Bools:
        """Whether each row's set or interval holds its target. An unseen class is in no set."""
        if outputs.shape[1] == 1:
            low, high = self.intervals(outputs).T
            return (low <= target) & (target <= high)
        return (self.sets(outputs) & (target[:, None] == np.arange(outputs.shape[1]))).any(axis=1)


def decision_rule(
    held_out: HeldOutOutputs | None, settings: Settings, classes: np.ndarray
) -> DecisionRule:
    """A wish that so few rows cannot vouch for gets the furthest quantile that they have."""
    if held_out is None:
        return DecisionRule()
    limits = None
    if (confidence := settings.confidence) is not None:
        limits = np.array([_quantile(each, confidence) for each in held_out.nonconformities])
    wished = wished_class(settings, classes)
    if wished is None or settings.least_share is None:
        return DecisionRule(0.0, limits)
    return DecisionRule(_threshold(held_out, wished, settings.least_share), limits)


def is_uncertain(sets: Bools, predicted: np.ndarray) -> Bools:
    """A row is answered only where its one candidate is the class that is predicted."""
    return (sets.sum(axis=1) != 1) | ~sets[np.arange(len(sets)), predicted]


def nonconformity(outputs: Floats) -> Floats:
    """(rows, classes): half of what each class's score lacks of the best among the others.

    With two classes this is f for the first and −f for the second.
    """
    second, first = np.partition(outputs, -2, axis=1)[:, -2:].T[..., None]
    return (np.where(outputs == first, second, first) - outputs) / 2


def positive_code(settings: Settings, classes: np.ndarray) -> int | None:
    """The place of the class to find. None unless it is one of exactly two."""
    if settings.positive is None or len(classes) != 2:
        return None
    codes = {format_value(label): code for code, label in enumerate(classes)}
    return codes.get(format_value(settings.positive))


def wished_class(settings: Settings, classes: np.ndarray) -> int | None:
    """The class of which a least share is to be recognised. None where there is no threshold."""
    positive = positive_code(settings, classes)
    if positive is None or settings.least_share is None:
        return None
    return positive if settings.min_sensitivity is not None else 1 - positive


def greatest_share(rows: int) -> float:
    """The most that so many held-out rows can vouch for."""
    return rows / (rows + 1)


def rows_needed(share: float) -> float:
    return math.inf if share == 1 else max(1, math.ceil(share / (1 - share) - _ROUNDING))


def _quantile(ordered: Floats, share: float) -> float:
    if not len(ordered):
        return math.inf
    rank = math.ceil(share * (len(ordered) + 1) - _ROUNDING)
    return float(ordered[np.clip(rank, 1, len(ordered)) - 1])


def _threshold(held_out: HeldOutOutputs, wished: int, share: float) -> float:
    """It goes past the quantile while that costs nothing: short of the other class's next row."""
    own, other = held_out.nonconformities[wished], -held_out.nonconformities[1 - wished][::-1]
    own, other = own[np.isfinite(own)], other[np.isfinite(other)]
    if not len(own):
        return 0.0
    limit = _quantile(own, share)
    if len(beyond := other[other > limit]):
        limit = (own[own < beyond[0]][-1] + beyond[0]) / 2
    else:
        limit += _ROUNDING * max(1, abs(limit))
    return float(-limit if wished else limit)
