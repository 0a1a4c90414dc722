import numpy as np
import pandas as pd
import pytest

from svm_desktop.contracts.progress import SILENT
from svm_desktop.data.generators import SHAPES, GeneratorSettings, generate
from svm_desktop.data.order import FILE_ORDER
from svm_desktop.data.roles import suggest_roles
from svm_desktop.data.samples import sample_table
from svm_desktop.project.edits import set_features, set_group, set_label, set_order
from svm_desktop.project.final_test import open_test, set_aside
from svm_desktop.project.state import new_project
from svm_desktop.results import order_check
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scoring import evaluate
from svm_desktop.results.table_checks import data_advice
from tests.datasets import drifting_table, replicated_table
from tests.real_data import real_file


def project_of(table, label="label"):
    return new_project(table, suggest_roles(table, label), "table")


def advice_on(project):
    found = data_advice(evaluate(fit_project(project)))
    return next((advice for advice in found if advice.kind == "order"), None)


@pytest.mark.parametrize(
    ("rows", "seed", "classes"), [(300, 0, 2), (600, 1, 2), (600, 2, 3), (2500, 3, 2)]
)
def test_drifting_sensors_are_found_and_the_fix_tells_the_truth(rows, seed, classes):
    project = project_of(drifting_table(rows, seed, rows // 20, classes, memory=0.99))
    advice = advice_on(project)
    assert (advice.flatters, advice.instruction) == (True, 'Pass --order "time".')
    fixed = evaluate(fit_project(advice.edit(project)))
    assert (
        fixed.plain.interval[0] < 1 / classes + 0.05 < evaluate(fit_project(project)).plain.accuracy
    )
    assert data_advice(fixed) == []


@pytest.mark.parametrize("column", ["time", "n", "elapsed", FILE_ORDER])
def test_the_order_is_found_in_a_shuffled_file_or_without_a_column(column):
    table = drifting_table()
    columns = {
        "time": pd.to_datetime(table.pop("time")).dt.strftime("%d/%m/%Y"),
        "n": np.arange(600) * 5,
        "elapsed": np.random.default_rng(0).exponential(size=600).cumsum(),
    }
    if column != FILE_ORDER:
        table = table.assign(**{column: columns[column]}).sample(frac=1, random_state=0)
    project = project_of(table)
    roles = advice_on(project).edit(project).roles
    assert roles.order == column not in roles.features


def test_groups_that_are_shorter_than_the_drift_do_not_hide_it():
    table = drifting_table(900, memory=0.99).assign(batch=np.arange(900) // 3)
    assert advice_on(set_group(project_of(table), "batch"))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "twin",
    [{"memory": 0, "apart": 1}, {"apart": 8}, {"run": 1}],
    ids=["no drift", "signal", "no runs"],
)
def test_a_series_whose_score_is_true_raises_none(twin, seed):
    assert advice_on(project_of(drifting_table(300 * (seed + 2), seed, **twin))) is None


CLASS_SHAPES = [name for name, shape in SHAPES.items() if shape.task == "classification"]


@pytest.mark.parametrize("name", [*CLASS_SHAPES, "iris", "wine", "breast_cancer"])
def test_clean_tables_raise_none_however_they_are_sorted(name):
    table = generate(GeneratorSettings(name, 300, 0.1, 0)) if name in SHAPES else sample_table(name)
    first, label = table.columns[[0, -1]]
    for keys in ([], [label], [first], [label, first]):
        assert advice_on(project_of(table.sort_values(keys), label)) is None
    assert advice_on(project_of(table.sample(frac=1, random_state=0), label)) is None


def test_adjacent_replicates_are_advised_to_be_grouped_instead():
    X, y, samples = replicated_table()
    table = X.assign(label=y).iloc[np.argsort(samples % 30, kind="stable")]
    found = data_advice(evaluate(fit_project(project_of(table))))
    assert [advice.kind for advice in found] == ["replicates"]


def test_the_check_trains_on_no_more_rows_than_the_scoring(monkeypatch):
    sizes, cross_validate = [], order_check.cross_validate

    def counting(plan, *others):
        sizes.extend(len(fold.train) for fold in plan.folds)
        return cross_validate(plan, *others)

    monkeypatch.setattr(order_check, "cross_validate", counting)
    evaluation = evaluate(fit_project(project_of(drifting_table())))
    assert order_check.order_advice(evaluation, SILENT)
    assert np.square(sizes).sum() <= 5 * 480**2


def test_the_order_is_a_feature_only_on_request_and_never_the_label():
    project = set_order(project_of(drifting_table().assign(shift=[1, 2] * 300)), "shift")
    assert "shift" not in project.roles.features
    assert set_features(project, ["x1", "shift"]).dataset().order.column == "shift"
    assert set_label(project, "shift").roles.order is None


def test_on_average_later_rows_of_unrelated_sensors_score_as_chance():
    runs = np.random.default_rng(0).choice(["a", "b"], (20, 20)).repeat(30, axis=1)
    tables = [drifting_table(seed=seed).assign(label=own) for seed, own in enumerate(runs)]
    projects = [set_order(project_of(table), "time") for table in tables]
    scores = [evaluate(fit_project(project)).plain.accuracy for project in projects]
    assert np.mean(scores) == pytest.approx(0.5, abs=0.05)


def test_rows_that_come_in_numbered_batches_are_ordered_by_their_number():
    table = drifting_table().drop(columns="time").assign(V1=np.arange(600) // 25)
    assert advice_on(project_of(table)).instruction == 'Pass --order "V1".'


def test_the_series_of_the_traps_is_no_better_than_guessing():
    project = project_of(pd.read_csv(real_file("traps/series.csv")))
    later = evaluate(fit_project(advice_on(project).edit(project))).plain
    assert later.interval[0] < 0.5 < later.interval[1] < 0.85


def test_a_final_test_that_was_drawn_at_random_is_drawn_again_from_the_latest_rows():
    project = open_test(set_aside(project_of(drifting_table(run=30))))
    ordered = advice_on(project).edit(project)
    assert advice_on(ordered).flatters
    latest = open_test(advice_on(ordered).edit(ordered))
    assert latest.final_ids.tolist() == list(range(480, 600))
    assert advice_on(latest) is None
    assert evaluate(fit_project(latest)).plain.unit_count < 60


@pytest.mark.parametrize("seed", range(3))
def test_an_arbitrary_order_does_not_silence_the_check_or_cost_a_feature(seed):
    table = drifting_table(600, seed, 30, 2, memory=0.99)
    project = project_of(table.assign(mass=np.random.default_rng(seed).normal(size=600)))
    by_mass = set_order(project, "mass")
    advice = advice_on(by_mass)
    assert "mass" not in by_mass.roles.features and advice.flatters
    assert advice.edit(by_mass).roles == set_order(project, "time").roles


def test_no_sensor_of_the_real_series_passes_for_its_order():
    project = project_of(pd.read_csv(real_file("traps/series.csv")))
    assert all(advice_on(set_order(project, name)).flatters for name in project.roles.features)
