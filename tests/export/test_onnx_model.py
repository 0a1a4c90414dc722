import json
import shutil
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest

from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.resources import resource_path
from svm_desktop.data.samples import sample_table
from svm_desktop.export import onnx_model
from svm_desktop.export.outcome import UnsupportedModelError
from tests.export.cases import (
    TEXT,
    awkward_table,
    case_name,
    every_setting,
    fit_of,
    new_rows,
    settings_without_classes,
    task_table,
)

pytestmark = pytest.mark.filterwarnings(
    "ignore::svm_desktop.contracts.errors.UnseenCategoryWarning"
)


def run(model, table, folder):
    """As a user would, knowing only the file."""
    (path,) = onnx_model.write_onnx(model, folder / "model.onnx").paths
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    names = {k: json.loads(v) for k, v in session.get_modelmeta().custom_metadata_map.items()}
    assert names["classes"] == model.classes.tolist()
    inputs = {
        "numbers": table[names["numbers"]].to_numpy(float),
        "texts": table[names["texts"]].fillna("").to_numpy(object),
    }
    outputs = session.run(None, {name: array for name, array in inputs.items() if array.size})
    return dict(zip([output.name for output in session.get_outputs()], outputs, strict=True))


@pytest.mark.parametrize(
    ("classes", "settings"), list(every_setting(probability=True)), ids=case_name
)
def test_onnxruntime_gives_our_answers(classes, settings, tmp_path):
    model, table = fit_of(awkward_table(classes), settings).model, new_rows()
    outputs = run(model, table, tmp_path)
    assert outputs["label"].tolist() == model.predict(table).tolist()
    scores = outputs["scores"][:, 1] if classes == 2 else outputs["scores"]
    np.testing.assert_allclose(scores, model.decision_function(table), atol=1e-6)
    np.testing.assert_allclose(outputs["probabilities"], model.predict_proba(table), atol=1e-6)


@pytest.mark.parametrize("settings", list(settings_without_classes()), ids=case_name)
def test_onnxruntime_gives_our_numbers_and_our_unusual_rows(settings, tmp_path):
    model, table = fit_of(task_table(settings.task), settings).model, new_rows()
    ours = {"prediction": model.predict(table)}
    if settings.task == "novelty":
        ours = {"label": model.predict(table), "score": model.decision_function(table)}
        assert set(ours["label"]) == {1, -1}
    outputs = run(model, table, tmp_path)
    assert list(outputs) == list(ours)
    for name, values in ours.items():
        np.testing.assert_allclose(outputs[name], values, atol=1e-6, strict=True)


def test_a_model_with_no_support_vector_gives_its_constant(tmp_path):
    model = fit_of(task_table("regression"), Settings(task="regression", epsilon=9)).model
    assert not len(model.support)
    predicted = run(model, new_rows(), tmp_path)["prediction"]
    np.testing.assert_allclose(predicted, model.predict(new_rows()), strict=True)


@pytest.mark.parametrize("labels", [[3, -1, 10], [0.5, 1.0, 2.0], [True, False, False]])
def test_labels_keep_their_type(labels, tmp_path):
    table = sample_table("iris")
    table[table.columns[-1]] = np.repeat(labels, 50)
    model = fit_of(table).model
    outputs = run(model, table, tmp_path)
    assert set(outputs) == {"label", "scores"}
    assert outputs["label"].dtype == model.classes.dtype
    assert (outputs["label"] == model.predict(table)).all()


def test_text_columns_alone_and_a_single_row(tmp_path):
    table = awkward_table(2)
    model, row = fit_of(table[[*TEXT, table.columns[-1]]]).model, new_rows().iloc[[20]]
    np.testing.assert_allclose(
        run(model, row, tmp_path)["scores"][:, 1], model.decision_function(row)
    )


def test_values_far_from_the_origin_lose_no_precision(tmp_path):
    x = 1e9 + np.arange(20.0)
    table = pd.DataFrame({"time": x, "class": np.arange(20) // 5 % 2})
    model = fit_of(table, Settings(scaling="none", gamma=0.2)).model
    scores = run(model, table, tmp_path)["scores"][:, 1]
    np.testing.assert_allclose(scores, model.decision_function(table), atol=1e-6)


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    table = sample_table("penguins")
    model = fit_of(table[[*table.columns[1:], "species"]]).model
    monkeypatch.chdir(tmp_path)
    shutil.copy(resource_path("samples", "penguins.csv"), tmp_path)
    onnx_model.write_onnx(model, tmp_path / "penguins_model.onnx")
    manual = (Path(__file__).parents[2] / "docs" / "model-export.md").read_text(encoding="utf-8")
    exec(manual.split("```py\n")[1].split("```")[0], names := {})
    assert names["labels"].tolist() == model.predict(table).tolist()


def test_a_model_too_large_for_the_format_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(onnx_model, "_MOST_NUMBERS", 100)
    with pytest.raises(UnsupportedModelError, match="2 GiB"):
        onnx_model.write_onnx(fit_of(awkward_table()).model, tmp_path / "model.onnx")
    assert not list(tmp_path.iterdir())
