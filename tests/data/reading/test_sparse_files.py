import numpy as np
import pytest

import svm_desktop as svm
from svm_desktop.contracts.errors import InputError
from svm_desktop.data import matrices
from svm_desktop.data.features import read_features
from svm_desktop.data.reading import ReadOptions, import_table, libsvm_format
from svm_desktop.data.sparse_columns import SPARSE_COLUMN, unpacked
from svm_desktop.data.writing import write_csv
from svm_desktop.project import edits
from svm_desktop.project.appending import append_rows
from svm_desktop.project.file import Contents, load_project, save_project
from svm_desktop.results.fit import fit_project
from svm_desktop.results.task_choice import guessed_project
from tests.sparse_cases import sparse_rows, write_arff, write_libsvm

X, Y = sparse_rows()
BOTH = pytest.mark.parametrize("write", [write_libsvm, write_arff])


def opened(path):
    return guessed_project(import_table(path), path.name, path)


def cells(frame, names=None):
    return unpacked(frame[SPARSE_COLUMN], names).matrix.toarray()


@BOTH
def test_a_wide_file_opens_sparse_and_unscaled(write, tmp_path):
    project = opened(write(tmp_path / "rows", X, Y))
    assert (project.table.shape, project.feature_count) == ((120, 2), 1500)
    assert project.settings.scaling == "none"
    dataset = project.dataset()
    np.testing.assert_array_equal(dataset.features.sparse.toarray(), X.toarray())
    assert dataset.target.tolist() == Y.tolist()


def test_read_table_names_every_column_and_fit_keeps_them_sparse(tmp_path):
    table = svm.read_table(write_libsvm(tmp_path / "rows", X, Y))
    assert table.columns.tolist() == [*(f"x{at + 1}" for at in range(1500)), "label"]
    assert table["x3"].to_numpy().tolist() == X.toarray()[:, 2].tolist()
    features = read_features(table.drop(columns="label"))
    np.testing.assert_array_equal(features.sparse.toarray(), X.toarray())


@BOTH
def test_a_batch_is_as_wide_as_training_whatever_its_size(write, tmp_path):
    project = opened(write(tmp_path / "rows", X, Y))
    batch = write(tmp_path / "new", X[1:3], Y[1:3])
    frame = import_table(batch, project.training_schema.batch_options()).frame
    np.testing.assert_array_equal(cells(frame), X[1:3].toarray())


@BOTH
def test_an_exported_table_reads_back(write, tmp_path):
    table = opened(write(tmp_path / "rows", X, Y)).table
    write_csv(table, tmp_path / "rows.csv")
    names = unpacked(table[SPARSE_COLUMN]).names
    np.testing.assert_array_equal(
        cells(import_table(tmp_path / "rows.csv").frame, names), X.toarray()
    )


def test_a_missing_code_reaches_the_sparse_columns(tmp_path):
    x = X.copy()
    x.data[0] = -999
    imported = import_table(write_libsvm(tmp_path / "rows", x, Y), ReadOptions(missing=("-999",)))
    assert np.argwhere(np.isnan(cells(imported.frame))).tolist() == [[0, x.indices[0]]]
    assert "1 missing cell" in imported.summary


@BOTH
def test_too_many_filled_cells_are_refused_with_the_whole_row_count(write, tmp_path, monkeypatch):
    for module, name in (
        (matrices, "MAX_CELLS"),
        (matrices, "MAX_FILLED_CELLS"),
        (libsvm_format, "MAX_FILLED_CELLS"),
        (libsvm_format, "_CHUNK_BYTES"),
    ):
        monkeypatch.setattr(module, name, 500)
    with pytest.raises(InputError, match=r"has 120 rows with 1,\d+ filled cells, past the limit"):
        import_table(write(tmp_path / "rows", X, Y))


@BOTH
def test_too_many_rows_are_refused_before_they_are_read(write, tmp_path, monkeypatch):
    for module, name in (
        (matrices, "MAX_CELLS"),
        (matrices, "MAX_SPARSE_ROWS"),
        (libsvm_format, "MAX_SPARSE_ROWS"),
        (libsvm_format, "_CHUNK_BYTES"),
    ):
        monkeypatch.setattr(module, name, 100)
    path = write(tmp_path / "rows", X, Y)
    path.write_text(path.read_text() + "a line that would be refused too\n")
    with pytest.raises(InputError, match="has 121 rows, past the limit of 100 rows"):
        import_table(path)


def test_an_edited_table_and_its_model_are_saved_whole(tmp_path):
    project = opened(write_libsvm(tmp_path / "rows", X, Y))
    more = write_libsvm(tmp_path / "more", *sparse_rows(10, seed=3))
    project = append_rows(
        project, import_table(more, project.training_schema.batch_options()).frame, "more"
    )
    typed = edits.typed_value(project, SPARSE_COLUMN, "x7:2 x3:-1e-3")
    project = edits.delete_rows(
        edits.set_cells(project, np.array([0]), {SPARSE_COLUMN: typed}), np.array([5])
    )
    assert str(project.table[SPARSE_COLUMN][0]) == "x3:-0.001 x7:2"
    with pytest.raises(InputError, match="no sparse column “y7”"):
        edits.typed_value(project, SPARSE_COLUMN, "y7:2")
    fit = fit_project(project)
    save_project(tmp_path / "p.svmproj", Contents(project, fit.model))
    loaded = load_project(tmp_path / "p.svmproj")
    np.testing.assert_array_equal(cells(loaded.project.table), cells(project.table))
    np.testing.assert_array_equal(loaded.model.decision_function(X), fit.model.decision_function(X))
    assert fit_project(loaded.project).changes.phrases() == ["1 row deleted", "1 cell edited"]
