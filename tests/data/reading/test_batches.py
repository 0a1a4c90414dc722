"""New rows, read after the training table."""

import pytest

from svm_desktop.contracts.errors import InputError
from svm_desktop.data.reading import ReadOptions, TrainingSchema, import_table, import_text
from tests.data.reading.example_files import example_file

TRAINING = "kind,id,size,grade\nNA,p1,1.5,A\nEU,p2,2.5,1\nNA,p3,3.5,B\n"


def batch(text):
    table = import_text(TRAINING, ReadOptions(keep_words=("NA",))).frame
    schema = TrainingSchema(table, "kind", ("size", "grade"))
    return import_text(text, ReadOptions(schema=schema)).frame.to_dict("list")


@pytest.mark.parametrize(
    ("training", "test", "rows"),
    [
        ("uci/adult.data", "uci/adult.test", 16_281),
        ("libsvm/a9a", "libsvm/a9a.t", 16_281),
        ("generated/census.data", "generated/census.test", 344),
        ("generated/wide.libsvm", "generated/narrow.libsvm", 50),
    ],
)
def test_a_test_file_gets_the_columns_of_training(tmp_path, training, test, rows):
    table = import_table(example_file(training, tmp_path)).frame
    schema = TrainingSchema(table, table.columns[-1], tuple(table.columns[:-1]))
    new = import_table(example_file(test, tmp_path), ReadOptions(schema=schema)).frame
    assert new.dtypes.equals(table.dtypes)
    assert len(new) == rows


def test_a_text_column_stays_text_and_a_kept_class_is_kept():
    assert batch("grade,size,kind\n1,2,NA\n") == {"grade": ["1"], "size": [2], "kind": ["NA"]}


def test_other_columns_pass_through_whole():
    read = batch("size,grade,note,extra\n1,A,None,1\n2,A,ok,2\n3,A,ok,oops\n4,A,ok,4\n")
    assert read["note"] == ["None", "ok", "ok", "ok"]
    assert read["extra"] == ["1", "2", "oops", "4"]


@pytest.mark.parametrize(
    ("row", "names"),
    [
        ("EU,p9,4.5,A", ["kind", "id", "size", "grade"]),
        ("p9\t4.5\t1", ["id", "size", "grade"]),
        ("4.5,Z", ["size", "grade"]),
        ("4.5,", ["size", "grade"]),
    ],
)
def test_one_row_with_no_header_takes_the_names_of_training(row, names):
    read = batch(row)
    assert list(read) == names
    assert read["size"] == [4.5]


def test_rows_of_another_width_ask_for_a_header():
    with pytest.raises(InputError, match="no header and 5 columns"):
        batch("1,9,3,7,5\n")


def test_other_names_stay_so_that_the_missing_ones_can_be_named():
    assert list(batch("width,mark\n1,A\n")) == ["width", "mark"]


def test_a_libsvm_batch_may_be_wider_or_have_no_label():
    table = import_text("1 1:1 2:1\n-1 2:3\n").frame
    imported = import_text(
        "1:5 3:7\n", ReadOptions(schema=TrainingSchema(table, "label", ("x1", "x2")))
    )
    assert imported.frame.to_dict("list") == {"x1": [5], "x2": [0], "x3": [7]}
    assert "“x3”" in imported.notes[0]
