"""A regression that version 3 wrote, from 35 of the penguins. Never save over it."""

import hashlib
from pathlib import Path

import numpy as np

import svm_desktop as svm
from svm_desktop.data.samples import sample_table
from svm_desktop.project.file import load_project

PATH = Path(__file__).with_name("version-3.svmproj")


def test_the_file_is_the_one_that_version_3_wrote():
    assert hashlib.sha256(PATH.read_bytes()).hexdigest().startswith("f56af7d73886d685")


def test_it_remembers_its_edits_its_steps_and_its_task():
    project = load_project(PATH).project
    assert [edit.tag for edit in project.column_edits] == [
        "missing",
        "retype",
        "recode",
        "cut",
        "formula",
        "join",
    ]
    assert [each.describe() for each in project.conditions] == ["“body_mass_g” is not “3450”"]
    assert (len(project.raw_table), len(project.table)) == (27, 27)
    assert (project.roles.weight, project.settings.epsilon) == ("area", 0.2)
    assert project.settings.steps == ("log:offset=0", "select:k=4,by=ftest")


def test_it_predicts_as_it_did_when_it_was_saved():
    rows = sample_table("penguins").loc[[1, 160, 300]]
    np.testing.assert_allclose(
        svm.load_model(PATH).predict(rows), [4407.269, 4578.169, 4265.817], atol=1e-3
    )
