import io
import sys

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file, make_classification
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

import svm_desktop as svm
from svm_desktop.cli import main
from svm_desktop.contracts.resources import resource_path
from svm_desktop.project.file import load_project
from tests.datasets import drifting_table, load_sample, noise_table, replicated_table
from tests.real_data import real_file

IRIS = resource_path("samples", "iris.csv")


def written(path, X, y):
    X.assign(label=y).to_csv(path, index=False)
    return path


def test_json_has_the_promised_keys_and_a_pipe_gets_no_progress_bar(train):
    facts = train(IRIS)
    assert (facts["rows"], facts["label"], facts["converged"]) == (150, "species", True)
    assert facts["classes"] == ["setosa", "versicolor", "virginica"]
    assert facts["support_vectors"] == len(svm.fit(*load_sample("iris")).support)
    assert facts["accuracy"] == np.trace(facts["confusion"]) / 150 < facts["training_accuracy"]
    assert (facts["advice"], facts["notes"]) == ([], "")


def test_the_text_names_the_label_and_a_terminal_gets_a_progress_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["train", str(resource_path("samples", "penguins.csv")), "--probability"]) == 0
    output = capsys.readouterr()
    for said in ("“species”, 3 classes", "Held-out accuracy", "By guessing", "Log loss", "recall"):
        assert said in output.out
    assert "Training   0 %|" in output.err


@pytest.mark.parametrize(
    ("name", "flags", "right", "slack"),
    [
        ("svmguide1", "--scaling none --gamma 0.25", 2677, 2),
        ("svmguide1", "--scaling range --gamma 0.25", 3846, 2),
        ("svmguide1", "--scaling range --gamma 2 -C 2", 3875, 2),
        ("svmguide3", f"--scaling none --gamma {1 / 21}", 1, 0),
        ("svmguide3", f"--scaling range --gamma {1 / 21}", 5, 0),
        ("svmguide3", "--scaling range --gamma 0,125 -C 128", 36, 0),
    ],
)
def test_the_practical_guides_accuracies(train, name, flags, right, slack):
    data, test = real_file(f"libsvm/{name}"), real_file(f"libsvm/{name}.t")
    facts = train(data, "--test", test, *flags.split())
    assert round(facts["accuracy"] * facts["scored_rows"]) == pytest.approx(right, abs=slack)


@pytest.mark.parametrize(
    ("flags", "oracle"),
    [
        ("--scaling none --gamma 0.25", SVC(gamma=0.25)),
        ("--scaling range --gamma 0.25", make_pipeline(MinMaxScaler((-1, 1)), SVC(gamma=0.25))),
        (
            "--scaling range --gamma 0,125 -C 128",
            make_pipeline(MinMaxScaler((-1, 1)), SVC(gamma=0.125, C=128)),
        ),
    ],
    ids=["raw", "scaled", "tuned"],
)
def test_the_practical_guides_steps_score_as_in_scikit_learn(train, tmp_path, flags, oracle):
    x, y = make_classification(1500, 4, n_redundant=0, scale=[1, 3, 10, 30], random_state=0)
    data, test = tmp_path / "guide", tmp_path / "guide.t"
    dump_svmlight_file(x[:500], y[:500], str(data), zero_based=False)
    dump_svmlight_file(x[500:], y[500:], str(test), zero_based=False)
    right = (oracle.fit(x[:500], y[:500]).predict(x[500:]) == y[500:]).sum()
    facts = train(data, "--test", test, *flags.split())
    assert round(facts["accuracy"] * facts["scored_rows"]) == pytest.approx(right, abs=2)


def head_of(source, folder, lines=1500):
    path = folder / source.name
    path.write_text("".join(source.read_text().splitlines(keepends=True)[:lines]))
    return path


def test_adults_test_labels_are_named_and_merge_on_request(train, data_file, tmp_path):
    words = (head_of(data_file("uci/adult.data"), tmp_path), "--test", data_file("uci/adult.test"))
    apart = train(*words)
    assert apart["accuracy"] == 0
    assert "“<=50K.”" in apart["notes"] and "--merge-labels" in apart["notes"]
    merged = train(*words, "--merge-labels")
    assert merged["scored_rows"] == 16281
    assert merged["accuracy"] > 0.83


def test_a_test_file_of_another_width(train, data_file, tmp_path):
    facts = train(head_of(data_file("libsvm/a9a"), tmp_path), "--test", data_file("libsvm/a9a.t"))
    assert facts["scored_rows"] == 16281
    assert facts["accuracy"] > 0.82


def test_a_group_column_brings_replicates_down_to_chance(train, tmp_path):
    X, y, samples = replicated_table()
    path = written(tmp_path / "replicates.csv", X.assign(sample=samples), y)
    loose, grouped = train(path, "-C", 10), train(path, "-C", 10, "--group", "sample")
    assert loose["accuracy"] > 0.95
    assert "replicates" in loose["advice"][0]
    assert grouped["accuracy"] == pytest.approx(0.5, abs=0.15)
    assert "sample" not in grouped["features"]


def test_tuning_reports_the_nested_score_and_saves_everything(train, tmp_path):
    X, y = noise_table((30, 30))
    path = tmp_path / "noise.svmproj"
    facts = train(written(tmp_path / "noise.csv", X, y), "--tune", "--probability", "--save", path)
    assert facts["accuracy"] < facts["optimistic_accuracy"]
    assert "tuned afresh" in facts["scored_by"]
    saved = load_project(path)
    assert saved.project.settings.C == saved.searches[0].best_settings.C == facts["C"]
    assert svm.load_model(path).predict_proba(X).shape == (60, 2)


def test_too_few_rows_still_train_but_have_no_score(train, tmp_path):
    facts = train(written(tmp_path / "few.csv", *noise_table((9, 1), apart=9)), "-C", "inf")
    assert (facts["rows"], facts["accuracy"], facts["C"]) == (10, None, None)
    assert "“b” has only one row" in facts["notes"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--label colour", "no column “colour”"),
        ("--group colour", "no column “colour”"),
        ("--label label --group label", "both"),
        ("-C -1", "C must be"),
        ("--folds 1", "folds"),
        ("--sample 10", "--tune"),
        ("--test absent.csv", "absent.csv"),
        ("--test unlabelled.csv", "no labels"),
        ("--save data.csv", "is an input"),
        ("--save absent/model.svmproj", "could not be saved"),
        ("--kernel linear -C inf", "separ"),
    ],
)
def test_an_error_is_one_line(flags, said, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = noise_table((30, 30))
    X.to_csv("unlabelled.csv", index=False)
    assert main(["train", str(written(tmp_path / "data.csv", X, y)), *flags.split()]) == 1
    output = capsys.readouterr()
    assert output.out == ""
    assert said in output.err
    assert len(output.err.splitlines()) == 1


def test_a_pipe_in_a_legacy_code_page_gets_the_results_as_utf_8(monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", pipe)
    assert main(["train", str(IRIS)]) == 0
    assert "γ = 0.25" in pipe.buffer.getvalue().decode()


@pytest.mark.parametrize("flags", [["--seed", str(2**64)], ["--tune", "--sample", "-5"]])
def test_a_value_that_a_project_cannot_hold_is_refused_before_saving(flags, tmp_path, capsys):
    assert main(["train", str(IRIS), *flags, "--save", str(tmp_path / "a.svmproj")]) == 1
    assert "must be" in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_with_weights_the_search_ranks_by_balanced_accuracy_and_says_so(train, tmp_path, capsys):
    X, y = noise_table((70, 10), apart=1.2)
    words = [written(tmp_path / "rare.csv", X, y), "--tune", "--class-weight", "balanced"]
    facts = train(*words, "--kernel", "linear", "--save", tmp_path / "rare.svmproj")
    assert facts["tuned_by"] == load_project(tmp_path / "rare.svmproj").project.tuned.score
    assert facts["tuned_by"] == "balanced_accuracy"
    options = {"kernel": "linear", "class_weight": "balanced"}
    accuracy = svm.grid_search(X, y, C=[facts["C"]], gamma=[1], **options).scores[0, 0]
    assert train(*words, "--kernel", "linear")["optimistic_accuracy"] == pytest.approx(accuracy)
    main(["train", *map(str, words), "--kernel", "linear"])
    assert "cells are ranked by balanced accuracy" in capsys.readouterr().out


def test_a_series_is_advised_to_use_order_which_scores_later_rows(train, tmp_path, capsys):
    table, path = drifting_table(300, run=15), tmp_path / "series.csv"
    table.to_csv(path, index=False)
    shuffled = train(path)
    assert '--order "time"' in shuffled["advice"][0]
    by_file = train(path, "--order")
    assert by_file["scored_by"] == "5-fold forward chaining in the file's order"
    table.sample(frac=1, random_state=0).to_csv(path, index=False)
    by_time = train(path, "--order", "time", "--save", tmp_path / "series.svmproj")
    assert by_time["accuracy"] == by_file["accuracy"] < 0.65 < shuffled["accuracy"]
    assert load_project(tmp_path / "series.svmproj").project.roles.order == "time"
    nested = train(path, "--order", "time", "--tune", "--probability", "--folds", 3)
    assert nested["accuracy"] < 0.65
    assert nested["log_loss"] > 0.6
    table.assign(time=["01/02/2024", "03/03/2024", "02/01/2024"] * 100).to_csv(path, index=False)
    for column, words in [("time", "month first"), ("when", "no column"), ("label", "the label")]:
        assert main(["train", str(path), "--label", "label", "--order", column]) != 0
        assert words in capsys.readouterr().err


def test_json_says_why_a_test_of_one_class_has_no_auc(train, tmp_path):
    X, y = noise_table((30, 30), apart=2)
    tested = np.flatnonzero(y == y[0])[:10]
    path = written(tmp_path / "train.csv", X.drop(index=tested), np.delete(y, tested))
    facts = train(path, "--test", written(tmp_path / "test.csv", X.iloc[tested], y[tested]))
    assert facts["auc"] is None and "all of one class" in facts["auc_note"]
    assert "auc_note" not in train(path)
