import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.contracts.errors import InputError
from svm_desktop.data.splits import (
    METHODS,
    CannotSplitError,
    Validation,
    k_fold,
    split_rows,
    stratified_sample,
)


def rows_of(labels, groups=None):
    return make_dataset(np.arange(len(labels))[:, None], labels, groups)


def sized(*sizes, groups=None):
    return rows_of(np.repeat(list("abcdef")[: len(sizes)], sizes), groups)


def held_out_parts(split):
    return [fold.test.tolist() for fold in split]


def test_each_row_is_tested_once_and_classes_spread_evenly():
    data = sized(52, 31, 7)
    split = k_fold(data, 5, seed=0)
    assert sorted(np.concatenate(held_out_parts(split))) == list(range(90))
    counts = np.array([np.bincount(data.target[fold.test]) for fold in split])
    assert np.ptp(counts, axis=0).max() == 1
    assert counts.sum(axis=1).tolist() == [18] * 5
    assert (split.title, split.note) == ("5-fold cross-validation", "")


def test_the_seed_decides_the_folds_and_repeats_differ():
    data = sized(30, 30)
    assert held_out_parts(k_fold(data, 3, 7)) == held_out_parts(k_fold(data, 3, 7))
    assert held_out_parts(k_fold(data, 3, 7)) != held_out_parts(k_fold(data, 3, 8))
    repeated = held_out_parts(split_rows(data, Validation(folds=3, repeats=2), 7))
    assert len(repeated) == 6
    assert repeated[:3] != repeated[3:]


def test_hold_out_takes_its_share_of_each_class():
    data = sized(80, 20)
    (fold,) = split_rows(data, Validation("holdout", share=0.3), 0)
    assert np.bincount(data.target[fold.test]).tolist() == [24, 6]


def test_leave_one_out_leaves_out_a_group_where_there_are_groups():
    split = split_rows(sized(4, 4, groups=np.arange(8) // 2), Validation("loo"), 0)
    assert held_out_parts(split) == [[0, 1], [2, 3], [4, 5], [6, 7]]
    assert split.title == "leaving one group out"


def test_grouped_folds_are_stratified():
    data = sized(100, 50, groups=np.arange(150) // 5)
    for fold in k_fold(data, 5, 3):
        assert np.bincount(data.target[fold.test]).tolist() == [20, 10]


@pytest.mark.parametrize(
    ("data", "folds", "said"),
    [
        (sized(20, 20, 1), 5, "“c” has only one row"),
        (sized(2, 2, 2), 2, "2 folds, not 5"),
        (sized(20, 3), 5, "“b” has fewer rows than the 5 folds"),
        (rows_of(list("ab") * 9, np.arange(18) // 6), 3, "more than 3 groups"),
        (sized(20, 20, 4, groups=np.arange(44) // 4), 5, "“c” has only one group"),
    ],
)
def test_folds_adapt_and_say_how(data, folds, said):
    split = k_fold(data, 5, 0)
    assert len(split) == folds
    assert said in split.note


@pytest.mark.parametrize(
    ("data", "validation", "said"),
    [
        (sized(20, 1), Validation(), "“b” has only one row"),
        (sized(5, 5, groups=[0] * 10), Validation(), "one group"),
        (sized(5, 5, groups=[0] * 5 + [1] * 5), Validation(), "each have only one group"),
        (sized(1500, 1500), Validation("loo"), "limit of 2,000"),
    ],
)
def test_a_split_that_cannot_be_made_names_the_cause(data, validation, said):
    with pytest.raises(CannotSplitError, match=said):
        split_rows(data, validation, 0)


@pytest.mark.parametrize(
    "fields", [{"folds": 1}, {"folds": 2.5}, {"repeats": 0}, {"share": 1}, {"method": "bootstrap"}]
)
def test_a_bad_validation_is_refused(fields):
    with pytest.raises(InputError, match="must"):
        Validation(**fields)


@given(
    st.lists(st.tuples(st.sampled_from([*"aabbc", None]), st.integers(0, 9)), min_size=8),
    st.sampled_from(list(METHODS)),
    st.booleans(),
)
def test_no_split_divides_a_group_or_leaves_a_class_untrained(rows, method, grouped):
    labels, groups = zip(*rows, strict=True)
    data = rows_of(list(labels), groups if grouped else None)
    try:
        split = split_rows(data, Validation(method), 0)
    except CannotSplitError:
        return
    assert len(split) == len(list(split)) > 0
    for train, test in split:
        assert sorted([*train, *test]) == data.labelled.tolist()
        assert set(data.target[train]) == set(range(len(data.classes)))
        assert not grouped or not set(data.groups[train]) & set(data.groups[test])


def test_a_sample_keeps_proportions_rare_classes_and_groups():
    data = sized(1600, 400, 12, groups=np.arange(2012) // 2)
    rows = stratified_sample(data, 503, 0)
    assert np.bincount(data.target[rows]).tolist() == [400, 100, 12]
    assert set(np.unique(data.groups[rows], return_counts=True)[1]) == {2}
