"""The threshold and the confidence as the window words them, and the edits that set them."""

from __future__ import annotations

import math
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from svm_desktop.analysis.decision_rule import greatest_share, wished_class
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.evaluation.operating_point import (
    Coverage,
    OperatingPoint,
    conformal_coverage,
    operating_point,
)
from svm_desktop.analysis.tasks.estimates import Estimate
from svm_desktop.analysis.wishes import NO_THRESHOLD, class_to_find, format_wish, found_class
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.wording import counted, format_value, typeset_number
from svm_desktop.project.state import Project
from svm_desktop.results.fit import Fit
from svm_desktop.results.headline import Figure, score_text
from svm_desktop.results.row_labels import is_trained_on
from svm_desktop.results.scoring import Evaluation

USUAL_WISH = 0.9
_F_EQUALS = "f\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"

_POINTS: WeakKeyDictionary[HeldOut, dict[int, OperatingPoint]] = WeakKeyDictionary()
_COVERAGES: WeakKeyDictionary[HeldOut, Coverage | None] = WeakKeyDictionary()


def takes_threshold(project: Project) -> bool:
    """Whether it has two classes, or is still on its way to them."""
    if not project.settings.has_classes:
        return False
    return bool(np.count_nonzero(np.bincount(project.colours[is_trained_on(project)] + 1)[1:]) <= 2)


def has_threshold(fit: Fit) -> bool:
    return wished_class(fit.project.settings, fit.dataset.classes) is not None


def code_to_find(fit: Fit) -> int:
    """Of two classes."""
    code = found_class(fit.project.settings, fit.dataset)
    assert code is not None
    return code


def name_to_find(fit: Fit) -> str:
    return format_value(fit.dataset.classes[code_to_find(fit)])


def wish_changes(fit: Fit, name: str, share: float) -> dict[str, Any]:
    """The class to find is named, so that it stays the same when the classes' sizes change."""
    positive = class_to_find(fit.project.settings, fit.dataset)
    return {**NO_THRESHOLD, name: share, "positive": positive}


def attainable(share: float, rows: int) -> float:
    """The nearest whole percentage that so many rows can vouch for."""
    return max(1, min(round(100 * share), math.floor(100 * greatest_share(rows)))) / 100


def point_of(fit: Fit, held_out: HeldOut) -> OperatingPoint:
    """It is worked out once, though several views show it."""
    known, code = _POINTS.setdefault(held_out, {}), code_to_find(fit)
    if code not in known:
        known[code] = operating_point(held_out, code)
    return known[code]


def coverage_of(held_out: HeldOut) -> Coverage | None:
    if held_out not in _COVERAGES:
        _COVERAGES[held_out] = conformal_coverage(held_out)
    return _COVERAGES[held_out]


def leading_estimate(evaluation: Evaluation) -> Estimate:
    """A threshold gives up accuracy on purpose, so with one the sensitivity leads."""
    fit, held_out = evaluation.fit, evaluation.headline
    return point_of(fit, held_out).sensitivity if has_threshold(fit) else held_out.estimate


def threshold_figures(fit: Fit, held_out: HeldOut) -> list[Figure]:
    """What the sensitivity is read with."""
    point = point_of(fit, held_out)
    return [_figure(each) for each in (point.specificity, held_out.estimate)]


def confidence_figures(fit: Fit, held_out: HeldOut) -> list[Figure]:
    coverage, confidence = coverage_of(held_out), fit.project.settings.confidence
    if coverage is None or confidence is None:
        return []
    if coverage.answered is not None:
        return [_figure(coverage.answered)]
    tip = (
        f"A prediction's interval at {format_wish(confidence)} confidence. Intervals set in the "
        f"same way hold {coverage.coverage.text} of held-out rows."
    )
    return [Figure("Prediction interval", f"± {reach_text(fit)}", tip)]


def reach_text(fit: Fit) -> str:
    """How far the final model's intervals reach on each side."""
    limits = fit.model.rule.limits
    return "…" if limits is None else score_text(fit.project, "mae", float(limits[0]))


def width_text(fit: Fit, coverage: Coverage) -> str:
    """The mean width of the held-out rows' intervals, which each fold sets for itself."""
    assert coverage.intervals is not None
    return score_text(fit.project, "mae", float(np.diff(coverage.intervals).mean()))


def cost_sentence(fit: Fit, held_out: HeldOut) -> str:
    """What the threshold changes against f = 0, in held-out rows."""
    found = held_out.target == code_to_find(fit)
    now, before = (each.predicted == code_to_find(fit) for each in (held_out, held_out.undecided))
    repeats = len(held_out.rows) / held_out.row_count

    def change(among: np.ndarray, noun: str) -> str:
        more = round((int(now[among].sum()) - int(before[among].sum())) / repeats)
        if not more:
            return f"as many {noun}s"
        return counted(abs(more), f"{'more' if more > 0 else 'fewer'} {noun}")

    return (
        f"The threshold is {_F_EQUALS}{typeset_number(fit.model.rule.threshold, 3)}. "
        f"Against {_F_EQUALS}0, it "
        f"finds {change(found, 'row')} of “{name_to_find(fit)}”, with "
        f"{change(~found, 'false alarm')}."
    )


def wished_estimate(settings: Settings, point: OperatingPoint) -> Estimate:
    return point.specificity if settings.min_sensitivity is None else point.sensitivity


def shortfall_sentence(reached: Estimate, wish: float) -> str:
    """Where held-out rows miss the wish, and whether chance explains it; otherwise ""."""
    if not round(reached.value, 3) < wish:
        return ""
    cause = (
        "That is more than chance explains, so they may differ from the training rows."
        if reached.is_clearly_worse_than(wish)
        else "That is within chance."
    )
    return f"Held-out rows reach {reached.text}, less than the {format_wish(wish)} asked. {cause}"


def _figure(estimate: Estimate) -> Figure:
    tip = f"{estimate.metric.help} Its 95 % interval is {estimate.interval_text}."
    return Figure(estimate.metric.title, estimate.text, tip)
