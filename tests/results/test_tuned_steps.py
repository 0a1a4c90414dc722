"""A preparation that was chosen by its score is nested or marked, however it was entered."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from svm_desktop.analysis.search.auto import auto_plan, selection_plan
from svm_desktop.analysis.search.description import tuning_sentences
from svm_desktop.analysis.search.plan import SearchPlan
from svm_desktop.analysis.search.result import leaders, ranked
from svm_desktop.analysis.search.tuning import search_candidates
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.project import edits
from svm_desktop.project.file import Contents, load_project, save_project
from svm_desktop.project.searches import SearchResults, apply_winner
from svm_desktop.project.state import new_project
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scoring import evaluate, needs_nesting, procedure_key
from tests.analysis.search.examples import planted


def wide_project(shift, seed=0, columns=5000):
    x, y = planted(60, columns, shift, seed)
    table = pd.concat([pd.DataFrame(x).add_prefix("g"), pd.Series(y, name="label")], axis=1)
    return new_project(table, ColumnRoles("label", tuple(table.columns[:-1])), "wide")


def auto(project):
    return auto_plan(project.dataset().features, project.settings, SearchPlan())


def curve(project):
    return selection_plan(project.dataset(), project.settings, "ftest", SearchPlan())


def searched(project, plan, seen=None):
    found = search_candidates(project.dataset(), project.settings, plan, detailed=True)
    return (seen or SearchResults()).updated(project, found)


def typed(seen, project, **settings):
    return seen.marked(project, edits.set_settings(project, **settings))


def typed_best(seen, project, result):
    best = result.best_settings
    return typed(seen, project, steps=best.steps, kernel=best.kernel, C=best.C, gamma=best.gamma)


def nested_and_own_score(project, plan_for):
    results = search_candidates(project.dataset(), project.settings, plan_for(project))
    evaluation = evaluate(fit_project(apply_winner(project, results)))
    assert evaluation.nested is not None
    return evaluation.nested.accuracy, evaluation.plain.accuracy


@pytest.mark.full(after=1)
@pytest.mark.parametrize("plan_for", [auto, curve])
@pytest.mark.parametrize("seeds", [3, pytest.param(12, marks=pytest.mark.full)])
def test_noise_scores_chance_though_the_winners_own_score_is_higher(plan_for, seeds):
    scores = [nested_and_own_score(wide_project(0, seed), plan_for) for seed in range(seeds)]
    nested, own = np.mean(scores, axis=0)
    assert abs(nested - 0.5) < 0.16 / seeds**0.5 and own > nested + 0.04


@pytest.mark.parametrize("plan_for", [auto, curve])
def test_ten_planted_columns_are_found(plan_for):
    project = wide_project(1.5)
    assert evaluate(fit_project(project)).headline.accuracy < 0.7
    assert nested_and_own_score(project, plan_for)[0] > 0.85


@pytest.fixture(scope="module")
def drawn():
    project = wide_project(1.5, columns=300)
    return project, searched(project, curve(project))


def test_retyping_the_winner_is_nested_and_its_k_alone_is_marked(drawn):
    project, seen = drawn
    winner = ranked(seen.results)[0]
    only_k = typed(seen, project, steps=winner.settings.steps)
    assert evaluate(fit_project(only_k)).qualifier == "possibly optimistic"
    whole = typed_best(seen, only_k, winner)
    assert needs_nesting(whole) and whole.tuned.preparations == curve(project).preparations
    for other in leaders(seen.results):
        assert procedure_key(typed_best(seen, whole, other)) == procedure_key(whole)
    assert typed(seen, whole, steps=("snv", *winner.settings.steps)).hand_tuned


def test_a_poor_point_shows_its_own_score_until_it_is_searched_alone(drawn):
    project, seen = drawn
    poor = typed_best(seen, project, seen.results[0])
    evaluation = evaluate(fit_project(poor))
    assert evaluation.headline is evaluation.plain and evaluation.qualifier
    seen = searched(poor, SearchPlan(), seen)
    alone = typed_best(seen, replace(poor, settings=project.settings), seen.results[-1])
    assert needs_nesting(alone) and alone.tuned.preparations == ()


def test_steps_that_were_searched_one_by_one_are_nested_together():
    project, seen = wide_project(1.5, columns=300), SearchResults()
    for count in (2, 10):
        project = typed(seen, project, steps=(f"select:k={count}",))
        seen = searched(project, SearchPlan(refine=False), seen)
    tuned = typed_best(seen, project, seen.results[-1])
    assert needs_nesting(tuned) and len(tuned.tuned.preparations) == 2


def test_the_methods_count_every_candidate_that_was_seen():
    project = wide_project(1.5, columns=80)
    seen = searched(project, curve(project), searched(project, auto(project)))
    poor = next(result for result in ranked(seen.results)[::-1] if result.plan.kernels == ())
    assert poor not in leaders(seen.results)
    said = " ".join(tuning_sentences(seen.plan_behind(poor), poor.best_settings, seen.results))
    assert "linear and Gaussian kernels" in said and f"In all, {len(seen.results)} " in said


def test_a_new_search_does_not_forget_how_the_steps_were_chosen(drawn):
    project, seen = drawn
    rescaled = typed(seen, typed_best(seen, project, ranked(seen.results)[0]), scaling="range")
    seen = searched(rescaled, SearchPlan(), seen)
    (result,) = seen.results
    tuned = seen.marked(rescaled, apply_winner(rescaled, [result]))
    assert needs_nesting(tuned) and tuned.tuned.preparations == curve(project).preparations


def test_the_candidates_and_the_plan_are_saved(drawn, tmp_path):
    project, seen = drawn
    tuned = apply_winner(project, seen.results)
    save_project(tmp_path / "wide.svmproj", Contents(tuned, searches=seen.results))
    contents = load_project(tmp_path / "wide.svmproj")
    assert procedure_key(contents.project) == procedure_key(tuned)
    assert [(one.candidate, one.best_score) for one in ranked(contents.searches)] == [
        (one.candidate, one.best_score) for one in ranked(seen.results)
    ]
