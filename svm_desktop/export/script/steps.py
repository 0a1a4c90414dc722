"""The listed preparation steps, as the scikit-learn script's template needs them."""

from __future__ import annotations

from typing import Any

import numpy as np

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.preparation.axis import Cropping
from svm_desktop.analysis.preparation.filters import StretchFilter
from svm_desktop.contracts.steps import STEPS, parse_step
from svm_desktop.data.spectra import find_spectrum

STEPS_IN_TEMPLATE = ("fill", "scale", "one_hot", *STEPS)


def steps_description(model: Model, numeric: list[str]) -> dict[str, Any]:
    """Splits the `numeric` columns into the `measured` ones, on which the steps before scaling
    act, and the rest. Each step is its name, its keys, and the places that it needs."""
    preparation, listed = model.preparation, list(map(parse_step, model.settings.steps))
    listed = [step for step in listed if step.name != "words"]
    before = [step for step in listed if not step.kind.after_scaling]
    measured = _measured(model, numeric) if before else []
    left, described = measured, []
    for at, step in enumerate(before, 1):  # The filling comes first.
        fitted, values = preparation.steps[at], dict(step.pairs)
        if isinstance(fitted, Cropping):
            kept = set(preparation.schemas[at + 1].numeric)
            values = {"runs": _runs([name in kept for name in left]), "text": step.text}
            left = [name for name in left if name in kept]
        elif isinstance(fitted, StretchFilter):
            values["breaks"] = fitted.breaks.tolist()
        described.append({"name": step.name, **values})
    after = [{"name": step.name, **dict(step.pairs)} for step in listed[len(before) :]]
    taken, eliminations = set(measured), sum(step.get("by") == "rfe" for step in after)
    numbered = [f"elimination-{at + 1}" for at in range(eliminations)]  # make_pipeline's names.
    weighted = ["elimination"] if eliminations == 1 else numbered
    return {
        "measured": measured,
        "numeric": [name for name in numeric if name not in taken],
        "before": described,
        "after": after,
        "weighted_steps": [*(f"reduction__{name}" for name in weighted), "svm"],
        "uses": {step.name for step in listed} | {dict(step.pairs).get("by") for step in listed},
    }


def _measured(model: Model, numeric: list[str]) -> list[str]:
    """In the order of the axis."""
    spectrum = find_spectrum(model.preparation.schema.columns)
    return list(spectrum.among(numeric).names if spectrum else ()) or numeric


def _runs(kept: list[bool]) -> list[list[int]]:
    """The start and the stop of each run of kept places."""
    return np.flatnonzero(np.diff([False, *kept, False])).reshape(-1, 2).tolist()
