"""How the threshold and the confidence do on rows that helped to choose neither."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import expit, logit

from svm_desktop.analysis.decision_rule import DecisionRule, is_uncertain
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks.estimates import Estimate
from svm_desktop.contracts.arrays import Bools, Floats, Ints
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

    def share(name: str, of_true_class: bool, side: bool) -> Estimate:
        def counted(rule: DecisionRule, outputs: Floats, target: Ints) -> tuple[Bools, Bools]:
            true, called = target == positive, rule.classes_of(outputs) == positive
            return (true if of_true_class else called) == side, true == called

        return held_out.share(name, counted, chosen=held_out.has_threshold)

    members = held_out.target == positive
    return OperatingPoint(
        share("sensitivity", of_true_class=True, side=True),
        share("specificity", of_true_class=True, side=False),
        share("ppv", of_true_class=False, side=True),
        share("npv", of_true_class=False, side=False),
        held_out.area_under_curve("auc", members, held_out.machine_outputs[:, positive]),
        float(members.mean()),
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
    covered = np.concatenate([rule.covers(outputs[part], target[part]) for rule, part in folds])
    share = partial(held_out.share, chosen=True)
    coverage = share("coverage", partial(_covered, None))
    if held_out.task.is_numeric:
        intervals = np.concatenate([rule.intervals(outputs[part]) for rule, part in folds])
        return Coverage(covered, coverage, intervals)
    sets = np.zeros((len(target), len(held_out.classes)), dtype=bool)
    sets[:, : outputs.shape[1]] = np.concatenate([rule.sets(outputs[part]) for rule, part in folds])
    return Coverage(
        covered,
        coverage,
        sets=sets,
        uncertain=is_uncertain(sets, held_out.predicted),
        answered=share("answered", _answered),
        answered_accuracy=share("answered_accuracy", _right_when_answered),
        by_class=tuple(share("coverage", partial(_covered, code)) for code in range(sets.shape[1])),
    )


def _covered(
    code: int | None, rule: DecisionRule, outputs: Floats, target: np.ndarray
) -> tuple[Bools, Bools]:
    if code is None:
        return np.ones(len(target), dtype=bool), rule.covers(outputs, target)
    among, hits = target == code, np.zeros(len(target), dtype=bool)
    hits[among] = rule.covers(outputs[among], target[among])
    return among, hits


def _answered(rule: DecisionRule, outputs: Floats, target: Ints) -> tuple[Bools, Bools]:
    uncertain = is_uncertain(rule.sets(outputs), rule.classes_of(outputs))
    return np.ones(len(target), dtype=bool), ~uncertain


def _right_when_answered(rule: DecisionRule, outputs: Floats, target: Ints) -> tuple[Bools, Bools]:
    return _answered(rule, outputs, target)[1], rule.classes_of(outputs) == target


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
