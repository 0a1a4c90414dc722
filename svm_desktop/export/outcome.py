"""What an export did, and what its format could not do."""

from dataclasses import dataclass
from pathlib import Path

from svm_desktop.analysis.model import Model
from svm_desktop.contracts.errors import SvmError


@dataclass(frozen=True)
class Written:
    """`notes` say, a sentence each, where the files fall short of the model in the window."""

    paths: tuple[Path, ...]
    notes: tuple[str, ...] = ()


class CannotHoldError(SvmError):
    """The format has no way to express a setting, so nothing was written."""


def convergence_notes(model: Model) -> list[str]:
    return [] if model.converged else ["The fit did not converge, so this model is approximate."]
