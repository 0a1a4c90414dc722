"""The headline of regression and novelty detection, by every way of validating."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR, OneClassSVM

from svm_desktop.data.roles import ColumnRoles
from svm_desktop.data.splits import CannotSplitError, Validation
from svm_desktop.project import edits, final_test
from svm_desktop.project.state import SeparateTest, new_project
from svm_desktop.results.fit import fit_project
from svm_desktop.results.headline import bracketed_unit, headline_figure, supporting_figures
from svm_desktop.results.scoring import evaluate

FEATURES = ["a", "b", "c"]


def table(rows=120, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=FEATURES)
    frame["kind"] = np.where(np.arange(rows) % 5, "good", "bad")
    frame.loc[frame["kind"] == "bad", "c"] += 2.5
    frame["yield (kg)"] = 40 + 9 * np.sin(frame["a"]) + 4 * frame["b"] + random.normal(size=rows)
    return frame.assign(batch=np.arange(rows) // 4)


def project_of(frame, label, task, normal=None, features=FEATURES):
    project = new_project(frame, ColumnRoles(label, tuple(features)), "table")
    return edits.set_task(project, task, normal)


TASKS = {
    "regression": ("yield (kg)", "regression"),
    "one class": ("kind", "novelty", "good"),
    "no label": (None, "novelty"),
}
WAYS = {
    "repeats": lambda p: replace(p, validation=Validation(repeats=2)),
    "leave one out": lambda p: replace(p, validation=Validation("loo")),
    "hold-out": lambda p: replace(p, validation=Validation("holdout")),
    "groups": lambda p: edits.set_group(p, "batch"),
    "order": lambda p: edits.set_order(p, "batch"),
    "test file": lambda p: replace(p, test=SeparateTest("new", table(seed=1))),
    "final test": lambda p: final_test.open_test(final_test.set_aside(p)),
    "a row excluded": lambda p: replace(p, excluded=frozenset({3})),
    "many excluded": lambda p: replace(p, excluded=frozenset(range(1, 40, 3))),
}


def scored(project):
    return evaluate(fit_project(project))


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("task", TASKS)
def test_every_validation_gives_a_headline_within_its_interval(task, way):
    project = WAYS[way](project_of(table(60), *TASKS[task]))
    evaluation = scored(project)
    held_out = evaluation.headline
    assert held_out.interval[0] < held_out.score < held_out.interval[1]
    assert held_out.plan.separate == ("test" in way)
    assert (evaluation.imported is not None) == ("excluded" in way)
    assert (held_out.skill is None) == (
        task == "no label" or (task, way) == ("one class", "leave one out")
    )
    words = [*headline_figure(project, held_out), held_out.plan.note, *evaluation.caveats]
    words += [figure.text for figure in supporting_figures(project, held_out)]
    assert not any(word in " ".join(words) for word in ("nan", "class", "ccuracy"))


def test_regression_scores_are_those_of_scikit_learn_on_the_same_folds():
    frame = table()
    project = project_of(frame, *TASKS["regression"])
    held_out = scored(project).headline
    x, y = frame[FEATURES].to_numpy(), frame["yield (kg)"].to_numpy()
    predicted, guessed = np.empty((2, len(y)))
    for train, test in held_out.plan.folds:
        svr = make_pipeline(StandardScaler(), SVR(epsilon=project.settings.epsilon, tol=1e-6))
        peer = TransformedTargetRegressor(svr, transformer=StandardScaler()).fit(x[train], y[train])
        predicted[test], guessed[test] = peer.predict(x[test]), y[train].mean()
    oracles = {"rmse": sk.root_mean_squared_error, "mae": sk.mean_absolute_error, "r2": sk.r2_score}
    expected = {name: oracle(y, predicted) for name, oracle in oracles.items()}
    assert held_out.scores == pytest.approx(expected, rel=2e-3)
    assert held_out.guessing == pytest.approx(sk.root_mean_squared_error(y, guessed))
    assert held_out.beats_guessing
    assert headline_figure(project, held_out).text == f"{held_out.score:#.3g}\N{NO-BREAK SPACE}kg"


def test_novelty_scores_are_those_of_scikit_learn_on_the_same_folds():
    frame = table(200)
    project = project_of(frame, *TASKS["one class"])
    held_out = scored(project).headline
    x, good = frame[FEATURES].to_numpy(), (frame["kind"] == "good").to_numpy()
    f, areas = np.empty(len(x)), []
    for train, test in held_out.plan.folds:
        peer = make_pipeline(StandardScaler(), OneClassSVM(nu=project.settings.nu, tol=1e-6))
        f[test] = peer.fit(x[train[good[train]]]).decision_function(x[test])
        areas.append(sk.roc_auc_score(good[test], f[test]))
    expected = {"rejected": np.mean(f[good] < 0), "caught": np.mean(f[~good] < 0)}
    assert held_out.scores == pytest.approx(expected | {"novelty_auc": np.mean(areas)}, abs=0.007)
    assert held_out.beats_guessing


def test_a_single_row_of_another_class_is_tested():
    frame = table(40).assign(kind=["bad"] + ["good"] * 39)
    held_out = scored(project_of(frame, *TASKS["one class"])).headline
    assert held_out.row_count == 40
    assert not held_out.plan.note


@pytest.mark.parametrize(
    ("task", "frame", "edit", "words"),
    [
        ("regression", table(2), None, "With only 2 rows, no model"),
        ("one class", table(3), None, "With only 2 normal rows, no model"),
        ("regression", table(4), "groups", "All rows are in one group"),
        ("one class", table(6).assign(batch=[0, 1, 1, 1, 1, 2]), "groups", "All normal rows are"),
        ("regression", table(9).assign(**{"yield (kg)": [1] + [0] * 8}), None, "held out, every"),
        ("one class", table().assign(kind=["bad"] * 60 + ["good"] * 60), "order", "too few normal"),
    ],
)
def test_a_table_that_cannot_be_split_is_told_why(task, frame, edit, words):
    project = project_of(frame, *TASKS[task])
    with pytest.raises(CannotSplitError, match=words):
        scored(WAYS[edit](project) if edit else project)


def test_notes_on_the_folds_speak_of_rows_and_the_target():
    note = scored(project_of(table(4), *TASKS["regression"])).plain.plan.note
    assert note == "There are only 4 rows, so there are 4 folds, not 5."
    frame = table().sort_values("yield (kg)").assign(batch=range(120))
    project = WAYS["order"](project_of(frame, *TASKS["regression"]))
    assert "sorted by the target" in scored(project).plain.plan.note


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("strength (MPa)", "MPa"),
        ("strength(MPa, megapascals) ", "MPa"),
        ("fat [%]", "%"),
        ("lognormal size (µm)", "µm"),
        ("fat", ""),
        ("log(price)", ""),
        ("log10 price (EUR)", ""),
    ],
)
def test_the_unit_is_what_the_name_says_in_brackets(name, unit):
    assert bracketed_unit(name) == unit
