import numpy as np
import pytest
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from svm_desktop.analysis.baselines import BASELINES, SHRINKAGE
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT
from tests.datasets import load_sample, noise_table


def probabilities(name, X, y, weights=None):
    dataset = make_dataset(X, y)
    model = BASELINES[name].learner(Settings(class_weight=weights))(dataset, SILENT)
    assert model.converged
    return np.exp(model.outputs(model.preparation.transform(dataset.features)))


@pytest.mark.parametrize("sample", ["iris", "wine", "breast_cancer"])
@pytest.mark.parametrize("weights", [None, "balanced"])
def test_both_agree_with_scikit_learn(sample, weights):
    X, y = load_sample(sample)
    scaled = StandardScaler().fit_transform(X)
    priors = np.full(y.nunique(), 1 / y.nunique()) if weights else None
    oracles = {
        "logistic": LogisticRegression(class_weight=weights, tol=1e-8, max_iter=1000),
        "generative": QuadraticDiscriminantAnalysis(priors=priors, reg_param=SHRINKAGE),
    }
    for name, oracle in oracles.items():
        expected = oracle.fit(scaled, y).predict_proba(scaled)
        np.testing.assert_allclose(probabilities(name, X, y, weights), expected, atol=2e-3)


@pytest.mark.parametrize("name", list(BASELINES))
def test_fewer_rows_than_columns_and_a_class_of_one(name):
    X, y = noise_table((6, 6, 1), columns=40, apart=5)
    assert probabilities(name, X, y).argmax(axis=1).tolist() == [0] * 6 + [1] * 6 + [2]
