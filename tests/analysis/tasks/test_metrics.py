import numpy as np
import pytest
from sklearn import metrics as oracle

from svm_desktop.analysis.evaluation.curves import curves
from svm_desktop.analysis.evaluation.reliability import HeldOutProbabilities
from svm_desktop.analysis.tasks import metrics
from svm_desktop.analysis.tasks.classification import Classification


def answers(classes, decimals, models=()):
    random = np.random.default_rng(classes)
    codes = random.choice(classes, 200, p=np.arange(1, classes + 1) / sum(range(classes + 1)))
    scores = random.normal(size=(*models, 200, classes)) + np.eye(classes)[codes]
    return codes, scores.round(decimals)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("decimals", [0, 9])
def test_scores_of_a_batch_of_models_match_scikit_learn(classes, decimals):
    codes, batch = answers(classes, decimals, models=(3,))
    found = Classification(np.arange(classes)).score(codes, batch)
    assert list(found) == ["accuracy", "balanced_accuracy", "f1", "auc"]
    for model, scores in enumerate(batch):
        predicted = scores.argmax(axis=1)
        ranked = (codes, scores[:, 1]) if classes == 2 else (np.eye(classes)[codes], scores)
        assert [values[model] for values in found.values()] == pytest.approx(
            [
                oracle.accuracy_score(codes, predicted),
                oracle.balanced_accuracy_score(codes, predicted),
                oracle.f1_score(codes, predicted, average="macro"),
                oracle.roc_auc_score(*ranked),
            ]
        )


def test_measures_per_class_and_where_they_are_undefined():
    matrix = np.array([[8, 2, 0], [1, 4, 0], [3, 2, 0]])
    np.testing.assert_allclose(metrics.precision(matrix), [8 / 12, 4 / 8, np.nan])
    np.testing.assert_allclose(metrics.recall(matrix), [0.8, 0.8, 0])
    np.testing.assert_allclose(metrics.specificity(matrix), [6 / 10, 11 / 15, 1])
    np.testing.assert_allclose(metrics.f1(matrix), [16 / 22, 8 / 13, 0])
    assert np.isnan(metrics.auc(np.zeros(3, dtype=int), np.ones((3, 2))))


def test_the_class_with_no_machine_is_ranked_by_the_others_scores():
    scores = np.array([[1.0, -1, 0], [-1, 1, 0], [-1, -1, 0]])
    assert metrics.auc(np.arange(3), scores) == 1


@pytest.mark.parametrize("decimals", [0, 9])
def test_curves_match_scikit_learn(decimals):
    codes, scores = answers(2, decimals)
    found = curves(codes == 1, scores[:, 1])
    false_alarms, recall, _ = oracle.roc_curve(codes, scores[:, 1], drop_intermediate=False)
    np.testing.assert_allclose([found.false_alarms, found.recall], [false_alarms, recall])
    precision = oracle.precision_recall_curve(codes, scores[:, 1])[0]
    np.testing.assert_allclose(found.precision[1:], precision[-2::-1])
    assert found.auc == pytest.approx(oracle.roc_auc_score(codes, scores[:, 1]))
    expected = oracle.average_precision_score(codes, scores[:, 1])
    assert found.average_precision == pytest.approx(expected)


@pytest.mark.parametrize("classes", [2, 4])
def test_log_loss_and_brier_score_match_scikit_learn(classes):
    codes, scores = answers(classes, 9)
    shares = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    held_out = HeldOutProbabilities(codes, shares)
    assert held_out.scores["log_loss"] == pytest.approx(oracle.log_loss(codes, shares))
    assert held_out.scores["brier"] == pytest.approx(oracle.brier_score_loss(codes, shares))


def test_reliability_counts_the_rows_of_each_bin():
    stated = np.array([0.02, 0.04, 0.92, 0.96, 1.0])
    held_out = HeldOutProbabilities(
        np.array([0, 0, 0, 1, 1]), np.column_stack([1 - stated, stated])
    )
    bins = held_out.reliability(1)
    np.testing.assert_allclose([bins.stated, bins.observed], [[0.03, 0.96], [0, 2 / 3]])
    assert bins.counts.tolist() == [2, 3]
    assert held_out.reliability(None).observed.tolist() == [0.8]


def test_an_error_keeps_its_trailing_zeros():
    texts = map(metrics.format_error, (45.0, 45.6, 0.2, 99.97, 1234.5, 0.0))
    assert list(texts) == ["45.0", "45.6", "0.200", "100", "1234", "0"]
