"""Reasons why a held-out score may be too good, which follow from how the project was made."""

from __future__ import annotations

import math
from collections.abc import Iterator

from scipy.special import ndtri_exp

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks.metrics import Z_95
from svm_desktop.contracts.wording import counted
from svm_desktop.data.roles import MODEL_RESULT
from svm_desktop.project.changes import Changes, log_subsets
from svm_desktop.project.score_log import MANY_MODELS, ScoreLog
from svm_desktop.project.state import Project

FEW_ROWS = 0.05
"""The share of the rows whose change by hand cannot teach a model much about the others."""


def caveats(project: Project, changes: Changes, log: ScoreLog, held_out: HeldOut) -> Iterator[str]:
    """A sentence each. A test file or a final test is spared those of the table's own rows."""
    if MODEL_RESULT in project.source.left_out.values() and not project.has_test_file:
        yield "This table came with a model's results, so its rows may have been picked by them."
    if project.final_test_is_open:
        yield from _of_the_final_test(log, changes)
        return
    tries = len(log.scores_like(project))
    picked = project.test is None or tries > 1
    subsets = log_subsets(changes.columns_kept, changes.columns_offered) if picked else 0.0
    if project.test is None:
        if project.tuned is not None and project.hand_tuned:
            yield "These settings were chosen with a search of the same rows in view."
        known = (
            0 if project.originals is None else project.originals.index.isin(changes.deleted).sum()
        )
        if (lost := len(changes.deleted) - known) > FEW_ROWS * len(project.table):
            yield f"{counted(int(lost), 'deleted row')} can no longer be scored."
        if changes.keeps_few_columns or _could_be_luck(held_out, subsets):
            yield (
                f"{changes.columns_kept:,} of {changes.columns_offered:,} columns were picked by "
                "hand. If these rows guided the choice, some columns fit them by chance."
            )
            return
        ways = subsets + sum(choice.log_ways for choice in changes.choices)
        if changes.choices and _could_be_luck(held_out, ways):
            what = max(changes.choices, key=lambda choice: choice.log_ways).what
            guide = "target" if project.has_numeric_target else "classes"
            yield f"{what} If the {guide} guided the choice, a score this good can be luck."
            return
    if not project.is_imported:
        return
    if (rivals := log.compared_like(project)) >= MANY_MODELS:
        yield f"{rivals:,} models were compared on these rows, and picking the best is tuning."
    elif tries > 1 and _could_be_luck(held_out, math.log(tries) + subsets):
        yield f"{tries:,} different scores were seen on these rows, and one this good can be luck."


def final_test_state(project: Project, log: ScoreLog) -> str:
    """One sentence, or "" if there has never been a final test."""
    final = project.final_test
    if final is None and not log.openings:
        return ""
    test = (
        "An earlier final test"
        if final is None
        else f"The final test of {counted(project.final_test_size, 'row')}"
    )
    if not log.openings:
        return f"{test} has not been opened."
    times = "once" if log.openings == 1 else f"{log.openings:,} times"
    since = "was changed afterwards" if log.changed_since else "has not changed since"
    return f"{test} was opened {times}, and the model {since}."


def _of_the_final_test(log: ScoreLog, changes: Changes) -> Iterator[str]:
    if log.set_aside_late or (
        log.saw_importance and changes.columns_kept < changes.columns_offered
    ):
        yield "The final test was set aside after its rows had helped to choose the model."
    if log.changed_since:
        yield "The model was changed after a final test had been seen."


def _could_be_luck(held_out: HeldOut, log_tries: float) -> bool:
    """Whether the score beats guessing as one try, but not as the best of many (Bonferroni)."""
    if (skill := held_out.skill) is None:
        return False
    return bool(Z_95 < skill.lead <= -ndtri_exp(math.log(0.025) - log_tries))
