"""The methods on the threshold and on conformal prediction."""

from __future__ import annotations

from collections.abc import Iterator

from svm_desktop.analysis.decision_rule import positive_code, wished_class
from svm_desktop.analysis.wishes import format_wish
from svm_desktop.contracts.wording import label_texts, typeset_number
from svm_desktop.export.report.methods.model import inner_split
from svm_desktop.export.report.references import Citations
from svm_desktop.results.fit import Fit
from svm_desktop.results.headline import score_text


def threshold(fit: Fit) -> Iterator[str]:
    model, settings = fit.model, fit.model.settings
    if len(model.classes) != 2:
        return
    names, wished = label_texts(model.classes.tolist()), wished_class(settings, model.classes)
    if wished is None or settings.least_share is None or model.held_out is None:
        yield f"The threshold was not tuned: “{names[1]}” was predicted for a decision value f > 0."
        return
    aim, cost = "sensitivity", "specificity"
    if settings.min_sensitivity is None:
        aim, cost = cost, aim
    positive = positive_code(settings, model.classes) or 0
    yield (
        f"The threshold on the decision value f was chosen for a {aim} of at least "
        f"{format_wish(settings.least_share)}, from out-of-fold decision values of "
        f"{inner_split(fit)}."
    )
    yield (
        f"It was set so that ⌈{settings.least_share:g}(n + 1)⌉ of the n such values of "
        f"“{names[wished]}” were classified correctly, and then moved further as long as that "
        f"cost no {cost}."
    )
    yield (
        f"The final model predicts “{names[positive]}” where f {'>' if positive else '≤'} "
        f"{typeset_number(model.rule.threshold)}."
    )


def conformal(fit: Fit, cite: Citations) -> Iterator[str]:
    settings, limits = fit.model.settings, fit.model.rule.limits
    if settings.confidence is None or limits is None:
        return
    level, rank = format_wish(settings.confidence), f"⌈{settings.confidence:g}(n + 1)⌉-th smallest"
    cited = cite("conformal", "cross_conformal")
    if fit.model.task.is_numeric:
        yield (
            f"Prediction intervals at a confidence of {level} came from cross-conformal prediction "
            f"{cited}. Their half-width was the {rank} of the n absolute out-of-fold residuals of "
            f"{inner_split(fit)}, which for the final model was "
            f"{score_text(fit.project, 'rmse', limits[0])}."
        )
    else:
        score = (
            "the decision value, signed against the class"
            if len(fit.model.classes) == 2
            else "the lead of the best other class's score over the class's own"
        )
        yield (
            f"Prediction sets at a confidence of {level} came from class-conditional (Mondrian) "
            f"cross-conformal prediction {cited}. The nonconformity score was {score}. A class "
            f"entered the set if its score did not exceed the {rank} of that class's n "
            f"out-of-fold scores from {inner_split(fit)}. An observation was reported as "
            "uncertain unless its set held the predicted class alone."
        )
    yield "Coverage is only approximate with this method, so it was measured on held-out data."
