"""What the Tune page says about a search, each with its one-click remedy."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from svm_desktop.analysis.search.cluster import ClusterError
from svm_desktop.analysis.search.description import describe_edges, sample_noun, weights_note
from svm_desktop.analysis.search.duration import TimeEstimate
from svm_desktop.analysis.search.refinement import edges_at_best
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.time_left import rough_seconds
from svm_desktop.contracts.wording import counted
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.workspace.search import Searches

Action = Callable[[], None]


def search_notices(
    searches: Searches,
    result: SearchResult | None,
    tune: Action,
    extend: Action,
    rank_by: Callable[[str], None],
) -> list[Notice]:
    if searches.estimate is not None:
        return _estimate_notices(searches, searches.estimate)
    if searches.problem is not None:
        may_pass = isinstance(searches.problem, ClusterError)
        return [Notice(str(searches.problem), "Try again" * may_pass, tune)]
    if result is None:
        return _unfinished(searches, tune) if searches.request.varies_steps else []
    if changed := searches.outdated_by(result):
        text = f"These scores are out of date: {changed} has changed."
        return [] if searches.busy else [Notice(text, "Search again", tune)]
    notes = filter(None, [result.note, *result.preparation_notes[:1]])
    notices = [Notice(note, warning=False) for note in notes]
    if text := weights_note(result):
        suited = searches.default_score
        if result.plan.score == suited:
            notices.append(Notice(text, warning=False))
        else:
            fix = (
                partial(rank_by, suited)
                if result.can_rank_by(suited)
                else partial(_tune_by, searches, suited, tune)
            )
            notices.append(Notice(text, f"Rank by {METRICS[suited].noun}", fix))
    if result.is_sample:
        sample = sample_noun(result.settings)
        text = f"Scored on a {sample}: {result.rows:,} of {result.all_rows:,} rows."
        notices.append(Notice(text, "Search all rows", lambda: searches.proceed(None), False))
    return notices if searches.busy else notices + _cell_notices(searches, result, tune, extend)


def _tune_by(searches: Searches, score: str, tune: Action) -> None:
    """For a search that was saved without this score."""
    searches.set_score(score)
    tune()


def _estimate_notices(searches: Searches, estimate: TimeEstimate) -> list[Notice]:
    whole = (
        f"The kernel matrix of {estimate.rows:,} rows is past the memory budget, so searching them "
        f"all would take roughly {rough_seconds(estimate.seconds)}."
    )
    sample = (
        f"A sample of {estimate.sample_rows:,} rows would take roughly "
        f"{rough_seconds(estimate.sample_seconds)}."
    )
    return [
        Notice(whole, "Search all rows", lambda: searches.proceed(None)),
        Notice(sample, "Search a sample", lambda: searches.proceed(estimate.sample_rows), False),
    ]


def _unfinished(searches: Searches, tune: Action) -> list[Notice]:
    missing = sum(result.missing for result in searches.kept.results)
    if searches.busy or searches.stale or not missing:
        return []
    text = f"Stopped with {counted(missing, 'cell')} to go; finished cells are kept."
    return [Notice(text, "Continue", tune, warning=False)]


def _cell_notices(
    searches: Searches, result: SearchResult, tune: Action, extend: Action
) -> list[Notice]:
    is_one_of_many = bool(result.plan.preparations)
    if (result.missing or is_one_of_many) and (unfinished := _unfinished(searches, tune)):
        return unfinished
    if result.failure:
        return [Notice(f"No cell could be scored. {result.failure}")]
    if not is_one_of_many and (edges := edges_at_best(result)):
        ends = describe_edges(edges)
        return [Notice(f"The best cell is on the edge, at {ends}.", "Extend the grid", extend)]
    return []
