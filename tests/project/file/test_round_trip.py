import contextlib
import zipfile
from dataclasses import fields, is_dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import svm_desktop as svm
from svm_desktop.analysis.calibrating import fit_calibrated
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.parameters import CHOICES, KERNELS, Settings
from svm_desktop.data.roles import ColumnRoles, suggest_roles
from svm_desktop.data.samples import sample_table
from svm_desktop.project import edits
from svm_desktop.project.file import Contents, archive, load_project, save_project
from svm_desktop.project.starters import blank_project, sample_project
from svm_desktop.project.state import new_project
from svm_desktop.project.view import first_view
from tests.project.file.examples import assert_same, full_contents, unpack

WORDS = st.text(max_size=6) | st.sampled_from(["<=50K", "=1+1", "007", "NA", "nan", "inf", "1"])
CLASSES = st.one_of(
    st.lists(kind, min_size=2, max_size=4, unique=True)
    for kind in (
        WORDS.filter(str.strip),
        st.integers(-(2**63), 2**63 - 1),
        st.floats(allow_nan=False, allow_infinity=False),
        st.booleans(),
    )
)
CELLS = [
    (st.floats(-1e6, 1e6) | st.just(np.nan), "float64"),
    (st.floats(), "float64"),
    (st.integers(-(2**63), 2**63 - 1), "int64"),
    (st.booleans(), "bool"),
    (st.none() | WORDS, "str"),
]


@st.composite
def projects(draw):
    label, *names = draw(st.lists(WORDS, min_size=2, max_size=6, unique=True))
    classes, rows = draw(CLASSES), draw(st.integers(1, 14))
    columns = {label: pd.Series([classes[row % len(classes)] for row in range(rows)])}
    for name in names:
        cells, dtype = draw(st.sampled_from(CELLS))
        columns[name] = pd.Series(draw(st.lists(cells, min_size=rows, max_size=rows)), dtype=dtype)
    columns[names[0]] = pd.Series(np.arange(rows) ** 2 % 7 / 3)
    features = (names[0], *(name for name in names[1:] if draw(st.booleans())))
    project = new_project(pd.DataFrame(columns), ColumnRoles(label, features), draw(WORDS))
    some_ids = st.lists(st.integers(0, rows - 1), max_size=2).map(lambda ids: np.array(ids, int))
    project = edits.delete_rows(edits.set_excluded(project, draw(some_ids), True), draw(some_ids))
    settings = Settings(
        kernel=draw(st.sampled_from(list(KERNELS))),
        C=draw(st.sampled_from([0.1, 1.0, 32.0, np.inf])),
        gamma=draw(st.sampled_from(["scale", 0.3])),
        multiclass=draw(st.sampled_from(list(CHOICES["multiclass"].options))),
        last_class=draw(st.none() | st.sampled_from(classes)),
        class_weight=draw(st.sampled_from([None, "balanced", {classes[0]: 3.0}])),
        seed=draw(st.integers(0, 2**32)),
        probability=draw(st.booleans()),
    )
    return replace(project, settings=settings)


@given(projects())
def test_any_project_survives_save_and_load(tmp_path_factory, project):
    assert_survives(project, tmp_path_factory.getbasetemp())


def assert_survives(project, folder):
    contents = Contents(project, view=first_view(project))
    with contextlib.suppress(SvmError):  # Work that cannot be trained must be saved too.
        contents = replace(contents, model=fit_calibrated(project.dataset(), project.settings))
    path = folder / "any.svmproj"
    save_project(path, contents)
    assert_same(load_project(path), contents)


IDS = st.lists(st.integers(0, 5), min_size=1, max_size=3, unique=True).map(np.array)
COLUMNS = st.sampled_from(["species", "island", "sex", "year", "body_mass_g"])
EDITS = st.one_of(
    st.builds(partial, st.just(edits.set_label), label=COLUMNS),
    st.builds(partial, st.just(edits.set_group), group=st.none() | COLUMNS),
    st.builds(partial, st.just(edits.set_features), features=st.lists(COLUMNS)),
    st.builds(partial, st.just(edits.add_rows), count=st.integers(1, 2), values=st.just({})),
    st.builds(partial, st.just(edits.relabel), ids=IDS, label=st.none()),
    st.builds(
        partial, st.just(edits.set_cells), ids=IDS, values=st.just({"year": 0.5, "sex": "?"})
    ),
    st.builds(partial, st.just(edits.set_excluded), ids=IDS, excluded=st.booleans()),
)


@given(st.lists(EDITS, min_size=1, max_size=5))
def test_edited_work_survives(tmp_path_factory, changes):
    table = sample_table("penguins").iloc[::15]
    project = new_project(table, suggest_roles(table), "birds")
    for change in changes:
        with contextlib.suppress(SvmError):  # Such as grouping by the label.
            project = change(project)
    assert_survives(project, tmp_path_factory.getbasetemp())


def test_every_optional_part_survives(saved):
    assert_same(load_project(saved), full_contents())


def test_a_blank_canvas_survives(tmp_path):
    contents = Contents(blank_project())
    save_project(tmp_path / "blank.svmproj", contents)
    assert_same(load_project(tmp_path / "blank.svmproj"), contents)


UNSAVED = {"_edited", "tolerance"}
KEYS = {"preparation": "preprocessor", "expansions": "ensemble", "raw_table": "table"}


def uncarried_fields(value, node):
    if isinstance(value, tuple):
        for pair in zip(value, node, strict=True):
            yield from uncarried_fields(*pair)
    elif is_dataclass(value):
        for name in (field.name for field in fields(value) if field.name not in UNSAVED):
            key = KEYS.get(name, name)
            if key in node:
                inner = node if name == "task" else node[key]  # A task's keys are its model's.
                yield from uncarried_fields(getattr(value, name), inner)
            else:
                yield f"{type(value).__name__}.{name}"


def test_the_file_carries_every_field(saved):
    forgotten = set(uncarried_fields(full_contents(), unpack(saved)[0]))
    forgotten.remove("ReadOptions.schema")  # Only new rows have one.
    assert not forgotten, "add these to project/file/keys.py and docs/project-format.md"


def test_the_file_names_no_python(saved):
    with zipfile.ZipFile(saved) as file:
        assert file.namelist() == ["project.json", "arrays.bin"]
        text = file.read("project.json").decode()
    for word in ("svm_desktop", "numpy", "pandas", "KernelExpansions", "Settings"):
        assert word not in text


def test_a_loaded_model_predicts_the_same(tmp_path):
    project = edits.set_settings(sample_project("penguins"), probability=True)
    model, rows = fit_calibrated(project.dataset(), project.settings), sample_table("penguins")
    save_project(tmp_path / "penguins.svmproj", Contents(project, model))
    loaded = svm.load_model(tmp_path / "penguins.svmproj")
    np.testing.assert_array_equal(loaded.predict(rows), model.predict(rows), strict=True)
    np.testing.assert_array_equal(loaded.decision_function(rows), model.decision_function(rows))
    np.testing.assert_array_equal(loaded.predict_proba(rows), model.predict_proba(rows))


def test_a_model_saved_before_its_calibration_still_gives_probabilities(tmp_path):
    whole = full_contents()
    early = replace(whole, model=replace(whole.model, calibration=None))
    save_project(tmp_path / "early.svmproj", early)
    assert_same(svm.load_model(tmp_path / "early.svmproj").calibration, whole.model.calibration)


def test_load_model_says_when_there_is_none(tmp_path):
    save_project(tmp_path / "blank.svmproj", Contents(blank_project()))
    with pytest.raises(ValueError, match="holds no trained model"):
        svm.load_model(tmp_path / "blank.svmproj")


def test_a_large_member_is_stored_and_opens(tmp_path, monkeypatch):
    monkeypatch.setitem(archive.MOST_COMPRESSED, archive.ARRAYS, 100)
    path = tmp_path / "large.svmproj"
    save_project(path, full_contents())
    with zipfile.ZipFile(path) as file:
        assert file.getinfo("arrays.bin").compress_type == zipfile.ZIP_STORED
    assert_same(load_project(path), full_contents())


def keys_of(node):
    if isinstance(node, dict):
        yield from node
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from keys_of(child)


def test_the_manual_names_every_key(saved, pytestconfig):
    manual = (pytestconfig.rootpath / "docs" / "project-format.md").read_text("utf-8")
    keys = set(keys_of(unpack(saved)[0]))
    assert not {key for key in keys if f"`{key}`" not in manual and f'"{key}"' not in manual}
