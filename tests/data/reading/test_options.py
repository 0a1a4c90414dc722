"""Missing codes, turned tables, irregular lines and headers of several rows, also in batches."""

import numpy as np
import pandas as pd
import pytest

from svm_desktop.contracts.errors import InputError
from svm_desktop.data.reading import ReadOptions, TrainingSchema, import_table, import_text
from svm_desktop.data.reading.irregular import IrregularLinesError
from svm_desktop.data.roles import describe_lacking_role, suggest_roles
from svm_desktop.data.samples import SAMPLES, sample_table
from tests.data.reading.misread_files import ARFF, cells, table, text, workbook
from tests.data.reading.saved_files import save_workbook

NAN = float("nan")
BODY = text(table(12, names=list("abcd")), header=False)


def read(content, **options):
    return import_text(content, ReadOptions(**options))


def as_batch(training, content, given=None):
    roles = suggest_roles(training.frame, training.label)
    schema = TrainingSchema(training.frame, roles.label, roles.features, training.given)
    return import_text(content, schema.batch_options(given))


def turned(frame, **arguments):
    return frame.T.to_csv(header=False, lineterminator="\n", **arguments)


def test_a_missing_code_matches_however_it_is_written_and_in_any_format():
    content = "x;y;kind\n-999,0;refused;a\n1,5;2;-999\n-999;refused;refused\n2,5;3;b\n"
    imported = read(content, missing=(-999, "refused"))
    expected = {"x": [NAN, 1.5, NAN, 2.5], "y": [NAN, 2, NAN, 3], "kind": ["a", NAN, NAN, "b"]}
    pd.testing.assert_frame_equal(imported.frame, pd.DataFrame(expected))
    assert imported.notes == ()
    assert read(ARFF + "99,1,x\n", missing=(99,)).frame["a"].isna().all()
    assert read("1 1:99 2:1\n", missing=(99,)).frame["x1"].isna().all()


def test_a_batch_inherits_the_codes_and_its_own_options_add_to_them_or_take_them_back():
    training = read(text(table(kind=["u", "v"])), missing=(-999, "gone"), skip_bad_lines=True)
    content = "a,b,kind\n-999,77,gone\nstray\n"
    assert as_batch(training, content).frame.iloc[0].isna().tolist() == [True, False, True]
    given = ReadOptions(missing=(77,), keep_words=("gone",))
    assert as_batch(training, content, given).frame.iloc[0].isna().tolist() == [True, True, False]


def test_a_batch_falls_back_on_the_encoding_of_training(tmp_path):
    frame = table(names=("длина", "вес"))
    schema = TrainingSchema(frame, "class", ("длина", "вес"), ReadOptions(encoding="cp1251"))
    for encoding in ("cp1251", "utf-8"):
        (tmp_path / "a.csv").write_bytes(text(frame).encode(encoding))
        assert import_table(tmp_path / "a.csv", schema.batch_options()).frame.equals(frame)


def test_a_feature_whose_every_value_is_new_is_pointed_out():
    training, new = read(text(table(sex=["f", "f", "m"]))), text(table(sex=["F", "M"]))
    assert "No value in “sex” occurs" in as_batch(training, new).notes[0]


@pytest.mark.parametrize("form", [{}, {"sep": "\t"}, {"sep": ";", "quoting": 1}], ids=str)
@pytest.mark.parametrize("name", ["penguins", "wine"])
def test_a_turned_table_reads_like_the_original(small_chunks, name, form):
    frame = sample_table(name).iloc[::3].reset_index(drop=True).replace("Adelie", 'a, "b"\nc')
    content = "A title\n\n" + turned(frame, **form)
    pd.testing.assert_frame_equal(read(content, transpose=True).frame, frame, check_dtype=False)


def test_a_sheet_is_turned_too(tmp_path):
    frame = table(names=("a", "b", "mean")).assign(a=lambda t: (t["a"] + 0.001).round(3))
    rows = [list(row) for row in zip(*cells(frame[["class", "a", "b", "mean"]]), strict=True)]
    found = import_table(
        save_workbook(tmp_path / "a.xlsx", {"A": rows}), ReadOptions(transpose=True)
    )
    pd.testing.assert_frame_equal(found.frame, frame, check_like=True)


@pytest.mark.parametrize("corner", ["gene,", ",", ""])
def test_the_samples_names_get_a_column_and_a_note_names_the_files_column(corner):
    rows = "".join(f"g{at},{at}.5,2.5,{at}.25,4.5\n" for at in range(5)) + "g5,1,oops,2,3\n"
    content = corner + "S1,S2,S3,S4\n" + rows
    assert read(content).offer_transpose
    imported = read(content, transpose=True)
    assert imported.frame["sample"].tolist() == ["S1", "S2", "S3", "S4"]
    assert "the file's column 3 has “oops”" in imported.notes[0]


@pytest.mark.parametrize("name", SAMPLES)
def test_an_ordinary_table_is_not_taken_for_a_turned_one(name):
    frame = sample_table(name).iloc[:, :50]
    for each in (frame, frame.drop(columns=SAMPLES[name].label)):
        assert not read(text(each)).offer_transpose


@pytest.mark.parametrize("given", [None, ReadOptions(transpose=True)])
def test_a_batch_shows_by_its_names_which_way_round_it_is(given):
    frame = table(names=list("abcd"))[["class", *"abcd"]]
    training = read(turned(frame), transpose=True)
    for content in (text(frame), turned(frame)):
        assert as_batch(training, content, given).frame.equals(frame)
    assert as_batch(training, "1,2,3,4\n").frame.shape == (1, 4)


def test_a_turned_batch_of_an_ordinary_table_is_only_offered():
    frame = table(names=list("abcd"))
    new = frame.assign(id=[f"S{at}" for at in range(40)])[["id", *"abcd"]]
    assert as_batch(read(text(frame)), turned(new)).offer_transpose


def test_a_format_with_a_sample_on_each_line_is_not_turned():
    with pytest.raises(InputError, match="cannot be turned"):
        read(ARFF + "1,2,x\n", transpose=True)


def test_irregular_lines_are_all_counted_and_are_skipped_or_padded(small_chunks):
    lines = text(table(900)).splitlines()
    lines[5], lines[400], lines[899] = "1.5,2.5", "1,2,3,low", "7.5"
    content = "\n".join(lines)
    with pytest.raises(IrregularLinesError, match="lines 6, 401 and 900 do not fit") as raised:
        read(content)
    assert [each.text for each in raised.value.lines.first] == ["1.5,2.5", "1,2,3,low", "7.5"]
    skipped = read(content, skip_bad_lines=True)
    assert skipped.frame.equals(table(900).drop([4, 399, 898]).reset_index(drop=True))
    assert skipped.lines[3:5].tolist() == [5, 7]
    with pytest.raises(InputError, match="Line 401 has 4 cells"):
        read(content, pad_short_lines=True)
    padded = read(content, pad_short_lines=True, skip_bad_lines=True)
    np.testing.assert_equal(padded.frame.iloc[4].tolist(), [1.5, 2.5, NAN])
    assert [note.split()[0] for note in padded.notes] == ["Skipped", "Cells"]


def test_many_short_lines_are_not_padded_where_a_cell_may_have_moved():
    lacking_the_last_word = text(table()).replace(",low", "")
    shifted = "a,b,class\n" + "1.5,2.5,high\n3.5,low\n" * 9
    assert len(read(lacking_the_last_word).frame) == 40
    with pytest.raises(IrregularLinesError):
        read(shifted)


@pytest.mark.parametrize(
    ("header", "options", "names"),
    [
        ("Leaf,,Stem,,\nl,w,l,w,class", {}, "Leaf l,Leaf w,Stem l,Stem w,class"),
        ("Leaf,,Stem,,class\n1,2,1,2,", {}, "Leaf 1,Leaf 2,Stem 1,Stem 2,class"),
        ("A,A,B,B,class\nx,y,x,y,", {}, "A x,A y,B x,B y,class"),
        ("Leaf,,Stem,,\nl,w,h,d,class", {}, "l,w,h,d,class"),
        ("Leaf,,Stem,,\nl,w,h,d,class", {"header_line": 1, "header_rows": 2}, None),
        ("a,b,c,d,class\nmm,mm,g,g,", {"header_rows": 2}, "a mm,b mm,c g,d g,class"),
        ("a,b,c,d,class\nA,B,C,D,Kind", {"header_line": 2}, "A,B,C,D,Kind"),
    ],
)
def test_header_rows_are_joined_or_chosen_and_a_batch_gets_the_same_names(header, options, names):
    content = f"{header}\n{BODY}"
    training = read(content, **options)
    assert ",".join(training.frame) == (names or "Leaf l,Leaf w,Stem h,d,class")
    assert len(training.frame) == 12
    for again in (content, text(training.frame)):
        assert as_batch(training, again).frame.equals(training.frame)


@pytest.mark.parametrize(
    "header",
    [
        "a,b,c,d,e\nc,c,d,continuous,low high\nmeta,ignore,class,,",
        "mC#a,iC#b,cD#c,C#d,e",
    ],
)
def test_oranges_header_gives_types_the_class_and_what_is_no_feature(header):
    rows = table(names=("a", "b"), c=[0, 1, 1], d=[1.5, 2.5])
    imported = read(f"{header}\n{text(rows, header=False)}")
    roles = suggest_roles(imported.frame, imported.label, imported.left_out)
    assert (roles.label, roles.features) == ("c", ("d", "e"))
    assert imported.frame["c"].tolist()[:2] == ["0", "1"]


def test_pandas_two_levels_of_names_and_its_index_are_read():
    frame = table(names=list("abcd")).drop(columns="class").rename(index="s{}".format)
    frame.columns = pd.MultiIndex.from_product([["Leaf", "Stem"], ["l", "w"]])
    found = read(frame.rename_axis("id").to_csv()).frame
    assert list(found)[1:] == ["Leaf l", "Leaf w", "Stem l", "Stem w"]
    np.testing.assert_array_equal(found.iloc[:, 1:], frame)


def test_rows_of_single_letters_are_no_header_of_oranges():
    assert len(read("x,y\nd,c\nm,i\nc,d\nd,d\n").frame) == 4


def test_a_merged_title_stays_a_title(tmp_path):
    workbook([[None, "Trees"], *([None, *row] for row in cells(table()))], ["B1:D1"])(
        tmp_path / "a.xlsx"
    )
    assert import_table(tmp_path / "a.xlsx").frame.equals(table())


def test_a_last_row_called_sd_is_dropped_only_if_it_is_a_deviation():
    states = table(8, (0, 1), state=["AK", "AL", "AZ", "CA", "NY", "OH", "RI", "SD"])
    assert read(text(states)).frame.equals(states)
    rest = states.iloc[:-1]
    a, b, label = rest[["a", "b", "class"]].std().round(2)
    assert read(f"{text(rest)}{a},{b},SD,{label}\n").frame.equals(rest)


def test_a_stray_word_never_turns_a_scale_into_text_silently():
    scale = [1, 2, 3, 4, 5] * 4
    coded = read(text(table(23, q=[*scale, ".a", ".a", ".b"])))
    np.testing.assert_equal(coded.frame["q"].tolist(), [*scale, NAN, NAN, NAN])
    assert "line 22 has “dk”" in read(text(table(22, q=[*scale, "dk", "dk"]))).notes[0]


def test_values_beyond_a_limit_are_numbers_only_among_measurements():
    ages = read(text(table(22, age=[*range(30, 50), "65+", ">70"])))
    assert ages.frame["age"].tolist()[-2:] == [65, 70]
    assert read(text(table(4, x=[1.5, 2.5, 3.5, "<LOD"]))).frame["x"].iloc[-1] == 0
    for words in (["<18", "18-64", "65+"], ["(1)", "(2)"], ["<0.5", "0.5", ">0.5"]):
        assert set(read(text(table(x=words))).frame["x"]) == set(words)


def test_two_spellings_stay_apart_in_the_label_even_far_down(small_chunks):
    labels = ["1"] * 400 + ["2"] * 400 + ["2.1", "2.10"]
    assert read(text(table(802, labels))).frame["class"].tolist() == labels


def test_two_spellings_in_a_feature_are_one_number_unless_both_recur():
    assert read(text(table(dose=["1", "1.0", "2"]))).frame["dose"].dtype == float
    once = read(text(table(dose=["0.50"] + ["0.5", "1.5"] * 20)))
    assert once.frame["dose"].dtype == float and "one number" in once.notes[0]
    assert read(text(table(dose=["0.5", "0.50"]))).frame["dose"].dtype == "str"


def test_none_is_a_value_even_where_it_is_missing_among_numbers():
    imported = read(text(table(x=[1.5, 2.5, "None"], sex=["f", "m", "None", "f"])))
    assert imported.frame["x"].dtype == float and "None" in set(imported.frame["sex"])
    fix = imported.fixes[imported.notes[0]]
    assert import_text(text(table(sex=["f", "None"])), fix.options).frame["sex"].isna().sum() == 20


def test_a_table_with_no_label_or_no_feature_says_what_was_left_out():
    frame = table(day=["2024-01-02", "2024-01-03"], id=[f"p{at}" for at in range(40)])

    def why(*names):
        part = frame[list(names)]
        return describe_lacking_role(part, suggest_roles(part), "a.xlsx", "One", ["One", "Two"])

    assert why("a", "class") is None
    assert why("id", "a", "b") == (
        "No column of the sheet “One” of “a.xlsx” (which also has “Two”) looks like a class: "
        "ruled out are “id” (id), “a” and “b” (measurements)"
    )
    assert why("id", "day", "class").endswith("“class”: left out are “id” (id), “day” (date)")
