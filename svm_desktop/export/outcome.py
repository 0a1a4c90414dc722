"""What an export did, and what its format could not do."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.preparation.steps import FittedStep
from svm_desktop.analysis.tasks.regression import Regression
from svm_desktop.contracts.errors import SvmError
from svm_desktop.data.features import Schema
from svm_desktop.solver import Calibration

MODEL_NAMES = {
    "classification": "support vector classifier",
    "regression": "support vector regression model",
    "novelty": "one-class support vector machine",
}


@dataclass(frozen=True)
class ExportResult:
    """`notes` say, a sentence each, where the files fall short of the model in the window."""

    paths: tuple[Path, ...]
    notes: tuple[str, ...] = ()


class UnsupportedModelError(SvmError):
    """The format has no way to express a setting, so nothing was written."""


def check_steps(
    model: Model,
    holds: Callable[[FittedStep, Schema], bool],
    what: str,
    instead: str = "the scikit-learn script",
) -> None:
    """Refuse a model with a preparation step that the format would have to leave out."""
    for step, schema in zip(model.preparation.steps, model.preparation.schemas, strict=False):
        if not holds(step, schema):
            raise UnsupportedModelError(
                f"{what} cannot hold the step “{step.name}”; switch it off, or export {instead}."
            )


def calibration_from_threshold(model: Model) -> Calibration | None:
    """The sigmoids for decision values from which the threshold has been taken."""
    if (sigmoids := model.calibration) is None:
        return None
    return replace(sigmoids, offsets=sigmoids.offsets + sigmoids.slopes * model.rule.threshold)


def output_scale(model: Model) -> tuple[float, float]:
    """A model without classes gives the first plus the second times its machine's f."""
    task = model.task
    return task.scale(model.settings) if isinstance(task, Regression) else (0.0, 1.0)


def convergence_notes(model: Model) -> list[str]:
    return [] if model.converged else ["The fit did not converge, so this model is approximate."]
