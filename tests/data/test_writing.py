import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.data.reading import TextForm, import_table, import_text
from svm_desktop.data.writing import clipboard_text, csv_chunks, write_csv

FORMS = [TextForm(), TextForm(";", ","), TextForm("\t", "."), TextForm(",", ","), TextForm("|")]
AWKWARD = ["=1+1", "'=1", "+49 30", "-", "-x", "@a", "\t=1", "NA", "None", "007", "12", "1,5"]
AWKWARD += [" a ", 'say "hi"', "a\nb", "<b>", "é", "a;=1", "'", "#DIV/0!", "inf", "1.5 mm"]


def written(frame, form=FORMS[0]):
    return "".join(csv_chunks(frame, form))


def test_formulas_stay_text_and_negative_numbers_stay_numbers():
    frame = pd.DataFrame({"=name": ["=1+1", "@x", "-1+cmd", "-1"], "-0.5": [-1.5, 2.0, None, -3]})
    assert list(csv.reader(io.StringIO(written(frame)))) == [
        ["'=name", "-0.5"],
        ["'=1+1", "-1.5"],
        ["'@x", "2"],
        ["'-1+cmd", ""],
        ["-1", "-3"],
    ]


def test_the_form_that_came_in_goes_out():
    text = "x;id;kind\n1,5;007;a\n-2;008;b\n"
    imported = import_text(text)
    assert written(imported.frame, imported.form) == text
    assert clipboard_text(imported.frame) == text.replace(";", "\t").replace(",", ".")


@given(
    st.lists(
        st.tuples(
            st.none() | st.floats(-1e15, 1e15) | st.sampled_from([1.234, 12.345]),
            st.integers(-(10**15), 10**15),
            st.sampled_from(AWKWARD),
        ),
        max_size=8,
    ),
    st.sampled_from(FORMS),
    st.sampled_from(AWKWARD),
)
def test_a_table_reads_back_with_the_same_values(rows, form, word):
    frame = pd.DataFrame([(1.234, 1, word), *rows], columns=["=x", "count", "word"])
    read = import_text(written(frame, form)).frame
    pd.testing.assert_frame_equal(read, frame, check_dtype=False, check_exact=True)


@pytest.mark.parametrize(("word", "marked"), [("Adélie", True), ("Adelie", False)])
def test_accents_get_the_mark_that_excel_needs(tmp_path, word, marked):
    write_csv(pd.DataFrame({"n": [1], "kind": [word]}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf") == marked
    assert import_table(tmp_path / "a.csv").frame["kind"].tolist() == [word]


def test_a_cancelled_export_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("old")
    progress = Progress(lambda done, _: progress.cancel() if done > 0.3 else None)
    with pytest.raises(Cancelled):
        write_csv(pd.DataFrame({"n": range(100_000)}), path, progress=progress)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.csv", "old")]
