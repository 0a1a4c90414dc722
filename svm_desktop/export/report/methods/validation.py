"""The methods on validation, intervals, the models compared, and importance."""

from __future__ import annotations

from collections.abc import Iterator

from svm_desktop.analysis.baselines.detectors import NEIGHBOURS
from svm_desktop.analysis.baselines.forests import TREES
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.preparation.sparse_steps import is_left_unscaled
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.steps import parse_step
from svm_desktop.contracts.wording import counted, listed
from svm_desktop.export.report.contents import ReportContents
from svm_desktop.export.report.references import REFERENCES, Citations
from svm_desktop.export.report.tasks import task_report
from svm_desktop.results.caveats import final_test_state
from svm_desktop.results.scoring import Evaluation
from svm_desktop.results.significance import permutation_method

_BASELINES = {
    "logistic": "L2-regularised logistic regression (C = 1)",
    "generative": "regularised quadratic discriminant analysis (one Gaussian per class)",
    "ridge": "ridge regression (penalty by inner cross-validation)",
    "pls": "partial least squares (components by inner cross-validation)",
    "forest": f"a random forest of {TREES} trees",
    "isolation": f"an isolation forest of {TREES} trees",
    "neighbours": f"the distance to the k-th nearest training observation (k = {NEIGHBOURS})",
}


def scheme(evaluation: Evaluation) -> str:
    """Completes "estimated by …" or, with a test file, "measured on …"."""
    title = evaluation.plain.plan.title
    if evaluation.held_out is evaluation.plain:
        return title
    kind = "cross-validation" if len(evaluation.plain.plan.folds) > 1 else "validation"
    return f"nested {kind}"


def validation(contents: ReportContents, cite: Citations) -> Iterator[str]:
    evaluation, project = contents.evaluation, contents.fit.project
    if evaluation is None:
        yield "Performance on held-out data was not estimated."
        return
    plan = evaluation.held_out.plan
    if plan.separate:
        rows = counted(evaluation.held_out.row_count, "observation")
        yield f"Performance was measured on the {rows} of {plan.title}, none of them trained on."
    else:
        yield from _resampling(evaluation, cite)
    yield plan.note
    if (order := contents.fit.dataset.order) is not None:
        yield (
            f"Every split of these observations, for any tuning and calibration too, followed "
            f"{order.title}: models were trained on earlier observations and tested on later ones."
        )
    yield final_test_state(project, evaluation.log)


def _resampling(evaluation: Evaluation, cite: Citations) -> Iterator[str]:
    fit, title = evaluation.fit, evaluation.plain.plan.title
    project, settings, shuffled = fit.project, fit.model.settings, fit.project.roles.order is None
    stratified = task_report(fit).is_stratified and project.validation.method != "loo"
    details = ["stratified by class"] * (shuffled and stratified)
    details += [f"groups from “{project.roles.group}”"] * bool(project.roles.group)
    details += ["not shuffled"] * (not shuffled)
    outer = f"{title} ({', '.join(details)})" if details else title
    if evaluation.held_out is evaluation.plain or project.tuned is None:
        fixed = ", with the hyperparameters held fixed" * (project.tuned is not None)
        yield f"Performance was estimated by {outer}{fixed}."
    else:
        yield (
            f"Performance was estimated by {scheme(evaluation)} {cite('nested')}. The outer loop "
            f"was {outer}, and the whole search was repeated on {project.tuned.folds} inner folds "
            "of each outer training set."
        )
    learned = ["all preprocessing"]
    if any(parse_step(text).kind.uses_target for text in settings.steps):
        learned.append(f"the selection of features {cite('selection_bias')}")
    learned += ["the calibration"] * (fit.model.calibration is not None)
    learned += ["the threshold"] * evaluation.held_out.has_threshold
    learned += ["the conformal quantiles"] * (fit.model.rule.limits is not None)
    yield (
        f"In each split, {listed(learned)} {'were' if learned[1:] else 'was'} learned from the "
        "training observations alone. The final model was then fitted to all the training data."
    )


def statistics(contents: ReportContents, cite: Citations) -> Iterator[str]:
    if (evaluation := contents.evaluation) is None:
        return
    held_out, task = evaluation.headline, task_report(contents.fit)
    yield from task.metric_sentences(held_out)
    names = {estimate.name for estimate in task.estimates(held_out)}
    if "rmse" in names:
        yield (
            "The 95 % confidence interval (CI) of the RMSE took the mean squared error as a scaled "
            f"χ² variable with Satterthwaite's degrees of freedom {cite('satterthwaite')}."
        )
    yield from _of_shares(held_out, contents.fit.model.rule.limits is not None, cite)
    if names & {"auc", "novelty_auc"}:
        yield (
            f"The CI of the AUC was a Wilson interval {cite('wilson')} for the sample size implied "
            f"by DeLong's variance {cite('delong')}, kept within one to three times the smaller "
            "class."
        )
    rows = held_out.plan.test_rows
    causes = ["within groups"] * (rows.groups is not None)
    causes += ["between neighbours in the order"] * (rows.order is not None)
    causes += ["between repeats of an observation"] * (len(held_out.rows) > held_out.row_count)
    if causes:
        yield f"CIs used an effective sample size that allows for correlation {listed(causes)}."
    if contents.probabilities is not None:
        yield (
            f"Calibration was assessed by the log loss, the Brier score {cite('brier')} and a "
            "reliability diagram."
        )
    if (test := contents.permutation_test) is not None:
        shuffles = counted(len(test.shuffled), "shuffle")
        yield f"Significance came from a permutation test {cite('permutation')} of {shuffles}."
        yield permutation_method(test, contents.fit.project)


def _of_shares(held_out: HeldOut, conformal: bool, cite: Citations) -> Iterator[str]:
    widened = (held_out.has_threshold or conformal) and not held_out.plan.tests_whole_model
    numeric = held_out.task.is_numeric
    if not (widened and (held_out.has_threshold or numeric)) and (conformal or not numeric):
        named = "CIs" if numeric else "95 % confidence intervals (CIs)"
        yield f"The {named} of proportions were Wilson intervals {cite('wilson')}."
    if widened:
        which = "The CIs of the conformal proportions"
        if held_out.has_threshold:
            which = "The 95 % confidence intervals (CIs) of proportions"
        yield (
            f"{which} were Clopper–Pearson intervals {cite('clopper')}, widened because the final "
            "model chooses its own cut-off from the same data: the effective sample size was that "
            "of twice the binomial variance plus half the variance between the folds' cut-offs."
        )


def comparison(contents: ReportContents, cite: Citations) -> Iterator[str]:
    if contents.baselines:
        named = [
            _BASELINES[name] + (f" {cite(name)}" if name in REFERENCES else "")
            for name in contents.baselines
        ]
        yield (
            f"The support vector machine (SVM) was compared with {listed(named)}. Each baseline "
            "was trained and tested on the same splits, after the same preprocessing steps, and "
            "was not tuned further."
        )
        if "logistic" in contents.baselines and not is_left_unscaled(contents.fit.dataset.features):
            standardised = contents.fit.model.settings.scaling == "standard"
            yield "" if standardised else "Logistic and discriminant models used standard scaling."
        yield from task_report(contents.fit).baseline_sentences()
    if kept := [rival for _, rival in contents.kept if rival is not None]:
        yield f"The analyst also compared {counted(len(kept), 'other SVM')} on the same splits."
    if rivals := [*contents.baselines.values(), *kept]:
        yield "All were compared at their default thresholds." * contents.compares_thresholds
        difference = rivals[0].difference
        method = difference.method
        if len(difference.by_fold):
            method += (
                f" {cite('paired')}, which allows for overlapping training sets, or from a "
                "jackknife over the held-out data where that was wider"
            )
        yield f"Paired differences in {difference.metric.noun} had CIs from {method}."
        yield "They were not adjusted for multiple comparisons." * (len(rivals) > 1)


def importance(contents: ReportContents, cite: Citations) -> Iterator[str]:
    if (found := contents.importance) is not None:
        loss = "the hinge loss (slack)" if found.metric is None else METRICS[found.metric].noun
        unit = "band of neighbouring features" if found.banded else "feature"
        yield (
            f"Permutation importance {cite('forest')} was the change in {loss} on "
            f"{counted(found.row_count, 'held-out observation')} when one {unit} was shuffled "
            f"before preprocessing, averaged over {found.shuffles} shuffles."
        )
        if found.spectral:
            yield f"The change from taking that band from a row {found.alike} was subtracted."
        elif not found.banded and len(found.bands) < found.column_count:
            which = "some fold's model used"
            if len(found.bands) < found.using:
                which = "had the largest F statistic on all the data"
            yield f"Only the {len(found.bands):,} features that {which} were shuffled."
        if contents.fit.model.rule.threshold and found.metric is not None:
            yield "It was measured at f = 0, before the threshold."
