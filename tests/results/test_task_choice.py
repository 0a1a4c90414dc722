"""The guess at a new table's task, and what a change of task does to the label."""

import numpy as np
import pandas as pd
import pytest

from svm_desktop.contracts.progress import SILENT
from svm_desktop.data.reading import DETECT, TableSource
from svm_desktop.data.roles import suggest_roles
from svm_desktop.project.starters import generated_project, sample_project
from svm_desktop.results.task_choice import guessed_project, switch_task
from tests.real_data import real_file

ROWS = 60
SPECTRUM = [f"{900 + 2 * at} nm" for at in range(20)]
CELLS = {
    "kind": lambda random: random.choice([*"abc"], ROWS),
    "quality": lambda random: random.integers(3, 9, ROWS),
    "age": lambda random: random.choice(
        [1, 3, 7, 14, 28, 56, 90, 91, 100, 120, 180, 270, 365], ROWS
    ),
    "class": lambda random: random.choice(18, ROWS, p=np.arange(1, 19) / 171),
}


def opened(path):
    return guessed_project(TableSource(path).read(DETECT, SILENT), path.name, path)


def table_of(names):
    random = np.random.default_rng(0)
    measured = lambda random: random.normal(20, 3, ROWS).round(3)  # noqa: E731
    return pd.DataFrame({name: CELLS.get(name, measured)(random) for name in names})


@pytest.mark.parametrize(
    ("names", "label", "task"),
    [
        (["sand", "water", "age", "slump"], "slump", "regression"),
        (["kind", "area", "Sale price"], "Sale price", "regression"),
        (["target", "kind", "height", "width"], "target", "regression"),
        (["octane", *SPECTRUM], "octane", "regression"),
        (["x", "y"], "y", "regression"),
        (["kind", "x", "y"], "kind", "classification"),
        (["kind", "length", "mass"], "kind", "classification"),
        (["price", "mass", "kind"], "kind", "classification"),
        (["sugar", "quality", "price"], "quality", "classification"),
        (["length", "mass", "class"], "class", "classification"),
        (["kind", "fat", *SPECTRUM], "kind", "classification"),
        (SPECTRUM, None, "classification"),
        ([f"gene {at}" for at in range(30)], None, "classification"),
    ],
)
def test_the_task_is_guessed_with_the_label(tmp_path, names, label, task):
    table_of(names).to_csv(tmp_path / "rows.csv", index=False)
    project = opened(tmp_path / "rows.csv")
    assert (project.roles.label, project.settings.task) == (label, task)
    assert set(project.roles.features) == set(names) - {label}


@pytest.mark.parametrize(
    ("name", "label", "features"),
    [
        ("concrete", "compressive_strength", 8),
        ("ames", "Sale_Price", 73),
        ("gasoline", "octane", 401),
        ("tecator", "protein", 100),
    ],
)
def test_real_measurements_open_as_regression(name, label, features):
    project = opened(real_file(f"regression/{name}.csv"))
    assert project.has_numeric_target
    assert (project.roles.label, len(project.roles.features)) == (label, features)


def test_to_a_detector_a_measured_target_is_a_feature_until_the_task_goes_back():
    wave = generated_project("wave")
    detector = switch_task(wave, "novelty")
    assert (detector.roles.label, detector.roles.features) == (None, ("x", "y"))
    assert switch_task(detector, "regression").roles == wave.roles
    iris = sample_project("iris")
    assert switch_task(iris, "novelty").roles == iris.roles


@pytest.mark.parametrize(
    "added", [["residual", "β", "ξ"], ["rank", "f", "α"], ["fold", "residual"]]
)
def test_exported_results_of_any_task_are_no_features(added):
    assert suggest_roles(table_of(["a", "b", "predicted", *added]), "b").features == ("a",)
