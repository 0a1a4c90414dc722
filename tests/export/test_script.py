import io
import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from svm_desktop.analysis.evaluation.cross_validation import cross_validate, svm_learner
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.analysis.search.plan import ParameterGrid, SearchPlan
from svm_desktop.analysis.search.tuning import search
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.editing.columns import DeclareMissing, Formula, Recode
from svm_desktop.data.editing.joining import make_join
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.data.samples import sample_table
from svm_desktop.data.splits import Validation
from svm_desktop.export.script import write_script
from svm_desktop.project.data_edits import add_column_edit
from svm_desktop.project.edits import set_features, set_settings
from svm_desktop.project.state import SeparateTest
from svm_desktop.results.fit import fit_project
from tests.datasets import drifting_table
from tests.export.cases import LABEL, awkward_table, case_name, every_setting, fit_of, new_rows

pytestmark = pytest.mark.filterwarnings(
    "ignore::svm_desktop.contracts.errors.UnseenCategoryWarning"
)


def load(fit, folder):
    return runpy.run_path(str(write_script(fit, folder / "analysis.py").paths[0]))


def output(script, capsys, *arguments):
    script["main"]([str(argument) for argument in arguments])
    return capsys.readouterr().out


def predictions(script, capsys, table, folder):
    table.to_csv(folder / "new.csv", index=False)
    return pd.read_csv(io.StringIO(output(script, capsys, folder / "new.csv")), dtype={0: str})


def assert_same_classes(theirs, model, table):
    """Both solvers stop at a tolerance, which may move a row that lies on a boundary."""
    x = model.encode(table)
    scores = np.sort(model.outputs(x), axis=1)
    clear = np.abs(model.expansions.values(x)).min(axis=1) > 0.005
    clear &= scores[:, -1] - scores[:, -2] > 0.005
    assert clear.mean() > 0.8
    assert theirs[clear].tolist() == model.predict(table)[clear].tolist()


@pytest.mark.parametrize(("classes", "settings"), list(every_setting()), ids=case_name)
def test_the_script_gives_our_predictions(classes, settings, tmp_path, capsys):
    fit, table = fit_of(awkward_table(classes), settings), new_rows()
    theirs = predictions(load(fit, tmp_path), capsys, table, tmp_path)["predicted"]
    assert_same_classes(theirs, fit.model, table)


def test_it_runs_by_itself_from_another_folder_and_passes_a_linter(tmp_path):
    fit = fit_of(awkward_table(), Settings(multiclass="ovr", probability=True), tuned=SearchPlan())
    path = write_script(fit, tmp_path / "it's here.py").paths[0]
    run = subprocess.run([sys.executable, path], capture_output=True, encoding="utf-8", check=True)
    assert f"Training accuracy: {fit.training_accuracy:.4f}" in run.stdout
    assert "optimistic" in run.stdout
    assert not run.stderr
    lint = [
        "ruff",
        "check",
        "--isolated",
        "--no-cache",
        "--select",
        "E,F,I",
        "--line-length",
        "100",
    ]
    subprocess.run([sys.executable, "-m", *lint, path], check=True)


@pytest.mark.parametrize("validation", [Validation(repeats=2), Validation("holdout")])
def test_it_repeats_the_held_out_score_on_our_folds(validation, tmp_path, capsys):
    fit = fit_of(awkward_table(3), validation=validation, excluded=frozenset(range(10)))
    held_out = cross_validate(plan_split(fit.dataset, validation, 0), svm_learner(Settings()))
    assert f"Held-out accuracy: {held_out.accuracy:.4f}" in output(load(fit, tmp_path), capsys)


def test_it_scores_the_test_file(tmp_path, capsys):
    test = awkward_table(3, seed=5).dropna(subset=LABEL)
    fit = fit_of(awkward_table(3), test=SeparateTest("test.csv", test))
    accuracy = np.mean(fit.model.predict(test) == test[LABEL])
    assert f"{accuracy:.4f}, on the test file" in output(load(fit, tmp_path), capsys)


@pytest.mark.parametrize(("form", "score"), [("ovo", "f1"), ("ovr", "auc")])
def test_it_repeats_the_search(form, score, tmp_path, capsys):
    from joblib import parallel_config

    plan = SearchPlan(score, grid=ParameterGrid(C=(4.0,), gamma=(0.125, 1000.0)))
    script = load(fit_of(awkward_table(3), Settings(multiclass=form), tuned=plan), tmp_path)
    with parallel_config("sequential"):
        assert "gamma': 0.125}" in output(script, capsys, "--tune")


def test_it_ranks_by_the_class_weights_as_we_do(tmp_path, capsys):
    from joblib import parallel_config

    table = sample_table("iris")
    settings = Settings(class_weight={"virginica": 9})
    plan = SearchPlan("weighted_accuracy", grid=ParameterGrid(C=(0.1,), gamma=(0.1,)), refine=False)
    fit = fit_of(table, settings, tuned=plan)
    with parallel_config("sequential"):
        printed = output(load(fit, tmp_path), capsys, "--tune")
    assert f"scoring {search(fit.dataset, settings, plan).best_score:.4f}" in printed


def test_two_class_probabilities_agree_and_other_ones_say_that_they_differ(tmp_path, capsys):
    settings, table = Settings(probability=True), new_rows()
    fit = fit_of(awkward_table(2), settings)
    theirs = predictions(load(fit, tmp_path), capsys, table, tmp_path).iloc[:, 1:]
    np.testing.assert_allclose(theirs, fit.model.predict_proba(table), atol=2e-3)
    assert not write_script(fit, tmp_path / "two.py").notes
    (note,) = write_script(fit_of(awkward_table(3), settings), tmp_path / "three.py").notes
    assert "probabilities differ" in note


def test_a_column_that_training_left_empty_counts_for_nothing(tmp_path, capsys):
    fit, table = fit_of(awkward_table(2).assign(constant=np.nan)), new_rows()
    theirs = predictions(load(fit, tmp_path), capsys, table, tmp_path)["predicted"]
    assert_same_classes(theirs, fit.model, table)


def test_it_replays_the_edits_of_columns_on_new_rows(tmp_path, capsys):
    table = sample_table("penguins").dropna()
    table.loc[::9, "body_mass_g"] = -999
    project = fit_of(table[[*table.columns[1:], "species"]]).project
    for edit in (
        DeclareMissing(("body_mass_g",), (-999,)),
        Recode("island", {"Dream": "Biscoe"}),
        Formula("ratio", "bill_length_mm / bill_depth_mm"),
    ):
        project = add_column_edit(project, edit)
    fit = fit_project(set_settings(project, steps=["select:k=7"]))
    assert "ratio" in fit.model.selected
    theirs = predictions(load(fit, tmp_path), capsys, table, tmp_path)["predicted"]
    assert_same_classes(theirs, fit.model, fit.project.table)


@pytest.mark.parametrize("pattern", ["{:03d}", " P{} "])
def test_it_looks_up_joined_columns_and_names_those_that_it_cannot(pattern, tmp_path, capsys):
    table = sample_table("penguins").dropna().reset_index(drop=True)
    own = table[["bill_depth_mm", "species"]].assign(id=list(map(pattern.format, table.index)))
    ids = own["id"].str.strip() if "P" in pattern else table.index
    other = table[["island", "bill_length_mm"]].assign(id=ids)[:4:-1]
    project = fit_of(own[["id", "bill_depth_mm", "species"]]).project
    project = add_column_edit(project, make_join(own, other, "lab.csv"))
    fit = fit_project(set_features(project, ["bill_depth_mm", "island", "bill_length_mm"]))
    script = load(fit, tmp_path)
    theirs = predictions(script, capsys, own, tmp_path)["predicted"]
    assert_same_classes(theirs, fit.model, fit.project.table)
    with pytest.raises(SystemExit, match="needs: island, bill_length_mm"):
        predictions(script, capsys, own.drop(columns="id"), tmp_path)


def test_optima_that_are_not_unique_are_pointed_out(tmp_path):
    fit = fit_of(sample_table("iris"), Settings("sigmoid", C=1e-3))
    kernel, intercept = write_script(fit, tmp_path / "analysis.py").notes
    assert "several optima" in kernel
    assert "no free support vector" in intercept


def test_a_hard_margin_on_too_few_rows_to_hold_any_out(tmp_path, capsys):
    fit = fit_of(sample_table("iris").iloc[[0, 50]], replace(Settings("linear"), C=np.inf))
    assert output(load(fit, tmp_path), capsys) == "Training accuracy: 1.0000\n"


def test_the_script_follows_the_order_in_scoring_and_calibration(tmp_path, capsys):
    table = drifting_table(300, run=15, apart=1).sample(frac=1, random_state=0)
    roles = ColumnRoles("label", tuple(table.columns[:8]), order="time")
    fit = fit_of(table, Settings(probability=True), roles=roles)
    script = load(fit, tmp_path)
    ours = cross_validate(plan_split(fit.dataset, Validation(), 0), svm_learner(Settings()))
    assert f"Held-out accuracy: {ours.accuracy:.4f}\nBy 5-fold forward" in output(script, capsys)
    shares = predictions(script, capsys, table, tmp_path)[["P(a)", "P(b)"]].to_numpy()
    assert shares == pytest.approx(fit.model.probabilities(fit.x), abs=0.005)
    lint = [
        "ruff",
        "check",
        "--isolated",
        "--no-cache",
        "--select",
        "F,I",
        tmp_path / "analysis.py",
    ]
    subprocess.run([sys.executable, "-m", *lint], check=True)
