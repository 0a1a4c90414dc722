import pytest

from svm_desktop.contracts.wording import format_percent, format_proportion, label_texts


@pytest.mark.parametrize(
    ("part", "whole", "percent", "proportion"),
    [
        (240, 268, "89.6", "0.896"),
        (213, 214, "99.5", "0.995"),
        (99_999, 100_000, "99.9", "0.999"),
        (1, 100_000, "0.1", "0.001"),
        (7, 7, "100.0", "1.000"),
        (0, 7, "0.0", "0.000"),
    ],
)
def test_only_all_and_none_reach_the_ends(part, whole, percent, proportion):
    assert format_percent(part / whole) == f"{percent}\N{NO-BREAK SPACE}%"
    assert format_proportion(part / whole) == proportion


def test_labels_are_rounded_until_two_would_read_alike():
    assert label_texts([0.1 + 0.2, 1 / 3, 2.0, 7, "0.10"]) == [
        *("0.3", "0.333333", "2", "7", "0.10")
    ]
    assert label_texts([1.00000011, 1.00000021]) == ["1.0000001", "1.0000002"]
    assert label_texts([0.3, 0.1 + 0.2]) == ["0.3", "0.30000000000000004"]
