"""The topics of the DOME and TRIPOD+AI guidelines: those that a report answers, and the rest."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from svm_desktop.contracts.wording import counted, listed
from svm_desktop.export.report.contents import ReportContents
from svm_desktop.export.report.methods import program
from svm_desktop.export.report.methods.preprocessing import missing_values
from svm_desktop.export.report.methods.validation import scheme
from svm_desktop.export.report.prose import capitalised
from svm_desktop.export.report.table import ReportTable
from svm_desktop.export.report.tasks import task_report

_DOME, _TRIPOD, _BOTH = "DOME", "TRIPOD+AI", "both"


class Item(NamedTuple):
    """`text` gives the answer or says where it is; unless `answered`, it says what to add."""

    topic: str
    guideline: str
    text: str
    answered: bool = True


_FOR_THE_AUTHOR = (
    ("Aim", _TRIPOD, "State the context, the intended use and the intended users."),
    ("Provenance", _BOTH, "Say where, when and how the data were collected, and any earlier use."),
    ("Participants", _TRIPOD, "Give the setting, eligibility, any treatments and a flow chart."),
    ("Outcome", _TRIPOD, "Define it, and say how and when it was assessed, and whether blind."),
    ("Predictors", _TRIPOD, "Say why they were chosen, how they were measured, and whether blind."),
    ("Earlier processing", _BOTH, "Describe whatever was done to the file before it was opened."),
    ("Sample size", _TRIPOD, "Explain why the number of observations is enough."),
    ("Fairness", _TRIPOD, "Describe the demographic groups, and the performance in each."),
    ("Published methods", _DOME, "Compare with existing methods, on benchmark data if any exist."),
    ("Run time", _DOME, "State how long training and prediction take, and on what computer."),
    (
        "Availability",
        _BOTH,
        "Say where the data, the model and the code can be had, and under what licence. The "
        "project file holds the data and the model; Export also writes ONNX and LIBSVM models, a "
        "script and the held-out predictions.",
    ),
    ("Limits and use", _TRIPOD, "Discuss bias, generalisability, and poor input in practice."),
    (
        "Declarations",
        _TRIPOD,
        "Give ethical approval, funding, conflicts of interest, the protocol, registration, and "
        "any involvement of patients or the public.",
    ),
)


def checklist(contents: ReportContents) -> list[ReportTable]:
    items = [*_of_the_data(contents), *_of_the_model(contents), *_of_the_scores(contents)]
    items += [Item(*item, answered=False) for item in _FOR_THE_AUTHOR]
    return [
        ReportTable(
            caption,
            ["Topic", "Guideline", column],
            [list(item[:3]) for item in items if item.answered is answered],
            words=3,
            folds=False,
        )
        for caption, column, answered in (
            ("Answered by this report", "Answer", True),
            ("Left to the author", "What to add", False),
        )
    ]


def _of_the_data(contents: ReportContents) -> Iterator[Item]:
    fit, roles = contents.fit, contents.fit.project.roles
    rows = counted(len(fit.model.training_rows), "training observation")
    features = counted(len(fit.dataset.features.schema.unpacked), "feature")
    size = f"“{fit.project.source.name}”: {rows}, {features}."
    yield Item("Data and their size", _BOTH, size)
    if outcome := " ".join(task_report(fit).outcome_sentences()):
        yield Item("Distribution of the outcome", _BOTH, outcome)
    yield Item("Missing values", _TRIPOD, f"{missing_values(fit)} See Data for each feature.")
    yield Item("Exclusions and changes", _TRIPOD, "Data lists those that were made here.")
    yield Item("Encoding and selection", _BOTH, "Methods, Preprocessing.")
    kept = [f"keep each group of “{roles.group}” together"] * (roles.group is not None)
    kept += ["test on later observations than they train on"] * (roles.order is not None)
    if kept and fit.project.test is None:
        yield Item("Independence of the splits", _BOTH, f"The splits {listed(kept)}.")
    else:
        text = "Confirm that no subject, batch or site is on both sides of a split."
        yield Item("Independence of the splits", _BOTH, text, answered=False)


def _of_the_model(contents: ReportContents) -> Iterator[Item]:
    model, task = contents.fit.model, task_report(contents.fit)
    yield Item("Algorithm and tuning", _BOTH, "Methods, Model and Hyperparameters.")
    count = sum(len(machine.support) + 1 for machine in model.expansions.machines)
    bound = "Nothing (a hard margin)" if model.settings.hard_margin else task.regulariser
    text = (
        f"{counted(count, 'non-zero coefficient')} (support vectors and intercepts) and "
        f"{counted(len(model.preparation.feature_names), 'input')}, for "
        f"{counted(len(model.training_rows), 'observation')}. {bound} regularises the fit."
    )
    yield Item("Parameters against observations", _DOME, text)
    if imbalance := task.imbalance():
        yield Item("Class imbalance", _TRIPOD, imbalance)
    yield Item("Output of the model", _BOTH, task.output())
    shown = ["permutation importance"] * (contents.importance is not None)
    shown += ["the linear weights"] * bool(contents.weights)
    if shown:
        yield Item("Interpretability", _DOME, f"Results gives {listed(shown)}.")
    else:
        yield Item("Interpretability", _DOME, "Say that the model is a black box.", answered=False)
    yield Item("Software", _BOTH, f"{program()}; Methods, Software.")


def _of_the_scores(contents: ReportContents) -> Iterator[Item]:
    if (evaluation := contents.evaluation) is None:
        yield Item("Evaluation", _BOTH, "Collect enough data to hold some out.", answered=False)
        return
    yield Item("Evaluation", _BOTH, f"{capitalised(scheme(evaluation))}; Methods, Validation.")
    yield Item("Performance and its uncertainty", _BOTH, "Results, with 95 % intervals.")
    yield Item(
        "Overfitting", _DOME, "The training score stands beside the held-out one, at the top."
    )
    if contents.baselines:
        yield Item("Simple baselines", _DOME, "Results, on the same splits.")
    else:
        yield Item("Simple baselines", _DOME, "Compare with a simpler model.", answered=False)
    if contents.probabilities is not None:
        yield Item("Calibration", _TRIPOD, "Log loss, Brier score and the reliability diagram.")
    elif contents.fit.model.task.is_numeric:
        yield Item("Calibration", _TRIPOD, "Slope and bias of predicted against measured values.")
    elif contents.fit.model.settings.has_classes:
        text = "The model gives no probabilities. If risks are to be quoted, switch them on."
        yield Item("Calibration", _TRIPOD, text, answered=False)
    text = "Validation was internal. Test on data from another place or time, or say so."
    if contents.fit.project.has_test_file:
        text = "Say where the test file came from, and how it differs from the training data."
    yield Item("External validation", _BOTH, text, answered=False)
