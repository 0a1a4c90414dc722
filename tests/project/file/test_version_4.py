"""Two irises with a threshold, a confidence and kept models, by version 4. Never save over it."""

import hashlib
from pathlib import Path

import numpy as np
import pytest

import svm_desktop as svm
from svm_desktop.data.samples import sample_table
from svm_desktop.project.file import load_project
from svm_desktop.project.kept import KeptModel

PATH = Path(__file__).with_name("version-4.svmproj")


def test_the_file_is_the_one_that_version_4_wrote():
    assert hashlib.sha256(PATH.read_bytes()).hexdigest().startswith("4c36801fcd32418c")


def test_it_remembers_its_kept_models():
    contents = load_project(PATH)
    sepals, tuned, screening = contents.kept
    assert [model.name for model in contents.kept] == ["Sepals", "Tuned", "Screening"]
    assert sepals.applied_to(contents.project).dataset().features.schema.columns == (
        "sepal length (cm)",
        "sepal width (cm)",
    )
    assert (tuned.settings.C, tuned.tuned.grid["C"]) == (4, (1, 4))
    assert screening == KeptModel.of(contents.project) and contents.log.compared == 3


def test_it_decides_as_it_did_when_it_was_saved():
    model, rows = svm.load_model(PATH), sample_table("iris")
    settings = model.settings
    assert settings.positive == "virginica"
    assert (settings.min_sensitivity, settings.confidence) == (0.97, 0.95)
    assert model.rule.threshold == pytest.approx(-0.537169, abs=1e-6)
    np.testing.assert_allclose(model.rule.limits, [0.398504, 0.344929], atol=1e-6)
    moved = model.predict(rows) != model.undecided.predict(rows)
    assert np.flatnonzero(moved).tolist() == [68, 70, 72, 133]
