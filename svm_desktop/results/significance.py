"""The permutation test of a project's held-out score, and what it says in words."""

from __future__ import annotations

import math

import numpy as np

from svm_desktop.analysis.evaluation.permutation import PermutationTest, permutation_test
from svm_desktop.analysis.evaluation.shuffles import shuffled_noun
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.time_left import with_time_left
from svm_desktop.contracts.wording import counted
from svm_desktop.project.state import Project
from svm_desktop.results.scoring import (
    Evaluation,
    needs_nesting,
    procedure,
    procedure_key,
    score_nested,
)

_MOST_BARS = 40


def run_permutations(
    evaluation: Evaluation, count: int, progress: Progress = SILENT
) -> PermutationTest:
    """Repeat all that gave the held-out score, the search included, on `count` shuffles."""
    project, held_out, learner = evaluation.fit.project, evaluation.plain, None
    if needs_nesting(project):
        held_out = evaluation.nested or score_nested(project, held_out.plan, progress.quiet())
        learner = procedure(project)
    progress = with_time_left(progress, shuffling_title(evaluation))
    return permutation_test(
        held_out.undecided, project.validation, project.settings, count, learner, progress
    )


def shuffling_title(evaluation: Evaluation) -> str:
    return f"Shuffling the {shuffled_noun(evaluation.plain.task)}"


def same_test(one: Project, other: Project) -> bool:
    """Whether a permutation test of one project is a test of the other too."""
    if not one.same_data(other) or (one.validation, one.test) != (other.validation, other.test):
        return False
    if one.test is not None:
        return one.same_model(other)
    return procedure_key(one) == procedure_key(other) and one.settings.seed == other.settings.seed


def format_p(test: PermutationTest) -> str:
    """Two digits, rounded up, so that 0.0504 does not pass for 0.05."""
    digits = 1 - math.floor(math.log10(test.p_value))
    shown = math.ceil(round(test.p_value * 10**digits, 6)) / 10**digits
    return f"p = {np.format_float_positional(shown, trim='-')}"


def permutation_result(test: PermutationTest) -> str:
    metric, count = METRICS[test.metric], len(test.shuffled)
    text = (
        f"{f'{test.as_good:,}' if test.as_good else 'None'} of {counted(count, 'shuffle')} reached "
        f"the real {metric.noun} of {metric.format(test.score)}; they averaged "
        f"{metric.format(float(test.shuffled.mean()))}."
    )
    return text + " Only more shuffles could lower p." * (not test.as_good)


def permutation_method(test: PermutationTest, project: Project) -> str:
    method = test.method
    if project.settings.least_share is not None:
        method += " The scores are those of the boundary f = 0, before the threshold."
    if project.test is not None:
        return method
    parts = "the preparation, the search" if needs_nesting(project) else "the preparation"
    return f"{method} Each shuffle repeated {parts} and the training in every fold."


def permutation_caveats(test: PermutationTest, evaluation: Evaluation) -> list[str]:
    """No shuffle repeats a choice by hand or a leak, so what flatters the score flatters p."""
    found = [evaluation.headline_reason, *evaluation.caveats, *evaluation.leaks]
    if evaluation.awaits_imported:
        found.append("Rows were changed by hand.")
    if found := list(filter(None, found)):
        found.insert(0, "This p may be too small, as the shuffles do not allow for what follows.")
    if not test.converged:
        noun = shuffled_noun(evaluation.plain.task)
        found.append(f"Some fits to shuffled {noun} did not converge, so p is approximate.")
    return found


def permutation_summary(test: PermutationTest, evaluation: Evaluation) -> str:
    """All that a reader needs, in one paragraph."""
    stopped = "" if test.is_complete else f", stopped short of its {test.planned:,} shuffles,"
    return " ".join(
        [
            f"A permutation test{stopped} gives {format_p(test)}.",
            permutation_result(test),
            permutation_method(test, evaluation.fit.project),
            *permutation_caveats(test, evaluation),
        ]
    )


def score_histogram(test: PermutationTest) -> tuple[Floats, Ints]:
    """The edges of the bars, and their counts.

    Scores are often whole numbers of rows. Each bar then takes equally many of the possible
    values, or the histogram would look like a comb.
    """
    metric = METRICS[test.metric]
    unit = (max(test.score, test.shuffled.max()) or 1.0) if metric.has_unit else 1.0
    scores, real = (test.shuffled / unit).round(10), test.score / unit
    values = np.unique(np.append(scores, round(real, 10)))
    # A few scores lie far apart by chance, and tell nothing of which values are possible.
    step = np.diff(values).min(initial=0.02 if len(scores) < 50 or len(values) < 2 else np.inf)
    width = step * max(math.ceil(np.ptp(values) / step / _MOST_BARS), 1)
    # An edge lies just beside the real score, so the bars from there on are those that count in p.
    origin = real - metric.sign * step / 2
    places = np.floor((scores - origin) / width).astype(np.intp)
    edges = origin + width * np.arange(places.min(), places.max() + 2)
    return unit * edges, np.bincount(places - places.min())
