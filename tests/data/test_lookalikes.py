import pandas as pd

from svm_desktop.data import lookalikes


def test_rarer_spellings_merge_into_the_commonest():
    labels = pd.Series(["Yes", "yes", "yes", "yes.", "no", None])
    merges = lookalikes.find_lookalikes(labels)
    assert merges == {"Yes": "yes", "yes.": "yes"}
    assert lookalikes.merge_labels(labels, merges).value_counts().to_dict() == {"yes": 4, "no": 1}
    assert lookalikes.describe_lookalikes(merges) == (
        "“Yes” and “yes.” differ from “yes” only by case or a final dot."
    )


def test_numbers_have_no_lookalikes():
    assert lookalikes.find_lookalikes(pd.Series([1, 2, 2])) == {}


def test_a_test_label_matches_only_one_class():
    labels = pd.Series(["hid", "hId.", "HID", "HAD", "hod", None])
    classes = ["hid", "hId", "had"]
    assert lookalikes.match_lookalikes(labels, classes) == {"hId.": "hId", "HAD": "had"}
    assert lookalikes.unseen_labels(labels, classes) == ["hId.", "HID", "HAD", "hod"]
