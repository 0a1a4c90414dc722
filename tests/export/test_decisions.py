"""A threshold and a confidence give the same answers in every export."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from svm_desktop.analysis.evaluation.operating_point import conformal_coverage, operating_point
from svm_desktop.analysis.prediction import predict_rows
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.order import FILE_ORDER
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.export import tables
from svm_desktop.export.predictions import prediction_table
from svm_desktop.export.script import write_script
from svm_desktop.results.scoring import evaluate
from tests.export import test_libsvm_model as libsvm
from tests.export import test_onnx_model as onnx
from tests.export import test_script as script
from tests.export.cases import CLASSES, LABEL, awkward_table, fit_of, new_rows, task_table

pytestmark = pytest.mark.filterwarnings(
    "ignore::svm_desktop.contracts.errors.UnseenCategoryWarning"
)
FINDING = Settings(positive=CLASSES[0], min_sensitivity=0.95, probability=True)
CASES = {
    "sensitivity": (awkward_table(2), FINDING),
    "both": (awkward_table(2), Settings(positive=CLASSES[0], min_specificity=0.7, confidence=0.9)),
    "ovo": (awkward_table(4), Settings(confidence=0.8)),
    "thrifty": (awkward_table(4), Settings(confidence=0.8, multiclass="thrifty")),
    "number": (task_table("regression"), Settings(task="regression", confidence=0.9)),
}


@pytest.mark.parametrize("case", CASES)
def test_onnx(case, tmp_path):
    model, table = fit_of(*CASES[case]).model, new_rows()
    outputs = onnx.run(model, table, tmp_path)
    if case == "number":
        np.testing.assert_allclose(outputs["interval"], model.predict_interval(table))
        return
    assert outputs["label"].tolist() == model.predict(table).tolist()
    if case == "sensitivity":
        assert (model.predict(table) != model.undecided.predict(table)).sum() > 10
        np.testing.assert_allclose(outputs["probabilities"], model.predict_proba(table), atol=1e-6)
    else:
        assert (outputs["candidates"] == model.predict_set(table)).all()


def test_libsvm(tmp_path):
    fit = fit_of(*CASES["sensitivity"])
    model, paths = fit.model, libsvm.export(fit, tmp_path).paths
    ours, x = fit.x[model.training_rows], libsvm.scaled_rows(paths, fit.x.shape[1])
    assert (libsvm.predict(paths[0], x)[0] - 1 == model.predictions(ours)).all()
    shares = libsvm.predict(paths[0], x, "-b 1")[1][:, ::-1]
    np.testing.assert_allclose(shares, model.probabilities(ours), atol=0.01)


@pytest.mark.parametrize(
    ("case", "order"),
    [
        *((case, None) for case in ("sensitivity", "ovo", "number")),
        ("both", FILE_ORDER),
        *(pytest.param(case, None, marks=pytest.mark.full) for case in ("both", "thrifty")),
    ],
)
def test_the_script(case, order, tmp_path, capsys):
    table, settings = CASES[case]
    fit = fit_of(table, settings, roles=ColumnRoles(LABEL, tuple(table.columns[:-1]), order=order))
    loaded, held_out = script.load(fit, tmp_path), evaluate(fit).held_out
    theirs = script.predictions(loaded, capsys, new_rows(), tmp_path).fillna("")
    ours = prediction_table(predict_rows(fit.model, new_rows()), flags=False)
    assert list(theirs) == list(ours)[new_rows().shape[1] :]
    if case == "number":
        np.testing.assert_allclose(theirs.astype(float), ours[list(theirs)], atol=0.2)
    else:
        words = [name for name in theirs if not name.startswith("P(")]
        assert (theirs[words] == ours[words]).all(axis=1).mean() > 0.97
    printed = script.output(loaded, capsys)
    if case != "number":
        assert f"Held-out accuracy: {held_out.accuracy:.4f}" in printed
    if settings.confidence:
        assert f"coverage: {conformal_coverage(held_out).coverage.value:.4f}" in printed


def test_the_script_prints_any_letter_in_a_windows_code_page_and_passes_a_linter(tmp_path):
    table = awkward_table(2).replace({LABEL: {CLASSES[0]: "α"}})
    fit = fit_of(table, replace(FINDING, positive="α", confidence=0.9))
    path = write_script(fit, tmp_path / "analysis.py").paths[0]
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "α" in subprocess.check_output([sys.executable, path], env=windows, encoding="utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "check", "--isolated", path], check=True)


def test_the_held_out_table_lets_other_software_go_on():
    evaluation = evaluate(fit_of(awkward_table(2), replace(FINDING, confidence=0.9)))
    table, second = tables.held_out_table(evaluation), max(CLASSES[:2])
    assert ((table["f"] > table["threshold"]) == (table["predicted"] == second)).all()
    assert table.groupby("fold")["threshold"].nunique().tolist() == [1] * 5
    np.testing.assert_allclose(table.filter(like="P(").sum(axis=1), 1)
    assert table[f"P({second})"].corr(table["f"]) > 0.9
    coverage = conformal_coverage(evaluation.held_out)
    assert (table["answer"] != "uncertain").mean() == pytest.approx(coverage.answered.value)
    scores = tables.score_table(evaluation).drop_duplicates("score").set_index("score")["value"]
    found = table["predicted"][table[LABEL] == CLASSES[0]] == CLASSES[0]
    assert scores["Sensitivity"] == pytest.approx(found.mean())
    assert scores["Coverage"] == pytest.approx((table["covered"] == "yes").mean())
    low = operating_point(evaluation.held_out, 0).auc.interval[0]
    assert scores["AUC, low end of 95 % interval"] == low


def test_with_many_classes_it_has_a_score_for_each():
    table = tables.held_out_table(evaluate(fit_of(awkward_table(4))))
    assert (table.filter(like="score(").idxmax(axis=1) == "score(" + table["predicted"] + ")").all()
