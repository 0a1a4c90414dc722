"""Three ways to a good score on pure noise, each beside the honest way and a test on new points.

The classes are dealt at random, so the true accuracy of every model here is 50 %.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from svm_desktop.analysis.dataset import Dataset, make_dataset
from svm_desktop.analysis.evaluation.cross_validation import Learner, cross_validate, svm_learner
from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.search.plan import ParameterGrid, SearchPlan
from svm_desktop.analysis.search.tuning import search
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.splits import Validation

TABLES = 12
NEW_POINTS = 1000
KEPT_FEATURES = 2
_POWERS_OF_C, _POWERS_OF_GAMMA = (-2, 8), (-2, 10)
_COPY_SPREAD = 0.012  # The points lie in a square of side 1.
_FLEXIBLE = Settings(C=10, gamma=20)


@dataclass(frozen=True, eq=False)
class Trial:
    """One table of noise, and three accuracies of the model that was made from it.

    `points` and `new_points` are in the model's two features, with the classes `codes` and
    `new_codes`. `tries` holds the score of each cell of a search. `flawed` and `sound` are the
    two cross-validations; a search has no flawed one but its winner's own.
    """

    claimed: float
    sound: HeldOut
    final: float
    model: Model
    points: Floats
    codes: Ints
    new_points: Floats
    new_codes: Ints
    tries: Floats | None = None
    flawed: HeldOut | None = None

    @property
    def honest(self) -> float:
        return self.sound.accuracy


Experiment = Callable[[int, int, np.random.Generator, Progress], Trial]
"""Takes how many tries, features or copies there are, and the number of points."""


def run_trials(
    experiment: Experiment, amount: int, size: int, seed: int, progress: Progress = SILENT
) -> tuple[Trial, ...]:
    """One table says little, so there are several. They are published as they finish."""
    trials: tuple[Trial, ...] = ()
    for table in range(TABLES):
        progress.report(table / TABLES)
        random = np.random.default_rng([seed, table])
        trials += (experiment(amount, size, random, progress.quiet()),)
        progress.publish(trials)
    return trials


def many_tries(tries: int, size: int, random: np.random.Generator, progress: Progress) -> Trial:
    """The winner of a square grid of C and γ, against the nested score of the same search."""
    side = math.isqrt(tries)
    shares = (np.arange(side) + 0.5) / side
    c, gamma = (
        tuple(2.0 ** (low + shares * (high - low)))
        for low, high in (_POWERS_OF_C, _POWERS_OF_GAMMA)
    )
    plan = SearchPlan(grid=ParameterGrid(C=c, gamma=gamma), refine=False)

    def tuned(training: Dataset, step: Progress) -> Model:
        best = search(training, Settings(), plan, step.quiet()).best_settings
        return fit_model(training, best, progress=step.quiet())

    x, codes = random.random((size, 2)), _dealt(size, random)
    dataset = make_dataset(x, codes)
    result = search(dataset, Settings(), plan, progress)
    model = fit_model(dataset, result.best_settings, progress=progress)
    new = random.random((NEW_POINTS, 2))
    trial = _trial(result.best_score, _scored(dataset, tuned, progress), model, x, codes, new)
    return replace(trial, tries=result.scores)


def chosen_features(
    features: int, size: int, random: np.random.Generator, progress: Progress
) -> Trial:
    """The best two features by the F test, chosen on all the points or inside each fold."""
    codes = _dealt(size, random)
    x = random.standard_normal((features, size)).T  # More features leave the first as they were.
    dataset, plain = make_dataset(x, codes), Settings(kernel="linear")
    selecting = replace(plain, steps=(f"select:k={KEPT_FEATURES}",))
    x = x[:, np.array(fit_model(dataset, selecting, progress=progress).selected, dtype=np.intp)]
    narrow = make_dataset(x, codes)
    flawed = _scored(narrow, svm_learner(plain), progress)
    sound = _scored(dataset, svm_learner(selecting), progress)
    new = random.standard_normal((NEW_POINTS, KEPT_FEATURES))
    model = fit_model(narrow, plain, progress=progress)
    return replace(_trial(flawed.accuracy, sound, model, x, codes, new), flawed=flawed)


def split_copies(copies: int, size: int, random: np.random.Generator, progress: Progress) -> Trial:
    """Each point is measured several times, and its copies are dealt to any fold or to one."""
    x, codes = random.random((size, 2)).repeat(copies, axis=0), _dealt(size, random).repeat(copies)
    x += random.normal(0, _COPY_SPREAD, x.shape)
    loose, grouped = make_dataset(x, codes), make_dataset(x, codes, np.arange(len(x)) // copies)
    flawed = _scored(loose, svm_learner(_FLEXIBLE), progress)
    sound = _scored(grouped, svm_learner(_FLEXIBLE), progress)
    model, new = fit_model(loose, _FLEXIBLE, progress=progress), random.random((NEW_POINTS, 2))
    return replace(_trial(flawed.accuracy, sound, model, x, codes, new), flawed=flawed)


def _dealt(size: int, random: np.random.Generator) -> Ints:
    return random.permutation(size) % 2


def _scored(dataset: Dataset, learner: Learner, progress: Progress) -> HeldOut:
    return cross_validate(plan_split(dataset, Validation(), 0), learner, progress)


def _trial(
    claimed: float, sound: HeldOut, model: Model, x: Floats, codes: Ints, new: Floats
) -> Trial:
    new_codes = np.arange(len(new)) % 2
    final = float((model.predict(new) == new_codes).mean())
    return Trial(claimed, sound, final, model, x, codes, new, new_codes)
