"""How good the probabilities are, on rows that fitted neither a machine nor a sigmoid."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svm_desktop.analysis.calibrating import calibrate
from svm_desktop.analysis.evaluation.cross_validation import fold_models
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress

BINS = 10
PROBABILITY_METRICS = ("log_loss", "brier")


@dataclass(frozen=True, eq=False)
class Reliability:
    """For each bin that holds rows: the mean stated probability, and how often it came true."""

    stated: Floats
    observed: Floats
    counts: Ints


@dataclass(frozen=True, eq=False)
class HeldOutProbabilities:
    """`probabilities` is (entries, classes), in the order of the held-out rows."""

    codes: Ints
    probabilities: Floats

    @cached_property
    def scores(self) -> dict[str, float]:
        return {
            name: float(METRICS[name].compute(self.codes, self.probabilities))
            for name in PROBABILITY_METRICS
        }

    def by_guessing(self) -> HeldOutProbabilities:
        """The same rows, each given the classes' shares."""
        shape = self.probabilities.shape
        shares = np.bincount(self.codes, minlength=shape[1]) / len(self.codes)
        return HeldOutProbabilities(self.codes, np.broadcast_to(shares, shape))

    def reliability(self, code: int | None) -> Reliability:
        """Of one class or, with None, of each row's likeliest class."""
        named = self.probabilities.argmax(axis=1) if code is None else code
        stated = self.probabilities[np.arange(len(self.codes)), named]
        bins = np.minimum(stated * BINS, BINS - 1).astype(np.intp)
        counts = np.bincount(bins)
        used = counts > 0
        return Reliability(
            np.bincount(bins, stated)[used] / counts[used],
            np.bincount(bins, self.codes == named)[used] / counts[used],
            counts[used],
        )


def held_out_probabilities(
    held_out: HeldOut, model: Model, progress: Progress = SILENT
) -> HeldOutProbabilities:
    """Calibrate inside each fold's training rows, as `model` asks, and apply to its test rows."""
    plan, parts = held_out.plan, []
    for part, training, test, step in fold_models(held_out, model, progress):
        if part.calibration is None:
            settings = replace(part.settings, calibration=model.settings.calibration)
            part = calibrate(replace(part, settings=settings), training, step)
        x = part.preparation.transform(plan.test_rows.features.take(test))
        parts.append(model.task.widen(part.probabilities(x, step.quiet()), part.task, fill=0))
    unseen = len(held_out.classes) - len(model.classes)  # Each of these is given no chance.
    probabilities = np.pad(np.concatenate(parts), ((0, 0), (0, unseen)))
    return HeldOutProbabilities(held_out.target, probabilities)
