import pandas as pd
import pytest
from scipy import sparse

from svm_desktop.cli import main
from tests.sparse_cases import TEXT, WORDS, reviews, sparse_rows, write_libsvm

X, Y = sparse_rows()


@pytest.fixture
def rows(tmp_path):
    return write_libsvm(tmp_path / "rows", X, Y)


def test_a_sparse_file_is_not_standardised_unless_asked(train, rows):
    plain, asked = train(rows), train(rows, "--scaling", "standard")
    assert "not standardised" in plain["notes"] and "not standardised" not in asked["notes"]
    assert plain["accuracy"] > asked["accuracy"] + 0.1
    assert plain["features"] == [f"x{at + 1}" for at in range(1500)]


def test_a_narrower_file_is_tested_and_predicted(train, rows, tmp_path):
    x, y = sparse_rows(20, 900, seed=1)
    new, saved, out = write_libsvm(tmp_path / "new", x, y), tmp_path / "m.svmproj", tmp_path / "o"
    facts = train(rows, "--test", new, "--save", saved)
    assert facts["accuracy"] == 1 and not facts["advice"]
    assert main(["predict", str(saved), str(new), "-o", str(out)]) == 0
    assert pd.read_csv(out)["predicted"].tolist() == y.tolist()


def test_copied_rows_and_a_column_that_is_the_label_are_found(train, rows, tmp_path):
    copies = write_libsvm(tmp_path / "copies", X[:20], Y[:20])
    assert "copies of training rows" in str(train(rows, "--test", copies)["advice"])
    leaky = write_libsvm(
        tmp_path / "leaky", sparse.hstack([X, sparse.csr_array(Y[:, None])], "csr"), Y
    )
    assert "“x1501” gives the label away" in str(train(leaky)["advice"])


def test_words_are_named_as_the_remedy_and_survive_saving(train, tmp_path, capsys):
    table, new, saved, out = (tmp_path / name for name in ("a.csv", "b.csv", "m.svmproj", "o.csv"))
    reviews().to_csv(table, index=False)
    reviews(10, seed=1).to_csv(new, index=False)
    assert main(["train", str(table)]) == 1
    assert f'--step "{WORDS}"' in capsys.readouterr().err
    facts = train(table, "--step", WORDS, "--save", saved)
    assert (facts["features"], facts["left_out"]) == ([TEXT], {})
    assert main(["predict", str(saved), str(new), "-o", str(out)]) == 0
    assert capsys.readouterr().err == ""
    assert pd.read_csv(out).eval("predicted == verdict").all()
