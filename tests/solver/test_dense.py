"""Batches of small problems on given kernel matrices, against scikit-learn."""

import numpy as np
import pytest
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, SVR, OneClassSVM

from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.solver import Kernel, solve_dense
from tests.solver.formulations import epsilon_svr, one_class
from tests.solver.oracle import blobs, classification, kernel_values

C_VALUES = [0.03, 0.1, 1, 30, 1000]
KERNELS = [Kernel("linear"), Kernel("rbf", 0.3), Kernel("poly", 0.2, 2)]


def matrices_of(x, count, kernels):
    return np.array([kernel_values(kernel, x[:count], x) for kernel in kernels])


def peer_values(model, matrix, *target):
    model.fit(matrix[:, : len(matrix)], *target)
    answer = getattr(model, "decision_function", model.predict)
    return answer(matrix[:, len(matrix) :].T).reshape(matrix.shape[1] - len(matrix), -1)


def svc(c, **options):
    return SVC(C=c, kernel="precomputed", tol=1e-6, decision_function_shape="ovo", **options)


@pytest.mark.parametrize(("classes", "strategy"), [(2, "ovo"), (4, "ovo"), (3, "ovr")])
def test_each_matrix_gives_the_peers_values_at_each_c(classes, strategy):
    x, codes = blobs(70, 4, classes)
    matrices = matrices_of(x, 53, KERNELS)
    found = solve_dense(matrices, [classification(codes[:53], 1, strategy)], C_VALUES)
    assert found.solved.all()
    for matrix, path in zip(matrices, found.values, strict=True):
        for c, values in zip(C_VALUES, path, strict=True):
            model = OneVsRestClassifier(svc(c)) if strategy == "ovr" else svc(c)
            sign = -1 if classes == 4 else 1  # The peer's pairs have the lower class positive.
            expected = sign * peer_values(model, matrix, codes[:53])
            assert values == pytest.approx(expected, abs=0.03, rel=0.01)


@pytest.mark.parametrize("kernels", [1, 6])
def test_each_formulation_has_its_own_labels_and_weights(kernels):
    x, random = blobs(60, 4)[0], np.random.default_rng(0)
    matrices = matrices_of(x, 41, [Kernel("rbf", 0.1 * (1 + at)) for at in range(kernels)])
    labels, weights = random.integers(3, size=(6, 41)), random.uniform(0.5, 2, (6, 3))
    found = solve_dense(matrices, list(map(classification, labels, weights)), [2])
    for at, (values,) in enumerate(found.values):
        model = svc(2, class_weight=dict(enumerate(weights[at])))
        expected = -peer_values(model, matrices[at % kernels], labels[at])
        assert values == pytest.approx(expected, abs=0.01)
        assert found.support[at, 0] == pytest.approx(len(model.support_), abs=1)


def test_regression_and_novelty_are_solved_too():
    x = blobs(60, 3)[0]
    matrices, y = matrices_of(x, 45, KERNELS[1:2]), np.sin(x[:45, 0])
    for formulation, model in [
        (epsilon_svr(y, 0.1), SVR(kernel="precomputed", epsilon=0.1, tol=1e-6)),
        (one_class(45, 0.3), OneClassSVM(kernel="precomputed", nu=0.3, tol=1e-6)),
    ]:
        values = solve_dense(matrices, [formulation], [0.5, 1]).values[0, 1]
        assert values == pytest.approx(peer_values(model, matrices[0], y), abs=0.01)


def test_a_hard_margin_is_solved_only_where_there_is_one():
    x, codes = blobs(50, distance=12)
    formulations = [classification(codes[:40]), classification(np.arange(40) % 2)]
    matrices = matrices_of(x, 40, KERNELS[:1])
    found = solve_dense(matrices, formulations, [1, np.inf])
    assert found.solved.tolist() == [[True, True], [True, False]]
    expected = peer_values(svc(1e6), matrices[0], codes[:40])
    assert found.values[0, 1] == pytest.approx(expected, abs=0.01)


def test_it_can_be_cancelled():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        solve_dense(np.eye(2, 3)[None], [classification(np.arange(2))], [1], progress)
