from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.inspection import partial_dependence

import svm_desktop as svm
from svm_desktop.analysis.explaining import contributions
from svm_desktop.analysis.explaining.contributions import contributions_to
from svm_desktop.analysis.explaining.effects import effect_of
from svm_desktop.analysis.explaining.response import Response, closest_machine
from svm_desktop.contracts.errors import InputError
from svm_desktop.data.features import read_features

TASKS = ("classification", "regression", "novelty")


def mixed(task="classification", **options):
    """Three numbers in different units, which interact, and a category."""
    random = np.random.default_rng(0)
    x = random.uniform(1, 3, (80, 3))
    table = pd.DataFrame(x * [1, 50, 0.01], columns=["a", "b", "c"])
    table.insert(1, "kind", random.choice(["p", "q", "r"], 80, p=[0.6, 0.25, 0.15]))
    y = 100 * (x[:, 0] * x[:, 1] - x[:, 2] + (table["kind"] == "q"))
    target = {"classification": y > y.median(), "regression": y, "novelty": None}[task]
    return table, svm.fit(table, target, task=task, **options)


def wide(names, **options):
    random = np.random.default_rng(1)
    table = pd.DataFrame(random.normal(5, 1, (60, len(names))), columns=names)
    return table, svm.fit(table, table.iloc[:, :3].sum(axis=1) > 15, **options)


def explain(model, row, machine=0):
    return contributions_to(Response(model, machine), read_features(row, model.preparation.schema))


def typical_row(table):
    cells = {n: c.median() if c.dtype.kind == "f" else c.mode()[0] for n, c in table.items()}
    return pd.DataFrame([cells])


def shapley_by_every_order(model, table, row):
    orders, rows = list(permutations(table.columns)), []
    for order in orders:
        cells = typical_row(table).iloc[0].to_dict()
        rows.append(cells)
        for name in order:
            rows.append(cells := cells | {name: row[name].iloc[0]})
    changes = np.diff(model.decision_function(pd.DataFrame(rows)).reshape(len(orders), -1))
    by_name = [dict(zip(*each, strict=True)) for each in zip(orders, changes, strict=True)]
    return pd.DataFrame(by_name).mean()[table.columns].to_numpy()


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    ("options", "method"),
    [
        ({}, "enumerated"),
        ({"kernel": "poly", "steps": ["pca:components=3"]}, "enumerated"),
        ({"kernel": "linear"}, "additive"),
        ({"kernel": "linear", "scaling": "robust", "steps": ["pca:components=2"]}, "additive"),
        ({"kernel": "linear", "steps": ["log"]}, "additive"),
        ({"kernel": "linear", "steps": ["snv"]}, "enumerated"),
    ],
)
def test_contributions_are_the_shapley_values(task, options, method):
    table, model = mixed(task, **options)
    row = table[table["kind"] == "q"].iloc[:1]
    found = explain(model, row)
    assert found.method == method and found.errors is None and found.names == list(table)
    assert found.values == pytest.approx(shapley_by_every_order(model, table, row), abs=1e-8)
    assert found.own == pytest.approx(model.decision_function(row)[0])
    assert found.typical == pytest.approx(model.decision_function(typical_row(table))[0])


def test_an_estimate_sums_exactly_repeats_and_lies_within_its_errors(monkeypatch):
    table, model = wide([f"g{at}x" for at in range(14)], gamma=0.2)
    found = explain(model, table.iloc[[4]])
    assert found.method == "sampled" and np.array_equal(
        found.values, explain(model, table.iloc[[4]]).values
    )
    assert found.values.sum() == pytest.approx(found.own - found.typical, abs=1e-12)
    monkeypatch.setattr(contributions, "MOST_ENUMERATED", 14)
    misses = (found.values - explain(model, table.iloc[[4]]).values) / found.errors
    assert 0.4 < np.sqrt(np.mean(misses**2)) < 2


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_dropped_columns_contribute_exactly_nothing(kernel):
    table, model = wide([f"g{at}x" for at in range(2000)], kernel=kernel, steps=["select:k=15"])
    found = explain(model, table.iloc[[0]])
    assert [found.names[at] for at in np.flatnonzero(found.values)] == model.selected
    assert found.values.sum() == pytest.approx(found.own - found.typical)


@pytest.mark.parametrize("steps", [[], ["savgol:window=7,order=2"], ["snv"]])
def test_a_spectrum_is_explained_in_bands(steps):
    table, model = wide([str(900 + 2 * at) for at in range(300)], kernel="linear", steps=steps)
    found = explain(model, table.iloc[[0]])
    assert found.along_axis and len(found.bands) == 60 and found.names[0] == "900 to 908"
    assert (found.method == "additive") == (steps != ["snv"])
    own, typical = model.decision_function(pd.concat([table.iloc[[0]], typical_row(table)]))
    assert found.values.sum() == pytest.approx(own - typical)


@pytest.mark.filterwarnings("ignore::svm_desktop.contracts.errors.UnseenCategoryWarning")
def test_gaps_count_as_typical_and_an_unseen_category_does_not():
    table, model = mixed()
    row = table.iloc[[0]].assign(a=np.nan, kind="new")
    found = explain(model, row)
    assert found.values[0] == 0 and found.values[1] != 0
    assert found.typical + found.values.sum() == pytest.approx(model.decision_function(row)[0])
    assert not explain(model, typical_row(table)).values.any()


def test_too_many_features_to_estimate_are_refused(monkeypatch):
    monkeypatch.setattr(contributions, "MOST_ESTIMATED", 13)
    table, model = wide([f"g{at}x" for at in range(14)])
    with pytest.raises(InputError, match=r"up to 13 features.*select"):
        explain(model, table.iloc[[0]])


def test_of_many_classes_the_closest_call_is_explained():
    line = pd.DataFrame({"x": np.arange(30.0)})
    model = svm.fit(line, np.repeat(["low", "mid", "top"], 10), kernel="linear")
    for at, name, sign in ((11, "mid vs low", 1), (18, "top vs mid", -1)):
        machine = closest_machine(model, read_features(line.iloc[[at]]))
        assert model.machine_name(machine) == name
        assert np.sign(explain(model, line.iloc[[at]], machine).own) == sign


class Wrapped(RegressorMixin, BaseEstimator):
    def __init__(self, model):
        self.model = model

    def fit(self, table):
        self.fitted_ = True
        return self

    def predict(self, table):
        return self.model.decision_function(table)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("feature", ["b", "kind"])
def test_effects_match_scikit_learn(task, feature):
    table, model = mixed(task, steps=["log"])
    found = effect_of(Response(model), read_features(table), feature)
    grid = np.array(found.categories, dtype=object) if found.categories else found.grid
    oracle = partial_dependence(
        Wrapped(model).fit(table), table, [feature], custom_values={feature: grid}
    )
    assert len(grid) == {"b": 40, "kind": 3}[feature] and len(found.observed) == len(table)
    assert found.mean == pytest.approx(oracle["average"][0])


def test_an_empty_column_has_no_effect():
    table = pd.DataFrame({"x": np.arange(10.0), "void": np.nan})
    with pytest.raises(InputError, match="“void” is empty"):
        effect_of(Response(svm.fit(table, table["x"] > 4)), read_features(table), "void")


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_free_text_contributes_as_one_feature_and_has_no_curve(kernel):
    texts = [f"a {('bad dull', 'good fine')[at % 2]} film, seen in room{at}" for at in range(40)]
    table = pd.DataFrame({"review": texts, "length": np.arange(40.0)})
    model = svm.fit(table, np.arange(40) % 2, kernel=kernel, steps=["words:column=review"])
    found = explain(model, table.iloc[[3]])
    assert found.names == ["review", "length"]
    total = found.typical + found.values.sum()
    assert total == pytest.approx(model.decision_function(table.iloc[[3]])[0])
    with pytest.raises(InputError, match="is free text"):
        effect_of(Response(model), read_features(table), "review")
