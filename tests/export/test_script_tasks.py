"""The scikit-learn script for regression, novelty detection and weighted rows."""

import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from joblib import parallel_config

from svm_desktop.analysis.search.plan import ParameterGrid, SearchPlan
from svm_desktop.analysis.search.tuning import search
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.export.script import write_script
from svm_desktop.project.state import SeparateTest
from svm_desktop.results.scoring import evaluate
from tests.export.cases import (
    CLASSES,
    NUMERIC,
    awkward_table,
    case_name,
    fit_of,
    new_rows,
    settings_without_classes,
    task_table,
    weighted_fit,
)
from tests.export.test_script import assert_same_classes, load, output, predictions

pytestmark = pytest.mark.filterwarnings(
    "ignore::svm_desktop.contracts.errors.UnseenCategoryWarning"
)
REGRESSION = Settings(task="regression")
NOVELTY = Settings(task="novelty", nu=0.2, normal_class=CLASSES[1])


def assert_same_numbers(fit, folder, capsys):
    """Within the two solvers' tolerance, which is in standard deviations of the target."""
    table = new_rows()
    theirs = predictions(load(fit, folder), capsys, table, folder).astype(float)
    ours = fit.model.decision_function(table)
    np.testing.assert_allclose(theirs.iloc[:, -1], ours, atol=0.005 * (1 + ours.std()))
    if "f" in theirs:
        assert (theirs["predicted"] == fit.model.predict(table))[np.abs(ours) > 0.01].all()


def held_out_numbers(printed):
    return [float(text) for text in re.findall(r": (-?[\d.]+)", printed.split("Held-out")[1])]


@pytest.mark.parametrize(
    "settings",
    [
        *(
            pytest.param(each, marks=[pytest.mark.full] * (each.kernel != "rbf"))
            for each in settings_without_classes()
            if each.kernel != "sigmoid"
        ),
        replace(REGRESSION, scaling="none", C=30, epsilon=4),
        replace(REGRESSION, epsilon=9),
    ],
    ids=case_name,
)
def test_the_script_gives_our_predictions(settings, tmp_path, capsys):
    assert_same_numbers(fit_of(task_table(settings.task), settings), tmp_path, capsys)


@pytest.mark.parametrize(
    "settings",
    [
        replace(REGRESSION, steps=["select:k=5"]),
        replace(REGRESSION, steps=["select:k=6,by=rfe", "select:k=4,by=rfe"]),
        replace(NOVELTY, steps=["pca:components=3"]),
    ],
    ids=case_name,
)
def test_it_weighs_the_rows_and_repeats_the_steps(settings, tmp_path, capsys):
    assert_same_numbers(weighted_fit(task_table(settings.task), settings), tmp_path, capsys)


@pytest.mark.parametrize(("classes", "form"), [(2, "ovo"), (3, "ovr")])
def test_it_weighs_the_rows_of_classes(classes, form, tmp_path, capsys):
    settings = Settings(multiclass=form, class_weight="balanced", probability=classes == 2)
    fit, table = weighted_fit(awkward_table(classes), settings), new_rows()
    theirs = predictions(load(fit, tmp_path), capsys, table, tmp_path)
    assert_same_classes(theirs["predicted"], fit.model, table)
    if settings.probability:
        np.testing.assert_allclose(theirs.iloc[:, 1:], fit.model.predict_proba(table), atol=3e-3)


@pytest.mark.parametrize("has_test_file", [False, pytest.param(True, marks=pytest.mark.full)])
@pytest.mark.parametrize("settings", [REGRESSION, NOVELTY], ids=case_name)
def test_it_repeats_the_held_out_scores(settings, has_test_file, tmp_path, capsys):
    test = SeparateTest("test.csv", task_table(settings.task, seed=5)) if has_test_file else None
    fit = weighted_fit(task_table(settings.task), settings, test=test)
    theirs = held_out_numbers(output(load(fit, tmp_path), capsys))
    assert theirs == pytest.approx(list(evaluate(fit).held_out.scores.values()), rel=2e-3)


def test_a_detector_needs_no_label(tmp_path, capsys):
    roles = ColumnRoles(None, tuple(NUMERIC))
    fit = fit_of(awkward_table(), replace(NOVELTY, normal_class=None), roles=roles)
    theirs = held_out_numbers(output(load(fit, tmp_path), capsys))
    assert theirs == pytest.approx([evaluate(fit).held_out.scores["rejected"]], abs=1e-4)


@pytest.mark.parametrize(
    ("settings", "score", "axis"),
    [(REGRESSION, "rmse", "C"), (NOVELTY, "novelty_auc", "nu"), (NOVELTY, "detection", "nu")],
    ids=case_name,
)
def test_it_repeats_the_search_and_passes_a_linter(settings, score, axis, tmp_path, capsys):
    plan = SearchPlan(score, 3, ParameterGrid({axis: (0.25,), "gamma": (0.05, 4.0)}), refine=False)
    fit = weighted_fit(task_table(settings.task), settings, tuned=plan)
    with parallel_config("sequential"):
        printed = output(load(fit, tmp_path), capsys, "--tune")
    theirs = float(re.search(r"scoring (\S+)", printed)[1])
    assert theirs == pytest.approx(search(fit.dataset, settings, plan).best_score, rel=2e-3)
    path = write_script(fit, tmp_path / "analysis.py").paths[0]
    lint = "ruff check --isolated --no-cache --select E,F,I --line-length 100"
    subprocess.run([sys.executable, "-m", *lint.split(), path], check=True)
