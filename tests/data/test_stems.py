import pandas as pd
import pytest

from svm_desktop.data.stems import id_stems


@pytest.mark.parametrize(
    ("ids", "stem"),
    [
        (["301_1", "301_2", "301_12"], "301"),
        (["301-1", "301.2", "301 3", "301/4", "301 (5)", "301#6"], "301"),
        (["301a", "301b", "301_C", "301-ii", "301-IV"], "301"),
        (["S12_rep1", "S12 Rep 2", "S12r3", "S12-R4", "S12_run5", "rep6_S12"], "S12"),
        (["leaf_7_1.csv", "leaf_7_2.csv"], "leaf_7"),
        (["S301", "S301_2", "S301_3"], "S301"),
        (["phon_R01_S01_1", "phon_R01_S01_2"], "phon_R01_S01"),
        (["oak1", "oak2"], "oak"),
        ([301.1, 301.2], "301"),
    ],
)
def test_usual_spellings(ids, stem):
    assert id_stems(pd.Series(ids)).tolist() == [stem] * len(ids)


def test_an_id_without_a_replicate_number_stays_whole_and_a_gap_stays_one():
    stems = id_stems(pd.Series(["301", "birch", None]))
    assert stems[:2].tolist() == ["301", "birch"] and pd.isna(stems[2])
