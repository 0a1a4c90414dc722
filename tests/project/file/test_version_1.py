"""Two projects that version 1 wrote, from the penguins and iris samples. Never save over them."""

import hashlib
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import svm_desktop as svm
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.samples import sample_table
from svm_desktop.project.file import load_project, save_project
from svm_desktop.project.file.archive import VERSION
from tests.project.file.examples import assert_same, unpack

PATH = Path(__file__).with_name("version-1.svmproj")
UNSCALED = PATH.with_name("version-1-unscaled.svmproj")


def test_the_files_are_the_ones_that_version_1_wrote():
    assert hashlib.sha256(PATH.read_bytes()).hexdigest().startswith("724046a1919240e3")
    assert hashlib.sha256(UNSCALED.read_bytes()).hexdigest().startswith("0bcd6f380a418302")


def test_it_opens_whole():
    contents, penguins = load_project(PATH), sample_table("penguins")
    project, (search,) = contents.project, contents.searches
    pd.testing.assert_frame_equal(project.table, penguins.drop(range(5, 344, 10)))
    pd.testing.assert_frame_equal(project.test.table, penguins[5::10].reset_index(drop=True))
    assert (project.roles.label, len(project.roles.features)) == ("species", 7)
    assert (project.excluded, project.next_id) == ({0, 200}, 344)
    assert project.settings == Settings(
        C=4, gamma=0.125, class_weight={"Chinstrap": 2}, probability=True, seed=3
    )
    assert project.tuned.grid["C"] == (1, 4, 16) and not contents.searches_stale
    assert (
        search.cell(search.best) == {"C": 1, "gamma": 0.125}
        and round(search.best_score, 6) == 0.993443
    )
    view = contents.view
    assert (view.y, view.held_row, view.map) == ("flipper_length_mm", 7, "probability")
    assert (view.machine, view.ranges) == (("Gentoo", "Adelie"), (30, 62, 165, 235))


def test_it_predicts_as_it_did_when_it_was_saved():
    model, rows = svm.load_model(PATH), sample_table("penguins").loc[[1, 3, 160, 300]]
    assert len(model.support) == 41 and model.converged
    assert model.predict(rows).tolist() == ["Adelie", "Adelie", "Gentoo", "Chinstrap"]
    then = [
        [0.993013, 0.002036, 0.004951],
        [0.944450, 0.031314, 0.024236],
        [0.012551, 0.006529, 0.980920],
        [0.005771, 0.987721, 0.006508],
    ]
    np.testing.assert_allclose(model.predict_proba(rows), then, atol=1e-6)


def test_searches_get_named_axes_and_lose_the_one_that_their_kernel_did_not_use():
    contents = load_project(UNSCALED)
    linear, polynomial = contents.searches
    assert contents.project.tuned.grid == {"C": (0.25, 1, 4), "degree": (1, 2)}
    assert (contents.project.tuned.score, contents.project.tuned.kernels) == (
        "f1",
        ("linear", "poly"),
    )
    assert [grid["C"][0] for grid in linear.grids] == [0.25, 1, 2]
    assert (linear.cell(linear.best), len(linear.cells), linear.missing) == ({"C": 4}, 5, 0)
    assert polynomial.cell(polynomial.best) == {"C": 0.707106781, "degree": 2}
    assert (len(polynomial.cells), polynomial.missing) == (12, 0)


def test_an_unscaled_model_still_ignores_the_columns_that_were_empty():
    rows = sample_table("iris").iloc[[1, 70, 140]]
    rows = rows.assign(blank=[1e6, np.nan, -3], note=["a", None, "b"])
    then = [[1.144862, 0, -10.14945], [-2.941161, 0, 1.134311], [-4.746415, 0, 6.095935]]
    with pytest.warns(UserWarning, match="training never saw"):
        np.testing.assert_allclose(
            svm.load_model(UNSCALED).decision_function(rows), then, atol=1e-6
        )


@pytest.mark.parametrize("path", [PATH, UNSCALED])
def test_the_upgraded_steps_are_those_that_a_new_fit_learns(path):
    contents = load_project(path)
    learned, _ = contents.project.dataset().prepared(contents.model.settings)
    assert_same(contents.model.preparation, learned, rounding=1e-13)  # Sums have another order.


@pytest.mark.parametrize("path", [PATH, UNSCALED])
def test_saving_it_again_loses_nothing(path, tmp_path):
    save_project(tmp_path / "again.svmproj", load_project(path))
    assert unpack(tmp_path / "again.svmproj")[0]["version"] == VERSION
    assert_same(load_project(tmp_path / "again.svmproj"), load_project(path))


def test_the_manual_is_enough_to_predict_without_the_app(tmp_path):
    save_project(tmp_path / "today.svmproj", load_project(PATH))
    document, block = unpack(tmp_path / "today.svmproj")
    model, rows = document["model"], sample_table("penguins").dropna()
    learned, expansions = model["preprocessor"], model["ensemble"]

    def array(entry):
        kind = np.dtype(entry["type"]).newbyteorder("<")
        return np.frombuffer(block, kind, np.prod(entry["shape"]), entry["at"]).reshape(
            entry["shape"]
        )

    text = learned["schema"]["text"]
    numeric = [name for name in learned["schema"]["columns"] if name not in text]
    _, scale, one_hot = learned["steps"]
    parts = [(rows[numeric] - array(scale["centre"])) * array(scale["factor"])]
    for name, words in zip(text, one_hot["categories"], strict=True):
        parts += [rows[name] == word for word in words]
    squares = ((np.column_stack(parts)[:, None] - array(expansions["vectors"])) ** 2).sum(axis=2)
    kernel, votes = np.exp(-expansions["kernel"]["gamma"] * squares), np.zeros((len(rows), 3))
    for (low, high), machine in zip(combinations(range(3), 2), expansions["machines"], strict=True):
        own = np.searchsorted(array(expansions["support"]), array(machine["support"]))
        f = kernel[:, own] @ array(machine["coef"]) + machine["intercept"]
        votes[np.arange(len(rows)), np.where(f > 0, high, low)] += 1
    unaided = np.array(model["classes"])[votes.argmax(axis=1)]
    assert unaided.tolist() == svm.load_model(PATH).predict(rows).tolist()
