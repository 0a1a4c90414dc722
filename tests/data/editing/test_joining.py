import numpy as np
import pandas as pd
import pytest

from svm_desktop.contracts.errors import InputError
from svm_desktop.data.editing.joining import make_join, suggest_keys
from svm_desktop.data.editing.replaying import replay

TABLE = pd.DataFrame({"sample": ["s1", "s2", "s2", "s3", "s4", None], "x": np.arange(6.0)})


def test_cells_are_those_of_a_left_merge_whatever_the_order():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"id": random.integers(0, 60, 200), "x": random.normal(size=200)})
    other = pd.DataFrame({"ID": random.permutation(50), "dose": random.normal(size=50)})
    joined = replay([make_join(table, other, "doses.csv")], table)
    expected = table.merge(other, how="left", left_on="id", right_on="ID").drop(columns="ID")
    pd.testing.assert_frame_equal(joined, expected)


def test_unmatched_and_repeated_ids_are_listed_and_a_conflict_is_never_guessed():
    other = pd.DataFrame({"name": [" s1", "s1", "s2", "s3", "s3", "s9", None], "y": [*"aabcdef"]})
    join = make_join(TABLE, other, "sheet.csv")
    assert replay([join], TABLE)["y"].fillna("").tolist() == ["a", "b", "b", "", "", ""]
    match = join.match(TABLE)
    lists = (match.unmatched, match.conflicting, match.repeated, match.unused)
    assert (match.matched, lists) == (3, (("s4",), ("s3",), ("s2",), ("s9",)))
    assert [ids for _, ids in match.findings("sheet.csv")] == list(lists)


def test_text_ids_match_numbers_by_value_but_not_other_text():
    other = pd.DataFrame({"id": ["007", "8", "x"], "y": [1.0, 2.0, 3.0]})
    numbers, words = pd.DataFrame({"id": [8, 7]}), pd.DataFrame({"id": ["8", "7"]})
    assert replay([make_join(numbers, other, "f")], numbers)["y"].tolist() == [2, 1]
    assert make_join(words, other, "f").match(words).unmatched == ("7",)


def test_a_shared_column_is_dropped_if_it_agrees_and_renamed_if_not():
    table = pd.DataFrame({"id": [*"abc"], "age": [1, 2, 3], "site": [*"xyz"]})
    other = pd.DataFrame({"id": [*"cba"], "age": [3.0, 2.0, 1.0], "site": [*"xxx"]})
    assert make_join(table, other, "f.csv").added == ("site (f.csv)",)


def test_new_rows_keep_a_joined_column_that_they_bring():
    join = make_join(TABLE, pd.DataFrame({"sample": ["s1", "s2"], "y": [1.0, 2.0]}), "f")
    assert replay([join], pd.DataFrame({"sample": ["s1"], "y": [9.0]}))["y"].tolist() == [9]


def test_whole_numbers_under_different_names_are_not_taken_for_ids():
    with pytest.raises(InputError, match="need the same name"):
        suggest_keys(pd.DataFrame({"age": range(20)}), pd.DataFrame({"no": range(20)}), "f")


def test_a_join_with_no_match_shows_ids_of_both_sides():
    join = make_join(TABLE, pd.DataFrame({"id": ["S-1"], "y": [1]}), "f.csv", ("sample", "id"))
    with pytest.raises(InputError, match=r"No id matches.*“s1”.*“f.csv” has “S-1”"):
        join.check(TABLE)
