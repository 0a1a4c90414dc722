"""Each fault that a table can hide, beside a twin without it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svm_desktop.analysis.advice import replicates
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.contracts.wording import format_percent
from svm_desktop.data.reading import import_table
from svm_desktop.data.roles import suggest_roles
from svm_desktop.project import edits, final_test
from svm_desktop.project.state import SeparateTest, as_playground, new_project
from svm_desktop.results import groupings
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scoring import evaluate
from svm_desktop.results.table_checks import data_advice, missing_code_advice
from tests.datasets import load_sample, noise_table
from tests.real_data import real_file

sizes_and_seeds = pytest.mark.parametrize(("size", "seed"), [(60, 0), (150, 1), (400, 2)])


def shuffled_table(size, seed, **options):
    X, y = noise_table((size // 2, size // 2), seed=seed, **options)
    return X.assign(label=y).sample(frac=1, random_state=seed).reset_index(drop=True)


def project_of(table, test=None):
    project = new_project(table, suggest_roles(table, "label"), "table")
    if test is None:
        return project
    return edits.set_test(project, SeparateTest("test", test.reset_index(drop=True)))


def found(project):
    return {advice.kind: advice for advice in data_advice(evaluate(fit_project(project)))}


def fixed(project, kind):
    """The only advice, and the project after its fix, which raises none."""
    advice = found(project)
    assert list(advice) == [kind]
    assert advice[kind].flatters == (kind != "outliers")
    after = advice[kind].edit(project)
    assert found(after) == {}
    return advice[kind], after


def accuracy(project):
    return evaluate(fit_project(project)).held_out.accuracy


def with_format(table, form):
    numbers = table.select_dtypes("float")
    return table.assign(**numbers.map(lambda value: float(format(value, form))))


SAVED_AGAIN = {
    "as they were": lambda rows: rows,
    "two decimals": lambda rows: with_format(rows, ".2f"),
    "three digits": lambda rows: with_format(rows, ".3g"),
    "single precision": lambda rows: rows.astype({"x1": "float32"}).astype({"x1": float}),
}


@sizes_and_seeds
@pytest.mark.parametrize("saved", SAVED_AGAIN)
def test_copies_in_a_test_file_are_counted_and_dropped(size, seed, saved):
    training, fresh = shuffled_table(size, seed, apart=1), shuffled_table(40, seed + 9, apart=1)
    copies = SAVED_AGAIN[saved](training.iloc[5 : 5 + size // 3])
    test = pd.concat([copies, fresh]).sample(frac=1, random_state=0).iloc[:, ::-1]
    project = project_of(training.assign(id=range(size)), test.assign(id=range(len(test))))
    advice, after = fixed(project, "overlap")
    oracle = make_pipeline(StandardScaler(), SVC()).fit(training.iloc[:, :-1], training.label)
    assert advice.text.startswith(f"{size // 3} of the {len(test)} test rows are copies")
    assert f"40 is {format_percent(oracle.score(fresh.iloc[:, :-1], fresh.label))}" in advice.text
    assert sorted(after.test.table.x2) == sorted(fresh.x2)


def test_copies_are_found_with_gaps_and_words_and_where_training_was_rounded():
    X, y = load_sample("penguins")
    table = X.assign(label=y, bill_length_mm=X.bill_length_mm / 3)
    advice, after = fixed(project_of(with_format(table, ".2f"), table.iloc[::3]), "overlap")
    assert advice.text.startswith("All 115 test rows are copies")
    assert after.test is None


def test_rows_that_were_excluded_from_training_may_test():
    table = shuffled_table(100, 0)
    assert found(edits.set_excluded(project_of(table, table[:30]), np.arange(30), True)) == {}


@sizes_and_seeds
@pytest.mark.parametrize(("columns", "decimals"), [(5, 9), (2, 1), (2, 0), (5, 0), (8, 0)])
def test_rows_that_are_equal_by_chance_are_no_overlap(size, seed, columns, decimals):
    table = shuffled_table(2 * size, seed, columns=columns, apart=1).round(decimals)
    training, test = (part.assign(id=range(size)) for part in (table[:size], table[size:]))
    assert found(project_of(training, test)) == {}


def test_ids_tell_a_copy_where_equal_rows_are_natural():
    table = shuffled_table(300, 0, columns=2, apart=1).round().assign(id=range(300))
    advice, _ = fixed(project_of(table[:200], table[100:]), "overlap")
    assert advice.text.startswith("100 of the 200 test rows share their “id”")


def plants(size, seed, spelling="{}_{}", spread=0.5):
    """Five rows for each plant. They are too unlike to be known as replicates but for their ids."""
    table = shuffled_table(size // 2, seed, columns=8).loc[lambda rows: rows.index.repeat(5)]
    names = [
        spelling.format(301 + at // 5, 1 + at % 5, "abcde"[at % 5]) for at in range(len(table))
    ]
    table.iloc[:, :8] += np.random.default_rng(seed + 9).normal(0, spread, (len(table), 8))
    return table.assign(PlantID=names).reset_index(drop=True)


@sizes_and_seeds
def test_the_stem_of_an_id_is_offered_as_the_group(size, seed):
    project = project_of(plants(size, seed))
    advice, after = fixed(project, "replicates")
    assert advice.fix == "Group by “PlantID stem”"
    assert after.table[after.roles.group].tolist() == [n[:3] for n in project.table.PlantID]
    assert accuracy(after) < accuracy(project) - 0.15


@sizes_and_seeds
def test_a_stem_that_names_no_sample_is_not_offered(size, seed):
    table = shuffled_table(size, seed, apart=2)
    table["PlantID"] = [f"{301 + at // 5}_{1 + at % 5}" for at in range(size)]
    assert found(project_of(table)) == {}


def test_a_stem_is_found_in_an_id_that_reads_as_a_number():
    _, after = fixed(project_of(plants(100, 0, "{}.{}").astype({"PlantID": float})), "replicates")
    assert after.table[after.roles.group].nunique() == 50


def test_grouping_by_the_whole_id_does_not_silence_the_check():
    _, after = fixed(edits.set_group(project_of(plants(100, 0)), "PlantID"), "replicates")
    assert after.roles.group == "PlantID stem"


@pytest.mark.parametrize("column", ["PlantID stem", "pot"])
def test_a_test_file_that_shares_samples_with_training(column):
    table = plants(120, 0)
    if column == "pot":
        table = table.assign(pot=table.index // 5).drop(columns="PlantID")
    group = column if column in table else None
    apart = table.index >= 250
    tested = apart | (table.index % 5 == 0)
    project = edits.set_group(project_of(table[~tested], table[tested]), group)
    advice, after = fixed(project, "overlap")
    assert advice.text.startswith(f"50 of the 100 test rows share their “{column}”")
    assert after.test.table.x1.tolist() == table.x1[apart].tolist()


def test_a_final_test_that_was_set_aside_before_the_stems_were_known():
    project = final_test.set_aside(project_of(plants(100, 0)))
    assert "share their “PlantID stem”" in found(final_test.open_test(project))["overlap"].text
    _, grouped = fixed(project, "replicates")
    table = final_test.put_back(grouped).table
    assert table["PlantID stem"].tolist() == [name[:3] for name in table.PlantID]


@pytest.mark.parametrize(("samples", "columns"), [(3000, 6), (1500, 200), (40, 500)])
def test_replicates_without_ids_are_found_in_long_and_wide_tables(samples, columns):
    random, sample = np.random.default_rng(0), np.repeat(np.arange(samples), 3)
    X = random.normal(size=(samples, columns))[sample]
    X += random.normal(0, 0.01 if columns < 10 else 0.2, X.shape)
    groups = replicates.replicate_groups(make_dataset(X, sample % 2)).reshape(-1, 3)
    assert (groups == groups[:, :1]).all(axis=1).mean() > 0.95
    assert len(np.unique(groups)) > 0.95 * samples


def test_the_data_is_searched_once_for_all_settings(monkeypatch):
    searched = []

    def search(dataset, progress):
        searched.append(dataset)
        return replicates.replicate_groups(dataset, progress)

    monkeypatch.setattr(groupings, "replicate_groups", search)
    first = fit_project(project_of(shuffled_table(60, 0)))
    moved = fit_project(edits.set_settings(first.project, C=4.0), first)
    edited = fit_project(edits.set_cells(moved.project, np.arange(1), {"x1": 0}), moved)
    for fit in (first, moved, edited):
        data_advice(evaluate(fit))
    assert searched == [first.dataset, edited.dataset]


@sizes_and_seeds
def test_a_counter_in_use_is_pointed_out_only_if_the_classes_follow_it(size, seed):
    table = shuffled_table(size, seed).assign(Lfd=np.arange(size) + 100)
    assert found(edits.set_features(project_of(table), table.columns)) == {}
    table["label"] = np.sort(table.label)
    _, after = fixed(edits.set_features(project_of(table), table.columns), "counters")
    assert after.roles == project_of(table).roles


def test_a_counter_that_is_the_only_feature_is_pointed_out():
    (advice,) = found(
        project_of(pd.DataFrame({"q": range(60), "label": sorted("ab" * 30)}))
    ).values()
    assert (advice.kind, advice.flatters, advice.edit) == ("counters", True, None)


def design(size, seed):
    random = np.random.default_rng(seed)
    table = shuffled_table(size, seed)
    words = {name: random.choice(["p", "q"], size) for name in ("soil", "light", "wind")}
    return table.assign(**words, water=random.integers(2, size=size))


@sizes_and_seeds
@pytest.mark.parametrize(
    ("names", "spell"),
    [
        (["soil", "light"], lambda t: t.soil + t.light),
        (["soil", "water"], lambda t: (t.soil == "p") ^ (t.water == 1)),
        (["soil", "light", "wind"], lambda t: (t.soil == t.light) ^ (t.wind == "p")),
    ],
    ids=["joined", "exclusive or", "three columns"],
)
def test_columns_that_together_spell_the_label(size, seed, names, spell):
    table = design(size, seed)
    assert found(project_of(table)) == {}
    project = project_of(table.assign(label=spell(table).astype(str)))
    _, after = fixed(project, "joint leakage")
    assert set(project.roles.features) - set(after.roles.features) == set(names)
    assert found(as_playground(project)) == {}


def test_the_dummy_columns_of_a_label():
    X, y = noise_table((20,) * 6)
    table = X.join(pd.get_dummies(y, drop_first=True, dtype=int)).assign(label=y)
    _, after = fixed(project_of(table.sample(frac=1, random_state=0)), "joint leakage")
    assert after.roles.features == tuple(X.columns)


@sizes_and_seeds
@pytest.mark.parametrize("decimals", [0, 3])
def test_measurements_that_separate_the_classes_together_are_honest(size, seed, decimals):
    X, y = noise_table((size // 3,) * 3, apart=9, seed=seed)
    table = X.round(decimals).assign(label=y).sample(frac=1, random_state=0)
    assert found(project_of(table)) == {}


@pytest.mark.parametrize("seed", range(3))
def test_among_many_columns_some_agree_with_a_few_labels_by_chance(seed):
    table = pd.DataFrame(np.random.default_rng(seed).integers(2, size=(16, 300))).add_prefix("g")
    assert found(project_of(table.assign(label=["a", "b"] * 8))) == {}


@sizes_and_seeds
@pytest.mark.parametrize(
    ("value", "rows"), [(99999, [7]), ([-812, -803, -799], [3, 20, 41]), (1e300, [0])]
)
def test_a_wild_cell_is_named_and_emptied(size, seed, value, rows):
    table = shuffled_table(size, seed, apart=2)
    assert found(project_of(table)) == {}
    table.loc[rows, "x2"] = value
    advice, after = fixed(project_of(table), "outliers")
    assert "“x2”" in advice.text and f" {rows[0] + 1}" in advice.text and "line" not in advice.text
    assert after.table.equals(table.replace(value, np.nan))
    assert found(edits.set_settings(project_of(table.replace(1e300, 99.0)), scaling="none")) == {}


@sizes_and_seeds
def test_a_code_that_repeats_is_named_once_as_a_missing_value(size, seed):
    table = shuffled_table(size, seed, apart=2)
    table.loc[[3, 20, 41], "x2"] = -999
    (advice,) = missing_code_advice(project_of(table))
    assert "“x2”" in advice.text and "--missing -999" in advice.instruction
    assert found(project_of(table)) == {}


@pytest.mark.parametrize(("size", "seed"), [(20, 0), (60, 0), (150, 1), (400, 2)])
def test_long_tails_and_rare_counts_are_not_wild(size, seed):
    table, random = shuffled_table(size, seed, columns=10), np.random.default_rng(seed)
    table.iloc[:, :5] = np.exp(1.5 * table.iloc[:, :5])
    table.iloc[:, 5:10] = random.integers(255, size=(size, 5)) * (random.random((size, 5)) < 0.02)
    assert found(project_of(table)) == {}


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("traps/replicate_suffix.csv", ["replicates"]),
        ("traps/joint_leak.csv", ["joint leakage"]),
        ("traps/sentinel.csv", ["outliers"]),
        ("traps/counter.csv", []),
        ("arff/vote.arff", []),
        ("arff/credit-g.arff", []),
        ("libsvm/heart_scale", []),
        ("wide/alzheimer.csv", []),
    ],
)
def test_shared_tables(name, kinds):
    imported = import_table(real_file(name))
    roles = suggest_roles(imported.frame, imported.label)
    assert list(found(new_project(imported.frame, roles, name))) == kinds
