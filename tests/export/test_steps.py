"""Every preparation step in each export: carried, or named."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

from svm_desktop.analysis.evaluation.cross_validation import cross_validate, svm_learner
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.splits import Validation
from svm_desktop.export.outcome import UnsupportedModelError
from svm_desktop.export.script import write_script
from tests.export import test_libsvm_model as libsvm
from tests.export.cases import fit_of
from tests.export.test_onnx_model import run as run_onnx
from tests.export.test_script import load, output
from tests.spectra_cases import NAMES, every_step, mixed_table

pytestmark = pytest.mark.filterwarnings("ignore::svm_desktop.contracts.errors.PreparationWarning")

CUT = "cut:low=1020,high=1040"
CHAINS = [
    *([text] for text in every_step()),
    [CUT, "savgol:window=8,order=3,derivative=2", "crop:high=1140", "snv", "pca", "select:k=3"],
    ["cut:low=1004,high=1008", "savgol:window=99", "normalise:by=pqn", "select:k=99"],
]


def new_rows():
    """Among them a flat row, a row of zeros and a negative value."""
    table = mixed_table(30, seed=1).drop(columns="kind")
    table.loc[0, NAMES], table.loc[1, NAMES], table.loc[2, NAMES[7]] = 0.3, 0.0, -1.0
    return table


@pytest.mark.parametrize("steps", [*CHAINS, [CUT, "baseline"]], ids=" ".join)
def test_the_script_gives_our_decision_values(steps, tmp_path):
    fit, table = fit_of(mixed_table(40), Settings(steps=steps)), new_rows()
    script = load(fit, tmp_path)
    X, y = script["features"](fit.project.table), fit.project.table["kind"]
    theirs = script["make_model"]().fit(X, y).decision_function(script["features"](table))
    np.testing.assert_allclose(theirs, fit.model.decision_function(table), atol=0.005)


def test_a_script_with_every_step_repeats_the_score_and_passes_a_linter(tmp_path, capsys):
    steps = sorted(every_step(), key=lambda text: ("log" not in text, "baseline" in text))
    settings = Settings(steps=steps, scaling="pareto", multiclass="ovr")
    table = mixed_table(30, classes=3).assign(**{NAMES[20]: np.nan})
    fit = fit_of(table, settings, validation=Validation(folds=2))
    held_out = cross_validate(
        plan_split(fit.dataset, Validation(folds=2), 0), svm_learner(settings)
    )
    assert f"Held-out accuracy: {held_out.accuracy:.4f}" in output(load(fit, tmp_path), capsys)
    path = write_script(fit, tmp_path / "analysis.py").paths[0]
    lint = "ruff check --isolated --no-cache --select E,F,I --line-length 100"
    subprocess.run([sys.executable, "-m", *lint.split(), path], check=True)


@pytest.mark.parametrize("steps", CHAINS, ids=" ".join)
def test_onnx_holds_every_step_but_the_baseline(steps, tmp_path):
    model, table = fit_of(mixed_table(), Settings("linear", steps=steps)).model, new_rows()
    if steps[0].startswith("baseline"):
        with pytest.raises(UnsupportedModelError, match=r"“baseline”.*scikit-learn script"):
            run_onnx(model, table, tmp_path)
        return
    scores = run_onnx(model, table, tmp_path)["scores"][:, 1]
    np.testing.assert_allclose(scores, model.decision_function(table), atol=1e-7)


@pytest.mark.parametrize("text", list(every_step()))
def test_libsvm_holds_the_steps_that_drop_columns_and_names_the_others(text, tmp_path):
    fit = fit_of(mixed_table(), Settings(steps=[CUT, text], scaling="robust"))
    name = text.partition(":")[0]
    if name not in ("crop", "cut", "select"):
        with pytest.raises(UnsupportedModelError, match=f"“{name}”"):
            libsvm.export(fit, tmp_path)
        assert not list(tmp_path.iterdir())
        return
    paths = libsvm.export(fit, tmp_path).paths
    _, values = libsvm.predict(paths[0], libsvm.scaled_rows(paths, len(NAMES) + 5))
    np.testing.assert_allclose(values, fit.model.expansions.values(fit.x), atol=1e-6)


@pytest.mark.skipif(not shutil.which("svm-scale"), reason="LIBSVM's tools are not installed")
def test_svm_scale_drops_the_columns_that_were_not_selected(tmp_path):
    fit = fit_of(mixed_table(), Settings(steps=[CUT, "select:k=5"]))
    _, ranges, rows, _ = libsvm.export(fit, tmp_path).paths
    with (tmp_path / "scaled").open("w") as file:
        subprocess.run(["svm-scale", "-r", ranges, rows], stdout=file, check=True)
    x = load_svmlight_file(str(tmp_path / "scaled"), zero_based=False)[0].toarray()
    np.testing.assert_allclose(x[:, x.any(axis=0)], fit.x, rtol=1e-5)
