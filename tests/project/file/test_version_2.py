"""A project that version 2 wrote, from 35 of the penguins. Never save over it."""

import hashlib
from pathlib import Path

import numpy as np

import svm_desktop as svm
from svm_desktop.data.samples import sample_table
from svm_desktop.project.changes import changes_of
from svm_desktop.project.file import load_project
from svm_desktop.project.score_log import ScoreLog

PATH = Path(__file__).with_name("version-2.svmproj")


def test_the_file_is_the_one_that_version_2_wrote():
    assert hashlib.sha256(PATH.read_bytes()).hexdigest().startswith("3fd3e0280674bd54")


def test_it_remembers_what_was_changed_set_aside_and_seen():
    contents = load_project(PATH)
    project, changes = contents.project, changes_of(contents.project)
    assert (len(project.table), project.roles.order, project.hand_tuned) == (27, "year", True)
    assert project.final_ids.tolist() == [4, 12, 14, 16, 21, 22, 33]
    assert changes.cells["old"].tolist() == [3950, "male"]
    assert (changes.deleted.tolist(), changes.excluded.tolist()) == ([1], [6, 27])
    assert contents.log == ScoreLog(frozenset({0.5, 0.75}), frozenset({1.0}), 2, True, True)
    (search,) = contents.searches
    assert (search.cell(search.best), search.missing) == ({"C": 4, "gamma": 0.25}, 0)


def test_it_predicts_as_it_did_when_it_was_saved():
    rows = sample_table("penguins").loc[[1, 160, 300]]
    then = [
        [0.718615, 0.115322, 0.166063],
        [0.110038, 0.088626, 0.801336],
        [0.326357, 0.547955, 0.125688],
    ]
    np.testing.assert_allclose(svm.load_model(PATH).predict_proba(rows), then, atol=1e-6)
