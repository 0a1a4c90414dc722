"""What cells become, and that nothing changes silently."""

import numpy as np
import pytest

import svm_desktop as svm
from svm_desktop.data.reading import AmbiguousTableError, ReadOptions, import_text

NAN = float("nan")
# Enough rows that the odd cell lies past the sample and past the first chunk.
MANY_ROWS = 700

pytestmark = pytest.mark.usefixtures("small_chunks")


def column(*cells, separator=";", **options):
    text = f"x{separator}kind\n" + "".join(f"{cell}{separator}a\n" for cell in cells)
    imported = import_text(text, ReadOptions(**options))
    return imported.frame["x"].tolist(), imported.notes


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "-2", ",5"], [1.5, -2, 0.5]),
        (["1,234.5", "12,345,678", "1,000"], [1234.5, 12345678, 1000]),
        (["1.234,5", "1.000", "2.003.004"], [1234.5, 1000, 2003004]),
        (["1 234,5", "2 003"], [1234.5, 2003]),
        (["1\u00a0234,5", "2\u202f003"], [1234.5, 2003]),
        (["1'234.5", "2’003"], [1234.5, 2003]),
        (["1,23,456.5", "7"], [123456.5, 7]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1,5E-03", "2e+05"], [0.0015, 200000]),
        (["−1.5", "＋３.５"], [-1.5, 3.5]),
        (["007.5", "012.25"], [7.5, 12.25]),
        (["1", "#DIV/0!", "n/a", "?", "-", "NULL", " ", "#WERT!", "2"], [1, *[NAN] * 7, 2]),
    ],
)
def test_numbers_as_people_write_them(cells, numbers):
    values, notes = column(*cells)
    np.testing.assert_array_equal(values, numbers)
    assert notes == ()


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12", "13"],
        ["12345678901234567890", "12345678901234567891"],
        ["01.02.2024", "03.04.2024"],
        ["1.2.3", "1.2.4"],
        ["True", "False"],
        ["+", "-"],
        ["Na", "K", "none"],
        ["1st", "2nd", "3rd"],
        ["1", "2", "3+", "3+"],
        ["10 mg", "20 mg"],
    ],
    ids=str,
)
def test_codes_and_categories_stay_as_written(cells):
    assert column(*cells)[0] == cells


@pytest.mark.parametrize(
    ("usual", "odd", "first", "last"),
    [
        ("12", "007", "12", "007"),
        ("12", "NA ", 12, NAN),
        ("12", "1,5", 12, 1.5),
        ("12", "1.5", 12, 1.5),
        ("1.5", "1,234", 1.5, 1234),
        ("1.234,5", "1.2.3", 1234.5, NAN),
        ("1.234,5", "1,5.234", 1234.5, NAN),
        ("1.234,5", "0.123", 1234.5, 0.123),
        ("12", "9007199254740993", "12", "9007199254740993"),
        ("", "word", NAN, "word"),
    ],
)
def test_an_odd_cell_far_down_is_read_as_one_near_the_top(usual, odd, first, last):
    for rows in (3, MANY_ROWS):
        values, _ = column(*[f"{usual:<6}"] * rows, odd)
        np.testing.assert_equal([values[0], values[-1]], [first, last])


@pytest.mark.parametrize("rows", [3, MANY_ROWS])
def test_a_lone_word_is_named_by_line_and_the_column_stays_numbers(rows):
    values, notes = column(*["123.25"] * rows, "broken", "2")
    np.testing.assert_array_equal(values[-3:], [123.25, NAN, 2])
    assert notes == (
        f"Column “x” holds numbers, but line {rows + 2} has “broken”; that cell counts as missing.",
    )


def test_a_lone_word_in_the_first_row_is_no_header():
    values, notes = column("broken", "1.5", "2.5", "3.5")
    np.testing.assert_array_equal(values, [NAN, 1.5, 2.5, 3.5])
    assert "line 2" in notes[0]


def test_a_unit_is_dropped_with_a_note():
    assert column("1.5 mm", "2 mm") == ([1.5, 2], ("Column “x” was read without its unit “mm”.",))
    assert column("12%", "15%")[0] == [12, 15]
    assert column('"$1,200.50"', "$0.5")[0] == [1200.5, 0.5]


@pytest.mark.parametrize(
    ("cell", "separator", "readings"),
    [
        ("1,234", ";", [1234, 1.234]),
        ('"1,234"', ",", [1234, 1.234]),
        ("1.234", "\t", [1.234, 1234]),
    ],
)
def test_a_mark_that_could_be_either_is_asked_about(cell, separator, readings):
    with pytest.raises(AmbiguousTableError, match=r"line 3, column “x”.*decimal") as raised:
        column("7", cell, separator=separator)
    decimals = [options.decimal for options in raised.value.readings.values()]
    assert [column("7", cell, separator=separator, decimal=d)[0][1] for d in decimals] == readings


def test_a_point_between_commas_needs_no_question():
    assert column("1.234", "2.345", separator=",")[0] == [1.234, 2.345]


def test_another_column_settles_the_mark():
    assert import_text("a;b\n1,234;0,5\n").frame["a"].tolist() == [1.234]
    assert import_text("a;b\n1,234;0.5\n").frame["a"].tolist() == [1234]
    with pytest.raises(AmbiguousTableError):
        import_text("a;b;c\n1,234;0.5;0,5\n")


def test_a_class_called_na_is_pointed_out_and_can_be_kept():
    values, notes = column("EU", "NA", "null")
    np.testing.assert_equal(values, ["EU", NAN, NAN])
    assert [note.split()[0] for note in notes] == ["“NA”", "“null”"]
    assert column("EU", "NA", "null", keep_words=("NA", "null")) == (["EU", "NA", "null"], ())


def test_a_kept_word_is_still_missing_among_measurements():
    np.testing.assert_equal(column("1.5", "NA", keep_words=("NA",))[0], [1.5, NAN])
    assert column("1", "2", "NA", keep_words=("NA",))[0] == ["1", "2", "NA"]


def test_types_can_be_given():
    assert column("1.50", "2", types={"x": "text"})[0] == ["1.50", "2"]
    assert column("007", "010", types={"x": "number"})[0] == [7, 10]


def test_accents_are_composed():
    assert column("e\u0301", "é")[0] == ["é", "é"]


def test_read_table_warns_of_what_it_changed(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,a\n2,b\noops,a\n4,b\n")
    with pytest.warns(UserWarning, match="line 4 has “oops”"):
        svm.read_table(tmp_path / "a.csv")


@pytest.mark.parametrize("odd", ["7.000", "oops"])
def test_decimal_commas_beside_it_settle_a_grouped_number_between_commas(odd):
    rows = "".join(f'"{row},5",{row}.250,a\n' for row in range(1, 30))
    frame = import_text(f'x,mass,kind\n{rows}"1,5",{odd},b\n').frame
    assert frame["mass"].tolist()[:2] == [1250, 2250]


def test_a_minus_may_stand_before_a_currency_sign():
    assert column("$1,200.50", "-$0.25", "$-3.10", "-$2,000.00")[0] == [1200.5, -0.25, -3.1, -2000]


def test_a_cell_without_its_columns_unit_is_pointed_out():
    assert "line 4 has “0.3”" in column("12.5%", "40%", "0.3", "7%")[1][0]
    assert "line" not in column("12.5%", "40%", "7%")[1][0]


@pytest.mark.parametrize("words", [["none", "unknown"], ["ND", "nil"]])
def test_words_that_are_missing_among_numbers_are_categories_on_their_own(words):
    assert column(*words * 5) == (words * 5, ())
    assert column(*words, 1.5, 2.5)[0] == pytest.approx([NAN, NAN, 1.5, 2.5], nan_ok=True)


def test_one_leading_zero_that_turns_numbers_into_text_is_pointed_out():
    values, notes = column(*range(10, 50), "07")
    assert values[-2:] == ["49", "07"] and "line 42 has “07”" in notes[0]
    assert column(*(f"{number:03}" for number in range(40)))[1] == ()
