"""How good the probabilities are, on rows that fitted neither a machine nor a sigmoid."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from svm_desktop.analysis.calibrating import calibrate
from svm_desktop.analysis.evaluation.held_out import HeldOut, fold_models, widened
from svm_desktop.analysis.model import Model
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress

BINS = 10
_LEAST_PROBABILITY = 1e-15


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

    @property
    def log_loss(self) -> float:
        given = self.probabilities[np.arange(len(self.codes)), self.codes]
        return float(-np.log(np.maximum(given, _LEAST_PROBABILITY)).mean())

    @property
    def brier(self) -> float:
        """The squared error summed over classes; with two classes, that of one."""
        count = self.probabilities.shape[1]
        errors = ((self.probabilities - np.eye(count)[self.codes]) ** 2).sum(axis=1)
        return float(errors.mean()) / (2 if count == 2 else 1)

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
        x = part.preprocessor.transform(plan.graded.features.take(test))
        parts.append(widened(part.probabilities(x, step.quiet()), plan, 0.0))
    return HeldOutProbabilities(held_out.codes, np.concatenate(parts))
