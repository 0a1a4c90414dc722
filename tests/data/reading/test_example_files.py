import pandas as pd
import pytest

from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.data.reading import import_table
from tests.data.reading.example_files import example_file

PLAIN = "spam dna satellite letter shuttle digits collagen_ftir vowel penguins penguins_raw"
SAMPLES = "iris wine breast_cancer penguins"
AS_SAVED = "bom empty-rows german-excel na-words sep-line spaces title-rows"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        *((f"{name}.csv", {}) for name in PLAIN.split()),
        *((f"samples/{name}.csv", {}) for name in SAMPLES.split()),
        ("generated/quoted.csv", {"sep": ";"}),
        ("titanic/train.csv", {}),
        ("uci/bank.csv", {"sep": ";"}),
        ("uci/winequality-red.csv", {"sep": ";"}),
    ],
)
def test_a_file_reads_as_in_pandas_with_the_right_options(tmp_path, name, arguments):
    path = example_file(name, tmp_path)
    expected = pd.read_csv(path, **arguments)
    expected = expected.apply(lambda cells: cells.str.strip() if cells.dtype == "str" else cells)
    imported = import_table(path)
    pd.testing.assert_frame_equal(imported.frame, expected, check_exact=True)
    assert imported.notes == ()


@pytest.mark.parametrize(
    "name", [*(f"{name}.csv" for name in AS_SAVED.split()), "unicode-text.txt"]
)
@pytest.mark.parametrize("source", ["generated", "as-saved"])
def test_a_file_as_saved_reads_like_the_clean_one(tmp_path, source, name):
    clean = pd.read_csv(example_file(f"{source}/clean.csv", tmp_path))
    path = example_file(f"{source}/{name}", tmp_path)
    pd.testing.assert_frame_equal(import_table(path).frame, clean)


@pytest.mark.parametrize(
    "name",
    [
        *("uci/adult.data", "libsvm/a9a.t", "arff/credit-g.arff"),
        *("generated/census.data", "generated/wide.libsvm", "generated/long.arff"),
    ],
)
def test_reading_reports_its_progress_and_stops_when_cancelled(tmp_path, name):
    path, seen = example_file(name, tmp_path), []
    import_table(path, progress=Progress(lambda done, _: seen.append(done)))
    assert seen == sorted(seen)
    assert len(set(seen)) > 2

    late = Progress(lambda done, _: late.cancel() if done > 0.1 else None)
    with pytest.raises(Cancelled):
        import_table(path, progress=late)
