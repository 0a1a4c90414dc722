"""Sparse tables, many categories and free text, in each export."""

import numpy as np
import pandas as pd
import pytest

from svm_desktop.analysis.preparation import sparse_steps
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data import matrices
from svm_desktop.data.reading import import_table
from svm_desktop.data.sparse_columns import SPARSE_COLUMN, as_dense_frame
from svm_desktop.export.onnx_model import write_onnx
from svm_desktop.export.outcome import UnsupportedModelError
from tests.export import test_libsvm_model as libsvm
from tests.export import test_onnx_model as onnx
from tests.export import test_script as script
from tests.export.cases import fit_of
from tests.sparse_cases import TEXT, WORDS, reviews, sparse_rows, write_libsvm


@pytest.fixture
def table(tmp_path):
    frame = import_table(write_libsvm(tmp_path / "rows.svm", *sparse_rows())).frame
    return frame[[SPARSE_COLUMN, *frame.columns.drop(SPARSE_COLUMN)]]


@libsvm.needs_tools
@pytest.mark.parametrize("unpacks", [True, False])
@pytest.mark.parametrize(
    "settings",
    [Settings(scaling="none"), Settings("linear"), Settings(scaling="none", steps=["select:k=9"])],
)
def test_a_sparse_table_in_libsvm_and_onnx(table, settings, unpacks, tmp_path, monkeypatch):
    monkeypatch.setattr(sparse_steps, "can_unpack", lambda x: unpacks)
    table.insert(0, "dose", np.arange(len(table)) % 7 / 10)
    fit = fit_of(table, settings)
    ours = fit.model.predict(table)
    assert libsvm.run_the_key(fit, tmp_path).tolist() == ours.tolist()
    scores = onnx.run(fit.model, as_dense_frame(table), tmp_path)["scores"][:, 1]
    np.testing.assert_allclose(scores, fit.model.decision_function(table), atol=1e-6)


@pytest.mark.parametrize("scaling", ["none", "standard"])
def test_the_script_takes_a_sparse_table_that_it_can_hold(
    table, scaling, tmp_path, capsys, monkeypatch
):
    fit = fit_of(table, Settings("linear", scaling=scaling))
    theirs = script.predictions(script.load(fit, tmp_path), capsys, as_dense_frame(table), tmp_path)
    assert theirs["predicted"].astype(int).tolist() == fit.model.predict(table).tolist()
    monkeypatch.setattr(matrices, "MOST_CELLS_UNPACKED", 1000)
    with pytest.raises(UnsupportedModelError, match="export a LIBSVM model"):
        script.load(fit, tmp_path)


@libsvm.needs_tools
def test_many_categories_export_as_few_do(tmp_path):
    x = np.random.default_rng(0).normal(size=1200)
    table = pd.DataFrame(
        {"x": x, "shop": [f"s{at % 1100}" for at in range(1200)], "y": 1 + (x > 0)}
    )
    fit = fit_of(table)
    assert matrices.is_sparse(fit.x)
    ours = fit.model.predict(table).tolist()
    assert libsvm.run_the_key(fit, tmp_path).tolist() == ours
    assert onnx.run(fit.model, table, tmp_path)["label"].tolist() == ours


@pytest.mark.parametrize("others", [False, True])
def test_only_the_script_holds_words(others, tmp_path):
    table = reviews()
    table.loc[3, TEXT] = None
    if others:
        table.insert(0, "stars", np.arange(len(table)) % 5)
        table.insert(0, "shop", [*"abc", "a"] * 20)
    fit = fit_of(table, Settings(steps=[WORDS]))
    loaded = script.load(fit, tmp_path)
    X = loaded["features"](table)
    theirs = loaded["make_model"]().fit(X, table["verdict"]).decision_function(X)
    np.testing.assert_allclose(theirs, fit.model.decision_function(table), atol=0.01)
    for write in (
        lambda: libsvm.export(fit, tmp_path),
        lambda: write_onnx(fit.model, tmp_path / "m"),
    ):
        with pytest.raises(UnsupportedModelError, match=r"“words”.*scikit-learn script"):
            write()
