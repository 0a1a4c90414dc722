"""Workbooks, LIBSVM and ARFF, against other programs' writers and readers."""

import datetime
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import arff
from sklearn.datasets import load_svmlight_file

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.data.reading import AmbiguousTableError, ReadOptions, import_table, import_text
from tests.data.reading.example_files import example_file
from tests.data.reading.saved_files import ARFF, save_workbook

REAL_LIBSVM = ["heart_scale", "svmguide1", "svmguide2", "svmguide3", "a9a.t"]


@pytest.fixture(params=["xlsx", "xls", "ods"])
def workbook(request, tmp_path):
    birds = [
        [None] * 5,
        [None, "Birds"],
        [None, "id", "mass", 400, "kind"],
        [None, "007", 1.234, 1, "two\nlines"],
        [None, "008", 2.345, "oops", "b"],
        [None, "009", "n/a", 3, "b"],
        [None, "010", 4.567, 4, "b"],
    ]
    sheets = {"Notes": [["Read me"]], "Birds": birds, "More": [["x", "y"], [1, "a"]]}
    return save_workbook(tmp_path / f"book.{request.param}", sheets)


def test_the_first_sheet_with_a_table_is_read_like_any_table(workbook):
    imported = import_table(workbook)
    expected = {
        "id": ["007", "008", "009", "010"],
        "mass": [1.234, 2.345, None, 4.567],
        "400": [1, None, 3, 4],
        "kind": ["two\nlines", "b", "b", "b"],
    }
    pd.testing.assert_frame_equal(imported.frame, pd.DataFrame(expected))
    assert "line 5 has “oops”" in imported.notes[0]
    assert "“Birds”; the workbook also has “Notes” and “More”" in imported.summary


def test_a_sheet_can_be_chosen(workbook):
    assert list(import_table(workbook, ReadOptions(sheet="More")).frame) == ["x", "y"]
    with pytest.raises(InputError, match="no sheet “Less”"):
        import_table(workbook, ReadOptions(sheet="Less"))


def test_a_cut_off_workbook_is_refused(workbook):
    workbook.write_bytes(workbook.read_bytes()[:700])
    with pytest.raises(InputError, match="damaged"):
        import_table(workbook)


def test_dates_stay_text_and_the_decimal_option_spares_real_numbers(tmp_path):
    rows = [["day", "real", "typed"], [datetime.datetime(2024, 3, 1), 1.234, "1,234"]]
    path = save_workbook(tmp_path / "a.xlsx", {"A": rows})
    with pytest.raises(AmbiguousTableError):
        import_table(path)
    frame = import_table(path, ReadOptions(decimal=",")).frame
    assert frame.iloc[0].tolist() == ["2024-03-01", 1.234, 1.234]


def test_a_typed_number_follows_the_typed_mark_and_a_real_one_does_not(tmp_path):
    rows = [["a", "b", "c", 400.125], ["39,1", "3.750", 1.234, "x"], ["40,2", "3.800", 2.5, 1.125]]
    rows += [["41,3", "3.900", 3.5, "y"]]
    frame = import_table(save_workbook(tmp_path / "a.xlsx", {"A": rows})).frame
    assert frame.iloc[0].tolist() == [39.1, 3750, 1.234, "x"]
    assert frame["400.125"].tolist() == ["x", "1.125", "y"]


def test_a_cell_in_the_far_corner_is_refused_before_the_sheet_is_filled(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="past the limit"):
        import_table(tmp_path / "a.xlsx")


def test_cancel_ends_the_reading_of_a_workbook(workbook):
    progress = Progress(lambda done, _: progress.cancel() if done else None)
    with pytest.raises(Cancelled):
        import_table(workbook, progress=progress)


def test_cells_that_repeat_into_the_billions_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("svm_desktop.data.reading.workbook._MEMORY", 2**28)
    sound = save_workbook(tmp_path / "sound.ods", {"A": [["x"], [1]]})
    assert len(import_table(sound).frame) == 1  # So the cap alone refuses nothing.
    with zipfile.ZipFile(sound) as old, zipfile.ZipFile(tmp_path / "a.ods", "w") as new:
        for name in old.namelist():
            content = old.read(name)
            for tag, count in (
                (b"row", b'rows-repeated="6000"'),
                (b"cell", b'columns-repeated="16000"'),
            ):
                opening = b"<table:table-" + tag
                content = content.replace(opening, opening + b" table:number-" + count)
            new.writestr(name, content)
    with pytest.raises(InputError, match="past the limit"):
        import_table(tmp_path / "a.ods")


def test_an_archive_that_unpacks_to_gigabytes_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.filelist[0].file_size = 3 * 2**30
    with pytest.raises(InputError, match=r"Unpacked, “a\.xlsx” takes 3,072 MiB"):
        import_table(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    "name", ["generated/wide.libsvm", *(f"libsvm/{name}" for name in REAL_LIBSVM)]
)
def test_libsvm_files_read_as_in_scikit_learn(tmp_path, name):
    path = example_file(name, tmp_path)
    x, y = load_svmlight_file(path)
    imported = import_table(path)
    np.testing.assert_array_equal(imported.frame.drop(columns=imported.label), x.toarray())
    np.testing.assert_array_equal(imported.frame[imported.label], y)


def test_libsvm_takes_comments_index_zero_and_rows_of_zeros():
    frame = import_text("# made by hand\n+1 0:2 2:.5 # first\n-1\n\n1 qid:3 1:1e1\n").frame
    assert frame.to_dict("list") == {
        "x0": [2, 0, 0],
        "x1": [0, 0, 10],
        "x2": [0.5, 0, 0],
        "label": [1, -1, 1],
    }


def test_times_are_not_libsvm():
    assert list(import_text("kind\tat\na\t12:30\nb\t13:45\n").frame["at"]) == ["12:30", "13:45"]


@pytest.mark.parametrize(
    "name", ["generated/penguins", "arff/credit-g", "arff/vote", "arff/weather.numeric"]
)
def test_arff_files_read_as_in_scipy(tmp_path, name):
    path = example_file(f"{name}.arff", tmp_path)
    records, _ = arff.loadarff(path)
    frame = import_table(path).frame
    assert list(frame) == list(records.dtype.names)
    for column in frame:
        theirs = records[column]
        if theirs.dtype.kind == "S":
            assert frame[column].fillna("?").tolist() == [cell.decode() for cell in theirs]
        else:
            np.testing.assert_array_equal(frame[column], theirs)


def test_arff_keeps_declared_words_and_reads_sparse_rows():
    imported = import_text(
        ARFF + "1.5, 2024-01-02, 'it\\'s 5%', NA % remark\n{0 2, 3 'Adélie, old'}\n?,?,'?',1\n{}\n"
    )
    expected = {
        "wing length": [1.5, 2, None, 0],
        "seen": ["2024-01-02", None, None, None],
        "note": ["it's 5%", None, "?", None],
        "kind": ["NA", "Adélie, old", "1", "NA"],
    }
    pd.testing.assert_frame_equal(imported.frame, pd.DataFrame(expected))
    assert imported.label == "kind"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 1:1\n-1 2000000000:1\n", "Line 2 has the index 2,000,000,000, past the limit"),
        ("1 1:1\n-1 1:x\n", "Line 2 has “1:x”"),
        ("1 1:1 1:2\n", "Line 1 gives the index 1 twice"),
        ("1 1:1\n1 1:inf\n", "Line 2 has an infinite value"),
        (ARFF, "no row follows"),
        (ARFF + "1,?,?\n", "Line 8 has 3 values"),
        (ARFF + "one,?,?,NA\n", "“wing length” must hold finite numbers, but line 8 has “one”"),
        (ARFF + "1,?,'open,NA\n", "Line 8 has a quote"),
        (ARFF + "{2000000000 1}\n", "Line 8 has “2000000000 1”"),
        ("@relation a\n@attribute b relational\n", "Line 2 gives “b” the type “relational”"),
        ("1," * 100_001 + "1\n", "past the limit of 100,000"),
    ],
    ids=lambda value: value[-30:],
)
def test_bad_or_huge_input_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        import_text(text)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(2**31)
    with pytest.raises(InputError, match="2,048 MiB, past the limit"):
        import_table(tmp_path / "a.csv")
