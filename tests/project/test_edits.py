import numpy as np
import pytest

from svm_desktop.contracts.errors import InputError
from svm_desktop.data.generators import SHAPES
from svm_desktop.project import edits
from svm_desktop.project.edits import add_group_column
from svm_desktop.project.history import History
from svm_desktop.project.starters import generated_project, sample_project
from svm_desktop.project.view import ViewSettings, first_view, fitted_view


@pytest.fixture(scope="module")
def penguins():
    return sample_project("penguins")


def test_an_edit_leaves_the_old_project_as_it_was_and_shares_other_columns(penguins):
    before = penguins.table.copy()
    edited = edits.set_cells(penguins, np.array([2]), {"year": 2007.5, "island": None})
    assert penguins.table.equals(before)
    assert edited.table["year"].iloc[1:4].tolist() == [2007, 2007.5, 2007]
    assert edited.table["island"].isna().sum() == 1
    assert np.shares_memory(edited.table["bill_depth_mm"], penguins.table["bill_depth_mm"])


def test_row_ids_survive_deletion_and_are_never_reused(penguins):
    edited = edits.delete_rows(penguins, np.array([0, 343]))
    edited = edits.add_rows(edited, 1, {"species": "Emperor"})
    assert edited.ids[[0, -2, -1]].tolist() == [1, 342, 344]
    assert edited.palette == (*penguins.palette, "Emperor")


def test_a_new_label_does_not_turn_the_old_one_into_a_feature(penguins):
    roles = edits.set_label(penguins, "sex").roles
    assert {"sex", "species"}.isdisjoint(roles.features)


def test_a_measurement_is_predicted_as_a_number_and_refused_as_classes():
    project = edits.set_label(generated_project("moons", 400), "x")
    assert (project.settings.task, project.palette) == ("regression", ())
    with pytest.raises(InputError, match="different values"):
        edits.set_task(project, "classification")


def test_the_group_is_no_feature(penguins):
    assert "island" not in edits.set_group(penguins, "island").roles.features
    with pytest.raises(InputError, match="is the label"):
        edits.set_group(penguins, "species")


def test_one_gesture_is_one_step_and_a_new_edit_ends_redo(penguins):
    history, drag = History(penguins), object()
    for c in (2, 3, 4):
        history.record("drag", edits.set_settings(penguins, C=c), drag)
    history.undo()
    assert history.project is penguins
    history.redo()
    assert history.project.settings.C == 4
    history.undo()
    history.record("type", edits.set_settings(penguins, C=9))
    assert (history.undo_label, history.redo_label) == ("type", None)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_generator_repeats_with_its_seed_and_has_the_size_asked(shape):
    first = generated_project(shape, 51, seed=4)
    other = edits.regenerate(first, seed=5)
    assert len(other.table) == 51
    assert not np.array_equal(other.table["x"], first.table["x"])
    assert np.array_equal(edits.regenerate(other, seed=4).table["x"], first.table["x"])


@pytest.mark.parametrize("change", [{"size": 1e9}, {"size": 20.5}, {"noise": -1}, {"seed": np.inf}])
def test_a_generator_refuses_what_is_out_of_range(change):
    with pytest.raises(InputError, match="must be"):
        edits.regenerate(generated_project("moons"), **change)


def test_the_first_view_shows_columns_that_tell_the_classes_apart():
    view = first_view(sample_project("iris"))
    assert view.kind == "features"
    assert (view.x, view.y) == ("petal length (cm)", "petal width (cm)")
    assert first_view(sample_project("breast_cancer")).kind == "principal"


def test_a_view_forgets_what_the_project_has_lost(penguins):
    view = ViewSettings(x="year", y="body_mass_g", held_row=0, machine=("Gentoo", "Adelie"))
    assert fitted_view(view, penguins) == view
    edited = edits.set_label(edits.delete_rows(penguins, np.array([0])), "year")
    fitted = fitted_view(view, edited)
    assert (fitted.held_row, fitted.machine) == (None, None)
    assert "year" not in (fitted.x, fitted.y)
    assert fitted_view(view, edits.set_features(penguins, ["island"])).x == "island"


def test_a_fresh_draw_forgets_the_group_column_of_the_old_rows():
    grouped = add_group_column(generated_project("moons", 20), np.arange(20) // 2)
    assert grouped.dataset().groups.max() == 9
    assert edits.regenerate(grouped, seed=1).dataset().groups is None


def test_the_id_of_a_deleted_row_changes_no_other_row():
    gone = np.array([3])
    project = edits.delete_rows(generated_project("moons"), gone)
    assert edits.set_cells(project, gone, {"x": 99.0}) is project
    assert edits.relabel(project, gone, "new") is project
    assert edits.set_excluded(project, gone, True) is project
    assert edits.delete_rows(project, gone) is project
    edited = edits.set_cells(project, np.array([2, 3, 4]), {"x": [20.0, 30.0, 40.0]})
    changed = edited.table["x"][edited.table["x"] != project.table["x"]]
    assert changed.to_dict() == {2: 20.0, 4: 40.0}
