import shutil
import subprocess
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from libsvm import svmutil
from sklearn.datasets import load_svmlight_file

from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.data.samples import sample_table
from svm_desktop.export.libsvm_model import write_libsvm
from svm_desktop.export.outcome import UnsupportedModelError
from tests.export.cases import (
    awkward_table,
    case_name,
    every_setting,
    fit_of,
    settings_without_classes,
    task_table,
)

CASES = list(every_setting(["ovo"], probability=True))
needs_tools = pytest.mark.skipif(not shutil.which("svm-scale"), reason="LIBSVM's tools are absent")


def export(fit, folder):
    return write_libsvm(fit.model, fit.dataset, folder / "my model.model")


def predict(path, x, options=""):
    model = svmutil.svm_load_model(str(path))
    labels, _, values = svmutil.svm_predict([], x, model, f"-q {options}")
    return np.array(labels), np.array(values)


def scaled_rows(paths, width):
    """By the range file's definition."""
    x, _ = load_svmlight_file(str(paths[2]), n_features=width, zero_based=False)
    _, low, high = np.loadtxt(paths[1], skiprows=2, ndmin=2).T
    used = high != low
    return used * (-1 + 2 * (x.toarray() - low) / np.where(used, high - low, 1))


@needs_tools
def test_an_unscaled_model_keeps_every_digit(tmp_path):
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 3))
    table = pd.DataFrame(x + 5_412_000, columns=[*"abc"]).assign(y=np.where(x[:, 1] > 0, 1, 2))
    for steps in ((), ("select:k=2",)):
        fit = fit_of(table, Settings(scaling="none", gamma=0.5, steps=steps))
        assert fit.training_accuracy > 0.95
        assert run_the_key(fit, tmp_path).tolist() == fit.model.predict(table).tolist()


def tied(model, x):
    votes = np.sort(np.round(model.outputs(x)), axis=1)
    return (votes[:, -1] == votes[:, -2]) & (len(model.classes) > 2)


@pytest.mark.parametrize(("classes", "settings"), CASES, ids=case_name)
def test_libsvm_gives_our_answers(classes, settings, tmp_path):
    fit = fit_of(awkward_table(classes), settings)
    model, paths = fit.model, export(fit, tmp_path).paths
    ours, x = fit.x[model.training_rows], scaled_rows(paths, fit.x.shape[1])
    labels, values = predict(paths[0], x)
    pairs = combinations(reversed(range(classes)), 2)
    order = [model.strategy.sides.index(pair) for pair in pairs]
    np.testing.assert_allclose(values, model.expansions.values(ours)[:, order], atol=1e-6)
    assert (labels - 1 == model.predictions(ours))[~tied(model, ours)].all()
    # LIBSVM couples by an iteration that it stops early.
    shares = predict(paths[0], x, "-b 1")[1][:, ::-1]
    np.testing.assert_allclose(shares, model.probabilities(ours), atol=0.01)


def run_the_key(fit, folder):
    key = export(fit, folder).paths[3].read_text(encoding="utf-8")
    commands = [line for line in key.splitlines() if line.startswith("    svm-")]
    subprocess.run(" && ".join(commands), shell=True, cwd=folder, check=True)
    return np.loadtxt(folder / "predictions")


@pytest.mark.parametrize(
    "settings", [*settings_without_classes(), Settings(task="regression", epsilon=9)], ids=case_name
)
def test_libsvm_gives_our_numbers_and_our_unusual_rows(settings, tmp_path):
    fit = fit_of(task_table(settings.task), settings)
    model, paths, rows = fit.model, export(fit, tmp_path).paths, fit.model.training_rows
    predicted, values = predict(paths[0], scaled_rows(paths, fit.x.shape[1]))
    ours = model.outputs(fit.x[rows])
    np.testing.assert_allclose(values, ours, atol=1e-6)
    clear = np.abs(ours[:, 0]) > 1e-6
    np.testing.assert_allclose(predicted[clear], model.predictions(fit.x[rows])[clear])
    assert (load_svmlight_file(str(paths[2]))[1] == fit.dataset.target[rows]).all()


@needs_tools
@pytest.mark.parametrize("epsilon", [0.1, 9])
def test_the_commands_in_the_key_predict_in_the_targets_unit(epsilon, tmp_path):
    fit = fit_of(task_table("regression"), Settings(task="regression", epsilon=epsilon))
    ours = fit.model.predictions(fit.x[fit.model.training_rows])
    np.testing.assert_allclose(run_the_key(fit, tmp_path), ours, atol=1e-3)


@needs_tools
@pytest.mark.parametrize("scaling", ["standard", "range", "none"])
def test_the_commands_in_the_key_give_our_predictions(scaling, tmp_path):
    fit = fit_of(awkward_table(2).assign(constant=np.nan), Settings(scaling=scaling))
    predicted, rows = run_the_key(fit, tmp_path), fit.model.training_rows
    x, _ = load_svmlight_file(str(tmp_path / "scaled"), n_features=fit.x.shape[1], zero_based=False)
    np.testing.assert_allclose(x.toarray(), fit.x[rows], rtol=1e-5, atol=1e-12)
    assert (predicted - 1 == fit.rows.predicted[rows]).all()


def test_tied_votes_go_where_the_note_says(tmp_path):
    fit = fit_of(awkward_table(4), Settings("linear"))
    written = export(fit, tmp_path)
    x = np.random.default_rng(0).normal(size=(3000, fit.x.shape[1]))
    x = x[tied(fit.model, x)]
    last_of_the_tied = 3 - np.round(fit.model.outputs(x))[:, ::-1].argmax(axis=1)
    assert (last_of_the_tied != fit.model.predictions(x)).any()
    assert (predict(written.paths[0], x)[0] - 1 == last_of_the_tied).all()
    assert "the tied class that sorts last" in " ".join(written.notes)


def test_what_the_format_lacks_is_named_and_put_in_the_key(tmp_path):
    written = export(fit_of(awkward_table(2)), tmp_path)
    assert [note.split()[3:5] for note in written.notes] == [
        ["the", "encoding"],
        ["the", "filling"],
        ["class", "names:"],
    ]
    key = written.paths[3].read_text(encoding="utf-8")
    assert '     1  "<=50K"\n' in key
    assert '     4  "constant", or 1.5 where it is missing\n' in key
    assert '    10  1 where "sex" is "m" or missing, else 0' in key


def test_whole_number_labels_are_kept_and_need_no_note(tmp_path):
    table = sample_table("iris").iloc[50:].copy()
    table[table.columns[-1]] = np.repeat([7, -1], 50)
    fit = fit_of(table)
    written = export(fit, tmp_path)
    assert written.notes == ()
    assert (predict(written.paths[0], fit.x)[0] == fit.model.predict(table)).all()


@pytest.mark.parametrize("form", ["ovr", "thrifty"])
def test_other_multiclass_forms_are_refused_by_name(form, tmp_path):
    with pytest.raises(UnsupportedModelError, match="against the rest"):
        export(fit_of(awkward_table(3), Settings(multiclass=form)), tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_late_cancel_leaves_no_file(tmp_path):
    fit = fit_of(awkward_table(2))
    progress = Progress(lambda done, _: done > 0.9 and progress.cancel())
    with pytest.raises(Cancelled):
        write_libsvm(fit.model, fit.dataset, tmp_path / "a.model", progress)
    assert not list(tmp_path.iterdir())
