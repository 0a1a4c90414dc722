"""The frames of an animation: a model for each value of C or γ, or for each step of SMO."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from svm_desktop.analysis.teaching.machine_problem import machine_problem
from svm_desktop.analysis.teaching.playback import record
from svm_desktop.contracts.errors import InputError, SvmError
from svm_desktop.contracts.parameters import NUMBERS
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import format_seconds, typeset_number
from svm_desktop.project.edits import set_settings
from svm_desktop.results.fit import Fit, finished_fit, fit_project

MOST_FRAMES = 300
MOST_PIXELS = 150_000_000
SECONDS = (1, 120)
_FRAMES_A_SECOND = 50  # Browsers slow down a GIF that asks for more.
_LONGEST_TRAINING_SECONDS = 600
_HOLD_MILLISECONDS = 1000
_DIGITS = 3


@dataclass(frozen=True)
class Timing:
    """`frames` of `width` by `height` pixels, which play in `seconds`."""

    frames: int
    seconds: float
    width: int
    height: int

    def check(self, seconds_to_train: float = 0.0) -> None:
        """Refuse what is too long to write, given the time that one frame's model takes."""
        most = min(MOST_FRAMES, MOST_PIXELS // (self.width * self.height))
        if not 2 <= self.frames <= most:
            raise InputError(f"An animation of this size can have from 2 to {most} frames.")
        if not SECONDS[0] <= self.seconds <= SECONDS[1]:
            raise InputError("An animation can last from {} to {} seconds.".format(*SECONDS))
        if self.frames > _FRAMES_A_SECOND * self.seconds:
            raise InputError(f"A GIF can show at most {_FRAMES_A_SECOND} frames a second.")
        if (training := self.frames * seconds_to_train) > _LONGEST_TRAINING_SECONDS:
            raise InputError(
                f"Training {self.frames} models would take about {format_seconds(training)}, past "
                f"the limit of {_LONGEST_TRAINING_SECONDS // 60} minutes; use fewer frames or rows."
            )

    def milliseconds(self, frames: int) -> list[int]:
        """For each of the frames that there turn out to be. The first and the last linger."""
        ends = np.round(np.linspace(0, 100 * self.seconds, frames + 1))  # A GIF counts hundredths.
        lengths = 10 * np.diff(ends).astype(int)
        lengths[[0, -1]] += _HOLD_MILLISECONDS
        return lengths.tolist()


@dataclass(frozen=True, eq=False)
class ModelFrame:
    """`pair` are the places, in the table, of the two rows that SMO has just moved."""

    fit: Fit
    pair: tuple[int, ...] = ()


def sweep_values(name: str, start: float, end: float, frames: int) -> list[float]:
    """Equal ratios apart, and rounded so that a frame names the very value that it shows."""
    number = NUMBERS[name]
    for value in (start, end):
        if not np.isfinite(number.checked(name, value)):
            raise InputError(f"A sweep of {number.symbol} must end at a finite value.")
    values = dict.fromkeys(
        float(f"{each:.{_DIGITS}g}") for each in np.geomspace(start, end, frames)
    )
    if len(values) < 2:
        raise InputError("“From” and “To” must differ.")
    return list(values)


def sweep(
    fit: Fit, name: str, values: list[float], progress: Progress
) -> Iterator[tuple[str, ModelFrame]]:
    """Each frame with its heading. Each model starts from the one before."""
    project = fit.project
    for done, value in enumerate(values):
        progress.report(done / len(values))
        heading = f"{NUMBERS[name].symbol} = {typeset_number(value)}"
        try:
            fit = fit_project(set_settings(project, **{name: value}), fit, progress.quiet())
        except SvmError as error:
            raise InputError(f"At {heading} there is no model. {error}") from error
        yield heading + " (not converged)" * (not fit.model.converged), ModelFrame(fit)


def shown_steps(steps: int, frames: int) -> list[int]:
    """From 0 to `steps`. Where some must be left out, it is the late ones, which change little."""
    frames = min(frames, steps + 1)
    skipped = (steps + 1 - frames) * np.linspace(0, 1, frames) ** 3
    return (np.arange(frames) + np.round(skipped).astype(int)).tolist()


def playback(
    fit: Fit, machine: int, frames: int, progress: Progress
) -> Iterator[tuple[str, ModelFrame]]:
    problem = machine_problem(fit.model, fit.dataset, fit.x, machine)
    recording = record(problem, fit.model.expansions.kernel, progress.quiet())
    last = len(recording.steps)
    steps = shown_steps(last, frames)
    for at, done in enumerate(steps):
        progress.report(at / len(steps))
        model = recording.model_at(done, fit.model, fit.x, machine)
        then = finished_fit(fit.project, fit.dataset, model, None, progress.quiet())
        pair = problem.rows[recording.pairs[done - 1]].tolist() if 0 < done < last else []
        ending = " (not converged)" * (done == last and not recording.converged)
        yield f"Training: step {done:,} of {last:,}{ending}", ModelFrame(then, tuple(pair))
