import argparse

import pandas as pd
import pytest

from svm_desktop.cli import reading
from tests.data.reading.misread_files import table, text


def flags(*words):
    parser = argparse.ArgumentParser()
    reading.add_reading(parser)
    return parser.parse_args(words)


def test_every_flag_reaches_the_reader(tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes("a:b:c:d\nx:код:n:kind\n1,234:12:007:NA\n".encode("cp1251"))
    arguments = flags(
        *("--separator", ":", "--decimal", "comma", "--encoding", "cp1251", "--header-line", "2"),
        *("--text", "код", "--number", "n", "--keep-word", "NA"),
    )
    frame = reading.read_file(path, arguments).frame
    assert frame.to_dict("list") == {"x": [1.234], "код": ["12"], "n": [7], "kind": ["NA"]}


def test_lookalikes_merge_only_when_asked():
    labels = pd.Series(["a", "a", "A"])
    with pytest.warns(UserWarning, match="“A” differs from “a”.*--merge-labels"):
        assert reading.training_labels(labels, flags()).tolist() == ["a", "a", "A"]
    assert reading.training_labels(labels, flags("--merge-labels")).tolist() == ["a"] * 3


def test_test_labels_that_training_never_saw_are_named():
    labels = pd.Series([">50K.", "other"])
    with pytest.warns(UserWarning, match="never saw “>50K.” and “other”.*--merge-labels"):
        assert reading.batch_labels(labels, [">50K"], flags()).equals(labels)
    with pytest.warns(UserWarning, match="never saw “other”, so"):
        merged = reading.batch_labels(labels, [">50K"], flags("--merge-labels"))
    assert merged.tolist() == [">50K", "other"]


def test_codes_turning_and_skipping_have_flags(tmp_path):
    (tmp_path / "a.csv").write_text("id,p,q\nx,-999,1\nstray\ny,2,gone\n")
    arguments = flags("--missing", "-999", "--missing", "gone", "--transpose", "--skip-bad-lines")
    with pytest.warns(UserWarning, match="Skipped line 3"):
        frame = reading.read_file(tmp_path / "a.csv", arguments).frame
    assert frame.fillna(0).to_dict("list") == {"id": ["p", "q"], "x": [0, 1], "y": [2, 0]}


def test_a_named_label_keeps_its_spellings_apart(tmp_path):
    (tmp_path / "a.csv").write_text(text(table(grade=["1", "1.0", "2"])))
    arguments = flags()
    arguments.label = "grade"
    assert set(reading.read_file(tmp_path / "a.csv", arguments).frame["grade"]) == {"1", "1.0", "2"}
