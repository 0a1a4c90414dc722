"""A paired difference in words, for the window and the report alike."""

from __future__ import annotations

import math
from collections.abc import Mapping

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.evaluation.paired import PairedDifference, paired_difference
from svm_desktop.analysis.tasks.metrics import Metric
from svm_desktop.contracts.wording import format_number


def usual_metric(held_out: HeldOut) -> str:
    """What two models are compared by, unless the user chooses."""
    return (held_out.skill or held_out.estimate).name


def fair_metric(one: HeldOut, other: HeldOut) -> str:
    """A threshold gives up accuracy on purpose, and leaves the AUC as it is."""
    moved = one.has_threshold or other.has_threshold
    return "auc" if moved and not math.isnan(one.scores["auc"]) else usual_metric(one)


def against_baselines(
    held_out: HeldOut, baselines: Mapping[str, HeldOut]
) -> dict[str, PairedDifference]:
    """The SVM's score less each baseline's. They have no threshold, so the SVM's is left out."""
    own, name = held_out.undecided, usual_metric(held_out)
    return {key: paired_difference(own, other, name) for key, other in baselines.items()}


def amount_text(metric: Metric, amount: float, sign: str = "+") -> str:
    """A difference of shares is in percentage points."""
    if math.isnan(amount):
        return "–"
    if metric.has_unit:
        size = format_number(abs(amount), 3)
    else:
        size = f"{100 * abs(amount):.1f}" if metric.is_share else f"{abs(amount):.3f}"
    return ("−" if amount < 0 else sign if amount > 0 else "") + size


def difference_text(difference: PairedDifference) -> str:
    """Such as “+2.0 points (−1.1 to +5.1)”."""
    metric = difference.metric
    low, high = (amount_text(metric, end) for end in difference.interval)
    text = amount_text(metric, difference.value) + " points" * metric.is_share
    return "–" if math.isnan(difference.value) else f"{text} ({low} to {high})"


def describe_difference(
    difference: PairedDifference, first: str, second: str, *, thresholds: bool = False
) -> str:
    """With `thresholds`, a lead in what they change does not make a model the better one."""
    metric, value = difference.metric, difference.value
    if math.isnan(value):
        return f"These held-out rows give no score for “{metric.title}”; compare by another."
    if value:
        size = amount_text(metric, abs(value), "") + " points" * metric.is_share
        side = "higher" if value > 0 else "lower"
        found = f"“{first}” is {size} {side} in {metric.noun} than “{second}”"
    else:
        found = f"“{first}” and “{second}” are level in {metric.noun}"
    if math.isnan(difference.interval[0]):
        return f"{found}. Too few rows or groups were held out for an interval."
    low, high = (amount_text(metric, end) for end in difference.interval)
    verdict = "These rows cannot tell them apart."
    if difference.is_clear and thresholds and not metric.is_rank_statistic:
        verdict = "That is more than chance would explain."
    elif difference.is_clear:
        better = first if metric.sign * value > 0 else second
        verdict = f"“{better}” is better by more than chance would explain."
    return f"{found} (95 % interval of the difference: {low} to {high}). {verdict}"
