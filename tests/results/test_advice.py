from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from svm_desktop.analysis.search.plan import SearchPlan
from svm_desktop.analysis.search.tuning import search
from svm_desktop.data.roles import suggest_roles
from svm_desktop.project.edits import set_settings
from svm_desktop.project.state import new_project
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scoring import Evaluation, evaluate, score_settings
from svm_desktop.results.table_checks import all_advice
from tests.datasets import load_sample, noise_table, replicated_table


def project_of(X, y, **settings):
    table = X.assign(label=y)
    return set_settings(new_project(table, suggest_roles(table, "label"), "table"), **settings)


def advice_on(project):
    return {advice.kind: advice for advice in all_advice(evaluate(fit_project(project)))}


def apply_fix(project, kind):
    fixed = advice_on(project)[kind].edit(project)
    assert kind not in advice_on(fixed)
    return fixed


@pytest.mark.parametrize("sample", ["iris", "wine", "breast_cancer", "penguins"])
def test_sound_samples_raise_none(sample):
    assert advice_on(project_of(*load_sample(sample))) == {}


@pytest.mark.parametrize(
    "project",
    [
        project_of(*load_sample("iris"), scaling="none"),
        project_of(*noise_table((200, 20), apart=8)),
        project_of(*noise_table((50, 50), columns=2, apart=40)),
        project_of(*(pd.concat([part] * 2) for part in noise_table((40, 40), apart=8))),
    ],
    ids=["like units", "rare but found", "far apart on a plane", "harmless duplicates"],
)
def test_a_fault_that_does_not_matter_raises_none(project):
    assert advice_on(project) == {}


def test_passengers_who_merely_look_alike_are_not_replicates(data_file):
    table = pd.read_csv(data_file("titanic/train.csv"))
    assert advice_on(project_of(table.drop(columns="Survived"), table.Survived)) == {}


def test_unscaled_features():
    project = project_of(*load_sample("wine"), scaling="none")
    assert "“proline”" in advice_on(project)["unscaled"].text
    assert apply_fix(project, "unscaled").settings.scaling == "standard"


def test_overfitting_offers_a_search():
    advice = advice_on(project_of(*load_sample("iris"), gamma=50))
    assert list(advice) == ["overfitting"]
    assert (advice["overfitting"].fix, advice["overfitting"].edit) == ("Search for settings", None)


def test_no_better_than_guessing():
    assert "guessing" in advice_on(project_of(*noise_table((60, 60))))


def test_weighing_a_rare_class_is_not_mistaken_for_guessing():
    fixed = set_settings(project_of(*noise_table((450, 50), apart=1)), class_weight="balanced")
    held_out = evaluate(fit_project(fixed)).held_out
    assert held_out.accuracy < held_out.guessing
    advice = advice_on(fixed)
    assert "guessing" not in advice
    assert "balanced accuracy" in advice["weighted"].text


def test_a_rare_class_gets_a_sensitivity_whose_cost_is_not_mistaken_for_guessing():
    project = project_of(*noise_table((450, 50), apart=1.5))
    fixed = apply_fix(project, "unbalanced")
    assert (fixed.settings.positive, fixed.settings.min_sensitivity) == ("b", 0.9)
    held_out = evaluate(fit_project(fixed)).held_out
    assert held_out.accuracy < held_out.guessing
    assert set(advice_on(fixed)) == set(advice_on(project)) - {"unbalanced"}


def test_a_rare_class_among_three_is_weighed():
    fixed = apply_fix(project_of(*noise_table((150, 150, 20), apart=1)), "unbalanced")
    assert fixed.settings.class_weight == "balanced"


def test_a_class_too_small_for_the_folds():
    project = project_of(*noise_table((20, 20, 3), apart=8))
    assert apply_fix(project, "small class").validation.folds == 3


@pytest.mark.parametrize("column", [None, "sample id", "batch"])
def test_replicates_across_folds_are_grouped_by_one_click(column):
    X, y, samples = replicated_table()
    if column is not None:
        X[column] = samples * 37 % 60
    fixed = apply_fix(project_of(X, y), "replicates")
    assert fixed.roles.group == (column or "replicate group")
    assert (pd.factorize(fixed.table[fixed.roles.group])[0] == samples).all()
    assert "guessing" in advice_on(fixed)


def test_exact_duplicates_across_folds():
    X, y = (pd.concat([part] * 2) for part in noise_table((50, 50)))
    assert "200 rows are duplicates" in advice_on(project_of(X, y, C=100))["replicates"].text


@pytest.mark.parametrize(
    "leak",
    [
        lambda codes, noise: codes,
        lambda codes, noise: codes + noise / 100,
        lambda codes, noise: np.array(list("uvwxyz"))[2 * codes + (noise > 0)],
    ],
    ids=["code", "noisy copy", "words"],
)
def test_a_column_that_gives_the_label_away(leak):
    X, y = load_sample("iris")
    noise = np.random.default_rng(0).normal(size=150)
    project = project_of(X.assign(shelf=leak(pd.factorize(y)[0], noise)), y)
    assert apply_fix(project, "leakage").roles.features == tuple(X.columns)


def test_a_fit_that_did_not_converge():
    fit = fit_project(project_of(*load_sample("iris"), scaling="none"))
    expansions = fit.model.expansions
    stalled = tuple(replace(machine, status="stalled") for machine in expansions.machines)
    fit = replace(fit, model=replace(fit.model, expansions=replace(expansions, machines=stalled)))
    (advice,) = all_advice(evaluate(fit))
    assert "stalled" in advice.text
    assert advice.edit(fit.project).settings.scaling == "standard"


def tuned(project):
    result = search(project.dataset(), project.settings, SearchPlan(refine=False))
    return replace(project, settings=result.best_settings, tuned=result.plan), result.best_score


def test_tuning_on_random_labels_reports_chance():
    cells, nested = [], []
    for seed in range(4):
        project, best_cell = tuned(project_of(*noise_table((25, 25), seed=seed)))
        fit = fit_project(project)
        assert Evaluation(fit, score_settings(fit)).optimistic
        cells.append(best_cell)
        nested.append(evaluate(fit).held_out.accuracy)
    assert np.mean(nested) == pytest.approx(0.5, abs=0.08)
    assert np.mean(cells) > np.mean(nested) + 0.05


def test_settings_changed_after_tuning_do_not_keep_the_searchs_score():
    project, _ = tuned(project_of(*load_sample("iris")))
    altered = replace(project, settings=replace(project.settings, gamma=1000.0))
    evaluation = evaluate(fit_project(altered))
    assert evaluation.nested.accuracy > 0.9 > 0.6 > evaluation.held_out.accuracy
    assert "overfitting" in [advice.kind for advice in all_advice(evaluation)]
