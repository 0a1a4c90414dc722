"""Scenes that predict a number, imported samples, and the figures that they give."""

import numpy as np
import pytest
from sklearn.svm import SVR

from svm_desktop.contracts.errors import InputError
from svm_desktop.lessons.figures import LessonState
from svm_desktop.project import edits
from svm_desktop.results.fit import fit_project
from tests.lessons.examples import read

POINTS = [[0, 0.1], [1, 1.3], [2, 1.9], [3, 3.1], [4, 5.5], [5, 4.8]]


def scene(folder, *lines):
    text = "\n".join(['title = "T"', "[[step]]", 'title = "S"', 'text = "x"', *lines])
    return read(folder, text).steps[0].setup


@pytest.mark.parametrize(
    ("data", "label"),
    [
        ('{ shape = "wave" }', "y"),
        (f"{{ points = {POINTS} }}", "y"),
        ('{ sample = "diabetes" }', "progression"),
        ('{ sample = "iris", label = "petal width (cm)" }', "petal width (cm)"),
    ],
)
def test_a_scene_may_predict_a_number(tmp_path, data, label):
    project = scene(tmp_path, f"data = {data}", 'model = { task = "regression" }').project
    assert (project.settings.task, project.roles.label) == ("regression", label)
    assert not project.is_imported and label not in project.roles.features


def test_a_sample_may_be_imported(tmp_path):
    assert scene(tmp_path, 'data = { sample = "wine", imported = true }').project.is_imported


@pytest.mark.parametrize(
    ("data", "line", "reason"),
    [
        ("wave", "model.C = inf", "hard margin needs classes"),
        ("wave", "model.probability = true", "Probabilities need classes"),
        ("wave", 'view.map = "probability"', "prediction"),
        ("wave", 'view.layers = ["weights"]', "weights"),
        ("moons", 'model.task = "regression"', "number"),
        ("moons", 'model.task = "novelty"', "regression"),
    ],
)
def test_what_a_task_cannot_take_is_refused_with_its_line(tmp_path, data, line, reason):
    with pytest.raises(InputError, match=f"line 6: .*{reason}"):
        scene(tmp_path, f'data.shape = "{data}"', line)


def test_the_figures_of_a_tube_match_scikit_learn(tmp_path):
    model = 'model = { kernel = "linear", scaling = "none", epsilon = 0.25, C = 10 }'
    project = scene(tmp_path, f"data.points = {POINTS}", model).project
    figures = LessonState(project, project, project.ids[[4]], fit_project(project)).figures()
    x, y = np.hsplit(np.array(POINTS), 2)
    oracle = SVR(kernel="linear", epsilon=0.25, C=10, tol=1e-9).fit(x, y.ravel())
    residuals = y.ravel() - oracle.predict(x)
    assert figures["row_residual"] == pytest.approx(residuals[4], abs=1e-5)
    assert figures["row_slack"] == pytest.approx(residuals[4] - 0.25, abs=1e-5)
    assert figures["training_rmse"] == pytest.approx(np.sqrt(np.mean(residuals**2)), abs=1e-5)
    assert (figures["row_role"], figures["outside_tube"]) == ("outside_tube", 1)
    assert figures["support_vectors"] == len(oracle.support_) and "training" not in figures
    classes = edits.set_task(project, "classification")
    assert (
        "support_vectors" not in LessonState(classes, project, [], fit_project(project)).figures()
    )
