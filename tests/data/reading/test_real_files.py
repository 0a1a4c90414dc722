import pandas as pd
import pytest

from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.data.reading import import_table
from tests.real_data import real_file

PLAIN = "spam dna satellite letter shuttle digits collagen_ftir vowel penguins penguins_raw"
AS_SAVED = "bom empty-rows german-excel na-words sep-line spaces title-rows"


@pytest.mark.parametrize(
    ("name", "how"),
    [
        *((f"{name}.csv", {}) for name in PLAIN.split()),
        ("titanic/train.csv", {}),
        ("uci/bank.csv", {"sep": ";"}),
        ("uci/winequality-red.csv", {"sep": ";"}),
    ],
)
def test_a_real_file_reads_as_in_pandas_with_the_right_options(name, arguments):
    expected = pd.read_csv(real_file(name), **arguments)
    expected = expected.apply(lambda cells: cells.str.strip() if cells.dtype == "str" else cells)
    imported = import_table(real_file(name))
    pd.testing.assert_frame_equal(imported.frame, expected, check_exact=True)
    assert imported.notes == ()


@pytest.mark.parametrize(
    "name", [*(f"{name}.csv" for name in AS_SAVED.split()), "unicode-text.txt"]
)
def test_a_file_as_saved_reads_like_the_clean_one(name):
    clean = pd.read_csv(real_file("as-saved/clean.csv"))
    pd.testing.assert_frame_equal(import_table(real_file(f"as-saved/{name}")).frame, clean)


@pytest.mark.parametrize("name", ["uci/adult.data", "libsvm/a9a.t", "arff/credit-g.arff"])
def test_reading_reports_its_progress_and_stops_when_cancelled(name):
    seen = []
    import_table(real_file(name), progress=Progress(lambda done, _: seen.append(done)))
    assert seen == sorted(seen)
    assert len(set(seen)) > 2

    late = Progress(lambda done, _: late.cancel() if done > 0.1 else None)
    with pytest.raises(Cancelled):
        import_table(real_file(name), progress=late)
