"""How the threshold and the confidence do on rows that helped to choose neither."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from svm_desktop.analysis.decision_rule import is_uncertain
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks.estimates import Estimate, share_interval
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.arrays import Bools, Floats
from svm_desktop.contracts.errors import InputError


@dataclass(frozen=True)
class OperatingPoint:
    """PPV and NPV hold where a share `prevalence` of the rows is of the class to find."""

    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    auc: Estimate
    prevalence: float

    @property
    def estimates(self) -> tuple[Estimate, ...]:
        return self.sensitivity, self.specificity, self.ppv, self.npv, self.auc

    def at_prevalence(self, prevalence: float) -> OperatingPoint:
        """By Bayes' rule: the odds of the class are multiplied by a likelihood ratio."""
        if not 0 < prevalence < 1:
            raise InputError("The prevalence must lie between 0 and 100 %.")
        ppv = _predictive_value("ppv", self.sensitivity, self.specificity, prevalence)
        npv = _predictive_value("npv", self.specificity, self.sensitivity, 1 - prevalence)
        return replace(self, ppv=ppv, npv=npv, prevalence=prevalence)


def operating_point(held_out: HeldOut, positive: int) -> OperatingPoint:
    """Rows of a test file whose class training never saw count among the negatives."""
    true, called = held_out.target == positive, held_out.predicted == positive
    return OperatingPoint(
        _share("sensitivity", held_out, called, true),
        _share("specificity", held_out, ~called, ~true),
        _share("ppv", held_out, true, called),
        _share("npv", held_out, ~true, ~called),
        held_out.area_under_curve("auc", true, held_out.machine_outputs[:, positive]),
        float(true.mean()),
    )


@dataclass(frozen=True, eq=False)
class Coverage:
    """`covered` says for each entry whether its set or interval holds the truth.

    Classes have `sets`, and the shares that follow from them. A number has `intervals`.
    """

    covered: Bools
    coverage: Estimate
    intervals: Floats | None = None
    sets: Bools | None = None
    uncertain: Bools | None = None
    answered: Estimate | None = None
    answered_accuracy: Estimate | None = None
    by_class: tuple[Estimate, ...] = ()

    @property
    def estimates(self) -> tuple[Estimate, ...]:
        return tuple(filter(None, (self.coverage, self.answered, self.answered_accuracy)))


def conformal_coverage(held_out: HeldOut) -> Coverage | None:
    """None where no confidence was asked for."""
    if not held_out.rules or held_out.rules[0].limits is None:
        return None
    outputs, target = held_out.machine_outputs, held_out.target
    folds = list(zip(held_out.rules, held_out.fold_entries, strict=True))
    everywhere = np.ones(len(target), dtype=bool)
    covered = np.concatenate([rule.covers(outputs[part], target[part]) for rule, part in folds])
    if held_out.task.is_numeric:
        intervals = np.concatenate([rule.intervals(outputs[part]) for rule, part in folds])
        return Coverage(covered, _share("coverage", held_out, covered, everywhere), intervals)
    sets = np.zeros((len(target), len(held_out.classes)), dtype=bool)
    sets[:, : outputs.shape[1]] = np.concatenate([rule.sets(outputs[part]) for rule, part in folds])
    uncertain = is_uncertain(sets, held_out.predicted)
    return Coverage(
        covered,
        _share("coverage", held_out, covered, everywhere),
        sets=sets,
        uncertain=uncertain,
        answered=_share("answered", held_out, ~uncertain, everywhere),
        answered_accuracy=_share(
            "answered_accuracy", held_out, held_out.predicted == target, ~uncertain
        ),
        by_class=tuple(
            _share("coverage", held_out, covered, target == code) for code in range(sets.shape[1])
        ),
    )


def _share(name: str, held_out: HeldOut, hits: Bools, among: Bools) -> Estimate:
    value = float(METRICS[name].compute(among, hits))
    return Estimate(name, value, share_interval(held_out.sample.take(among), hits[among]), math.nan)


def _predictive_value(name: str, own: Estimate, other: Estimate, prior: float) -> Estimate:
    """The likelihood ratio is own / (1 − other). Its logarithm is a difference of two independent
    terms, so its interval combines the distances to the ends of theirs (the MOVER method)."""
    with np.errstate(divide="ignore", invalid="ignore"):
        top = np.log([own.value, *own.interval])
        bottom = np.log(1 - np.array([other.value, *other.interval]))
        reach = np.hypot(top[1:] - top[0], bottom[1:] - bottom[0])
        ends = top[0] - bottom[0] + np.array([-1, 1]) * reach
        # A share of 0 has no logarithm, so there the ends themselves are combined.
        ends = np.where(np.isnan(ends), top[1:] - bottom[1:], ends)
        value, low, high = expit(logit(prior) + np.array([top[0] - bottom[0], *ends])).tolist()
    return Estimate(name, value, (low, high), math.nan)
