import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import svm_desktop as svm
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.explaining.words import word_pulls
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.contracts.errors import PreparationWarning
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.features import read_features
from tests.sparse_cases import TEXT, WORDS, reviews

TABLE, NEW = reviews(), reviews(20, seed=1)
X, Y = TABLE[[TEXT]], TABLE["verdict"]


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_it_is_scikit_learns_pipeline(kernel):
    model = svm.fit(X, Y, kernel=kernel, steps=[WORDS])
    expected = make_pipeline(TfidfVectorizer(), SVC(kernel=kernel)).fit(X[TEXT], Y)
    np.testing.assert_allclose(
        model.encode(NEW).toarray(), expected[0].transform(NEW[TEXT]).toarray()
    )
    np.testing.assert_allclose(
        model.decision_function(NEW), expected.decision_function(NEW[TEXT]), atol=0.01
    )
    assert model.selected == [TEXT]


def test_a_fold_learns_its_words_from_its_own_rows():
    part = make_dataset(X, Y).take(np.arange(30))
    words = fit_model(part, Settings(steps=(WORDS,))).preparation.free_text[TEXT]
    expected = TfidfVectorizer().fit(X[TEXT][:30])
    assert list(words.vocabulary) == expected.get_feature_names_out().tolist()
    np.testing.assert_allclose(words.idf, expected.idf_)


def test_scaling_acts_on_the_numbers_beside_the_words_alone():
    table = X.assign(price=np.arange(80.0), shop=["a", "b", "b", "c"] * 20)
    x = svm.fit(table, Y, steps=[WORDS]).encode(table).toarray()
    assert (x[:, 0].mean(), x[:, 0].std()) == pytest.approx((0, 1))
    assert x[:, 1:4].sum(axis=1).tolist() == [1] * 80
    np.testing.assert_allclose(np.linalg.norm(x[:, 4:], axis=1), 1)


def test_an_empty_text_is_zeros_and_one_of_unknown_words_is_pointed_out():
    model = svm.fit(X, Y, steps=[WORDS])
    with pytest.warns(PreparationWarning, match="^Row 2: .* no word that training saw"):
        x = model.encode(pd.DataFrame({TEXT: [None, "zebra!", "LOVE"]}))
    assert np.diff(x.indptr).tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("words", "needs a column of text, as in"),
        ("words:column=2020", "“2020” holds numbers"),
        ("words:column=review", "“review” is not among the features"),
        ("words:column=mark", "no word of two or more letters"),
    ],
)
def test_a_column_that_it_cannot_take_is_named(step, message):
    with pytest.raises(ValueError, match=message):
        svm.fit(X.assign(**{"2020": 1.0, "mark": ["+", "a"] * 40}), Y, steps=[step])


def test_a_words_pull_is_its_weight_times_its_value():
    model = svm.fit(X, Y, kernel="linear", steps=[WORDS])
    expected = make_pipeline(TfidfVectorizer(), SVC(kernel="linear")).fit(X[TEXT], Y)
    terms = expected[0].transform(NEW[TEXT][:1]).toarray()[0] * expected[1].coef_.toarray()[0]
    pulls = word_pulls(model, read_features(NEW[:1], model.preparation.schema), TEXT, 0)
    assert sum(pulls.values()) == pytest.approx(terms.sum(), abs=0.01)
    for word, pull in pulls.items():
        assert pull == pytest.approx(terms[expected[0].vocabulary_[word]], abs=0.005)
