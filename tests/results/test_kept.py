from dataclasses import replace

import numpy as np
import pytest

from svm_desktop.analysis.search.plan import ParameterGrid, SearchPlan
from svm_desktop.contracts.errors import InputError
from svm_desktop.project import edits, final_test
from svm_desktop.project.kept import MOST_KEPT, KeptModel, count_rivals, renamed, with_model
from svm_desktop.project.score_log import ScoreLog
from svm_desktop.project.searches import apply_tuning
from svm_desktop.project.starters import sample_project
from svm_desktop.project.state import SeparateTest
from svm_desktop.results.fit import fit_project
from svm_desktop.results.kept_scores import kept_table, score_all_kept, score_kept
from svm_desktop.results.scoring import evaluate

PLAN = SearchPlan(grid=ParameterGrid(C=(1.0, 4.0), gamma=(0.25,)), refine=False)


def tuned(project, plan=PLAN, **settings):
    return apply_tuning(project, replace(project.settings, gamma=0.25, **settings), plan)


def test_a_kept_model_scores_as_it_does_once_it_is_brought_back():
    project = sample_project("iris")
    few = edits.set_features(project, project.roles.features[:2])
    model = KeptModel.of(tuned(few, C=4.0), "Sepals")
    project = edits.set_settings(project, seed=7, kernel="linear")
    score, back = score_kept(model, project), evaluate(fit_project(model.applied_to(project)))
    assert score.kind == "nested" and back.headline is back.nested
    np.testing.assert_array_equal(score.held_out.outputs, back.nested.outputs)
    np.testing.assert_array_equal(score.held_out.rows, evaluate(fit_project(project)).plain.rows)
    assert kept_table(project, [score])[1][:3] == ["Sepals", "nested", back.nested.estimate.text]


def test_two_cells_of_one_search_share_its_nested_result():
    project = sample_project("iris")
    kept = [KeptModel.of(tuned(project, C=c)) for c in (1.0, 4.0)]
    first, second = score_all_kept(kept, project)
    assert first.nested is second.nested is not None


def test_a_model_of_another_label_is_not_scored_but_comes_back():
    project = sample_project("penguins")
    model, other = KeptModel.of(project), edits.set_label(project, "body_mass_g")
    assert other.settings.task == "regression"
    assert score_kept(model, other).problem == "It predicts “species”."
    back = model.applied_to(other)
    assert (back.roles, back.settings) == (project.roles, project.settings)
    assert set(back.palette) == set(project.palette)


def test_a_feature_with_another_role_is_named():
    project = sample_project("penguins")
    score = score_kept(KeptModel.of(project), edits.set_group(project, "island"))
    assert score.held_out is None and "needs “island”" in score.problem


def test_the_final_test_scores_no_kept_model():
    project = final_test.set_aside(sample_project("iris"))
    opened = edits.set_test(project, SeparateTest("final", project.final_test, final=True))
    assert "final test" in score_kept(KeptModel.of(project), opened).problem


def test_names_stay_apart_and_the_list_has_an_end():
    project = sample_project("iris")
    models = [KeptModel.of(edits.set_settings(project, C=c + 1), "A") for c in range(MOST_KEPT + 1)]
    kept = with_model(with_model(models[:1], models[1]), replace(models[0], name="B"))
    assert [model.name for model in kept] == ["A", "A (2)"]
    for name, cause in ((" A ", "already called"), (" ", "needs a name")):
        with pytest.raises(InputError, match=cause):
            renamed(kept, kept[1], name)
    with pytest.raises(InputError, match="remove one"):
        with_model(models[:-1], models[-1])


def test_a_search_is_no_rival_of_one_that_repeats_it():
    project = sample_project("iris")
    both = replace(PLAN, kernels=("rbf", "linear"))
    searched = [tuned(project, C=1.0), tuned(project, C=4.0), tuned(project, both, kernel="linear")]
    searched = list(map(KeptModel.of, searched))
    assert count_rivals(searched, nested=True) == count_rivals(searched[::-1], nested=True) == 1
    assert count_rivals(searched, nested=False) == 3
    by_hand = [{}, {"confidence": 0.9}, {"C": 2.0}]
    by_hand = [KeptModel.of(edits.set_settings(project, **each)) for each in by_hand]
    assert count_rivals([*searched, *by_hand], nested=True) == 3


def test_the_best_of_many_is_qualified_on_the_rows_that_chose_it():
    project = sample_project("iris")
    two, three = (ScoreLog().with_comparison(project, count) for count in (2, 3))
    fit = fit_project(project)
    assert evaluate(fit, log=two).qualifier == ""
    picked = evaluate(fit, log=three.with_comparison(project, 1))
    assert picked.qualifier == "possibly optimistic" and "3 models" in picked.caveats[0]
    tested = edits.set_test(project, SeparateTest("more.csv", project.table[::5]))
    assert not evaluate(fit_project(tested), log=three).caveats
    assert three.after_step(project, final_test.set_aside(project), False).set_aside_late
