"""The methods on the model, its training, and how its hyperparameters were chosen."""

from __future__ import annotations

from collections.abc import Iterator

from svm_desktop.analysis.search.description import tuning_sentences
from svm_desktop.contracts.parameters import KERNELS, NUMBERS, TASKS, Settings
from svm_desktop.contracts.wording import counted, listed, typeset_number
from svm_desktop.data.splits import CannotSplitError, Validation, split_rows
from svm_desktop.export.outcome import MODEL_NAMES
from svm_desktop.export.report.contents import ReportContents
from svm_desktop.export.report.references import Citations
from svm_desktop.export.report.tasks import task_report
from svm_desktop.results.fit import Fit
from svm_desktop.solver import TOLERANCE


def model(fit: Fit, cite: Citations) -> Iterator[str]:
    fitted, settings, task = fit.model, fit.model.settings, task_report(fit)
    kernel = KERNELS[settings.kernel]
    values = [
        f"{NUMBERS[name].symbol} = {typeset_number(getattr(fitted.expansions.kernel, name))}"
        for name in kernel.parameters
    ]
    own = [
        f"{NUMBERS[name].symbol} = {typeset_number(getattr(settings, name))}"
        for name in TASKS[settings.task].parameters
    ]
    values += ["a hard margin"] if settings.hard_margin else own
    also = " (radial basis function)" * (settings.kernel == "rbf")
    yield (
        f"A {MODEL_NAMES[fitted.task.name]} {cite(task.reference)} was trained using the "
        f"{kernel.adjective}{also} kernel K(u, v) = {kernel.formula}, with {listed(values)}."
    )
    if settings.gamma == "scale" and "gamma" in kernel.parameters:
        yield "The value of γ was 1 / (number of inputs × their variance)."
    yield from task.model_sentences()
    if (weight := fit.project.roles.weight) is not None and not settings.hard_margin:
        yield (
            f"Each observation's {task.weighed} was multiplied by its weight, from "
            f"“{weight}”; preprocessing and scores count every observation once."
        )
    training = f"Training by sequential minimal optimisation {cite('smo', 'working_set')}"
    vectors = counted(len(fitted.support), "support vector")
    if fitted.converged:
        yield f"{training} converged to a tolerance of {TOLERANCE:g} with {vectors}."
    else:
        yield f"{training} did not converge, so the model, with {vectors}, is approximate."
    if fitted.calibration is not None:
        coupled = len(fitted.classes) > 2 and settings.multiclass == "ovo"
        yield (
            f"Probabilities came from Platt scaling {cite('platt')} of decision values from "
            f"{inner_split(fit, settings.calibration)}"
            + (f", with pairwise coupling {cite('coupling')}." if coupled else ".")
        )


def inner_split(fit: Fit, method: str = "kfold") -> str:
    """How the training rows were held out for a sigmoid, a threshold or a confidence."""
    try:
        split = split_rows(fit.dataset, Validation(method), fit.model.settings.seed)
    except CannotSplitError:
        return "the training data, which were too few to split"
    kind, grouped, _ = split.title.partition(", groups")
    return f"{kind} within the training data" + " (groups kept together)" * bool(grouped)


def tuning(contents: ReportContents) -> Iterator[str]:
    project, settings = contents.fit.project, contents.fit.model.settings
    if project.tuned is not None:
        yield from tuning_sentences(project.tuned, settings, contents.searches)
        if project.hand_tuned:
            yield "The analyst chose the final values with the results of this search in view."
        return
    usual = all(getattr(settings, n) == getattr(Settings, n) for n in settings.numbers_in_use)
    origin = "the software's defaults" if usual else "set by the analyst"
    yield f"The hyperparameters were {origin}, and were not taken from a search."
