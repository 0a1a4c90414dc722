"""Ways to make noise look good, and their honest twins."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svm_desktop.data.editing.columns import DeclareMissing, Recode
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.data.splits import k_fold
from svm_desktop.project import edits, final_test
from svm_desktop.project.changes import as_imported, changes_of
from svm_desktop.project.data_edits import add_column_edit
from svm_desktop.project.score_log import ScoreLog
from svm_desktop.project.starters import generated_project
from svm_desktop.project.state import SeparateTest, new_project
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scoring import evaluate

TABLES = pytest.mark.parametrize(("rows", "seed"), [(80, 0), (200, 1), (500, 2)])


def imported(rows, seed, columns=6, apart=0.0):
    """Noise, unless the classes are some way `apart` in the first three columns."""
    random, codes = np.random.default_rng(seed), np.arange(rows) % 2
    x = random.normal(size=(rows, columns))
    x[:, :3] += apart * codes[:, None]
    table = pd.DataFrame(x).add_prefix("x").assign(label=pd.array(np.array([*"ab"])[codes], "str"))
    return new_project(table, ColumnRoles("label", tuple(table.columns[:-1])), "table")


def scored(project, log=None):
    return evaluate(fit_project(project), log=log)


def excluded(project, wrong):
    return edits.set_excluded(project, project.ids[wrong], True)


def deleted(project, wrong):
    return edits.delete_rows(project, project.ids[wrong])


def relabelled(project, wrong):
    other = project.table["label"][wrong].map({"a": "b", "b": "a"})
    return edits.set_cells(project, project.ids[wrong], {"label": other.to_numpy(object)})


def dragged_apart(project, wrong):
    return edits.set_cells(project, project.ids[1::2], {"x0": 5.0})


def drawn_in(project, wrong):
    for label, place in (("a", -6.0), ("b", 6.0)):
        project = edits.add_rows(project, len(wrong), {"x0": place, "label": label})
    return project


@TABLES
@pytest.mark.parametrize("change", [excluded, deleted, relabelled, dragged_apart, drawn_in])
def test_changing_noise_by_hand_leaves_the_headline_at_the_score_of_the_file(change, rows, seed):
    project = imported(rows, seed)
    evaluation = scored(change(project, fit_project(project).rows.wrong))
    assert evaluation.held_out.accuracy > 0.65 and evaluation.held_out_qualifier == "optimistic"
    x, y = project.table.iloc[:, :-1], project.table["label"]
    folds = list(k_fold(project.dataset(), 5, seed=0))
    theirs = cross_val_predict(make_pipeline(StandardScaler(), SVC()), x, y, cv=folds)
    assert evaluation.headline.accuracy == pytest.approx((theirs == y).mean(), abs=0.015)
    assert "by hand" in evaluation.headline_reason


@TABLES
def test_an_untouched_table_and_a_harmless_exclusion_raise_nothing(rows, seed):
    project = imported(rows, seed, apart=1.5)
    untouched = scored(project)
    assert (untouched.imported, untouched.qualifier, untouched.fit.changes.phrases()) == (
        None,
        "",
        [],
    )
    fewer = scored(edits.set_excluded(project, project.ids[: rows // 10], True))
    assert fewer.headline is fewer.plain and fewer.imported and not fewer.qualifier


@TABLES
def test_mending_one_wild_cell_keeps_its_gain(rows, seed):
    project = imported(rows, seed, columns=3)
    telling = project.table["x0"] + 4 * (project.table["label"] == "b")
    project = replace(
        project, raw_table=project.table.assign(x0=telling.mask(project.ids == 7, 99999))
    )
    assert scored(project).headline.accuracy < 0.8
    for mended in (edits.set_cells(project, np.array([7]), {"x0": None}), deleted(project, [7])):
        evaluation = scored(mended)
        assert evaluation.headline.accuracy > 0.9 and evaluation.imported.row_count == rows


def test_drawn_points_are_exempt():
    project = generated_project("moons", noise=0.6)
    evaluation = scored(excluded(project, fit_project(project).rows.wrong))
    assert evaluation.imported is None and not evaluation.fit.changes.phrases()


def test_changes_are_counted_against_the_file_and_not_by_the_edits_made():
    start = imported(20, 0)
    project = edits.set_cells(start, np.array([1, 2]), {"x0": 1.0, "x1": None})
    project = edits.set_cells(project, np.array([2]), {"x0": start.table["x0"][2]})
    project = edits.relabel(project, np.array([4, 5]), "b")
    project = edits.add_rows(project, 2, {"label": "a"})
    project = edits.delete_rows(project, np.array([8, 9, 21]))
    project = edits.set_excluded(project, np.array([10, 20]), True)
    project = edits.add_group_column(project, np.arange(len(project.table)))
    project = edits.set_features(project, project.roles.features[:4])
    assert changes_of(project).phrases() == [
        *("1 row excluded", "2 rows deleted", "1 row relabelled", "1 row added"),
        *("3 cells edited", "4 of 6 columns kept"),
    ]
    restored = as_imported(project).table.drop(columns=project.roles.group)
    pd.testing.assert_frame_equal(restored, start.table)


@pytest.mark.parametrize(("rows", "columns", "seed"), [(60, 40, 0), (100, 200, 1), (200, 60, 2)])
@pytest.mark.parametrize("share", [0.2, 0.6])
def test_the_best_columns_of_noise_never_give_an_unqualified_success(rows, columns, seed, share):
    project = imported(rows, seed, columns)
    means = project.table.groupby("label").mean()
    best = (means.loc["a"] - means.loc["b"]).abs().nlargest(round(share * columns)).index
    evaluation = scored(edits.set_features(project, best))
    assert evaluation.headline.beats_guessing and evaluation.qualifier == "possibly optimistic"
    assert f"{len(best)} of {columns} columns were picked" in evaluation.caveats[0]


@TABLES
def test_leaving_out_a_column_or_two_of_a_good_table_raises_nothing(rows, seed):
    project = imported(rows, seed, columns=12, apart=2)
    assert not scored(edits.set_features(project, project.roles.features[:-2])).qualifier


@pytest.mark.parametrize(("apart", "qualifier"), [(0, "possibly optimistic"), (2, "")])
def test_the_best_of_many_seeds_is_doubted_only_where_it_could_be_luck(apart, qualifier):
    project, log = edits.set_validation(imported(60, 4, apart=apart), method="holdout"), ScoreLog()
    found = [scored(edits.set_settings(project, seed=seed)) for seed in range(40)]
    for evaluation in found:
        log = log.with_score(project, evaluation.plain.accuracy)
    best = max(found, key=lambda evaluation: evaluation.plain.accuracy)
    assert best.plain.beats_guessing and replace(best, log=log).qualifier == qualifier


@TABLES
def test_a_final_test_is_a_stratified_fifth_in_whole_groups(rows, seed):
    project = imported(rows, seed)
    samples = np.arange(rows) // 8 * 2 + np.arange(rows) % 2
    project = edits.add_group_column(project, samples)
    aside = final_test.set_aside(project)
    group = project.roles.group
    assert set(aside.final_test[group]).isdisjoint(aside.table[group])
    assert aside.final_test["label"].value_counts().tolist() == pytest.approx(
        [rows / 10] * 2, abs=4
    )
    assert not changes_of(aside).phrases() and len(as_imported(aside).table) == len(aside.table)
    pd.testing.assert_frame_equal(final_test.put_back(aside).table, project.table)


def test_a_final_test_that_is_set_aside_after_picking_columns_says_so():
    project = imported(100, 0, columns=40)
    for before, late in ((project, False), (edits.set_features(project, ["x1", "x2"]), True)):
        aside = final_test.set_aside(before)
        log = ScoreLog().after_step(before, aside, searched=False)
        assert bool(scored(final_test.open_test(aside), log).qualifier) == late


def after(before, edited):
    return ScoreLog().after_step(before, edited, searched=False)


def test_a_final_test_forgives_one_mended_cell_but_not_columns_that_it_helped_to_rank():
    project = imported(100, 0, columns=40)
    mended = edits.set_cells(project, np.array([7]), {"x0": None})
    aside = final_test.set_aside(mended)
    log = after(mended, aside).with_importance(aside)
    fewer = final_test.open_test(edits.set_features(aside, ["x1", "x2"]))
    assert not scored(fewer, log).caveats
    assert not scored(final_test.open_test(aside), log.with_importance(project)).caveats
    assert "had helped" in scored(fewer, log.with_importance(project)).caveats[0]


@TABLES
def test_scoring_the_imported_file_opens_the_final_test_and_another_file_does_not(rows, seed):
    project = imported(rows, seed)
    aside = final_test.set_aside(project)
    for table, openings in ((project.table, 1), (imported(rows, seed + 9).table, 0)):
        tested = edits.set_test(aside, SeparateTest("test.csv", table))
        assert after(aside, tested).openings == openings


def test_columns_picked_with_a_test_file_in_view_are_doubted():
    project, test = imported(100, 0, columns=60), imported(60, 1, columns=60).table
    gaps = [table.groupby("label").mean().diff().iloc[1] for table in (project.table, test)]
    project = edits.set_test(project, SeparateTest("test.csv", test))
    project = edits.set_features(project, (gaps[0] * gaps[1]).nlargest(20).index)
    once = scored(project, ScoreLog(test_scores=frozenset({0.7})))
    assert once.headline.beats_guessing and not once.qualifier
    assert replace(once, log=ScoreLog(test_scores=frozenset({0.5, 0.7}))).qualifier


@pytest.mark.parametrize("change", [excluded, deleted, "merged"])
@pytest.mark.parametrize("labels", [list("abc"), [1, 2, 3]])
def test_removing_or_merging_a_whole_class_asks_another_question(change, labels):
    table = imported(120, 0, apart=3).table.assign(label=np.array(labels)[[0, 1, 0, 2] * 30])
    project = new_project(table, ColumnRoles("label", tuple(table.columns[:-1])), "table")
    last = (table["label"] == labels[2]).to_numpy()
    if change == "merged":
        project = edits.relabel(project, project.ids[last], labels[1])
    else:
        project = change(project, last)
    evaluation = scored(project)
    assert evaluation.headline.accuracy > 0.95 and not evaluation.held_out_qualifier
    assert "30 rows" in evaluation.fit.changes.phrases()[0]
    one_more = scored(edits.set_excluded(project, np.array([0]), True)).imported
    assert one_more.accuracy > 0.95 and one_more.row_count == (120 if change == "merged" else 90)


@pytest.mark.parametrize("seed", range(3))
def test_values_merged_or_emptied_by_their_class_are_marked(seed):
    project = imported(80, seed, columns=4)
    sign = np.where(project.table["label"] == "a", 1, -1)
    emptied = project
    for name in project.roles.features:
        awkward = project.table[name][project.table[name] * sign < 0]
        emptied = add_column_edit(emptied, DeclareMissing((name,), tuple(awkward)))
    towns = np.random.default_rng(seed).integers(40, size=80).astype(str)
    merged = replace(project, raw_table=project.table.assign(x0=pd.array(towns, "str")))
    leaning = pd.Series(sign).groupby(towns).mean() > 0
    merged = add_column_edit(merged, Recode("x0", leaning.astype(str).to_dict()))
    for found in map(scored, (emptied, edits.set_features(merged, ["x0"]))):
        assert found.headline.accuracy > 0.68 and found.qualifier == "possibly optimistic"
        assert any(
            "merged or declared missing" in text or "picked" in text for text in found.caveats
        )


def test_a_missing_code_and_new_names_are_no_choice_among_values():
    project = imported(80, 0, apart=0.6)
    table = project.table.assign(
        x4=project.table["x4"].mask(project.ids < 9, -999), x5=project.ids % 5
    )
    project = add_column_edit(replace(project, raw_table=table), DeclareMissing(("x4",), (-999,)))
    project = add_column_edit(project, Recode("x5", dict(zip("01234", "vwxyz", strict=True))))
    assert not changes_of(project).choices and scored(project).qualifier == ""
