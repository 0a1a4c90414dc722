"""Each kind of file that is easily misread gets its right result: the real file and its twin."""

import locale

import numpy as np
import pandas as pd
import pytest

import svm_desktop as svm
from svm_desktop.contracts.errors import InputError
from svm_desktop.data.reading import ReadOptions, TrainingSchema, import_table
from svm_desktop.data.roles import suggest_roles
from svm_desktop.data.suspicious import find_suspicious
from tests.data.reading.misread_files import TWINS, save_twin
from tests.real_data import real_file


@pytest.fixture(params=["generated", "real"])
def file(request, tmp_path):
    if request.param == "real":
        return lambda name: real_file(f"misread/{name}")
    return lambda name: save_twin(name, tmp_path)


def batch(training, path):
    table = import_table(training).frame
    schema = TrainingSchema(table, "class", tuple(table.columns.drop("class")))
    return import_table(path, schema.batch_options())


def test_every_real_file_has_a_twin():
    assert {path.name for path in real_file("misread").iterdir()} - {"README.md"} == set(TWINS)


@pytest.mark.parametrize(
    ("name", "label", "classes", "rows"),
    [
        ("none_class.csv", "damage", ["None", "Mild", "Severe"], 45),
        ("none_guess.csv", "Leaf Damage", ["None", "Spots", "Holes"], 30),
        ("versions.csv", "class", ["1.1", "1.10", "1.2"], 45),
        ("ecodes.csv", "class", ["1E2", "10E1", "3E1"], 45),
        ("merged_class.xlsx", "class", ["ash", "elm", "oak"], 30),
        ("orange.tab", "ripe", ["no", "yes"], 40),
        ("orange_last.tab", "kind", ["low", "high"], 40),
        ("orange_words.tab", "kind", ["low", "high"], 20),
        ("orange_short.csv", "kind", ["low", "high"], 12),
        ("qualtrics.csv", "Q3", [1, 2], 40),
        ("two_header.xlsx", "class", ["ash", "elm"], 30),
        ("numbered_header.csv", "class", [1, 2], 20),
        ("short_rows.tsv", "class", ["low", "high"], 40),
        ("notes_sheet_first.xlsx", "kind", ["low", "high"], 30),
        ("tabs.arff", "class", ["x", "y"], 2),
        ("spaces.arff", "class", ["x", "y"], 2),
        ("nominal_spaces.arff", "class", ["x", "y"], 2),
        ("sparse_comment_brace.arff", "class", ["x", "y"], 2),
        ("weight_dense_nocomma.arff", "class", ["x", "y"], 3),
    ],
)
def test_the_label_has_its_classes_in_every_row(file, name, label, classes, rows):
    imported = import_table(file(name))
    assert suggest_roles(imported.frame, imported.label).label == label
    assert len(imported.frame) == rows
    assert set(imported.frame[label]) == set(classes)


def test_none_is_a_category_of_the_real_houses():
    assert (import_table(real_file("regression/ames.csv")).frame == "None").sum().sum() == 4599


def test_two_header_rows_are_joined(file):
    names = ["class", "Leaf length", "Leaf width", "Stem length", "Stem width"]
    assert list(import_table(file("two_header.xlsx")).frame) == names


@pytest.mark.parametrize(
    ("name", "column", "cell", "value", "note"),
    [
        ("lod45.csv", "lead", "<0.05", 0.025, "half"),
        ("accounting.csv", "profit", "(51.50)", -51.5, "negative"),
    ],
)
def test_a_limit_or_a_bracket_is_a_number(file, name, column, cell, value, note):
    imported, written = import_table(file(name)), pd.read_csv(file(name), dtype=str)[column]
    assert set(imported.frame[column][written == cell]) == {value}
    assert imported.frame[column].notna().all()
    assert note in imported.notes[0]


@pytest.mark.parametrize(
    ("name", "column", "code"), [("code999.csv", "depth", -999), ("likert99.csv", "q1", 99)]
)
def test_a_code_is_pointed_out_and_can_be_declared_missing(file, name, column, code):
    table = svm.read_table(file(name))
    assert (column, code) in [(each.column, each.value) for each in find_suspicious(table)]
    declared = svm.read_table(file(name), missing=[code])
    pd.testing.assert_frame_equal(declared, pd.read_csv(file(name), na_values=[code]))


@pytest.mark.parametrize("order", [1, -1])
def test_percentages_and_fractions_are_told_apart(file, order):
    training, test = [file("percent.xlsx"), file("percent_same.csv")][::order]
    here = "percentages" if order == 1 else "fractions"
    assert f"“share” look like {here} here" in batch(training, test).notes[0]
    assert "look like" not in " ".join(batch(training, training).notes)


def test_true_is_spelt_as_in_training(file):
    frame = batch(file("train_bool.csv"), file("test_bool.csv")).frame
    written = pd.read_csv(file("test_bool.csv"), dtype=str)
    for name in ("flag", "class"):
        assert frame[name].tolist() == written[name].str.upper().tolist()


@pytest.mark.parametrize("name", ["transposed.csv", "transposed01.csv"])
def test_samples_in_columns_are_noticed_and_turned_on_request(file, name):
    with pytest.warns(UserWarning) as notes:
        assert svm.read_table(file(name)).shape[1] == 13
    assert "samples seem to be in columns" in str(notes[0].message)
    turned, written = svm.read_table(file(name), transpose=True), pd.read_csv(file(name)).T
    assert list(turned) == ["Sample", *written.iloc[0]]
    assert turned["Sample"].tolist() == written.index[1:].tolist()
    np.testing.assert_array_equal(turned.iloc[:, 2:], written.iloc[1:, 1:].astype(float))
    assert suggest_roles(turned).label == "Label"


def test_a_title_inside_the_table_is_named_and_skipped_on_request(file):
    with pytest.raises(InputError, match=r"Line 14 has 1 cell.*skip_bad_lines"):
        svm.read_table(file("section.csv"))
    with pytest.warns(UserWarning, match="Skipped line 14"):
        assert svm.read_table(file("section.csv"), skip_bad_lines=True).shape == (20, 3)


def test_the_other_sheet_can_still_be_chosen(file):
    imported = import_table(file("notes_sheet_first.xlsx"), ReadOptions(sheet="Description"))
    assert list(imported.frame)[:2] == ["variable", "meaning"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("undeclared.arff", "Line 8 has “Y”, which is not among the values"),
        ("multilabel.libsvm", "multi-label"),
        ("precomputed.libsvm", "precomputed kernel"),
        ("locked.xlsx", "locked with a password"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(file, name, message):
    with pytest.raises(InputError, match=message):
        import_table(file(name))


def test_chinese_names_are_read_in_the_systems_code_page(file, monkeypatch):
    monkeypatch.setattr(locale, "getencoding", lambda: "cp936")
    assert list(import_table(file("cp936.csv")).frame) == ["长度", "宽度", "类别"]
