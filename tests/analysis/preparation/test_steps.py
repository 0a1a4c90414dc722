import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from svm_desktop.analysis.preparation.preparer import Preparer
from svm_desktop.analysis.tasks.classification import Classification
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.features import read_features
from tests.datasets import load_sample


def encoded(training, new, scaling="standard"):
    features = read_features(training)
    preparer = Preparer(features, *Classification.from_column(np.zeros(len(features))))
    preparation = preparer.prepare(Settings(scaling=scaling)).preparation
    return preparation.transform(read_features(new, features.schema))


@pytest.mark.parametrize(
    ("scaling", "scaler"),
    [("standard", StandardScaler()), ("range", MinMaxScaler((-1, 1))), ("none", "passthrough")],
)
def test_filling_encoding_and_scaling_match_scikit_learn(scaling, scaler):
    table, _ = load_sample("penguins")
    training, new = table[::2], table[1::2]
    numeric = list(table.select_dtypes("number"))
    words = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())
    oracle = ColumnTransformer(
        [
            ("numbers", make_pipeline(SimpleImputer(strategy="median"), scaler), numeric),
            ("words", words, [name for name in table if name not in numeric]),
        ],
        sparse_threshold=0,
    )
    assert new.isna().any(axis=None)
    expected = oracle.fit(training).transform(new)
    np.testing.assert_allclose(encoded(training, new, scaling), expected, atol=1e-9)


def test_constant_and_empty_columns_stay_finite():
    training = pd.DataFrame({"same": [0.1] * 3, "empty": np.nan, "x": [1.0, 2.0, 3.0]})
    new = pd.DataFrame({"same": [0.1], "empty": [1e9], "x": [2.0]})
    assert encoded(training, new).tolist() == [[0, 0, 0]]


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_standardising_does_not_depend_on_the_unit(unit):
    x = np.array([[1.0], [2.0], [6.0]])
    np.testing.assert_allclose(encoded(x * unit, x * unit), (x - x.mean()) / x.std())


def test_an_unseen_word_sets_no_column_and_a_gap_is_the_commonest():
    training = pd.DataFrame({"colour": ["red", "blue", "red"]})
    new = pd.DataFrame({"colour": ["green", None, "blue"]})
    assert encoded(training, new).tolist() == [[0, 0], [0, 1], [1, 0]]
