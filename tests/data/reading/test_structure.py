"""Where the table is in a text, and what is said when it is not one."""

import pandas as pd
import pytest

from svm_desktop.contracts.errors import InputError
from svm_desktop.data.reading import AmbiguousTableError, ReadOptions, import_text

HEADER = "length,mass,kind\n"
BODY = "1.5,30,a\n2.5,41,b\n3.5,12,a\n4.5,27,b\n"
CLEAN = {"length": [1.5, 2.5, 3.5, 4.5], "mass": [30, 41, 12, 27], "kind": list("abab")}
TEXT = HEADER + BODY


def read(text, **options):
    return import_text(text, ReadOptions(**options))


def cells(text, **options):
    return read(text, **options).frame.to_dict("list")


SAME = {
    "bars": TEXT.replace(",", "|"),
    "spaces": TEXT.replace(",", "   "),
    "aligned and quoted": TEXT.replace(",a", ',"a"').replace(",", " \t "),
    "comma and tab": TEXT.replace(",", ",\t"),
    "hint": "sep=:\n" + TEXT.replace(",", ":"),
    "title with commas": "Birds, Dream Island, 2007\n\n" + TEXT,
    "padded title": "Birds,,\n,,\n" + TEXT,
    "metadata": "Operator,Kim\nRuns,4\nDate,2024-01-05\n\n" + TEXT,
    "padded metadata": "Operator,Kim,\nRuns,4,\n,,\n" + TEXT,
    "long metadata": "".join(f"key {n},{n}\n" for n in range(6)) + TEXT,
    "comments": "# made by a, b, c and d\n# twice\n" + TEXT + "# end\n",
    "groups above": "sizes,,other\n" + TEXT,
    "units": HEADER + "mm,g,\n" + BODY,
    "units in brackets": HEADER + "[mm],[g],[-]\n" + BODY,
    "dashes for no unit": HEADER + "-,-,-\n" + BODY,
    "descriptions": HEADER + "How long,How heavy,Which\n\n{a},{b},{c}\n" + BODY,
    "Orange's, below a title": "Birds\n" + HEADER + "c,c,d\n\n,,class\n" + BODY,
    "Orange's, with no roles": HEADER + "c,c,d\n,,\n" + BODY,
    "joined files": HEADER + BODY.replace("b\n", "b\n" + HEADER, 1),
    "total": TEXT + "Total,110,\n",
    "footnote": TEXT + "\nSource: field notes\n",
    "trailing separators": TEXT.replace("\n", ",,\n"),
    "trailing on data": HEADER + BODY.replace("\n", ",\n"),
    "trailing on header": HEADER.replace("\n", ",\n") + BODY,
    "empty columns": "".join(f",{line.replace(',', ',,', 1)}\n" for line in TEXT.split()),
    "double spaced": TEXT.replace("\n", "\r\r\n"),
    "blank quoted row": TEXT.replace("b\n", 'b\n"","",""\n'),
    "padded quotes": TEXT.replace(",a", ',   "a"  '),
    "markdown": "|length|mass|kind|\n|---|---|---|\n"
    + "".join(f"| {line.replace(',', ' | ')} |\n" for line in BODY.split()),
}


@pytest.mark.parametrize("form", SAME)
def test_a_form_reads_like_the_clean_table(form):
    pd.testing.assert_frame_equal(read(SAME[form]).frame, pd.DataFrame(CLEAN))


@pytest.mark.parametrize("above", ["", "Birds\n", "Birds,,\n\n"])
def test_a_table_with_no_header_loses_no_row(above):
    assert list(cells(above + BODY).values()) == list(CLEAN.values())


def test_a_sparse_first_row_is_data():
    assert len(read(",,a\n" + BODY).frame) == 5
    assert len(read(HEADER + ",,a\n" + BODY).frame) == 5


def test_decimal_commas_with_no_header_are_not_separators():
    assert cells("1,5;2,5\n3,5;4,5\n") == {"column 1": [1.5, 3.5], "column 2": [2.5, 4.5]}
    assert cells("x\n1,5\n2,5\n") == {"x": [1.5, 2.5]}
    assert cells("# Scan 1\nx,y\n1,0.5\n2,0.7\n") == {"x": [1, 2], "y": [0.5, 0.7]}


def test_words_alone_have_a_header_only_if_it_does_not_recur():
    votes = "y,n,left\nn,y,right\ny,y,left\nn,n,right\n"
    assert read(votes).frame.shape == (4, 3)
    assert list(cells("x,y,party\n" + votes)) == ["x", "y", "party"]


@pytest.mark.parametrize("names", ["400,402,404,406,408", "0,1,2,3,4", "9.5,8.5,7.5,6.5,5.5"])
def test_numbers_in_order_name_the_columns(names):
    assert list(cells(f"{names}\n3,1,4,1,5\n9,2,6,5,3\n")) == names.split(",")


def test_numbers_far_from_their_columns_name_them():
    assert list(cells("2019,2020,kind\n" + BODY)) == ["2019", "2020", "kind"]


def test_a_first_row_that_could_be_either_is_asked_about():
    with pytest.raises(AmbiguousTableError, match="header_line") as raised:
        read("3,20,kind\n" + BODY * 3)
    shapes = [
        import_text("3,20,kind\n" + BODY * 3, o).frame.shape for o in raised.value.readings.values()
    ]
    assert shapes == [(12, 3), (13, 3)]


def test_the_header_line_can_be_given():
    assert cells("a,b,c\n" + TEXT, header_line=2) == CLEAN
    assert len(read(TEXT, header_line="none").frame) == 5


def test_row_names_from_r_get_a_column():
    assert cells('"x" "y"\n"1" 5 "a b"\n"2" 6 "c"\n') == {
        "column 1": [1, 2],
        "x": [5, 6],
        "y": ["a b", "c"],
    }


def test_repeated_and_missing_names_are_made_unique():
    imported = read("x,x,,x (2)\n1,2,3,4\n")
    assert imported.frame.to_dict("list") == {"x": [1], "x (3)": [2], "column 3": [3], "x (2)": [4]}
    assert "“x”" in imported.notes[0]


def test_quotes_hold_separators_and_line_breaks_and_may_be_inches():
    text = 'name,n\n"a, ""b""\nc",1\n5" disk,2\n"d",3\n'
    assert cells(text)["name"] == ['a, "b"\nc', '5" disk', "d"]


def test_a_class_called_total_keeps_its_last_row():
    assert len(read("kind,n\nTotal,1\nPartial,2\nTotal,3\n").frame) == 3


def test_the_summary_says_what_was_read_skipped_and_filled():
    assert read("Birds\nx;;y\n1,5;;a\n\nNA;;b\n").summary == (
        "Read 2 rows and 2 columns (separated by semicolons, decimal commas); skipped 1 line "
        "above the table, 1 empty row, 1 empty column; 1 missing cell (such as “NA”), "
        "which in features is filled from the training rows."
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        (HEADER, "no row of data"),
        (TEXT + "5.5,3\n" + BODY, "Line 6 has 2 cells, but the header has 3"),
        (TEXT + "5.5", "Line 6 has 1 cell"),
        (HEADER + "5.5,3\n" + BODY, "Line 2 has 2 cells"),
        (HEADER + "5,5,3,a\n" + BODY, "Line 2 has 4 cells"),
        (TEXT + "\n5,5,3,a\n", "Line 7 has 4 cells"),
        ("5.5,3\n" + BODY, "Line 1 has 2 cells"),
        (TEXT.replace("\n", ",\n") + "5.5,a,\n", "Line 6 has 2 cells"),
        ('a,b\n"x\ny",1\nz,2\nw\nv,3\n', "Line 5 has 1 cell"),
        (TEXT + '1,2,"a\n' + BODY, "quote opens on line 6"),
        (TEXT + '1,2,"a\n1,2,"b"\n', "quote opens on line 6"),
        (TEXT + "inf,2,a\n", "“length” has an infinite value on line 6"),
        (TEXT + "1,1e999,a\n", "“mass” has an infinite value on line 6"),
    ],
)
def test_bad_input_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_lines_are_counted_across_chunks_and_line_breaks_in_cells(small_chunks):
    rows = ['1.5,"two\nlines",x\n'] * 600
    assert set(read("a,b,c\n" + "".join(rows)).frame["b"]) == {"two\nlines"}
    rows[500] = "1.5,x\n"
    with pytest.raises(InputError, match="Line 1002 has 2 cells"):
        read("a,b,c\n" + "".join(rows))


@pytest.mark.parametrize(
    "options",
    [
        {"separator": "ab"},
        {"decimal": ";"},
        {"encoding": "klingon"},
        {"encoding": "hex"},
        {"header_line": 0},
        {"header_line": 99},
        {"types": {"mass": "date"}},
        {"types": {"weight": "text"}},
    ],
)
def test_a_wrong_option_is_refused(options):
    with pytest.raises(InputError):
        read(TEXT, **options)


def test_a_first_row_of_results_below_the_detection_limit_is_no_row_of_units():
    rows = "".join(f"s{row},{row}.5,{row}.25,{'ab'[row % 2]}\n" for row in range(1, 30))
    assert cells(f"id,lead,zinc,kind\ns0,<LOD,<LOD,a\n{rows}")["id"][:2] == ["s0", "s1"]
    assert cells(f"id,lead,zinc,kind\n,mg/l,mg/l,\n{rows}")["id"][:2] == ["s1", "s2"]
